//! What the page does, decided without a browser: a [`Message`] changes the [`State`], and gives [`Effect`]s.

mod address;
mod keeping;
mod message;
mod wait;
mod work;

#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use address::Address;
pub use keeping::Kept;
pub use message::{Effect, Message, TaskKind};
pub use wait::{longest_wait, why_at};
pub use work::{Act, Work};
use yarnscope_view::{Failure, File, Frame, Gallery, Link, Overview};
use yarnscope_viewer::{Command, ViewerEvent};
use yarnscope_workbench::{DRAFT_NAME, link_from_file};

use crate::job::Job;
use crate::log;
use crate::services::WhatIf;
use crate::workbench::Tab;

/// The address of step 0, with nothing chosen.
const START: &str = "0s/start";
const FIRST_STORY: &str = "allocation";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Files,
    Compare,
    Share,
    Embed,
    Explore,
    Mend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    /// The first story, under the ways in.
    Welcome,
    Gallery(Gallery),
    #[default]
    Scenario,
}

#[derive(Default)]
pub struct State {
    /// What the viewer has been given.
    pub wanted: Link,
    /// What is on screen, which is older than `wanted` while that loads, or if it cannot be loaded.
    pub shown: Link,
    /// What the address may hold of `shown`, once that is known.
    public: Option<Link>,
    pub work: Work,
    /// Takes the place of `work` once the viewer has loaded it.
    coming: Option<Work>,
    pub run: Run,
    pub panel: Panel,
    pub notices: Notices,
    pub screen: Screen,
    pub dialog: Option<Dialog>,
    /// Differs from one visit to the next. With a count, it names each piece of work.
    visit: (String, u32),
    effects: Vec<Effect>,
}

/// What the viewer has said of its run.
#[derive(Default)]
pub struct Run {
    pub overview: Option<Rc<Overview>>,
    pub frame: Option<Rc<Frame>>,
    playing: bool,
    /// Whether to go to the longest wait, once that is known.
    opens_on_wait: bool,
}

/// The workbench beside the viewer.
#[derive(Default)]
pub struct Panel {
    /// `None` while it is closed.
    pub tab: Option<Tab>,
    pub was_opened: bool,
    /// An application to fix, with a number that is new each time.
    pub to_fix: Option<(u32, String)>,
}

#[derive(Default)]
pub struct Notices {
    pub failure: Option<Failure>,
    pub not_kept: Option<Failure>,
    /// Why the files in `wanted` cannot be run.
    pub refused: Option<Failure>,
    /// Says which files of a dropped folder were not read.
    pub passed_over: Option<String>,
    /// How much of a log has been read, in per cent.
    pub reading: Option<u8>,
    /// A log's workload is being held against the log.
    pub is_replaying: bool,
}

impl State {
    pub fn new(visit: String) -> Self {
        Self {
            wanted: Link { story: Some(FIRST_STORY.to_owned()), ..Link::default() },
            visit: (visit, 0),
            ..Self::default()
        }
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Navigate(address) => self.navigate(*address),
            Message::AddressDue => self.write_address(),
            Message::Published(shared) => self.published(shared.map(|link| *link)),
            Message::CaughtUp(overview) => self.catch_up(overview),
            Message::Act(act) => self.act(act),
            Message::Edited(outcome) => {
                self.edited(outcome);
                self.start_due_edit();
                self.write_address();
            }
            Message::Reduced(saved) => self.store(saved),
            Message::Stored(kept, stored) => self.stored(kept, stored),
            Message::PassedOver(sentence) => self.notices.passed_over = Some(sentence),
            Message::Viewer(event) => self.hear(event),
            Message::Reading(per_cent) => self.notices.reading = Some(per_cent),
            Message::WhatIf { from_here } => {
                let since = self.run.frame.as_ref().filter(|_| from_here).map(|frame| frame.time_ms);
                self.effects.push(Effect::Run(Job::WhatIf(WhatIf { files: self.shown.files.clone(), since })));
                (self.notices.is_replaying, self.notices.failure) = (true, None);
            }
            Message::Derived(Ok(text)) => {
                self.open(vec![File { name: DRAFT_NAME.to_owned(), text }]);
                (self.panel.tab, self.panel.was_opened) = (Some(Tab::Cluster), true);
            }
            Message::Open(Ok(files)) => {
                self.dialog = None;
                self.open(files);
            }
            Message::Mended(files) => self.open(files),
            Message::Open(Err(failure)) | Message::Derived(Err(failure)) => {
                (self.dialog, self.notices.failure) = (None, Some(failure));
                (self.notices.reading, self.notices.is_replaying) = (None, false);
            }
            Message::Variant(name) => {
                self.wanted = Link { variant: Some(name), at: self.wanted.at.take(), ..self.shown.clone() }
            }
            Message::CompareVariants => {
                let compare =
                    self.run.overview.as_deref().and_then(pair_to_compare).filter(|_| self.shown.compare.is_none());
                (self.wanted, self.dialog) = (Link { compare, at: self.wanted.at.take(), ..self.shown.clone() }, None);
            }
            Message::TogglePlay => {
                self.effects.push(Effect::Command(if self.run.playing { Command::Pause } else { Command::Play }));
            }
            Message::Dialog(dialog) => {
                // What is shared must be the picture that the reader saw.
                let holds = matches!(dialog, Some(Dialog::Share | Dialog::Embed));
                self.effects.extend(holds.then_some(Effect::Command(Command::Pause)));
                self.dialog = dialog;
            }
            Message::Dismiss => (self.notices.failure, self.notices.not_kept, self.work.refusal) = (None, None, None),
        }
        std::mem::take(&mut self.effects)
    }

    pub fn gallery(&self) -> Option<Gallery> {
        if let Screen::Gallery(gallery) = self.screen { Some(gallery) } else { None }
    }

    /// Whether the viewer is given another text of the work that it shows.
    pub fn is_edit(&self) -> bool {
        self.work.is_edited && self.coming.is_none() && self.work.is_shown_by(&self.wanted)
    }

    /// The sandbox opens alive.
    pub fn plays_at_once(&self) -> bool {
        self.wanted.story.as_deref() == Some(yarnscope_stories::SANDBOX.id) && self.wanted.at.is_none()
    }

    /// A log is played as it is: it cannot be edited, and is not kept.
    pub fn shows_log(&self) -> bool {
        log::is_among(&self.shown.files)
    }

    pub fn has_variants(&self) -> bool {
        self.run.overview.as_ref().is_some_and(|overview| overview.variants.len() > 1)
    }

    fn new_work(&mut self, link: &Link) -> Work {
        self.visit.1 += 1;
        Work::new(format!("{}.{}", self.visit.0, self.visit.1), link)
    }

    fn open(&mut self, files: Vec<File>) {
        let link = match files.first().filter(|_| files.len() == 1).and_then(link_from_file) {
            Some(Ok(link)) => link,
            Some(Err(message)) => return self.notices.failure = Some(Failure::new(message)),
            None => Link { files, ..Link::default() },
        };
        self.effects.push(Effect::PushHistory);
        self.coming = Some(Work { is_own: true, ..self.new_work(&link) });
        (self.wanted, self.screen) = (link, Screen::Scenario);
        self.notices = Notices { refused: self.notices.refused.take(), ..Notices::default() };
    }

    /// The viewer has loaded what it was given.
    fn ready(&mut self, overview: Rc<Overview>) {
        self.effects.push(Effect::SetTitle(format!("{} · yarnscope", overview.title)));
        (self.shown, self.notices.refused) = (self.wanted.clone(), None);
        self.dialog.take_if(|dialog| *dialog == Dialog::Mend);
        self.effects.extend(self.shown.story.clone().filter(|_| overview.lesson.is_solved()).map(Effect::KeepSolved));
        let coming = self.coming.take().filter(|work| work.is_shown_by(&self.shown));
        if coming.is_some() || !self.work.is_shown_by(&self.shown) {
            (self.work, self.panel.to_fix) = (coming.unwrap_or_else(|| self.new_work(&self.shown.clone())), None);
            self.effects.extend([TaskKind::Edit, TaskKind::Reduce].map(Effect::Cancel));
            // A scenario by itself is its author's to begin. Hadoop's files are brought for the sake of a wait.
            self.run.opens_on_wait = !matches!(&overview.readings[..], [only] if only.ends_with(": scenario"));
        }
        if self.shows_log() {
            self.panel.tab = None;
        }
        self.catch_up(overview);
        self.start_due_edit();
        self.publish();
    }

    fn hear(&mut self, event: ViewerEvent) {
        match event {
            ViewerEvent::Ready(overview) => self.ready(overview),
            ViewerEvent::Step { frame, position } => {
                self.shown.at =
                    Some(position).filter(|position| position != START && !(frame.is_logged && frame.step.number == 0));
                self.run.frame = Some(frame);
                self.effects.push(Effect::Run(Job::DelayAddress));
            }
            ViewerEvent::Variants(names) => {
                if let Ok([left, right]) = <[String; 2]>::try_from(names) {
                    self.wanted.compare = Some((left, right));
                }
            }
            ViewerEvent::Play | ViewerEvent::Pause => self.run.playing = event == ViewerEvent::Play,
            ViewerEvent::Error(failure) => {
                self.notices.refused = Some(failure)
                    .filter(|failure| !failure.problems.is_empty() && self.wanted.files != self.shown.files);
            }
            ViewerEvent::End => {}
        }
    }
}

/// The variant on screen against `after`, or else against the first other one.
fn pair_to_compare(overview: &Overview) -> Option<(String, String)> {
    let names: Vec<_> = overview.variants.iter().map(|variant| variant.name.as_str()).collect();
    let current = names.iter().position(|name| Some(*name) == overview.variant.as_deref()).unwrap_or(0);
    let others = || (0..names.len()).filter(|&index| index != current);
    let other = others().find(|&index| names[index] == "after").or_else(|| others().next())?;
    Some((names[current.min(other)].to_owned(), names[current.max(other)].to_owned()))
}
