//! The `yarn.scheduler.fair.*` properties (Hadoop's `FairSchedulerConfiguration`).

use yarnscope_core::config::{Batch, FairPreemption, FairSettings, LocalityThresholds};
use yarnscope_core::{Name, Resource};

use crate::findings::quote;
use crate::hadoop::reader::Reader;
use crate::limits;

crate::settings::settings! {
    ALLOCATION_FILE: Cluster "yarn.scheduler.fair.allocation.file", Text = "fair-scheduler.xml", Harmless,
        "Where Hadoop finds the allocation file. Here it is given with the other files.";
    USER_AS_DEFAULT_QUEUE: Cluster "yarn.scheduler.fair.user-as-default-queue", Boolean = "true", Modelled,
        "Without placement rules, whether an application that names no queue goes to `root.<user>`.";
    ALLOW_UNDECLARED_POOLS: Cluster "yarn.scheduler.fair.allow-undeclared-pools", Boolean = "true", Modelled,
        "Without placement rules, whether a submission may create its queue.";
    UPDATE_INTERVAL: Cluster "yarn.scheduler.fair.update-interval-ms", Integer = "500", Modelled,
        "How often demand and shares are recounted, and starvation is looked for.";
    SIZE_BASED_WEIGHT: Cluster "yarn.scheduler.fair.sizebasedweight", Boolean = "false", Modelled,
        "Whether an application's weight is the logarithm of the memory that it demands.";
    ASSIGN_MULTIPLE: Cluster "yarn.scheduler.fair.assignmultiple", Boolean = "false", Modelled,
        "Whether a node may get several containers in one heartbeat.";
    DYNAMIC_MAX_ASSIGN: Cluster "yarn.scheduler.fair.dynamic.max.assign", Boolean = "true", Modelled,
        "With assignmultiple, whether a heartbeat ends once more than half of the free room is taken.";
    MAX_ASSIGN: Cluster "yarn.scheduler.fair.max.assign", Integer = "-1", Modelled,
        "With assignmultiple but not dynamic.max.assign, the most containers in a heartbeat.";
    NODE_THRESHOLD: Cluster "yarn.scheduler.fair.locality.threshold.node", Number = "-1", Modelled,
        "Offers to pass up before leaving the named nodes, as a fraction of the node count.";
    RACK_THRESHOLD: Cluster "yarn.scheduler.fair.locality.threshold.rack", Number = "-1", Modelled,
        "Further offers to pass up before leaving the named racks. A negative threshold turns off both.";
    RESERVABLE_NODES: Cluster "yarn.scheduler.fair.reservable-nodes", Number = "0.05", Modelled,
        "The fraction of the nodes, rounded up, that one application may reserve.";
    RESERVATION_THRESHOLD: Cluster "yarn.scheduler.reservation-threshold.increment-multiple", Number = "2", Modelled,
        "The smallest request that may reserve a node, in increments.";
    INCREMENT_MB: Cluster "yarn.scheduler.increment-allocation-mb", Integer = "1024", Modelled,
        "The FairScheduler rounds memory up to a multiple of this.";
    INCREMENT_VCORES: Cluster "yarn.scheduler.increment-allocation-vcores", Integer = "1", Modelled,
        "The FairScheduler rounds vcores up to a multiple of this.";
    TYPE_INCREMENT: Cluster "yarn.resource-types.*.increment-allocation", Integer = "", Modelled,
        "The FairScheduler's increment for this resource. It overrides the two above.";
    PREEMPTION: Cluster "yarn.scheduler.fair.preemption", Boolean = "false", Modelled,
        "Whether starved applications may preempt. The allocation file must also set a timeout.";
    UTILISATION: Cluster "yarn.scheduler.fair.preemption.cluster-utilization-threshold", Number = "0.8", Modelled,
        "Starvation is looked for only while more than this much of the memory or vcores is in use.";
    WAIT_BEFORE_KILL: Cluster "yarn.scheduler.fair.waitTimeBeforeKill", Integer = "15000", Modelled,
        "The time between marking a container and killing it.";
    WAIT_BEFORE_CHECK: Cluster "yarn.scheduler.fair.waitTimeBeforeNextStarvationCheck", Integer = "10000", Modelled,
        "After the kill, the wait before the same application may preempt again.";
    AM_PREEMPTION: Cluster "yarn.scheduler.fair.am.preemption", Boolean = "true", Modelled,
        "Whether ApplicationMasters may be preempted.";
    QUEUE_AM_PREEMPTION: Cluster "yarn.scheduler.fair.am.preemption.*", Boolean = "", Modelled,
        "The same for the leaf with this full path.";
    CONTINUOUS: Cluster "yarn.scheduler.fair.continuous-scheduling-enabled", Boolean = "false", NotModelled,
        "Scheduling on a thread of its own. Here, only heartbeats schedule.";
    CONTINUOUS_SLEEP: Cluster "yarn.scheduler.fair.continuous-scheduling-sleep-ms", Integer = "5", Harmless,
        "Read only under continuous scheduling.";
    NODE_DELAY: Cluster "yarn.scheduler.fair.locality-delay-node-ms", Integer = "-1", Harmless,
        "Read only under continuous scheduling.";
    RACK_DELAY: Cluster "yarn.scheduler.fair.locality-delay-rack-ms", Integer = "-1", Harmless,
        "Read only under continuous scheduling.";
    MIGRATION: Cluster "yarn.scheduler.fair.migration.mode", Boolean = "false", NotModelled,
        "Set by the fs2cs converter while it reads the files.";
    NO_TERMINAL_CHECK: Cluster "yarn.scheduler.fair.no-terminal-rule.check", Boolean = "false", Harmless,
        "Read only in migration mode.";
}

pub(super) fn read(types: &[Name], reader: &mut Reader) -> FairSettings {
    FairSettings {
        increment: increment(types, reader),
        update_interval: match reader.get::<i64>(UPDATE_INTERVAL) {
            ..0 => {
                reader
                    .warn(UPDATE_INTERVAL, format!("`{}` is negative; Hadoop takes the default", UPDATE_INTERVAL.name));
                FairSettings::default().update_interval
            }
            _ => reader.interval(UPDATE_INTERVAL),
        },
        allow_undeclared_pools: reader.get(ALLOW_UNDECLARED_POOLS),
        user_as_default_queue: reader.get(USER_AS_DEFAULT_QUEUE),
        size_based_weight: reader.get(SIZE_BASED_WEIGHT),
        batch: batch(reader),
        locality: locality(reader),
        reservation_threshold: reader.get(RESERVATION_THRESHOLD),
        reservable_nodes: reader.get(RESERVABLE_NODES),
        preemption: preemption(reader),
    }
}

fn batch(reader: &mut Reader) -> Batch {
    let most = u32::try_from(reader.get::<i32>(MAX_ASSIGN)).ok().filter(|&most| most > 0);
    let (batch, unless) = match (reader.get(ASSIGN_MULTIPLE), reader.get(DYNAMIC_MAX_ASSIGN)) {
        (true, false) => return Batch::AtMost(most.unwrap_or(u32::MAX)),
        (true, true) => (Batch::HalfOfFree, format!("`{}` is false", DYNAMIC_MAX_ASSIGN.name)),
        (false, _) => (Batch::AtMost(1), format!("`{}` is true", ASSIGN_MULTIPLE.name)),
    };
    if most.is_some_and(|most| Batch::AtMost(most) != batch) {
        reader.warn(MAX_ASSIGN, format!("`{}` has no effect unless {unless}", MAX_ASSIGN.name));
    }
    batch
}

fn locality(reader: &mut Reader) -> Option<LocalityThresholds> {
    let (node, rack): (f32, f32) = (reader.get(NODE_THRESHOLD), reader.get(RACK_THRESHOLD));
    if (node < 0.0) != (rack < 0.0) {
        let (set, unset) = if rack < 0.0 { (NODE_THRESHOLD, RACK_THRESHOLD) } else { (RACK_THRESHOLD, NODE_THRESHOLD) };
        reader.warn(set, format!("`{}` has no effect while `{}` is negative", set.name, unset.name));
    }
    (node >= 0.0 && rack >= 0.0).then_some(LocalityThresholds { node, rack })
}

fn preemption(reader: &mut Reader) -> FairPreemption {
    let by_queue = reader.properties.under(&QUEUE_AM_PREEMPTION.named(""));
    FairPreemption {
        enabled: reader.get(PREEMPTION),
        utilisation_threshold: reader.get(UTILISATION),
        wait_before_kill: reader.delay(WAIT_BEFORE_KILL),
        wait_before_next_check: reader.delay(WAIT_BEFORE_CHECK),
        of_ams: reader.get(AM_PREEMPTION),
        of_ams_in: by_queue
            .into_iter()
            .map(|(path, value)| (path.into(), reader.parse(value).unwrap_or(true)))
            .collect(),
    }
}

fn increment(types: &[Name], reader: &mut Reader) -> Resource {
    let mut increment = Resource::ZERO;
    for (kind, name) in types.iter().enumerate() {
        let older = [INCREMENT_MB, INCREMENT_VCORES].get(kind).copied();
        let own = reader.properties.get(&TYPE_INCREMENT.named(name));
        let (amount, name, location) = match (own, older) {
            (Some(own), _) => (with_unit(&own.value, kind), own.name.as_str(), own.location.clone()),
            (None, Some(older)) => (Some(reader.get(older)), older.name, reader.location(&[older])),
            (None, None) => continue,
        };
        let least = i64::from(older.is_some());
        increment[kind] = amount.filter(|amount| (least..=limits::AMOUNT).contains(amount)).unwrap_or_else(|| {
            let message = format!("{} must be a whole number from {least} to {}", quote(name), limits::AMOUNT);
            reader.report.refuse(&location, message);
            1
        });
    }
    increment
}

/// Digits and, for memory, one of Hadoop's units.
fn with_unit(text: &str, kind: usize) -> Option<i64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let amount: i64 = digits.parse().ok()?;
    let bytes: i64 = match unit.strip_prefix(' ').unwrap_or(unit) {
        "" => return Some(amount),
        _ if kind != Resource::MEMORY => return None,
        "k" => 1000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        _ => return None,
    };
    Some(amount.checked_mul(bytes)? >> 20)
}
