//! How near a replay of a log's workload comes to what the log shows. A prediction is worth no more than that.

use std::collections::BTreeMap;
use std::fmt;

use yarnscope_core::Millis;
use yarnscope_explain::json::{State, state_of};
use yarnscope_log::AppState;
use yarnscope_log::history::{BEFORE, Change, NEVER};
use yarnscope_sim::{Scenario, Simulation};
use yarnscope_view::units::count;

use crate::Incident;
use crate::names::length;

pub const NEEDS_SETTINGS: &str = "A log alone cannot be run under other settings. Give the cluster's own beside it: \
    capacity-scheduler.xml or fair-scheduler.xml, and yarn-site.xml.";

/// An application is near if it is off by no more than this, or by this part of its time.
const SLACK: Millis = 5000;
const PER_CENT: Millis = 20;

/// A log does not give the phases of the heartbeats, on which a small cluster's luck turns. So many are tried, if the
/// workload has no more containers than this.
const SEEDS: u64 = 8;
const FEW_CONTAINERS: usize = 20_000;

/// It reads as a few sentences.
pub struct Fidelity {
    /// Of the replay that came nearest.
    pub seed: u64,
    tried: u64,
    /// When the queues were last refreshed, if they were.
    refreshed: Option<String>,
    /// From the nearest to the furthest.
    apps: Vec<Deviation>,
}

struct Deviation {
    name: String,
    off: Millis,
    /// Its time in the log.
    of: Millis,
}

impl Incident {
    /// `workload` is this log's, under the unchanged settings.
    pub fn fidelity(&self, workload: &Scenario) -> Fidelity {
        let tried = if workload.seed > 0 && self.history.containers.len() <= FEW_CONTAINERS { SEEDS } else { 1 };
        let refresh = (self.history.first..self.history.last()).rfind(|&step| self.change(step) == Change::Refresh);
        let replay = |seed| {
            let mut sim = Simulation::new(Scenario { seed, ..workload.clone() }.into());
            while sim.step().is_some() {}
            Fidelity {
                seed,
                tried,
                refreshed: refresh.map(|step| self.when(step)),
                apps: self.deviations(&state_of(&sim)),
            }
        };
        let distance = |fidelity: &Fidelity| fidelity.apps.iter().map(|app| app.per_mille().min(1000)).sum::<u64>();
        let others = (1..tried).map(|offset| replay(workload.seed + offset));
        others.fold(replay(workload.seed), |best, other| std::cmp::min_by_key(best, other, distance))
    }

    /// An application is judged by its end or, if the log does not see it finish, by when its AM registers.
    fn deviations(&self, replay: &State) -> Vec<Deviation> {
        let history = &self.history;
        let replayed: BTreeMap<&str, _> = replay.apps.iter().map(|app| (&*app.name, app)).collect();
        let (start, whole) = (history.start(), history.end() - history.start());
        let deviations = history.shown_apps().filter_map(|(number, app)| {
            let ours = replayed.get(&*app.id)?;
            let (real, ours) = match (app.state.last(), app.started().unwrap_or(NEVER)) {
                (Some(AppState::Finished), _) => {
                    let end = ours.finished_ms.filter(|_| ours.state == "FINISHED");
                    (history.time(app.ended) - start, end.unwrap_or(2 * whole))
                }
                (_, started) if started <= history.first || started == NEVER && app.appeared == BEFORE => return None,
                (_, started) => {
                    let latest = history.time(app.ended) - start;
                    (history.time(started.min(app.ended)) - start, ours.started_ms.unwrap_or(latest).min(latest))
                }
            };
            Some(Deviation {
                name: self.app_name(number),
                off: real.abs_diff(ours),
                of: self.between(app.appeared, app.ended).max(1),
            })
        });
        let mut apps: Vec<_> = deviations.collect();
        apps.sort_by_key(Deviation::per_mille);
        apps
    }
}

impl Deviation {
    fn per_mille(&self) -> u64 {
        self.off * 1000 / self.of
    }

    fn is_near(&self) -> bool {
        self.off <= SLACK.max(self.of * PER_CENT / 100)
    }
}

impl Fidelity {
    fn near(&self) -> usize {
        self.apps.iter().filter(|app| app.is_near()).count()
    }

    /// Whether two in three applications are near.
    pub fn allows_prediction(&self) -> bool {
        !self.apps.is_empty() && 3 * self.near() >= 2 * self.apps.len()
    }
}

impl fmt::Display for Fidelity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(middle), Some(furthest)) = (self.apps.get(self.apps.len() / 2), self.apps.last()) else {
            return f.write_str("No application starts or finishes in the log, so a replay cannot be checked, and nothing is predicted.");
        };
        let apps = count(self.apps.len() as i64, "application");
        let best = if self.tried > 1 {
            format!(" (the nearest of {} timings of the heartbeats)", self.tried)
        } else {
            String::new()
        };
        let (near, median, off) = (self.near(), middle.per_mille().div_ceil(10), length(furthest.off));
        write!(
            f,
            "Replayed under the unchanged settings{best}, {near} of {apps} come within {PER_CENT}% or 5 s of the log. "
        )?;
        write!(f, "The median error is {median}%, and the furthest is {}, by {off}.", furthest.name)?;
        match (self.allows_prediction(), &self.refreshed) {
            (true, _) => Ok(()),
            (false, Some(time)) => {
                write!(f, " That is too far for a prediction. The queues were refreshed at {time}: start after that.")
            }
            (false, None) => f.write_str(" That is too far for a prediction. Were these the settings at the time?"),
        }
    }
}
