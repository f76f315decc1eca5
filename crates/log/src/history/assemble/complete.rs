//! What can be settled only once the whole log is known.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{Millis, Resource};

use super::Assembler;
use crate::AppState;
use crate::history::{
    App, BEFORE, Change, ContainerChange, Ending, History, NEVER, Presence, Queue, SpanIndex, Step, Wait, WaitKind,
    edges,
};

/// If a killed container's exit is not reported within this time, the line is taken to be missing.
const LONGEST_EXIT: Millis = 120_000;

impl Assembler<'_> {
    pub(super) fn complete(mut self) -> History {
        self.name_nodes();
        self.name_queues();
        self.end_containers();
        self.account_for_nodes();
        let mut history = self.history;
        history.size_reservations();
        for number in 0..history.apps.len() {
            let mut app = std::mem::take(&mut history.apps[number]);
            app.containers.sort_by_key(|&container| history.container(container).allocated);
            for &reservation in &app.reservations {
                let reservation = &mut history.reservations[reservation as usize];
                reservation.to = if reservation.to == NEVER { app.ended } else { reservation.to };
            }
            history.give_first_state(&mut app);
            app.waits = history.waits_of(&app, self.logs_activation);
            history.apps[number] = app;
        }
        // The scheduler takes an application's containers just after its end.
        let last_step = |app: &App| history.containers_of(app).map(|own| own.ended).fold(app.ended, Step::max);
        history.live_apps = SpanIndex::new(history.apps.iter().map(|app| app.appeared..last_step(app)));
        history.booked_containers = SpanIndex::new(history.containers.iter().map(|own| own.allocated..own.freed));
        history.open_reservations = SpanIndex::new(history.reservations.iter().map(|own| own.from..own.to));
        history
    }

    fn name_nodes(&mut self) {
        let mut ports = BTreeMap::<_, u32>::new();
        self.facts.nodes.iter().for_each(|(host, _)| *ports.entry(host).or_default() += 1);
        for ((host, port), node) in self.facts.nodes.iter().zip(&mut self.history.nodes) {
            let name = self.facts.hosts.get(*host as usize).map_or("", String::as_str);
            node.label = self.host_labels.get(*host as usize).copied().flatten();
            node.name = if ports[host] > 1 { format!("{name}:{port}") } else { name.to_owned() };
        }
    }

    /// A short name stands for the one path that ends in it, if there is just one.
    fn name_queues(&mut self) {
        let names = &self.facts.queues;
        let placed = self.history.apps.iter().flat_map(|app| app.queue.changes()).map(|&(_, queue)| queue as usize);
        let used: BTreeSet<usize> =
            placed.chain((0..names.len()).filter(|&queue| self.shares[queue].is_some())).collect();
        let mut by_leaf = BTreeMap::<&str, Vec<&str>>::new();
        for path in used.iter().map(|&queue| &names[queue]).filter(|name| name.starts_with("root.")) {
            by_leaf.entry(path.rsplit('.').next().unwrap_or(path)).or_default().push(path);
        }
        let path_of = |queue: usize| match by_leaf.get(&*names[queue]).map(Vec::as_slice) {
            Some(&[only]) => only,
            _ => &names[queue],
        };
        let mut paths: Vec<&str> = used.iter().copied().map(path_of).collect();
        for (app, &queue) in
            self.history.apps.iter_mut().zip(&self.named_queues).filter(|(app, _)| app.queue.last().is_none())
        {
            let Some(queue) = queue else { continue };
            // One that was never taken in may name a queue that does not exist.
            if app.attempts.is_empty() && app.appeared != BEFORE {
                app.refused_queue = Some(path_of(queue as usize).into());
            } else {
                app.queue.set(BEFORE, queue);
                paths.push(path_of(queue as usize));
            }
        }
        // Sorted by parts, a parent comes just before its children.
        let with_parents = paths
            .into_iter()
            .flat_map(|path| path.match_indices('.').map(|(end, _)| &path[..end]).take(64).chain([path]));
        let tree: BTreeSet<Vec<&str>> =
            with_parents.filter(|&path| path != "root").map(|path| path.split('.').collect()).collect();
        let numbers: BTreeMap<String, u32> = tree.iter().map(|parts| parts.join(".")).zip(0..).collect();
        let mut queues: Vec<Queue> = Vec::new();
        for path in tree.iter().map(|parts| parts.join(".")) {
            let parent = path.rsplit_once('.').and_then(|(parent, _)| numbers.get(parent)).copied();
            parent.into_iter().for_each(|parent| queues[parent as usize].is_leaf = false);
            queues.push(Queue { path, parent, is_leaf: true, ..Queue::default() });
        }
        for (queue, shares) in self.shares.iter_mut().enumerate().filter_map(|(queue, own)| Some((queue, own.take()?)))
        {
            if let Some(&number) = numbers.get(path_of(queue)).filter(|_| shares.last().is_some()) {
                queues[number as usize].shares = shares;
            }
        }
        for app in &mut self.history.apps {
            let placed = std::mem::take(&mut app.queue).map(|queue| numbers.get(path_of(queue as usize)).copied());
            placed
                .changes()
                .iter()
                .for_each(|&(step, queue)| queue.into_iter().for_each(|queue| app.queue.set(step, queue)));
        }
        self.history.queues = queues;
    }

    /// A container whose end is not logged cannot outlast its application, its node, or a restart that does not recover it.
    fn end_containers(&mut self) {
        let History { containers, apps, nodes, events, .. } = &mut self.history;
        let end = events.last().map_or(0, |event| event.time);
        for (container, &named) in containers.iter_mut().zip(&self.last_named) {
            let presence = container.node.into_iter().flat_map(|node| nodes[node as usize].presence.changes());
            let removals =
                presence.filter(|(_, presence)| matches!(presence, Presence::Removed(_))).map(|&(step, _)| step);
            let since = if container.ended == NEVER { named } else { container.ended };
            let restart = self.restarts.get(self.restarts.partition_point(|&step| step <= since));
            let gone = removals.filter(|&step| step > since).chain(restart.copied()).min().unwrap_or(NEVER);
            if container.ended == NEVER {
                container.ended = gone.min(apps[container.app as usize].ended.max(named));
                (container.freed, container.ending) = (container.ended, Ending::Unknown);
            } else if container.freed == NEVER {
                let until = events.get(gone as usize).map_or(end, |event| event.time);
                let is_missing = until > events[container.ended as usize].time + LONGEST_EXIT;
                container.freed = if is_missing { container.ended } else { gone };
            }
        }
    }

    /// Holds each node's known containers against what the scheduler said that it held.
    fn account_for_nodes(&mut self) {
        let history = &mut self.history;
        let edges = edges(history.containers.iter().map(|container| container.allocated..container.freed));
        let is_unplaced = |index: u32| history.containers[index as usize].node.is_none();
        history.unplaced_changes = edges.iter().filter(|edge| is_unplaced(edge.index)).map(|edge| edge.step).collect();
        let (mut known, mut edges) = (vec![Resource::ZERO; history.nodes.len()], edges.into_iter().peekable());
        let mut last_unplaced = BEFORE;
        for &(step, node, used) in &self.readings {
            while let Some(edge) = edges.next_if(|edge| edge.step <= step) {
                let container = history.container(edge.index);
                match (container.node, history.size(container).unwrap_or_default()) {
                    (None, _) => last_unplaced = edge.step,
                    (Some(node), size) if edge.is_start => known[node as usize] += size,
                    (Some(node), size) => known[node as usize] -= size,
                }
            }
            let unseen = used.map_or(Resource::ZERO, |used| history.sizes[used as usize] - known[node as usize]);
            let timeline = &mut history.nodes[node as usize].unseen;
            if timeline.entry_at(step).is_none_or(|&(since, before)| before != unseen || since < last_unplaced) {
                timeline.set(step, unseen);
            }
        }
    }
}

impl History {
    /// A reservation that ends as its application is given a container on that node was for that container.
    fn size_reservations(&mut self) {
        for reservation in self.reservations.iter_mut().filter(|own| own.size.is_none() && own.to != NEVER) {
            let (end, node) = (reservation.to as usize, reservation.node.map(|(node, _)| node));
            reservation.size = [end - 1, end + 1].into_iter().find_map(|step| {
                let event = self.events.get(step).filter(|event| event.time.abs_diff(self.events[end].time) < 100)?;
                let Change::Container(container, ContainerChange::Allocated) = event.change else { return None };
                let container = &mut self.containers[container as usize];
                // The FairScheduler keeps the id, which is all that tells that container's node.
                let is_same = Some(container.name) == reservation.name;
                (container.app == reservation.app && (is_same || node.is_some() && container.node == node))
                    .then_some(())?;
                container.size
            });
        }
    }

    /// Of an application that is older than the log: only a running one has containers, or can finish.
    fn give_first_state(&self, app: &mut App) {
        if app.appeared != BEFORE {
            return;
        }
        let later = std::mem::take(&mut app.state);
        let is_starting = app
            .attempts
            .first()
            .is_some_and(|attempt| attempt.scheduled.min(attempt.registered) != NEVER || attempt.master.is_some());
        let held_any = self.containers_of(app).any(|container| container.allocated == BEFORE && !container.is_am);
        let first = match later.changes().first() {
            Some((_, AppState::Running)) => Some(AppState::Accepted),
            Some((_, AppState::Finishing | AppState::Accepted)) => Some(AppState::Running),
            _ if held_any => Some(AppState::Running),
            _ if is_starting => Some(AppState::Accepted),
            None if !app.containers.is_empty() => Some(AppState::Running),
            _ => None,
        };
        first.iter().for_each(|&state| app.state.set(BEFORE, state));
        later.changes().iter().for_each(|&(step, state)| app.state.set(step, state));
    }

    fn waits_of(&self, app: &App, logs_activation: bool) -> Vec<Wait> {
        let mut waits = Vec::new();
        for attempt in app.attempts.iter().filter(|attempt| !attempt.is_unmanaged) {
            let master = attempt.master.map(|master| self.container(master).allocated);
            // An attempt that is older than the log has waited since its start, at least.
            let is_old =
                app.appeared == BEFORE && attempt.scheduled == NEVER && master.is_some_and(|step| step != BEFORE);
            let from = if is_old { BEFORE } else { attempt.scheduled };
            // The lines that name the AM's container may be missing, and those of later containers there.
            let first = self
                .containers_of(app)
                .find(|own| own.name.attempt == attempt.number)
                .map_or(NEVER, |own| own.allocated);
            let to = master.unwrap_or(first).min(attempt.registered).min(attempt.ended).min(app.ended);
            let activated = if logs_activation && !is_old { attempt.activated.min(to).max(from) } else { from };
            let kind =
                if attempt.is_over_parallel_limit { WaitKind::OverParallelLimit } else { WaitKind::NotActivated };
            waits.extend([Wait { kind, from, to: activated }, Wait { kind: WaitKind::ForAm, from: activated, to }]);
        }
        let reservations = app.reservations.iter().map(|&own| &self.reservations[own as usize]);
        waits.extend(reservations.map(|own| Wait { kind: WaitKind::Reserved, from: own.from, to: own.to }));
        waits.sort_by_key(|wait| (wait.from, wait.kind));
        let mut joined: Vec<Wait> = Vec::new();
        for wait in waits.into_iter().filter(|wait| wait.from < wait.to) {
            match joined.last_mut() {
                // A reservation for an AM may outlast the AM's allocation on another node.
                Some(last) if wait.from < last.to && last.kind != wait.kind => {}
                Some(last) if wait.from <= last.to && last.kind == wait.kind => last.to = last.to.max(wait.to),
                _ => joined.push(wait),
            }
        }
        joined
    }
}
