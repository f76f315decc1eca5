//! Whether any node could take an ask just now.

use crate::asks::AskRow;
use crate::rm_state::RmState;
use crate::{Attempt, Calculator, Check, Node, NodeId, Outstanding, PartitionId, Place, Resource, Rule};

/// Free memory and vcores that every node has.
const ANY: (i64, i64) = (i64::MIN + 1, i64::MIN + 1);

impl RmState {
    /// Stops at the first node that fits, so `roomiest` is the best of all only when none does.
    pub(crate) fn any_node_fits(
        &self,
        calculator: Calculator,
        attempt: &Attempt,
        ask: Outstanding,
        partition: PartitionId,
    ) -> Check {
        let row = attempt.asks.row(ask.key).filter(|row| !row.total.relax);
        let check = self.any_allowed_node_fits(calculator, attempt, ask, partition, row);
        let fits_elsewhere = || self.any_allowed_node_fits(calculator, attempt, ask, partition, None).passed;
        if !check.passed && row.is_some() && fits_elsewhere() {
            return Check { rule: Rule::NamedPlacesFit, passed: false };
        }
        check
    }

    /// `row` confines the search to the places that a strict ask names.
    fn any_allowed_node_fits(
        &self,
        calculator: Calculator,
        attempt: &Attempt,
        ask: Outstanding,
        partition: PartitionId,
        row: Option<&AskRow>,
    ) -> Check {
        let within_strict_locality = |node: &Node| {
            row.is_none_or(|row| {
                row.wanted_at(Place::Rack(node.rack))
                    .is_some_and(|rack| rack.relax || row.wanted_at(Place::Node(node.id)).is_some())
            })
        };
        // Greater for a node that comes closer in its scarcest type.
        let coverage = |node: &Node| -calculator.ratio(ask.size, node.free().map(|free| free.max(0)));
        let (mut roomiest, mut reserved) = (None::<(&Node, f32)>, 0);
        let (mut passed, mut first_reserved) = (false, None);
        // A node with less memory or fewer vcores than this neither fits nor comes closest.
        let (mut worth_a_look, mut next) = (ANY, NodeId(0));
        while let Some(node) = self.cluster.next_with(next, worth_a_look) {
            next = NodeId(node.id.0 + 1);
            if node.partition != partition
                || node.decommissioning.is_some()
                || attempt.blacklists(node)
                || !within_strict_locality(node)
            {
                continue;
            }
            let fits = calculator.holds_one(node.free(), ask.size);
            if node
                .reservation
                .as_ref()
                .is_some_and(|held| (held.info.id.attempt, held.info.key) != (attempt.id, ask.key))
            {
                first_reserved = first_reserved.or(fits.then_some(node.id));
                reserved += u32::from(fits);
            } else if fits {
                (roomiest, passed) = (Some((node, 0.0)), true);
                break;
            } else if roomiest.is_none_or(|(_, best)| coverage(node) > best) {
                roomiest = Some((node, coverage(node)));
                let free = node.free().map(|free| free.max(0));
                let is_scarcest = |kind: usize| ask.size[kind] as f32 / free[kind] as f32 == -coverage(node);
                worth_a_look = match calculator {
                    Calculator::Memory => (node.free().memory() + 1, ANY.1),
                    _ if is_scarcest(Resource::MEMORY) => (free.memory() + 1, ANY.1),
                    _ if is_scarcest(Resource::VCORES) => (ANY.0, free.vcores() + 1),
                    _ => ANY,
                };
            }
        }
        let roomiest = roomiest.map(|(node, _)| (node.id, node.free()));
        Check { rule: Rule::AnyNodeFits { request: ask.size, roomiest, reserved, first_reserved }, passed }
    }
}
