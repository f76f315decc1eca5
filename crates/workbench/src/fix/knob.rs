//! One thing that a fix may change.

use std::rc::Rc;

use yarnscope_sim::{NodeSpec, Snapshot, Source};

use super::plan::{AddedNodes, Plan, Smaller};
use super::values::with_margin;
use crate::Takes;
use crate::setting::{MONITOR, Settings};

/// Level 0 leaves it alone, and each further level is a larger change.
pub struct Knob {
    pub name: String,
    pub kind: Kind,
    /// The levels at which to see what it can achieve, in order. More is not always better.
    pub probes: Vec<usize>,
    /// It takes from others for good, shrinks the job or needs machines.
    pub is_costly: bool,
}

pub enum Kind {
    /// The value at each level from 1.
    Setting(Vec<String>),
    /// A refresh that changes nothing.
    Refresh,
    /// As many as the level.
    Nodes(NodeSpec),
    /// Less by this much memory at each level.
    Smaller(Smaller, i64),
}

impl Knob {
    pub fn setting(name: &str, values: Vec<String>) -> Rc<Self> {
        let is_share = name.ends_with(".capacity") || name.ends_with(".weight");
        let lets_more_in = ["am-resource-percent", "maxAMShare", "-parallel-apps", "maxRunningApps", "AppsDefault"];
        let can_hurt = lets_more_in.iter().any(|end| name.ends_with(end)) || is_share;
        let halves = std::iter::successors(Some(values.len()), |level| Some(level / 2)).take_while(|&level| level > 0);
        let probes = halves.take(if can_hurt { 7 } else { 1 }).collect();
        Rc::new(Self { name: name.into(), kind: Kind::Setting(values), probes, is_costly: is_share })
    }

    /// A limit to lower, so that room is left for the application.
    pub fn lowered(name: &str, values: Vec<String>) -> Rc<Self> {
        let mut probes: Vec<_> = [2, 1, 3].iter().map(|quarters| (values.len() * quarters).div_ceil(4)).collect();
        probes.retain(|&level| level > 0);
        Rc::new(Self { name: name.into(), kind: Kind::Setting(values), probes, is_costly: true })
    }

    pub fn takes(&self, settings: &Settings) -> Takes {
        match self.kind {
            Kind::Setting(_) => settings.takes(&self.name),
            Kind::Refresh => settings.refresh(),
            Kind::Nodes(_) => Takes::Hardware,
            Kind::Smaller(..) => Takes::Resubmission,
        }
    }

    /// Whether what was brought says how things stand, so that the change rests on no guess.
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
            Kind::Setting(_) => snapshot.has(Source::Settings) || is_reported && snapshot.has(Source::SchedulerReply),
            Kind::Refresh => true,
            Kind::Nodes(_) => snapshot.has(Source::NodesReply),
            Kind::Smaller(..) => snapshot.has(Source::AppsReply),
        }
    }

    pub fn value(&self, level: usize) -> Option<&str> {
        if let Kind::Setting(values) = &self.kind {
            values.get(level.checked_sub(1)?).map(String::as_str)
        } else {
            None
        }
    }

    fn with_margin(&self, level: usize) -> Option<String> {
        let (Kind::Setting(values), least) = (&self.kind, self.value(level)?) else { return None };
        // This one stands for a number of users, so the next value is another policy and no margin.
        with_margin(least, values).filter(|_| !self.name.ends_with("minimum-user-limit-percent"))
    }

    /// Adds the change to `plan`: for a setting, with all that Hadoop needs beside it.
    pub fn turn(&self, level: usize, has_margin: bool, before: &Settings, plan: &mut Plan) {
        match &self.kind {
            _ if level == 0 => {}
            Kind::Nodes(like) => {
                let count = (level + if has_margin { (level + 2) / 4 } else { 0 }) as u32;
                plan.nodes = Some(AddedNodes { like: like.clone(), count });
            }
            Kind::Smaller(now, step) => {
                plan.smaller = Some(Smaller { memory: now.memory - level as i64 * step, ..now.clone() });
            }
            Kind::Refresh | Kind::Setting(_) => {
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
