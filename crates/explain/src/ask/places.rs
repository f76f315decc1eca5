//! Questions about a node or a queue.

use std::collections::BTreeMap;

use yarnscope_core::{NodeId, PartitionId, QueueId, Resource};

use super::app::{apps_under, largest};
use super::{reach, section};
use crate::view::Section;
use crate::words::Words;

const MAX_WAITERS: usize = 8;

pub(super) fn about_node(words: Words, id: NodeId) -> Vec<Section> {
    let Some(node) = words.rm.node(id) else {
        return vec![section("Where does it stand?", vec!["It is not part of the cluster.".into()])];
    };
    let manager = words.sim.node_manager(id);
    let (capacity, booked, running) =
        (words.size(node.capacity), words.size(node.booked), words.size(manager.running()));
    let reserved = node.reservation.as_ref().map(|reserved| {
        let (name, size) = (words.app(reserved.info.id.app()), words.size(reserved.info.size));
        format!("It is reserved for {name}, which needs {size}. Nobody else is placed on it meanwhile.")
    });
    let standing = [
        Some(format!("Of its {capacity}, the RM has booked {booked}, and {running} really runs.")),
        (!manager.is_up()).then(|| "It is down, and the RM does not know yet.".into()),
        Some(words.exiting(id)).filter(|exiting| !exiting.is_empty()),
        reserved,
    ];
    let mut held: BTreeMap<_, Resource> = BTreeMap::new();
    for container in node.containers.iter() {
        *held.entry(container.info.id.app()).or_default() += container.info.size;
    }
    let has_room = words.rm.calculator().fits(words.rm.config().minimum_allocation, node.free());
    let unused = match waiters(words, QueueId::ROOT) {
        _ if !has_room => Vec::new(),
        _ if let Some(held) = &node.reservation => {
            vec![format!("{} It is kept for the reservation of {}.", words.room(id), words.app(held.info.id.app()))]
        }
        waiters if waiters.is_empty() => vec![format!("{} Nobody asks for it.", words.room(id))],
        waiters => [words.room(id)].into_iter().chain(waiters).collect(),
    };
    vec![
        section("Where does it stand?", standing.into_iter().flatten().collect()),
        section("Who holds it?", largest(words, held.into_iter().collect(), "")),
        section("Why is its room unused?", unused),
    ]
}

pub(super) fn about_queue(words: Words, queue: QueueId, thorough: bool) -> Vec<Section> {
    let usable = |&partition: &PartitionId| {
        let view = words.rm.queue(queue, partition);
        let default = partition == PartitionId::DEFAULT && !words.rm.partition_total(partition).is_zero();
        default || !(view.guarantee + view.used + view.pending).is_zero()
    };
    let partitions: Vec<_> = words.partitions().filter(usable).collect();
    let standing = partitions.iter().flat_map(|&partition| standing(words, queue, partition));
    let held = apps_under(words, queue).filter_map(|app| Some((app.id, words.attempt(app.id)?.used())));
    let nobody = match words.scenario.is_snapshot() {
        true => "No application waits. If one did before, fetch the replies again while it waits.",
        false => "No application waits.",
    };
    let waiters = waiters(words, queue);
    let mut sections = vec![
        section("Where does it stand?", standing.collect()),
        section("Who holds it?", largest(words, held.collect(), "")),
        section("Who waits?", if waiters.is_empty() { vec![nobody.into()] } else { waiters }),
    ];
    if thorough && words.rm.queue(queue, PartitionId::DEFAULT).leaf {
        sections.extend(partitions.iter().flat_map(|&partition| reach::probe(words, queue, partition)));
    }
    sections
}

fn standing(words: Words, queue: QueueId, partition: PartitionId) -> Vec<String> {
    let view = words.rm.queue(queue, partition);
    let [used, pending, guarantee, maximum] =
        [view.used, view.pending, view.guarantee, view.maximum].map(|amount| words.size(amount));
    let owed = match view.fair {
        Some(fair) => format!("Its fair share is {}, its minimum {guarantee}", words.size(fair.instantaneous)),
        None => format!("Its guarantee is {guarantee}"),
    };
    let place = words.partition(partition);
    let ams = view
        .am_limit
        .map(|limit| format!("Its AMs hold {} of an AM limit of {}.", words.size(view.am_used), words.size(limit)));
    [format!("In {place} it holds {used} and asks for {pending} more. {owed} and its maximum {maximum}.")]
        .into_iter()
        .chain(ams)
        .collect()
}

fn waiters(words: Words, queue: QueueId) -> Vec<String> {
    let asking = apps_under(words, queue)
        .filter(|app| words.attempt(app.id).is_some_and(|attempt| attempt.outstanding().next().is_some()));
    let apps: Vec<_> = asking.map(|app| app.id).collect();
    let lines = apps.iter().take(MAX_WAITERS).filter_map(|&app| {
        let (ask, (why, _)) = (words.attempt(app)?.outstanding().next()?, words.cause_of(app, &words.sim.wait(app)?));
        Some(format!("{} wants {}. {why}", words.app(app), words.size(ask.size)))
    });
    lines.chain((apps.len() > MAX_WAITERS).then(|| format!("{} more are waiting.", apps.len() - MAX_WAITERS))).collect()
}
