//! Keeps the work in the browser: what scheduling needs of it or, if the reader asks, all of it.

use yarnscope_view::Failure;
use yarnscope_workbench::Saved;

use super::{Effect, Job, State, TaskKind};
use crate::storage::Stored;

const FOR_THE_TAB: &str = "This browser keeps your work only until this tab is closed, because its storage is full or \
    turned off. Use Share to keep it as a link or a file.";
const NOT_AT_ALL: &str = "This browser would not save the work: it may be too large. Use Share to keep it as a file.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kept {
    #[default]
    Nothing,
    Needed,
    Whole,
}

impl State {
    pub(super) fn keep(&mut self) {
        let Some(draft) = self.draft() else { return };
        let whole = Saved { draft, files: self.work.opened_files.to_vec(), is_whole: true, at: self.shown.at.clone() };
        if self.work.keeps_whole {
            self.effects.push(Effect::Cancel(TaskKind::Reduce));
            self.store(Ok(whole));
        } else {
            self.effects.push(Effect::Run(Job::Reduce(whole, self.work.needed.clone())));
        }
    }

    pub(super) fn store(&mut self, saved: Result<Saved, Failure>) {
        match saved {
            Ok(saved) => {
                let kept = if saved.is_whole { Kept::Whole } else { Kept::Needed };
                self.work.needed = saved.files.first().filter(|_| !saved.is_whole).cloned();
                self.effects.push(Effect::Store(self.work.id.clone(), saved, kept));
            }
            Err(cause) => {
                self.note_kept(Kept::Nothing, Some(&format!("This browser has not kept your work. {}", cause.message)))
            }
        }
    }

    pub(super) fn stored(&mut self, kept: Kept, stored: Stored) {
        match stored {
            Stored::Lastingly => self.note_kept(kept, None),
            Stored::ForTheTab => self.note_kept(kept, Some(FOR_THE_TAB)),
            Stored::Nowhere => self.note_kept(Kept::Nothing, Some(NOT_AT_ALL)),
        }
    }

    fn note_kept(&mut self, kept: Kept, problem: Option<&str>) {
        (self.work.kept, self.notices.not_kept) = (kept, problem.map(Failure::new));
        self.write_address();
    }
}
