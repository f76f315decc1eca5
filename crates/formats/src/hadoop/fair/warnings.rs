//! Settings that Hadoop accepts one by one, and that together do not do what they seem to.

use std::collections::BTreeSet;

use yarnscope_core::Resource;
use yarnscope_core::config::{
    Acl, Config, FairConfig, FairQueueConfig, FairQueueSettings, ResourceLimit, SchedulingPolicy, StarvationSettings,
};

use super::allocations::ElementLocations;
use super::properties::{ALLOW_UNDECLARED_POOLS, PREEMPTION, QUEUE_AM_PREEMPTION, USER_AS_DEFAULT_QUEUE};
use crate::findings::{Findings, quote};
use crate::hadoop::reader::Reader;

pub(super) fn check(config: &FairConfig, places: &ElementLocations, cluster: &Config, reader: &mut Reader) {
    let created: BTreeSet<_> = super::queues(config).into_iter().map(|queue| queue.path).collect();
    for queue in &config.allocations.queues {
        let parent_exists = queue.path.rsplit_once('.').is_none_or(|(parent, _)| created.contains(parent));
        let remark = match created.contains(&*queue.path) {
            true => on_limits(queue, cluster),
            false => parent_exists.then(|| why_not_created(queue).to_owned()),
        };
        if let Some(remark) = remark {
            reader.report.warn(&places.queues[&queue.path], format!("{} {remark}", quote(&queue.path)));
        }
    }
    on_root(config, places, &mut reader.report);
    on_preemption(config, places, reader);
    for setting in [ALLOW_UNDECLARED_POOLS, USER_AS_DEFAULT_QUEUE] {
        if !config.allocations.placement.is_empty() && !reader.get::<bool>(setting) {
            reader.warn(setting, format!("`{}` has no effect beside a <queuePlacementPolicy>", setting.name));
        }
    }
}

fn why_not_created(queue: &FairQueueConfig) -> &'static str {
    match queue.settings.policy {
        SchedulingPolicy::Fifo if !queue.leaf => {
            "is never created, nor is any queue below it: only a leaf may be `fifo`"
        }
        SchedulingPolicy::Drf => "is never created: a `drf` queue needs `drf` on its parent too, up to `root`",
        _ => "is never created: its parent is `fifo`, which only a leaf may be",
    }
}

fn on_limits(queue: &FairQueueConfig, cluster: &Config) -> Option<String> {
    let FairQueueSettings { min_resources, max_resources: ResourceLimit::Amount(maximum), .. } = queue.settings else {
        return None;
    };
    let raised = maximum.componentwise_max(min_resources);
    if !min_resources.fits_in(maximum.componentwise_max(Resource::ZERO)) {
        Some("has <minResources> above its <maxResources>; Hadoop raises the maximum to match".into())
    } else if maximum.vcores() >= 0 && !cluster.minimum_allocation.fits_in(raised) {
        Some("has <maxResources> below the minimum allocation, so nothing can run in it".into())
    } else {
        None
    }
}

fn on_root(config: &FairConfig, places: &ElementLocations, report: &mut Findings) {
    let (queues, defaults) = (&config.allocations.queues, &config.allocations.undeclared);
    let root = queues.iter().find(|queue| &*queue.path == "root").map_or(defaults, |root| &root.settings);
    let capped_by_default = [
        (
            "queueMaxAppsDefault",
            root.max_running_apps == defaults.max_running_apps && root.max_running_apps != u32::MAX,
        ),
        ("queueMaxResourcesDefault", root.max_resources == defaults.max_resources),
    ];
    for (name, capped) in capped_by_default {
        if let Some(location) = places.elements.get(name).filter(|_| capped) {
            report.warn(location, format!("<{name}> applies to `root` too, and so limits the whole cluster"));
        }
    }

    let open = root.acls.iter().any(|acl| acl.as_ref().is_none_or(|acl| *acl == Acl::Everybody));
    let restricted = queues.iter().find(|queue| matches!(queue.settings.acls[0], Some(Acl::Only { .. })));
    if let Some(queue) = restricted.filter(|_| open) {
        let message = "ACLs keep nobody out until `root` restricts both <aclSubmitApps> and <aclAdministerApps>";
        report.note(&places.queues[&queue.path], message);
    }
}

fn on_preemption(config: &FairConfig, places: &ElementLocations, reader: &mut Reader) {
    let allocations = &config.allocations;
    let defaults = [allocations.starvation.min_share_timeout, allocations.starvation.fair_share_timeout];
    let own = allocations
        .queues
        .iter()
        .flat_map(|queue| [queue.settings.min_share_timeout, queue.settings.fair_share_timeout]);
    let has_timeout = own.flatten().chain(defaults).any(|timeout| timeout != StarvationSettings::NEVER);
    let timeout = places.elements.iter().find(|(name, _)| name.ends_with("PreemptionTimeout"));
    match (config.settings.preemption.enabled, timeout) {
        (true, _) if !has_timeout => reader.warn(
            PREEMPTION,
            "preemption is on, but nothing will be preempted: the allocation file sets no \
             <defaultFairSharePreemptionTimeout> or other timeout, and the default is never",
        ),
        (false, Some((_, location))) => {
            reader
                .report
                .note(location, format!("preemption timeouts have no effect unless `{}` is true", PREEMPTION.name));
        }
        _ => {}
    }
    for (path, property) in reader.properties.under(&QUEUE_AM_PREEMPTION.named("")) {
        if !path.starts_with("root.") {
            let message =
                format!("{} has no effect: it must end in a leaf's full path, from `root`", quote(&property.name));
            reader.report.warn(&property.location, message);
        }
    }
}
