//! One application: its life, its waits, who held the room meanwhile, and who took its containers.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use yarnscope_core::Millis;
use yarnscope_explain::why::section;
use yarnscope_import::log::Question;
use yarnscope_log::AppState;
use yarnscope_log::history::{App, BEFORE, Change, Container, ContainerChange, Ending, Moment, NEVER};
use yarnscope_view::Section;
use yarnscope_view::units::count;

use super::limit::BRING_SETTINGS;
use crate::Incident;
use crate::names::length;

/// Of waits, and of bursts of preemption.
const MOST_LISTED: usize = 5;
/// Room that is given out later than this was not made for that.
const SOON: Millis = 10_000;

impl Incident {
    pub(super) fn about_app(&self, moment: &Moment, number: u32) -> Vec<Section> {
        let app = self.history.app(number);
        let is_there = (app.appeared..app.ended).contains(&moment.step);
        let queue = app.queue.at(moment.step).filter(|_| is_there);
        let holders =
            queue.into_iter().flat_map(|&queue| self.holders(moment, Some(queue))).chain(self.holders(moment, None));
        vec![
            self.would_be_limit(moment, number).unwrap_or_else(|| section("", Vec::new())),
            section("Who holds the room?", holders.filter(|_| is_there).collect()),
            self.waits(app),
            self.preemptions(app),
            section("What became of it?", self.life(number)),
        ]
    }

    /// For one that runs, and is not known to wait.
    fn would_be_limit(&self, moment: &Moment, number: u32) -> Option<Section> {
        let app = self.history.app(number);
        (app.state_at(moment.step) == Some(AppState::Running) && app.wait_at(moment.step).is_none()).then_some(())?;
        let like = self.next_or_last_task(moment, number)?;
        let (size, limit) = (self.size_of(like), self.limit(moment, Question { app: number, like: Some(like) }));
        let known = match like.allocated > moment.step {
            true => format!(
                "The log does not say what it asks for. Its next container, of {size}, comes at {}.",
                self.when(like.allocated)
            ),
            false => "The log does not say what it asks for, and shows no later container.".to_owned(),
        };
        let verdict = match (&limit, &self.settings) {
            (Some(limit), _) => format!("If it asks for {size} more now, this is in its way. {}", limit.message),
            (None, Some(_)) => format!("No limit of its queue or user is known to keep it from {size} more."),
            (None, None) => BRING_SETTINGS.into(),
        };
        Some(Section {
            properties: limit.map_or(Vec::new(), |limit| limit.properties),
            ..section("Could it get more?", vec![known, verdict])
        })
    }

    fn waits(&self, app: &App) -> Section {
        let mut waits: Vec<_> = app.waits.iter().filter(|wait| self.between(wait.from, wait.to) >= 1000).collect();
        waits.sort_by_key(|wait| Reverse(self.between(wait.from, wait.to)));
        let (longest, more) = (
            waits.first().map(|wait| self.history.step_at(self.middle(wait))),
            waits.len().saturating_sub(MOST_LISTED),
        );
        waits.truncate(MOST_LISTED);
        waits.sort_by_key(|wait| wait.from);
        let lines = waits.into_iter().map(|wait| format!("It waits {}.", self.describe_wait(wait)));
        let lines = lines.chain((more > 0).then(|| format!("And {}.", count(more as i64, "shorter wait"))));
        Section { step: longest.map(|step| self.number(step)), ..section("When is it known to wait?", lines.collect()) }
    }

    fn preemptions(&self, app: &App) -> Section {
        let is_shown =
            |container: &&Container| container.ending == Ending::Preempted && container.ended > self.history.first;
        let mut preempted: Vec<_> = self.history.containers_of(app).filter(is_shown).collect();
        preempted.sort_by_key(|container| container.ended);
        let bursts: Vec<_> = self.bursts(&preempted).collect();
        let lines = bursts.iter().take(MOST_LISTED).map(|burst| {
            let with_am = if burst.iter().any(|container| container.is_am) { ", its AM among them" } else { "" };
            format!("Preemption kills {}{with_am}. {}", self.describe_burst(burst), self.heirs(burst))
        });
        let more = bursts.iter().skip(MOST_LISTED).map(|burst| burst.len() as i64).sum();
        let lost = self.history.containers_of(app).filter(|container| container.ending == Ending::NodeLost).count();
        let lines = lines
            .chain((more > 0).then(|| format!("Later it kills {}.", count(more, "more container"))))
            .chain((lost > 0).then(|| format!("It loses {} with a node.", count(lost as i64, "container"))));
        Section {
            step: preempted.first().map(|first| self.number(first.ended)),
            ..section("Who took its containers?", lines.collect())
        }
    }

    /// The log does not say for whom a container is preempted, only who is given room next.
    pub(super) fn heirs(&self, preempted: &[&Container]) -> String {
        let history = &self.history;
        let mut given = BTreeSet::new();
        for victim in preempted.iter().take(1000) {
            let soon =
                (victim.freed..history.last()).take(5000).take_while(|&step| self.between(victim.freed, step) <= SOON);
            let mut allocated = soon.filter_map(|step| match self.change(step) {
                Change::Container(container, ContainerChange::Allocated) => Some(container),
                _ => None,
            });
            given.extend(allocated.find(|&next| {
                let next = history.container(next);
                next.app != victim.app && victim.node.zip(next.node).is_none_or(|(freed, taken)| freed == taken)
            }));
        }
        let place =
            if preempted.iter().all(|victim| victim.node.is_some()) { "on those nodes" } else { "in the cluster" };
        match self.tally(given.iter().map(|&container| history.container(container).app), preempted[0].ended) {
            heirs if heirs.is_empty() => format!("No other application gets a container {place} within 10 s."),
            heirs => format!("The next containers {place} go to {heirs}."),
        }
    }

    fn life(&self, number: u32) -> Vec<String> {
        let (history, app) = (&self.history, self.history.app(number));
        let (user, queue) = (
            history.user_of(app).unwrap_or("Someone"),
            history.queue_of(app, NEVER).unwrap_or("a queue that is not logged"),
        );
        let name = app.title.as_ref().map_or("it".into(), |title| yarnscope_view::quote(title));
        let submitted =
            app.submitted_at.map_or("before the log begins".into(), |time| format!("at {}", self.moment_name(time)));
        let mut lines = vec![format!("{user} submits {name} to {queue} {submitted}.")];
        lines.extend(app.started().map(|step| format!("Its AM registers at {}.", self.when(step))));
        let grants =
            || history.containers_of(app).filter(|own| !own.is_am && own.allocated != BEFORE).map(|own| own.allocated);
        if let Some((first, last)) = grants().next().zip(grants().next_back()) {
            let how_many = count(grants().count() as i64, "container");
            lines.push(format!("It gets {how_many} for tasks, from {} to {}.", self.when(first), self.when(last)));
        }
        lines.extend(
            (app.attempts.len() > 1).then(|| format!("It needs {}.", count(app.attempts.len() as i64, "attempt"))),
        );
        let took = app
            .submitted_at
            .zip(app.finished_at)
            .map(|(from, to)| format!(", after {}", length(to.saturating_sub(from))));
        lines.push(match (app.state.last().filter(|state| state.is_final()), app.finished_at) {
            (Some(state), Some(time)) => {
                format!(
                    "It is {state}{} at {}{}.",
                    self.by_killer(number),
                    self.moment_name(time),
                    took.unwrap_or_default()
                )
            }
            _ => "It has not ended when the log does.".into(),
        });
        lines
    }
}
