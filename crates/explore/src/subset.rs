//! A scenario without some of its nodes, applications or task groups, with the ids closed up.

use std::ops::Range;

use yarnscope_core::{AppId, NodeId, Place};
use yarnscope_sim::{Action, Arrival, Role, Scenario};

/// The index that `index` has once `gone` is removed.
fn shifted(index: usize, gone: &Range<usize>) -> Option<usize> {
    if index < gone.start { Some(index) } else { index.checked_sub(gone.end).map(|past| gone.start + past) }
}

/// Rewrites an id, and returns false if what it names is gone.
fn follow<Id>(id: &mut Id, index: usize, gone: &Range<usize>, from_index: fn(usize) -> Id) -> bool {
    shifted(index, gone).map(|index| *id = from_index(index)).is_some()
}

pub(crate) fn without_nodes(scenario: &Scenario, gone: Range<usize>) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.nodes.drain(gone.clone());
    let stays = |node: &mut NodeId| follow(node, node.index(), &gone, NodeId::from_index);
    let loosen = |node: &mut Option<NodeId>| _ = node.take_if(|node| !stays(node));
    for app in &mut scenario.apps {
        app.blacklist.retain_mut(|place| if let Place::Node(node) = place { stays(node) } else { true });
        if let Arrival::AtStart { am_node, .. } = &mut app.arrival {
            loosen(am_node);
        }
        loosen(&mut app.am_reserved);
        for group in &mut app.groups {
            group.reserved.retain_mut(stays);
            group.placement.nodes.retain_mut(stays);
            group.placement.strict &= !(group.placement.nodes.is_empty() && group.placement.racks.is_empty());
            group.held.iter_mut().for_each(|held| loosen(&mut held.node));
        }
    }
    scenario.events.retain_mut(|event| match &mut event.action {
        Action::LoseNodes { nodes, .. } | Action::Decommission { nodes, .. } => {
            nodes.retain_mut(stays);
            !nodes.is_empty()
        }
        Action::AddNode(node) => stays(node),
        // A scenario file cannot write this event without its target.
        Action::DropCompletion { app: None, node: Some(node) } => {
            if !stays(node) {
                *node = NodeId::from_index(0);
            }
            true
        }
        Action::EndContainers { node, .. } | Action::DropCompletion { node, .. } => {
            loosen(node);
            true
        }
        _ => true,
    });
    scenario
}

pub(crate) fn without_apps(scenario: &Scenario, gone: Range<usize>) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.apps.drain(gone.clone());
    let stays = |app: &mut AppId| follow(app, app.index(), &gone, AppId::from_index);
    for app in &mut scenario.apps {
        if let Arrival::LaunchedBy(launcher) = &mut app.arrival
            && !stays(launcher)
        {
            app.arrival = Arrival::At(0);
        }
    }
    scenario.events.retain_mut(|event| match &mut event.action {
        Action::KillApp(app)
        | Action::FinishApp(app)
        | Action::EndContainers { app, .. }
        | Action::Flex { app, .. }
        | Action::PauseAm { app, .. }
        | Action::DropCompletion { app: Some(app), .. } => stays(app),
        _ => true,
    });
    scenario
}

pub(crate) fn without_group(scenario: &Scenario, owner: AppId, group: usize) -> Scenario {
    let mut scenario = scenario.clone();
    let groups = &mut scenario.apps[owner.index()].groups;
    groups.remove(group);
    let stays = |other: &mut usize| follow(other, *other, &(group..group + 1), std::convert::identity);
    groups.iter_mut().for_each(|other| other.after.retain_mut(stays));
    scenario.events.retain_mut(|event| match &mut event.action {
        Action::Flex { app, group, .. } | Action::EndContainers { app, role: Role::Group(group), .. }
            if *app == owner =>
        {
            stays(group)
        }
        _ => true,
    });
    scenario
}
