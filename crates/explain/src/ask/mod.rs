//! Answers to "why?". Every rule is applied by the scheduler itself, to this moment or to a copy of it.

mod app;
mod life;
mod places;
mod reach;
mod sequel;

use std::collections::BTreeSet;

use yarnscope_core::{AppId, AppState, Check, Diagnosis, Millis, NodeId, Order};
use yarnscope_sim::{Doubt, Stop, Wait as SimWait, WaitReason};

pub(crate) use self::life::Life;
pub(crate) use self::sequel::Sequel;
use crate::Run;
use crate::run::grants::{Next, Opening, SHORT_GAP};
use crate::units::{clock, duration};
use crate::view::{Answer, CheckRow, Failure, Outlook, Position, Section, Subject, Wait};
use crate::words::{Words, app_state};

impl Run {
    pub fn ask(&mut self, at: &Position, subject: &Subject) -> Result<Answer, Failure> {
        self.answer(at, subject, true)
    }

    /// Does about `work` steps of the replay that an answer needs. True once nothing is left.
    pub(crate) fn prepare(&mut self, at: &Position, subject: &Subject, work: &mut u64) -> Result<bool, Failure> {
        let (Subject::Container(id) | Subject::Named(id)) = subject else { return self.approach(at, None, work) };
        if !(self.read_life(work) && self.approach(at, None, work)?) {
            return Ok(false);
        }
        self.cursor.words().find_container(id).into_iter().for_each(|id| self.open_life(id));
        Ok(self.read_life(work) && self.approach(at, None, work)?)
    }

    /// Only a `thorough` answer replays earlier waits, and tries a queue out on an empty cluster.
    pub(crate) fn answer(&mut self, at: &Position, subject: &Subject, thorough: bool) -> Result<Answer, Failure> {
        while !self.prepare(at, subject, &mut { u64::MAX })? {}
        // A copy of a large cluster is too dear for moving its clock by a moment.
        let exact = thorough || self.go(at, None)? > self.cursor.time + 1000;
        let sim = exact.then(|| self.exactly_at(at)).transpose()?;
        let mut answer = self.describe(Words::new(sim.as_ref().unwrap_or(&self.cursor.sim)), subject, thorough)?;
        if let (Some(sim), &Subject::App(app), true) = (&sim, &answer.subject, thorough) {
            answer.sections.push(section("Who held the room earlier?", self.past_holders(Words::new(sim), AppId(app))));
        }
        answer.sections.retain(|section| !section.lines.is_empty());
        Ok(answer)
    }

    fn describe(&self, words: Words, subject: &Subject, thorough: bool) -> Result<Answer, Failure> {
        let time_ms = words.sim.now().max(self.cursor.time);
        let unknown = || Failure::new(format!("There is no {} at {}.", describe(subject), clock(time_ms)));
        let app = if let Subject::Named(name) = subject { self.find_app(name).map(Subject::App) } else { None };
        let found = app.or_else(|| resolve(words, subject)).ok_or_else(unknown)?;
        let (title, wait, sections) = match found.clone() {
            Subject::App(app) => {
                let app = self.known_app(Some(app)).ok_or_else(unknown)?;
                (format!("Application {}", words.app(app)), self.wait(words, app), self.about_app(words, app))
            }
            Subject::Node(node) if (node as usize) < words.scenario.nodes.len() => {
                (format!("Node {}", words.node(NodeId(node))), None, places::about_node(words, NodeId(node)))
            }
            Subject::Queue(queue) => {
                let queue = words.rm.queues().into_iter().find(|found| found.0 == queue).ok_or_else(unknown)?;
                (format!("Queue {}", words.path(queue)), None, places::about_queue(words, queue, thorough))
            }
            Subject::Container(id) => {
                let sections = words.find_container(&id).and_then(|found| self.about_container(words, found));
                (format!("Container {id}"), None, sections.ok_or_else(unknown)?)
            }
            Subject::Node(_) | Subject::Named(_) => return Err(unknown()),
        };
        Ok(Answer { subject: found, title, time_ms, wait, sections })
    }

    /// `words` must be at the cursor's step.
    pub(crate) fn wait(&self, words: Words, app: AppId) -> Option<Wait> {
        let wait = words.sim.wait(app)?;
        let (message, properties) = words.cause_of(app, &wait);
        let asks = wait.diagnosis().cloned().or_else(|| words.rm.diagnose(app));
        let is_known = words.scenario.apps[app.index()].diagnostic.as_ref().is_none_or(|said| said.request.is_some());
        let wants = match asks.filter(|_| is_known || wait.diagnosis().is_some()) {
            Some(ask) if ask.for_am => format!("{} for its AM", words.size(ask.size)),
            Some(ask) => words.sizes(ask.count, ask.size),
            None => String::new(),
        };
        let checks = if let SimWait::Scheduler(diagnosis) = &wait { checks(words, app, diagnosis) } else { Vec::new() };
        let (app_name, reason, next) =
            (words.app(app).into(), wait.reason().name().into(), self.outlook(words, app, &wait));
        Some(Wait { app: app.0, app_name, reason, message, properties, wants, checks, next })
    }

    fn outlook(&self, words: Words, app: AppId, wait: &SimWait) -> Outlook {
        let name = words.app(app);
        let without_step = |text, stuck| Outlook { text, step: None, stuck };
        let Some(diagnosis) = wait.diagnosis() else {
            let text = match wait.reason() {
                WaitReason::Rejected | WaitReason::AskRefused => format!("{name} has to be submitted anew."),
                WaitReason::AmNotRegistered => {
                    let expiry = duration(words.rm.config().liveness.am_expiry);
                    format!("If the AM does not register within about {expiry} of its launch, the attempt fails.")
                }
                _ => "Nothing can be predicted from what was brought.".into(),
            };
            return without_step(text, false);
        };
        match self.index.grants.next(app, self.cursor.number) {
            Next::Grant(grant) => {
                let (node, what) = (words.node(grant.node), if diagnosis.for_am { "its AM" } else { "a container" });
                let when = match grant.cause {
                    Opening::ExitOf(other) if other == app => {
                        format!(", once {node} reports that one of its own has exited")
                    }
                    Opening::ExitOf(other) => {
                        format!(", once {node} reports that a container of {} has exited", words.app(other))
                    }
                    Opening::Nothing => String::new(),
                };
                let text = format!("{name} gets {what} on {node} at {}{when}.", clock(grant.time));
                Outlook { text, step: Some(grant.step), stuck: false }
            }
            Next::Soon => without_step(format!("{name} gets a container within {}.", duration(SHORT_GAP)), false),
            Next::Never => {
                let end = Words::new(self.frontier());
                let by = clock(end.sim.now());
                let ended = end.rm.app(app).and_then(|app| Some((app_state(app.state), app.finished?)));
                match (ended, end.rm.diagnose(app), end.sim.stopped()) {
                    (Some((state, time)), ..) => {
                        without_step(format!("{name} gets nothing more, and is {state} at {}.", clock(time)), false)
                    }
                    (_, None, _) => without_step(format!("{name} stops asking before it gets anything more."), false),
                    (.., Some(_)) if words.scenario.is_snapshot() => without_step(
                        format!(
                            "{name} waits until running containers end, or something is changed. The replies do not say when they end."
                        ),
                        false,
                    ),
                    (.., Some(Stop::Until))
                        if let Some(time) = self.sequel().and_then(|sequel| sequel.first_grants.get(&app)) =>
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
                        if stop == Stop::Idle || self.sequel().is_some_and(|sequel| sequel.stuck.contains(&app)) =>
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
    fn sequel(&self) -> Option<&Sequel> {
        let end = self.frontier();
        (self.index.detailed && end.stopped() == Some(Stop::Until)).then(|| self.sequel.get_or_init(|| Sequel::of(end)))
    }

    /// The application to explain or to help when none is named, or else this one, and the moment to ask about.
    pub fn most_in_need(&self, only: Option<u32>) -> Option<(u32, Millis)> {
        let (end, is_meant) = (self.frontier(), |app: &AppId| only.is_none_or(|only| only == app.0));
        let failed = end.rm().apps().filter(|app| app.state == AppState::Failed && is_meant(&app.id));
        let mut refused =
            failed.filter(|app| end.wait(app.id).is_some()).map(|app| (app.id.0, app.finished.unwrap_or(0)));
        let at_start = self.first_waiters.iter().copied().find(is_meant).map(|app| (app.0, 0));
        at_start.or_else(|| refused.next()).or_else(|| self.longest_wait(only))
    }

    /// The longest single wait so far, of one application or of any, and its last moment.
    pub fn longest_wait(&self, only: Option<u32>) -> Option<(u32, Millis)> {
        let words = Words::new(self.frontier());
        let apps = words.rm.apps().map(|app| app.id).filter(|app| only.is_none_or(|only| only == app.0));
        let waiting: BTreeSet<_> = words.sim.waiting_apps().collect();
        let waits = apps.filter_map(|app| {
            let open = waiting.contains(&app);
            let (length, time) = self.index.grants.longest(app, open.then(|| (words.waited(app), words.sim.now())))?;
            Some((length, std::cmp::Reverse(app.0), time))
        });
        waits.max().map(|(_, app, time)| (app.0, time))
    }

    /// Finds an application at any moment: by its name or, from a reply, by its id, the number that ends it, or its name.
    pub fn find_app(&self, name: &str) -> Option<u32> {
        let words = Words::new(self.frontier());
        let ids = self
            .loaded()
            .app_names
            .iter()
            .filter(|(own, id)| own == name || id.rsplit('_').next() == Some(name.trim_start_matches('_')));
        let found: Vec<_> = ids.filter_map(|(_, id)| words.find_app(id)).collect();
        // Of several with one name, the one that waits is meant.
        let waiting = self.first_waiters.iter().find(|app| found.contains(app));
        words.find_app(name).or(waiting.or(found.last()).copied()).map(|app| app.0)
    }
}

fn checks(words: Words, app: AppId, diagnosis: &Diagnosis) -> Vec<CheckRow> {
    let shown = |check: &&Check| Some(&check.rule) == diagnosis.obstacle() || !words.goes_without_saying(&check.rule);
    let checks =
        diagnosis.checks.iter().filter(shown).map(|check| words.check(&check.rule, check.passed, diagnosis.partition));
    checks.chain(words.starvation(app).filter(|_| diagnosis.obstacle().is_none())).collect()
}

/// Those that wait in a snapshot: first any that has not started, then by how much of its guarantee the queue holds.
pub(crate) fn by_need(words: Words) -> Vec<AppId> {
    let apps = (0..words.scenario.apps.len()).map(AppId::from_index).take_while(|_| words.scenario.is_snapshot());
    let need = |app: AppId| {
        let is_brief = matches!(words.sim.wait(app)?, SimWait::Unknown(Doubt::NothingInTheWay));
        let started = words.rm.app(app).filter(|app| app.state == AppState::Running).and_then(|app| app.queue);
        let percent_held = started.map(|queue| {
            let owed =
                words.across_partitions(queue, |view| view.fair.map_or(view.guarantee, |fair| fair.instantaneous));
            100 * words.across_partitions(queue, |view| view.used).memory() / owed.memory().max(1)
        });
        Some(((started.is_some(), is_brief, percent_held), app))
    };
    let mut needs: Vec<_> = apps.filter_map(need).collect();
    needs.order();
    needs.into_iter().map(|(_, app)| app).collect()
}

pub(crate) fn waits_for_nodes(diagnosis: &Diagnosis) -> bool {
    matches!(WaitReason::of(diagnosis), WaitReason::NoNodeFits | WaitReason::RoomWithheld | WaitReason::Turn)
}

fn resolve(words: Words, subject: &Subject) -> Option<Subject> {
    let Subject::Named(name) = subject else { return Some(subject.clone()) };
    (words.find_node(name).map(|node| Subject::Node(node.0)))
        .or_else(|| words.find_queue(name).map(|queue| Subject::Queue(queue.0)))
        .or_else(|| words.find_container(name).map(|_| Subject::Container(name.clone())))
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

fn section(question: &str, lines: Vec<String>) -> Section {
    Section { question: question.into(), lines, properties: Vec::new(), step: None }
}
