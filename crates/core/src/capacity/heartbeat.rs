//! Scheduling on one node heartbeat: reservations first, then a batch of new containers (Hadoop's
//! `CapacityScheduler.allocateContainersToNode`).

use super::allocator::{Action, Proposal};
use super::failed_search::FailedSearch;
use super::search::{Limits, Outcome};
use super::{CapacityScheduler, SchedulingMode};
use crate::behaviour::MultiNodeReservation;
use crate::cluster::Cluster;
use crate::java_order::HashTable;
use crate::rm_state::{Context, RmState};
use crate::skipping::Skipping;
use crate::{Config, Event, Locality, Node, NodeId, PartitionId, QueueId, Release, Rule, Trace, UnreserveCause};

/// One walk from root, which ends at the first proposal.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub partition: PartitionId,
    pub mode: SchedulingMode,
    /// The only candidate, or `None` for all the partition's nodes.
    pub node: Option<NodeId>,
    /// Whether a search that finds nothing may be recorded as a [`FailedSearch`], and one that is recorded may be
    /// reused.
    pub repeatable: bool,
}

impl Pass {
    pub fn new(partition: PartitionId, node: Option<NodeId>) -> Self {
        Self { partition, mode: SchedulingMode::RespectExclusivity, node, repeatable: false }
    }
}

/// The proposal of a pass, as far as the limits on a heartbeat's batch need it.
struct PassResult {
    locality: Locality,
    reserved: bool,
    refused: Option<Proposal>,
}

impl CapacityScheduler {
    pub(super) fn serve_heartbeat(&mut self, cx: &mut Context, node: NodeId) {
        if cx.rm.cluster[node].is_candidate() && self.try_skip(cx.rm, node) {
            self.trace_skipped(cx, node);
            return;
        }
        let partition = cx.rm.cluster[node].partition;
        let only = match candidate_count(&cx.rm.config, &cx.rm.cluster, partition) {
            _ if !self.config.multi_node_placement => Some(node),
            0 => Some(node),
            1 => cx.rm.cluster.members(partition).find(|node| is_candidate(&cx.rm.config, node)).map(|node| node.id),
            _ => None,
        };
        let pass = Pass::new(partition, only);

        // Asynchronous scheduling visits a node every few milliseconds. It is approximated by
        // lifting the batch limits, so that the node fills up at its heartbeat.
        let (mut assignments, mut off_switch) = match self.config.schedule_asynchronously {
            true => (u32::MAX, u32::MAX),
            false => (self.config.max_assignments_per_heartbeat, self.config.max_offswitch_per_heartbeat),
        };
        let (unbounded, mut refusals) = (assignments == u32::MAX, 0);
        while let Some(result) = self.serve_once(cx, node, pass) {
            assignments = assignments.saturating_sub(1);
            off_switch = off_switch.saturating_sub((result.locality == Locality::OffSwitch).into());
            // Hadoop counts a refused proposal as an assignment, and searches again.
            if result.reserved || assignments == 0 || off_switch == 0 {
                break;
            }
            refusals = if result.refused.is_some() { refusals + 1 } else { 0 };
            if unbounded && result.refused.is_some_and(|proposal| self.is_endless(cx, &proposal, refusals)) {
                break;
            }
        }
    }

    /// Whether to stop repeating a refused proposal. With no limit on assignments, only another outcome of the search
    /// can end Hadoop's loop. A refusal changes nothing but the counts of offers, and no delay outlasts one offer for
    /// each node.
    fn is_endless(&mut self, cx: &mut Context, refused: &Proposal, refusals: u32) -> bool {
        if self.stuck || self.config.schedule_asynchronously {
            return true;
        }
        let is_repeating = refusals > 4 * (cx.rm.cluster.node_count + 1);
        // An off-switch proposal would use up its own limit in the end.
        if is_repeating && refused.locality != Locality::OffSwitch {
            self.stuck = true;
            cx.journal.record(Event::SchedulerStuck { app: refused.app, node: refused.node, size: refused.size });
        }
        is_repeating
    }

    fn serve_once(&mut self, cx: &mut Context, node: NodeId, pass: Pass) -> Option<PassResult> {
        let go_on = match self.config.multi_node_placement {
            true => self.serve_reservations(cx, node, pass),
            false => self.serve_own_reservation(cx, node),
        };
        if !go_on {
            return None;
        }
        // Under multi-node placement a pass retries reservations, so it cannot be skipped while there are any.
        let repeatable = !self.config.multi_node_placement
            || (pass.node.is_none() && cx.rm.cluster.partitions[pass.partition].reserved.is_empty());
        let pass = Pass { repeatable, ..pass };
        self.keep_orders(cx.rm);
        let mut record = self.begin_record(cx.rm, QueueId::ROOT, pass.partition, repeatable);
        let totals = &cx.rm.cluster.partitions;
        let (own_total, default_total) = (totals[pass.partition].total, totals[PartitionId::DEFAULT].total);
        let mut outcome = self.search(cx, pass, QueueId::ROOT, &mut Limits::new(own_total), &mut record);
        let lends =
            pass.partition != PartitionId::DEFAULT && !cx.rm.config.partitions[pass.partition.index()].exclusive;
        let mut mode = SchedulingMode::RespectExclusivity;
        if lends && !matches!(outcome, Outcome::Proposal(_)) {
            mode = SchedulingMode::IgnoreExclusivity;
            outcome =
                self.search(cx, Pass { mode, ..pass }, QueueId::ROOT, &mut Limits::new(default_total), &mut record);
        }
        record.is_valid &= !matches!(outcome, Outcome::Proposal(_));
        *self.tree.failed_search_mut(QueueId::ROOT, pass.partition) = record;
        let Outcome::Proposal(proposal) = outcome else { return None };
        let reserved = matches!(proposal.action, Action::Reserve | Action::Renew);
        let refused = (!self.commit(cx, &proposal, mode)).then_some(proposal);
        Some(PassResult { locality: proposal.locality, reserved, refused })
    }

    /// A reserved node serves only its reservation, which ends the heartbeat even on success.
    /// Returns whether the node is open to others.
    fn serve_own_reservation(&mut self, cx: &mut Context, id: NodeId) -> bool {
        if cx.rm.cluster[id].reservation.is_some() {
            self.retry_reservation(cx, id);
            return self.config.schedule_asynchronously && cx.rm.cluster[id].reservation.is_none();
        }
        self.has_minimum_free(cx.rm, &cx.rm.cluster[id])
    }

    pub(super) fn has_minimum_free(&self, rm: &RmState, node: &Node) -> bool {
        self.config.calculator.holds_one(node.free() + node.killable, rm.config.minimum_allocation)
    }

    fn trace_skipped(&self, cx: &mut Context, id: NodeId) {
        let (node, request) = (&cx.rm.cluster[id], cx.rm.config.minimum_allocation);
        if let Some(reservation) = &node.reservation {
            cx.journal.trace(|| Trace::ReservationRenewed { container: reservation.info, free: node.free() });
        } else if cx.journal.explain && !self.has_minimum_free(cx.rm, node) {
            let rule = Rule::NodeHasRoom { request, free: node.free() };
            cx.journal.trace(|| Trace::Skipped { app: None, node: Some(id), rule });
        }
    }

    /// Returns whether to search for new containers.
    fn serve_reservations(&mut self, cx: &mut Context, node: NodeId, pass: Pass) -> bool {
        match cx.rm.config.behaviour.multi_node_reservation {
            MultiNodeReservation::TryAllNodes => {
                // Hadoop 3.3 retries reservations only in a full partition, and then does not search it (YARN-9432).
                let is_full = self.tree[QueueId::ROOT].shares[pass.partition].utilisation >= 1.0;
                let does_both = cx.rm.config.release >= Release::V3_4;
                let retries = does_both || (is_full && self.killable_by_node.is_empty());
                for reserved in if retries { reserved_candidates(cx.rm, pass.partition) } else { Vec::new() } {
                    self.retry_reservation(cx, reserved);
                }
                return does_both || !retries;
            }
            MultiNodeReservation::OwnNodeFirst => {
                self.retry_reservation(cx, node);
                if cx.rm.cluster[node].reservation.is_some() {
                    return false;
                }
            }
            // Under these two behaviours the leaf queues retry reservations.
            MultiNodeReservation::Legacy | MultiNodeReservation::SkipRenewal => {}
        }
        // Before YARN-10293, a partition that was full, counting reservations, was not searched.
        self.tree[QueueId::ROOT].shares[pass.partition].utilisation < 1.0
    }

    fn retry_reservation(&mut self, cx: &mut Context, node: NodeId) {
        let pass = Pass::new(cx.rm.cluster[node].partition, Some(node));
        if let Some(proposal) = self.propose_for_reservation(cx, pass, node) {
            self.commit(cx, &proposal, SchedulingMode::RespectExclusivity);
        }
    }

    /// Drops the reservation on `node` if its ask is gone, and otherwise tries it on the pass's nodes.
    pub(super) fn propose_for_reservation(&mut self, cx: &mut Context, pass: Pass, node: NodeId) -> Option<Proposal> {
        let reservation = cx.rm.cluster[node].reservation.as_ref()?.info;
        let app = reservation.id.app();
        let row = cx.rm.apps.attempt(app).asks.row(reservation.key);
        if row.is_none_or(|row| row.total.count == 0 || row.size != reservation.size) {
            cx.drop_reservation(self, node, UnreserveCause::NoLongerNeeded);
            return None;
        }
        // Only delay scheduling reads the count of offers.
        if row.is_some_and(|row| !row.is_location_free()) {
            self.flush_counts_down_to(cx.rm, self.apps[app.index()].queue);
        }
        let limits = Limits::new(cx.rm.cluster.partitions[PartitionId::DEFAULT].total);
        self.allocator(cx, pass, app, &limits, &mut FailedSearch::default()).retry(reservation)
    }

    pub(crate) fn node_order(&self, rm: &RmState, partition: PartitionId) -> Vec<NodeId> {
        if !(self.config.multi_node_placement && self.tree.ids().any(|id| self.tree[id].config.sorts_nodes)) {
            Vec::new()
        } else if self.config.node_sorting_interval == Some(0) {
            rm.cluster.by_usage(partition).collect()
        } else {
            self.sorted_nodes.get(partition.index()).cloned().unwrap_or_default()
        }
    }

    pub(super) fn sort_nodes(&mut self, rm: &RmState) {
        self.tree.invalidate_all_searches();
        self.removed_since_sort.clear();
        self.sorted_nodes.resize(rm.config.partitions.len(), Vec::new());
        for (index, order) in self.sorted_nodes.iter_mut().enumerate() {
            order.clear();
            order.extend(rm.cluster.by_usage(PartitionId::from_index(index)));
        }
    }
}

/// Hadoop 3.3 leaves no node out of multi-node placement.
pub(super) fn is_candidate(config: &Config, node: &Node) -> bool {
    node.is_candidate() || config.release < Release::V3_4
}

fn candidate_count(config: &Config, cluster: &Cluster, partition: PartitionId) -> u32 {
    let nodes = &cluster.partitions[partition];
    if config.release < Release::V3_4 { nodes.node_count } else { nodes.candidate_count }
}

/// Without a sorting policy Hadoop tries only the first node of its map.
pub(super) fn first_candidate<'a>(config: &Config, cluster: &'a Cluster, partition: PartitionId) -> Option<&'a Node> {
    let candidates = cluster.members(partition).filter(|node| is_candidate(config, node));
    candidates.min_by_key(candidate_map_order(config, cluster, partition))
}

/// A sort key that gives the order of Hadoop's map of a partition's candidate nodes.
fn candidate_map_order(
    config: &Config,
    cluster: &Cluster,
    partition: PartitionId,
) -> impl Fn(&&Node) -> (u32, u32) + use<> {
    let table = HashTable::holding(candidate_count(config, cluster, partition) as usize);
    move |node| (table.bucket(node.java_hash), node.arrival)
}

pub(super) fn reserved_candidates(rm: &RmState, partition: PartitionId) -> Vec<NodeId> {
    let reserved = rm.cluster.partitions[partition].reserved.iter().map(|&node| &rm.cluster[node]);
    let mut nodes: Vec<_> = reserved.filter(|node| is_candidate(&rm.config, node)).collect();
    nodes.sort_unstable_by_key(candidate_map_order(&rm.config, &rm.cluster, partition));
    nodes.into_iter().map(|node| node.id).collect()
}
