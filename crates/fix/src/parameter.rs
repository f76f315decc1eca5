//! One thing that a fix may change.

use std::sync::Arc;

use yarnscope_sim::{NodeSpec, Snapshot, Source};
use yarnscope_workbench::setting::{MONITOR, Settings};

use crate::ApplyBy;
use crate::plan::{AddedNodes, Downsize, Plan};
use crate::values::with_margin;

/// A setting, the number of nodes or a container's size. Level 0 is no change, and each further level a larger one.
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// The levels to try, in order. There may be several, since a larger change is not always better.
    pub probes: Vec<usize>,
    /// The change takes capacity from others for good, shrinks the job or needs machines.
    pub is_costly: bool,
}

pub enum ParameterKind {
    /// The value at each level from 1.
    Setting(Vec<String>),
    /// A refresh that changes nothing.
    Refresh,
    /// The level is the number of such nodes to add.
    Nodes(NodeSpec),
    /// Each level takes this many MB off the container.
    Downsize(Downsize, i64),
}

impl Parameter {
    pub fn setting(name: &str, values: Vec<String>) -> Arc<Self> {
        let is_share = name.ends_with(".capacity") || name.ends_with(".weight");
        let lets_more_in = ["am-resource-percent", "maxAMShare", "-parallel-apps", "maxRunningApps", "AppsDefault"];
        let can_hurt = lets_more_in.iter().any(|end| name.ends_with(end)) || is_share;
        let halves = std::iter::successors(Some(values.len()), |level| Some(level / 2)).take_while(|&level| level > 0);
        let probes = halves.take(if can_hurt { 7 } else { 1 }).collect();
        Arc::new(Self { name: name.into(), kind: ParameterKind::Setting(values), probes, is_costly: is_share })
    }

    /// A limit to lower, so that room is left for the application.
    pub fn lowered(name: &str, values: Vec<String>) -> Arc<Self> {
        let mut probes: Vec<_> = [2, 1, 3].iter().map(|quarters| (values.len() * quarters).div_ceil(4)).collect();
        probes.retain(|&level| level > 0);
        Arc::new(Self { name: name.into(), kind: ParameterKind::Setting(values), probes, is_costly: true })
    }

    pub fn apply_by(&self, settings: &Settings) -> ApplyBy {
        match self.kind {
            ParameterKind::Setting(_) => ApplyBy::of_setting(&self.name, settings),
            ParameterKind::Refresh => ApplyBy::of_refresh(settings),
            ParameterKind::Nodes(_) => ApplyBy::Hardware,
            ParameterKind::Downsize(..) => ApplyBy::Resubmission,
        }
    }

    /// Whether the snapshot's sources give the present value, so that the change rests on no guess.
    pub fn is_known_in(&self, snapshot: &Snapshot) -> bool {
        const IN_REPLY: [&str; 9] = [
            ".max-parallel-apps",
            ".capacity",
            ".maximum-capacity",
            ".maximum-am-resource-percent",
            ".user-limit-factor",
            ".minimum-user-limit-percent",
            ".ordering-policy",
            ".maxRunningApps",
            ".maxResources",
        ];
        let is_reported = self.name.contains("root.") && IN_REPLY.iter().any(|end| self.name.ends_with(end));
        match self.kind {
            ParameterKind::Setting(_) => {
                snapshot.has(Source::Settings) || is_reported && snapshot.has(Source::SchedulerReply)
            }
            ParameterKind::Refresh => true,
            ParameterKind::Nodes(_) => snapshot.has(Source::NodesReply),
            ParameterKind::Downsize(..) => snapshot.has(Source::AppsReply),
        }
    }

    pub fn value(&self, level: usize) -> Option<&str> {
        if let ParameterKind::Setting(values) = &self.kind {
            values.get(level.checked_sub(1)?).map(String::as_str)
        } else {
            None
        }
    }

    fn with_margin(&self, level: usize) -> Option<String> {
        let (ParameterKind::Setting(values), least) = (&self.kind, self.value(level)?) else { return None };
        // `minimum-user-limit-percent` stands for a number of users, so the next value is another policy and no margin.
        with_margin(least, values).filter(|_| !self.name.ends_with("minimum-user-limit-percent"))
    }

    /// Adds the change to `plan`: for a setting, with all that Hadoop needs beside it.
    pub fn add_to_plan(&self, level: usize, has_margin: bool, before: &Settings, plan: &mut Plan) {
        match &self.kind {
            _ if level == 0 => {}
            ParameterKind::Nodes(like) => {
                let count = (level + if has_margin { (level + 2) / 4 } else { 0 }) as u32;
                plan.nodes = Some(AddedNodes { like: like.clone(), count });
            }
            ParameterKind::Downsize(now, step) => {
                plan.downsize = Some(Downsize { memory: now.memory - level as i64 * step, ..now.clone() });
            }
            ParameterKind::Refresh | ParameterKind::Setting(_) => {
                let settings = plan.settings.get_or_insert_with(|| before.clone());
                match has_margin.then(|| self.with_margin(level)).flatten().as_deref().or(self.value(level)) {
                    Some(_) if self.name == MONITOR => settings.start_monitor(),
                    Some(value) => {
                        let siblings = settings.rebalanced_siblings(&self.name, value).unwrap_or_default();
                        settings.record(&self.name, Some(value));
                        siblings.iter().for_each(|(name, value)| settings.record(name, Some(value)));
                    }
                    None => {}
                }
            }
        }
    }
}
