//! The way to a run's longest wait, which is known only once the run has been simulated.

use std::rc::Rc;

use yarnscope_view::{AppSpan, Millis, Overview, RunId};
use yarnscope_viewer::Command;

use super::{Effect, Job, State, TaskKind};

/// Every application waits a few heartbeats.
const BRIEF_MS: Millis = 5000;

/// The application that waits longest, and a moment of that wait.
pub fn longest_wait(overview: &Overview) -> Option<(&AppSpan, Millis)> {
    let (app, last) = overview.longest_wait?;
    // One that was rejected has not waited at all.
    let is_notable = |span: &&AppSpan| span.waited_ms > BRIEF_MS || span.started_ms.is_none();
    let span = overview.spans.iter().find(|span| span.app == app).filter(is_notable)?;
    // By the last moment of a wait for an AM, whoever held the room is already leaving. A log's moment allows for that.
    let is_for_am = overview.start_ms == 0 && span.started_ms.is_some_and(|started| started > last);
    Some((span, if is_for_am { span.submitted_ms.midpoint(last).next_multiple_of(1000).min(last) } else { last }))
}

pub fn why_at(app: &str, time: Millis) -> [Command; 2] {
    [Command::Seek(format!("{time}ms")), Command::Why(app.to_owned())]
}

impl State {
    /// Which of the viewer's runs is the reader's own.
    pub fn own_run(&self) -> RunId {
        self.shown.compared.as_ref().is_some_and(|compared| compared.on_left).into()
    }

    /// The viewer announces a long run before it has simulated all of it. This follows it, while anything needs to.
    pub(super) fn catch_up(&mut self, overview: Rc<Overview>) {
        let is_whole = overview.progress.stopped.is_some();
        self.effects.push(match !is_whole && (self.run.opens_on_wait || self.panel.tab.is_some()) {
            true => Effect::Run(Job::CatchUp(self.own_run())),
            false => Effect::Cancel(TaskKind::CatchUp),
        });
        // A reader who has begun to step is left where they are.
        if is_whole
            && std::mem::take(&mut self.run.opens_on_wait)
            && self.shown.at.is_none()
            && let Some((app, time)) = longest_wait(&overview)
        {
            self.effects.extend(why_at(&app.name, time).map(Effect::Command));
        }
        self.run.overview = Some(overview);
    }
}
