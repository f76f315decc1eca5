//! Choosing the containers to preempt for one request (`FSPreemptionThread.identifyContainersToPreempt`).

use super::FairScheduler;
use super::apps::FairApp;
use crate::java_order::{HashTable, app_hash};
use crate::rm_state::RmState;
use crate::{Container, ContainerInfo, Node, NodeId, Place, Resource};

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub size: Resource,
    pub place: Place,
    pub relax: bool,
}

/// Caches for a series of searches between which nothing happens but the marking of their victims.
#[derive(Default)]
pub(super) struct VictimSearch {
    /// Every node, in the order of Hadoop's map. Filled when first needed.
    all_nodes: Vec<NodeId>,
    /// For each size, whether each node, by id, has too little to spare. Marking never adds any.
    exhausted: Vec<(Resource, Vec<bool>)>,
}

fn ams(victims: &[ContainerInfo]) -> usize {
    victims.iter().filter(|victim| victim.is_am).count()
}

impl VictimSearch {
    /// The victims on the first node that costs the fewest AMs.
    pub fn victims(&mut self, scheduler: &FairScheduler, rm: &RmState, request: Request) -> Option<Vec<ContainerInfo>> {
        if self.all_nodes.is_empty() {
            let mut nodes: Vec<_> = rm.cluster.nodes().collect();
            nodes.sort_by_cached_key(|node| (scheduler.node_table.bucket(node.java_hash), node.arrival));
            self.all_nodes = nodes.into_iter().map(|node| node.id).collect();
        }
        let asked_for = match &request.place {
            Place::Node(node) => std::slice::from_ref(node),
            Place::Rack(rack) => scheduler.rack(*rack),
            Place::Any => &self.all_nodes,
        };
        let at = self.exhausted.iter().position(|(size, _)| *size == request.size).unwrap_or_else(|| {
            self.exhausted
                .push((request.size, vec![false; self.all_nodes.iter().max().map_or(0, |last| last.index() + 1)]));
            self.exhausted.len() - 1
        });
        let exhausted = &mut self.exhausted[at].1;
        let mut victims = scheduler.best_victims(rm, asked_for.iter(), exhausted, request.size, usize::MAX)?;
        if request.relax && request.place != Place::Any && ams(&victims) > 0 {
            let others = self.all_nodes.iter().filter(|node| !asked_for.contains(node));
            victims = scheduler.best_victims(rm, others, exhausted, request.size, ams(&victims)).unwrap_or(victims);
        }
        Some(grouped_by_app(rm, victims))
    }
}

/// Puts the victims in the order in which Hadoop kills them.
fn grouped_by_app(rm: &RmState, victims: Vec<ContainerInfo>) -> Vec<ContainerInfo> {
    let mut apps = Vec::new();
    for app in victims.iter().map(|victim| victim.id.app()) {
        if !apps.contains(&app) {
            apps.push(app);
        }
    }
    HashTable::holding(apps.len()).sort(&mut apps, |&app| app_hash(rm.apps[app].sequence));
    apps.into_iter().flat_map(|app| victims.iter().copied().filter(move |victim| victim.id.app() == app)).collect()
}

impl FairScheduler {
    /// Only choices with fewer AMs than `ams_to_beat` count.
    fn best_victims<'a>(
        &self,
        rm: &RmState,
        nodes: impl Iterator<Item = &'a NodeId>,
        exhausted: &mut [bool],
        request: Resource,
        mut ams_to_beat: usize,
    ) -> Option<Vec<ContainerInfo>> {
        let mut best = None;
        for &node in nodes {
            let exhausted = &mut exhausted[node.index()];
            *exhausted = *exhausted || !request.fits_in(self.most_to_gain(rm, &rm.cluster[node]));
            if !*exhausted
                && let Some(victims) = self.victims_on(rm, &rm.cluster[node], request)
                && ams(&victims) < ams_to_beat
            {
                ams_to_beat = ams(&victims);
                best = Some(victims);
                if ams_to_beat == 0 {
                    break;
                }
            }
        }
        best
    }

    /// What is free, and neither reserved nor earmarked.
    fn unclaimed(&self, node: &Node) -> Resource {
        let reserved = node.reservation.as_ref().map_or(Resource::ZERO, |reservation| reservation.info.size);
        let earmarked: Resource = self.preemptions.earmarks_on(node.id).iter().map(|&(_, size)| size).sum();
        node.free().sub_non_negative(reserved + earmarked)
    }

    /// The most that preemption could free on the node. This rules out most nodes without sorting their containers.
    fn most_to_gain(&self, rm: &RmState, node: &Node) -> Resource {
        let spare = node.containers.iter().filter(|held| self.can_spare(rm, held, Resource::ZERO));
        self.unclaimed(node) + spare.map(|held| held.info.size).sum()
    }

    /// Takes tasks in reverse hash order, then AMs, until the request would fit. If the request fits
    /// already, the first container that its application can spare is still taken.
    fn victims_on(&self, rm: &RmState, node: &Node, request: Resource) -> Option<Vec<ContainerInfo>> {
        let mut room = self.unclaimed(node);
        let containers = rm.containers_in_java_order(node);
        let tasks = containers.iter().rev().filter(|held| !held.info.is_am);
        let mut victims: Vec<ContainerInfo> = Vec::new();
        for held in tasks.chain(containers.iter().filter(|held| held.info.is_am)) {
            let app = held.info.id.app();
            if held.kill_at.is_some() || self.apps.get(app).is_none() {
                continue;
            }
            let chosen = victims.iter().filter(|victim| victim.id.app() == app).map(|victim| victim.size).sum();
            if self.can_spare(rm, held, chosen) {
                victims.push(held.info);
                room += held.info.size;
            }
            if request.fits_in(room) {
                return Some(victims);
            }
        }
        None
    }

    /// Whether its application would keep its fair share without it and the `chosen` amount.
    fn can_spare(&self, rm: &RmState, container: &Container, chosen: Resource) -> bool {
        let Some(app) = self.apps.current(container.info.id.attempt) else { return false };
        let leaf = &self.queues[app.queue];
        let left = app.used - app.marked_size - chosen - container.info.size;
        leaf.preemptable
            && container.kill_at.is_none()
            && !container.state.is_final()
            && !leaf.is_below(rm.cluster.total, left, app.share)
            && (!container.info.is_am || self.am_is_preemptable(app))
    }

    fn am_is_preemptable(&self, app: &FairApp) -> bool {
        let settings = &self.settings.preemption;
        *settings.of_ams_in.get(&self.queues[app.queue].path).unwrap_or(&settings.of_ams)
    }
}
