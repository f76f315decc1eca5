//! The nodes in the order of their heartbeats, indexed by [`HeartbeatNeed`] so that idle ones cost nothing.

use std::sync::Arc;

use yarnscope_core::{HeartbeatNeed, Millis, NodeId};

use crate::Scenario;
use crate::event_queue::{Due, Scheduled};
use crate::jitter::{Draw, jitter};

const MOST_LISTED_TIMES: Millis = 5000;
const LEVELS: usize = HeartbeatNeed::Orders as usize + 1;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HeartbeatSchedule {
    interval: Millis,
    /// Each node with its time in a round, from 1 to `interval`, sorted.
    slots: Arc<[(Millis, NodeId)]>,
    slot_of: Arc<[u32]>,
    /// For the first times in a round, how many slots are earlier.
    earlier: Arc<[u32]>,
    /// For each level of need, a bit for each slot whose node is up and has at least that need.
    at_least: [Vec<u64>; LEVELS],
    /// Each slot's need; `None` if its node is down.
    need: Vec<Option<HeartbeatNeed>>,
    /// Every heartbeat before this slot of the round that starts at this time is past.
    cursor: (Millis, usize),
}

yarnscope_pack::pack_by_copy!(HeartbeatSchedule);

/// A heartbeat that is to come.
#[derive(Clone, Copy)]
pub(crate) struct Heartbeat {
    pub time: Millis,
    pub node: NodeId,
    pub need: HeartbeatNeed,
    round: Millis,
    slot: usize,
}

impl Heartbeat {
    /// Whether it comes before another item or, if there is none, by the end of the instant `limit`.
    pub fn precedes(self, other: Option<Due>, limit: Millis) -> bool {
        other.map_or(self.time <= limit, |(time, item)| {
            self.time < time || (self.time == time && Scheduled::NodeHeartbeat(self.node) < item)
        })
    }
}

impl HeartbeatSchedule {
    pub fn new(scenario: &Scenario) -> Self {
        let interval = scenario.config.liveness.node_heartbeat_interval;
        let offset = |name| interval - jitter(scenario.seed, Draw::NodePhase(name), interval);
        let nodes = scenario.nodes.iter().enumerate();
        let mut slots: Vec<_> = nodes.map(|(index, node)| (offset(&node.name), NodeId::from_index(index))).collect();
        slots.sort_unstable();
        let mut slot_of = vec![0; slots.len()];
        for (slot, (_, node)) in (0..).zip(&slots) {
            slot_of[node.index()] = slot;
        }
        let at_least = std::array::from_fn(|_| vec![0; slots.len().div_ceil(64)]);
        let earlier =
            (0..=interval.min(MOST_LISTED_TIMES) + 1).map(|time| count_earlier(&slots, time) as u32).collect();
        Self {
            interval,
            earlier,
            need: vec![None; slots.len()],
            slots: slots.into(),
            slot_of: slot_of.into(),
            at_least,
            cursor: (0, 0),
        }
    }

    /// `None` for a node that sends no heartbeats.
    pub fn set(&mut self, node: NodeId, need: Option<HeartbeatNeed>) {
        let slot = self.slot_of[node.index()] as usize;
        let reached = |need: Option<HeartbeatNeed>| need.map_or(0, |level| level as usize + 1);
        let (old, new) = (reached(std::mem::replace(&mut self.need[slot], need)), reached(need));
        self.at_least[old.min(new)..old.max(new)].iter_mut().for_each(|bits| bits[slot / 64] ^= 1 << (slot % 64));
    }

    pub fn any_needs(&self, need: HeartbeatNeed) -> bool {
        self.at_least[need as usize].iter().any(|&word| word != 0)
    }

    /// The next heartbeat of a node that has at least this need. It may miss one that is later than `by`.
    #[inline]
    pub fn next(&self, needed: HeartbeatNeed, by: Millis) -> Option<Heartbeat> {
        let (bits, (round, slot)) = (&self.at_least[needed as usize], self.cursor);
        let end =
            self.listed_earlier(by.saturating_sub(round).saturating_add(1)).map_or(bits.len(), |end| end.div_ceil(64));
        let (round, slot) = match first_set(&bits[..end], slot) {
            Some(slot) => (round, slot),
            None if by <= round + self.interval => return None,
            None => (round + self.interval, first_set(bits, 0)?),
        };
        let (offset, node) = self.slots[slot];
        Some(Heartbeat { time: round + offset, node, need: self.need[slot]?, round, slot })
    }

    #[inline]
    fn listed_earlier(&self, offset: Millis) -> Option<usize> {
        self.earlier.get(usize::try_from(offset).ok()?).map(|&count| count as usize)
    }

    pub fn pass_heartbeat(&mut self, heartbeat: Heartbeat) {
        self.cursor = (heartbeat.round, heartbeat.slot + 1);
    }

    /// Moves past every heartbeat up to and including `due`.
    pub fn pass(&mut self, due: Due) {
        let (time, item) = due;
        if let Scheduled::NodeHeartbeat(node) = item {
            let slot = self.slot_of[node.index()] as usize;
            self.cursor = self.cursor.max((time - self.slots[slot].0, slot + 1));
            return;
        }
        let mut round = self.cursor.0;
        if time <= round && round > 0 {
            return;
        }
        if time > round + self.interval {
            round = (time - 1) / self.interval * self.interval;
        }
        let offset = time - round + Millis::from(item > Scheduled::NodeHeartbeat(NodeId(0)));
        let slot = self.listed_earlier(offset).unwrap_or_else(|| count_earlier(&self.slots, offset));
        self.cursor = self.cursor.max((round, slot));
    }

    /// As [`last_turn`](Self::last_turn), but a heartbeat at `now` counts if it is past.
    pub fn last_past_turn(&self, node: NodeId, now: Millis) -> Millis {
        let (slot, next) = (self.slot_of[node.index()] as usize, self.last_turn(node, now + 1));
        let is_past = next > 0 && (next - self.slots[slot].0, slot) < self.cursor;
        if is_past { next } else { self.last_turn(node, now) }
    }

    /// When the node's heartbeat was last due before `time`, or zero.
    pub fn last_turn(&self, node: NodeId, time: Millis) -> Millis {
        let (offset, _) = self.slots[self.slot_of[node.index()] as usize];
        time.checked_sub(offset + 1).map_or(0, |since| offset + since - since % self.interval)
    }
}

fn first_set(bits: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut word = bits.get(index)? & (u64::MAX << (from % 64));
    while word == 0 {
        index += 1;
        word = *bits.get(index)?;
    }
    Some(index * 64 + word.trailing_zeros() as usize)
}

fn count_earlier(slots: &[(Millis, NodeId)], time: Millis) -> usize {
    slots.partition_point(|&(offset, _)| offset < time)
}
