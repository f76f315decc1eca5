//! Answers to "why?". Every rule is applied by the scheduler itself, to this moment or to a copy of it.

mod app;
mod life;
mod places;
mod reach;
mod sequel;

use yarnscope_core::{AppId, Check, Diagnosis, Millis, NodeId};
use yarnscope_sim::{Stop, WaitReason};

pub(crate) use self::life::Life;
pub(crate) use self::sequel::Sequel;
use crate::Run;
use crate::run::grants::{Next, Opening, SHORT_GAP};
use crate::units::{clock, duration};
use crate::view::{Answer, Failure, Outlook, Position, Section, Subject, Wait};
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
        let found = resolve(words, subject).ok_or_else(unknown)?;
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
        let diagnosis = words.rm.diagnose(app)?;
        let (message, properties) = words.binding(app, &diagnosis);
        let shown =
            |check: &&Check| Some(&check.rule) == diagnosis.obstacle() || !words.goes_without_saying(&check.rule);
        let checks = diagnosis
            .checks
            .iter()
            .filter(shown)
            .map(|check| words.check(&check.rule, check.passed, diagnosis.partition));
        let starvation = words.starvation(app).filter(|_| diagnosis.obstacle().is_none());
        Some(Wait {
            app: app.0,
            app_name: words.app(app).into(),
            reason: WaitReason::of(&diagnosis).name().into(),
            message,
            properties,
            wants: match diagnosis.for_am {
                true => format!("{} for its AM", words.size(diagnosis.size)),
                false => words.sizes(diagnosis.count, diagnosis.size),
            },
            checks: checks.chain(starvation).collect(),
            next: self.outlook(words, app, &diagnosis),
        })
    }

    fn outlook(&self, words: Words, app: AppId, diagnosis: &Diagnosis) -> Outlook {
        let name = words.app(app);
        let without_step = |text, stuck| Outlook { text, step: None, stuck };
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

    /// The longest single wait so far, of one application or of any, and its last moment.
    pub fn longest_wait(&self, only: Option<u32>) -> Option<(u32, Millis)> {
        let words = Words::new(self.frontier());
        let apps = words.rm.apps().map(|app| app.id).filter(|app| only.is_none_or(|only| only == app.0));
        let waits = apps.filter_map(|app| {
            let open = words.attempt(app).is_some_and(|attempt| attempt.outstanding().next().is_some());
            let (length, time) = self.index.grants.longest(app, open.then(|| (words.waited(app), words.sim.now())))?;
            Some((length, std::cmp::Reverse(app.0), time))
        });
        waits.max().map(|(_, app, time)| (app.0, time))
    }

    /// Finds an application by name, at any moment.
    pub fn find_app(&self, name: &str) -> Option<u32> {
        Words::new(self.frontier()).find_app(name).map(|app| app.0)
    }
}

pub(crate) fn waits_for_nodes(diagnosis: &Diagnosis) -> bool {
    matches!(WaitReason::of(diagnosis), WaitReason::NoNodeFits | WaitReason::RoomWithheld | WaitReason::Turn)
}

fn resolve(words: Words, subject: &Subject) -> Option<Subject> {
    let Subject::Named(name) = subject else { return Some(subject.clone()) };
    (words.find_app(name).map(|app| Subject::App(app.0)))
        .or_else(|| words.find_node(name).map(|node| Subject::Node(node.0)))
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
