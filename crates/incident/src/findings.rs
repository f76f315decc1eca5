//! What stands out in a log. Each finding states facts; where it resembles a ticket, it says no more than that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use yarnscope_core::Millis;
use yarnscope_explain::describe::list;
use yarnscope_log::history::{
    Change, Container, ContainerChange, Ending, NEVER, NodeChange, Presence, Step, Wait, WaitKind,
};
use yarnscope_log::{ContainerState, Departure};
use yarnscope_view::Note;
use yarnscope_view::units::count;

use crate::Incident;
use crate::caption::leaves;
use crate::names::{length, waited_for};

/// Every application waits a few heartbeats.
pub(crate) const BRIEF: Millis = 5000;
/// Of each kind.
const MOST: usize = 3;
/// Preemptions with a longer pause between them are two bursts.
const PAUSE: Millis = 30_000;
const LONG_RESERVATION: Millis = 60_000;
const SLOW_EXIT: Millis = 10_000;
const MANY_UNWANTED: usize = 10;

pub struct Finding {
    /// Such as `wait-1`.
    pub id: String,
    /// A word or two.
    pub(crate) label: &'static str,
    pub(crate) step: Step,
    pub app: Option<u32>,
    pub text: String,
}

/// A step, the application that it bears on most, and the words.
type Found = (Step, Option<u32>, String);

impl Incident {
    pub(crate) fn find(&self) -> Vec<Finding> {
        let kinds = [
            ("wait", "long wait", self.long_waits()),
            ("preemption", "preemption", self.bursts_of_preemption()),
            ("reservation", "reservation", self.endless_reservations()),
            ("node", "node lost", self.lost_nodes()),
            ("yarn-2022", "AM preempted", self.preempted_masters()),
            ("yarn-1408", "killed unseen", self.preempted_unseen()),
            ("yarn-4148", "slow exit", self.slow_exits()),
            ("yarn-9598", "room elsewhere", self.reserved_beside_room()),
            ("slider-828", "unwanted", self.unwanted_containers()),
        ];
        let numbered = kinds.into_iter().flat_map(|(id, label, found)| {
            (1..).zip(found).take(MOST).map(move |(number, found)| (format!("{id}-{number}"), label, found))
        });
        numbered
            .map(|(id, label, (step, app, text))| Finding { id, label, step: step.max(self.history.first), app, text })
            .collect()
    }

    pub fn note(&self, finding: &Finding) -> Note {
        let (step, time_ms) = (self.number(finding.step), self.history.time(finding.step));
        Note { id: finding.id.clone(), text: finding.text.clone(), step, time_ms }
    }

    /// Each application's longest wait, the longest first.
    pub(crate) fn longest_waits(&self, is_wanted: impl Fn(&Wait) -> bool) -> Vec<(u32, Wait, Millis)> {
        let longest = self.history.shown_apps().filter_map(|(number, app)| {
            let waits = app.waits.iter().filter(|wait| is_wanted(wait));
            waits.map(|&wait| (number, wait, self.between(wait.from, wait.to))).max_by_key(|&(.., length)| length)
        });
        let mut waits: Vec<_> = longest.filter(|&(.., length)| length > BRIEF).collect();
        waits.sort_by_key(|&(.., length)| Reverse(length));
        waits
    }

    /// By its last moment, whoever held the room is already leaving.
    pub(crate) fn middle(&self, wait: &Wait) -> Millis {
        self.history.time(wait.from.max(self.history.first)).midpoint(self.history.time(wait.to))
    }

    pub(crate) fn describe_wait(&self, wait: &Wait) -> String {
        let still = if wait.to == NEVER { ", and still waits when the log ends" } else { "" };
        let from = wait.from.max(self.history.first);
        let least = if from == self.history.first { "at least " } else { "" };
        format!(
            "{least}{} {}, from {}{still}",
            length(self.between(from, wait.to)),
            waited_for(wait.kind),
            self.when(from)
        )
    }

    fn long_waits(&self) -> Vec<Found> {
        let waits = self.longest_waits(|_| true);
        let found = waits.into_iter().take(MOST).map(|(app, wait, _)| {
            (
                self.history.step_at(self.middle(&wait)),
                Some(app),
                format!("{} waits {}.", self.app_and_owner(app, wait.from), self.describe_wait(&wait)),
            )
        });
        found.collect()
    }

    fn endless_reservations(&self) -> Vec<Found> {
        let waits = self.longest_waits(|wait| wait.kind == WaitKind::Reserved && wait.to == NEVER);
        let found = waits.into_iter().take(MOST).map(|(app, wait, time)| {
            let (name, since) = (self.app_and_owner(app, wait.from), self.when(wait.from.max(self.history.first)));
            (
                wait.from,
                Some(app),
                format!("{name} has a node reserved from {since} to the end of the log, for {}.", length(time)),
            )
        });
        found.collect()
    }

    /// The containers that end in the stretch in this way, in order.
    fn ended(&self, ending: Ending) -> Vec<&Container> {
        let is_shown = |container: &&Container| container.ended > self.history.first && container.ended != NEVER;
        let mut ended: Vec<_> =
            self.history.containers.iter().filter(|own| own.ending == ending).filter(is_shown).collect();
        ended.sort_by_key(|container| container.ended);
        ended
    }

    /// `preempted` are in order.
    pub(crate) fn bursts<'a, 'c>(&self, preempted: &'a [&'c Container]) -> impl Iterator<Item = &'a [&'c Container]> {
        preempted.chunk_by(|earlier, later| self.between(earlier.ended, later.ended) <= PAUSE)
    }

    /// "3 containers (6 GB) at 05:53:09", or "between … and …".
    pub(crate) fn describe_burst(&self, burst: &[&Container]) -> String {
        let size = self.size(burst.iter().filter_map(|container| self.history.size(container)).sum());
        let [first, last] = [burst[0], burst[burst.len() - 1]].map(|container| self.when(container.ended));
        let time = if first == last { format!("at {first}") } else { format!("between {first} and {last}") };
        format!("{} ({size}) {time}", count(burst.len() as i64, "container"))
    }

    /// "a (3) and b (1)", the most frequent first.
    pub(crate) fn tally(&self, apps: impl Iterator<Item = u32>, step: Step) -> String {
        let mut counts = BTreeMap::<u32, u32>::new();
        apps.for_each(|app| *counts.entry(app).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let is_alone = counts.len() == 1;
        list(counts.into_iter().map(|(app, count)| {
            format!("{}{}", self.app_and_owner(app, step), if is_alone { String::new() } else { format!(" × {count}") })
        }))
    }

    fn bursts_of_preemption(&self) -> Vec<Found> {
        let preempted = self.ended(Ending::Preempted);
        let mut bursts: Vec<_> = self.bursts(&preempted).collect();
        bursts.sort_by_key(|burst| Reverse(burst.len()));
        let found = bursts.into_iter().take(MOST).map(|burst| {
            let victims = self.tally(burst.iter().map(|container| container.app), burst[0].ended);
            (
                burst[0].ended,
                Some(burst[0].app),
                format!("Preemption kills {}, of {victims}.", self.describe_burst(burst)),
            )
        });
        found.collect()
    }

    fn lost_nodes(&self) -> Vec<Found> {
        let history = &self.history;
        let lost: Vec<_> = (history.first..history.last())
            .filter_map(|step| {
                let Change::Node(node, NodeChange::Removed) = self.change(step) else { return None };
                let Presence::Removed(departure) = *history.nodes[node as usize].presence.at(step)? else {
                    return None;
                };
                matches!(departure, None | Some(Departure::Lost | Departure::Unhealthy))
                    .then_some((step, node, departure))
            })
            .collect();
        let mut together: Vec<_> = lost.chunk_by(|earlier, later| self.between(earlier.0, later.0) <= PAUSE).collect();
        together.sort_by_key(|nodes| Reverse(nodes.len()));
        let killed = self.ended(Ending::NodeLost);
        let found = together.into_iter().take(MOST).map(|nodes| {
            let ((step, node, departure), last) = (nodes[0], nodes[nodes.len() - 1].0);
            let is_theirs =
                |container: &&&Container| container.ended <= last && self.between(container.ended, step) <= 1000;
            let with = count(killed.iter().filter(is_theirs).count() as i64, "container");
            let text = match nodes.len() {
                1 => {
                    format!("At {}, {} {}. That ends {with}.", self.when(step), self.node_name(node), leaves(departure))
                }
                _ => {
                    let names = list(nodes.iter().map(|&(_, node, _)| self.node_name(node).to_owned()));
                    format!(
                        "From {}, {} are taken out: {names}. That ends {with}.",
                        self.when(step),
                        count(nodes.len() as i64, "node")
                    )
                }
            };
            (step, None, text)
        });
        found.collect()
    }

    fn preempted_masters(&self) -> Vec<Found> {
        let masters: Vec<_> = self.ended(Ending::Preempted).into_iter().filter(|container| container.is_am).collect();
        let found = masters.iter().take(MOST).map(|master| {
            let history = &self.history;
            let queue = |app| history.app(app).queue.at(master.ended);
            // Those that are preempted in the same round are not spared.
            let is_spared =
                |own: &Container| own.ending != Ending::Preempted || self.between(master.ended, own.ended) > BRIEF;
            let moment = history.moment(master.ended);
            let spared = moment.live().filter(|own| {
                !own.is_am && own.app != master.app && queue(own.app) == queue(master.app) && is_spared(own)
            });
            let like = match spared.count() {
                0 => "Its queue has no other application's task left to take.".to_owned(),
                tasks => format!("Its queue still has {} of others, as in YARN-2022.", count(tasks as i64, "task")),
            };
            let name = self.app_and_owner(master.app, master.ended);
            (
                master.ended,
                Some(master.app),
                format!("The AM of {name} is preempted at {}, which ends its attempt. {like}", self.when(master.ended)),
            )
        });
        found.collect()
    }

    fn preempted_unseen(&self) -> Vec<Found> {
        let is_invalid =
            |&step: &Step| matches!(self.change(step), Change::Container(_, ContainerChange::AcquiredWhenDead));
        let invalid = (self.history.first..self.history.last()).find(is_invalid).map(|step| {
            (
                step,
                self.subjects(step).0,
                format!(
                    "At {} an AM is handed a container that has been killed: the invalid event of YARN-1408.",
                    self.when(step)
                ),
            )
        });
        let mut unseen = self.ended(Ending::Preempted);
        unseen.retain(|container| container.state_at(container.ended - 1) == ContainerState::Allocated);
        let preempted = unseen.first().map(|first| {
            let (how_many, time) = (count(unseen.len() as i64, "container"), self.when(first.ended));
            let since = "Since Hadoop 2.5 the ResourceManager asks again on the AM's behalf (YARN-1408).";
            (
                first.ended,
                Some(first.app),
                format!("From {time}, preemption kills {how_many} that the AM has not yet collected. {since}"),
            )
        });
        invalid.into_iter().chain(preempted).collect()
    }

    fn slow_exits(&self) -> Vec<Found> {
        let lag = |container: &Container| self.between(container.ended, container.freed);
        let slow =
            self.history.containers.iter().filter(|container| container.ended != NEVER && lag(container) >= SLOW_EXIT);
        let found = slow.clone().max_by_key(|container| lag(container)).map(|slowest| {
            let (how_many, longest) = (count(slow.count() as i64, "killed container"), length(lag(slowest)));
            let which = format!("{}{}", self.container_id(slowest), self.on_node(slowest.node));
            let why = "A node is charged until it reports the exit (YARN-4148).";
            (
                slowest.ended,
                Some(slowest.app),
                format!("The room of {how_many} stays booked for over 10 s, and that of {which} for {longest}. {why}"),
            )
        });
        found.into_iter().collect()
    }

    fn reserved_beside_room(&self) -> Vec<Found> {
        let history = &self.history;
        let waits = self.longest_waits(|wait| wait.kind == WaitKind::Reserved).into_iter().take(20);
        let found = waits.filter(|&(.., time)| time >= LONG_RESERVATION).filter_map(|(app, wait, _)| {
            // Room that is there at two moments far apart is not just about to be taken.
            let middle = self.middle(&wait);
            let [earlier, later] =
                [middle - LONG_RESERVATION / 4, middle].map(|time| history.moment(history.step_at(time)));
            let reservation = later.reservations.iter().find(|own| own.app == app && own.from <= earlier.step)?;
            let (size, (reserved, _)) = (history.reserved_size(reservation)?, reservation.node?);
            let has_room = |node: usize| {
                let is_free = |own: &yarnscope_log::history::NodeUse| {
                    own.presence == Some(Presence::Registered)
                        && own.reservation.is_none()
                        && own
                            .booked
                            .zip(own.capacity)
                            .is_some_and(|(booked, capacity)| (booked + size).fits_in(capacity))
                };
                history.nodes[node].label == history.nodes[reserved as usize].label
                    && is_free(&earlier.nodes[node])
                    && is_free(&later.nodes[node])
            };
            let free = (0..history.nodes.len()).find(|&node| node != reserved as usize && has_room(node))?;
            let (name, [reserved, free]) =
                (self.app_name(app), [reserved, free as u32].map(|node| self.node_name(node)));
            let like = "YARN-9598 looks like this, but so does a wish for certain nodes, which is not logged.";
            Some((
                later.step,
                Some(app),
                format!("{name} keeps {reserved} reserved for {}, while {free} has the room. {like}", self.size(size)),
            ))
        });
        found.take(1).collect()
    }

    fn unwanted_containers(&self) -> Vec<Found> {
        let mut by_app = BTreeMap::<u32, Vec<Step>>::new();
        let unwanted = self.ended(Ending::Released).into_iter().filter(|container| container.running == NEVER);
        unwanted.for_each(|container| by_app.entry(container.app).or_default().push(container.ended));
        // A few always cross with the AM's taking its ask back.
        let is_many = |(app, steps): &(u32, Vec<Step>)| {
            steps.len() >= MANY_UNWANTED.max(self.history.app(*app).containers.len() / 4)
        };
        let found = by_app.into_iter().filter(is_many).max_by_key(|(_, steps)| steps.len()).map(|(app, steps)| {
            let (name, how_many) = (self.app_and_owner(app, steps[0]), count(steps.len() as i64, "container"));
            (
                steps[0],
                Some(app),
                format!(
                    "{name} gives back {how_many} unused. An AM that never removes its requests does that (SLIDER-828)."
                ),
            )
        });
        found.into_iter().collect()
    }
}
