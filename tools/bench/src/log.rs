//! The inputs of one case, and their replay into the core.

use std::ops::Range;
use std::sync::Arc;

use yarnscope_core::{Config, EndCause, Event, Input, Journal, Millis, ResourceManager};
use yarnscope_sim::Simulation;

use crate::Case;

/// Inputs that are timed together, where the clock is too coarse for one. Few, so that most go uninterrupted.
const BATCH: usize = 128;
/// Of the heartbeats that are sure to change nothing, one in so many is kept.
const IDLE_SAMPLE: u32 = 16;

pub struct Log {
    pub config: Arc<Config>,
    pub inputs: Vec<(Millis, Input)>,
    /// By input: whether it made the ResourceManager record any event.
    pub decides: Vec<bool>,
    /// The opening inputs that only register the nodes, and are not timed.
    pub opening: usize,
    pub allocated: u64,
    pub reserved: u64,
    pub preempted: u64,
}

impl Log {
    pub fn of(case: Case) -> Self {
        let scenario = case.scenario();
        // A large cluster's shares are worked out in an input of their own, after the registrations.
        let (config, opening) = (scenario.config.clone(), scenario.nodes.len() + 1);
        let mut log =
            Self { config, inputs: Vec::new(), decides: Vec::new(), opening, allocated: 0, reserved: 0, preempted: 0 };
        let (mut sim, mut idle) = (Simulation::observing_start(scenario.into(), &mut |_, _| {}), 0);
        let mut needed = sim.heartbeat_skipper().threshold();
        while let Some(step) = sim.step() {
            let needed = std::mem::replace(&mut needed, sim.heartbeat_skipper().threshold());
            let quiet = step.is_quiet();
            let Some(exchange) = step.exchange else { continue };
            if let Input::NodeHeartbeat(beat) = &exchange.input
                && quiet
                && beat.started.len() + beat.completed.len() + beat.vanished.len() == 0
                && sim.heartbeat_skipper().need(beat.node) < needed
            {
                idle += 1;
                if idle % IDLE_SAMPLE != 0 {
                    continue;
                }
            }
            step.events.iter().for_each(|event| log.count(event));
            log.decides.push(!step.events.is_empty());
            log.inputs.push((step.time, exchange.input));
        }
        log
    }

    fn count(&mut self, event: &Event) {
        match event {
            Event::Allocated { .. } => self.allocated += 1,
            Event::Reserved { .. } => self.reserved += 1,
            Event::Ended { cause: EndCause::Preempted, .. } => self.preempted += 1,
            _ => {}
        }
    }

    /// A ResourceManager that has had the opening inputs.
    pub fn start(&self) -> ResourceManager {
        let mut rm = ResourceManager::new(self.config.clone());
        self.play(&mut rm, 0..self.opening, &mut Journal::default());
        rm
    }

    /// Leaves the last input's events in the journal.
    pub fn play(&self, rm: &mut ResourceManager, inputs: Range<usize>, journal: &mut Journal) {
        for (time, input) in &self.inputs[inputs] {
            journal.events.clear();
            std::hint::black_box(rm.handle(*time, input, journal));
        }
    }

    pub fn batch_count(&self) -> usize {
        (self.inputs.len() - self.opening).div_ceil(BATCH)
    }

    pub fn batch(&self, index: usize) -> Range<usize> {
        let start = self.opening + index * BATCH;
        start..self.inputs.len().min(start + BATCH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workload;

    #[test]
    fn a_thinned_log_decides_as_its_run_did() {
        for workload in Workload::ALL {
            let log = Log::of(Case { workload, nodes: 300, queues: 20 });
            let (mut rm, mut journal) = (log.start(), Journal::default());
            for at in log.opening..log.inputs.len() {
                log.play(&mut rm, at..at + 1, &mut journal);
                assert_eq!(!journal.events.is_empty(), log.decides[at], "{workload:?}, input {at}");
            }
            assert!(log.allocated > 100, "{workload:?}");
            assert!(workload != Workload::Saturated || (log.reserved > 0 && log.preempted > 0));
        }
    }
}
