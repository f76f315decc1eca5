//! Puts containers on nodes so that each node holds what it is reported to.
//!
//! The replies give each application's total and each node's, but not which container is where, nor how an
//! application's total is split. So containers are spread out, then exchanged, and at last resized within their
//! applications, until the totals agree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use yarnscope_core::Resource;
use yarnscope_formats::random::Rng;

/// Rounds of exchanges, and the partners that a node tries in each.
const ROUNDS: usize = 6;
const PARTNERS: usize = 24;
/// The most arrangements to try where resizing leaves a node off its load, and the most containers to handle in all.
const MOST_TRIES: usize = 3000;
const MOST_HANDLED: usize = 120_000;

#[derive(Clone, Debug)]
pub(super) struct Container {
    /// Containers with the same owner may trade amounts.
    pub owner: usize,
    pub size: Resource,
    pub node: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Load {
    /// What the node is to hold.
    pub wanted: Resource,
    pub count: Option<i64>,
    /// What the node could hold beyond that.
    pub spare_memory: i64,
}

/// Sets each container's node. There must be a node, if there is a container.
pub(super) fn pack(containers: &mut Vec<Container>, loads: &[Load]) {
    let mut packing = Packing::new(containers, loads);
    packing.distribute();
    for _ in 0..ROUNDS {
        if !packing.exchange() {
            break;
        }
    }
    packing.resize_all();
    packing.rearrange();
    packing.split_the_rest();
}

struct Packing<'a> {
    containers: &'a mut Vec<Container>,
    /// By node: its containers.
    held: Vec<Vec<usize>>,
    /// By node: what it lacks of its load, in amounts and in containers.
    deficits: Vec<(Resource, Option<i64>)>,
    /// The average container, by which amounts of different types are compared.
    unit: Resource,
}

impl<'a> Packing<'a> {
    /// Replies of a busy cluster differ a little. What the applications hold beyond the nodes' loads goes to free room.
    fn new(containers: &'a mut Vec<Container>, loads: &[Load]) -> Self {
        let total: Resource = containers.iter().map(|container| container.size).sum();
        let mut surplus = total.memory() - loads.iter().map(|load| load.wanted.memory()).sum::<i64>();
        let deficits = loads.iter().map(|load| {
            let more = surplus.min(load.spare_memory).max(0);
            surplus -= more;
            (load.wanted + Resource::new(more, 0), load.count)
        });
        let unit = total.map(|amount| (amount / containers.len().max(1) as i64).max(1));
        Self { held: vec![Vec::new(); loads.len()], deficits: deficits.collect(), unit, containers }
    }

    fn put(&mut self, container: usize, node: usize) {
        self.containers[container].node = node;
        self.held[node].push(container);
        self.deficits[node] = add_to_deficit(self.deficits[node], Resource::ZERO - self.containers[container].size, -1);
    }

    fn take(&mut self, container: usize) {
        let Container { node, size, .. } = self.containers[container];
        self.held[node].retain(|&other| other != container);
        self.deficits[node] = add_to_deficit(self.deficits[node], size, 1);
    }

    /// Scarce types first, and the largest container to the node that lacks most.
    fn distribute(&mut self) {
        let scarcest = |size: Resource| (2..size.0.len()).rfind(|&kind| size[kind] > 0).unwrap_or(Resource::MEMORY);
        let mut by_kind: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, container) in self.containers.iter().enumerate() {
            by_kind.entry(Reverse(scarcest(container.size))).or_default().push(index);
        }
        for (Reverse(kind), mut indices) in by_kind {
            indices.sort_by_key(|&index| Reverse(self.containers[index].size[kind]));
            let need =
                |this: &Self, node: usize| (this.deficits[node].0[kind], this.deficits[node].0.memory(), Reverse(node));
            let mut nodes: BinaryHeap<_> = (0..self.held.len()).map(|node| need(self, node)).collect();
            for index in indices {
                let Some((.., Reverse(node))) = nodes.pop() else { return };
                self.put(index, node);
                nodes.push(need(self, node));
            }
        }
    }

    fn mismatch(&self, (amounts, count): (Resource, Option<i64>)) -> f64 {
        let parts = amounts.0.iter().zip(self.unit.0).map(|(&amount, unit)| (amount as f64 / unit as f64).abs());
        parts.sum::<f64>() + count.map_or(0.0, |count| count.abs() as f64 / 4.0)
    }

    /// Returns whether anything moved.
    fn exchange(&mut self) -> bool {
        let mut off: Vec<_> = (0..self.held.len()).filter(|&node| self.mismatch(self.deficits[node]) > 0.0).collect();
        off.sort_by_key(|&node| self.deficits[node].0.memory());
        let mut moved = false;
        for (place, &node) in off.iter().enumerate() {
            // Nodes whose error is the opposite of this node's come first.
            let partners = (0..off.len().min(PARTNERS)).map(|step| off[(2 * off.len() - 1 - place + step) % off.len()]);
            for partner in partners.filter(|&partner| partner != node) {
                while let Some((given, taken)) = self.best_exchange(node, partner) {
                    for (container, to) in [(given, partner), (taken, node)] {
                        container.inspect(|&container| {
                            self.take(container);
                            self.put(container, to);
                        });
                    }
                    moved = true;
                }
            }
        }
        moved
    }

    /// A container of each node, or of one, whose exchange brings both nearest to their loads.
    fn best_exchange(&self, first: usize, second: usize) -> Option<(Option<usize>, Option<usize>)> {
        let mut least = self.mismatch(self.deficits[first]) + self.mismatch(self.deficits[second]) - 1e-6;
        if self.mismatch(self.deficits[first]) == 0.0 || self.mismatch(self.deficits[second]) == 0.0 {
            return None;
        }
        let choices = |node: usize| -> BTreeMap<_, _> {
            let sizes = self.held[node].iter().map(|&index| ((self.containers[index].size, 1), Some(index)));
            sizes.chain([((Resource::ZERO, 0), None)]).collect()
        };
        let (theirs, mut best) = (choices(second), None);
        for ((out, leaving), given) in choices(first) {
            for (&(back, coming), &taken) in &theirs {
                let mismatch = self.mismatch(add_to_deficit(self.deficits[first], out - back, leaving - coming))
                    + self.mismatch(add_to_deficit(self.deficits[second], back - out, coming - leaving));
                if mismatch < least {
                    (least, best) = (mismatch - 1e-9, Some((given, taken)));
                }
            }
        }
        best
    }

    fn resize_all(&mut self) {
        (0..Resource::MAX_TYPES).for_each(|kind| self.resize(kind));
    }

    /// What some nodes hold too much of and others too little.
    fn misplaced(&self) -> f64 {
        let sum = |part: fn(i64) -> i64| self.deficits.iter().map(|(lack, _)| lack.map(part)).sum::<Resource>();
        self.mismatch((sum(|lack| lack.max(0)).componentwise_min(sum(|lack| (-lack).max(0))), None))
    }

    /// Resizing cannot help a node that holds the wrong applications. So a container of a node that misses its load
    /// is swapped with a random other one, and the swap is kept unless resizing then does worse.
    fn rearrange(&mut self) {
        let mut random = Rng::with_seed(0);
        let mut least = self.misplaced();
        for _ in 0..MOST_TRIES.min(MOST_HANDLED / self.containers.len().max(1)) {
            if least == 0.0 {
                break;
            }
            let off: Vec<_> = (0..self.held.len()).filter(|&node| !self.deficits[node].0.is_zero()).collect();
            let node = off[random.index(off.len())];
            let before = (self.containers.clone(), self.held.clone(), self.deficits.clone());
            let other = random.index(self.containers.len());
            let (elsewhere, held) = (self.containers[other].node, &self.held[node]);
            let own = (!held.is_empty()).then(|| held[random.index(held.len())]);
            let lacks_one = self.deficits[node].1.is_none_or(|count| count > 0) && random.bool();
            for (container, to) in
                own.filter(|_| !lacks_one).map(|own| (own, elsewhere)).into_iter().chain([(other, node)])
            {
                self.take(container);
                self.put(container, to);
            }
            self.resize_all();
            match self.misplaced() {
                misplaced if misplaced <= least => least = misplaced,
                _ => (*self.containers, self.held, self.deficits) = before,
            }
        }
    }

    /// Moves one type from nodes that hold too much of it to those that hold too little, by shrinking and growing
    /// containers of the same owner.
    fn resize(&mut self, kind: usize) {
        if self.deficits.iter().all(|(lack, _)| lack[kind] >= 0) {
            return;
        }
        let least = match kind {
            Resource::MEMORY => {
                self.containers.iter().map(|container| container.size.memory()).min().unwrap_or(1).min(1024)
            }
            _ => i64::from(kind == Resource::VCORES),
        };
        let mut owned: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, container) in self.containers.iter().enumerate() {
            owned.entry(container.owner).or_default().push(index);
        }
        let mut lacking = self.deficits.iter().map(|(lack, _)| lack[kind].max(0)).sum::<i64>();
        for node in 0..self.held.len() {
            while self.deficits[node].0[kind] < 0
                && lacking > 0
                && let Some((end, path)) = self.path(node, kind, least, &owned)
            {
                let spare = path.iter().map(|&(shrinks, _)| self.containers[shrinks].size[kind] - least);
                let amount = spare.fold(self.deficits[end].0[kind].min(-self.deficits[node].0[kind]), i64::min);
                for (shrinks, grows) in path {
                    self.containers[shrinks].size[kind] -= amount;
                    self.containers[grows].size[kind] += amount;
                }
                self.deficits[node].0[kind] += amount;
                self.deficits[end].0[kind] -= amount;
                lacking -= amount;
            }
        }
    }

    /// Memory that is still on the wrong node becomes a container of its own. If no node lacks it, the replies differ
    /// by more than the free room, and it is left out.
    fn split_the_rest(&mut self) {
        let mut lacking: Vec<_> = (0..self.held.len()).filter(|&node| self.deficits[node].0.memory() > 0).collect();
        for node in 0..self.held.len() {
            while self.deficits[node].0.memory() < 0
                && let Some(&largest) = self.held[node].iter().max_by_key(|&&index| self.containers[index].size)
            {
                let room = lacking.last().map_or(i64::MAX, |&other| self.deficits[other].0.memory());
                let amount = self.containers[largest].size.memory().min(-self.deficits[node].0.memory()).min(room);
                let mut piece = Container { size: Resource::new(amount, 0), ..self.containers[largest] };
                if amount == self.containers[largest].size.memory() {
                    piece.size = self.containers[largest].size;
                    self.held[node].retain(|&other| other != largest);
                }
                self.containers[largest].size -= piece.size;
                self.deficits[node].0 += piece.size;
                if let Some(&other) = lacking.last() {
                    self.containers.push(piece);
                    self.put(self.containers.len() - 1, other);
                    lacking.pop_if(|_| amount == room);
                }
            }
        }
        self.containers.retain(|container| container.size.memory() > 0);
    }

    /// The nearest node that lacks the type, and the pairs of containers that shrink and grow on the way there.
    fn path(
        &self,
        start: usize,
        kind: usize,
        least: i64,
        owned: &BTreeMap<usize, Vec<usize>>,
    ) -> Option<(usize, Vec<(usize, usize)>)> {
        let (mut reached, mut owners) = (BTreeMap::from([(start, None)]), BTreeSet::new());
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for &shrinks in self.held[node].iter().filter(|&&index| self.containers[index].size[kind] > least) {
                let owner = self.containers[shrinks].owner;
                for &grows in owners.insert(owner).then(|| &owned[&owner]).into_iter().flatten() {
                    let next = self.containers[grows].node;
                    if reached.contains_key(&next) {
                        continue;
                    }
                    reached.insert(next, Some((shrinks, grows)));
                    if self.deficits[next].0[kind] > 0 {
                        let back = |&(shrinks, _): &(usize, usize)| reached[&self.containers[shrinks].node];
                        return Some((next, std::iter::successors(reached[&next], back).collect()));
                    }
                    queue.push_back(next);
                }
            }
        }
        None
    }
}

fn add_to_deficit((amounts, count): (Resource, Option<i64>), by: Resource, containers: i64) -> (Resource, Option<i64>) {
    (amounts + by, count.map(|count| count + containers))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a cluster's totals alone lead to containers that give the same totals, and are as many.
    fn is_rebuilt(seed: u64) -> bool {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut loads = vec![Load { wanted: Resource::ZERO, count: Some(0), spare_memory: 0 }; random.usize(2..8)];
        let mut containers = Vec::new();
        for owner in 0..random.usize(2..6) {
            let sizes = [(); 2].map(|()| Resource::new(1024 * random.i64(1..5), random.i64(1..5)));
            let (count, mut total) = (random.i64(1..8), Resource::ZERO);
            for _ in 0..count {
                let (size, node) = (sizes[random.usize(..2)], random.usize(..loads.len()));
                total += size;
                (loads[node].wanted, loads[node].count) =
                    add_to_deficit((loads[node].wanted, loads[node].count), size, 1);
            }
            let share = |index, total: i64| total / count + i64::from(index < total % count);
            let size = |index| Resource::new(1024 * share(index, total.memory() / 1024), share(index, total.vcores()));
            containers.extend((0..count).map(|index| Container { owner, size: size(index), node: 0 }));
        }
        let count = containers.len();
        pack(&mut containers, &loads);
        let held = |node| containers.iter().filter(|held| held.node == node).map(|held| held.size).sum::<Resource>();
        containers.len() == count && loads.iter().enumerate().all(|(node, load)| held(node) == load.wanted)
    }

    #[test]
    fn nodes_hold_exactly_what_they_report() {
        let missed: Vec<_> = (0..200).filter(|&seed| !is_rebuilt(seed)).collect();
        assert_eq!(missed, [0; 0]);
    }
}
