//! Answers to "why?" from a log.

mod app;
mod limit;
mod others;

use yarnscope_core::Millis;
use yarnscope_log::history::{Ending, NEVER};
use yarnscope_view::{Answer, Failure, Position, Subject};

use crate::Incident;
use crate::names::last_part;

impl Incident {
    pub fn ask(&self, at: &Position, subject: &Subject) -> Result<Answer, Failure> {
        let (step, time_ms) = self.locate(at, None)?;
        let (history, moment) = (&self.history, self.history.moment(step));
        let subject = match subject {
            Subject::Named(name) => {
                self.resolve(name).ok_or_else(|| Failure::new(format!("The log names no \"{name}\".")))?
            }
            subject => subject.clone(),
        };
        let unknown = || Failure::new("The log has no such thing.");
        let (title, wait, mut sections) = match subject {
            Subject::App(app) => {
                let id = &history.apps.get(app as usize).ok_or_else(unknown)?.id;
                (format!("Application {id}"), self.wait(&moment, app, time_ms, true), self.about_app(&moment, app))
            }
            Subject::Container(ref id) => {
                (format!("Container {id}"), None, self.about_container(self.find_container(id).ok_or_else(unknown)?))
            }
            Subject::Node(node) => {
                let name = &history.nodes.get(node as usize).ok_or_else(unknown)?.name;
                (format!("Node {name}"), None, self.about_node(&moment, node))
            }
            Subject::Queue(queue) => {
                let path = &history.queues.get(queue as usize).ok_or_else(unknown)?.path;
                (format!("Queue {path}"), None, self.about_queue(&moment, Some(queue)))
            }
            Subject::Named(_) => ("The cluster".into(), None, self.about_queue(&moment, None)),
        };
        sections.retain(|section| !section.lines.is_empty());
        Ok(Answer { subject, title, time_ms, wait, sections })
    }

    /// Root stays a name, as it has no row.
    fn resolve(&self, name: &str) -> Option<Subject> {
        let history = &self.history;
        let is_host = |node: &str| {
            node == name
                || node.split(['.', ':']).next() == Some(name)
                || name.rsplit_once(':').is_some_and(|(host, _)| host == node)
        };
        let queue = || {
            let queues = || history.queues.iter().map(|queue| &*queue.path);
            queues().position(|path| path == name).or_else(|| queues().position(|path| last_part(path) == name))
        };
        (self.find_container(name).map(|_| Subject::Container(name.into())))
            .or_else(|| queue().map(|queue| Subject::Queue(queue as u32)))
            .or_else(|| self.find_app(name).map(Subject::App))
            .or_else(|| {
                history.nodes.iter().position(|node| is_host(&node.name)).map(|node| Subject::Node(node as u32))
            })
            .or_else(|| (name == "root").then(|| Subject::Named(name.into())))
    }

    /// The application that waited longest, or else the one that lost most to preemption, or else the last that still runs.
    pub fn most_in_need(&self) -> Option<u32> {
        let lost =
            |app| self.history.containers_of(app).filter(|container| container.ending == Ending::Preempted).count();
        let victims = self.history.shown_apps().map(|(number, app)| (lost(app), number)).filter(|&(lost, _)| lost > 0);
        let running =
            || self.history.shown_apps().filter(|(_, app)| app.ended == NEVER).last().map(|(number, _)| number);
        self.longest_waits(|_| true)
            .first()
            .map(|&(app, ..)| app)
            .or_else(|| victims.max().map(|(_, app)| app))
            .or_else(running)
    }

    /// The application that a finding is about, or else the one that has been waiting longest.
    pub fn concerned_at(&self, at: &Position) -> Result<Option<u32>, Failure> {
        let found = self.findings.iter().find(|finding| matches!(at, Position::Note(id) if *id == finding.id));
        let moment = self.history.moment(self.locate(at, None)?.0);
        Ok(found.and_then(|finding| finding.app).or_else(|| moment.longest_waiting()))
    }

    /// The middle of its longest wait, or else of its longest time without a new container before it got one more.
    pub fn telling_time(&self, number: u32) -> Millis {
        let (history, app) = (&self.history, self.history.app(number));
        let longest = app.waits.iter().max_by_key(|wait| self.between(wait.from, wait.to));
        if let Some(wait) = longest.filter(|wait| self.between(wait.from, wait.to) > crate::findings::BRIEF) {
            return self.middle(wait);
        }
        let grants = history
            .containers_of(app)
            .map(|container| container.allocated)
            .chain((app.ended == NEVER).then_some(NEVER));
        let gap = grants.clone().zip(grants.skip(1)).max_by_key(|&(from, to)| self.between(from, to));
        let (from, to) = gap.unwrap_or((app.appeared, app.ended));
        history.time(from.max(history.first)).midpoint(history.time(to.max(history.first)))
    }
}
