//! A container, a node, a queue or the cluster.

use std::cmp::Reverse;

use yarnscope_explain::describe::list;
use yarnscope_explain::why::section;
use yarnscope_log::history::{BEFORE, Container, Ending, Moment, NEVER, Presence};
use yarnscope_view::Section;
use yarnscope_view::units::count;

use crate::Incident;
use crate::caption::{ends, leaves};
use crate::names::{length, waited_for};

const MOST_LISTED: usize = 5;

impl Incident {
    pub(super) fn about_container(&self, container: &Container) -> Vec<Section> {
        let role = if container.is_am { "the AM" } else { "a container" };
        let owner = self.app_and_owner(container.app, container.allocated);
        let size = self.history.size(container).map_or("a size that is not logged".into(), |size| self.size(size));
        let node = if container.node.is_some() {
            self.on_node(container.node)
        } else {
            " on a node that is not logged".into()
        };
        let changes = [
            (container.allocated, "is allocated"),
            (container.acquired, "is collected"),
            (container.running, "is reported running"),
            (container.marked, "is marked for preemption"),
            (container.ended, ends(container.ending)),
            (
                if container.freed > container.ended { container.freed } else { NEVER },
                "is no longer charged to its node",
            ),
        ];
        let changes = changes.into_iter().filter(|&(step, _)| step != NEVER && step != BEFORE);
        let lines = [format!("It is {role} of {owner}, with {size}{node}.")].into_iter();
        let lines = lines.chain(changes.map(|(step, change)| format!("At {} it {change}.", self.when(step))));
        let heirs = (container.ending == Ending::Preempted).then(|| self.heirs(&[container]));
        let step = (container.ended != NEVER).then(|| self.number(container.ended));
        vec![Section { step, ..section("What became of it?", lines.chain(heirs).collect()) }]
    }

    pub(super) fn about_node(&self, moment: &Moment, number: u32) -> Vec<Section> {
        let (node, own) = (&self.history.nodes[number as usize], &moment.nodes[number as usize]);
        let figures = match own.booked.zip(own.capacity) {
            Some((booked, capacity)) => format!("{} of {} are booked.", self.size(booked), self.size(capacity)),
            None => "The log does not settle how much is booked on it.".into(),
        };
        let holders = self.tally(own.containers.iter().map(|container| container.app), moment.step);
        let known = count(own.containers.len() as i64, "container");
        let lines = [figures]
            .into_iter()
            .chain((!holders.is_empty()).then(|| format!("It is known to have {known}, of {holders}.")));
        let reservation =
            own.reservation.map(|own| format!("It is reserved for {}.", self.app_and_owner(own.app, moment.step)));
        let changes =
            node.presence.changes().iter().filter(|&&(step, _)| step != BEFORE).filter_map(|&(step, presence)| {
                match presence {
                    Presence::Registered => Some(format!("At {} it registers.", self.when(step))),
                    Presence::Removed(departure) => Some(format!("At {} it {}.", self.when(step), leaves(departure))),
                    Presence::Awaited => None,
                }
            });
        vec![
            section("What does it hold?", lines.chain(reservation).collect()),
            section("What became of it?", changes.take(20).collect()),
        ]
    }

    /// `None` is the whole cluster.
    pub(super) fn about_queue(&self, moment: &Moment, queue: Option<u32>) -> Vec<Section> {
        let waits = moment.live_apps().filter(|&(number, ..)| self.is_within(moment, number, queue));
        let mut waits: Vec<_> =
            waits.filter_map(|(number, app, _)| Some((app.wait_at(moment.step)?, number))).collect();
        waits.sort_by_key(|(wait, _)| wait.from);
        let more = waits.len().saturating_sub(MOST_LISTED);
        let lines = waits.into_iter().take(MOST_LISTED).map(|(wait, app)| {
            let (name, time) = (self.app_and_owner(app, moment.step), length(self.between(wait.from, moment.step)));
            format!("{name} has waited {time} {}.", waited_for(wait.kind))
        });
        let lines = lines.chain((more > 0).then(|| format!("And {more} more.")));
        vec![
            section("Who holds the room?", self.holders(moment, queue)),
            section("Who is known to wait?", lines.collect()),
        ]
    }

    fn is_within(&self, moment: &Moment, app: u32, queue: Option<u32>) -> bool {
        let mut lineage =
            self.history.app(app).queue.at(moment.step).into_iter().flat_map(|&own| self.history.lineage(own));
        queue.is_none_or(|queue| lineage.any(|own| own == queue))
    }

    /// What a queue holds, by application, or what the cluster holds, by leaf queue.
    pub(super) fn holders(&self, moment: &Moment, queue: Option<u32>) -> Vec<String> {
        let (history, kind) = (&self.history, self.resource);
        let (whole, mut parts): (String, Vec<(i64, String)>) = match queue {
            Some(queue) => {
                let limits = self.shares(queue, moment.step).zip(moment.total).map(|(shares, total)| {
                    let [guarantee, maximum] =
                        shares.map(|share| self.rough(kind, (share * total[kind] as f64).round() as i64));
                    format!(", with a guarantee of {guarantee} and a maximum of {maximum}")
                });
                let apps = moment.live_apps().filter(|&(app, ..)| self.is_within(moment, app, Some(queue)));
                let name = |app| {
                    format!("{} of {}", self.app_name(app), history.user_of(history.app(app)).unwrap_or("someone"))
                };
                let (path, used) =
                    (&history.queues[queue as usize].path, self.size(moment.queues[queue as usize].size));
                (
                    format!("{path} holds {used}{}", limits.unwrap_or_default()),
                    apps.map(|(app, _, held)| (held.size[kind], name(app))).collect(),
                )
            }
            None => {
                let total = moment.total.map_or(String::new(), |total| format!(" of {}", self.size(total)));
                let leaves = history.queues.iter().zip(&moment.queues).filter(|(queue, _)| queue.is_leaf);
                let parts = leaves.map(|(queue, held)| (held.size[kind], queue.path.clone()));
                (format!("The cluster has {}{total} in use", self.size(moment.used.size)), parts.collect())
            }
        };
        parts.retain(|&(amount, _)| amount > 0);
        parts.sort_by_key(|&(amount, _)| Reverse(amount));
        let parts = list(parts.into_iter().map(|(amount, name)| format!("{name} ({})", self.amount(kind, amount))));
        vec![if parts.is_empty() { format!("{whole}.") } else { format!("{whole}: {parts}.") }]
    }
}
