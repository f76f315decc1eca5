//! The ApplicationMaster protocol: register, allocate, finish (Hadoop's `ApplicationMasterService`).

use std::mem::take;

use crate::asks::AskEntry;
use crate::rm_state::Context;
use crate::scheduler::{RequestPolicy, Scheduler};
use crate::{
    AllocateReply, AllocateRequest, AppId, AppState, Ask, AttemptId, AttemptState, ContainerInfo, ContainerState,
    EndCause, Event, Outstanding, PartitionId, Place, QueueId, Refusal, Resource,
};

impl Context<'_> {
    pub fn register_am(&mut self, attempt: AttemptId) -> Result<(), Refusal> {
        self.expect_state(attempt, &[AttemptState::Allocated])?;
        self.set_attempt_state(attempt, AttemptState::Running);
        self.rm.apps[attempt.app].started.get_or_insert(self.now);
        self.set_app_state(attempt.app, AppState::Running);
        Ok(())
    }

    pub fn finish_am(&mut self, attempt: AttemptId) -> Result<(), Refusal> {
        self.expect_state(attempt, &[AttemptState::Running])?;
        if self.rm.apps[attempt.app].am_size.is_none() {
            self.end_attempt(attempt, AttemptState::Finished, AppState::Finished);
        } else {
            self.set_attempt_state(attempt, AttemptState::Finishing);
            self.set_app_state(attempt.app, AppState::Finishing);
        }
        Ok(())
    }

    /// An AM's heartbeat collects what was granted since the last. It does not run the scheduler.
    pub fn am_heartbeat(
        &mut self,
        scheduler: &mut dyn Scheduler,
        request: &AllocateRequest,
    ) -> Result<AllocateReply, Refusal> {
        let app = request.attempt.app;
        self.expect_state(request.attempt, &[AttemptState::Running])?;
        let queue = self.rm.apps.attempt(app).owner.queue;
        let policy = scheduler.request_policy(self.rm, queue);
        let default_partition = self.rm.apps[app].partition.or(policy.default_partition).unwrap_or_default();
        for ask in &request.asks {
            self.check_size(ask.size, &policy)?;
            if ask.place == Place::Any {
                check_label(scheduler, queue, ask.partition.unwrap_or(default_partition))?;
            }
        }
        request.asks.iter().try_for_each(|ask| scheduler.check_ask(self.rm, queue, ask.size))?;

        // What this call releases is reported in the next reply.
        let completed = take(&mut self.rm.apps.attempt_mut(app).unreported_completions);
        for &container in request.release.iter().filter(|container| container.attempt == request.attempt) {
            self.end_container(scheduler, container, EndCause::ReleasedByAm);
        }
        self.replace_asks(scheduler, app, &request.asks, default_partition, Self::set_total);

        let attempt = self.rm.apps.attempt_mut(app);
        attempt.blacklist.extend(&request.blacklist_additions);
        for place in &request.blacklist_removals {
            attempt.blacklist.remove(place);
        }
        let preemption_warnings = take(&mut attempt.unsent_warnings);
        let changes_blacklist = !(request.blacklist_additions.is_empty() && request.blacklist_removals.is_empty());
        if changes_blacklist || request.asks.iter().any(|ask| ask.place != Place::Any) {
            scheduler.places_changed(self.rm, app);
        }
        let allocated = self.collect(app);
        Ok(AllocateReply { allocated, completed, preemption_warnings, headroom: scheduler.headroom(self.rm, app) })
    }

    pub(super) fn replace_asks(
        &mut self,
        scheduler: &mut dyn Scheduler,
        app: AppId,
        asks: &[Ask],
        default_partition: PartitionId,
        set_total: fn(&mut Self, &mut dyn Scheduler, AppId, Outstanding, bool),
    ) {
        // Nodes and racks first, since a total of zero withdraws them whatever their place in the list.
        let table = &mut self.rm.apps.attempt_mut(app).asks;
        for ask in asks.iter().filter(|ask| ask.place != Place::Any) {
            table.set_place(ask.key, ask.place, AskEntry { count: ask.count, relax: ask.relax_locality });
        }
        for ask in asks.iter().filter(|ask| ask.place == Place::Any) {
            let partition = ask.partition.unwrap_or(default_partition);
            let total = Outstanding { key: ask.key, size: ask.size, count: ask.count, partition };
            set_total(self, scheduler, app, total, ask.relax_locality);
            scheduler.asks_replaced(app);
        }
    }

    pub(super) fn set_total(&mut self, scheduler: &mut dyn Scheduler, app: AppId, total: Outstanding, relax: bool) {
        let ceiling = scheduler.ask_ceiling(self.rm, self.rm.apps.attempt(app).owner.queue);
        let size = scheduler.normalise(self.rm, total.size, ceiling);
        self.enter_total(scheduler, app, total, size, relax);
    }

    pub(super) fn enter_total(
        &mut self,
        scheduler: &mut dyn Scheduler,
        app: AppId,
        total: Outstanding,
        size: Resource,
        relax: bool,
    ) {
        let Outstanding { key, size: asked, count, partition } = total;
        self.rm.largest_ask = self.rm.largest_ask.componentwise_max(size);
        let table = &mut self.rm.apps.attempt_mut(app).asks;
        let before = table.row(key).map_or(0, |row| row.total.count);
        let change = table.set_total(key, size, partition, AskEntry { count, relax });
        self.apply_demand_change(scheduler, app, change);
        if before != count {
            self.journal.record(Event::AskChanged { app, key, asked, size, before, count });
        }
    }

    /// Hands over the containers allocated since the last call.
    pub(super) fn collect(&mut self, app: AppId) -> Vec<ContainerInfo> {
        let granted = take(&mut self.rm.apps.attempt_mut(app).uncollected);
        for &container in &granted {
            self.journal.record(match self.rm.container_mut(container.id) {
                Some(live) => {
                    live.state = ContainerState::Acquired;
                    Event::Acquired { container }
                }
                None => Event::DeadContainerDelivered { container },
            });
        }
        granted
    }

    /// Returns the maximum allocation that applies. Every type is checked, whatever the calculator.
    pub(super) fn check_size(&self, request: Resource, policy: &RequestPolicy) -> Result<Resource, Refusal> {
        let cluster = self.rm.maximum_allocation();
        let maximum = policy.maximum_allocation.map_or(cluster, |queue| queue.componentwise_min(cluster));
        if request.fits_in(maximum) { Ok(maximum) } else { Err(Refusal::AboveMaximumAllocation { request, maximum }) }
    }
}

pub(super) fn check_label(scheduler: &dyn Scheduler, queue: QueueId, partition: PartitionId) -> Result<(), Refusal> {
    if scheduler.may_use(queue, partition) { Ok(()) } else { Err(Refusal::LabelNotAccessible { queue, partition }) }
}
