//! Questions about a node or a queue.

use std::collections::BTreeMap;

use yarnscope_core::{NodeId, PartitionId, QueueId, Resource};
use yarnscope_view::Section;

use super::app::{apps_under, largest};
use super::{queue_reach, section};
use crate::describe::Describer;

const MAX_WAITERS: usize = 8;

pub fn about_node(describer: Describer, id: NodeId) -> Vec<Section> {
    let Some(node) = describer.rm.node(id) else {
        return vec![section("Where does it stand?", vec!["It is not part of the cluster.".into()])];
    };
    let manager = describer.sim.node_manager(id);
    let (capacity, booked, running) =
        (describer.size(node.capacity), describer.size(node.allocated), describer.size(manager.running()));
    let reserved = node.reservation.as_ref().map(|reserved| {
        let (name, size) = (describer.app(reserved.info.id.app()), describer.size(reserved.info.size));
        format!("It is reserved for {name}, which needs {size}. Nobody else is placed on it meanwhile.")
    });
    let standing = [
        Some(format!("Of its {capacity}, the RM has booked {booked}, and {running} really runs.")),
        (!manager.is_up()).then(|| "It is down, and the RM does not know yet.".into()),
        Some(describer.exiting(id)).filter(|exiting| !exiting.is_empty()),
        reserved,
    ];
    let mut held: BTreeMap<_, Resource> = BTreeMap::new();
    for container in node.containers.iter() {
        *held.entry(container.info.id.app()).or_default() += container.info.size;
    }
    let has_room = describer.rm.calculator().fits(describer.rm.config().minimum_allocation, node.free());
    let unused = match waiters(describer, QueueId::ROOT) {
        _ if !has_room => Vec::new(),
        _ if let Some(held) = &node.reservation => {
            vec![format!(
                "{} It is kept for the reservation of {}.",
                describer.room(id),
                describer.app(held.info.id.app())
            )]
        }
        waiters if waiters.is_empty() => vec![format!("{} Nobody asks for it.", describer.room(id))],
        waiters => [describer.room(id)].into_iter().chain(waiters).collect(),
    };
    vec![
        section("Where does it stand?", standing.into_iter().flatten().collect()),
        section("Who holds it?", largest(describer, held.into_iter().collect(), "")),
        section("Why is its room unused?", unused),
    ]
}

pub fn about_queue(describer: Describer, queue: QueueId, thorough: bool) -> Vec<Section> {
    let usable = |&partition: &PartitionId| {
        let view = describer.rm.queue(queue, partition);
        let default = partition == PartitionId::DEFAULT && !describer.rm.partition_total(partition).is_zero();
        default || !(view.guarantee + view.used + view.pending).is_zero()
    };
    let partitions: Vec<_> = describer.partitions().filter(usable).collect();
    let standing = partitions.iter().flat_map(|&partition| standing(describer, queue, partition));
    let held = apps_under(describer, queue).filter_map(|app| Some((app.id, describer.attempt(app.id)?.used())));
    let nobody = match describer.scenario.is_snapshot() {
        true => "No application waits. If one did before, fetch the replies again while it waits.",
        false => "No application waits.",
    };
    let waiters = waiters(describer, queue);
    let mut sections = vec![
        section("Where does it stand?", standing.collect()),
        section("Who holds it?", largest(describer, held.collect(), "")),
        section("Who waits?", if waiters.is_empty() { vec![nobody.into()] } else { waiters }),
    ];
    if thorough && describer.rm.queue(queue, PartitionId::DEFAULT).leaf {
        sections.extend(partitions.iter().flat_map(|&partition| queue_reach::probe(describer, queue, partition)));
    }
    sections
}

fn standing(describer: Describer, queue: QueueId, partition: PartitionId) -> Vec<String> {
    let view = describer.rm.queue(queue, partition);
    let [used, pending, guarantee, maximum] =
        [view.used, view.pending, view.guarantee, view.maximum].map(|amount| describer.size(amount));
    let owed = match view.fair {
        Some(fair) => format!("Its fair share is {}, its minimum {guarantee}", describer.size(fair.instantaneous)),
        None => format!("Its guarantee is {guarantee}"),
    };
    let place = describer.partition(partition);
    let ams = view.am_limit.map(|limit| {
        format!("Its AMs hold {} of an AM limit of {}.", describer.size(view.am_used), describer.size(limit))
    });
    [format!("In {place} it holds {used} and asks for {pending} more. {owed} and its maximum {maximum}.")]
        .into_iter()
        .chain(ams)
        .collect()
}

fn waiters(describer: Describer, queue: QueueId) -> Vec<String> {
    let asking = apps_under(describer, queue)
        .filter(|app| describer.attempt(app.id).is_some_and(|attempt| attempt.outstanding().next().is_some()));
    let apps: Vec<_> = asking.map(|app| app.id).collect();
    let lines = apps.iter().take(MAX_WAITERS).filter_map(|&app| {
        let (ask, (why, _)) =
            (describer.attempt(app)?.outstanding().next()?, describer.cause_of(app, &describer.sim.wait(app)?));
        Some(format!("{} wants {}. {why}", describer.app(app), describer.size(ask.size)))
    });
    lines.chain((apps.len() > MAX_WAITERS).then(|| format!("{} more are waiting.", apps.len() - MAX_WAITERS))).collect()
}
