//! The rules that only the FairScheduler has, in words.

use yarnscope_core::{FairRule, StarvationTimer};
use yarnscope_view::units::{clock, factor};

use super::Describer;

pub(super) fn title(rule: &FairRule, passed: bool) -> &'static str {
    let (yes, no) = match rule {
        FairRule::DemandCounted => ("Its demand is counted", "Its demand is not counted yet"),
        FairRule::ReservesBelowShare { .. } => {
            ("It is below its fair share", "It may not reserve above its fair share")
        }
        FairRule::ReservationThreshold { .. } => {
            ("The ask is large enough to reserve", "The ask is too small to reserve")
        }
        FairRule::ReservableNodes { .. } => ("It may reserve another node", "It may reserve no more nodes"),
        FairRule::PreemptionEnabled => ("Preemption is on", "Preemption is off"),
        FairRule::PreemptionUtilisation { .. } => {
            ("The cluster is busy enough to preempt", "The cluster is too idle to preempt")
        }
        FairRule::StarvedLongEnough { timer: Some(_), .. } => {
            ("It has starved long enough", "It has not starved long enough")
        }
        FairRule::StarvedLongEnough { .. } => ("It has starved long enough", "It does not count as starved"),
        FairRule::DeficitHoldsRequest { .. } => ("It is owed a whole container", "It is owed less than one container"),
        FairRule::VictimsExist { .. } => ("There are containers to preempt", "There is nothing to preempt"),
    };
    if passed { yes } else { no }
}

impl Describer<'_> {
    pub(super) fn fair_arithmetic(&self, rule: &FairRule, passed: bool) -> String {
        let percent = |fraction: f32| factor((f64::from(fraction) * 1000.0).round() / 10.0);
        match *rule {
            FairRule::DemandCounted => "the scheduler counts asks at each update".into(),
            FairRule::ReservesBelowShare { used, share } => {
                format!("holds {}, share {}", self.size(used), self.size(share))
            }
            FairRule::ReservationThreshold { request, threshold } => {
                format!("asks for {}, threshold {}", self.size(request), self.size(threshold))
            }
            FairRule::ReservableNodes { reserved, limit } => format!("{reserved} reserved, limit {limit}"),
            FairRule::PreemptionEnabled => format!("yarn.scheduler.fair.preemption is {passed}"),
            FairRule::PreemptionUtilisation { utilisation, threshold } => {
                format!("{}% used, threshold {}%", percent(utilisation), percent(threshold))
            }
            FairRule::StarvedLongEnough { timer: None, .. } => "it is not far enough below any share".into(),
            FairRule::StarvedLongEnough { timer: Some(StarvationTimer { since, fires_at }), .. } => {
                let timeout = fires_at.map_or("no timeout is set".into(), |time| format!("timeout at {}", clock(time)));
                format!("below its share since {}, {timeout}", clock(since))
            }
            FairRule::DeficitHoldsRequest { request, deficit } => {
                format!("owed {}, asks for {}", self.size(deficit), self.size(request))
            }
            FairRule::VictimsExist { request } => {
                let node = if passed { "a" } else { "no" };
                format!("{node} node can give {} without taking others below their share", self.size(request))
            }
        }
    }

    pub(super) fn fair_rule_properties(&self, rule: &FairRule) -> Vec<String> {
        let global = |key| vec![format!("yarn.scheduler.fair.{key}")];
        match *rule {
            FairRule::DemandCounted => global("update-interval-ms"),
            FairRule::ReservationThreshold { .. } => {
                vec!["yarn.scheduler.reservation-threshold.increment-multiple".into()]
            }
            FairRule::ReservableNodes { .. } => global("reservable-nodes"),
            FairRule::PreemptionEnabled => global("preemption"),
            FairRule::PreemptionUtilisation { .. } => global("preemption.cluster-utilization-threshold"),
            FairRule::StarvedLongEnough { queue, .. } => {
                let elements =
                    ["fairSharePreemptionTimeout", "fairSharePreemptionThreshold", "minSharePreemptionTimeout"];
                elements.iter().map(|element| format!("{}.{element}", self.path(queue))).collect()
            }
            FairRule::ReservesBelowShare { .. }
            | FairRule::DeficitHoldsRequest { .. }
            | FairRule::VictimsExist { .. } => Vec::new(),
        }
    }
}
