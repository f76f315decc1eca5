//! The nodes in the order of their heartbeats, with a way past those that have nothing to do.

use std::sync::Arc;

use yarnscope_core::{Attention, Millis, NodeId};

use crate::Scenario;
use crate::agenda::{Due, Job};
use crate::jitter::{Draw, jitter};

const MOST_LISTED_TIMES: Millis = 5000;
const LEVELS: [Attention; 4] = [Attention::Full, Attention::Open, Attention::Reserved, Attention::Orders];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Roll {
    interval: Millis,
    /// Sorted. Each node with its time in a round, from 1 to `interval`.
    slots: Arc<[(Millis, NodeId)]>,
    slot_of: Arc<[u32]>,
    /// For the first times in a round, how many slots are earlier.
    earlier: Arc<[u32]>,
    /// For each level, a bit for each slot whose node is up and needs at least that attention.
    at_least: [Vec<u64>; LEVELS.len()],
    /// Every heartbeat before this slot of the round that starts at this time is past.
    cursor: (Millis, usize),
}

yarnscope_core::pack_by_copy!(Roll);

/// A heartbeat that is to come.
#[derive(Clone, Copy)]
pub(crate) struct Beat {
    pub time: Millis,
    pub node: NodeId,
    round: Millis,
    slot: usize,
}

impl Beat {
    /// Whether it comes before another job or, if there is none, by the end of the instant `limit`.
    pub fn precedes(self, other: Option<Due>, limit: Millis) -> bool {
        other.map_or(self.time <= limit, |(time, job)| {
            self.time < time || (self.time == time && Job::NodeHeartbeat(self.node) < job)
        })
    }
}

impl Roll {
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
        let at_least = LEVELS.map(|_| vec![0; slots.len().div_ceil(64)]);
        let earlier =
            (0..=interval.min(MOST_LISTED_TIMES) + 1).map(|time| count_earlier(&slots, time) as u32).collect();
        Self { interval, earlier, slots: slots.into(), slot_of: slot_of.into(), at_least, cursor: (0, 0) }
    }

    /// `None` for a node that sends no heartbeats.
    pub fn set(&mut self, node: NodeId, attention: Option<Attention>) {
        let slot = self.slot_of[node.index()] as usize;
        for (bits, level) in self.at_least.iter_mut().zip(LEVELS) {
            let word = &mut bits[slot / 64];
            *word = *word & !(1 << (slot % 64)) | u64::from(attention >= Some(level)) << (slot % 64);
        }
    }

    pub fn attention(&self, beat: Beat) -> Attention {
        let reached = self.at_least.iter().filter(|bits| bits[beat.slot / 64] >> (beat.slot % 64) & 1 == 1);
        LEVELS[reached.count() - 1]
    }

    /// The next heartbeat of a node that needs at least this attention.
    #[inline]
    pub fn next(&self, needed: Attention) -> Option<Beat> {
        let (bits, (round, slot)) = (&self.at_least[needed as usize], self.cursor);
        let (round, slot) = match first_set(bits, slot) {
            Some(slot) => (round, slot),
            None => (round + self.interval, first_set(bits, 0)?),
        };
        let (offset, node) = self.slots[slot];
        Some(Beat { time: round + offset, node, round, slot })
    }

    pub fn pass_beat(&mut self, beat: Beat) {
        self.cursor = (beat.round, beat.slot + 1);
    }

    /// Moves past every heartbeat up to and including `due`.
    pub fn pass(&mut self, due: Due) {
        let (time, job) = due;
        if let Job::NodeHeartbeat(node) = job {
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
        let offset = time - round + Millis::from(job > Job::NodeHeartbeat(NodeId(0)));
        let listed = self.earlier.get(offset.min(MOST_LISTED_TIMES + 2) as usize);
        let slot = listed.map_or_else(|| count_earlier(&self.slots, offset), |&slot| slot as usize);
        self.cursor = self.cursor.max((round, slot));
    }

    /// When the node's turn last came before `time`, or zero.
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
