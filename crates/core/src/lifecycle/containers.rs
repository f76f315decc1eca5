//! Reserving, allocating and ending containers.

use super::FollowUp;
use crate::asks::{DemandChange, RecoverableRequests};
use crate::behaviour::{KilledBeforeAcquired, ReleaseAccounting, UnseenContainerRelease};
use crate::java_order::HashTable;
use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{
    AppId, Container, ContainerId, ContainerInfo, ContainerState, EndCause, Event, Locality, Millis, NodeId,
    PartitionId, PreemptionReason, RequestKey, UnreserveCause,
};

impl Context<'_> {
    /// Allocates one container of an outstanding ask. It fulfils the node's reservation, if there
    /// is one, and keeps that reservation's id. Charging the queue is left to the scheduler.
    pub fn allocate(
        &mut self,
        scheduler: &mut dyn Scheduler,
        app: AppId,
        key: RequestKey,
        node: NodeId,
        locality: Locality,
    ) -> ContainerInfo {
        let reservation = self.take_reservation(node);
        let container = self.new_container(app, key, node, ContainerState::Allocated, locality, reservation.as_ref());
        let info = container.info;
        let node = &self.rm.cluster[node];
        let attempt = self.rm.apps.attempt_mut(app);
        let change = attempt.asks.take(key, node, locality);
        attempt.uncollected.push(info);
        self.put_container(container);
        self.apply_demand_change(scheduler, app, change);
        self.journal.record(Event::Allocated { container: info, locality, from_reservation: reservation.is_some() });
        if info.is_am {
            self.defer(FollowUp::CollectAm(info.id.attempt));
        }
        info
    }

    /// Records a container in its node and its attempt.
    pub(super) fn put_container(&mut self, container: Container) {
        let ContainerInfo { id, node, size, .. } = container.info;
        let attempt = self.rm.apps.attempt_mut(id.app());
        attempt.usage[self.rm.cluster[node].partition].used += size;
        attempt.live.insert(id.serial, node);
        attempt.live_table.grow_concurrent(attempt.live.len());
        self.rm.cluster.charge(container);
    }

    /// Reserves a node that has no reservation.
    pub fn reserve(&mut self, app: AppId, key: RequestKey, node: NodeId, locality: Locality) -> ContainerInfo {
        let reservation = self.new_container(app, key, node, ContainerState::Reserved, locality, None);
        let info = reservation.info;
        self.put_reservation(reservation);
        self.rm.apps.attempt_mut(app).asks.row_mut(key).re_reservations = 0;
        self.journal.record(Event::Reserved { container: info });
        info
    }

    pub fn drop_reservation(&mut self, scheduler: &mut dyn Scheduler, node: NodeId, cause: UnreserveCause) {
        if let Some(reservation) = self.take_reservation(node) {
            self.journal.record(Event::Unreserved { container: reservation.info, cause });
            scheduler.reservation_dropped(self, &reservation, self.rm.cluster[node].partition);
        }
    }

    /// Records a reservation in its node and its attempt.
    pub fn put_reservation(&mut self, reservation: Container) {
        let ContainerInfo { id, node, key, size, .. } = reservation.info;
        let attempt = self.rm.apps.attempt_mut(id.app());
        attempt.usage[self.rm.cluster[node].partition].reserved += size;
        attempt.reservation_count += 1;
        let row = attempt.asks.row_mut(key);
        row.reservations.push(node);
        row.reservation_table.grow(row.reservations.len());
        self.rm.cluster.set_reservation(node, Some(reservation));
    }

    /// Removes a reservation from its node and its attempt.
    pub fn take_reservation(&mut self, node: NodeId) -> Option<Container> {
        self.rm.cluster[node].reservation.as_ref()?;
        let reservation = self.rm.cluster.set_reservation(node, None)?;
        let attempt = self.rm.apps.attempt_mut(reservation.info.id.app());
        attempt.usage[self.rm.cluster[node].partition].reserved -= reservation.info.size;
        attempt.reservation_count -= 1;
        let row = attempt.asks.row_mut(reservation.info.key);
        row.reservations.retain(|&reserved| reserved != node);
        row.re_reservations = 0;
        if row.reservations.is_empty() {
            row.reservation_table = HashTable::default();
        }
        Some(reservation)
    }

    /// Warns the AM of a live container at its next heartbeat.
    pub fn mark_for_preemption(&mut self, id: ContainerId, kill_at: Millis, reason: PreemptionReason) {
        let Some(container) = self.rm.container_mut(id) else { return };
        container.kill_at = Some(kill_at);
        self.journal.record(Event::MarkedForPreemption { container: container.info, kill_at, reason });
        let warnings = &mut self.rm.apps.attempt_mut(id.app()).unsent_warnings;
        if !warnings.contains(&id) {
            warnings.push(id);
        }
    }

    /// Does nothing, and returns false, unless the container is live.
    pub fn end_container(&mut self, scheduler: &mut dyn Scheduler, id: ContainerId, cause: EndCause) -> bool {
        let Some(container) = self.end_without_restoring(scheduler, id, cause) else { return false };
        let restores = self.rm.config.behaviour.killed_before_acquired == KilledBeforeAcquired::Restore;
        if container.state == ContainerState::Allocated && restores {
            let recoverable = self.rm.recoverable_requests(&container);
            self.restore_request(scheduler, &recoverable, cause != EndCause::AttemptEnded);
        }
        true
    }

    /// Counts a container's request again, in its application's current attempt.
    pub fn restore_request(&mut self, scheduler: &mut dyn Scheduler, recoverable: &RecoverableRequests, tell: bool) {
        let app = recoverable.container.id.app();
        let change = self.rm.apps.attempt_mut(app).asks.restore(recoverable);
        self.apply_demand_change(scheduler, app, change);
        if tell {
            self.journal.record(Event::RequestRestored { container: recoverable.container });
        }
    }

    /// Ends a container without asking for it again, as lazy preemption does. Returns the container as it was.
    pub fn end_without_restoring(
        &mut self,
        scheduler: &mut dyn Scheduler,
        id: ContainerId,
        cause: EndCause,
    ) -> Option<Container> {
        let node = self.rm.apps.current_mut(id.attempt)?.live.remove(id.serial)?;
        let container = self.rm.cluster[node].container(id)?.clone();
        let info = container.info;
        let behaviour = self.rm.config.behaviour;
        let partition = self.rm.cluster[info.node].partition;

        let attempt = self.rm.apps.attempt_mut(id.app());

        attempt.usage[partition].used -= info.size;
        attempt.unsent_warnings.retain(|&warned| warned != id);
        if container.state == ContainerState::Allocated
            && behaviour.killed_before_acquired != KilledBeforeAcquired::DeliverDead
        {
            attempt.uncollected.retain(|uncollected| uncollected.id != id);
        }
        if !info.is_am {
            attempt.unreported_completions.push((id, cause.exit_status()));
        }
        if cause == EndCause::Preempted {
            let app = &mut self.rm.apps[id.app()];
            app.preempted += 1;
            app.am_preempted += u32::from(info.is_am);
        }

        let node_freed = !self.order_kill(&container, cause);
        let credited = node_freed || behaviour.release_accounting != ReleaseAccounting::WaitEverywhere;
        if node_freed {
            self.rm.cluster.discharge(info.node, id);
        } else if let Some(held) = self.rm.cluster[info.node].container_mut(id) {
            (held.state, held.kill_at, held.charged_to_queue) = (cause.state(), None, !credited);
        }
        self.journal.record(Event::Ended { container: info, from: container.state, cause, node_freed });
        if credited {
            scheduler.container_released(self, &container, partition);
        }
        if info.is_am {
            self.am_container_ended(info, cause);
        }
        Some(container)
    }

    /// Tells the node to stop a container that may be running there, and returns whether the node
    /// stays charged until it confirms.
    fn order_kill(&mut self, container: &Container, cause: EndCause) -> bool {
        let gone = matches!(cause, EndCause::Exited(_) | EndCause::Vanished | EndCause::NodeLost);
        if gone || container.state == ContainerState::Allocated {
            return false;
        }
        let behaviour = &self.rm.config.behaviour;
        let node = &mut self.rm.cluster[container.info.node];
        node.kill_orders.push(container.info.id);
        if container.seen_running {
            return behaviour.release_accounting != ReleaseAccounting::Immediate;
        }
        let revokes = behaviour.unseen_container_release == UnseenContainerRelease::RevokeToken;
        if revokes {
            node.revocations.push((container.info.id, false));
        }
        revokes
    }

    /// Frees the node of a container that the RM ended earlier, if it is still charged.
    pub(super) fn confirm_exit(&mut self, scheduler: &mut dyn Scheduler, node: NodeId, id: ContainerId) {
        let Some(container) = self.rm.cluster.discharge(node, id) else { return };
        self.journal.record(Event::NodeFreed { container: container.info });
        if container.charged_to_queue {
            scheduler.container_released(self, &container, self.rm.cluster[node].partition);
        }
    }

    pub(super) fn apply_demand_change(&mut self, scheduler: &mut dyn Scheduler, app: AppId, change: DemandChange) {
        let usage = &mut self.rm.apps.attempt_mut(app).usage;
        usage[change.withdrawn.0].pending -= change.withdrawn.1;
        usage[change.added.0].pending += change.added.1;
        scheduler.demand_changed(self.rm, app, change);
    }

    pub(super) fn new_container(
        &mut self,
        app: AppId,
        key: RequestKey,
        node: NodeId,
        state: ContainerState,
        locality: Locality,
        reservation: Option<&Container>,
    ) -> Container {
        let attempt = self.rm.apps.attempt_mut(app);
        let serial = reservation.map(|held| held.info.id.serial).unwrap_or_else(|| {
            attempt.last_serial += 1;
            attempt.last_serial
        });
        let (id, is_am, owner) = (ContainerId { attempt: attempt.id, serial }, attempt.waits_for_am(), attempt.owner);
        let row = attempt.asks.row_mut(key);
        let borrows = row.partition != self.rm.cluster[node].partition && row.partition == PartitionId::DEFAULT;
        Container {
            info: ContainerInfo { id, node, key, size: row.size, is_am },
            state,
            created: self.now,
            requested_partition: row.partition,
            locality,
            kill_at: None,
            killable: false,
            seen_running: false,
            owner,
            relax: row.relax(&self.rm.cluster[node]),
            charged_to_queue: true,
            from_reservation: reservation.is_some(),
            borrows: reservation.map_or(borrows, |held| held.borrows),
            killable_in_queue: reservation.is_some_and(|held| held.killable_in_queue),
        }
    }
}
