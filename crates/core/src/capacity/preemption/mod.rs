//! The preemption monitor: Hadoop's `ProportionalCapacityPreemptionPolicy`.
//!
//! A round works out what each queue should have ([`snapshot`], [`temp_queues`], [`ideal`]). Selectors
//! then choose victims from one shared budget ([`selection`]), in this order:
//!
//! 1. [`queue_priority`] clears room for reservations of queues with higher priority.
//! 2. [`reserved`] clears room for any reservation, from queues above their ideal share.
//! 3. [`over_share`] takes from queues above their ideal share. It is the only one on by default.
//! 4. The same again, to balance queues that already have their guarantees.
//! 5. [`within_queue`] moves resources between the users and applications of one queue.
//! 6. [`proposals`] evicts AMs, under switches that no release has.
//!
//! Every round chooses afresh. [`marks`] warns a new victim, and kills one that is chosen again
//! after its wait.

mod ideal;
mod marks;
mod over_share;
mod queue_priority;
mod reserved;
mod selection;
mod snapshot;
mod temp_queues;
mod unreleased;
mod within_queue;

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_pack::Pack;

use self::ideal::IdealShareOptions;
use self::selection::{Selection, Selector};
use self::snapshot::{LastSnapshot, QueueSnapshot};
use self::temp_queues::SharesNeeded;
use super::{CapacityScheduler, ResourceComparator};
use crate::config::PreemptionConfig;
use crate::rm_state::{Context, RmState};

use crate::{Container, ContainerId, IdealShare, Millis, Node, PreemptionRound, RoundAborted, Trace};

/// What the monitor remembers between rounds.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Monitor {
    /// When each victim was first chosen.
    marks: BTreeMap<ContainerId, Millis>,
    /// Hadoop can move a reservation only from the node on which it was made.
    moved_reservations: BTreeSet<ContainerId>,
    last_snapshot: LastSnapshot,
}

struct Round<'r, 'c> {
    scheduler: &'r mut CapacityScheduler,
    cx: &'r mut Context<'c>,
    policy: &'r PreemptionConfig,
    cluster: ResourceComparator,
    snapshot: QueueSnapshot,
    scope: SharesNeeded,
    selection: Selection,
    /// The ideal shares, kept only for the trace.
    shares: Vec<IdealShare>,
}

impl CapacityScheduler {
    pub(super) fn run_monitor(&mut self, cx: &mut Context) {
        let config = self.config.clone();
        let Some(policy) = &config.preemption else { return };
        let cluster = self.comparator(cx.rm);
        let budget = cluster.total.scale(policy.total_preemption_per_round.into());
        let scope = if cx.journal.explain || policy.intra_queue.is_some() {
            SharesNeeded::Everything
        } else {
            SharesNeeded::PastDeadZone
        };
        let snapshot = self.take_snapshot(cx, policy);
        let selection = Selection::new(cx, cluster, budget);
        let mut round = Round { scheduler: self, cx, policy, cluster, snapshot, scope, selection, shares: Vec::new() };

        let outcome = round.select();
        let Round { snapshot, selection, shares, .. } = round;
        self.monitor.last_snapshot.0 = Some(snapshot);
        let victims = if outcome.is_ok() { selection.victims.as_slice() } else { &[] };
        cx.journal.trace(|| {
            let victims = victims.iter().map(|victim| victim.container.id).collect();
            let (spared, line, abandoned) = (selection.spared.clone(), selection.line.clone(), outcome.err());
            Trace::PreemptionRound(PreemptionRound { budget, shares, victims, spared, line, abandoned })
        });
        if policy.observe_only {
            return;
        }
        for &reservation in &selection.reservations_to_drop {
            self.preempt_reservation(cx, reservation);
        }
        if outcome.is_ok() {
            self.warn_or_kill(cx, policy, victims);
        }
    }
}

impl Round<'_, '_> {
    fn select(&mut self) -> Result<(), RoundAborted> {
        let policy = self.policy;
        if let Some(settings) = &policy.queue_priority {
            self.select_for_queue_priority(settings);
        }
        if policy.select_based_on_reserved_containers {
            self.select_for_reservations();
        }
        let options = IdealShareOptions {
            count_reserved_demand: policy.additional_balance_for_reserved_containers,
            ..IdealShareOptions::default()
        };
        self.select_over_share(Selector::OverShare, options)?;
        self.select_excess_ams();
        if policy.balance_after_satisfied.is_some() {
            self.select_over_share(
                Selector::Balancing,
                IdealShareOptions { beyond_guarantee: true, ..IdealShareOptions::default() },
            )?;
        }
        if let Some(settings) = &policy.intra_queue {
            self.select_within_queues(settings);
        }
        self.select_deadlocked_ams();
        Ok(())
    }

    /// Works out every ideal share, and what each leaf is to give up from the remaining budget.
    fn compute_ideal_shares(&mut self, options: IdealShareOptions) {
        for temp_queues in &mut self.snapshot.partitions {
            temp_queues.compute_ideal_shares(self.scope, options, &self.cx.rm.config, self.selection.budget);
            if !options.count_reserved_demand {
                temp_queues.apply_natural_termination(self.policy.natural_termination_factor);
            }
        }
    }
}

/// Every reservation, in the order of Hadoop's map of the nodes.
fn reservations(rm: &RmState) -> Vec<&Container> {
    let reserved = rm.cluster.partitions.values().flat_map(|partition| &partition.reserved);
    let nodes = nodes_in_java_order(rm, reserved.map(|&node| &rm.cluster[node]));
    nodes.into_iter().filter_map(|node| node.reservation.as_deref()).collect()
}

fn nodes_in_java_order<'a>(rm: &RmState, nodes: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort_by_cached_key(|node| (rm.cluster.node_table.bucket(node.java_hash), node.arrival));
    nodes
}
