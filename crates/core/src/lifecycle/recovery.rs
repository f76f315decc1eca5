//! Recovers the applications and containers of a running cluster, whatever the limits would allow now.

use crate::app::RECOVERED_RENEWALS;
use crate::container::Owner;
use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{
    AppId, AppState, Attempt, AttemptId, AttemptState, ContainerInfo, ContainerState, Event, Locality, Outstanding,
    PartitionId, QueueId, RecoveredApp, Recovery, Refusal, RequestKey, Stage, Submission,
};

impl Context<'_> {
    pub fn recover(&mut self, scheduler: &mut dyn Scheduler, recovery: &Recovery) -> Result<(), Refusal> {
        let held = || recovery.apps.iter().flat_map(|app| app.containers.iter().chain(&app.reservations));
        if self.rm.apps.submissions > 0 {
            return Err(Refusal::Duplicate);
        } else if held().any(|container| self.rm.cluster.get(container.node).is_none()) {
            return Err(Refusal::UnknownNode);
        }
        // Creating a queue applies the AM limits, so every queue is there before the first attempt.
        recovery.queues.iter().for_each(|path| scheduler.recover_queue(self, path));
        let queues: Vec<_> =
            recovery.apps.iter().map(|app| self.recover_app(scheduler, &app.submission, recovery.placed)).collect();
        let apps = || recovery.apps.iter().zip(&queues).filter_map(|(app, queue)| Some((app, (*queue)?)));
        // Applications that are known to be active go first, so that they count against the limits on applications.
        for active in [true, false] {
            for (app, queue) in apps().filter(|(app, _)| (app.stage >= Stage::Activated) == active) {
                self.recover_attempt(scheduler, app, queue);
                // The asks of a real cluster have been passed over, and their reservations renewed, for longer than any
                // delay.
                for row in
                    self.rm.apps.attempt_mut(app.submission.app).asks.rows_mut().iter_mut().filter(|_| recovery.placed)
                {
                    (row.offers, row.unlabelled_misses) = (u32::MAX, u32::MAX);
                    row.re_reservations = if row.reservations.is_empty() { 0 } else { RECOVERED_RENEWALS };
                }
            }
        }
        scheduler.finish_recovery(self, recovery);
        Ok(())
    }

    /// An application fails if its queue neither exists nor can be created.
    fn recover_app(&mut self, scheduler: &mut dyn Scheduler, submission: &Submission, placed: bool) -> Option<QueueId> {
        let id = submission.app;
        self.enter(submission);
        let by_rules = scheduler.place(self.rm, submission).map(|placement| placement.path);
        // Older releases report a queue without its parents, which the rules may supply.
        let is_named =
            |path: &str| !submission.queue.contains('.') && path.rsplit('.').next() == Some(&*submission.queue);
        let path = match by_rules {
            Ok(path) if is_named(&path) => Ok(path),
            _ if placed => Ok(submission.queue.clone()),
            by_rules => by_rules,
        };
        match path.and_then(|path| scheduler.recover_app(self, id, &path)) {
            Ok(queue) => {
                let (policy, config) = (scheduler.request_policy(self.rm, queue), &self.rm.config);
                let app = &mut self.rm.apps[id];
                let partition = config.am.default_partition.or(submission.partition).or(policy.default_partition);
                let priority = submission.priority.unwrap_or(policy.default_priority);
                let ceiling = if placed { i32::MAX } else { config.max_application_priority };
                app.priority = if config.fair().is_some() { 0 } else { priority.min(ceiling) };
                (app.queue, app.am_size, app.am_partition) = (Some(queue), submission.am, partition);
                self.set_app_state(id, AppState::Accepted);
                Some(queue)
            }
            Err(refusal) => {
                self.reject(id, refusal);
                None
            }
        }
    }

    fn recover_attempt(&mut self, scheduler: &mut dyn Scheduler, recovered: &RecoveredApp, queue: QueueId) {
        let (id, stage) = (recovered.submission.app, recovered.stage);
        let (attempt, app) = (AttemptId { app: id, number: 1 }, &mut self.rm.apps[id]);
        let state = match stage {
            Stage::Registered => AttemptState::Running,
            _ if stage == Stage::Launched || app.am_size.is_none() => AttemptState::Allocated,
            _ => AttemptState::Scheduled,
        };
        // An AM that borrows its node counts against the AM limits of the default partition.
        if let Some(am) = recovered.containers.iter().find(|own| own.is_am && !recovered.borrowing.contains(&own.key)) {
            app.am_partition = Some(self.rm.cluster[am.node].partition);
        }
        let (am_size, am_partition, own_partition) = (app.am_size, app.am_partition.unwrap_or_default(), app.partition);
        let fresh = Attempt::new(attempt, state, Owner { queue, user: app.user_id }, self.now);
        app.attempt = Some(Box::new(Attempt { recovery_order: app.sequence, ..fresh }));
        self.journal.record(Event::AttemptState { attempt, state });
        scheduler.recover_attempt(self, id, stage);

        for &container in &recovered.containers {
            let own = self.rm.cluster[container.node].partition;
            let partition = if recovered.borrowing.contains(&container.key) { PartitionId::DEFAULT } else { own };
            self.rm.apps.attempt_mut(id).asks.row_mut(container.key).partition = partition;
            self.recover_container(scheduler, container, ContainerState::Running);
        }
        if stage == Stage::Registered {
            self.rm.apps[id].started = Some(self.now);
            self.set_app_state(id, AppState::Running);
            let partition = own_partition.or(scheduler.request_policy(self.rm, queue).default_partition);
            self.replace_asks(scheduler, id, &recovered.asks, partition.unwrap_or_default(), Self::recover_total);
        } else if let Some(size) = am_size.filter(|_| state == AttemptState::Scheduled) {
            let total = Outstanding { key: RequestKey::AM, size, count: 1, partition: am_partition };
            self.recover_total(scheduler, id, total, true);
        }
        for &reservation in &recovered.reservations {
            self.recover_container(scheduler, reservation, ContainerState::Reserved);
        }
    }

    /// The size stays as it is, even if the largest node has left since it was normalised.
    fn recover_total(&mut self, scheduler: &mut dyn Scheduler, app: AppId, total: Outstanding, relax: bool) {
        self.enter_total(scheduler, app, total, total.size, relax);
    }

    fn recover_container(&mut self, scheduler: &mut dyn Scheduler, info: ContainerInfo, state: ContainerState) {
        let (app, reserved) = (info.id.app(), state == ContainerState::Reserved);
        if reserved && self.rm.cluster[info.node].reservation.is_some() {
            return;
        }
        let mut container = self.new_container(app, info.key, info.node, state, Locality::OffSwitch, None);
        (container.info, container.seen_running) = (info, !reserved);
        let attempt = self.rm.apps.attempt_mut(app);
        attempt.last_serial = attempt.last_serial.max(info.id.serial);
        if reserved {
            self.put_reservation(container.clone());
            self.journal.record(Event::Reserved { container: info });
        } else {
            attempt.am_container = attempt.am_container.or(info.is_am.then_some(info.id));
            self.put_container(container.clone());
            self.rm.cluster[info.node].note_apps([app].into_iter());
            self.journal.record(Event::Allocated {
                container: info,
                locality: Locality::OffSwitch,
                from_reservation: false,
            });
        }
        scheduler.recover_container(self.rm, &container);
    }
}
