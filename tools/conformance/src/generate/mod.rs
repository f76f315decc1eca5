//! Short, contended scenarios from a seed, as YAML that `yarnscope run` reads too.

mod capacity;
mod cluster;
mod dice;
mod fair;
mod queues;
mod vectors;
mod workload;

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde_json::{Value, json};

use cluster::Cluster;
pub(crate) use dice::Dice;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Scheduler {
    #[default]
    Capacity,
    Fair,
}

/// Something that a scenario may or may not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Feature {
    Dominant,
    Gpus,
    Weights,
    Absolute,
    Labels,
    Locality,
    Blacklists,
    MultiNode,
    Priorities,
    FairOrdering,
    AppLimits,
    Mappings,
    AutoQueues,
    Preemption,
    IntraQueue,
    ForReservations,
    Balancing,
    QueuePriority,
    Lazy,
    Failures,
    NodeLoss,
    Expiry,
    Refresh,
    /// Unmanaged AMs, services, pools, launchers and running starts.
    AppKinds,
    /// Heartbeats out of step, and delays.
    Timing,
    /// Capacity vectors, and siblings of mixed kinds. Only where it is asked for.
    Vectors,
}

impl Feature {
    /// In how many scenarios of a hundred it appears.
    fn frequency(self) -> u32 {
        match self {
            Self::Preemption | Self::Timing => 55,
            Self::Dominant | Self::Priorities | Self::Failures | Self::IntraQueue => 40,
            Self::Gpus | Self::Absolute | Self::AppLimits | Self::Blacklists | Self::Lazy | Self::AutoQueues => 15,
            _ => 28,
        }
    }
}

/// Which scenarios to generate.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Recipe {
    #[arg(long, value_enum, default_value_t)]
    pub scheduler: Scheduler,
    /// Features that every generated scenario has
    #[arg(long, value_delimiter = ',', value_name = "FEATURES")]
    pub with: Vec<Feature>,
    /// Features that none has
    #[arg(long, value_delimiter = ',', value_name = "FEATURES", hide_possible_values = true)]
    pub without: Vec<Feature>,
    /// No features but those of --with
    #[arg(long)]
    pub plain: bool,
}

/// Hadoop properties by their full names.
type Properties = BTreeMap<String, Value>;

/// A scenario in the making.
struct Draft {
    dice: Dice,
    features: Vec<Feature>,
    /// In seconds.
    until: u32,
    conf: Properties,
    files: BTreeMap<String, String>,
    events: Vec<Value>,
    /// Whether every queue would take an application that is running at time zero, and there is none yet.
    may_start_running: bool,
}

/// Where applications may be submitted.
#[derive(Clone, Debug)]
struct Target {
    queue: String,
    labels: Vec<&'static str>,
}

impl Draft {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn set(&mut self, property: &str, value: impl Into<Value>) {
        self.conf.insert(property.into(), value.into());
    }

    /// Sets a property to one of `values` in `percent` of scenarios, and leaves its default in the others.
    fn vary<T: Clone + Into<Value>>(&mut self, percent: u32, property: &str, values: &[T]) {
        if self.dice.chance(percent) {
            let value = self.dice.pick(values);
            self.set(property, value);
        }
    }

    /// Adds an event at some time in the middle of the run.
    fn happen(&mut self, event: Value) {
        let at = self.dice.between(6, self.until * 3 / 4);
        self.happen_at(at, event);
    }

    fn happen_at(&mut self, second: u32, mut event: Value) {
        event["at"] = json!(format!("{}ms", second * 1000 + self.dice.pick(&[0, 0, 500])));
        self.events.push(event);
    }
}

pub fn scenario(seed: u64, recipe: &Recipe) -> String {
    let mut dice = Dice::new(seed);
    let mut features = Feature::value_variants().to_vec();
    features.retain(|feature| {
        let drawn = *feature != Feature::Vectors
            && dice.chance(feature.frequency())
            && !recipe.plain
            && !recipe.without.contains(feature);
        drawn || recipe.with.contains(feature)
    });
    if recipe.scheduler == Scheduler::Fair {
        features.retain(|&feature| feature != Feature::Labels);
    }
    let refusing = [Feature::AppLimits, Feature::Mappings, Feature::AutoQueues, Feature::Refresh];
    let may_start_running = !features.iter().any(|feature| refusing.contains(feature));
    let until = dice.between(35, 70);
    let mut draft = Draft {
        dice,
        features,
        until,
        conf: Properties::new(),
        files: BTreeMap::new(),
        events: Vec::new(),
        may_start_running,
    };

    let cluster = Cluster::draw(&mut draft);
    let targets = match recipe.scheduler {
        Scheduler::Capacity => capacity::configure(&mut draft, &cluster),
        Scheduler::Fair => fair::configure(&mut draft, &cluster),
    };
    if draft.has(Feature::Vectors) {
        vectors::mix(&mut draft);
    }
    let apps = workload::draw(&mut draft, &cluster, &targets);
    let phase = if draft.has(Feature::Timing) { draft.dice.between(0, 1000) } else { 0 };
    let sections = [
        ("version", json!(1)),
        ("title", json!(format!("Seed {seed}: {:?}", draft.features))),
        ("until", json!(until)),
        ("seed", json!(phase)),
        ("labels", cluster.label_section()),
        ("nodes", json!(cluster.nodes)),
        ("conf", json!(draft.conf)),
        ("files", json!(draft.files)),
        ("apps", json!(apps)),
        ("events", json!(draft.events)),
    ];
    sections.iter().map(|(key, value)| section(key, value)).collect()
}

/// One line for each item, in JSON, which YAML includes.
fn section(key: &str, value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::Array(items) => items.iter().map(|item| format!("  - {item}\n")).collect(),
        Value::Object(entries) => entries.iter().map(|(name, item)| format!("  {name}: {}\n", scalar(item))).collect(),
        _ => return format!("{key}: {value}\n"),
    };
    if lines.is_empty() { String::new() } else { format!("{key}:\n{}", lines.concat()) }
}

fn scalar(value: &Value) -> String {
    match value.as_str() {
        Some(text) if text.contains('\n') => format!("|\n    {}", text.trim_end().replace('\n', "\n    ")),
        _ => value.to_string(),
    }
}
