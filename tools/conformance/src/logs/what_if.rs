//! Predicts from a log what a change of settings would do, and has real Hadoop run the true workload under that change.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use yarnscope_core::{Config, Millis};
use yarnscope_explain::json::{State, state_of};
use yarnscope_formats::{Options, Source};
use yarnscope_incident::Incident;
use yarnscope_log::{AppState, History};
use yarnscope_sim::{GroupKind, Scenario, Simulation};

use super::{Level, LoggedRun, START};
use crate::{Case, Hadoop};

/// Generated runs are cut short, and here their applications must finish.
const UNTIL: Millis = 600_000;
const DURATION: Millis = 20_000;
/// A change that moves no application by this part of its lifetime is not worth predicting.
const MOVED: f64 = 0.1;

type Change = Vec<(String, String)>;

/// Each error is a part of the application's true lifetime under the change.
#[derive(Default)]
pub struct Predictions {
    runs: usize,
    /// Runs whose replay is too far from the log, so that a user gets no prediction.
    withheld: usize,
    apps: Vec<Prediction>,
}

struct Prediction {
    error: f64,
    /// The error of saying that nothing changes.
    moved: f64,
    is_withheld: bool,
}

/// Adds nothing if no change matters to the case, or Hadoop does not survive it.
pub fn what_if(hadoop: &mut Hadoop, case: &Case, turn: usize, predictions: &mut Predictions) -> Result<()> {
    let source = Source::new(&case.name, case.text.as_str());
    let options = |set: &Change| Options { set: set.clone(), until: Some(UNTIL), ..Options::default() };
    let truth = |set: &Change| {
        yarnscope_import::load(std::slice::from_ref(&source), &options(set)).map(|loaded| finite(&loaded.scenario))
    };
    let unchanged = truth(&Change::new()).map_err(|error| anyhow!(error))?;
    let before = simulated_lifetimes(&end_of(unchanged.clone()));
    let mut changes = changes(&unchanged.config);
    let first = turn % changes.len();
    changes.rotate_left(first);
    let Some((change, changed)) = changes.into_iter().find_map(|change| {
        let changed = truth(&change).ok()?;
        let after = simulated_lifetimes(&end_of(changed.clone()));
        after
            .iter()
            .any(|(name, &own)| before.get(name).is_some_and(|&was| error(was, own) > MOVED))
            .then_some((change, changed))
    }) else {
        return Ok(());
    };
    // The change is among the properties, which the case's own XML would outrank.
    let bare = Case { text: String::new(), ..case.clone() };
    let [logged, real] = [unchanged, changed].map(|scenario| LoggedRun::of(hadoop, &bare, scenario, Level::Info));
    let (Some(logged), Some(real)) = (logged?, real?) else { return Ok(()) };

    let facts = logged.facts()?;
    let sources = [source.clone(), Source::new("log", facts.to_text())];
    // The log replaces the nodes, applications, events and seed, and leaves the settings.
    let workload = |set: &Change| {
        let loaded = yarnscope_import::load_replacing(&sources, &options(set)).map_err(|error| anyhow!(error))?;
        anyhow::Ok(Arc::unwrap_or_clone(loaded.scenario))
    };
    let incident = Incident::new(String::new(), History::of(&facts), Vec::new()).map_err(|error| anyhow!(error))?;
    let fidelity = incident.fidelity(&workload(&Change::new())?);
    let is_withheld = !fidelity.allows_prediction();
    let (predicted, was) =
        (end_of(Scenario { seed: fidelity.seed, ..workload(&change)? }), logged_ends(&incident.history));
    let offset = incident.history.start() - START;
    for (title, (id, submitted, ended)) in logged_ends(&History::of(&real.facts()?)) {
        // Applications are numbered as they are submitted, which a change may reorder.
        let (id, before) = was.get(&title).map_or((&id, None), |(id, _, ended)| (id, Some(*ended)));
        let app = predicted.apps.iter().find(|app| app.name == *id && app.state == "FINISHED");
        let off = |end: Option<Millis>| end.map_or(1.0, |end| error(end.saturating_sub(submitted), ended - submitted));
        let error = off(app.and_then(|app| Some(app.finished_ms? + offset)));
        predictions.apps.push(Prediction { error, moved: off(before), is_withheld });
    }
    predictions.runs += 1;
    predictions.withheld += usize::from(is_withheld);
    Ok(())
}

fn finite(scenario: &Scenario) -> Scenario {
    let mut scenario = scenario.clone();
    let tasks = scenario.apps.iter_mut().flat_map(|app| &mut app.groups).filter(|group| group.kind == GroupKind::Tasks);
    tasks.for_each(|group| _ = group.duration.get_or_insert(DURATION));
    scenario
}

fn changes(config: &Config) -> Vec<Change> {
    let one = |name: &str, value: &dyn ToString| vec![(name.to_owned(), value.to_string())];
    let toggled = |name: &str| one(name, &config.properties.get(name).is_none_or(|value| value != "true"));
    let mut changes = vec![one("yarn.scheduler.minimum-allocation-mb", &2048)];
    let Some(capacity) = config.capacity() else {
        let switches = ["preemption", "assignmultiple", "sizebasedweight"];
        changes.extend(switches.map(|name| toggled(&format!("yarn.scheduler.fair.{name}"))));
        return changes;
    };
    let (mut leaves, mut open) = (Vec::new(), vec![("root".to_owned(), &capacity.root)]);
    while let Some((path, queue)) = open.pop() {
        open.extend(queue.children.iter().map(|child| (format!("{path}.{}", child.name), child)));
        leaves.extend(queue.children.is_empty().then_some(path));
    }
    changes.push(toggled("yarn.resourcemanager.scheduler.monitor.enable"));
    for (key, value) in
        [("user-limit-factor", "10"), ("maximum-am-resource-percent", "0.8"), ("ordering-policy", "fair")]
    {
        changes
            .push(leaves.iter().map(|leaf| (format!("yarn.scheduler.capacity.{leaf}.{key}"), value.into())).collect());
    }
    changes
}

fn end_of(scenario: Scenario) -> State {
    let mut sim = Simulation::new(scenario.into());
    while sim.step().is_some() {}
    state_of(&sim)
}

fn simulated_lifetimes(end: &State) -> BTreeMap<String, Millis> {
    let finished = end.apps.iter().filter(|app| app.state == "FINISHED");
    finished.filter_map(|app| Some((app.name.clone(), app.finished_ms? - app.submitted_ms?))).collect()
}

/// By name, the id of each application that finishes, with its submission and its end.
fn logged_ends(history: &History) -> BTreeMap<String, (String, Millis, Millis)> {
    let finished = history.apps.iter().filter(|app| app.state.last() == Some(&AppState::Finished));
    let times = finished.filter_map(|app| {
        let [submitted, ended] = [app.appeared, app.ended].map(|step| history.time(step) - START);
        Some((app.title.clone()?, (app.id.clone(), submitted, ended)))
    });
    times.collect()
}

fn error(predicted: Millis, real: Millis) -> f64 {
    predicted.abs_diff(real) as f64 / real.max(1) as f64
}

impl Predictions {
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// Over all applications, whether or not a prediction is withheld.
    pub fn median_error(&self) -> f64 {
        self.quantile(|_| true, |app| app.error, 0.5)
    }

    fn quantile(
        &self,
        is_counted: impl Fn(&Prediction) -> bool,
        figure: impl Fn(&Prediction) -> f64,
        part: f64,
    ) -> f64 {
        let mut figures: Vec<f64> = self.apps.iter().filter(|app| is_counted(app)).map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures.get((figures.len() as f64 * part) as usize).copied().unwrap_or(f64::NAN)
    }
}

impl fmt::Display for Predictions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} runs, in {} of which the prediction is withheld", self.runs, self.withheld)?;
        writeln!(
            f,
            "{:44}{:>6}{:>9}{:>9}{:>22}",
            "Error in finishing time", "apps", "median", "90th", "median if no change"
        )?;
        type Filter = fn(&Prediction) -> bool;
        let rows: [(&str, Filter); 4] = [
            ("all", |_| true),
            ("that the change moves by over 10%", |app| app.moved > MOVED),
            ("with a prediction", |app| !app.is_withheld),
            ("with a prediction, and moved by over 10%", |app| !app.is_withheld && app.moved > MOVED),
        ];
        rows.into_iter().try_for_each(|(name, is_counted)| {
            let [median, high] = [0.5, 0.9].map(|part| 100.0 * self.quantile(is_counted, |app| app.error, part));
            let (apps, moved) = (
                self.apps.iter().filter(|app| is_counted(app)).count(),
                100.0 * self.quantile(is_counted, |app| app.moved, 0.5),
            );
            writeln!(f, "{name:44}{apps:6}{median:8.1}%{high:8.1}%{moved:21.1}%")
        })
    }
}
