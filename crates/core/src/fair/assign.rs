//! One heartbeat's assignments (Hadoop's `attemptScheduling` and `assignContainer`).

use std::mem::take;

use super::FairScheduler;
use super::apps::{Am, FairApp};
use super::limits::{Verdict, require};
use super::locality::{Delay, Delays, level_on, reaches};
use super::pruning::{Bounds, Candidates, UNLIMITED};
use super::queues::Queue;
use crate::asks::AskRow;
use crate::config::Batch;
use crate::event::TRACED_APPS;
use crate::rm_state::{Context, RmState};
use crate::scheduler::Scheduler;
use crate::{
    AppId, ContainerInfo, Journal, Locality, Node, NodeId, PartitionId, QueueId, RequestKey, Resource, Rule, Trace,
    UnreserveCause,
};

/// A node on offer.
#[derive(Clone, Copy)]
struct Offer {
    node: NodeId,
    /// See [`Bounds::available`].
    available: Resource,
}

/// What an application would do with the node.
#[derive(Clone, Copy)]
struct Choice {
    app: AppId,
    key: RequestKey,
    locality: Locality,
    /// False to reserve it.
    fits: bool,
}

/// One search for an application that can use the node. It changes nothing but the counts of offers.
struct Search<'a> {
    scheduler: &'a FairScheduler,
    rm: &'a RmState,
    journal: &'a mut Journal,
    delays: &'a mut Delays,
    node: &'a Node,
    available: Resource,
    /// Whether the search reached any application.
    asked_anyone: bool,
}

impl FairScheduler {
    pub(super) fn offer(&mut self, cx: &mut Context, node: NodeId) {
        let offer = Offer { node, available: self.available(cx.rm) };
        for (app, earmarked) in self.current_earmarks(cx.rm, node) {
            self.serve_earmark(cx, offer, app, earmarked);
        }
        if !self.serve_reservation(cx, offer) {
            self.serve_queues(cx, offer);
        }
    }

    /// Room that was preempted goes to the application that it was preempted for, reserved or not.
    fn serve_earmark(&mut self, cx: &mut Context, offer: Offer, app: AppId, mut earmarked: Resource) {
        while !earmarked.is_zero()
            && let Some(choice) = self.search(cx, offer, |search| search.app(app))
        {
            // Hadoop puts a new reservation in the place of the application's own.
            if let Some(replaced) = (!choice.fits).then(|| cx.take_reservation(offer.node)).flatten() {
                self.reservation_dropped(cx, &replaced, cx.rm.cluster[offer.node].partition);
            }
            let reservation = cx.rm.cluster.set_reservation(offer.node, None);
            let assigned = self.commit(cx, offer.node, choice);
            if reservation.is_some() {
                cx.rm.cluster.set_reservation(offer.node, reservation);
            }
            let Some(size) = assigned else { break };
            earmarked = earmarked.sub_non_negative(size);
        }
    }

    /// Returns whether the node had a valid reservation. That ends the heartbeat, fulfilled or not.
    fn serve_reservation(&mut self, cx: &mut Context, offer: Offer) -> bool {
        let node = &cx.rm.cluster[offer.node];
        let Some(container) = node.reservation.as_ref().map(|reservation| reservation.info) else { return false };
        let (id, free) = (container.id.app(), node.free());
        let Some(valid) = self.reservation_verdict(cx.rm, container, offer.available) else {
            cx.drop_reservation(self, offer.node, UnreserveCause::NoLongerNeeded);
            return false;
        };
        if let Err(rule) = valid {
            cx.journal.trace(|| Trace::Skipped { app: Some(id), node: Some(offer.node), rule });
            cx.drop_reservation(self, offer.node, UnreserveCause::OverLimit);
            return false;
        }
        if !container.size.fits_in(free) {
            cx.journal.trace(|| Trace::ReservationRenewed { container, free });
        } else if let Some(choice) = self.search(cx, offer, |search| search.reserved_ask(id, container.key)) {
            let partition = cx.rm.cluster[offer.node].partition;
            self.queues.up_from(self.apps[id].queue, |queue| queue.usage[partition].reserved -= container.size);
            self.commit(cx, offer.node, choice);
        }
        true
    }

    /// `None` if nothing is asked for under its key any more.
    pub(super) fn reservation_verdict(
        &self,
        rm: &RmState,
        reserved: ContainerInfo,
        available: Resource,
    ) -> Option<Verdict> {
        let row = rm.apps.attempt(reserved.id.app()).asks.row(reserved.key).filter(|row| row.total.count > 0)?;
        let (app, node) = (&self.apps[reserved.id.app()], &rm.cluster[reserved.node]);
        Some(self.could_run_on(rm, app, row, node).and_then(|()| self.within_am_share(rm, app, available)))
    }

    fn serve_queues(&mut self, cx: &mut Context, offer: Offer) {
        let half = cx.rm.cluster[offer.node].free().scale(0.5);
        let (mut count, mut assigned) = (0, Resource::ZERO);
        while let Some(choice) = self.search_queues(cx, offer)
            && let Some(size) = self.commit(cx, offer.node, choice)
        {
            count += 1;
            assigned += size;
            let goes_on = match self.settings.batch {
                Batch::HalfOfFree => assigned.fits_in(half),
                Batch::AtMost(most) => count < most,
            };
            if !goes_on {
                break;
            }
        }
    }

    fn search_queues(&mut self, cx: &mut Context, offer: Offer) -> Option<Choice> {
        let free = cx.rm.cluster[offer.node].free();
        let known_unusable = self.is_unusable(free);
        if known_unusable && !cx.journal.explain {
            return None;
        }
        let (choice, asked_anyone) = self.search(cx, offer, |search| {
            let bounds = Bounds { free, room: UNLIMITED, available: offer.available };
            (search.queue(&search.scheduler.queues[QueueId::ROOT], bounds), search.asked_anyone)
        });
        // A result that rests on a stale `available` holds only for this heartbeat, so it is not cached.
        if !known_unusable && !asked_anyone && offer.available == self.available(cx.rm) {
            self.note_unusable(cx.rm, free);
        }
        choice
    }

    fn search<T>(&mut self, cx: &mut Context, offer: Offer, run: impl FnOnce(&mut Search) -> T) -> T {
        let mut delays = take(&mut self.delays);
        let found = run(&mut Search {
            scheduler: self,
            rm: cx.rm,
            journal: cx.journal,
            delays: &mut delays,
            node: &cx.rm.cluster[offer.node],
            available: offer.available,
            asked_anyone: false,
        });
        self.delays = delays;
        found
    }

    /// Returns the size of the container, or `None` for a reservation.
    fn commit(&mut self, cx: &mut Context, node: NodeId, choice: Choice) -> Option<Resource> {
        let Choice { app: id, key, locality, fits } = choice;
        let (leaf, partition) = (self.apps[id].queue, cx.rm.cluster[node].partition);
        if !fits {
            let size = cx.reserve(id, key, node, locality).size;
            self.queues.up_from(leaf, |queue| queue.usage[partition].reserved += size);
            self.reindex_if_reserving_changed(cx.rm, id);
            return None;
        }
        // Charge first, so that the change to the asks gives the application its final place in the index.
        let size = cx.rm.apps.attempt(id).asks.row(key)?.size;
        self.charge(id, partition, size, self.apps[id].am == Am::Awaited);
        self.delays.allocated(id, key, locality);
        self.preemptions.fulfil(node, self.apps[id].attempt, size);
        Some(cx.allocate(self, id, key, node, locality).size)
    }

    pub(super) fn charge(&mut self, id: AppId, partition: PartitionId, size: Resource, is_am: bool) {
        let app = &mut self.apps[id];
        if is_am {
            app.am = Am::Placed(size);
        }
        app.used += size;
        self.queues.up_from(app.queue, |queue| {
            queue.used += size;
            queue.usage[partition].used += size;
            if is_am {
                queue.am_used += size;
            }
        });
    }

    /// `FSAppAttempt.hasContainerForNode`. What is free on the node plays no part.
    fn could_run_on(&self, rm: &RmState, app: &FairApp, row: &AskRow, node: &Node) -> Verdict {
        require(reaches(row, node), || Rule::StrictLocality)?;
        require(row.size.fits_in(node.capacity), || Rule::NodeLargeEnough {
            request: row.size,
            capacity: node.capacity,
        })?;
        self.within_maxima(rm, app.queue, row.size)
    }

    fn within_am_share(&self, rm: &RmState, app: &FairApp, available: Resource) -> Verdict {
        if app.am == Am::Awaited
            && let Some(ask) = rm.apps.attempt(app.attempt.app).outstanding().next()
            && let Some(limit) = self.queues[app.queue].am_limit(rm.cluster.total, available)
        {
            return require(limit.admits(ask.size), || limit.rule(ask.size));
        }
        Ok(())
    }
}

impl Search<'_> {
    /// `FSQueue.assignContainer`. A queue without candidates is visited only to record why.
    fn queue(&mut self, queue: &Queue, bounds: Bounds) -> Option<Choice> {
        let (scheduler, explain) = (self.scheduler, self.journal.explain);
        let bounds = bounds.within(self.rm, queue);
        if !Resource::ZERO.fits_in(bounds.room) {
            queue.waiting.shapes().next()?;
            return self.skip(None, queue.maximum_check(self.rm.cluster.total, Resource::ZERO).rule);
        }
        let candidates = scheduler.candidates(self.rm, queue, bounds);
        if candidates == Candidates::Nobody && !explain {
            return None;
        }
        if !queue.leaf {
            let irregular = scheduler.irregular_order(self.rm, queue);
            let visit = |child| self.queue(&scheduler.queues[child], bounds);
            return match irregular {
                Some(children) => children.into_iter().find_map(visit),
                None => queue.waiting.children().find_map(visit),
            };
        }
        self.asked_anyone |= candidates != Candidates::Nobody;
        let most = |are_candidates| if are_candidates { usize::MAX } else { TRACED_APPS * usize::from(explain) };
        let mut apps =
            queue.waiting.first_apps(most(candidates == Candidates::Anybody), most(candidates != Candidates::Nobody));
        apps.find_map(|app| {
            if self.rm.apps.attempt(app).blacklists(self.node) {
                return self.skip(Some(app), Rule::NodeBlacklisted);
            }
            self.app(app)
        })
    }

    /// `FSAppAttempt.assignContainer`. The first ask that may go to the node decides, even if it does not fit and a
    /// later one would.
    fn app(&mut self, id: AppId) -> Option<Choice> {
        let (scheduler, app) = (self.scheduler, &self.scheduler.apps[id]);
        if let Err(rule) = scheduler.within_am_share(self.rm, app, self.available) {
            return self.skip(Some(id), rule);
        }
        let mut rows = self.rm.apps.attempt(id).asks.open_rows();
        let (row, locality) = rows.find_map(|row| {
            let level = scheduler.could_run_on(self.rm, app, row, self.node).and_then(|()| self.level(id, row));
            level.map_or_else(|rule| self.skip(Some(id), rule), |level| Some((row, level)))
        })?;

        let (request, free) = (row.size, self.node.free());
        let choice = Choice { app: id, key: row.key, locality, fits: request.fits_in(free) };
        if choice.fits {
            return Some(choice);
        }
        self.skip::<()>(Some(id), Rule::NodeHasRoom { request, free });
        let is_taken = self.node.reservation.as_ref().is_some_and(|held| held.info.id.attempt != app.attempt);
        if is_taken || scheduler.preemptions.is_earmarked(self.node.id, app.attempt) {
            return None;
        }
        let verdict = scheduler.may_reserve(self.rm, app, self.node, request, locality);
        verdict.map_or_else(|rule| self.skip(Some(id), rule), |()| Some(choice))
    }

    fn reserved_ask(&mut self, app: AppId, key: RequestKey) -> Option<Choice> {
        let row = self.rm.apps.attempt(app).asks.row(key)?;
        match self.level(app, row) {
            Ok(locality) => row.size.fits_in(self.node.free()).then_some(Choice { app, key, locality, fits: true }),
            Err(rule) => self.skip(Some(app), rule),
        }
    }

    /// Counts the offer, and returns the locality at which the ask may take the node.
    fn level(&mut self, app: AppId, row: &AskRow) -> Verdict<Locality> {
        let nodes = self.rm.cluster.node_count;
        let delay =
            self.scheduler.settings.locality.map(|thresholds| self.delays.offer(app, row.key, thresholds, nodes));
        level_on(row, self.node, delay.unwrap_or(Delay::NONE))
    }

    fn skip<T>(&mut self, app: Option<AppId>, rule: Rule) -> Option<T> {
        self.journal.trace(|| Trace::Skipped { app, node: Some(self.node.id), rule });
        None
    }
}
