//! How AMRMClient turns a group's count into `ResourceRequest`s.

use std::collections::BTreeSet;

use yarnscope_core::{Ask, ContainerInfo, Place, RequestKey};

use crate::{Placement, Scenario, TaskGroup};

pub(crate) fn key_of(index: usize, group: &TaskGroup) -> RequestKey {
    RequestKey { priority: group.priority, request_id: index as i32 }
}

impl crate::Row {
    /// The index of the task group that asked for a container. An AM belongs to none.
    pub fn group_of(container: &ContainerInfo) -> Option<usize> {
        usize::try_from(container.key.request_id).ok().filter(|_| !container.is_am)
    }
}

/// Every request names all the places, so each row has the same count. A strict request does not
/// relax to the racks of its nodes, or to anywhere.
pub(super) fn asks_for(
    scenario: &Scenario,
    key: RequestKey,
    group: &TaskGroup,
    placement: &Placement,
    count: u32,
) -> Vec<Ask> {
    let Placement { nodes, racks, strict } = placement;
    let ask =
        |place, relax_locality| Ask { key, place, size: group.size, count, relax_locality, partition: group.partition };
    let node_racks = nodes.iter().map(|node| scenario.nodes[node.index()].rack);
    let all_racks: BTreeSet<_> = node_racks.chain(racks.iter().copied()).collect();
    let anywhere = !strict || all_racks.is_empty();
    let nodes = nodes.iter().map(|&node| ask(Place::Node(node), true));
    let racks = all_racks.into_iter().map(|rack| ask(Place::Rack(rack), !strict || racks.contains(&rack)));
    nodes.chain(racks).chain([ask(Place::Any, anywhere)]).collect()
}
