//! Delay scheduling: how far from its data an ask may be placed.

use std::collections::BTreeMap;

use yarnscope_pack::Pack;

use super::limits::{Verdict, require};
use crate::asks::AskRow;
use crate::config::LocalityThresholds;
use crate::{AppId, Locality, Node, Place, RequestKey, Rule};

/// By application. Empty unless both locality thresholds are set.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Delays(Vec<BTreeMap<RequestKey, Delay>>);

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct Delay {
    /// The widest level that is allowed.
    allowed: Locality,
    /// The offers since `allowed` last widened. An allocation does not reset them.
    offers: u32,
    /// `allowed` widens after more offers than this.
    needed: u32,
}

impl Delay {
    pub const NONE: Self = Self { allowed: Locality::OffSwitch, offers: 0, needed: 0 };

    fn obstacle(self) -> Rule {
        let level = if self.allowed == Locality::NodeLocal { Locality::RackLocal } else { Locality::OffSwitch };
        Rule::LocalityDelay { level, missed: self.offers, needed: self.needed }
    }
}

impl Delays {
    /// Counts one offer. The very first never widens the level.
    pub fn offer(&mut self, app: AppId, key: RequestKey, thresholds: LocalityThresholds, nodes: u32) -> Delay {
        self.0.resize_with(self.0.len().max(app.index() + 1), BTreeMap::new);
        let keys = &mut self.0[app.index()];
        let first = !keys.contains_key(&key);
        let delay = keys.entry(key).or_insert(Delay { allowed: Locality::NodeLocal, ..Delay::NONE });
        let needed_at = |level| {
            let threshold = if level == Locality::NodeLocal { thresholds.node } else { thresholds.rack };
            (f64::from(nodes) * f64::from(threshold.min(1.0))) as u32
        };
        delay.offers = delay.offers.saturating_add(1);
        if !first && delay.allowed != Locality::OffSwitch && delay.offers > needed_at(delay.allowed) {
            delay.allowed =
                if delay.allowed == Locality::NodeLocal { Locality::RackLocal } else { Locality::OffSwitch };
            delay.offers = 0;
        }
        delay.needed = needed_at(delay.allowed);
        *delay
    }

    /// A container nearer to the data than was allowed narrows the level again.
    pub fn allocated(&mut self, app: AppId, key: RequestKey, locality: Locality) {
        if let Some(delay) = self.0.get_mut(app.index()).and_then(|keys| keys.get_mut(&key))
            && (locality == Locality::NodeLocal || delay.allowed == Locality::OffSwitch)
        {
            delay.allowed = locality;
        }
    }

    /// What keeps an ask that names places from going anywhere.
    pub fn obstacle(&self, app: AppId, row: &AskRow) -> Option<Rule> {
        let delay = self.0.get(app.index())?.get(&row.key)?;
        (delay.allowed != Locality::OffSwitch && !row.places.is_empty()).then(|| delay.obstacle())
    }

    pub fn forget(&mut self, app: AppId) {
        self.0.get_mut(app.index()).map(std::mem::take);
    }
}

/// Whether `relaxLocality` could ever let the ask onto this node.
pub(super) fn reaches(row: &AskRow, node: &Node) -> bool {
    match row.wanted_at(Place::Rack(node.rack)) {
        Some(rack) => rack.relax || row.wanted_at(Place::Node(node.id)).is_some(),
        None => row.total.relax,
    }
}

/// The level at which the ask takes this node.
pub(super) fn level_on(row: &AskRow, node: &Node, delay: Delay) -> Verdict<Locality> {
    let wants_rack = row.wanted_at(Place::Rack(node.rack)).is_some();
    if wants_rack && row.wanted_at(Place::Node(node.id)).is_some() {
        return Ok(Locality::NodeLocal);
    }
    require(row.places.get(&Place::Rack(node.rack)).is_none_or(|rack| rack.relax), || Rule::StrictLocality)?;
    if wants_rack {
        return require(delay.allowed != Locality::NodeLocal, || delay.obstacle()).map(|()| Locality::RackLocal);
    }
    require(row.total.relax, || Rule::StrictLocality)?;
    require(row.places.is_empty() || delay.allowed == Locality::OffSwitch, || delay.obstacle())?;
    Ok(Locality::OffSwitch)
}
