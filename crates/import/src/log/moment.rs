//! The cluster at one moment of a log, as a snapshot.

use std::collections::BTreeMap;

use yarnscope_core::{Resource, Stage};
use yarnscope_log::history::{Container, Presence, Step, WaitKind};
use yarnscope_log::{AppState, History, Scheduler};

use super::waves::is_master;
use super::{Derived, app_entry, label, size};
use crate::{Start, TaskGroupEntry};

/// What stands in the way of one more container?
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub app: u32,
    /// A task's container of the size and label in question. `None` asks about the AM.
    pub like: Option<&'a Container>,
}

pub(super) fn derive(history: &History, step: Step, question: Option<Question>) -> Derived {
    let (mut derived, moment) = (Derived { is_moment: true, ..Derived::new(history) }, history.moment(step));
    derived.add_nodes(history, step, step);
    let node_name = |node: u32| {
        let own = &moment.nodes[node as usize];
        let is_listed = own.capacity.is_some() && !matches!(own.presence, None | Some(Presence::Removed(_)));
        is_listed.then(|| history.nodes[node as usize].name.clone())
    };
    let mut held = BTreeMap::<u32, Vec<&Container>>::new();
    moment.live().for_each(|container| held.entry(container.app).or_default().push(container));
    for (number, app, _) in moment.live_apps().filter(|(_, app, _)| app.ended > step && question.is_some()) {
        let held = held.remove(&number).unwrap_or_default();
        let stage = match (app.state_at(step), app.wait_at(step).map(|wait| wait.kind)) {
            (_, Some(WaitKind::NotActivated)) => Stage::Inactive,
            (_, Some(WaitKind::ForAm)) if history.scheduler == Some(Scheduler::Capacity) => Stage::Activated,
            (_, Some(WaitKind::ForAm | WaitKind::OverParallelLimit)) => Stage::Submitted,
            (Some(AppState::Accepted), _) if held.is_empty() => Stage::Submitted,
            (Some(AppState::Accepted), _) => Stage::Launched,
            _ => Stage::Registered,
        };
        let Some(mut entry) = app_entry(history, app, step, Start::Present(stage)) else { continue };
        let mut groups = BTreeMap::<(Resource, Option<u32>, bool), TaskGroupEntry>::new();
        for container in held {
            let node = container.node.and_then(node_name);
            if is_master(app, container) {
                entry.am_node = node;
            } else if let Some(size) = history.size(container) {
                groups.entry((size, container.label, node.is_some())).or_default().hold(node);
            }
        }
        let reservations = moment.nodes.iter().zip(0..).filter_map(|(own, node)| Some((own.reservation?, node)));
        for (reservation, node) in reservations.filter(|(reservation, _)| reservation.app == number) {
            match history.reserved_size(reservation).filter(|_| stage == Stage::Registered) {
                Some(size) => {
                    let group = groups.entry((size, history.nodes[node as usize].label, true)).or_default();
                    group.reserved.extend(node_name(node));
                    group.count += 1;
                }
                None if stage < Stage::Launched => entry.am_reserved = node_name(node),
                None => {}
            }
        }
        let asked = question.filter(|question| question.app == number).and_then(|question| question.like);
        if let Some((container, size)) = asked.and_then(|container| Some((container, history.size(container)?))) {
            let group = groups.entry((size, container.label, true)).or_default();
            group.count += i64::from(group.reserved.is_empty());
        }
        let group = |((amounts, own_label, _), group)| TaskGroupEntry {
            size: size(history, amounts),
            label: label(history, own_label).or(entry.label.as_ref().map(|_| String::new())),
            ..group
        };
        entry.groups = groups.into_iter().map(group).collect();
        derived.apps.push(entry);
    }
    derived
}
