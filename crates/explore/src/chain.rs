//! The few steps that led to a violation, in the player's own words.

use std::ops::ControlFlow;

use yarnscope_core::{AppId, Millis, NodeId};
use yarnscope_formats::{Loaded, Options};
use yarnscope_player::Run;
use yarnscope_sim::{Breach, Violation};
use yarnscope_view::units::clock;
use yarnscope_view::{Granularity, Step, StepKind};

const MOST_LINKS: usize = 5;

/// The last steps before the violation that concern its applications or node, or that disturbed
/// the cluster. The violation's own step ends the list.
pub(crate) fn chain(loaded: Loaded, violation: &Violation) -> Vec<(Millis, String)> {
    let mut run = Run::new(loaded, Options::default());
    run.finish();
    let own_step = run.overview().violations.into_iter().find(|told| {
        (told.time_ms, told.invariant.as_str(), told.cause.as_str())
            == (violation.time, violation.invariant(), violation.cause.into_str())
    });
    let Some(last) = own_step.map(|told| told.step) else { return Vec::new() };
    let (apps, node) = parties(&violation.breach);
    let bears = |step: &Step| {
        use StepKind::*;
        let on_node = node.is_none_or(|node| step.node.is_none_or(|other| other == node.0));
        let own = apps.iter().any(|app| step.app == Some(app.0));
        match step.kind {
            Kill | Fail | Node | Refresh => true,
            Reserve => on_node,
            Preempt => on_node && (node.is_some() || own),
            Ask | Wait => on_node && own,
            Submit => node.is_none() && own,
            // A wait is explained by what did not happen, a fault on a node by the comings and goings there.
            Release | Allocate => node.is_some() && on_node,
            Acquire => node.is_some() && on_node && own,
            _ => step.number == last,
        }
    };
    let mut links = Vec::new();
    run.each_step(0, (Granularity::Message, None), last + 1, &mut |step| {
        if bears(&step) {
            links.push((step.time_ms, step.headline));
        }
        ControlFlow::Continue(())
    });
    links.split_off(links.len().saturating_sub(MOST_LINKS))
}

/// The lines of a YAML block scalar, in which nothing needs quoting.
pub(crate) fn as_block(chain: &[(Millis, String)], indent: &str) -> String {
    let causes = chain.split_last().map_or(chain, |(_violation, causes)| causes);
    let line = |(time, headline): &(Millis, String)| {
        let plain = headline.replace(|c: char| c.is_control(), " ");
        format!("{indent}{} {}.\n", clock(*time), plain.trim_end_matches('.'))
    };
    format!("{indent}How it came to this:\n{}", causes.iter().map(line).collect::<String>())
}

fn parties(breach: &Breach) -> (Vec<AppId>, Option<NodeId>) {
    match *breach {
        Breach::NodeOvercommitted { node, culprit, .. } => {
            (culprit.iter().map(|culprit| culprit.id.app()).collect(), Some(node))
        }
        Breach::ResourceLeaked { container }
        | Breach::RequestLost { container }
        | Breach::DeadContainerDelivered { container } => (vec![container.id.app()], Some(container.node)),
        Breach::DemandInflated { app, .. }
        | Breach::StarvedDespiteRoom { app, .. }
        | Breach::SchedulerStuck { app, .. } => (vec![app], None),
        Breach::Deadlocked { ref apps, .. } => (apps.clone(), None),
        _ => (Vec::new(), None),
    }
}
