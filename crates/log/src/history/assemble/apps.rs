//! Applications and their attempts.

use super::{Assembler, within};
use crate::AppState;
use crate::facts::{AttemptState, Index};
use crate::history::{App, AppChange, Attempt, BEFORE, Change, NEVER, Step};

impl Assembler<'_> {
    pub(super) fn known_app(&mut self, app: Index) -> Option<&mut App> {
        self.history.apps.get_mut((*self.apps.get(app as usize)?)? as usize)
    }

    /// One that has not been submitted was there before the log began.
    pub(super) fn app(&mut self, index: Index) -> Option<u32> {
        let (cluster, number) = self.facts.apps.get(index as usize)?;
        Some(*self.apps[index as usize].get_or_insert_with(|| {
            self.history.apps.push(App {
                id: format!("application_{cluster}_{number:04}"),
                ended: NEVER,
                ..App::default()
            });
            self.named_queues.push(None);
            self.open_reservations.push(Vec::new());
            self.history.apps.len() as u32 - 1
        }))
    }

    pub(super) fn app_mut(&mut self, index: Index) -> Option<&mut App> {
        self.app(index).map(|app| &mut self.history.apps[app as usize])
    }

    pub(super) fn submit(&mut self, index: Index) -> Option<u32> {
        let is_new = self.apps.get(index as usize)?.is_none();
        let app = self.app(index)?;
        if is_new {
            let step = self.happen(Change::App(app, AppChange::Submitted));
            let app = &mut self.history.apps[app as usize];
            (app.appeared, app.submitted_at) = (step, Some(self.now));
            app.state.set(step, AppState::Accepted);
        }
        Some(app)
    }

    /// Some lines give a queue's path, and others only its own name.
    pub(super) fn place(&mut self, app: u32, user: Index, queue: Option<Index>) -> Option<()> {
        let (app, names) = (&mut self.history.apps[app as usize], &self.facts.queues);
        app.user = app.user.or(within(user, &self.facts.users));
        let queue = within(queue?, names)?;
        match app.queue.last_mut() {
            None => app.queue.set(BEFORE, queue),
            Some((_, known)) => {
                let above = names[queue as usize].strip_suffix(&names[*known as usize])?;
                *known = Some(queue).filter(|_| above.ends_with('.'))?;
            }
        }
        Some(())
    }

    pub(super) fn set_state(&mut self, app: Index, state: AppState) -> Option<()> {
        let app = self.app(app)?;
        let known = self.history.app(app);
        (known.ended == NEVER && known.state.last() != Some(&state)).then_some(())?;
        let step = self.happen(Change::App(app, AppChange::State(state)));
        let app = &mut self.history.apps[app as usize];
        app.state.set(step, state);
        if state.is_final() {
            (app.ended, app.finished_at) = (step, app.finished_at.or(Some(self.now)));
        }
        Some(())
    }

    pub(super) fn attempt(&mut self, app: u32, number: u32, began: Step) -> &mut Attempt {
        let attempts = &mut self.history.apps[app as usize].attempts;
        let place = attempts.iter().rposition(|attempt| attempt.number == number).unwrap_or_else(|| {
            let [scheduled, activated, registered, ended] = [NEVER; 4];
            let (master, is_unmanaged, is_over_parallel_limit) = (None, false, false);
            let attempt = Attempt {
                number,
                began,
                scheduled,
                activated,
                registered,
                ended,
                master,
                is_unmanaged,
                is_over_parallel_limit,
            };
            attempts.push(attempt);
            attempts.len() - 1
        });
        &mut attempts[place]
    }

    pub(super) fn set_attempt_state(&mut self, app: Index, number: u32, state: AttemptState) -> Option<()> {
        let (app, step) = (self.app(app)?, self.history.last());
        let has_restarted = !self.restarts.is_empty();
        let attempt = self.attempt(app, number, step);
        match state {
            AttemptState::Submitted => {}
            AttemptState::Scheduled => attempt.scheduled = attempt.scheduled.min(step),
            AttemptState::LaunchedUnmanagedSaving => attempt.is_unmanaged = true,
            // An AM that has long been running registers again with a new ResourceManager.
            AttemptState::Running if has_restarted && attempt.master.is_none() && !attempt.is_unmanaged => {}
            // The application's own state follows, as the next step.
            AttemptState::Running => attempt.registered = attempt.registered.min(step + 1),
            AttemptState::FinalSaving => attempt.ended = attempt.ended.min(step + 1),
            AttemptState::Failed => _ = self.happen(Change::App(app, AppChange::AttemptFailed)),
        }
        Some(())
    }
}
