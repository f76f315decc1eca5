//! Starts trials of plans, within a budget.

use std::sync::Arc;

use yarnscope_core::{AppId, Config, Millis};
use yarnscope_sim::Scenario;
use yarnscope_workbench::edit::Editor;
use yarnscope_workbench::setting::{Settings, reloads};
use yarnscope_workbench::{Draft, Result};

use crate::plan::{Plan, When};
use crate::score::{Score, Target};
use crate::trial::Trial;

const MOST_RUNS: u32 = 400;
/// Editing and loading this much text counts as one step.
const BYTES_PER_STEP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Budget {
    /// The steps that are left.
    pub work: u64,
    /// The trials so far.
    pub runs: u32,
}

impl Budget {
    pub fn is_exhausted(self) -> bool {
        self.work == 0 || self.runs >= MOST_RUNS
    }
}

#[derive(Clone)]
pub struct TrialRunner<'a> {
    pub draft: &'a Draft,
    pub editor: &'a Editor,
    pub base: &'a Scenario,
    /// The run without any change, just before the moment of the wait.
    pub fork: Arc<Trial>,
    /// `fork` with other guesses, each with its delay behind `fork`. Replies do not say where containers run, in which
    /// order heartbeats come, nor what Hadoop has cached during the last ones.
    pub alternatives: Arc<[(Trial, Millis)]>,
    pub when: When,
    /// The configuration in force just before the change.
    pub running: Arc<Config>,
    pub settings: Arc<Settings>,
    /// Where a trial stops at the latest.
    pub horizon: Millis,
    pub budget: Budget,
    pub threads: usize,
    /// Some plans were left untried for want of work.
    pub is_cut_short: bool,
}

impl<'a> TrialRunner<'a> {
    pub fn new(
        draft: &'a Draft,
        editor: &'a Editor,
        base: &'a Scenario,
        mut fork: Trial,
        when: When,
        work: u64,
    ) -> Self {
        fork.sim.ignore_waits();
        let running = if when == When::FromStart { &base.config } else { fork.sim.rm().config() }.clone();
        let (settings, horizon) = (Settings::of(&running), fork.sim.scenario().until.unwrap_or(Millis::MAX));
        Self {
            draft,
            editor,
            base,
            fork: fork.into(),
            alternatives: Arc::default(),
            when,
            running,
            settings: settings.into(),
            horizon,
            budget: Budget { work, runs: 0 },
            threads: 1,
            is_cut_short: false,
        }
    }

    /// The scenario's text with the plan.
    pub fn write(&self, plan: &Plan) -> Result<Editor> {
        let mut editor = self.editor.clone();
        plan.write(&mut editor, self.base, self.when, &self.settings)?;
        Ok(editor)
    }

    /// A run that stands just before the change. `None` if Hadoop could not read the plan's settings.
    pub fn start(&mut self, plan: &Plan) -> Option<Trial> {
        self.budget.runs += 1;
        self.start_in(None, plan)
    }

    fn delay(&self, order: Option<usize>) -> Millis {
        order.map_or(0, |index| self.alternatives[index].1)
    }

    /// `order` is an index into `alternatives`.
    fn start_in(&mut self, order: Option<usize>, plan: &Plan) -> Option<Trial> {
        let fork = order.map_or(&*self.fork, |index| &self.alternatives[index].0);
        self.budget.work = self.budget.work.saturating_sub((self.base.nodes.len() + self.base.apps.len()) as u64);
        let (at, when) = match self.when {
            When::At(at) => (at, When::At(at + self.delay(order))),
            When::FromStart => (0, When::FromStart),
        };
        // An event holds a whole configuration, so one that comes later would undo the plan.
        let is_reloaded_later = reloads(self.base).any(|(time, _)| time >= at);
        let scenario = if is_reloaded_later {
            self.budget.work = self.budget.work.saturating_sub((self.draft.text.len() / BYTES_PER_STEP) as u64);
            let text = self.write(plan).ok()?.document.text;
            Scenario::clone(&self.draft.with_text(text).load().ok()?.scenario)
        } else {
            plan.scenario(self.base, when, &self.running, &self.settings)?
        };
        let app = match plan.downsize.as_ref().filter(|_| self.when != When::FromStart) {
            Some(downsize) => AppId::from_index(scenario.apps.iter().position(|app| *app.name == downsize.new_name)?),
            None => self.fork.family[0],
        };
        if !is_reloaded_later && self.when != When::FromStart {
            return Some(fork.continued_as(scenario, app));
        }
        let mut trial = Trial::new(Scenario { seed: fork.sim.scenario().seed, ..scenario }, self.horizon, Some(app));
        trial.sim.ignore_waits();
        trial.surplus = if app == fork.family[0] { fork.surplus } else { 0 };
        at.checked_sub(1).into_iter().for_each(|before| trial.run_to(before, &mut self.budget.work));
        Some(trial)
    }

    /// As `start`, followed to the application's end. `None` too if the work runs out. If the score is of interest,
    /// it becomes the worst over all `alternatives`.
    pub fn follow(&mut self, plan: &Plan, is_of_interest: impl Fn(&Score) -> bool) -> Option<Trial> {
        let mut trial = self.start(plan)?;
        trial.follow(self.horizon, &mut self.budget.work);
        for order in 0..self.alternatives.len() {
            if is_of_interest(&trial.score()) {
                let mut other = self.start_in(Some(order), plan)?;
                other.run_to_end(self.horizon, &mut self.budget.work);
                (trial.worst, trial.is_out_of_work) = (
                    Some(trial.score().and(other.score().earlier(self.delay(Some(order))))),
                    trial.is_out_of_work || other.is_out_of_work,
                );
            }
        }
        Some(trial).filter(|trial| !trial.is_out_of_work)
    }

    /// Whether the plan meets the target in all `alternatives` too.
    pub fn meets(&mut self, plan: &Plan, target: &Target) -> bool {
        self.budget.runs += 1;
        [None].into_iter().chain((0..self.alternatives.len()).map(Some)).all(|order| {
            let Some(mut trial) = self.start_in(order, plan) else { return false };
            let delay = self.delay(order);
            trial.run_to_end((target.deadline + delay).min(self.horizon), &mut self.budget.work);
            !trial.is_out_of_work && target.is_met(&trial.score().earlier(delay))
        })
    }
}
