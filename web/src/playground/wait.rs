//! The way to a run's longest wait, which is known only once the run has been simulated.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yarnscope_view::{AppSpan, Millis, Overview, Reply, Request, RunId};
use yew::prelude::*;

use super::{Message, Playground};
use crate::client::Task;
use crate::{Command, Handle};

/// How often the page catches up with a run that is still being simulated.
const CATCH_UP_MS: u32 = 500;
/// Every application waits a few heartbeats.
const BRIEF_MS: Millis = 5000;

/// The application that waits longest, and a moment of that wait.
pub fn longest_wait(overview: &Overview) -> Option<(&AppSpan, Millis)> {
    let (app, last) = overview.longest_wait?;
    // One that was rejected has not waited at all.
    let is_notable = |span: &&AppSpan| span.waited_ms > BRIEF_MS || span.started_ms.is_none();
    let span = overview.spans.iter().find(|span| span.app == app).filter(is_notable)?;
    // By the last moment of a wait for an AM, whoever held the room is already leaving.
    let is_for_am = span.started_ms.is_some_and(|started| started > last);
    Some((span, if is_for_am { span.submitted_ms.midpoint(last).next_multiple_of(1000).min(last) } else { last }))
}

pub fn show_why(handle: &Handle, app: &str, time: Millis) {
    handle.send(Command::Seek(format!("{time}ms")));
    handle.send(Command::Why(app.to_owned()));
}

impl Playground {
    /// Which of the viewer's runs is the reader's own.
    pub(super) fn own_run(&self) -> RunId {
        self.shown.compared.as_ref().is_some_and(|compared| compared.on_left).into()
    }

    /// The viewer announces a long run before it has simulated all of it. This follows it, while anything needs to.
    pub(super) fn catch_up(&mut self, context: &Context<Self>, overview: Rc<Overview>) {
        let (client, run, link) = (self.handle.client(), self.own_run(), context.link().clone());
        let is_whole = overview.progress.stopped.is_some();
        let is_needed = self.opens_on_wait || self.tab.is_some();
        self.catching_up = client.filter(|_| is_needed && !is_whole).map(|client| {
            Task::spawn(async move {
                TimeoutFuture::new(CATCH_UP_MS).await;
                if let Reply::Overview(overview) = client.send(&Request::Overview { run }).await {
                    link.send_message(Message::CaughtUp(overview.into()));
                }
            })
        });
        // A reader who has begun to step is left where they are.
        if is_whole
            && std::mem::take(&mut self.opens_on_wait)
            && self.shown.at.is_none()
            && let Some((app, time)) = longest_wait(&overview)
        {
            show_why(&self.handle, &app.name, time);
        }
        self.overview = Some(overview);
    }
}
