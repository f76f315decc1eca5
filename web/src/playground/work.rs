//! The scenario that is being worked on: its edits, their undoing, and its saving.

use std::rc::Rc;

use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yarnscope_view::{ComparedScenario, Link};
use yarnscope_view::{Failure, File};
use yarnscope_workbench::{DRAFT_NAME, Draft, Edit, Request, Saved};
use yew::prelude::*;

use super::bench::Tab;
use super::clerk::ask;
use super::keeping::Kept;
use super::{Dialog, Message, Playground, storage};
use crate::client::{Task, failure};

/// How much text is kept for undoing.
const HISTORY_BYTES: usize = 64 << 20;

/// What the reader does at the workbench.
#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Edit(Vec<Edit>),
    /// A whole text, which is known to load.
    Rewrite(String),
    /// Says why an entry cannot be made into an edit.
    Refuse(String),
    /// To this time of the scenario as it now is.
    GoTo(u64),
    Undo,
    Redo,
    Compare(Option<ComparedScenario>),
    ChooseRival,
    /// `None` closes the workbench.
    Show(Option<Tab>),
    /// Searches for a fix for this application.
    Fix(String),
    /// Whether the browser is to keep the files as they came.
    KeepWhole(bool),
    Forget,
}

#[derive(Default)]
pub struct Work {
    pub id: String,
    /// The story and the files that the viewer is given for it.
    pub showing: (Option<String>, Vec<File>),
    /// As they came, to be exported with the changes.
    pub brought: Rc<[File]>,
    /// `None` until it is needed and has been worked out.
    pub text: Option<String>,
    pub undo: Vec<String>,
    pub redo: Vec<String>,
    /// Why the last edit was not made.
    pub refusal: Option<Failure>,
    /// Counts the edits that were refused, so that fields know to show their old values.
    pub refusals: u32,
    pub kept: Kept,
    /// The reader has asked for more to be kept than scheduling needs.
    pub keeps_whole: bool,
    /// What scheduling needs of `brought`, once that has been worked out.
    pub needed: Option<File>,
    pub keeping: Option<Task>,
    /// Whether the reader brought or changed it. What a link opens does not replace their saved work.
    pub is_own: bool,
    waiting: Vec<Edit>,
    task: Option<Task>,
}

impl Work {
    pub fn new(link: &Link) -> Self {
        let story = link.story.as_deref().and_then(|id| yarnscope_player::story(id).ok());
        let story = story.map(|story| File { name: story.name, text: String::from_utf8_lossy(&story.bytes).into() });
        Self {
            id: js_sys::Date::now().to_string() + &js_sys::Math::random().to_string(),
            showing: (link.story.clone(), link.files.clone()),
            brought: story.into_iter().chain(link.files.iter().cloned()).collect(),
            ..Self::default()
        }
    }

    pub fn own(link: &Link) -> Self {
        Self { is_own: true, ..Self::new(link) }
    }

    pub fn restored(id: String, saved: Saved) -> Self {
        let text = saved.draft.text;
        let showing = (None, vec![File { name: DRAFT_NAME.to_owned(), text: text.clone() }]);
        Self {
            id,
            showing,
            brought: saved.files.into(),
            text: Some(text),
            kept: if saved.is_whole { Kept::Whole } else { Kept::Needed },
            keeps_whole: saved.is_whole,
            is_own: true,
            ..Self::default()
        }
    }

    pub fn is_shown_by(&self, link: &Link) -> bool {
        (&self.showing.0, &self.showing.1) == (&link.story, &link.files)
    }
}

impl Playground {
    pub(super) fn draft(&self) -> Option<Draft> {
        Some(Draft { text: self.work.text.clone()?, variant: self.shown.variant.clone() })
    }

    pub(super) fn act(&mut self, context: &Context<Self>, act: Act) {
        match act {
            Act::Edit(edits) => self.work.waiting.extend(edits),
            Act::Rewrite(text) => self.rewrite(context, text),
            Act::Refuse(message) => self.edited(context, Err(failure(message))),
            Act::Undo | Act::Redo => {
                let Work { undo, redo, text, .. } = &mut self.work;
                let (from, to) = if act == Act::Undo { (undo, redo) } else { (redo, undo) };
                if let Some(other) = from.pop() {
                    to.extend(text.take());
                    self.show_text(context, other);
                }
            }
            Act::Compare(compared) => {
                self.dialog = None;
                self.wanted = Link { compared, compare: None, ..self.here() };
            }
            Act::GoTo(time) => self.wanted.at = Some(format!("{time}ms")),
            Act::ChooseRival => self.dialog = Some(Dialog::Compare),
            Act::Show(Some(tab)) => self.show(context, tab),
            Act::Show(None) => {
                self.tab = None;
                let _ =
                    document().get_element_by_id("edit").map(|button| button.unchecked_into::<HtmlElement>().focus());
            }
            Act::Fix(app) => {
                self.to_fix = Some((self.to_fix.take().map_or(0, |(count, _)| count + 1), app));
                self.show(context, Tab::Fix);
            }
            Act::KeepWhole(whole) => {
                // Whole files must not stay behind, should the rest fail to be kept.
                storage::forget_work();
                self.work.keeps_whole = whole;
                self.keep(context);
            }
            Act::Forget => {
                storage::forget_work();
                let Work { kept, keeps_whole, keeping, is_own, .. } = &mut self.work;
                (*kept, *keeps_whole, *keeping, *is_own) = (Kept::Nothing, false, None, false);
            }
        }
        self.carry_on(context);
    }

    fn show(&mut self, context: &Context<Self>, tab: Tab) {
        (self.tab, self.has_used_bench) = (Some(tab), true);
        self.overview.clone().into_iter().for_each(|overview| self.catch_up(context, overview));
    }

    /// Starts on whatever is due: the scenario's text, if anything needs it, or the edits that wait.
    pub(super) fn carry_on(&mut self, context: &Context<Self>) {
        let is_needed = self.tab.is_some() || self.dialog == Some(Dialog::Compare) || !self.shown.files.is_empty();
        let request = match self.draft() {
            _ if self.work.task.is_some() || self.work.brought.is_empty() => return,
            None if is_needed && self.work.refusal.is_none() => {
                Request::Open { story: None, files: self.work.brought.to_vec() }
            }
            Some(draft) if !self.work.waiting.is_empty() => {
                Request::Edit { draft, edits: std::mem::take(&mut self.work.waiting) }
            }
            _ => return,
        };
        let (clerk, link) = (self.clerk.clone(), context.link().clone());
        self.work.task =
            Some(Task::spawn(async move { link.send_message(Message::Edited(ask!(clerk, request, Text))) }));
    }

    pub(super) fn edited(&mut self, context: &Context<Self>, outcome: Result<String, Failure>) {
        self.work.task = None;
        match outcome {
            Ok(text) if self.work.text.is_some() => self.rewrite(context, text),
            Ok(text) => {
                self.work.text = Some(text);
                if self.work.is_own {
                    self.keep(context);
                }
            }
            Err(refusal) => (self.work.refusal, self.work.refusals) = (Some(refusal), self.work.refusals + 1),
        }
    }

    fn rewrite(&mut self, context: &Context<Self>, text: String) {
        self.work.refusal = None;
        if let Some(old) = self.work.text.take_if(|old| *old != text) {
            let Work { undo, redo, .. } = &mut self.work;
            undo.drain(..undo.len().saturating_sub(HISTORY_BYTES / old.len().max(1)));
            undo.push(old);
            redo.clear();
            self.show_text(context, text);
        }
    }

    /// The future is recomputed, and the clock stays where it is.
    fn show_text(&mut self, context: &Context<Self>, text: String) {
        let files = vec![File { name: DRAFT_NAME.to_owned(), text: text.clone() }];
        (self.work.text, self.work.showing) = (Some(text), (None, files));
        (self.work.task, self.work.refusal, self.work.is_own, self.first_visit) = (None, None, true, false);
        self.wanted = self.here();
        self.keep(context);
    }

    /// The work at the time on the clock.
    fn here(&self) -> Link {
        let (story, files) = self.work.showing.clone();
        let at = self.frame.as_ref().map(|frame| format!("{}ms", frame.time_ms));
        Link { story, files, at, compared: self.wanted.compared.clone(), ..self.shown.clone() }
    }
}
