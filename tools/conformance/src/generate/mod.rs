//! Short, contended scenarios from a seed, as YAML that `yarnscope run` reads too.

mod capacity;
mod cluster;
mod dice;
mod fair;
mod queues;
mod rare;
mod vectors;
mod workload;
mod xml;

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
    Decommissioning,
    /// Settings that few clusters change.
    RareSettings,
    /// The settings are in Hadoop's XML files, which Hadoop parses itself.
    Xml,
}

impl Feature {
    /// These are drawn when the rest of the scenario is complete, so that they leave the rest as it is.
    pub const LATE: [Self; 3] = [Self::Decommissioning, Self::RareSettings, Self::Xml];

    /// In how many scenarios of a hundred it appears.
    fn frequency(self) -> u32 {
        match self {
            Self::Preemption | Self::Timing => 55,
            Self::Dominant | Self::Priorities | Self::Failures | Self::IntraQueue => 40,
            Self::Decommissioning
            | Self::Gpus
            | Self::Absolute
            | Self::AppLimits
            | Self::Blacklists
            | Self::Lazy
            | Self::AutoQueues => 15,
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
    /// 200 nodes and 100 applications
    #[arg(long)]
    pub large: bool,
    /// Compare with this release of Hadoop, such as 3.3.6 [default: 3.4.3]
    #[arg(long, value_name = "VERSION")]
    pub release: Option<String>,
}

impl Recipe {
    pub fn release(&self) -> &str {
        self.release.as_deref().unwrap_or(crate::RELEASE)
    }

    fn draws(&self, feature: Feature, dice: &mut Dice) -> bool {
        let is_lacked = match feature {
            Feature::Weights => self.release() < "3.4",
            Feature::Absolute | Feature::AutoQueues => self.release() < "3",
            _ => false,
        };
        let drawn = feature != Feature::Vectors && dice.chance(feature.frequency());
        (drawn && !self.plain && !is_lacked && !self.without.contains(&feature)) || self.with.contains(&feature)
    }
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
    is_large: bool,
    /// Hadoop 3.3 takes amounts of zero for a percentage, and so refuses them beside other amounts.
    refuses_zero_amounts: bool,
    /// Before 3.3, a leaf goes only by its own name.
    knows_paths: bool,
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
    features.retain(|&feature| !Feature::LATE.contains(&feature) && recipe.draws(feature, &mut dice));
    if recipe.scheduler == Scheduler::Fair {
        features.retain(|&feature| feature != Feature::Labels);
    }
    let refusing = [Feature::AppLimits, Feature::Mappings, Feature::AutoQueues, Feature::Refresh];
    // The harness cannot store a starting state in the records of Hadoop 3.2.
    let may_start_running = recipe.release() >= "3.3" && !features.iter().any(|feature| refusing.contains(feature));
    let until = dice.between(35, 70);
    let refuses_zero_amounts = features.contains(&Feature::Absolute) && recipe.release() < "3.4";
    let mut draft = Draft {
        dice,
        features,
        until,
        conf: Properties::new(),
        files: BTreeMap::new(),
        events: Vec::new(),
        may_start_running,
        is_large: recipe.large,
        refuses_zero_amounts,
        knows_paths: recipe.release() >= "3.3",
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
    let [decommissions, is_rare, is_xml] = Feature::LATE.map(|feature| recipe.draws(feature, &mut draft.dice));
    if decommissions {
        cluster.decommission(&mut draft);
    }
    if is_rare {
        rare::vary(&mut draft, &cluster, recipe);
    }
    if is_xml {
        xml::move_conf_to_files(&mut draft, recipe);
    }
    let sections = [
        ("version", json!(1)),
        ("hadoop", recipe.release.as_ref().map_or(json!([]), |release| json!(release))),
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
