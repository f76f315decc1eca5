//! Reasons against what the scheduler then does, in generated scenarios. None of this needs Java.

use yarnscope_conformance::Case;
use yarnscope_conformance::generate::{Recipe, Scheduler};
use yarnscope_core::{AppId, Event, Input, Journal, NodeHeartbeat, Timer};
use yarnscope_explain::json::waiting_of;
use yarnscope_sim::Simulation;

/// The applications that are given a container or a reservation when every node heartbeats, for longer than any delay.
fn served(sim: &Simulation) -> Vec<AppId> {
    let (mut rm, mut journal) = (sim.rm().clone(), Journal::default());
    let nodes: Vec<_> = rm.nodes().map(|node| node.id).collect();
    for _ in 0..nodes.len() + 3 {
        let beats = nodes.iter().map(|&node| Input::NodeHeartbeat(NodeHeartbeat { node, ..NodeHeartbeat::default() }));
        for input in [Timer::FairUpdate, Timer::SortNodes].map(Input::Tick).into_iter().chain(beats) {
            rm.handle(sim.now(), &input, &mut journal);
        }
    }
    let apps = journal.events.iter().filter_map(|event| match event {
        Event::Allocated { container, .. } | Event::Reserved { container } => Some(container.id.app()),
        _ => None,
    });
    apps.collect()
}

#[test]
fn where_no_limit_is_said_to_be_in_the_way_the_next_heartbeats_serve_it() {
    let (mut unbarred, mut wrong) = (0, Vec::new());
    for scheduler in [Scheduler::Capacity, Scheduler::Fair] {
        for case in Case::generated(0..250, &Recipe { scheduler, ..Recipe::default() }) {
            let mut sim = Simulation::new(case.load(None).unwrap().scenario);
            for time in [8_000, 20_000, 45_000] {
                while sim.step_until(time).is_some() {}
                let is_unbarred =
                    |&app: &AppId| waiting_of(&sim, app).is_some_and(|wait| wait.message.starts_with("No limit"));
                let Some(app) = sim.waiting_apps().find(is_unbarred) else { continue };
                unbarred += 1;
                if !served(&sim).contains(&app) {
                    wrong.push(format!("{} at {time}: {}", case.name, sim.scenario().apps[app.index()].name));
                }
            }
        }
    }
    assert!(unbarred > 50 && wrong.is_empty(), "of {unbarred}: {wrong:#?}");
}
