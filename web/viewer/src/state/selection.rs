//! What the reader has chosen to ask about.

use yarnscope_view::{Failure, Subject, View};

use super::{Activity, Effect, Job, Move, State};

/// The most particular of the things that are chosen.
pub fn subject_of(view: &View) -> Option<Subject> {
    let container = view.container.clone().map(Subject::Container);
    container
        .or(view.selected.map(Subject::App))
        .or(view.filter.node.map(Subject::Node))
        .or(view.filter.queue.map(Subject::Queue))
}

impl State {
    /// `None` gives up the present subject, which may uncover a broader one.
    pub(super) fn select(&mut self, subject: Option<Subject>) {
        let view = &mut self.view;
        let within_place = view.container.is_some() || view.selected != view.follow;
        (view.selected, view.container) = (view.follow, None);
        match subject {
            Some(Subject::App(app)) => view.selected = Some(app),
            Some(Subject::Container(id) | Subject::Named(id)) => view.container = Some(id),
            Some(Subject::Node(node)) => view.filter.node = Some(node),
            Some(Subject::Queue(queue)) => (view.filter.queue, view.filter.node) = (Some(queue), None),
            None if within_place => {}
            None if view.filter.node.is_some() => view.filter.node = None,
            None => view.filter.queue = None,
        }
        self.go(Move::Stay);
    }

    pub(super) fn select_by_name(&mut self, name: String) {
        let Some(session) = self.session.clone() else { return };
        let overview = &session.sides[0].overview;
        match overview.spans.iter().find(|span| span.name == name) {
            Some(span) => self.select(Some(Subject::App(span.app))),
            // An overview names only some of a large run's applications.
            None if overview.large => {
                self.activity = Activity::Moving;
                self.effects.push(Effect::Run(Job::Find { session, name }));
            }
            None => self.report(Failure::new(format!("No application named `{name}` is on the timeline."))),
        }
    }
}
