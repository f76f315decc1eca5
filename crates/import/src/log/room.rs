//! Whether a container came because room was made for it, which shows that it had been waited for.

use std::collections::BTreeMap;

use yarnscope_core::{Millis, Resource};
use yarnscope_log::History;
use yarnscope_log::history::{Container, Edge, NEVER, edges};

/// From room being made, or an ask, until the allocation: a heartbeat of the node, and one of the AM.
pub(super) const REACTION: Millis = 2500;
/// A scheduler that places one container at each heartbeat takes this long to fill a cluster again.
const REFILL: Millis = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Room {
    /// It had lain idle.
    Spare,
    /// Its user or its queue had held about as much as they ever do, as at a limit.
    AtLimit,
    /// Its node or the cluster had been full.
    Full,
}

/// What a user, a queue, a node or the cluster holds.
#[derive(Clone, Copy, Default)]
struct Holder {
    used: Resource,
    peak: Resource,
    /// When it last gave something up, with what it had held until then.
    releases: [(Millis, Resource); 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Cluster,
    Node(u32),
    Queue(u32),
    User(u32, u32),
}

fn scopes(history: &History, container: &Container) -> impl Iterator<Item = Scope> {
    let app = history.app(container.app);
    let queue = app.queue.at(container.allocated).copied();
    let user = queue.zip(app.user).map(|(queue, user)| Scope::User(queue, user));
    [Some(Scope::Cluster), container.node.map(Scope::Node), queue.map(Scope::Queue), user].into_iter().flatten()
}

/// By container: the room just before it came.
pub(super) fn room_before_each(history: &History) -> Vec<Room> {
    let edges = edges(history.containers.iter().map(|container| container.allocated..container.freed));
    let size = |edge: &Edge| history.size(history.container(edge.index)).unwrap_or_default();
    let mut holders = BTreeMap::<Scope, Holder>::new();
    for edge in &edges {
        for scope in scopes(history, history.container(edge.index)) {
            let holder = holders.entry(scope).or_default();
            holder.used = if edge.is_start { holder.used + size(edge) } else { holder.used - size(edge) };
            holder.peak = holder.peak.componentwise_max(holder.used);
        }
    }
    holders.values_mut().for_each(|holder| holder.used = Resource::ZERO);
    let total = history.moment(NEVER - 1).total.unwrap_or_default();
    let mut rooms = vec![Room::Spare; history.containers.len()];
    for edge in &edges {
        let (now, size) = (history.time(edge.step), size(edge));
        for scope in scopes(history, history.container(edge.index)) {
            let holder = holders.entry(scope).or_default();
            let (memory, room) = match scope {
                Scope::Cluster => (REFILL, Room::Full),
                Scope::Node(_) => (REACTION, Room::Full),
                Scope::Queue(_) | Scope::User(..) => (REACTION, Room::AtLimit),
            };
            if !edge.is_start {
                holder.release(now, size, memory);
                continue;
            }
            let bound = match scope {
                Scope::Cluster => total.map(|amount| amount * 3 / 4),
                Scope::Node(node) => history.nodes[node as usize].capacity.at(edge.step).copied().unwrap_or_default(),
                Scope::Queue(_) | Scope::User(..) => holder.peak.map(|amount| amount * 9 / 10),
            };
            let recent = holder.releases.iter().filter(|&&(time, _)| time + memory >= now);
            let lacked = |held: Resource| {
                (0..Resource::MAX_TYPES).any(|kind| size[kind] > 0 && held[kind] + size[kind] > bound[kind])
            };
            if recent.into_iter().any(|&(_, held)| lacked(held)) {
                rooms[edge.index as usize] = rooms[edge.index as usize].max(room);
            }
            holder.used += size;
        }
    }
    rooms
}

impl Holder {
    /// Keeps the latest release, and the fullest of those that are still remembered.
    fn release(&mut self, now: Millis, size: Resource, memory: Millis) {
        let [fullest, latest] = &mut self.releases;
        *latest = (now, self.used);
        if fullest.0 + memory < now || self.used >= fullest.1 {
            *fullest = *latest;
        }
        self.used -= size;
    }
}
