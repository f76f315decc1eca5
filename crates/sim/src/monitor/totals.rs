//! Outcomes of a whole run, for comparing two.

use yarnscope_core::{EndCause, Event, Millis, Resource};
use yarnscope_pack::Pack;

use crate::{ReleaseReason, Scenario, Step, WorldEvent};

/// Outcomes up to now. Amounts over time are in unit-seconds, such as MB-seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
pub struct Totals {
    pub containers_allocated: u64,
    /// AMs included.
    pub containers_preempted: u64,
    pub ams_preempted: u64,
    pub launches_failed: u64,
    pub surplus_released: u64,
    /// Used by containers that crashed, were preempted or were lost with their node or attempt.
    pub work_lost: Resource,
    /// Capacity that the RM had not allocated.
    pub idle: Resource,
    /// The part of `idle` during which some application was waiting.
    pub idle_while_waiting: Resource,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct RunningTotals {
    /// The totals up to `as_of`, in unit-milliseconds.
    sums: Totals,
    as_of: Millis,
    anyone_waits: bool,
    pub free: Resource,
    pub live_containers: u64,
    pub reservations: u64,
}

fn accrue(sum: &mut Resource, amount: Resource, time: Millis) {
    for (sum, amount) in sum.0.iter_mut().zip(amount.0).filter(|&(_, amount)| amount > 0) {
        *sum = sum.saturating_add(amount.saturating_mul(time as i64));
    }
}

impl Totals {
    fn count_idle(&mut self, free: Resource, anyone_waits: bool, length: Millis) {
        accrue(&mut self.idle, free, length);
        if anyone_waits {
            accrue(&mut self.idle_while_waiting, free, length);
        }
    }
}

impl RunningTotals {
    pub fn up_to(&self, now: Millis) -> Totals {
        let mut totals = self.sums;
        totals.count_idle(self.free, self.anyone_waits, now - self.as_of);
        for sum in [&mut totals.work_lost, &mut totals.idle, &mut totals.idle_while_waiting] {
            *sum = sum.map(|amount| amount / 1000);
        }
        totals
    }

    pub fn lose_work(&mut self, size: Resource, ran: Millis) {
        accrue(&mut self.sums.work_lost, size, ran);
    }

    pub fn observe(&mut self, scenario: &Scenario, step: &Step, anyone_waits: bool) {
        let moves_free = |event: &Event| !matches!(event, Event::Acquired { .. } | Event::Launched { .. });
        if step.time > self.as_of && (anyone_waits != self.anyone_waits || step.events.iter().any(moves_free)) {
            let length = step.time - std::mem::replace(&mut self.as_of, step.time);
            self.sums.count_idle(self.free, self.anyone_waits, length);
        }
        self.anyone_waits = anyone_waits;
        step.events.iter().for_each(|event| self.count(scenario, event));
        for event in &step.world {
            match event {
                WorldEvent::LaunchFailed { .. } => self.sums.launches_failed += 1,
                WorldEvent::Releasing { reason: ReleaseReason::Surplus, .. } => self.sums.surplus_released += 1,
                _ => {}
            }
        }
    }

    fn count(&mut self, scenario: &Scenario, event: &Event) {
        match *event {
            Event::NodeAdded { node } => self.free += scenario.nodes[node.index()].capacity,
            Event::NodeRemoved { capacity, .. } => self.free -= capacity,
            Event::NodeResized { before, capacity, .. } => self.free += capacity - before,
            Event::Reserved { .. } => self.reservations += 1,
            Event::Unreserved { .. } => self.reservations = self.reservations.saturating_sub(1),
            Event::Allocated { container, from_reservation, .. } => {
                self.free -= container.size;
                self.live_containers += 1;
                self.reservations = self.reservations.saturating_sub(from_reservation.into());
                self.sums.containers_allocated += 1;
            }
            Event::Ended { container, cause, node_freed, .. } => {
                self.free += container.size * u32::from(node_freed);
                self.live_containers -= 1;
                self.sums.containers_preempted += u64::from(cause == EndCause::Preempted);
                self.sums.ams_preempted += u64::from(cause == EndCause::Preempted && container.is_am);
            }
            Event::NodeFreed { container } => self.free += container.size,
            _ => {}
        }
    }
}
