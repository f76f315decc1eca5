//! Events are found again by a replay without the reasoning, which must take the same steps.

use std::ops::ControlFlow;

use yarnscope_formats::Options;
use yarnscope_sim::Simulation;

use crate::run_with;

/// Large tasks that wait beside nodes too small for them, while small ones come and go in another queue.
fn crowded(seed: u64) -> String {
    let (large, small) = (2 + seed % 3, 1 + seed / 3 % 3);
    format!(
        "queues: {{a: {{capacity: 50, user-limit-factor: 2}}, b: {{capacity: 50, user-limit-factor: 0.1}}}}
nodes: [{{name: large, count: 2, memory: 8GB}}, {{name: small, count: {small}, memory: {}GB}}]
apps:
  - {{name: big, queue: a, tasks: [{{count: {large}, memory: {}GB}}]}}
  - {{name: small, queue: b, at: {}s, tasks: [{{count: 30, duration: {}s}}]}}",
        3 + seed / 9 % 3,
        6 + seed / 27 % 2,
        seed % 7,
        2 + seed % 5
    )
}

#[test]
fn the_reasoning_changes_the_number_of_no_step() {
    for seed in 0..54 {
        let scenario =
            run_with(&crowded(seed), Options { until: Some(120_000), ..Options::default() }).loaded().scenario.clone();
        let [explained, replayed] = [true, false].map(|explain| {
            let mut simulation = Simulation::new(scenario.clone());
            simulation.set_explain(explain);
            std::iter::from_fn(|| simulation.step()).map(|step| step.time).collect::<Vec<_>>()
        });
        assert_eq!(explained, replayed, "seed {seed}");
    }
}

#[test]
fn events_are_in_order_and_a_shorter_run_gives_the_first_of_them() {
    for seed in 0..54 {
        let [short, long] = [40_000, 120_000].map(|until| {
            let (mut run, mut events) =
                (run_with(&crowded(seed), Options { until: Some(until), ..Options::default() }), Vec::new());
            run.each_event(0, u64::MAX, &mut |event| {
                events.push(event);
                ControlFlow::Continue(())
            });
            events
        });
        assert!(long.is_sorted_by_key(|event| event.time_ms), "seed {seed}");
        assert!(short.len() > 20 && long.starts_with(&short), "seed {seed}");
    }
}
