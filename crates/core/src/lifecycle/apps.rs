//! Submission, attempts, retries and the end of an application.

use super::FollowUp;
use super::am::check_label;
use crate::asks::DemandChange;
use crate::container::Owner;
use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{
    App, AppId, AppState, Attempt, AttemptFailure, AttemptId, AttemptState, ContainerInfo, EndCause, Event, ExitStatus,
    Outstanding, PartitionId, Place, QueueId, Refusal, RequestKey, Resource, Submission, UnreserveCause,
};

impl Context<'_> {
    pub fn submit(&mut self, scheduler: &mut dyn Scheduler, submission: &Submission) -> Result<(), Refusal> {
        let app = submission.app;
        if self.rm.apps.get(app).is_some() {
            return Err(Refusal::Duplicate);
        }
        self.enter(submission);
        match self.admit(scheduler, submission) {
            Ok(queue) => {
                self.rm.apps[app].queue = Some(queue);
                self.set_app_state(app, AppState::Accepted);
                self.defer(FollowUp::AddAttempt(AttemptId { app, number: 1 }));
                Ok(())
            }
            Err(refusal) => {
                self.reject(app, refusal.clone());
                Err(refusal)
            }
        }
    }

    pub(super) fn reject(&mut self, app: AppId, refusal: Refusal) {
        self.journal.record(Event::AppRejected { app, refusal });
        self.set_app_state(app, AppState::Failed);
    }

    pub(super) fn enter(&mut self, submission: &Submission) {
        let rm = &mut *self.rm;
        let am = &rm.config.am;
        let asked_attempts = submission.max_attempts.filter(|&attempts| attempts > 0);
        rm.apps.submissions += 1;
        rm.apps.insert(App {
            id: submission.app,
            sequence: rm.apps.submissions,
            user: submission.user.clone(),
            queue: None,
            priority: 0,
            state: AppState::Accepted,
            submitted: self.now,
            started: None,
            finished: None,
            preempted: 0,
            am_preempted: 0,
            attempt: None,
            user_id: rm.users.intern(&submission.user),
            partition: submission.partition,
            am_size: None,
            am_partition: None,
            max_attempts: asked_attempts.map_or(am.max_attempts, |asked| asked.min(am.global_max_attempts)),
            counted_failures: 0,
            am_crashed_on: Vec::new(),
        });
    }

    /// `RMAppManager` validates the request before the scheduler sees it, so a queue that is
    /// created for this application has no say in its AM's size or its priority.
    fn admit(&mut self, scheduler: &mut dyn Scheduler, submission: &Submission) -> Result<QueueId, Refusal> {
        let id = submission.app;
        let placement = scheduler.place(self.rm, submission)?;
        let policy = placement.queue.map(|queue| scheduler.request_policy(self.rm, queue)).unwrap_or_default();
        if let Some(size) = submission.am {
            let maximum = self.check_size(size, &policy)?;
            let mut partition = self.rm.config.am.default_partition.or(submission.partition);
            if let Some(queue) = placement.queue {
                check_label(scheduler, queue, *partition.get_or_insert(policy.default_partition.unwrap_or_default()))?;
            }
            self.rm.apps[id].am_size = Some(scheduler.normalise(self.rm, size, maximum));
            self.rm.apps[id].am_partition = partition;
        }
        let priority = submission.priority.unwrap_or(policy.default_priority);
        self.rm.apps[id].priority = priority.min(self.rm.config.max_application_priority);
        scheduler.add_app(self, submission, &placement)
    }

    pub(super) fn add_attempt(&mut self, scheduler: &mut dyn Scheduler, id: AttemptId) {
        let Some(queue) = self.rm.apps[id.app].queue else { return };
        let state = match self.rm.apps[id.app].am_size {
            Some(size) if scheduler.check_ask(self.rm, queue, size).is_err() => AttemptState::Submitted,
            Some(_) => AttemptState::Scheduled,
            None => AttemptState::Allocated,
        };
        let app = &mut self.rm.apps[id.app];
        app.attempt = Some(Box::new(Attempt::new(id, state, Owner { queue, user: app.user_id }, self.now)));
        self.journal.record(Event::AttemptState { attempt: id, state });
        scheduler.add_attempt(self, id.app);
        if state != AttemptState::Submitted {
            self.defer(FollowUp::AskForAm(id));
        }
    }

    pub(super) fn ask_for_am(&mut self, scheduler: &mut dyn Scheduler, id: AppId) {
        let policy = scheduler.request_policy(self.rm, self.rm.apps.attempt(id).owner.queue);
        let app = &mut self.rm.apps[id];
        let Some(size) = app.am_size else { return };
        let partition = *app.am_partition.get_or_insert(policy.default_partition.unwrap_or_default());

        let cluster = &self.rm.cluster;
        let candidates = match cluster.partitions[partition].node_count {
            0 => cluster.node_count,
            labelled => labelled,
        };
        let threshold = f64::from(self.rm.config.am.blacklisting_disable_threshold) * f64::from(candidates);
        if (app.am_crashed_on.len() as f64) < threshold {
            self.rm.apps.attempt_mut(id).blacklist = app.am_crashed_on.iter().copied().map(Place::Node).collect();
        }
        self.set_total(scheduler, id, Outstanding { key: RequestKey::AM, size, count: 1, partition }, true);
        // The RM asks and collects through the AMs' own call, which refreshes cached user limits.
        scheduler.headroom(self.rm, id);
    }

    pub(super) fn collect_am(&mut self, scheduler: &mut dyn Scheduler, id: AttemptId) {
        let Some(container) = self.collect(id.app).pop() else { return };
        let attempt = self.rm.apps.attempt_mut(id.app);
        attempt.am_container = Some(container.id);
        attempt.blacklist.clear();
        self.set_attempt_state(id, AttemptState::Allocated);
        scheduler.headroom(self.rm, id.app);
    }

    pub fn kill_app(&mut self, app: AppId) -> Result<(), Refusal> {
        let attempt = self.rm.apps.get(app).and_then(|app| app.attempt.as_ref()).ok_or(Refusal::UnknownAttempt)?;
        // An application that has unregistered is left to finish.
        if attempt.state != AttemptState::Finishing {
            self.end_attempt(attempt.id, AttemptState::Killed, AppState::Killed);
        }
        Ok(())
    }

    pub fn expire_attempt(&mut self, attempt: AttemptId) -> Result<(), Refusal> {
        use AttemptState::{Allocated, Finishing, Running};
        match self.expect_state(attempt, &[Allocated, Running, Finishing])? {
            Finishing => self.end_attempt(attempt, AttemptState::Finished, AppState::Finished),
            _ => self.fail_attempt(attempt, AttemptFailure::Expired),
        }
        Ok(())
    }

    pub(super) fn am_container_ended(&mut self, container: ContainerInfo, cause: EndCause) {
        let attempt = container.id.attempt;
        match self.rm.apps.attempt(attempt.app).state {
            AttemptState::Finishing => self.end_attempt(attempt, AttemptState::Finished, AppState::Finished),
            state @ (AttemptState::Allocated | AttemptState::Running) => {
                let crashed = state == AttemptState::Running && cause.exit_status() == ExitStatus::Failed;
                let crashed_on = &mut self.rm.apps[attempt.app].am_crashed_on;
                if crashed && self.rm.config.am.node_blacklisting && !crashed_on.contains(&container.node) {
                    crashed_on.push(container.node);
                }
                self.fail_attempt(attempt, AttemptFailure::AmContainerEnded(cause));
            }
            _ => {}
        }
    }

    /// The loss of an AM to preemption or a lost node does not use up an attempt, unless only one is allowed.
    fn fail_attempt(&mut self, attempt: AttemptId, cause: AttemptFailure) {
        let counted = match cause {
            AttemptFailure::Expired => true,
            AttemptFailure::AmContainerEnded(end) => {
                matches!(end.exit_status(), ExitStatus::Success | ExitStatus::Failed)
            }
        };
        let app = &mut self.rm.apps[attempt.app];
        app.counted_failures += u32::from(counted);
        let retries = app.am_size.is_some() && app.max_attempts > 1 && app.counted_failures < app.max_attempts;
        self.journal.record(Event::AttemptFailed { attempt, cause, counted });
        self.end_attempt(attempt, AttemptState::Failed, if retries { AppState::Accepted } else { AppState::Failed });
    }

    pub(super) fn end_attempt(&mut self, attempt: AttemptId, state: AttemptState, then: AppState) {
        self.set_attempt_state(attempt, state);
        self.defer(FollowUp::RemoveAttempt { attempt, then });
    }

    pub(super) fn remove_attempt(&mut self, scheduler: &mut dyn Scheduler, id: AttemptId, then: AppState) {
        let app = id.app;
        if self.rm.apps[app].state != then {
            self.set_app_state(app, then);
        }
        let attempt = self.rm.apps.attempt(app);
        let reserved: Vec<_> = attempt.reserved_nodes().collect();
        let mut live: Vec<_> = attempt.containers().map(|(container, _)| container).collect();
        attempt.live_table.sort(&mut live, |&container| self.rm.container_hash(container));
        for container in live {
            self.end_container(scheduler, container, EndCause::AttemptEnded);
        }
        for node in reserved {
            self.drop_reservation(scheduler, node, UnreserveCause::AttemptEnded);
        }
        // Hadoop withdraws the asks without counting the application as satisfied.
        for (partition, usage) in self.rm.apps.attempt(app).usage.clone().iter() {
            let (withdrawn, added) = ((partition, usage.pending), (PartitionId::DEFAULT, Resource::ZERO));
            self.apply_demand_change(scheduler, app, DemandChange { withdrawn, added, opened: None, satisfied: false });
        }
        scheduler.remove_attempt(self, app);
        self.rm.apps[app].attempt = None;
        self.defer(match then {
            AppState::Accepted => FollowUp::AddAttempt(AttemptId { app, number: id.number + 1 }),
            _ => FollowUp::RemoveApp(app),
        });
    }

    /// Lets the attempt compete for nodes.
    pub fn activate(&mut self, app: AppId) {
        self.rm.apps.attempt_mut(app).active = true;
        self.journal.record(Event::AppActivated { app });
    }

    pub(super) fn expect_state(&self, attempt: AttemptId, allowed: &[AttemptState]) -> Result<AttemptState, Refusal> {
        let state = self.rm.apps.current(attempt).map(|attempt| attempt.state);
        state.filter(|state| allowed.contains(state)).ok_or(Refusal::UnknownAttempt)
    }

    pub(super) fn set_attempt_state(&mut self, attempt: AttemptId, state: AttemptState) {
        self.rm.apps.attempt_mut(attempt.app).state = state;
        self.journal.record(Event::AttemptState { attempt, state });
    }

    pub(super) fn set_app_state(&mut self, app: AppId, state: AppState) {
        self.rm.apps[app].state = state;
        if state.is_final() {
            self.rm.apps[app].finished = Some(self.now);
        }
        self.journal.record(Event::AppState { app, state });
    }
}
