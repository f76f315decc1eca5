//! A simulation in which one application and its children are followed.

use std::sync::Arc;

use yarnscope_core::{AppId, AppState, Diagnosis, EndCause, Event, Millis, QueueView};
use yarnscope_explain::json::{Waiting, waiting_of};
use yarnscope_sim::{Arrival, Scenario, Simulation, Step, WaitReason};

use crate::guesses::has_guessed_sizes;
use crate::score::{Progress, Score};

pub const SECOND: Millis = 1000;
/// A limit that holds for less than this is not reported as a wait.
const BRIEF_WAIT: Millis = 3 * SECOND;
/// Likewise where no limit is in the way. It is longer, since handing out many containers takes heartbeats.
const BRIEF_WAIT_FOR_TURN: Millis = 10 * SECOND;

/// Preemption that still kills this near the end of a long trial does not come to rest.
const LATE_KILL: Millis = 240 * SECOND;
/// From this many victims of preemption on, their sizes average out.
const MANY_KILLS: u32 = 10;

pub fn is_notable(reason: &str, length: Millis) -> bool {
    length >= if reason == WaitReason::Turn.into_str() { BRIEF_WAIT_FOR_TURN } else { BRIEF_WAIT }
}

/// All the time that one application waits for one reason.
#[derive(Clone)]
pub struct ObservedWait {
    pub app: AppId,
    pub length: Millis,
    /// The wait lasts to the end of the trial.
    pub is_open: bool,
    /// The longest stretch without a break.
    pub from: Millis,
    pub until: Millis,
    /// As of the end of that stretch.
    pub diagnosis: Diagnosis,
    pub waiting: Waiting,
    /// The application's queue and its ancestors, in the partition that is asked for.
    pub queues: Vec<QueueView>,
}

impl ObservedWait {
    pub fn is_like(&self, other: &Self) -> bool {
        self.app == other.app && self.waiting.reason == other.waiting.reason
    }
}

#[derive(Clone)]
pub struct Trial {
    pub sim: Simulation,
    /// The application to help, and then all that it launches.
    pub family: Vec<AppId>,
    /// The containers that `family` has finished with.
    returned: u32,
    /// The containers that a snapshot gives the application beyond those that it really has.
    pub surplus: u32,
    last_grant: Millis,
    /// The containers that preemption has taken, and whether the size of any is a guess.
    kills: (u32, bool),
    /// `kills` as of the last grant on a node that is not new.
    kills_before_grant: (u32, bool),
    /// When preemption last took a container from any application, and from `family`.
    last_kill: [Option<Millis>; 2],
    /// The worst score over the alternatives that were tried. Only a snapshot has any.
    pub worst: Option<Score>,
    /// The longest stretch so far of each application and reason.
    waits: Vec<ObservedWait>,
    /// The stretches that are going on.
    current: Vec<ObservedWait>,
    /// The work ran out before the trial reached its time.
    pub is_out_of_work: bool,
}

impl Trial {
    /// The trial runs to `until`, whatever the scenario says.
    pub fn new(scenario: Scenario, until: Millis, app: Option<AppId>) -> Self {
        let sim = Simulation::new(Arc::new(Scenario { until: Some(until), ..scenario }));
        let (waits, current) = (Vec::new(), Vec::new());
        let mut trial = Self {
            sim,
            family: Vec::new(),
            returned: 0,
            surplus: 0,
            last_grant: 0,
            kills: (0, false),
            kills_before_grant: (0, false),
            last_kill: [None; 2],
            worst: None,
            waits,
            current,
            is_out_of_work: false,
        };
        app.into_iter().for_each(|app| trial.family = family(trial.sim.scenario(), app));
        trial
    }

    /// A copy that goes on with what `scenario` adds, and follows `app`.
    pub fn continued_as(&self, scenario: Scenario, app: AppId) -> Self {
        let mut trial = self.clone();
        let Scenario { until, seed, .. } = **self.sim.scenario();
        trial.sim.continue_as(Arc::new(Scenario { until, seed, ..scenario }));
        if app != self.family[0] {
            (trial.family, trial.returned, trial.surplus, trial.last_grant) = (vec![app], 0, 0, 0);
        }
        trial
    }

    /// Completes the instant `time`, whatever becomes of the application.
    pub fn run_to(&mut self, time: Millis, work: &mut u64) {
        let mut step = Step::default();
        while self.step(time, &mut step, work) {}
    }

    /// As `run_to`, but it stops once the application and its children have ended.
    pub fn run_to_end(&mut self, time: Millis, work: &mut u64) {
        let mut step = Step::default();
        while !self.has_ended() && self.step(time, &mut step, work) {}
    }

    /// As `run_to_end`, and notes what `family` waits for after each second in which something happened.
    pub fn follow(&mut self, time: Millis, work: &mut u64) {
        let (mut step, mut pause) = (Step::default(), self.sim.now().next_multiple_of(SECOND).min(time));
        while !self.has_ended() && !self.is_out_of_work {
            if self.step(pause, &mut step, work) {
                pause = if step.is_quiet() { pause } else { step.time.next_multiple_of(SECOND).min(time) };
            } else if pause < time {
                self.note_waits();
                pause = time;
            } else {
                break;
            }
        }
        self.note_waits();
        for wait in std::mem::take(&mut self.current) {
            self.close(ObservedWait { is_open: true, ..wait });
        }
    }

    fn step(&mut self, time: Millis, step: &mut Step, work: &mut u64) -> bool {
        self.is_out_of_work |= *work == 0;
        let before = self.sim.now();
        if self.is_out_of_work || !self.sim.step_into(time, step) {
            return false;
        }
        // Each second costs the simulator about as much as a step, even if nothing happens in it.
        *work = work.saturating_sub(1 + (step.time - before) / SECOND);
        for event in &step.events {
            if let Event::Ended { container, cause: EndCause::Preempted, .. } = event {
                let own = self.family.contains(&container.id.app()).then_some(step.time);
                self.last_kill = [Some(step.time), own.or(self.last_kill[1])];
                let is_guess = has_guessed_sizes(&self.sim.scenario().apps[container.id.app().index()]);
                self.kills = (self.kills.0 + 1, self.kills.1 || is_guess);
            }
            match *event {
                Event::Allocated { container, .. } if self.family.contains(&container.id.app()) => {
                    self.last_grant = step.time;
                    if !self.sim.scenario().nodes[container.node.index()].joins_later {
                        self.kills_before_grant = self.kills;
                    }
                }
                Event::Ended { container, cause, .. } if self.family.contains(&container.id.app()) => {
                    let is_lost = matches!(cause, EndCause::Preempted | EndCause::NodeLost)
                        || step.events.iter().any(|event| matches!(event, Event::AttemptFailed { .. }));
                    self.returned += u32::from(!is_lost);
                }
                _ => {}
            }
        }
        true
    }

    /// What the application and its children wait for at this moment.
    pub fn waits_now(&self) -> impl Iterator<Item = ObservedWait> {
        let (rm, now) = (self.sim.rm(), self.sim.now());
        self.family.iter().filter_map(move |&app| {
            let (diagnosis, waiting) = (rm.diagnose(app)?, waiting_of(&self.sim, app)?);
            let view = |queue| rm.queue(queue, diagnosis.partition);
            let queues = std::iter::successors(rm.app(app)?.queue.map(view), |queue| queue.parent.map(view)).collect();
            Some(ObservedWait { app, length: 0, is_open: false, from: now, until: now, diagnosis, waiting, queues })
        })
    }

    fn note_waits(&mut self) {
        let mut before = std::mem::take(&mut self.current);
        let go_on = |wait: ObservedWait| match before.iter().position(|earlier| earlier.is_like(&wait)) {
            Some(index) => ObservedWait { from: before.remove(index).from, ..wait },
            None => wait,
        };
        self.current = self.waits_now().map(go_on).collect();
        before.into_iter().for_each(|wait| self.close(wait));
    }

    fn close(&mut self, stretch: ObservedWait) {
        let stretch = ObservedWait { until: self.sim.now(), length: self.sim.now() - stretch.from, ..stretch };
        match self.waits.iter_mut().find(|wait| wait.is_like(&stretch)) {
            Some(wait) if stretch.is_open || stretch.length > wait.until - wait.from => {
                *wait = ObservedWait { length: wait.length + stretch.length, ..stretch };
            }
            Some(wait) => wait.length += stretch.length,
            None => self.waits.push(stretch),
        }
    }

    /// The waits that `follow` saw, except brief ones.
    pub fn waits(&self) -> impl Iterator<Item = &ObservedWait> {
        self.waits.iter().filter(|wait| is_notable(&wait.waiting.reason, wait.length))
    }

    pub fn longest_wait(&self) -> Option<&ObservedWait> {
        self.waits().max_by_key(|wait| (wait.length, std::cmp::Reverse(wait.from)))
    }

    fn has_ended(&self) -> bool {
        let rm = self.sim.rm();
        let has_ended = |app: AppId| rm.app(app).map(|app| app.state.is_final());
        self.family.first().is_some_and(|&first| has_ended(first) == Some(true))
            && self.family.iter().all(|&app| has_ended(app) != Some(false))
    }

    /// Whether preemption never stops killing. No container of a snapshot ends by itself, so preemption should settle.
    fn has_endless_kills(&self, last_kill: Option<Millis>) -> bool {
        let is_late = |time: Millis| time + LATE_KILL > self.sim.now() && time > 2 * LATE_KILL;
        self.sim.scenario().is_snapshot() && last_kill.is_some_and(is_late)
    }

    pub fn score(&self) -> Score {
        if let Some(worst) = self.worst {
            return worst;
        }
        let apps = || self.family.iter().map(|&app| self.sim.rm().app(app));
        let attempts = || apps().flatten().filter_map(|app| app.attempt.as_deref());
        let all_are = |states: &[AppState]| apps().all(|app| app.is_some_and(|app| states.contains(&app.state)));
        let starts = || apps().flatten().filter_map(|app| app.started);
        let (progress, time) = if all_are(&[AppState::Finished]) {
            (Progress::Finished, apps().flatten().filter_map(|app| app.finished).max().unwrap_or(0))
        } else {
            let holds_all = all_are(&[AppState::Running, AppState::Finishing, AppState::Finished])
                && attempts().all(|attempt| attempt.outstanding().next().is_none());
            (if holds_all { Progress::HoldsAll } else { Progress::Waits }, starts().fold(self.last_grant, Millis::max))
        };
        let held: u32 = attempts().map(|attempt| attempt.container_count() as u32).sum();
        let score = Score {
            progress,
            time,
            containers: (self.returned + held).saturating_sub(self.surplus),
            started: starts().max().filter(|_| starts().count() == self.family.len()),
            own_start: apps().next().flatten().and_then(|app| app.started),
            has_kills: self.last_kill[0].is_some(),
            rests_on_guessed_sizes: self.sim.scenario().is_snapshot()
                && matches!(self.kills_before_grant, (..MANY_KILLS, true)),
            has_endless_kills: self.has_endless_kills(self.last_kill[0]),
        };
        match self.has_endless_kills(self.last_kill[1]) {
            true => Score { progress: Progress::Waits, containers: 0, started: None, ..score },
            false => score,
        }
    }
}

fn family(scenario: &Scenario, app: AppId) -> Vec<AppId> {
    let (mut family, mut next) = (vec![app], 0);
    while let Some(&launcher) = family.get(next) {
        let children = scenario.apps.iter().enumerate().filter(|(_, app)| app.arrival == Arrival::LaunchedBy(launcher));
        family.extend(children.map(|(index, _)| AppId::from_index(index)));
        next += 1;
    }
    family
}
