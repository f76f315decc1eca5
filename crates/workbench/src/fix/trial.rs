//! Runs of edited texts, within a budget.

use std::sync::Arc;

use yarnscope_core::{AppId, Event, Millis};
use yarnscope_explain::json::{State, state_of};
use yarnscope_sim::{Scenario, Simulation, Stop};

use crate::edit::Editor;
use crate::{Draft, Edit, Limit};

const MOST_RUNS: u32 = 400;
/// Editing and loading this much text counts as one step.
const BYTES_PER_STEP: usize = 8;

pub struct Bench<'a> {
    draft: &'a Draft,
    pub editor: Editor,
    pub app: AppId,
    /// Where each trial stops.
    pub time: Millis,
    work: u64,
    pub runs: u32,
}

impl<'a> Bench<'a> {
    pub fn new(draft: &'a Draft, editor: Editor, app: AppId, time: Millis, work: u64) -> Self {
        Self { draft, editor, app, time, work, runs: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.work == 0 || self.runs == MOST_RUNS
    }

    /// `None` if Hadoop would refuse the result, or if the work runs out.
    pub fn try_out(&mut self, edits: &[Edit]) -> Option<Trial> {
        if self.is_spent() {
            return None;
        }
        self.runs += 1;
        self.work = self.work.saturating_sub((self.draft.text.len() / BYTES_PER_STEP) as u64);
        let text = self.editor.clone().edited(edits).ok()?;
        let scenario = self.draft.with_text(text.clone()).load().ok()?.scenario;
        let until = scenario.until;
        let (mut sim, mut grants) = (
            Simulation::new(Arc::new(Scenario { until: Some(self.time), ..Arc::unwrap_or_clone(scenario) })),
            Vec::new(),
        );
        // What an application that is already running holds.
        let held =
            sim.rm().app(self.app).and_then(|app| app.attempt.as_ref()).map_or(0, |attempt| attempt.container_count());
        grants.resize(held, 0);
        while let Some(step) = sim.step() {
            self.work = self.work.checked_sub(1)?;
            let is_grant =
                |event: &&Event| matches!(event, Event::Allocated { container, .. } if container.id.app() == self.app);
            grants.extend(step.events.iter().filter(is_grant).map(|_| step.time));
        }
        Some(Trial { text, sim, app: self.app, grants, until })
    }
}

pub struct Trial {
    pub text: String,
    /// At the bench's time.
    pub sim: Simulation,
    pub app: AppId,
    /// When the application got each container.
    pub grants: Vec<Millis>,
    /// The scenario's own.
    until: Option<Millis>,
}

impl Trial {
    /// Granted and not preempted.
    pub fn containers(&self) -> u32 {
        (self.grants.len() as u32).saturating_sub(self.sim.rm().app(self.app).map_or(0, |app| app.preempted))
    }

    /// How many containers it takes to do any work: the AM, and one task.
    pub fn containers_to_work(&self) -> u32 {
        let app = &self.sim.scenario().apps[self.app.index()];
        u32::from(app.am.is_some()) + u32::from(!app.groups.is_empty())
    }

    pub fn is_working(&self) -> bool {
        self.containers() >= self.containers_to_work()
    }

    pub fn started(&self) -> Option<Millis> {
        self.sim.rm().app(self.app)?.started
    }

    pub fn limit(&self) -> Option<Limit> {
        self.sim.rm().diagnose(self.app)?;
        let waiting = state_of(&self.sim).apps.swap_remove(self.app.index()).waiting?;
        Some(Limit { reason: waiting.reason, message: waiting.message, properties: waiting.properties })
    }

    /// The state when the same text runs on to `until` or its own end, and whether `work` sufficed for that.
    pub fn end(&self, until: Option<Millis>, work: u64) -> (State, bool) {
        let scenario = Scenario::clone(self.sim.scenario());
        let mut sim = Simulation::new(Arc::new(Scenario { until: until.or(self.until), ..scenario }));
        while sim.steps() < work && sim.step().is_some() {}
        (state_of(&sim), matches!(sim.stopped(), Some(Stop::Idle | Stop::Until)))
    }
}
