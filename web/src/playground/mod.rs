//! The page around the viewer: the gallery, the reader's files, the workbench, links and pictures.

mod address;
mod bench;
mod clerk;
mod clipboard;
mod compared;
mod curl;
mod dialog;
mod download;
mod embed;
mod explore;
mod export;
mod files;
mod folder;
mod gallery;
mod header;
mod keeping;
mod listeners;
mod mend;
mod share;
mod shareable;
mod storage;
mod wait;
mod work;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{document, document_element, history, window};
use wasm_bindgen::JsValue;
use yarnscope_view::{Failure, File, Frame, Overview, Source};
use yarnscope_workbench::{Saved, link_from_file};
use yew::html::Scope;
use yew::prelude::*;

use crate::client::{Task, failure};
use crate::widgets::failure_notice;
use crate::{Command, Handle, Panel, Panels, Theme, Viewer, ViewerEvent};
use bench::{Bench, Tab, Tools};
use clerk::Clerk;
pub use clerk::serve_as_clerk;
use compared::ChooseRival;
use embed::Embed;
use explore::Explore;
pub use explore::serve_as_worker;
use files::OpenFiles;
use gallery::Gallery;
use mend::Mend;
use share::Share;
use work::{Act, Work};
use yarnscope_view::Link;

const FIRST_STORY: &str = "allocation";
/// Browsers limit how often the address may change.
const ADDRESS_DELAY_MS: u32 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Files,
    Compare,
    Share,
    Embed,
    Explore,
    Mend,
}

pub enum Message {
    /// The address has changed.
    Navigate,
    /// The address is due to follow what is on screen.
    Remember,
    /// What the address may hold of the reader's files, if anything.
    Published(Option<Link>),
    /// More of the run has been simulated.
    CaughtUp(Rc<Overview>),
    Act(Act),
    /// The workbench has opened or edited the scenario's text.
    Edited(Result<String, Failure>),
    /// What the browser may keep of the work.
    Reduced(Result<Saved, Failure>),
    /// Says which files of a dropped folder were not read.
    PassedOver(String),
    Viewer(ViewerEvent),
    Open(Result<Vec<File>, Failure>),
    /// Files that could not be run, as the reader has changed them.
    Mended(Vec<File>),
    Variant(String),
    /// Starts or ends a comparison of two variants.
    CompareVariants,
    ToggleTheme,
    TogglePlay,
    Dialog(Option<Dialog>),
    Dragging(bool),
    Dismiss,
}

pub struct Playground {
    /// What the viewer has been given.
    wanted: Link,
    /// What is on screen, which is older than `wanted` while that loads, or if it cannot be loaded.
    shown: Link,
    /// What the address holds of `shown`, once that is known.
    public: Option<Link>,
    publishing: Option<Task>,
    /// The address's, as it was last read or written.
    fragment: String,
    work: Work,
    /// Takes the place of `work` once the viewer has loaded it.
    coming: Option<Work>,
    clerk: Clerk,
    /// The workbench's, while that is open.
    tab: Option<Tab>,
    has_used_bench: bool,
    to_fix: Option<(u32, String)>,
    /// Made once, so that components which are given them see no change.
    on_act: Callback<Act>,
    on_fix: Callback<String>,
    overview: Option<Rc<Overview>>,
    catching_up: Option<Task>,
    opens_on_wait: bool,
    /// Where the viewer is to go once it has been given `wanted`.
    to_seek: Option<String>,
    frame: Option<Rc<Frame>>,
    failure: Option<Failure>,
    not_kept: Option<Failure>,
    /// Why the files in `wanted` cannot be run.
    refused: Option<Failure>,
    passed_over: Option<String>,
    dialog: Option<Dialog>,
    theme: Theme,
    in_gallery: bool,
    first_visit: bool,
    playing: bool,
    dragging: bool,
    handle: Handle,
    remember: Option<Timeout>,
    _listeners: Vec<EventListener>,
}

impl Component for Playground {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let handle = Handle::default();
        let dark = matches!(window().match_media("(prefers-color-scheme: dark)"), Ok(Some(query)) if query.matches());
        let mut playground = Self {
            wanted: Link { story: Some(FIRST_STORY.to_owned()), ..Link::default() },
            shown: Link::default(),
            public: None,
            publishing: None,
            fragment: String::new(),
            work: Work::default(),
            coming: None,
            clerk: Clerk::default(),
            tab: None,
            has_used_bench: false,
            to_fix: None,
            on_act: context.link().callback(Message::Act),
            on_fix: context.link().callback(|app| Message::Act(Act::Fix(app))),
            overview: None,
            catching_up: None,
            opens_on_wait: false,
            to_seek: None,
            frame: None,
            failure: None,
            not_kept: None,
            refused: None,
            passed_over: None,
            dialog: None,
            theme: if dark { Theme::Dark } else { Theme::Light },
            in_gallery: false,
            first_visit: false,
            playing: false,
            dragging: false,
            remember: None,
            _listeners: listeners::listen(&context.link().callback(|message| message), &handle),
            handle,
        };
        storage::theme().iter().for_each(|name| playground.set_theme(name));
        playground.navigate();
        playground
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Navigate => self.navigate(),
            Message::Remember => {
                self.write_address();
                return false;
            }
            Message::Published(shared) => self.published(context, shared),
            Message::CaughtUp(overview) => self.catch_up(context, overview),
            Message::Act(act) => self.act(context, act),
            Message::Edited(outcome) => {
                self.edited(context, outcome);
                self.carry_on(context);
                self.write_address();
            }
            Message::Reduced(saved) => self.store(saved),
            Message::PassedOver(sentence) => self.passed_over = Some(sentence),
            Message::Viewer(event) => return self.hear(context, event),
            Message::Open(Ok(files)) => {
                self.dialog = None;
                self.open(files);
            }
            Message::Mended(files) => self.open(files),
            Message::Open(Err(failure)) => (self.dialog, self.failure) = (None, Some(failure)),
            Message::Variant(name) => {
                self.wanted = Link { variant: Some(name), at: self.wanted.at.take(), ..self.shown.clone() }
            }
            Message::CompareVariants => {
                let compare =
                    self.overview.as_deref().and_then(pair_to_compare).filter(|_| self.shown.compare.is_none());
                (self.wanted, self.dialog) = (Link { compare, at: self.wanted.at.take(), ..self.shown.clone() }, None);
            }
            Message::ToggleTheme => {
                let name = if self.theme == Theme::Dark { "light" } else { "dark" };
                self.set_theme(name);
                storage::keep_theme(name);
            }
            Message::TogglePlay => self.handle.send(if self.playing { Command::Pause } else { Command::Play }),
            Message::Dialog(dialog) => self.dialog = dialog,
            Message::Dragging(dragging) => return std::mem::replace(&mut self.dragging, dragging) != dragging,
            Message::Dismiss => (self.failure, self.not_kept) = (None, None),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, wanted) = (context.link(), self.wanted.clone());
        let source = Rc::new(Source { story: wanted.story, files: wanted.files, ..Source::default() });
        html! {
            <div class={classes!("playground", self.dragging.then_some("dragging"))}>
                {self.header(link)}
                <main>
                    <div class="banners">
                        {for self.failure.iter().chain(&self.not_kept).map(|failure| failure_notice(failure, Some(link.callback(|_| Message::Dismiss))))}
                        if self.refused.is_some() && !self.in_gallery {
                            <div class="actions">
                                <button type="button" class="button primary" onclick={link.callback(|_| Message::Dialog(Some(Dialog::Mend)))}>{"Mend the files here"}</button>
                            </div>
                        }
                        {for self.passed_over.iter().filter(|_| !self.in_gallery).map(|sentence| html! { <p class="sum passed-over">{sentence}</p> })}
                        if self.first_visit { {header::doors(link)} }
                        {for self.overview.iter().filter(|_| !self.in_gallery).map(|overview| files::remarks(overview, &self.on_act))}
                    </div>
                    <div class="screen" hidden={self.in_gallery}>
                        <Viewer {source} variant={wanted.variant} compare={wanted.compare} at={wanted.at} suspended={self.in_gallery}
                            panels={Panels::default().without(Panel::Variants)} handle={self.handle.clone()}
                            compared={wanted.compared.map(Rc::new)} on_fix={&self.on_fix} on_event={link.callback(Message::Viewer)} />
                        // Apart, because Yew would make the viewer anew when a keyed sibling comes or goes.
                        <div class="beside">{self.bench().unwrap_or_default()}</div>
                    </div>
                    if self.in_gallery { <Gallery /> }
                </main>
                {self.modal(link).unwrap_or_default()}
                <Explore link={self.shown.clone()} overview={self.overview.clone()} open={self.dialog == Some(Dialog::Explore)} on_close={link.callback(|()| Message::Dialog(None))} />
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some(moment) = self.to_seek.take() {
            self.handle.send(Command::Seek(moment));
        }
    }
}

impl Playground {
    fn open(&mut self, files: Vec<File>) {
        let link = match files.first().filter(|_| files.len() == 1).and_then(link_from_file) {
            Some(Ok(link)) => link,
            Some(Err(message)) => return self.failure = Some(failure(message)),
            None => Link { files, ..Link::default() },
        };
        // Back then leads to what was open before.
        let _ = history().push_state(&JsValue::NULL, "");
        self.coming = Some(Work::own(&link));
        (self.wanted, self.failure, self.in_gallery, self.first_visit) = (link, None, false, false);
        (self.not_kept, self.passed_over) = (None, None);
    }

    /// The viewer has loaded what it was given.
    fn ready(&mut self, context: &Context<Self>, overview: Rc<Overview>) {
        document().set_title(&format!("{} · yarnscope", overview.title));
        (self.shown, self.refused) = (self.wanted.clone(), None);
        self.dialog.take_if(|dialog| *dialog == Dialog::Mend);
        let coming = self.coming.take().filter(|work| work.is_shown_by(&self.shown));
        if coming.is_some() || !self.work.is_shown_by(&self.shown) {
            (self.work, self.to_fix) = (coming.unwrap_or_else(|| Work::new(&self.shown)), None);
            // A scenario by itself is its author's to begin. Hadoop's files are brought for the sake of a wait.
            self.opens_on_wait = !matches!(&overview.readings[..], [only] if only.ends_with(": scenario"));
        }
        self.catch_up(context, overview);
        self.carry_on(context);
        self.publish(context);
    }

    fn bench(&self) -> Option<Html> {
        let (frame, overview) = self.frame.clone().zip(self.overview.clone()).filter(|_| self.has_used_bench)?;
        let Work { id, brought, refusal, refusals, kept, undo, redo, .. } = &self.work;
        let tools = Tools {
            draft: self.draft()?.into(),
            brought: brought.clone(),
            clerk: self.clerk.clone(),
            handle: self.handle.clone(),
            run: self.own_run(),
            act: self.on_act.clone(),
        };
        Some(html! {
            <Bench key={id.as_str()} {tools} tab={self.tab} {frame} {overview} refusal={refusal.clone()} {refusals} kept={*kept}
                to_fix={self.to_fix.clone()} can_undo={!undo.is_empty()} can_redo={!redo.is_empty()} />
        })
    }

    fn modal(&self, link: &Scope<Self>) -> Option<Html> {
        let (on_close, clerk) = (link.callback(|()| Message::Dialog(None)), self.clerk.clone());
        Some(match self.dialog? {
            Dialog::Files => {
                html! { <OpenFiles open={self.shown.files.clone()} on_open={link.callback(Message::Open)} {on_close} /> }
            }
            Dialog::Embed => {
                html! { <Embed {clerk} link={self.shown.clone()} time_ms={self.frame.as_ref()?.time_ms} {on_close} /> }
            }
            Dialog::Share => html! {
                <Share {clerk} link={self.shown.clone()} frame={self.frame.clone()?} theme={self.theme} handle={self.handle.clone()} {on_close} />
            },
            Dialog::Compare => html! {
                <ChooseRival {clerk} draft={self.draft()?} brought={self.work.brought.clone()} {on_close}
                    on_variants={self.has_variants().then(|| link.callback(|_| Message::CompareVariants))}
                    on_choose={self.on_act.reform(|compared| Act::Compare(Some(compared)))} />
            },
            Dialog::Mend => html! {
                <Mend files={self.wanted.files.clone()} failure={self.refused.clone()?} on_run={link.callback(Message::Mended)} {on_close} />
            },
            Dialog::Explore => return None,
        })
    }

    fn has_variants(&self) -> bool {
        self.overview.as_ref().is_some_and(|overview| overview.variants.len() > 1)
    }

    fn set_theme(&mut self, name: &str) {
        self.theme = if name == "dark" { Theme::Dark } else { Theme::Light };
        document_element().set_class_name(name);
    }

    fn hear(&mut self, context: &Context<Self>, event: ViewerEvent) -> bool {
        // The workbench follows the clock.
        let is_news = matches!(event, ViewerEvent::Ready(_) | ViewerEvent::Error(_)) || self.tab.is_some();
        match event {
            ViewerEvent::Ready(overview) => self.ready(context, overview),
            ViewerEvent::Step { frame, position } => {
                self.shown.at = (frame.step.number > 0 || frame.time_ms > 0).then_some(position);
                self.frame = Some(frame);
                let link = context.link().clone();
                self.remember = Some(Timeout::new(ADDRESS_DELAY_MS, move || link.send_message(Message::Remember)));
            }
            ViewerEvent::Variants(names) => {
                if let Ok([left, right]) = <[String; 2]>::try_from(names) {
                    self.wanted.compare = Some((left, right));
                }
            }
            ViewerEvent::Play | ViewerEvent::Pause => self.playing = event == ViewerEvent::Play,
            ViewerEvent::Error(failure) => {
                self.refused = Some(failure)
                    .filter(|failure| !failure.problems.is_empty() && self.wanted.files != self.shown.files);
            }
            ViewerEvent::End => {}
        }
        is_news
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
