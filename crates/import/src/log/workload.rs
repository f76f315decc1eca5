//! The applications of a log, as work that could be done under other settings.

use std::collections::BTreeMap;

use yarnscope_core::{Millis, Resource, Stage};
use yarnscope_formats::findings::counted;
use yarnscope_formats::format_time;
use yarnscope_formats::yaml::Map;
use yarnscope_log::calendar::date_and_time;
use yarnscope_log::history::{App, BEFORE, Container, Ending, NEVER};
use yarnscope_log::{AppState, History};

use super::room::{Room, room_before_each};
use super::waves::{Wave, Waves, is_lost, is_master};
use super::{Derived, app_entry, asked_label, label, rounded, size};
use crate::{AppEntry, Start, TaskGroupEntry};

/// Tasks whose durations differ by less than an eighth, or than this, are one group.
const SAME_DURATION: Millis = 1500;
/// On average, under a seed.
const LAUNCH_JITTER: Millis = 500;

pub(super) fn derive(history: &History) -> Derived {
    let (mut derived, rooms) = (Derived::new(history), room_before_each(history));
    let first = history.first;
    derived.add_nodes(history, first, NEVER);
    derived.assumptions.push(format!(
        "The workload is derived from the log, and 0:00 is {}. When an AM asked for a container is inferred from when it \
         got one, so an ask that was never met is missing, and so is any wish for certain nodes.",
        date_and_time(history.start())
    ));
    derived.is_out_of_step = is_out_of_step(history);
    let mut left_out = 0;
    for (_, app) in history.shown_apps() {
        let is_running = app.appeared <= first && app.state_at(first) != Some(AppState::Accepted);
        let start = match is_running {
            true => Start::Present(Stage::Registered),
            false => Start::At(rounded(history.time(app.appeared.max(first)) - history.start())),
        };
        let Some(mut entry) = app_entry(history, app, app.appeared.max(first), start) else {
            left_out += 1;
            continue;
        };
        Work { history, app, is_running, added: if derived.is_out_of_step { LAUNCH_JITTER } else { 0 } }
            .add_to(&mut entry, &rooms);
        // Whatever ended it or made its AM exit would have come at the same time.
        let event = |step| Map::new().with("at", format_time(rounded(history.time(step) - history.start())));
        let earlier = app.attempts.iter().rev().skip(1).filter_map(|attempt| Some(history.container(attempt.master?)));
        for master in earlier.filter(|master| master.ending == Ending::Exited && master.ended > first) {
            derived.events.push(event(master.ended).with("fail-container", &app.id).with("am", true).node());
            entry.max_attempts = Some(app.attempts.len() as i64);
        }
        if matches!(app.state.last(), Some(AppState::Killed | AppState::Failed)) {
            derived.events.push(event(app.ended).with("kill-app", &app.id).node());
        }
        derived.titles.extend(app.title.clone().map(|title| (title, app.id.clone())));
        derived.apps.push(entry);
    }
    if left_out > 0 {
        let apps = counted(left_out, "application");
        derived.assumptions.push(format!("Left out, because the log names no queue or user for them: {apps}."));
    }
    derived
}

/// Whether the nodes' heartbeats are spread over the second, as they are unless all were started at once.
fn is_out_of_step(history: &History) -> bool {
    let mut by_tenth = [0_usize; 10];
    let allocated = history.containers.iter().filter(|container| container.allocated != BEFORE);
    allocated.for_each(|container| {
        by_tenth[((history.time(container.allocated) - history.time(BEFORE)) % 1000 / 100) as usize] += 1
    });
    2 * by_tenth.into_iter().max().unwrap_or(0) < by_tenth.into_iter().sum()
}

struct Work<'a> {
    history: &'a History,
    app: &'a App,
    /// At the start of the stretch.
    is_running: bool,
    /// What the simulator adds to each launch, and the log's times hold already.
    added: Millis,
}

impl Work<'_> {
    fn add_to(&self, entry: &mut AppEntry, rooms: &[Room]) {
        let Self { history, app, is_running, added } = *self;
        // An attempt that lost its AM has taken its time, which a replay spends again only if it loses it too.
        let attempt =
            app.attempts.iter().find(|attempt| attempt.registered != NEVER && attempt.registered > history.first);
        let started =
            attempt.filter(|_| !is_running).map_or(history.start(), |attempt| history.time(attempt.registered));
        if let Some(master) = attempt.and_then(|attempt| attempt.master).filter(|_| !is_running) {
            entry.am_launch_delay =
                rounded(started.saturating_sub(history.time(history.container(master).allocated.max(history.first))))
                    .saturating_sub(added);
        }
        let held = |container: &&Container| container.allocated <= history.first && container.ended > history.first;
        let master = history.containers_of(app).filter(held).find(|container| is_master(app, container));
        entry.am_node = master.filter(|_| is_running).and_then(|master| self.node_at_start(master));

        let tasks =
            app.containers.iter().map(|&number| (number, history.container(number))).filter(|(_, container)| {
                let was_unwanted = container.ending == Ending::Released && container.running == NEVER;
                container.ended > history.first
                    && history.size(container).is_some()
                    && !is_master(app, container)
                    && !was_unwanted
            });
        entry.am_heartbeat = self.heartbeat();
        let mut waves = Waves::new(history, app, started, entry.am_heartbeat);
        tasks.for_each(|(number, container)| waves.add(container, rooms[number as usize]));
        let waves = waves.finish();
        let mut names: Vec<Vec<String>> = Vec::new();
        for (wave, number) in waves.iter().zip(1..) {
            let after: Vec<String> = wave.after.iter().flat_map(|&earlier| names[earlier].clone()).collect();
            let first = entry.groups.len();
            for group in self.groups(wave) {
                let is_held = !group.held.is_empty() || group.held_anywhere > 0;
                entry.groups.push(TaskGroupEntry {
                    name: Some(format!("wave{number}-{}", entry.groups.len() - first + 1)),
                    priority: Some(number),
                    after: if is_held { Vec::new() } else { after.clone() },
                    delay: if is_held { 0 } else { rounded(wave.delay) },
                    label: group.label.clone().or(entry.label.as_ref().map(|_| String::new())),
                    ..group
                });
            }
            names.push(entry.groups[first..].iter().filter_map(|group| group.name.clone()).collect());
        }
        self.add_last_work(entry, &waves, started);
    }

    /// The AM's, in whole seconds: a container lies uncollected for up to that long. One slow call does not count.
    fn heartbeat(&self) -> Millis {
        let collected = self
            .history
            .containers_of(self.app)
            .filter(|own| !own.is_am && own.allocated != BEFORE && own.acquired != NEVER);
        let mut lags: Vec<Millis> = collected
            .map(|own| self.history.time(own.acquired).saturating_sub(self.history.time(own.allocated)))
            .collect();
        lags.sort_unstable();
        let lag = lags.get(lags.len().saturating_sub(1) * 9 / 10).copied().unwrap_or(0);
        lag.saturating_sub(200).next_multiple_of(1000).clamp(1000, 10_000)
    }

    /// What the AM does by itself after its last task, or in place of any.
    fn add_last_work(&self, entry: &mut AppEntry, waves: &[Wave], started: Millis) {
        let Some(finished) = self.app.finished_at.filter(|_| self.app.state.last() == Some(&AppState::Finished)) else {
            return;
        };
        let ends = waves.iter().flat_map(|wave| &wave.containers).map(|container| self.history.time(container.ended));
        let delay = finished.saturating_sub(ends.fold(started, Millis::max));
        // It hears of its last task's end only at a heartbeat.
        if delay > entry.am_heartbeat + 500 || entry.groups.is_empty() {
            let delay = rounded(delay.saturating_sub(entry.am_heartbeat / 2));
            let after = entry.groups.iter().filter_map(|group| group.name.clone()).collect();
            let (name, size) = (Some("am-alone".to_owned()), crate::Size::new(1024, 1));
            entry.groups.push(TaskGroupEntry {
                name,
                size,
                after,
                delay,
                duration: Some(0),
                ..TaskGroupEntry::default()
            });
        }
    }

    fn node_at_start(&self, container: &Container) -> Option<String> {
        let node = &self.history.nodes[container.node? as usize];
        node.capacity.at(self.history.first).map(|_| node.name.clone())
    }

    /// A wave's tasks, parted by their durations, in the order in which the first of each came.
    fn groups(&self, wave: &Wave) -> Vec<TaskGroupEntry> {
        let history = self.history;
        let mut tasks = self.tasks(wave);
        tasks.sort_by_key(|&(_, duration)| duration);
        let mut parts = Vec::<Vec<(&Container, Option<Millis>)>>::new();
        for (container, duration) in tasks {
            let is_alike = |shortest: Option<Millis>| match shortest.zip(duration) {
                Some((shortest, duration)) => duration - shortest <= SAME_DURATION.max(shortest / 8),
                None => shortest == duration,
            };
            match parts.last_mut().filter(|part| is_alike(part[0].1)) {
                Some(part) => part.push((container, duration)),
                None => parts.push(vec![(container, duration)]),
            }
        }
        parts.sort_by_key(|part| part.iter().map(|(container, _)| container.allocated).min());
        let mut groups = Vec::new();
        for part in parts {
            let sample = part[0].0;
            let blank = TaskGroupEntry {
                size: size(history, history.size(sample).unwrap_or(Resource::ZERO)),
                label: label(history, asked_label(history, self.app, sample)),
                duration: part
                    .iter()
                    .map(|&(_, duration)| duration)
                    .sum::<Option<Millis>>()
                    .map(|sum| rounded(sum / part.len() as Millis).saturating_sub(self.added).max(100)),
                ..TaskGroupEntry::default()
            };
            // A group's containers are held on named nodes, or held anywhere, or yet to come.
            let mut by_place = BTreeMap::<Option<bool>, TaskGroupEntry>::new();
            for (container, _) in part {
                let node =
                    (self.is_running && container.allocated <= history.first).then(|| self.node_at_start(container));
                let group = by_place.entry(node.as_ref().map(Option::is_some)).or_insert_with(|| blank.clone());
                match node {
                    Some(node) => group.hold(node),
                    None => group.count += 1,
                }
            }
            groups.extend(by_place.into_values());
        }
        groups
    }

    /// Each with how long it takes, if that is known. A container that was lost is no task: the one in its place is.
    fn tasks<'a>(&self, wave: &Wave<'a>) -> Vec<(&'a Container, Option<Millis>)> {
        let Self { history, app, .. } = *self;
        let has_finished = app.state.last() == Some(&AppState::Finished);
        let was_repeated = |container: &Container| is_lost(app, container);
        let held_for = |container: &Container| {
            let since = if container.acquired == NEVER { container.allocated } else { container.acquired };
            history.time(container.ended).saturating_sub(history.time(since.max(history.first))).max(1)
        };
        let is_cut_short = |container: &Container| {
            !has_finished
                && (container.ended == NEVER || matches!(container.ending, Ending::AttemptEnded | Ending::Unknown))
        };
        let whole = wave.containers.iter().filter(|own| !was_repeated(own) && !is_cut_short(own));
        let mut lengths: Vec<Millis> = whole.map(|container| held_for(container)).collect();
        lengths.sort_unstable();
        let usual = lengths.get(lengths.len() / 2).copied();
        let last_grant = wave.containers.last().map_or(0, |container| container.allocated);
        let task = |&container: &&'a Container| match (was_repeated(container), is_cut_short(container)) {
            (true, _) => (!has_finished && container.ended > last_grant).then_some((container, usual)),
            (_, true) => Some((container, usual.filter(|&usual| usual >= held_for(container)))),
            _ => Some((container, Some(held_for(container)))),
        };
        wave.containers.iter().filter_map(task).collect()
    }
}
