//! The scenario that is being worked on: its edits, their undoing, and its saving.

use std::rc::Rc;

use yarnscope_view::{ComparedScenario, Failure, File, Intervention, Link, Millis, address};
use yarnscope_workbench::{DRAFT_NAME, Draft, Edit, Saved};

use super::{Dialog, Effect, Job, Kept, Screen, State, TaskKind};
use crate::services::{ApplyEdits, Open};
use crate::workbench::Tab;

/// How much text is kept for undoing.
const HISTORY_BYTES: usize = 64 << 20;

/// An intervention comes at the next multiple of this, so that the instant on screen stays as it was.
const TICK_MS: Millis = 100;

/// What the reader does to the scenario.
#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Edit(Vec<Edit>),
    /// What the reader does on the picture, just after the step on screen.
    Intervene(Intervention),
    /// A whole text, which is known to load.
    Rewrite(String),
    /// Says why an entry cannot be made into an edit.
    Refuse(String),
    /// To this time of the scenario as it now is.
    GoTo(u64),
    Undo,
    Redo,
    Compare(Option<ComparedScenario>),
    ChooseCompared,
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
    pub opened_files: Rc<[File]>,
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
    /// What scheduling needs of `opened_files`, once that has been worked out.
    pub needed: Option<File>,
    /// Whether the reader brought or changed it. What a link opens does not replace their saved work.
    pub is_own: bool,
    /// Whether what the viewer is given is an edit of what it had.
    pub is_edited: bool,
    /// The time of the intervention that is being made.
    pub(super) intervenes_at: Option<Millis>,
    pub(super) waiting: Vec<Edit>,
    pub(super) is_being_edited: bool,
}

impl Work {
    pub fn new(id: String, link: &Link) -> Self {
        let story = link.story.as_deref().and_then(|id| yarnscope_player::story(id).ok());
        let story = story.map(|story| File { name: story.name, text: String::from_utf8_lossy(&story.bytes).into() });
        Self {
            id,
            showing: (link.story.clone(), link.files.clone()),
            opened_files: story.into_iter().chain(link.files.iter().cloned()).collect(),
            ..Self::default()
        }
    }

    pub fn restored(id: String, saved: Saved) -> Self {
        let text = saved.draft.text;
        let showing = (None, vec![File { name: DRAFT_NAME.to_owned(), text: text.clone() }]);
        Self {
            id,
            showing,
            opened_files: saved.files.into(),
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

impl State {
    pub fn draft(&self) -> Option<Draft> {
        Some(Draft { text: self.work.text.clone()?, variant: self.shown.variant.clone() })
    }

    pub(super) fn act(&mut self, act: Act) {
        match act {
            Act::Edit(edits) => self.work.waiting.extend(edits),
            Act::Intervene(intervention) => {
                let at_ms = (self.run.frame.as_ref().map_or(0, |frame| frame.time_ms) / TICK_MS + 1) * TICK_MS;
                self.work.intervenes_at = Some(at_ms);
                self.work.waiting.push(Edit::Intervene { at_ms, intervention });
            }
            Act::Rewrite(text) => self.rewrite(text),
            Act::Refuse(message) => self.refuse(Failure::new(message)),
            Act::Undo | Act::Redo => {
                let Work { undo, redo, text, .. } = &mut self.work;
                let (from, to) = if act == Act::Undo { (undo, redo) } else { (redo, undo) };
                if let Some(other) = from.pop() {
                    to.extend(text.take());
                    self.work.intervenes_at = None;
                    self.show_text(other);
                }
            }
            Act::Compare(compared) => {
                self.dialog = None;
                self.wanted = Link { compared, compare: None, ..self.here() };
            }
            Act::GoTo(time) => self.wanted.at = Some(format!("{time}ms")),
            Act::ChooseCompared => self.dialog = Some(Dialog::Compare),
            Act::Show(Some(tab)) => self.show(tab),
            Act::Show(None) => {
                self.panel.tab = None;
                self.effects.push(Effect::FocusEditButton);
            }
            Act::Fix(app) => {
                self.panel.to_fix = Some((self.panel.to_fix.take().map_or(0, |(count, _)| count + 1), app));
                self.show(Tab::Fix);
            }
            Act::KeepWhole(whole) => {
                // Whole files must not stay behind, should the rest fail to be kept.
                self.effects.push(Effect::Forget);
                self.work.keeps_whole = whole;
                self.keep();
            }
            Act::Forget => {
                self.effects.push(Effect::Forget);
                let Work { kept, keeps_whole, is_own, .. } = &mut self.work;
                (*kept, *keeps_whole, *is_own) = (Kept::Nothing, false, false);
                self.effects.push(Effect::Cancel(TaskKind::Reduce));
            }
        }
        self.start_due_edit();
    }

    fn show(&mut self, tab: Tab) {
        (self.panel.tab, self.panel.was_opened) = (Some(tab), true);
        self.run.overview.clone().into_iter().for_each(|overview| self.catch_up(overview));
    }

    /// Starts on whatever is due: the scenario's text, if anything needs it, or the edits that wait.
    pub(super) fn start_due_edit(&mut self) {
        // A small run can be acted on at any moment, and that must not wait for its text.
        let is_small = self.run.overview.as_ref().is_some_and(|overview| !overview.large);
        let is_needed = is_small
            || self.panel.tab.is_some()
            || self.dialog == Some(Dialog::Compare)
            || !self.shown.files.is_empty();
        let job = match self.draft() {
            _ if self.work.is_being_edited || self.work.opened_files.is_empty() || self.shows_log() => return,
            None if is_needed && self.work.refusal.is_none() => {
                Job::Open(Open { story: None, files: self.work.opened_files.to_vec() })
            }
            Some(draft) if !self.work.waiting.is_empty() => {
                Job::Edit(ApplyEdits { draft, edits: std::mem::take(&mut self.work.waiting) })
            }
            _ => return,
        };
        self.work.is_being_edited = true;
        self.effects.push(Effect::Run(job));
    }

    pub(super) fn edited(&mut self, outcome: Result<String, Failure>) {
        self.work.is_being_edited = false;
        match outcome {
            Ok(text) if self.work.text.is_some() => self.rewrite(text),
            Ok(text) => {
                self.work.text = Some(text);
                if self.work.is_own {
                    self.keep();
                }
            }
            Err(refusal) => self.refuse(refusal),
        }
    }

    fn refuse(&mut self, refusal: Failure) {
        self.work.intervenes_at = None;
        (self.work.refusal, self.work.refusals) = (Some(refusal), self.work.refusals + 1);
    }

    fn rewrite(&mut self, text: String) {
        self.work.refusal = None;
        if let Some(old) = self.work.text.take_if(|old| *old != text) {
            let Work { undo, redo, .. } = &mut self.work;
            undo.drain(..undo.len().saturating_sub(HISTORY_BYTES / old.len().max(1)));
            undo.push(old);
            redo.clear();
            self.show_text(text);
        }
    }

    /// The future is recomputed, and the clock stays where it is.
    fn show_text(&mut self, text: String) {
        let files = vec![File { name: DRAFT_NAME.to_owned(), text: text.clone() }];
        (self.work.text, self.work.showing) = (Some(text), (None, files));
        (self.work.is_being_edited, self.work.refusal, self.work.is_own) = (false, None, true);
        self.effects.push(Effect::Cancel(TaskKind::Edit));
        if self.screen == Screen::Welcome {
            self.screen = Screen::Scenario;
        }
        (self.wanted, self.work.is_edited) = (self.here(), true);
        let is_last = self.work.waiting.is_empty();
        if let Some(time) = self.work.intervenes_at.take_if(|_| is_last) {
            let choices = address::split(self.wanted.at.as_deref().unwrap_or_default()).1;
            self.wanted.at = Some(format!("{time}ms/1{choices}"));
        }
        self.keep();
    }

    /// The work at the time on the clock.
    fn here(&self) -> Link {
        let (story, files) = self.work.showing.clone();
        let choices = address::split(self.shown.at.as_deref().unwrap_or_default()).1;
        let at = self.run.frame.as_ref().map(|frame| format!("{}ms{choices}", frame.time_ms));
        Link { story, files, at, compared: self.wanted.compared.clone(), ..self.shown.clone() }
    }
}
