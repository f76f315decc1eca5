//! The address bar, which leads back to what is on screen and never holds the reader's files as they came.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use yarnscope_view::Link;
use yew::prelude::*;

use super::keeping::Kept;
use super::shareable::{is_private, shareable};
use super::work::Work;
use super::{FIRST_STORY, Message, Playground, storage};
use crate::Command;
use crate::client::{Task, failure};

const NO_SAVED_WORK: &str = "This address stands for work that was too large for a link, and that this browser has \
    not saved. Ask its owner to use Share, which saves it as a file.";

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

impl Playground {
    pub(super) fn navigate(&mut self) {
        (self.remember, self.publishing, self.dialog, self.failure) = (None, None, None, None);
        (self.refused, self.passed_over) = (None, None);
        self.fragment = fragment();
        let mut link = match Link::parse(&self.fragment) {
            Ok(link) => link,
            Err(message) => return self.failure = Some(failure(message)),
        };
        (self.in_gallery, self.first_visit) = (link.gallery, link == Link::default());
        if link.gallery {
            return self.handle.send(Command::Pause);
        }
        // The saved work has what the address leaves out: what was opened, before any edit.
        let id = history().state().ok().and_then(|state| state.as_string());
        self.coming = None;
        match (id.is_some() || link.saved).then(|| storage::kept_work(id.as_deref())).flatten() {
            Some((id, Ok(saved))) => {
                if link.saved && link.at.is_none() && link.variant.is_none() {
                    (link.at, link.variant) = (saved.at.clone(), saved.draft.variant.clone());
                }
                let work = Work::restored(id, saved);
                (link.story, link.files, self.coming) = (None, work.showing.1.clone(), Some(work));
            }
            Some((_, Err(message))) => self.failure = Some(failure(message)),
            None if link.saved => self.failure = Some(failure(NO_SAVED_WORK)),
            None => {}
        }
        link.saved = false;
        if link.files.is_empty() {
            link.story.get_or_insert_with(|| FIRST_STORY.to_owned());
        }
        // With the same source, the viewer would keep its own moment.
        if (&link.story, &link.files, &link.at) == (&self.wanted.story, &self.wanted.files, &self.wanted.at)
            && self.overview.is_some()
        {
            self.to_seek = Some(link.at.clone().unwrap_or_else(|| "0s/start".to_owned()));
        }
        self.wanted = link;
    }

    /// Works out what the address may hold of a source that has just been shown.
    pub(super) fn publish(&mut self, context: &Context<Self>) {
        (self.public, self.publishing) = (Some(self.shown.clone()).filter(|shown| !is_private(shown)), None);
        if self.public.is_none() {
            let (shared, link) = (shareable(self.clerk.clone(), self.shown.clone(), false), context.link().clone());
            self.publishing =
                Some(Task::spawn(async move { link.send_message(Message::Published(shared.await.ok())) }));
        }
    }

    /// Where there is nothing that fits in a link, the address stands for the saved work.
    pub(super) fn published(&mut self, context: &Context<Self>, shared: Option<Link>) {
        let page = window().location().href().unwrap_or_default();
        let fitting = shared.filter(|shared| shared.address(&page).is_some());
        if fitting.is_none() {
            self.keep(context);
        }
        self.public =
            fitting.or_else(|| Some(Link { saved: true, variant: self.shown.variant.clone(), ..Link::default() }));
        self.write_address();
    }

    pub(super) fn write_address(&mut self) {
        // The reader has gone elsewhere, and the event that says so is on its way.
        if self.fragment != fragment() {
            return;
        }
        let untouched = self.first_visit && self.shown.at.is_none();
        let Some(public) = self.public.clone().filter(|_| !self.in_gallery && !untouched) else { return };
        let compare = self.shown.compare.clone();
        let address = format!("#{}", Link { at: self.shown.at.clone(), compare, ..public }.fragment());
        let id = if self.work.kept == Kept::Nothing { JsValue::NULL } else { self.work.id.as_str().into() };
        let _ = history().replace_state_with_url(&id, "", Some(&address));
        self.fragment = fragment();
    }
}
