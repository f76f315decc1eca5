//! What could be changed to lift the limit that binds.

use std::sync::Arc;

use yarnscope_core::{App, AppId, QueueId, QueueView, RackId, Resource, ResourceManager, Rule};
use yarnscope_formats::is_refreshable;
use yarnscope_sim::{Arrival, NodeSpec};
use yarnscope_workbench::edit::Section;
use yarnscope_workbench::setting::{CAPACITY, FAIR_PREEMPTION, LABELS, MONITOR, PREEMPTION, Settings};

use crate::parameter::{Parameter, ParameterKind};
use crate::plan::{Downsize, When};
use crate::runner::TrialRunner;
use crate::trial::{ObservedWait, Trial};
use crate::values::{falling, rising, scaled};

const PER_ROUND: &str = "total_preemption_per_round";
/// Finer steps for smaller values, as `rising` takes them.
const FACTORS: &[(u32, u32)] = &[(1, 200), (10, 1000), (100, 100_000)];
const MOST_NODES: i64 = 2048;

/// A set of parameters that may be enough.
pub type Candidate = Vec<Arc<Parameter>>;

pub struct CandidateFinder<'a> {
    runner: &'a TrialRunner<'a>,
    trial: &'a Trial,
    wait: &'a ObservedWait,
    /// The application's queue, and its ancestors below root.
    queues: &'a [QueueView],
}

impl<'a> CandidateFinder<'a> {
    /// `wait` is one of `trial`'s.
    pub fn new(runner: &'a TrialRunner, trial: &'a Trial, wait: &'a ObservedWait) -> Self {
        Self { runner, trial, wait, queues: &wait.queues[..wait.queues.len().max(2) - 1] }
    }

    /// The likeliest candidate comes first, and a set comes before its supersets.
    pub fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = self.named_limits();
        match self.wait.diagnosis.obstacle() {
            Some(Rule::HasNodes { .. }) => candidates.push(self.nodes(1)),
            Some(Rule::AwaitingActivation { .. }) => {
                let refresh = Parameter {
                    name: "refresh".into(),
                    kind: ParameterKind::Refresh,
                    probes: vec![1],
                    is_costly: false,
                };
                candidates.push(vec![Arc::new(refresh)]);
            }
            Some(Rule::QueueAmLimit { .. } | Rule::UserAmLimit { .. }) => {
                // An AM limit is at most a fraction of the queue's maximum.
                let with_maximums = [candidates.concat(), self.maximums(|_| true)].concat();
                candidates.extend([self.share(), self.downsize(), self.fewer_ams(), with_maximums]);
            }
            Some(Rule::QueueMaximum { queue, .. }) if *queue != QueueId::ROOT => {
                candidates.push(self.maximums(is_held_back));
                candidates.extend(self.lacks_guarantee().then(|| self.share()));
                candidates.extend(self.within_queue());
            }
            Some(Rule::UserLimit { .. }) => candidates.push(self.share()),
            Some(
                Rule::MaxRunningApps { .. }
                | Rule::PartitionAccess { .. }
                | Rule::LocalityDelay { .. }
                | Rule::StrictLocality,
            ) => {}
            _ => {
                candidates.extend([self.maximums(is_held_back), self.fewer_ams(), self.cap_on_borrower()]);
                candidates.extend([self.within_queue(), self.preemption()].concat());
                candidates.extend([self.downsize(), self.nodes(1)]);
            }
        }
        candidates
    }

    fn rm(&self) -> &ResourceManager {
        self.trial.sim.rm()
    }

    fn settings(&self) -> &Settings {
        &self.runner.settings
    }

    fn label(&self) -> &str {
        &self.rm().config().partitions[self.wait.diagnosis.partition.index()].name
    }

    /// A setting of the application's queue.
    fn own(&self, key: &str) -> String {
        format!("{}{}.{key}", if self.settings().is_fair() { "" } else { CAPACITY }, self.queues[0].path)
    }

    /// A CapacityScheduler queue's setting for the partition that is asked for.
    fn labelled(&self, queue: &str, key: &str) -> String {
        match self.label() {
            "" => format!("{CAPACITY}{queue}.{key}"),
            label => format!("{CAPACITY}{queue}{LABELS}{label}.{key}"),
        }
    }

    /// The settings that the reason for the wait names.
    fn named_limits(&self) -> Vec<Candidate> {
        let user = &self.trial.sim.scenario().apps[self.wait.app.index()].user;
        let mut names: Vec<String> = (self.wait.waiting.properties.iter())
            .map(|name| match name.as_str() {
                "user.maxRunningApps" => format!("user.{user}.maxRunningApps"),
                "yarn.scheduler.capacity.user.max-parallel-apps" => format!("{CAPACITY}user.{user}.max-parallel-apps"),
                _ => name.clone(),
            })
            .collect();
        // A cluster-wide default comes after the queue's own setting, which affects fewer applications.
        names.dedup_by(|later, earlier| later.rsplit('.').next() == earlier.rsplit('.').next());
        names.retain(|name| name != "userMaxAppsDefault");
        // The default binds root too, which cannot be given a limit of its own unless the file declares it.
        let is_default = |name: &String| name.starts_with("root.") && self.settings().written(name).is_none();
        let by_default = names.iter().any(|name| name.ends_with(".maxRunningApps") && is_default(name));
        names.extend(by_default.then(|| "queueMaxAppsDefault".into()));
        names.iter().map(|name| vec![self.raised(name)]).collect()
    }

    /// The setting with the values that relax it. There are none if it is fully relaxed.
    fn raised(&self, name: &str) -> Arc<Parameter> {
        let (text, now) = (self.settings().in_force(name), self.settings().number(name));
        let name = &*self.in_template(name).unwrap_or_else(|| name.into());
        let is_on = text.eq_ignore_ascii_case("true");
        let values = match name.rsplit('.').next().unwrap_or_default() {
            _ if !is_refreshable(name) && self.restart_fails_an_app() => Vec::new(),
            "maximum-am-resource-percent" => rising(now, &[(1, 100)]),
            "maxAMShare" => rising(now, &[(1, 100)]).into_iter().chain((text != "-1").then(|| "-1".into())).collect(),
            // No factor enlarges a guarantee of zero, but with -1 the user limit is the queue's maximum.
            "user-limit-factor" if self.lacks_guarantee() && now >= Some(0.0) => {
                [rising(now, FACTORS), vec!["-1".into()]].concat()
            }
            "user-limit-factor" | "weight" => rising(now, FACTORS),
            "capacity" => self.larger_capacities(name),
            "maximum-capacity" | "minimum-user-limit-percent" if now.is_some() => rising(now, &[(100, 10_000)]),
            "maximum-capacity" | "maxResources" => self.larger_maximums(text),
            "max-parallel-apps" | "maxRunningApps" | "queueMaxAppsDefault" => now.map_or(Vec::new(), |now| {
                let most = self.runner.base.apps.len().max(now as usize + 1) * 2;
                (now as usize + 1..=most).map(|limit| limit.to_string()).collect()
            }),
            "accessible-node-labels" => vec![[text, self.label()].join(",").trim_start_matches([',', ' ']).into()],
            // Hadoop forgets a mark after twice the ordinary wait, so balancing with a longer one never kills.
            "max-wait-before-kill" => {
                falling(now, self.settings().number(&format!("{PREEMPTION}max_wait_before_kill")).map(|ms| 2.0 * ms))
            }
            "total_preemption_per_round" | "natural_termination_factor" | "max-allowable-limit" => {
                rising(now, &[(10, 100)])
            }
            "max_ignored_over_capacity" | "minimum-threshold" => falling(now, [0.25, 0.05, 0.0]),
            "node-locality-delay" if now >= Some(0.0) => falling(now, [30.0, 20.0, 10.0, 5.0, 2.0, 1.0, 0.0]),
            "cluster-utilization-threshold" => falling(now, (0..8).rev().map(|tenths| f64::from(tenths) / 10.0)),
            "fairSharePreemptionTimeout" => falling(now, [600.0, 300.0, 120.0, 60.0, 30.0, 15.0]),
            "fairSharePreemptionThreshold" if now < Some(1.0) => vec!["1".into()],
            "ordering-policy" if text != "fair" => vec!["fair".into()],
            "schedulingPolicy" if text.eq_ignore_ascii_case("fifo") => vec!["fair".into()],
            "disable_preemption" | "observe_only" if is_on => vec!["false".into()],
            _ if name == MONITOR => {
                let running = self.runner.running.capacity();
                running.filter(|config| config.preemption.is_none()).map(|_| "true".into()).into_iter().collect()
            }
            "enabled" | "preemption" | "select_based_on_reserved_containers" if !is_on => vec!["true".into()],
            _ => Vec::new(),
        };
        Parameter::setting(name, values)
    }

    /// What a managed parent's template sets overrides the setting of a leaf that it has created.
    fn in_template(&self, name: &str) -> Option<String> {
        let (queue, key) = name.rsplit_once('.').filter(|&(_, key)| key != "capacity")?;
        let of_template = format!("{}.leaf-queue-template.{key}", queue.rsplit_once('.')?.0);
        self.settings().written(&of_template).is_some().then_some(of_template)
    }

    /// A restarted FairScheduler has no nodes yet when it takes applications back. A maximum that is a percentage is
    /// then zero, and fails those that still need an AM.
    fn restart_fails_an_app(&self) -> bool {
        let rm = self.runner.fork.sim.rm();
        let needs_am = |app: &&App| app.attempt.as_ref().is_some_and(|attempt| attempt.am_container.is_none());
        let mut paths =
            rm.apps().filter(needs_am).filter_map(|app| Some(rm.queue(app.queue?, Default::default()).path));
        self.runner.when != When::FromStart
            && paths.any(|path| {
                let parent = path.rsplit_once('.').map_or("root", |(parent, _)| parent);
                let names = [format!("{path}.maxResources"), format!("{parent}.maxChildResources")];
                names.iter().any(|name| self.settings().in_force(name).contains('%'))
            })
    }

    fn lacks_guarantee(&self) -> bool {
        self.queues[0].guarantee.memory() == 0
    }

    fn larger_capacities(&self, name: &str) -> Vec<String> {
        let (text, now) = (self.settings().in_force(name), self.settings().number(name));
        let unlabelled = name.split_once(LABELS).map(|(queue, _)| format!("{queue}.capacity"));
        let is_weight = |name: &str| self.settings().in_force(name).ends_with('w');
        if now == Some(0.0) && unlabelled.as_deref().is_some_and(is_weight) || text == "0w" {
            return (1..=16).map(|weight| format!("{weight}w")).collect();
        }
        let mut values = match now {
            // Siblings keep some of the default partition. Of a label they may have none.
            Some(_) => rising(now, &[(100, if unlabelled.is_some() { 10_000 } else { 9500 })]),
            None => (1..=60).map(|step| scaled(text, 1.0 + f64::from(step) / 4.0)).collect(),
        };
        values.dedup();
        values
    }

    /// A maximum that is written as amounts, grown step by step up to the whole partition.
    fn larger_maximums(&self, text: &str) -> Vec<String> {
        let (maximum, request) = match self.wait.diagnosis.obstacle() {
            Some(&Rule::QueueMaximum { maximum, request, .. }) => (maximum, request),
            _ => (self.queues[0].maximum, self.wait.diagnosis.size),
        };
        let total = self.rm().partition_total(self.wait.diagnosis.partition);
        let kinds = || (0..Resource::MAX_TYPES).filter(|&kind| maximum[kind] > 0 && request[kind] > 0);
        let ratios = |amounts: Resource| kinds().map(move |kind| amounts[kind] as f64 / maximum[kind] as f64);
        let whole = ratios(total).fold(1.0, f64::max);
        let step = ratios(request).fold(0.0, f64::max).max(whole / 1000.0);
        let steps = 1..=((whole - 1.0) / step).ceil() as u32;
        let mut values: Vec<_> = steps.map(|steps| scaled(text, 1.0 + f64::from(steps) * step)).collect();
        values.dedup();
        values.retain(|value| value != text);
        values
    }

    /// A larger guarantee or weight. On a label, ancestors that have none of it need some too.
    fn share(&self) -> Candidate {
        if self.settings().is_fair() {
            return vec![self.raised(&self.own("weight"))];
        }
        let is_bare = |queue: &&QueueView| queue.guarantee.is_zero();
        let queues = self.queues[..1].iter().chain(self.queues[1..].iter().filter(is_bare));
        let mut parameters: Candidate =
            queues.map(|queue| self.raised(&self.labelled(&queue.path, "capacity"))).collect();
        let root = self.labelled("root", "capacity");
        if !self.label().is_empty() && self.settings().written(&root).is_none() {
            parameters.push(Parameter::setting(&root, vec!["100".into()]));
        }
        parameters
    }

    /// The maximums of the chosen ones among the queue and its ancestors.
    fn maximums(&self, is_chosen: fn(&&QueueView) -> bool) -> Candidate {
        let name = |queue: &QueueView| match self.settings().is_fair() {
            true => format!("{}.maxResources", queue.path),
            false => self.labelled(&queue.path, "maximum-capacity"),
        };
        let queues = self.queues.iter().filter(is_chosen);
        queues.map(|queue| self.raised(&name(queue))).collect()
    }

    /// AMs that fill the queue leave no room for their own tasks.
    fn fewer_ams(&self) -> Candidate {
        let queue = &self.queues[0];
        let name = match self.settings().is_fair() {
            true => self.own("maxAMShare"),
            false => self.labelled(&queue.path, "maximum-am-resource-percent"),
        };
        let (now, is_likely) = (self.settings().number(&name), queue.am_used.memory() * 3 >= queue.maximum.memory());
        let values = falling(now, (1..100).rev().map(|percent| f64::from(percent) / 100.0));
        is_likely.then(|| Parameter::lowered(&name, values)).into_iter().collect()
    }

    /// The other leaves that hold more than their guarantees just before the change, the furthest over first.
    fn borrowers(&self) -> Vec<QueueView> {
        let rm = self.runner.fork.sim.rm();
        let mut leaves: Vec<_> =
            rm.queues().into_iter().map(|id| rm.queue(id, self.wait.diagnosis.partition)).collect();
        leaves.retain(|leaf| leaf.leaf && leaf.path != self.queues[0].path && !leaf.used.fits_in(leaf.guarantee));
        leaves.sort_by_key(|leaf| leaf.guarantee.memory() - leaf.used.memory());
        leaves
    }

    /// A lower maximum takes nothing away, so it helps only where containers come and go.
    fn cap_on_borrower(&self) -> Candidate {
        let borrower = self.borrowers().into_iter().next();
        let Some(queue) = borrower.filter(|_| !self.settings().is_fair() && !self.runner.base.is_snapshot()) else {
            return Vec::new();
        };
        let [name, floor] = ["maximum-capacity", "capacity"].map(|key| self.labelled(&queue.path, key));
        let Some((now, floor)) = self.settings().number(&name).zip(self.settings().number(&floor)) else {
            return Vec::new();
        };
        vec![Parameter::lowered(&name, falling(Some(now), (floor.ceil().max(1.0) as u32..100).rev().map(f64::from)))]
    }

    /// In a FIFO queue, the application that is ahead takes all the room that comes free, and keeps it.
    fn within_queue(&self) -> Vec<Candidate> {
        let own = self.rm().app(self.wait.app);
        let is_neighbour = |app: &&App| app.id != self.wait.app && app.queue == Some(self.queues[0].id);
        if !self.rm().apps().any(|app| is_neighbour(&app)) {
            return Vec::new();
        } else if self.settings().is_fair() {
            return vec![vec![self.raised(&self.own("schedulingPolicy"))]];
        }
        let has_other_user =
            self.rm().apps().filter(is_neighbour).any(|app| own.is_some_and(|own| own.user != app.user));
        let lower = |key: &str, values: &[f64]| {
            let values = values.iter().copied().filter(|_| has_other_user);
            (self.own(key), falling(self.settings().number(&self.own(key)), values))
        };
        let (name, values) = lower("minimum-user-limit-percent", &[50.0, 33.0, 25.0, 20.0, 10.0]);
        let (user_share, order) = (Parameter::setting(&name, values), self.raised(&self.own("ordering-policy")));
        let (name, values) = lower("user-limit-factor", &[0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.1]);
        let cap = (!self.runner.base.is_snapshot()).then(|| Parameter::lowered(&name, values));
        let mut preemption = self.monitor(&["intra-queue-preemption.enabled"]);
        preemption.extend([self.raised(&self.own("intra-queue-preemption.disable_preemption")), user_share.clone()]);
        let tuning =
            ["intra-queue-preemption.max-allowable-limit", "intra-queue-preemption.minimum-threshold", PER_ROUND];
        let stronger = [preemption.clone(), self.monitor(&tuning), vec![order.clone()]].concat();
        vec![vec![user_share], vec![order], cap.into_iter().collect(), preemption, stronger]
    }

    /// The CapacityScheduler's preemption, with these of its options.
    fn monitor(&self, options: &[&str]) -> Candidate {
        let options = ["observe_only"].iter().chain(options).map(|key| format!("{PREEMPTION}{key}"));
        [MONITOR.into()].into_iter().chain(options).map(|name| self.raised(&name)).collect()
    }

    /// Preemption needs several settings at once. Bisection drops those that prove needless.
    fn preemption(&self) -> Vec<Candidate> {
        if self.settings().is_fair() {
            let threshold = format!("{FAIR_PREEMPTION}.cluster-utilization-threshold");
            let basics = [FAIR_PREEMPTION.into(), self.own("fairSharePreemptionTimeout"), threshold];
            let basics = basics.map(|name| self.raised(&name)).to_vec();
            let stronger = [basics.clone(), vec![self.raised(&self.own("fairSharePreemptionThreshold"))]].concat();
            return vec![basics, stronger.clone(), [stronger, self.share()].concat()];
        }
        let exempt = self.borrowers().into_iter().map(|queue| format!("{CAPACITY}{}.disable_preemption", queue.path));
        let limits = exempt.chain([self.own("user-limit-factor")]).map(|name| self.raised(&name));
        let basics: Candidate = self.monitor(&[]).into_iter().chain(limits).collect();
        let tuning = [
            "select_based_on_reserved_containers",
            PER_ROUND,
            "natural_termination_factor",
            "max_ignored_over_capacity",
        ];
        let stronger = [basics.clone(), self.monitor(&tuning)].concat();
        let balance =
            ["enabled", "max-wait-before-kill"].map(|key| format!("preemption-to-balance-queue-after-satisfied.{key}"));
        let balanced = [stronger.clone(), self.monitor(&balance.each_ref().map(String::as_str))].concat();
        vec![basics, stronger.clone(), balanced, [stronger, self.share()].concat()]
    }

    /// A smaller size for the container that the application waits for, down to half its memory.
    fn downsize(&self) -> Candidate {
        let Some(now) = self.resizable() else { return Vec::new() };
        let config = self.rm().config();
        let step = config.fair().map_or(config.minimum_allocation, |fair| fair.settings.increment).memory().max(1);
        let step = step * (now.memory / 256 / step).max(1);
        let probes = Some((now.memory / 2 / step) as usize).filter(|&levels| levels > 0).into_iter().collect();
        vec![Arc::new(Parameter {
            name: "memory".into(),
            kind: ParameterKind::Downsize(now, step),
            probes,
            is_costly: true,
        })]
    }

    fn resizable(&self) -> Option<Downsize> {
        let (TrialRunner { base, editor, fork, when, .. }, id, size) =
            (self.runner, self.wait.app, self.wait.diagnosis.size);
        let app = base.apps.get(id.index())?;
        let entries = editor.entries(Section::Apps).map(|entry| Section::Apps.name_of(entry));
        let entry = entries.filter(|entry| Section::Apps.includes(entry, &app.name)).max_by_key(|entry| entry.len());
        let held = |id: AppId| fork.sim.rm().app(id)?.attempt.as_ref().map(|attempt| attempt.container_count());
        let is_possible = match when {
            When::FromStart => entry.is_some(),
            // Of a snapshot's running tasks too little is known to run them again.
            When::At(_) => {
                fork.family == [id]
                    && !matches!(app.arrival, Arrival::LaunchedBy(_))
                    && held(id).is_some_and(|held| held <= 1 || !base.is_snapshot())
            }
        };
        let group = match self.wait.diagnosis.for_am {
            true => None,
            false => Some(app.groups.iter().rposition(|group| self.rm().normalise(group.size) == size)?),
        };
        let (entry, new_name) =
            (entry.map(Into::into), editor.free_name(Section::Apps, &format!("{}-again", app.name)));
        is_possible.then_some(Downsize { app: id, entry, new_name, group, memory: size.memory() })
    }

    /// More nodes like the largest that the ask fits, up to enough for all that is asked for or `growth` times as many.
    pub fn nodes(&self, growth: usize) -> Candidate {
        let (TrialRunner { base, editor, .. }, ask) = (self.runner, &self.wait.diagnosis);
        let own = || base.nodes.iter().filter(|node| node.partition == ask.partition);
        let largest = own().max_by_key(|node| (ask.size.fits_in(node.capacity), node.capacity));
        let capacity = largest.map_or(Resource::new(8192, 8), |node| node.capacity).componentwise_max(ask.size);
        let like = NodeSpec {
            rack: largest.map_or(RackId(0), |node| node.rack),
            partition: ask.partition,
            ..NodeSpec::new(&editor.free_name(Section::Nodes, "added"), capacity)
        };
        let asked = self.wait.queues.last().map_or(ask.size, |root| root.pending);
        let for_all = (0..Resource::MAX_TYPES).filter_map(|kind| asked[kind].checked_div(capacity[kind])).max();
        let most = (2 * for_all.unwrap_or(0) + 2).max((own().count() * growth) as i64).clamp(4, MOST_NODES) as usize;
        let fours = std::iter::successors(Some(1), |count| Some(count * 4)).take_while(|&count| count < most);
        let probes = fours.chain([most]).collect();
        vec![Arc::new(Parameter { name: "nodes".into(), kind: ParameterKind::Nodes(like), probes, is_costly: true })]
    }
}

/// An application ahead whose ask would pass a maximum holds up all those behind it.
fn is_held_back(queue: &&QueueView) -> bool {
    !(queue.used + queue.reserved + queue.pending).fits_in(queue.maximum)
}
