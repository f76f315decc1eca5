//! The address bar, which leads back to what is on screen and never holds the reader's files as they came.

use yarnscope_view::{Failure, Link};
use yarnscope_viewer::Command;
use yarnscope_workbench::Saved;

use super::{Effect, FIRST_STORY, Job, Kept, Notices, START, Screen, State, TaskKind, Work};
use crate::shareable::is_private;

const NO_SAVED_WORK: &str = "This address stands for work that was too large for a link, and that this browser has \
    not saved. Ask its owner to use Share, which saves it as a file.";

pub struct Address {
    pub link: Result<Link, String>,
    /// The saved work that goes with it, and its id. It has what the address leaves out: what was opened, before any edit.
    pub saved: Option<(String, Result<Saved, String>)>,
}

impl State {
    pub(super) fn navigate(&mut self, Address { link, saved }: Address) {
        self.effects.extend([TaskKind::Address, TaskKind::Publish].map(Effect::Cancel));
        (self.dialog, self.notices) = (None, Notices { not_kept: self.notices.not_kept.take(), ..Notices::default() });
        let mut link = match link {
            Ok(link) => link,
            Err(message) => return self.notices.failure = Some(Failure::new(message)),
        };
        if let Some(gallery) = link.gallery {
            self.screen = Screen::Gallery(gallery);
            return self.effects.push(Effect::Command(Command::Pause));
        }
        (self.screen, self.coming) = (if link == Link::default() { Screen::Welcome } else { Screen::Scenario }, None);
        match saved {
            Some((id, Ok(saved))) => {
                if link.saved && link.at.is_none() && link.variant.is_none() {
                    (link.at, link.variant) = (saved.at.clone(), saved.draft.variant.clone());
                }
                let work = Work::restored(id, saved);
                (link.story, link.files, self.coming) = (None, work.showing.1.clone(), Some(work));
            }
            Some((_, Err(message))) => self.notices.failure = Some(Failure::new(message)),
            None if link.saved => self.notices.failure = Some(Failure::new(NO_SAVED_WORK)),
            None => {}
        }
        link.saved = false;
        if link.files.is_empty() {
            link.story.get_or_insert_with(|| FIRST_STORY.to_owned());
        }
        // With the same source, the viewer would keep its own moment.
        if (&link.story, &link.files, &link.at) == (&self.wanted.story, &self.wanted.files, &self.wanted.at)
            && self.run.overview.is_some()
        {
            let moment = link.at.clone().unwrap_or_else(|| START.to_owned());
            self.effects.push(Effect::CommandAfterRender(Command::Seek(moment)));
        }
        self.wanted = link;
    }

    /// Works out what the address may hold of a source that has just been shown.
    pub(super) fn publish(&mut self) {
        self.public = Some(self.shown.clone()).filter(|shown| !is_private(shown));
        self.effects.push(match self.public {
            Some(_) => Effect::Cancel(TaskKind::Publish),
            None => Effect::Run(Job::Publish(Box::new(self.shown.clone()))),
        });
    }

    /// Where there is nothing that fits in a link, the address stands for the saved work.
    pub(super) fn published(&mut self, fitting: Option<Link>) {
        if fitting.is_none() && self.shows_log() {
            return self.effects.push(Effect::WriteAddress(Box::default(), None));
        } else if fitting.is_none() {
            self.keep();
        }
        self.public =
            fitting.or_else(|| Some(Link { saved: true, variant: self.shown.variant.clone(), ..Link::default() }));
        self.write_address();
    }

    pub(super) fn write_address(&mut self) {
        let is_due = self.screen == Screen::Scenario || self.screen == Screen::Welcome && self.shown.at.is_some();
        let Some(public) = self.public.clone().filter(|_| is_due) else { return };
        let link = Link { at: self.shown.at.clone(), compare: self.shown.compare.clone(), ..public };
        let id = (self.work.kept != Kept::Nothing).then(|| self.work.id.clone());
        self.effects.push(Effect::WriteAddress(Box::new(link), id));
    }
}
