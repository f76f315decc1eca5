//! The preemption monitor: Hadoop's `ProportionalCapacityPreemptionPolicy`.
//!
//! A round works out what each queue should have ([`standings`], [`ideal`]). Selectors then choose
//! victims from one shared budget ([`selection`]), in this order:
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
mod proposals;
mod queue_priority;
mod reserved;
mod selection;
mod standings;
mod within_queue;

use std::collections::{BTreeMap, BTreeSet};

use self::ideal::Aim;
use self::selection::{Selection, Selector};
use self::standings::{Scope, Standings};
use super::users::Among;
use super::{CapacityScheduler, Measure, Mode};
use crate::books::{Books, Context};
use crate::config::PreemptionConfig;
use crate::java_order::{HashTable, string_hash};
use crate::{
    Abandoned, Container, ContainerId, IdealShare, Millis, Node, Order, Pack, PartitionId, PreemptionRound, QueueId,
    Trace,
};

/// What the monitor remembers between rounds.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Monitor {
    /// When each victim was first chosen.
    marks: BTreeMap<ContainerId, Millis>,
    /// Hadoop can move a reservation only from the node on which it was made.
    moved_reservations: BTreeSet<ContainerId>,
}

struct Round<'r, 'c> {
    scheduler: &'r mut CapacityScheduler,
    cx: &'r mut Context<'c>,
    policy: &'r PreemptionConfig,
    cluster: Measure,
    /// In Hadoop's order. Partitions in which this round has nothing to decide are left out.
    partitions: Vec<Standings>,
    selection: Selection,
    /// For the trace.
    shares: Vec<IdealShare>,
}

impl CapacityScheduler {
    pub(super) fn run_monitor(&mut self, cx: &mut Context) {
        let config = self.config.clone();
        let Some(policy) = &config.preemption else { return };
        let cluster = self.measure(cx.books);
        let budget = cluster.total.scale(policy.total_preemption_per_round.into());
        let scope = match (cx.journal.explain, &policy.intra_queue) {
            (true, _) => Scope::Everything,
            (false, Some(_)) => Scope::Busy,
            (false, None) => Scope::Exposed,
        };
        let partitions = self.survey(cx, policy, scope);
        let selection = Selection::new(cx, cluster, budget);
        let mut round = Round { scheduler: self, cx, policy, cluster, partitions, selection, shares: Vec::new() };

        let outcome = round.select();
        let Round { selection, shares, .. } = round;
        let victims = if outcome.is_ok() { selection.victims.as_slice() } else { &[] };
        cx.journal.trace(|| {
            let victims = victims.iter().map(|victim| victim.container.id).collect();
            let (spared, abandoned) = (selection.spared.clone(), outcome.err());
            Trace::PreemptionRound(PreemptionRound { budget, shares, victims, spared, abandoned })
        });
        if policy.observe_only {
            return;
        }
        for &reservation in &selection.doomed_reservations {
            self.preempt_reservation(cx, reservation);
        }
        if outcome.is_ok() {
            self.warn_or_kill(cx, policy, victims);
        }
    }

    /// Copies the queues' figures for each partition that is in scope.
    fn survey(&mut self, cx: &mut Context, policy: &PreemptionConfig, scope: Scope) -> Vec<Standings> {
        let mut partitions: Vec<_> =
            (1..cx.books.config.partitions.len()).chain([0]).map(PartitionId::from_index).collect();
        HashTable::holding(partitions.len()).sort(&mut partitions, |&id| string_hash(self.tree.label(id)));
        let mut in_scope = vec![scope != Scope::Exposed; partitions.len()];
        for leaf in self.tree.subtree(QueueId::ROOT) {
            if self.tree[leaf].leaf.active.is_empty() {
                continue;
            }
            // Even a round that decides nothing refreshes the users, limits and order that Hadoop caches.
            self.recall_forgotten_users(cx.books, leaf);
            for (&partition, in_scope) in partitions.iter().zip(&mut in_scope) {
                self.base_user_limit(cx.books, leaf, partition, Mode::Own, Among::ActiveUsers);
                *in_scope = *in_scope || self.exposed(cx.books, policy, leaf, partition);
            }
            if !self.tree[leaf].leaf.moved.is_empty() && !self.tree[leaf].config.preemption_disabled {
                self.reorder_apps(cx, leaf);
            }
        }
        let partitions = partitions.into_iter().zip(in_scope).filter(|&(_, in_scope)| in_scope);
        partitions.map(|(partition, _)| Standings::new(self, cx.books, policy, partition, scope)).collect()
    }
}

impl Round<'_, '_> {
    fn select(&mut self) -> Result<(), Abandoned> {
        let policy = self.policy;
        if let Some(settings) = &policy.queue_priority {
            self.select_for_queue_priority(settings);
        }
        if policy.select_based_on_reserved_containers {
            self.select_for_reservations();
        }
        let aim = Aim { count_reserved_demand: policy.additional_balance_for_reserved_containers, ..Aim::default() };
        self.select_over_share(Selector::OverShare, aim)?;
        self.select_excess_ams();
        if policy.balance_after_satisfied.is_some() {
            self.select_over_share(Selector::Balancing, Aim { beyond_guarantee: true, ..Aim::default() })?;
        }
        if let Some(settings) = &policy.intra_queue {
            self.select_within_queues(settings);
        }
        self.select_wedged_ams();
        Ok(())
    }

    /// Works out every ideal share, and what each leaf is to give up from the remaining budget.
    fn assess(&mut self, aim: Aim) {
        let behaviour = self.cx.books.config.behaviour.ideal_shares;
        for standings in &mut self.partitions {
            standings.assess(aim, behaviour, self.selection.budget);
            if !aim.count_reserved_demand {
                standings.terminate_naturally(self.policy.natural_termination_factor);
            }
        }
    }
}

/// Every reservation, in the order of Hadoop's map of the nodes.
fn reservations(books: &Books) -> Vec<&Container> {
    let reserved = books.cluster.partitions.values().flat_map(|partition| &partition.reserved);
    let nodes = nodes_in_java_order(books, reserved.map(|&node| &books.cluster[node]));
    nodes.into_iter().filter_map(|node| node.reservation.as_ref()).collect()
}

fn nodes_in_java_order<'a>(books: &Books, nodes: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    let mut nodes: Vec<_> = nodes.collect();
    nodes.order_by_key(|node| (books.cluster.node_table.bucket(node.java_hash), node.arrival));
    nodes
}
