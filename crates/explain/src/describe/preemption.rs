//! Why preemption acts, or does not.

use yarnscope_core::{
    ContainerInfo, Event, IdealShare, Millis, PreemptionRound, Resource, RoundAborted, Spared, Trace,
};
use yarnscope_view::units::{clock, factor};

use super::caption::EventGroup;
use super::cause::spared;
use super::{Caption, Describer, list};
use crate::step_event::{StepEvent, preemption_round};

impl Describer<'_> {
    pub(super) fn marked_for_preemption(&self, first: &ContainerInfo, kill_at: Millis, group: &EventGroup) -> Caption {
        // One round can mark for several reasons. Each gets its own sentence.
        let mut by_reason: Vec<(String, EventGroup)> = Vec::new();
        for &member in &group.members {
            let StepEvent::Rm(&Event::MarkedForPreemption { ref container, reason, .. }) = member else { continue };
            let why = self.preemption_reason(container, reason);
            match by_reason.iter_mut().find(|(other, _)| *other == why) {
                Some((_, alike)) => alike.members.push(member),
                None => by_reason.push((why, EventGroup { step: group.step, members: vec![member] })),
            }
        }
        let marked =
            |alike: &EventGroup| format!("{} {} marked for preemption", self.members(alike), alike.agree("is", "are"));
        let mut caption =
            Caption::new(format!("{}.", marked(&by_reason[0].1)), format!("The cause: {}.", by_reason[0].0));
        if let Some(round) = preemption_round(group.step) {
            let own = |share: &&IdealShare| Some(share.queue) == self.queue_id(first.id.app());
            if let Some(share) = round.shares.iter().filter(own).find(|share| !share.to_reclaim.is_zero()) {
                let [used, ideal, reclaim] =
                    self.tightest([share.used, share.ideal, share.to_reclaim], share.used, share.ideal);
                let whole =
                    if self.exceeds(first.size, share.to_reclaim) { ", which costs a whole container" } else { "" };
                caption.add(&format!(
                    "It holds {used} against an ideal {ideal}, and this round takes back {reclaim}{whole}."
                ));
            }
            caption.add(&self.owed(round));
            caption.add(&self.spared(round));
        }
        for trace in group.traces() {
            if let Trace::Starved { app, used, share, of_fair_share, of_min_share } = *trace {
                let (_, [used, share]) = self.against_share(used, share);
                let owed = self.size(of_fair_share + of_min_share);
                let basis = if of_fair_share.is_zero() { " of its queue's minimum share" } else { "" };
                caption.add(&format!(
                    "{} holds {used} against a fair share of {share}, and is owed {owed}{basis}.",
                    self.app(app)
                ));
            }
        }
        by_reason.iter().skip(1).take(2).for_each(|(why, alike)| caption.add(&format!("{}: {why}.", marked(alike))));
        let fair = self.rm.config().fair().is_some();
        let condition = if fair { "" } else { " or later, if the room is still needed" };
        caption.add(&format!("The kill comes at {}{condition}.", clock(kill_at)));
        caption
    }

    pub(super) fn preemption(&self, group: &EventGroup) -> Caption {
        let (who, nodes) = (self.members(group), self.nodes_of(group));
        let is_am = matches!(group.members[..], [StepEvent::Rm(Event::Ended { container, .. })] if container.is_am);
        let harm = if is_am { ", so its whole attempt fails" } else { "" };
        let headline = format!("{who} {} preempted on {nodes}{harm}.", group.agree("is", "are"));
        let mut caption =
            Caption::new(headline, preemption_round(group.step).map(|round| self.owed(round)).unwrap_or_default());
        let freed = |member: &StepEvent| matches!(member, StepEvent::Rm(Event::Ended { node_freed: true, .. }));
        for node_freed in [false, true] {
            let members: Vec<_> = group.members.iter().copied().filter(|member| freed(member) == node_freed).collect();
            if !members.is_empty() {
                caption.add(&self.charge(node_freed, &EventGroup { step: group.step, members }));
            }
        }
        caption
    }

    /// Whether a round takes nothing although one might expect it to.
    pub fn disappoints(&self, round: &PreemptionRound) -> bool {
        let hindered = || !self.owed(round).is_empty() && !self.hindrances(round).is_empty();
        let wasted = round.abandoned.is_some() && round.shares.iter().any(|share| !share.to_reclaim.is_zero());
        round.victims.is_empty() && (wasted || self.satisfied(round).is_some() || hindered())
    }

    /// A queue that wants more and is owed nothing, beside one that keeps what it has borrowed.
    fn satisfied<'r>(&self, round: &'r PreemptionRound) -> Option<&'r IdealShare> {
        let keeps =
            |other: &IdealShare| self.exceeds(other.used, other.guarantee) && !self.exceeds(other.used, other.ideal);
        round.shares.iter().find(|share| {
            let beside =
                |other: &IdealShare| other.queue != share.queue && other.partition == share.partition && keeps(other);
            !share.demand.is_zero()
                && !self.exceeds(share.guarantee, share.used)
                && !self.exceeds(share.ideal, share.used)
                && round.shares.iter().any(beside)
        })
    }

    pub fn idle_round(&self, round: &PreemptionRound) -> Caption {
        let mut caption = Caption::new("The preemption monitor runs, and takes nothing.".into(), self.owed(round));
        if let Some(share) = self.satisfied(round) {
            let (queue, guarantee) = (self.queue(share.queue), self.size(share.guarantee));
            caption.add(&format!(
                "Queue {queue} wants more, but it has its guarantee of {guarantee} and is owed nothing."
            ));
        }
        self.hindrances(round).iter().for_each(|(sentence, _)| caption.add(sentence));
        caption
    }

    /// What keeps a round from taking more, each with the last part of its property's name.
    pub fn hindrances(&self, round: &PreemptionRound) -> Vec<(String, &'static str)> {
        let mut found = Vec::from_iter(round.abandoned.map(|why| (self.abandoned(why), "")));
        for share in round.shares.iter().filter(|share| share.in_dead_zone || share.preemption_disabled) {
            let queue = self.queue(share.queue);
            let [used, guarantee] = self.tightest([share.used, share.guarantee], share.used, share.guarantee);
            if !share.preemption_disabled {
                let config = self.rm.config().capacity().and_then(|capacity| capacity.preemption.as_ref());
                let margin = factor(config.map_or(0.0, |config| config.max_ignored_over_capacity * 100.0));
                let sentence = format!(
                    "Queue {queue} is in the dead zone: {used} is within {margin}% of its guarantee of {guarantee}."
                );
                found.push((sentence, "max_ignored_over_capacity"));
            } else if self.exceeds(share.used, share.guarantee) {
                let sentence =
                    format!("Queue {queue} holds {used}, above its guarantee, but has disable_preemption set.");
                found.push((sentence, ""));
            }
        }
        if round.spared.iter().any(|&(_, why)| why == Spared::LargerThanBudget) {
            let sentence = format!("{} A round may take {} in all.", self.spared(round), self.size(round.budget));
            found.push((sentence, "total_preemption_per_round"));
        } else if !round.spared.is_empty() {
            found.push((self.spared(round), ""));
        }
        found
    }

    fn abandoned(&self, why: RoundAborted) -> String {
        let (exception, queue, cause) = match why {
            RoundAborted::ChildlessParent(queue) => {
                ("NullPointerException", queue, "has auto-create-child-queue enabled and no child yet")
            }
            RoundAborted::SeveralPartitions(queue) => {
                ("ConcurrentModificationException", queue, "has to give room back in several partitions at once")
            }
        };
        format!("A fault in Hadoop ends the round with a {exception}, because queue {} {cause}.", self.queue(queue))
    }

    pub fn exceeds(&self, amount: Resource, limit: Resource) -> bool {
        !self.rm.calculator().fits(amount, limit)
    }

    /// The queues that preemption works for.
    pub fn owed(&self, round: &PreemptionRound) -> String {
        let short = round.shares.iter().filter(|share| self.exceeds(share.ideal, share.used));
        let owed = list(short.map(|share| {
            let [more] = self.tightest([share.ideal - share.used], share.ideal, share.used);
            format!("{} is owed {more}", self.queue(share.queue))
        }));
        if owed.is_empty() { owed } else { format!("Queue {owed}.") }
    }

    fn spared(&self, round: &PreemptionRound) -> String {
        let Some(&(_, why)) = round.spared.first() else { return String::new() };
        let alike = round.spared.iter().filter(|(id, other)| *other == why && !round.victims.contains(id));
        let name =
            |id| self.rm.container(id).map_or_else(|| self.container_id(id), |found| self.container(&found.info));
        match list(alike.map(|&(id, _)| name(id))) {
            names if names.is_empty() => names,
            names => format!("Passed over as {}: {names}.", spared(why)),
        }
    }
}
