//! The releases on either side of each ticket's fix, and how a story is fitted to one.

use std::sync::Arc;

use yarnscope_core::Resource;
use yarnscope_core::behaviour::*;
use yarnscope_core::config::SchedulerConfig;
use yarnscope_sim::{Action, Scenario};

pub(super) struct Fix {
    pub ticket: &'static str,
    /// The last release that Maven has from before the fix, and one after it.
    pub before: &'static str,
    pub after: &'static str,
    /// Copies the ticket's own switch.
    copy: fn(&mut Behaviour, &Behaviour),
}

pub(super) const FIXES: [Fix; 6] = [
    Fix { ticket: "YARN-1957", before: "2.4.0", after: "2.4.1", copy: |to, from| to.ideal_shares = from.ideal_shares },
    Fix {
        ticket: "YARN-2022",
        before: "2.4.1",
        after: "2.5.0",
        copy: |to, from| to.am_protection = from.am_protection,
    },
    Fix {
        ticket: "YARN-1408",
        before: "2.4.1",
        after: "2.5.0",
        copy: |to, from| to.killed_before_acquired = from.killed_before_acquired,
    },
    Fix {
        ticket: "YARN-4148",
        before: "2.7.7",
        after: "2.8.0",
        copy: |to, from| to.release_accounting = from.release_accounting,
    },
    Fix {
        ticket: "YARN-9598",
        before: "3.3.0",
        after: "3.3.1",
        copy: |to, from| to.multi_node_reservation = from.multi_node_reservation,
    },
    // The fault was the application's. Hadoop's client is as it was.
    Fix { ticket: "SLIDER-828", before: crate::RELEASE, after: crate::RELEASE, copy: |_, _| {} },
];

impl Fix {
    /// The story with what else this release does differently. The ticket's own switch stays as the story has it.
    pub fn fit(&self, told: &Scenario, release: &str) -> Scenario {
        let old = Behaviour {
            ideal_shares: IdealShares::Legacy,
            am_protection: AmProtection::None,
            killed_before_acquired: KilledBeforeAcquired::DeliverDead,
            release_accounting: ReleaseAccounting::Immediate,
            ..Behaviour::default()
        };
        let mut scenario = told.clone();
        let refreshes = scenario.events.iter_mut().filter_map(|event| match &mut event.action {
            Action::Refresh(config) => Some(config),
            _ => None,
        });
        for config in refreshes.chain([&mut scenario.config]).map(Arc::make_mut) {
            // No part of these versions has two digits, so they sort as text.
            let unfixed = FIXES.iter().filter(|other| other.ticket != self.ticket && release < other.after);
            unfixed.for_each(|other| (other.copy)(&mut config.behaviour, &old));
            config.release = if release < "3.4" { Release::V3_3 } else { Release::V3_4 };
            // Until 2.8.0 a victim is killed only once more than the wait has passed.
            if let SchedulerConfig::Capacity(capacity) = &mut config.scheduler {
                capacity
                    .preemption
                    .iter_mut()
                    .for_each(|policy| policy.max_wait_before_kill += u64::from(release <= "2.8.0"));
            }
        }
        if told.config.resource_types.len() > 2 {
            count_gpus_as_vcores(&mut scenario);
        }
        scenario
    }
}

/// Hadoop has had GPUs only since 3.1, so vcores stand in for them.
fn count_gpus_as_vcores(scenario: &mut Scenario) {
    const MOST: i64 = 32;
    let config = Arc::make_mut(&mut scenario.config);
    config.resource_types.truncate(2);
    config.maximum_allocation = Resource::new(config.maximum_allocation.memory(), MOST);
    config.properties.remove("yarn.resource-types");
    config.properties.insert("yarn.scheduler.maximum-allocation-vcores".into(), MOST.to_string());
    let tasks = scenario.apps.iter_mut().flat_map(|app| &mut app.groups).map(|group| &mut group.size);
    for size in tasks.chain(scenario.nodes.iter_mut().map(|node| &mut node.capacity)) {
        *size = Resource::new(size.memory(), size[2]);
    }
}
