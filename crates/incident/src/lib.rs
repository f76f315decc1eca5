//! Internal to yarnscope: plays the history of a ResourceManager's log, and answers from it.
//!
//! What is shown comes from the log alone. The simulator is asked two things, and only if the cluster's configuration
//! is given too: which limit binds at one moment (`why/limit.rs`), and how near a replay comes (`fidelity.rs`).

mod caption;
mod fidelity;
mod findings;
mod frame;
mod heat_map;
pub mod json;
mod names;
mod overview;
mod sequence;
mod source;
mod why;

use yarnscope_core::Resource;
use yarnscope_explain::json::state_of;
use yarnscope_formats::{LoadError, Source};
use yarnscope_import::log::load_moment;
use yarnscope_log::History;
use yarnscope_log::history::Step;
use yarnscope_sim::Simulation;
use yarnscope_view::{Granularity, MANY_APPS, Position, Window};

pub use self::fidelity::{Fidelity, NEEDS_SETTINGS};
pub use self::findings::Finding;
pub use self::names::title_of;
pub use self::source::{IncidentPlayer, split_log};

pub struct Incident {
    pub history: History,
    title: String,
    /// `None` unless the files beside the log configure the queues.
    settings: Option<Settings>,
    /// What stands out most comes first.
    pub findings: Vec<Finding>,
    /// The type of resource that matters.
    resource: usize,
    /// The most that was ever in use, which is the picture's scale where the cluster's size is not known.
    peak: Resource,
    large: bool,
}

struct Settings {
    sources: Vec<Source>,
    /// By queue: its guarantee and maximum as parts of the cluster, under the CapacityScheduler.
    shares: Vec<Option<[f64; 2]>>,
}

impl Incident {
    /// `sources` are the files beside the log, if any.
    pub fn new(title: String, history: History, sources: Vec<Source>) -> Result<Self, LoadError> {
        let settings = if sources.is_empty() { None } else { Settings::read(&history, sources)? };
        let (peak, crowd) = overview::peaks(&history);
        let total = history.moment(history.last()).total.unwrap_or_default();
        // Another type than memory must have run out, in twentieths. One that is overbooked is not counted by the scheduler.
        let part = |kind: usize| if peak[kind] > total[kind] { 0 } else { peak[kind] * 20 / total[kind].max(1) };
        let others = (1..history.resource_types.len()).filter(|_| peak.memory() <= total.memory());
        let resource = others.fold(0, |best, kind| if part(kind) > part(best).max(14) + 4 { kind } else { best });
        let large = history.nodes.len() > Window::ROWS as usize || history.queues.len() > 12 || crowd > MANY_APPS;
        let mut incident = Self { history, title, settings, findings: Vec::new(), resource, peak, large };
        incident.findings = incident.find();
        Ok(incident)
    }

    pub fn has_settings(&self) -> bool {
        self.settings.is_some()
    }

    /// Steps are shown counted from the start of the stretch.
    fn number(&self, step: Step) -> u64 {
        (step.clamp(self.history.first, self.history.last()) - self.history.first).into()
    }

    fn step_numbered(&self, number: u64) -> Step {
        self.history.first + number.min(self.number(Step::MAX)) as Step
    }

    /// The step at a position, and the time to show.
    fn locate(&self, at: &Position, follow: Option<u32>) -> Result<(Step, u64), yarnscope_view::Failure> {
        let history = &self.history;
        let step = match *at {
            Position::Time(time) => return Ok((history.step_at(time), time.clamp(history.start(), history.end()))),
            Position::Step(number) => self.step_numbered(number),
            Position::End => history.last(),
            Position::Note(ref id) => match self.findings.iter().find(|finding| finding.id == *id) {
                Some(finding) => finding.step,
                None => return Err(yarnscope_view::Failure::new(format!("There is no note with the id \"{id}\"."))),
            },
            Position::After { step, by } => {
                let mut later = self.step_numbered(step) + 1..history.last();
                later.find(|&step| self.counts(step, by, follow)).unwrap_or(history.last())
            }
            Position::Before { step, by } => {
                let mut earlier = history.first..=self.step_numbered(step.saturating_sub(1));
                earlier.rfind(|&step| self.counts(step, by, follow)).unwrap_or(history.first)
            }
        };
        Ok((step, history.time(step)))
    }

    fn counts(&self, step: Step, by: Granularity, follow: Option<u32>) -> bool {
        let is_key = self.findings.iter().any(|finding| finding.step == step) || self.key_label(step).is_some();
        let level = if is_key { Granularity::KeyMoment } else { self.kind(step).granularity() };
        level >= by && follow.is_none_or(|followed| self.subjects(step).0 == Some(followed))
    }

    /// The steps that count, from this number on.
    pub fn steps(&self, from: u64, by: Granularity, follow: Option<u32>) -> impl Iterator<Item = yarnscope_view::Step> {
        let steps = self.history.first.saturating_add(from.try_into().unwrap_or(Step::MAX))..=self.history.last();
        steps.filter(move |&step| self.counts(step, by, follow)).map(|step| self.step(step))
    }
}

impl Settings {
    fn read(history: &History, sources: Vec<Source>) -> Result<Option<Self>, LoadError> {
        let scenario = load_moment(history, history.last(), None, &sources)?.scenario;
        if !scenario.snapshot.as_ref().is_some_and(|snapshot| snapshot.has(yarnscope_sim::Source::Settings)) {
            return Ok(None);
        }
        let is_capacity = scenario.config.capacity().is_some();
        let total: i64 = scenario.nodes.iter().map(|node| node.capacity.memory()).sum();
        let queues = state_of(&Simulation::new(scenario)).queues;
        let by_name =
            queues.iter().flat_map(|queue| [&*queue.path, names::last_part(&queue.path)].map(|name| (name, queue)));
        let by_name: std::collections::BTreeMap<_, _> = by_name.filter(|_| is_capacity && total > 0).collect();
        let shares = history.queues.iter().map(|queue| {
            let queue = by_name.get(&*queue.path)?;
            Some([&queue.guarantee, &queue.maximum].map(|amounts| amounts["memory-mb"] as f64 / total as f64))
        });
        Ok(Some(Self { shares: shares.collect(), sources }))
    }
}
