//! The FairScheduler's settings and allocation file.

use super::{Cluster, Draft, Feature, Target};

pub(super) fn configure(draft: &mut Draft, cluster: &Cluster) -> Vec<Target> {
    let names = draft.dice.some(&["etl", "adhoc", "prod", "dev"], 4);
    let mut file = String::from("<allocations>\n");
    for name in &names {
        let (weight, minimum) = (draft.dice.between(1, 4), draft.dice.between(0, cluster.memory / 2));
        file += &format!("  <queue name=\"{name}\"><weight>{weight}</weight>");
        file += &format!("<minResources>{minimum} mb, 0 vcores</minResources></queue>\n");
    }
    if draft.has(Feature::Preemption) {
        draft.set("yarn.scheduler.fair.preemption", true);
        draft.set("yarn.scheduler.fair.waitTimeBeforeKill", 3000);
        file += "  <defaultFairSharePreemptionTimeout>2</defaultFairSharePreemptionTimeout>\n";
    }
    draft.files.insert("fair-scheduler.xml".into(), file + "</allocations>\n");
    names.into_iter().map(|name| Target { queue: name.into(), labels: Vec::new() }).collect()
}
