//! What ApplicationMasters do, and when.
//!
//! An AM first collects and then, in a second call of the same instant, sends what has changed. So
//! a total that it sends never crosses an allocation that it has not heard of.

use std::mem::take;

use yarnscope_core::{
    AllocateRequest, AppId, AttemptId, AttemptState, ContainerInfo, ExitStatus, Input, Millis, Reply, Submission,
};
use yarnscope_pack::Pack;

use super::Simulation;
use crate::event_queue::{AmTrigger, Scheduled, next_occurrence};
use crate::jitter::{Draw, jitter};
use crate::master::Phase;
use crate::{Arrival, GroupKind, Master, Step, TaskGroup, WorldEvent};

/// An AM, with the times at which the event queue holds something for it.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct AmState {
    pub master: Master,
    /// `None` for an unmanaged AM.
    pub container: Option<ContainerInfo>,
    /// When the RM's liveness monitor last heard of it.
    pub last_heard: Millis,
    pub expires_at: Option<Millis>,
    pub heartbeat_phase: Millis,
    pub next_heartbeat: Option<Millis>,
    /// Whether its heartbeats are suspended: see [`idle_ams`](super::idle_ams).
    pub is_suspended: bool,
    alarm: Option<Millis>,
}

impl Simulation {
    pub(super) fn am_mut(&mut self, app: AppId) -> Option<&mut AmState> {
        self.ams[app.index()].as_deref_mut()
    }

    pub(super) fn submit(&mut self, app: AppId, step: &mut Step) {
        if let Arrival::LaunchedBy(launcher) = self.scenario.apps[app.index()].arrival {
            step.world.push(WorldEvent::ChildSubmitted { launcher, child: app });
        }
        let submission = self.prepare_submission(app);
        self.send(Input::Submit(Box::new(submission)), step);
    }

    pub(super) fn prepare_submission(&mut self, app: AppId) -> Submission {
        let spec = &self.scenario.apps[app.index()];
        let children = self.children.get(&app).cloned().unwrap_or_default();
        self.ams[app.index()] = Some(Box::new(AmState {
            master: Master::new(self.scenario.clone(), app, children),
            container: None,
            last_heard: self.now,
            expires_at: None,
            heartbeat_phase: jitter(self.scenario.seed, Draw::AmPhase(&spec.name), spec.am_heartbeat),
            next_heartbeat: None,
            is_suspended: false,
            alarm: None,
        }));
        self.ending.submitted(self.now, &self.scenario);
        Submission {
            app,
            name: spec.name.clone(),
            user: spec.user.clone(),
            groups: spec.user_groups.clone(),
            queue: spec.queue.clone(),
            priority: spec.priority,
            partition: spec.partition,
            am: spec.am,
            max_attempts: spec.max_attempts,
        }
    }

    pub(super) fn attempt_changed(&mut self, attempt: AttemptId, state: AttemptState) {
        let (app, now) = (attempt.app, self.now);
        let unmanaged = self.scenario.apps[app.index()].am.is_none();
        let Some(am) = self.am_mut(app) else { return };
        match state {
            AttemptState::Allocated => {
                am.last_heard = now;
                self.start_am_expiry(app);
                if unmanaged {
                    self.start_master(app);
                }
            }
            AttemptState::Finished | AttemptState::Failed | AttemptState::Killed => {
                am.master.begin_attempt(AttemptId { app, number: attempt.number + 1 });
                (am.container, am.next_heartbeat) = (None, None);
                self.note_am_contact(app);
                self.set_alarm(app);
            }
            AttemptState::Submitted | AttemptState::Scheduled | AttemptState::Running | AttemptState::Finishing => {}
        }
    }

    pub(super) fn app_ended(&mut self, app: AppId) {
        self.ams[app.index()] = None;
        self.ending.live_apps -= 1;
        if let Arrival::LaunchedBy(launcher) = self.scenario.apps[app.index()].arrival
            && let Some(open) = self.am_mut(launcher).and_then(|am| am.master.open_children.as_mut())
        {
            *open -= 1;
            self.wake(launcher);
        }
    }

    /// The RM launches an AM itself.
    pub(super) fn acquired(&mut self, container: ContainerInfo) {
        self.await_launch(container.id);
        if container.is_am {
            self.begin_launch(container);
            if let Some(am) = self.am_mut(container.id.app()) {
                am.container = Some(container);
            }
        }
    }

    /// A process of the application started or died.
    pub(super) fn process_changed(&mut self, container: &ContainerInfo, alive: bool) {
        let (app, now) = (container.id.app(), self.now);
        let tracks = |group: &TaskGroup| group.timeout.is_some() || matches!(group.kind, GroupKind::Pool(_));
        if !self.group_of(container).is_none_or(tracks) {
            return;
        }
        let Some(am) = self.am_mut(app).filter(|am| am.master.attempt() == container.id.attempt) else { return };
        match (container.is_am, alive) {
            (true, true) => self.start_master(app),
            (true, false) => self.silence_master(app),
            (false, _) => {
                am.master.set_alive(now, container, alive);
                self.set_alarm(app);
            }
        }
    }

    fn start_master(&mut self, app: AppId) {
        if let Some(am) = self.am_mut(app) {
            am.master.phase = Phase::Unregistered;
            self.wake(app);
        }
    }

    fn silence_master(&mut self, app: AppId) {
        self.resume_heartbeats(app);
        if let Some(am) = self.am_mut(app) {
            (am.master.phase, am.next_heartbeat) = (Phase::Absent, None);
            self.set_alarm(app);
            self.start_am_expiry(app);
        }
    }

    /// Gives the AM a turn in this instant.
    pub(super) fn wake(&mut self, app: AppId) {
        // A heartbeat that falls in this instant comes first.
        self.resume_heartbeats(app);
        self.event_queue.plan(self.now, Scheduled::Am(app, AmTrigger::Wake));
    }

    pub(super) fn set_alarm(&mut self, app: AppId) {
        if let Some(am) = &mut self.ams[app.index()] {
            let time = am.master.next_alarm().map(|time| time.max(self.now));
            self.event_queue.replan(&mut am.alarm, time, Scheduled::Am(app, AmTrigger::Alarm));
        }
    }

    pub(super) fn run_master(&mut self, app: AppId, item: AmTrigger, step: &mut Step) {
        self.trigger_am(app, item, step);
        if item == AmTrigger::Heartbeat {
            self.ensure_limit_refresher(app, true);
        }
    }

    fn trigger_am(&mut self, app: AppId, item: AmTrigger, step: &mut Step) {
        let (now, skips) = (self.now, self.skips_idle_heartbeats);
        self.resume_heartbeats(app);
        let Some(am) = self.am_mut(app) else { return };
        match item {
            AmTrigger::Heartbeat if am.next_heartbeat != Some(now) => return,
            AmTrigger::Heartbeat => {}
            AmTrigger::Alarm => am.alarm = None,
            AmTrigger::FollowUp | AmTrigger::Wake => {}
        }
        let idle = skips && self.rm.heartbeat_skipper().am_heartbeat_is_idle(app);
        self.take_turn(app, item, idle, step);
        if item == AmTrigger::Heartbeat && !(skips && self.suspend_heartbeats(app)) {
            self.plan_heartbeat(app);
        }
    }

    fn take_turn(&mut self, app: AppId, item: AmTrigger, idle: bool, step: &mut Step) {
        let now = self.now;
        let Some(AmState { master, .. }) = self.am_mut(app) else { return };
        if master.paused_until.take_if(|until| *until <= now).is_some() {
            step.world.push(WorldEvent::AmResumed { attempt: master.attempt() });
            return self.wake(app);
        }
        match (master.phase, item) {
            _ if master.is_paused() => {}
            (Phase::Absent, _) => {}
            (Phase::Unregistered, _) => self.register_master(app, step),
            (Phase::Registered, AmTrigger::FollowUp) => self.follow_up(app, step),
            (Phase::Registered, _) if idle => {
                self.note_am_contact(app);
                self.advance(app, step);
            }
            (Phase::Registered, _) => {
                let poll = master.poll();
                self.allocate(poll, step);
            }
        }
    }

    pub(super) fn plan_heartbeat(&mut self, app: AppId) {
        if let Some(am) = self.ams[app.index()].as_mut().filter(|am| am.master.phase == Phase::Registered) {
            let time = next_occurrence(self.now, self.scenario.apps[app.index()].am_heartbeat, am.heartbeat_phase);
            am.next_heartbeat = Some(time);
            self.event_queue.recur(time, Scheduled::Am(app, AmTrigger::Heartbeat));
        }
    }

    fn register_master(&mut self, app: AppId, step: &mut Step) {
        let Some(AmState { master, .. }) = self.am_mut(app) else { return };
        master.phase = Phase::Registered;
        let attempt = master.attempt();
        self.note_am_contact(app);
        self.plan_heartbeat(app);
        self.send(Input::RegisterAm(attempt), step);
        self.advance(app, step);
    }

    fn allocate(&mut self, request: AllocateRequest, step: &mut Step) {
        let app = request.attempt.app;
        self.note_am_contact(app);
        self.call(Input::Allocate(request), step, |sim, reply, step| {
            let now = sim.now;
            let Some(am) = sim.am_mut(app) else { return };
            match (reply, am.container) {
                (Reply::Allocate(reply), _) => {
                    for container in am.master.receive(now, reply, &mut step.world) {
                        sim.begin_launch(container);
                    }
                    sim.advance(app, step);
                }
                // A refusal reaches the AM as an exception, of which it dies.
                (_, Some(own)) => sim.exit(own.node, own.id, ExitStatus::Failed, step),
                (_, None) => sim.silence_master(app),
            }
        });
    }

    fn advance(&mut self, app: AppId, step: &mut Step) {
        let Some(AmState { master, .. }) = self.ams[app.index()].as_deref_mut() else { return };
        master.advance(self.now, &mut step.world);
        if master.is_done() || master.has_something_to_send() {
            self.event_queue.plan(self.now, Scheduled::Am(app, AmTrigger::FollowUp));
        }
        if !master.unsubmitted_children.is_empty() && master.is_satisfied() {
            for child in take(&mut master.unsubmitted_children) {
                self.event_queue.plan(self.now, Scheduled::Submit(child));
            }
        }
        self.set_alarm(app);
    }

    fn follow_up(&mut self, app: AppId, step: &mut Step) {
        let Some(AmState { master, container, .. }) = self.am_mut(app) else { return };
        if master.is_done() {
            let (attempt, container) = (master.attempt(), *container);
            self.send(Input::FinishAm(attempt), step);
            if let Some(own) = container {
                self.silence_master(app);
                self.exit_soon(own.node, own.id);
            }
        } else if master.has_something_to_send() {
            let request = master.request(&mut step.world);
            for container in &request.release {
                self.launches.remove(container);
            }
            self.allocate(request, step);
        }
    }
}
