//! Answers to "why?", with what takes more than one moment: how a wait began, and how it ends.

mod container;
mod continuation;

use yarnscope_core::{AppId, AppState, Millis, NodeId};
use yarnscope_explain::describe::{Describer, app_state, reason_phrase};
use yarnscope_explain::why::{checks, holders, section};
use yarnscope_explain::{StepContent, why};
use yarnscope_sim::{Stop, Wait as SimWait, WaitReason};
use yarnscope_view::units::{clock, duration};
use yarnscope_view::{Answer, Failure, Outlook, Position, Subject, Wait};

pub(crate) use self::container::ContainerHistory;
pub(crate) use self::continuation::Continuation;
use crate::Run;
use crate::grants::{Next, RoomMadeBy, SHORT_GAP};

const MAX_PAST_WAITS: usize = 4;

impl Run {
    pub fn ask(&mut self, at: &Position, subject: &Subject) -> Result<Answer, Failure> {
        self.answer(at, subject, true)
    }

    /// Does about `work` steps of the replay that an answer needs. True once nothing is left.
    pub(crate) fn prepare(&mut self, at: &Position, subject: &Subject, work: &mut u64) -> Result<bool, Failure> {
        let (Subject::Container(id) | Subject::Named(id)) = subject else { return self.approach(at, None, work) };
        if !(self.read_history(work) && self.approach(at, None, work)?) {
            return Ok(false);
        }
        self.cursor.describer().find_container(id).into_iter().for_each(|id| self.plan_history(id));
        Ok(self.read_history(work) && self.approach(at, None, work)?)
    }

    /// Only a `thorough` answer replays earlier waits, and tries a queue out on an empty cluster.
    pub(crate) fn answer(&mut self, at: &Position, subject: &Subject, thorough: bool) -> Result<Answer, Failure> {
        while !self.prepare(at, subject, &mut { u64::MAX })? {}
        // A copy of a large cluster is too dear for moving its clock by a moment.
        let exact = thorough || self.go(at, None)? > self.cursor.time + 1000;
        let sim = exact.then(|| self.exactly_at(at)).transpose()?;
        let mut answer = self.describe(Describer::new(sim.as_ref().unwrap_or(&self.cursor.sim)), subject, thorough)?;
        if let (Some(sim), &Subject::App(app), true) = (&sim, &answer.subject, thorough) {
            answer
                .sections
                .push(section("Who held the room earlier?", self.past_holders(Describer::new(sim), AppId(app))));
        }
        answer.sections.retain(|section| !section.lines.is_empty());
        Ok(answer)
    }

    fn describe(&self, describer: Describer, subject: &Subject, thorough: bool) -> Result<Answer, Failure> {
        let time_ms = describer.sim.now().max(self.cursor.time);
        let unknown = || Failure::new(format!("There is no {} at {}.", describe(subject), clock(time_ms)));
        let app = if let Subject::Named(name) = subject { self.find_app(name).map(Subject::App) } else { None };
        let found = app.or_else(|| resolve(describer, subject)).ok_or_else(unknown)?;
        let (title, wait, sections) = match found.clone() {
            Subject::App(app) => {
                let app = self.known_app(Some(app)).ok_or_else(unknown)?;
                (
                    format!("Application {}", describer.app(app)),
                    self.wait(describer, app),
                    why::about_app(describer, app, &self.waiting_at_start),
                )
            }
            Subject::Node(node) if (node as usize) < describer.scenario.nodes.len() => {
                (format!("Node {}", describer.node(NodeId(node))), None, why::about_node(describer, NodeId(node)))
            }
            Subject::Queue(queue) => {
                let queue = describer.rm.queues().into_iter().find(|found| found.0 == queue).ok_or_else(unknown)?;
                (format!("Queue {}", describer.path(queue)), None, why::about_queue(describer, queue, thorough))
            }
            Subject::Container(id) => {
                let sections = describer.find_container(&id).and_then(|found| self.about_container(describer, found));
                (format!("Container {id}"), None, sections.ok_or_else(unknown)?)
            }
            Subject::Node(_) | Subject::Named(_) => return Err(unknown()),
        };
        Ok(Answer { subject: found, title, time_ms, wait, sections })
    }

    /// `describer` must be at the cursor's step.
    pub(crate) fn wait(&self, describer: Describer, app: AppId) -> Option<Wait> {
        let wait = describer.sim.wait(app)?;
        let (message, properties) = describer.cause_of(app, &wait);
        let asks = wait.diagnosis().cloned().or_else(|| describer.rm.diagnose(app));
        let is_known =
            describer.scenario.apps[app.index()].diagnostic.as_ref().is_none_or(|said| said.request.is_some());
        let wants = match asks.filter(|_| is_known || wait.diagnosis().is_some()) {
            Some(ask) if ask.for_am => format!("{} for its AM", describer.size(ask.size)),
            Some(ask) => describer.sizes(ask.count, ask.size),
            None => String::new(),
        };
        let checks =
            if let SimWait::Scheduler(diagnosis) = &wait { checks(describer, app, diagnosis) } else { Vec::new() };
        let (app_name, reason, next) =
            (describer.app(app).into(), wait.reason().into_str().into(), self.outlook(describer, app, &wait));
        Some(Wait { app: app.0, app_name, reason, message, properties, wants, checks, next })
    }

    /// Replays the moments at which it was given a new reason to wait, other than the present one.
    fn past_holders(&mut self, describer: Describer, app: AppId) -> Vec<String> {
        let now = self.cursor.number;
        let waits = self.index.synthetic_steps.iter().filter(|(location, content)| {
            location.number <= now && matches!(content, StepContent::Waiting(id) if *id == app)
        });
        let mut steps: Vec<_> = waits.map(|(location, _)| location.number).collect();
        if describer.rm.diagnose(app).is_some_and(|diagnosis| diagnosis.obstacle().is_some()) {
            steps.pop();
        }
        let lines = steps.into_iter().take(MAX_PAST_WAITS).filter_map(|step| {
            self.seek(step);
            let then = self.cursor.describer();
            let diagnosis = then.rm.diagnose(app)?;
            let (why, holders) = (reason_phrase(WaitReason::of(&diagnosis)), holders(then, app, &diagnosis));
            (!holders.is_empty())
                .then(|| format!("At {}, waiting {why}: {}", clock(self.cursor.time), holders.join(" ")))
        });
        lines.collect()
    }

    fn outlook(&self, describer: Describer, app: AppId, wait: &SimWait) -> Outlook {
        let name = describer.app(app);
        let without_step = |text, stuck| Outlook { text, step: None, stuck };
        let Some(diagnosis) = wait.diagnosis() else {
            let text = match wait.reason() {
                WaitReason::Rejected | WaitReason::AskRefused => format!("{name} has to be submitted anew."),
                WaitReason::AmNotRegistered => {
                    let expiry = duration(describer.rm.config().liveness.am_expiry);
                    format!("If the AM does not register within about {expiry} of its launch, the attempt fails.")
                }
                _ => "Nothing can be predicted from what was brought.".into(),
            };
            return without_step(text, false);
        };
        match self.index.grants.next(app, self.cursor.number) {
            Next::Grant(grant) => {
                let (node, what) =
                    (describer.node(grant.node), if diagnosis.for_am { "its AM" } else { "a container" });
                let when = match grant.cause {
                    RoomMadeBy::ExitOf(other) if other == app => {
                        format!(", once {node} reports that one of its own has exited")
                    }
                    RoomMadeBy::ExitOf(other) => {
                        format!(", once {node} reports that a container of {} has exited", describer.app(other))
                    }
                    RoomMadeBy::Nothing => String::new(),
                };
                let text = format!("{name} gets {what} on {node} at {}{when}.", clock(grant.time));
                Outlook { text, step: Some(grant.step), stuck: false }
            }
            Next::Soon => without_step(format!("{name} gets a container within {}.", duration(SHORT_GAP)), false),
            Next::Never => {
                let end = Describer::new(self.frontier());
                let by = clock(end.sim.now());
                let ended = end.rm.app(app).and_then(|app| Some((app_state(app.state), app.finished?)));
                match (ended, end.rm.diagnose(app), end.sim.stopped()) {
                    (Some((state, time)), ..) => {
                        without_step(format!("{name} gets nothing more, and is {state} at {}.", clock(time)), false)
                    }
                    (_, None, _) => without_step(format!("{name} stops asking before it gets anything more."), false),
                    (.., Some(_)) if describer.scenario.is_snapshot() => without_step(
                        format!(
                            "{name} waits until running containers end, or something is changed. The replies do not say when they end."
                        ),
                        false,
                    ),
                    (.., Some(Stop::Until))
                        if let Some(time) =
                            self.continuation().and_then(|continuation| continuation.first_grants.get(&app)) =>
                    {
                        without_step(
                            format!(
                                "{name} gets {} at {}, after the end of this run.",
                                if diagnosis.for_am { "its AM" } else { "a container" },
                                clock(*time)
                            ),
                            false,
                        )
                    }
                    (.., Some(stop))
                        if stop == Stop::Idle
                            || self.continuation().is_some_and(|continuation| continuation.stuck.contains(&app)) =>
                    {
                        without_step(format!("{name} is stuck for good. Nothing left to happen ends its wait."), true)
                    }
                    (.., Some(_)) => {
                        without_step(format!("{name} is still waiting when the run ends, at {by}."), false)
                    }
                    (.., None) => {
                        without_step(format!("{name} is still waiting at {by}, as far as is simulated."), false)
                    }
                }
            }
        }
    }

    /// What would follow the scenario's `until`. Worked out once, and only for a small run.
    fn continuation(&self) -> Option<&Continuation> {
        let end = self.frontier();
        (self.index.detailed && end.stopped() == Some(Stop::Until))
            .then(|| self.continuation.get_or_init(|| Continuation::of(end)))
    }

    /// The application to explain or to help when none is named, or else this one, and the moment to ask about.
    pub fn most_in_need(&self, only: Option<u32>) -> Option<(u32, Millis)> {
        let (end, is_meant) = (self.frontier(), |app: &AppId| only.is_none_or(|only| only == app.0));
        let failed = end.rm().apps().filter(|app| app.state == AppState::Failed && is_meant(&app.id));
        let mut refused =
            failed.filter(|app| end.wait(app.id).is_some()).map(|app| (app.id.0, app.finished.unwrap_or(0)));
        let at_start = self.waiting_at_start.iter().copied().find(is_meant).map(|app| (app.0, 0));
        at_start.or_else(|| refused.next()).or_else(|| self.longest_wait(only))
    }

    /// The longest single wait so far, of one application or of any, and its last moment.
    pub fn longest_wait(&self, only: Option<u32>) -> Option<(u32, Millis)> {
        let describer = Describer::new(self.frontier());
        let apps = describer.rm.apps().map(|app| app.id).filter(|app| only.is_none_or(|only| only == app.0));
        let waits = apps.filter_map(|app| {
            let (length, time) = self.index.grants.longest(describer, app)?;
            Some((length, std::cmp::Reverse(app.0), time))
        });
        waits.max().map(|(_, app, time)| (app.0, time))
    }

    /// Finds an application at any moment: by its name or, from a reply, by its id, the number that ends it, or its name.
    pub fn find_app(&self, name: &str) -> Option<u32> {
        let describer = Describer::new(self.frontier());
        let ids = self
            .loaded()
            .app_names
            .iter()
            .filter(|(own, id)| own == name || id.rsplit('_').next() == Some(name.trim_start_matches('_')));
        let found: Vec<_> = ids.filter_map(|(_, id)| describer.find_app(id)).collect();
        // Of several with one name, the one that waits is meant.
        let waiting = self.waiting_at_start.iter().find(|app| found.contains(app));
        describer.find_app(name).or(waiting.or(found.last()).copied()).map(|app| app.0)
    }
}

fn resolve(describer: Describer, subject: &Subject) -> Option<Subject> {
    let Subject::Named(name) = subject else { return Some(subject.clone()) };
    (describer.find_node(name).map(|node| Subject::Node(node.0)))
        .or_else(|| describer.find_queue(name).map(|queue| Subject::Queue(queue.0)))
        .or_else(|| describer.find_container(name).map(|_| Subject::Container(name.clone())))
}

fn describe(subject: &Subject) -> String {
    match subject {
        Subject::App(_) => "such application".into(),
        Subject::Node(_) => "such node".into(),
        Subject::Queue(_) => "such queue".into(),
        Subject::Container(id) => format!("container {id}"),
        Subject::Named(name) => format!("application, node, queue or container named \"{name}\""),
    }
}
