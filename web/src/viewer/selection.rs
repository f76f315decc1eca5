//! What the reader has chosen to ask about.

use yarnscope_view::{Request, Subject, View};
use yew::prelude::*;

use super::session::place_of;
use super::{Intent, Message, Viewer};
use crate::ATLAS;
use crate::client::{Task, expect_reply, failure};

/// The most particular of the things that are chosen.
pub fn subject_of(view: &View) -> Option<Subject> {
    let container = view.container.clone().map(Subject::Container);
    container
        .or(view.selected.map(Subject::App))
        .or(view.filter.node.map(Subject::Node))
        .or(view.filter.queue.map(Subject::Queue))
}

impl Viewer {
    pub(super) fn subject(&self) -> Option<Subject> {
        subject_of(&self.view)
    }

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
    }

    pub(super) fn select_by_name(&mut self, context: &Context<Self>, name: String) {
        let Some(session) = &self.session else { return };
        let side = &session.sides[0];
        match side.overview.spans.iter().find(|span| span.name == name).map(|span| span.app) {
            Some(app) => self.serve(context, Intent::Select(Some(Subject::App(app)))),
            // An overview names only some of a large run's applications.
            None if ATLAS && side.overview.large => {
                let (client, link) = (session.client.clone(), context.link().clone());
                let request = Request::Ask { run: 0, at: place_of(&side.frame), subject: Subject::Named(name) };
                self.moving = Some(Task::spawn(async move {
                    let answer = expect_reply!(client, request, Answer);
                    link.send_message(answer.map_or_else(Message::Failed, |answer| Message::Found(answer.subject)));
                }));
            }
            None => self.fail(context, failure(format!("No application named `{name}` is on the timeline."))),
        }
    }
}
