//! Keeps the work in the browser: what scheduling needs of it or, if the reader asks, all of it.

use web_sys::HtmlInputElement;
use yarnscope_view::{Failure, File};
use yarnscope_workbench::{Draft, Request, Saved};
use yew::prelude::*;

use super::clerk::{Clerk, ask};
use super::storage::{self, Stored};
use super::{Act, Message, Playground};
use crate::client::{Task, failure};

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

impl Playground {
    pub(super) fn keep(&mut self, context: &Context<Self>) {
        let Some(draft) = self.draft() else { return };
        let whole = Saved { draft, files: self.work.brought.to_vec(), is_whole: true, at: self.shown.at.clone() };
        if self.work.keeps_whole {
            self.work.keeping = None;
            return self.store(Ok(whole));
        }
        let (reduced, link) = (reduce(self.clerk.clone(), whole, self.work.needed.clone()), context.link().clone());
        self.work.keeping = Some(Task::spawn(async move { link.send_message(Message::Reduced(reduced.await)) }));
    }

    pub(super) fn store(&mut self, saved: Result<Saved, Failure>) {
        let (kept, problem) = match saved {
            Ok(saved) => {
                let kept = if saved.is_whole { Kept::Whole } else { Kept::Needed };
                self.work.needed = saved.files.first().filter(|_| !saved.is_whole).cloned();
                match storage::keep_work(&self.work.id, &saved) {
                    Stored::Lastingly => (kept, None),
                    Stored::ForTheTab => (kept, Some(FOR_THE_TAB.to_owned())),
                    Stored::Nowhere => (Kept::Nothing, Some(NOT_AT_ALL.to_owned())),
                }
            }
            Err(cause) => (Kept::Nothing, Some(format!("This browser has not kept your work. {}", cause.message))),
        };
        (self.work.kept, self.not_kept) = (kept, problem.map(failure));
        self.write_address();
    }
}

/// The files become one scenario, from which an export can still tell what has changed.
async fn reduce(clerk: Clerk, whole: Saved, needed: Option<File>) -> Result<Saved, Failure> {
    let share = async |draft| ask!(clerk, Request::Share { draft, anonymise: false }, Text);
    let file = match needed {
        Some(file) => file,
        None => {
            let name = whole.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ");
            let opened = ask!(clerk, Request::Open { story: None, files: whole.files }, Text)?;
            File { name, text: share(Draft::new(opened)).await? }
        }
    };
    let draft = Draft { text: share(whole.draft.clone()).await?, ..whole.draft };
    Ok(Saved { draft, files: vec![file], is_whole: false, at: whole.at })
}

/// What is kept, and the ways to change that.
pub fn choices(kept: Kept, act: &Callback<Act>) -> Html {
    let onchange =
        act.reform(|event: Event| Act::KeepWhole(event.target_unchecked_into::<HtmlInputElement>().checked()));
    let what = match kept {
        Kept::Nothing => return Html::default(),
        Kept::Needed => "This browser keeps your changes, and of your files what scheduling needs. ",
        Kept::Whole => "This browser keeps your changes, and your files as they came. ",
    };
    html! {
        <>
            <p class="sum">{what}<button type="button" class="link" onclick={act.reform(|_| Act::Forget)}>{"Forget them"}</button></p>
            <label class="tick">
                <input type="checkbox" checked={kept == Kept::Whole} {onchange} />
                {"Keep whole files, with their comments and any passwords, to save them with my changes after a reload"}
            </label>
        </>
    }
}
