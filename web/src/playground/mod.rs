//! The page around the viewer: the gallery, the reader's files, links and pictures.

mod clipboard;
mod dialog;
mod embed;
mod explore;
mod export;
mod files;
mod gallery;
mod header;
mod listeners;
mod share;
mod shareable;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{document, document_element, history, window};
use wasm_bindgen::JsValue;
use yarnscope_explain::view::{Failure, File, Frame, Overview, Source};
use yew::prelude::*;

use crate::client::failure;
use crate::widgets::failure_notice;
use crate::{Command, Handle, Panel, Panels, Theme, Viewer, ViewerEvent};
use embed::Embed;
use explore::Explore;
pub use explore::serve_as_worker;
use files::OpenFiles;
use gallery::Gallery;
use share::Share;
use yarnscope_explain::Link;

const FIRST_STORY: &str = "allocation";
/// Browsers limit how often the address may change.
const ADDRESS_DELAY_MS: u32 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Files,
    Share,
    Embed,
    Explore,
}

pub enum Message {
    /// The address has changed.
    Navigate,
    /// The address is due to follow what is on screen.
    Remember,
    Viewer(ViewerEvent),
    Open(Result<Vec<File>, Failure>),
    Variant(String),
    ToggleCompare,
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
    overview: Option<Rc<Overview>>,
    frame: Option<Rc<Frame>>,
    failure: Option<Failure>,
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
            overview: None,
            frame: None,
            failure: None,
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
        playground.navigate();
        playground
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Navigate => self.navigate(),
            Message::Remember => {
                let untouched = self.first_visit && self.shown.at.is_none();
                if !self.in_gallery && !untouched {
                    let _ = history().replace_state_with_url(
                        &JsValue::NULL,
                        "",
                        Some(&format!("#{}", self.shown.fragment())),
                    );
                }
                return false;
            }
            Message::Viewer(event) => return self.hear(context, event),
            Message::Open(Ok(files)) => {
                // Back then leads to what was open before.
                let _ = history().push_state(&JsValue::NULL, "");
                self.wanted = Link { files, ..Link::default() };
                (self.dialog, self.failure, self.in_gallery, self.first_visit) = (None, None, false, false);
            }
            Message::Open(Err(failure)) => (self.dialog, self.failure) = (None, Some(failure)),
            Message::Variant(name) => {
                self.wanted = Link { variant: Some(name), at: self.wanted.at.take(), ..self.shown.clone() }
            }
            Message::ToggleCompare => {
                let compare =
                    self.overview.as_deref().and_then(pair_to_compare).filter(|_| self.shown.compare.is_none());
                self.wanted = Link { compare, at: self.wanted.at.take(), ..self.shown.clone() };
            }
            Message::ToggleTheme => {
                self.theme = if self.theme == Theme::Dark { Theme::Light } else { Theme::Dark };
                document_element().set_class_name(if self.theme == Theme::Dark { "dark" } else { "light" });
            }
            Message::TogglePlay => self.handle.send(if self.playing { Command::Pause } else { Command::Play }),
            Message::Dialog(dialog) => self.dialog = dialog,
            Message::Dragging(dragging) => return std::mem::replace(&mut self.dragging, dragging) != dragging,
            Message::Dismiss => self.failure = None,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, wanted) = (context.link(), self.wanted.clone());
        let source = Rc::new(Source { story: wanted.story, files: wanted.files, ..Source::default() });
        let on_close = link.callback(|()| Message::Dialog(None));
        html! {
            <div class={classes!("playground", self.dragging.then_some("dragging"))}>
                {self.header(link)}
                <main>
                    <div class="banners">
                        {for self.failure.iter().map(|failure| failure_notice(failure, Some(link.callback(|_| Message::Dismiss))))}
                        if self.first_visit { {header::doors(link)} }
                        {for self.overview.iter().filter(|_| !self.in_gallery).map(|overview| files::remarks(overview))}
                    </div>
                    <div class="screen" hidden={self.in_gallery}>
                        <Viewer {source} variant={wanted.variant} compare={wanted.compare} at={wanted.at} suspended={self.in_gallery}
                            panels={Panels::default().without(Panel::Variants)} handle={self.handle.clone()}
                            on_event={link.callback(Message::Viewer)} />
                    </div>
                    if self.in_gallery { <Gallery /> }
                </main>
                if self.dialog == Some(Dialog::Files) {
                    <OpenFiles open={self.shown.files.clone()} on_open={link.callback(Message::Open)} on_close={&on_close} />
                }
                <Explore link={self.shown.clone()} open={self.dialog == Some(Dialog::Explore)} on_close={&on_close} />
                if self.dialog == Some(Dialog::Embed) {
                    <Embed link={self.shown.clone()} on_close={&on_close} />
                }
                if let (Some(Dialog::Share), Some(frame)) = (self.dialog, &self.frame) {
                    <Share link={self.shown.clone()} frame={frame.clone()} theme={self.theme} handle={self.handle.clone()} {on_close} />
                }
            </div>
        }
    }
}

impl Playground {
    fn navigate(&mut self) {
        (self.remember, self.dialog, self.failure) = (None, None, None);
        let mut link = match Link::parse(&window().location().hash().unwrap_or_default()) {
            Ok(link) => link,
            Err(message) => return self.failure = Some(failure(message)),
        };
        (self.in_gallery, self.first_visit) = (link.gallery, link == Link::default());
        if link.gallery {
            return self.handle.send(Command::Pause);
        }
        if link.files.is_empty() {
            link.story.get_or_insert_with(|| FIRST_STORY.to_owned());
        }
        // With the same source, the viewer would keep its own moment.
        if (&link.story, &link.files, &link.at) == (&self.wanted.story, &self.wanted.files, &self.wanted.at)
            && self.overview.is_some()
        {
            self.handle.send(Command::Seek(link.at.clone().unwrap_or_else(|| "0s/start".to_owned())));
        }
        self.wanted = link;
    }

    fn hear(&mut self, context: &Context<Self>, event: ViewerEvent) -> bool {
        let ready = matches!(event, ViewerEvent::Ready(_));
        match event {
            ViewerEvent::Ready(overview) => {
                document().set_title(&format!("{} · yarnscope", overview.title));
                self.shown = self.wanted.clone();
                self.overview = Some(overview);
            }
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
            ViewerEvent::End | ViewerEvent::Error(_) => {}
        }
        ready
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
