//! The page's component: carries out what [`State`] decides, and draws it.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{document, document_element, history, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlElement;
use yarnscope_view::{Figure, Link, Panel, Source};
use yarnscope_viewer::widgets::failure_notice;
use yarnscope_viewer::{Command, Connect, Extras, Handle, LargeCluster, Tasks, Theme, Viewer, ViewerEvent};
use yew::html::Scope;
use yew::prelude::*;

use crate::compared::ChooseCompared;
use crate::embed::Embed;
use crate::explore::Explore;
use crate::files::{self, OpenFiles};
use crate::gallery::Gallery;
use crate::mend::Mend;
use crate::services::{WorkbenchClient, connect_to_player};
use crate::share::Share;
use crate::state::{Act, Address, Dialog, Effect, Message, Screen, State, TaskKind, Work};
use crate::workbench::{Tools, Workbench};
use crate::{header, listeners, log, storage};

/// What reaches the page: a message for its state, or what only the browser cares about.
pub enum Input {
    State(Message),
    AddressChanged,
    ToggleTheme,
    Dragging(bool),
}

impl From<Message> for Input {
    fn from(message: Message) -> Self {
        Self::State(message)
    }
}

pub struct Playground {
    pub state: State,
    tasks: Tasks<TaskKind>,
    workbench: WorkbenchClient,
    handle: Handle,
    after_render: Vec<Command>,
    /// The address's fragment, as it was last read or written.
    fragment: String,
    theme: Theme,
    dragging: bool,
    /// Made once, so that components which are given them see no change.
    pub on_act: Callback<Act>,
    on_fix: Callback<String>,
    connect: Connect,
    extras: Extras,
    _listeners: Vec<EventListener>,
}

impl Component for Playground {
    type Message = Input;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (link, handle) = (context.link(), Handle::default());
        let dark = matches!(window().match_media("(prefers-color-scheme: dark)"), Ok(Some(query)) if query.matches());
        let mut page = Self {
            state: State::new(js_sys::Date::now().to_string() + &js_sys::Math::random().to_string()),
            tasks: Tasks::default(),
            workbench: WorkbenchClient::default(),
            after_render: Vec::new(),
            fragment: String::new(),
            theme: if dark { Theme::Dark } else { Theme::Light },
            dragging: false,
            on_act: link.callback(Message::Act),
            on_fix: link.callback(|app| Message::Act(Act::Fix(app))),
            extras: Extras::new(link.callback(|intervention| Message::Act(Act::Intervene(intervention)))),
            connect: Callback::from(|()| connect_to_player()),
            _listeners: listeners::listen(&link.callback(|input: Input| input), &handle),
            handle,
        };
        storage::theme().iter().for_each(|name| page.set_theme(name));
        Component::update(&mut page, context, Input::AddressChanged);
        page
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let message = match input {
            Input::State(message) => message,
            Input::AddressChanged => Message::Navigate(Box::new(self.read_address())),
            Input::ToggleTheme => {
                let name = if self.theme == Theme::Dark { "light" } else { "dark" };
                self.set_theme(name);
                storage::keep_theme(name);
                return true;
            }
            Input::Dragging(dragging) => return std::mem::replace(&mut self.dragging, dragging) != dragging,
        };
        let changes_the_page = match &message {
            Message::AddressDue => false,
            Message::Viewer(ViewerEvent::Ready(_) | ViewerEvent::Error(_)) => true,
            // The workbench follows the clock.
            Message::Viewer(_) => self.state.panel.tab.is_some(),
            _ => true,
        };
        self.state.update(message).into_iter().for_each(|effect| self.carry_out(context.link(), effect));
        changes_the_page
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, state) = (context.link(), &self.state);
        let (wanted, in_gallery) = (state.wanted.clone(), state.gallery().is_some());
        let source = Rc::new(Source { story: wanted.story, files: wanted.files, ..Source::default() });
        let is_log = state.shows_log();
        // The header has the variants.
        let figure =
            Rc::new(Figure { panels: Figure::default().panels.without(&[Panel::Variants]), ..Figure::default() });
        // The workbench, when it is open, says this itself.
        let refusal = state.work.refusal.as_ref().filter(|_| state.panel.tab.is_none());
        html! {
            <div class={classes!("playground", self.dragging.then_some("dragging"))}>
                {self.header(link)}
                <main>
                    <div class="banners">
                        {for state.notices.failure.iter().chain(&state.notices.not_kept).chain(refusal).map(|failure| failure_notice(failure, Some(link.callback(|_| Message::Dismiss))))}
                        if state.notices.refused.is_some() && !in_gallery {
                            <div class="actions">
                                <button type="button" class="button primary" onclick={link.callback(|_| Message::Dialog(Some(Dialog::Mend)))}>{"Mend the files here"}</button>
                            </div>
                        }
                        {for state.notices.passed_over.iter().filter(|_| !in_gallery).map(|sentence| html! { <p class="sum passed-over">{sentence}</p> })}
                        if state.screen == Screen::Welcome { {header::saved_work()} }
                        {for state.notices.reading.filter(|_| state.dialog.is_none()).map(log::progress)}
                        {for state.run.overview.iter().filter(|_| !in_gallery).map(|overview| match is_log {
                            true => log::findings(overview, &self.handle),
                            false => files::remarks(overview, &self.on_act),
                        })}
                    </div>
                    <div class="screen" hidden={in_gallery}>
                        <Viewer connect={&self.connect} extras={self.extras.clone()} is_edit={state.is_edit()} autoplay={state.plays_at_once()} large_cluster={LargeCluster::default()} {source} variant={wanted.variant} compare={wanted.compare} at={wanted.at} suspended={in_gallery}
                            {figure} handle={self.handle.clone()}
                            compared={wanted.compared.map(Rc::new)} on_fix={(!is_log).then(|| self.on_fix.clone())} on_event={link.callback(Message::Viewer)} />
                        // Apart, because Yew would make the viewer anew when a keyed sibling comes or goes.
                        <div class="beside">{self.workbench_panel().unwrap_or_default()}</div>
                    </div>
                    {for state.gallery().map(|shown| html! { <Gallery {shown} /> })}
                </main>
                {self.modal(link).unwrap_or_default()}
                <Explore link={state.shown.clone()} overview={state.run.overview.clone()} open={state.dialog == Some(Dialog::Explore)} on_close={link.callback(|()| Message::Dialog(None))} />
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.after_render.drain(..).for_each(|command| self.handle.send(command));
    }
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

impl Playground {
    fn carry_out(&mut self, link: &Scope<Self>, effect: Effect) {
        match effect {
            Effect::Command(command) => self.handle.send(command),
            Effect::CommandAfterRender(command) => self.after_render.push(command),
            Effect::Run(job) => {
                let (link, workbench, viewer) = (link.clone(), self.workbench.clone(), self.handle.clone());
                self.tasks.start(job.kind(), async move {
                    job.run(workbench, viewer).await.into_iter().for_each(|message| link.send_message(message));
                });
            }
            Effect::Cancel(kind) => self.tasks.cancel(&kind),
            Effect::SetTitle(title) => document().set_title(&title),
            Effect::PushHistory => _ = history().push_state(&JsValue::NULL, ""),
            // Otherwise the reader has gone elsewhere, and the event that says so is on its way.
            Effect::WriteAddress(shown, id) if self.fragment == fragment() => {
                let (id, address) = (id.map_or(JsValue::NULL, JsValue::from), format!("#{}", shown.fragment()));
                _ = history().replace_state_with_url(&id, "", Some(&address));
                self.fragment = fragment();
            }
            Effect::WriteAddress(..) => {}
            Effect::Store(id, saved, kept) => link.send_message(Message::Stored(kept, storage::keep_work(&id, &saved))),
            Effect::KeepSolved(story) => storage::keep_solved(&story),
            Effect::Forget => storage::forget_work(),
            Effect::FocusEditButton => {
                _ = document().get_element_by_id("edit").map(|button| button.unchecked_into::<HtmlElement>().focus());
            }
        }
    }

    fn read_address(&mut self) -> Address {
        self.fragment = fragment();
        let (link, id) = (Link::parse(&self.fragment), history().state().ok().and_then(|state| state.as_string()));
        let has_work = id.is_some() || link.as_ref().is_ok_and(|link| link.saved);
        Address { link, saved: has_work.then(|| storage::kept_work(id.as_deref())).flatten() }
    }

    fn set_theme(&mut self, name: &str) {
        self.theme = if name == "dark" { Theme::Dark } else { Theme::Light };
        document_element().set_class_name(name);
    }

    fn workbench_panel(&self) -> Option<Html> {
        let state = &self.state;
        let (frame, overview) =
            state.run.frame.clone().zip(state.run.overview.clone()).filter(|_| state.panel.was_opened)?;
        let Work { id, opened_files, refusal, refusals, kept, .. } = &state.work;
        let tools = Tools {
            draft: state.draft()?.into(),
            opened_files: opened_files.clone(),
            workbench: self.workbench.clone(),
            handle: self.handle.clone(),
            run: state.own_run(),
            act: self.on_act.clone(),
        };
        Some(html! {
            <Workbench key={id.as_str()} {tools} tab={state.panel.tab} {frame} {overview} refusal={refusal.clone()} {refusals} kept={*kept}
                to_fix={state.panel.to_fix.clone()} />
        })
    }

    fn modal(&self, link: &Scope<Self>) -> Option<Html> {
        let state = &self.state;
        let (on_close, workbench) = (link.callback(|()| Message::Dialog(None)), self.workbench.clone());
        Some(match state.dialog? {
            Dialog::Files => {
                html! { <OpenFiles open={state.shown.files.clone()} reading={state.notices.reading} send={link.callback(|message: Message| message)} {on_close} /> }
            }
            Dialog::Embed => {
                html! { <Embed {workbench} link={state.shown.clone()} {on_close} /> }
            }
            Dialog::Share => html! {
                <Share {workbench} link={state.shown.clone()} theme={self.theme} handle={self.handle.clone()} {on_close} />
            },
            Dialog::Compare => html! {
                <ChooseCompared {workbench} draft={state.draft()?} opened_files={state.work.opened_files.clone()} {on_close}
                    on_variants={state.has_variants().then(|| link.callback(|_| Message::CompareVariants))}
                    on_choose={self.on_act.reform(|compared| Act::Compare(Some(compared)))} />
            },
            Dialog::Mend => html! {
                <Mend files={state.wanted.files.clone()} failure={state.notices.refused.clone()?} on_run={link.callback(Message::Mended)} {on_close} />
            },
            Dialog::Explore => return None,
        })
    }
}
