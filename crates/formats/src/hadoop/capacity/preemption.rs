//! The settings of `ProportionalCapacityPreemptionPolicy`.

use yarnscope_core::config::{IntraQueuePreemption, PreemptionConfig, QueuePriorityPreemption};

use crate::findings::quote;
use crate::hadoop::reader::{Reader, last_part, split_list};
use crate::settings::preemption::*;

const POLICY: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy";

pub(super) fn read(reader: &mut Reader) -> Option<PreemptionConfig> {
    if !reader.get::<bool>(ENABLED) {
        let tuned = reader.properties.under("yarn.resourcemanager.monitor.capacity.preemption.");
        if let Some((_, property)) = tuned.first() {
            reader
                .report
                .note(&property.location, format!("preemption settings do nothing while `{}` is false", ENABLED.name));
        }
        return None;
    }
    runs_preemption_policy(reader).then(|| PreemptionConfig {
        monitoring_interval: reader.interval(INTERVAL),
        observe_only: reader.get(OBSERVE_ONLY),
        max_wait_before_kill: reader.delay(WAIT_BEFORE_KILL),
        total_preemption_per_round: reader.get(PER_ROUND),
        max_ignored_over_capacity: reader.get(DEAD_ZONE),
        natural_termination_factor: reader.get(NATURAL_TERMINATION),
        conservative_drf: reader.get(CONSERVATIVE_DRF),
        select_based_on_reserved_containers: reader.get(FOR_RESERVED),
        additional_balance_for_reserved_containers: reader.get(BALANCE_FOR_RESERVED),
        balance_after_satisfied: reader.get::<bool>(BALANCE).then(|| reader.delay(BALANCE_WAIT)),
        intra_queue: reader.get::<bool>(INTRA_QUEUE).then(|| intra_queue(reader)),
        queue_priority: reader.get::<bool>(QUEUE_PRIORITY).then(|| QueuePriorityPreemption {
            reserved_container_delay: reader.delay(QUEUE_PRIORITY_DELAY),
            allow_move_reservation: reader.get(QUEUE_PRIORITY_MOVE),
        }),
    })
}

fn runs_preemption_policy(reader: &mut Reader) -> bool {
    let Some(policies) = reader.properties.value(POLICIES.name) else { return true };
    for policy in split_list(policies).filter(|policy| *policy != POLICY) {
        if last_part(policy) == last_part(POLICY) {
            reader.refuse(&[POLICIES], format!("Hadoop has no class {}; did you mean `{POLICY}`?", quote(policy)));
        } else {
            reader.warn(POLICIES, format!("the monitor {} is not modelled", quote(last_part(policy))));
        }
    }
    split_list(policies).any(|policy| policy == POLICY)
}

fn intra_queue(reader: &mut Reader) -> IntraQueuePreemption {
    let order = reader.get::<String>(INTRA_QUEUE_ORDER).to_ascii_lowercase();
    if !matches!(order.as_str(), "userlimit_first" | "priority_first") {
        reader.refuse(
            &[INTRA_QUEUE_ORDER],
            format!("the order {} is neither `userlimit_first` nor `priority_first`", quote(&order)),
        );
    }
    IntraQueuePreemption {
        minimum_threshold: reader.get(INTRA_QUEUE_THRESHOLD),
        max_allowable_limit: reader.get(INTRA_QUEUE_LIMIT),
        priority_first: order == "priority_first",
        conservative_drf: reader.get(INTRA_QUEUE_CONSERVATIVE_DRF),
    }
}
