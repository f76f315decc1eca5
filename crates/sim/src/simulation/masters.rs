//! What ApplicationMasters do, and when.
//!
//! An AM first collects and then, in a second call of the same instant, sends what has changed. So
//! a total that it sends never crosses an allocation that it has not heard of.

use std::mem::take;

use yarnscope_core::{
    AllocateRequest, AppId, AttemptId, AttemptState, ContainerInfo, ExitStatus, Input, Millis, Pack, Reply, Submission,
};

use super::Simulation;
use crate::agenda::{AmJob, Job, next_beat};
use crate::jitter::{Draw, jitter};
use crate::master::Phase;
use crate::{Arrival, GroupKind, Master, Step, TaskGroup, WorldEvent};

/// An AM with its places on the agenda.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct Seat {
    pub master: Master,
    /// `None` for an unmanaged AM.
    pub container: Option<ContainerInfo>,
    /// When the RM's liveness monitor last heard of it.
    pub last_heard: Millis,
    pub expires_at: Option<Millis>,
    pub heartbeat_phase: Millis,
    pub next_heartbeat: Option<Millis>,
    /// Its idle heartbeats are left out.
    pub dozing: bool,
    alarm: Option<Millis>,
}

impl Simulation {
    pub(super) fn seat(&mut self, app: AppId) -> Option<&mut Seat> {
        self.seats[app.index()].as_deref_mut()
    }

    pub(super) fn submit(&mut self, app: AppId, step: &mut Step) {
        if let Arrival::LaunchedBy(launcher) = self.scenario.apps[app.index()].arrival {
            step.world.push(WorldEvent::ChildSubmitted { launcher, child: app });
        }
        let submission = self.prepare_submission(app);
        self.tell(Input::Submit(Box::new(submission)), step);
    }

    pub(super) fn prepare_submission(&mut self, app: AppId) -> Submission {
        let spec = &self.scenario.apps[app.index()];
        let children = self.children.get(&app).cloned().unwrap_or_default();
        self.seats[app.index()] = Some(Box::new(Seat {
            master: Master::new(self.scenario.clone(), app, children),
            container: None,
            last_heard: self.now,
            expires_at: None,
            heartbeat_phase: jitter(self.scenario.seed, Draw::AmPhase(&spec.name), spec.am_heartbeat),
            next_heartbeat: None,
            dozing: false,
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
        let Some(seat) = self.seat(app) else { return };
        match state {
            AttemptState::Allocated => {
                seat.last_heard = now;
                self.miss_am(app);
                if unmanaged {
                    self.start_master(app);
                }
            }
            AttemptState::Finished | AttemptState::Failed | AttemptState::Killed => {
                seat.master.begin_attempt(AttemptId { app, number: attempt.number + 1 });
                (seat.container, seat.next_heartbeat) = (None, None);
                self.hear_am(app);
                self.set_alarm(app);
            }
            AttemptState::Submitted | AttemptState::Scheduled | AttemptState::Running | AttemptState::Finishing => {}
        }
    }

    pub(super) fn app_ended(&mut self, app: AppId) {
        self.seats[app.index()] = None;
        self.ending.live_apps -= 1;
        if let Arrival::LaunchedBy(launcher) = self.scenario.apps[app.index()].arrival
            && let Some(open) = self.seat(launcher).and_then(|seat| seat.master.open_children.as_mut())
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
            if let Some(seat) = self.seat(container.id.app()) {
                seat.container = Some(container);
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
        let Some(seat) = self.seat(app).filter(|seat| seat.master.attempt() == container.id.attempt) else { return };
        match (container.is_am, alive) {
            (true, true) => self.start_master(app),
            (true, false) => self.silence_master(app),
            (false, _) => {
                seat.master.set_alive(now, container, alive);
                self.set_alarm(app);
            }
        }
    }

    fn start_master(&mut self, app: AppId) {
        if let Some(seat) = self.seat(app) {
            seat.master.phase = Phase::Unregistered;
            self.wake(app);
        }
    }

    fn silence_master(&mut self, app: AppId) {
        self.rouse(app);
        if let Some(seat) = self.seat(app) {
            (seat.master.phase, seat.next_heartbeat) = (Phase::Absent, None);
            self.set_alarm(app);
            self.miss_am(app);
        }
    }

    /// Gives the AM a turn in this instant.
    pub(super) fn wake(&mut self, app: AppId) {
        // A heartbeat that falls in this instant comes first.
        self.rouse(app);
        self.agenda.plan(self.now, Job::Am(app, AmJob::Wake));
    }

    pub(super) fn set_alarm(&mut self, app: AppId) {
        if let Some(seat) = &mut self.seats[app.index()] {
            let time = seat.master.next_alarm().map(|time| time.max(self.now));
            self.agenda.replan(&mut seat.alarm, time, Job::Am(app, AmJob::Alarm));
        }
    }

    pub(super) fn run_master(&mut self, app: AppId, job: AmJob, step: &mut Step) {
        self.do_am_job(app, job, step);
        if job == AmJob::Heartbeat {
            self.post_lookout(app, true);
        }
    }

    fn do_am_job(&mut self, app: AppId, job: AmJob, step: &mut Step) {
        let (now, skips) = (self.now, self.skips_idle_heartbeats);
        self.rouse(app);
        let Some(seat) = self.seat(app) else { return };
        match job {
            AmJob::Heartbeat if seat.next_heartbeat != Some(now) => return,
            AmJob::Heartbeat => {}
            AmJob::Alarm => seat.alarm = None,
            AmJob::FollowUp | AmJob::Wake => {}
        }
        self.take_turn(app, job, skips && self.rm.am_heartbeat_is_idle(app), step);
        if job == AmJob::Heartbeat && !(skips && self.doze(app)) {
            self.plan_heartbeat(app);
        }
    }

    fn take_turn(&mut self, app: AppId, job: AmJob, idle: bool, step: &mut Step) {
        let now = self.now;
        let Some(Seat { master, .. }) = self.seat(app) else { return };
        if master.paused_until.take_if(|until| *until <= now).is_some() {
            step.world.push(WorldEvent::AmResumed { attempt: master.attempt() });
            return self.wake(app);
        }
        match (master.phase, job) {
            _ if master.is_paused() => {}
            (Phase::Absent, _) => {}
            (Phase::Unregistered, _) => self.register_master(app, step),
            (Phase::Registered, AmJob::FollowUp) => self.follow_up(app, step),
            (Phase::Registered, _) if idle => {
                self.hear_am(app);
                self.think(app, step);
            }
            (Phase::Registered, _) => {
                let poll = master.poll();
                self.allocate(poll, step);
            }
        }
    }

    pub(super) fn plan_heartbeat(&mut self, app: AppId) {
        if let Some(seat) = self.seats[app.index()].as_mut().filter(|seat| seat.master.phase == Phase::Registered) {
            let time = next_beat(self.now, self.scenario.apps[app.index()].am_heartbeat, seat.heartbeat_phase);
            seat.next_heartbeat = Some(time);
            self.agenda.recur(time, Job::Am(app, AmJob::Heartbeat));
        }
    }

    fn register_master(&mut self, app: AppId, step: &mut Step) {
        let Some(Seat { master, .. }) = self.seat(app) else { return };
        master.phase = Phase::Registered;
        let attempt = master.attempt();
        self.hear_am(app);
        self.plan_heartbeat(app);
        self.tell(Input::RegisterAm(attempt), step);
        self.think(app, step);
    }

    fn allocate(&mut self, request: AllocateRequest, step: &mut Step) {
        let app = request.attempt.app;
        self.hear_am(app);
        self.call(Input::Allocate(request), step, |sim, reply, step| {
            let now = sim.now;
            let Some(seat) = sim.seat(app) else { return };
            match (reply, seat.container) {
                (Reply::Allocate(reply), _) => {
                    for container in seat.master.receive(now, reply, &mut step.world) {
                        sim.begin_launch(container);
                    }
                    sim.think(app, step);
                }
                // A refusal reaches the AM as an exception, of which it dies.
                (_, Some(own)) => sim.exit(own.node, own.id, ExitStatus::Failed, step),
                (_, None) => sim.silence_master(app),
            }
        });
    }

    fn think(&mut self, app: AppId, step: &mut Step) {
        let Some(Seat { master, .. }) = self.seats[app.index()].as_deref_mut() else { return };
        master.think(self.now, &mut step.world);
        if master.is_done() || master.has_something_to_send() {
            self.agenda.plan(self.now, Job::Am(app, AmJob::FollowUp));
        }
        if !master.unsubmitted_children.is_empty() && master.is_satisfied() {
            for child in take(&mut master.unsubmitted_children) {
                self.agenda.plan(self.now, Job::Submit(child));
            }
        }
        self.set_alarm(app);
    }

    fn follow_up(&mut self, app: AppId, step: &mut Step) {
        let Some(Seat { master, container, .. }) = self.seat(app) else { return };
        if master.is_done() {
            let (attempt, container) = (master.attempt(), *container);
            self.tell(Input::FinishAm(attempt), step);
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
