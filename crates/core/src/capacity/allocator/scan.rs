//! Offers one ask the candidate nodes, in order.

use super::{Action, Allocator, Verdict};
use crate::behaviour::{MultiNodeReservation, PatchReservedNodes};
use crate::capacity::SchedulingMode;
use crate::capacity::heartbeat::{first_candidate, is_candidate};
use crate::{Node, Release, Rule, Trace};

impl Allocator<'_> {
    pub(super) fn scan_candidates(&mut self) -> Verdict {
        let (cluster, scheduler, partition) = (self.cluster, self.scheduler, self.pass.partition);
        let config = self.config;
        let is_candidate = |node: &&Node| is_candidate(config, node);
        if let Some(node) = self.pass.node {
            self.scan(std::iter::once(&cluster[node]))
        } else if !scheduler.apps[self.attempt.id.app.index()].sorts_nodes {
            self.scan(first_candidate(config, cluster, partition).into_iter())
        } else if scheduler.config.node_sorting_interval == Some(0) {
            self.scan(cluster.by_usage(partition).map(|node| &cluster[node]).filter(is_candidate))
        } else {
            // The last sort has decommissioning nodes too.
            let sorted = scheduler.sorted_nodes.get(partition.index()).into_iter().flatten();
            let find = |&id| cluster.get(id).or_else(|| scheduler.removed_since_sort.iter().find(|node| node.id == id));
            self.scan(sorted.filter_map(find).filter(|node| !node.silent || config.release < Release::V3_4))
        }
    }

    /// Takes the first node with room. Otherwise the verdict is the last candidate's, which is why
    /// reservations land on the busiest node.
    fn scan<'n>(&mut self, nodes: impl Iterator<Item = &'n Node> + Clone) -> Verdict {
        let (app, key, size) = (self.attempt.id.app, self.row().key, self.row().size);
        if self.pass.node.is_none() {
            self.journal.trace(|| Trace::Candidates {
                app,
                key,
                size,
                nodes: nodes.clone().map(|node| node.id).collect(),
            });
        }
        let behaviour = self.config.behaviour.multi_node_reservation;
        let mut verdict = Verdict::SkipKey;
        let mut nodes = nodes.peekable();
        self.failed_search.is_valid &= nodes.peek().is_some();
        let alike = self.full_nodes_are_alike();
        let mut counts_of_full_node = None;
        while let Some(node) = nodes.next() {
            let last = nodes.peek().is_none();
            let passes_over_reserved = match behaviour {
                MultiNodeReservation::TryAllNodes => self.scheduler.config.skip_nodes_with_reservations && !last,
                MultiNodeReservation::SkipRenewal => {
                    self.retried.is_none() && self.config.behaviour.patch_reserved_nodes == PatchReservedNodes::PassOver
                }
                MultiNodeReservation::Legacy | MultiNodeReservation::OwnNodeFirst => false,
            };
            if let Some(reservation) = node.reservation.as_ref().filter(|_| passes_over_reserved) {
                self.note(node, |_| Rule::NodeReserved { node: node.id, holder: reservation.info.id.app() });
                continue;
            }
            let full = alike && !last && node.free().memory().max(0) < size.memory();
            if let Some((offers, misses)) = counts_of_full_node.filter(|_| full) {
                let row = self.row_mut();
                (row.offers, row.unlabelled_misses) =
                    (row.offers.saturating_add(offers), row.unlabelled_misses.saturating_add(misses));
                continue;
            }
            let before = (self.row().offers, self.row().unlabelled_misses);
            verdict = self.precheck(node).unwrap_or_else(|| self.offer(node));
            if full {
                counts_of_full_node = Some((self.row().offers - before.0, self.row().unlabelled_misses - before.1));
            }
            if let Verdict::Propose(proposal) = &verdict {
                let has_room = matches!(proposal.action, Action::Allocate { .. });
                if has_room || last || behaviour != MultiNodeReservation::TryAllNodes {
                    self.reset_counters(node, proposal.locality);
                    break;
                }
            }
        }
        verdict
    }

    /// Whether all candidates that lack the memory, except the last, add the same to the counts of offers and have no
    /// other effect. The scan then tries only one of them.
    fn full_nodes_are_alike(&self) -> bool {
        self.pass.node.is_none()
            && self.pass.mode == SchedulingMode::RespectExclusivity
            && self.config.behaviour.multi_node_reservation == MultiNodeReservation::TryAllNodes
            && !self.journal.explain
            && self.scheduler.killable_by_node.is_empty()
            && self.attempt.blacklist.is_empty()
            && self.row().is_location_free()
    }
}
