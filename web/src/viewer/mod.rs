//! The viewer: a scenario's caption, stage, reasons and timeline, with the state of its playback.

mod api;
mod body;
mod caption;
mod compare;
mod controls;
mod inspector;
mod render;
pub(crate) mod scene;
mod session;
mod size;
mod timeline;
mod tooltip;

use std::collections::VecDeque;

use gloo::timers::callback::Timeout;
use yarnscope_explain::layout;
use yarnscope_explain::view::{Failure, Granularity, Source, Subject, View};
use yew::prelude::*;

pub use api::{Command, Handle, Panel, Panels, Theme, ViewerEvent, ViewerProps};
use session::{Direction, Move, Session, position_of};

use crate::client::{Task, failure};

/// How long playback rests on each second of a countdown.
const COUNTDOWN_MS: u32 = 320;

/// What the reader or the host wants.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Command(Command),
    Go(Move),
    TogglePlay,
    /// In per cent.
    Speed(u32),
    StepBy(Granularity),
    /// Asks about an application or a container, or stops asking.
    Select(Option<Subject>),
    Show(Box<View>),
    /// Another variant for this side.
    Variant(usize, String),
    Dismiss,
}

pub enum Message {
    Intent(Intent),
    /// With what went wrong on the way to the first moment, if anything.
    Opened(Session, Option<Failure>),
    Moved(Session),
    Simulated(Session),
    Failed(Failure),
    Tick,
}

pub struct Viewer {
    session: Option<Session>,
    failure: Option<Failure>,
    /// One for each side.
    variants: Vec<Option<String>>,
    view: View,
    subject: Option<Subject>,
    step_by: Granularity,
    speed: u32,
    playing: bool,
    /// What has to wait until `loading` and `moving` are done.
    waiting: VecDeque<Intent>,
    loading: Option<Task>,
    moving: Option<Task>,
    simulating: Option<Task>,
    tick: Option<Timeout>,
    root: NodeRef,
    tooltip: NodeRef,
    /// Made once, so that components which are given it see no change.
    act: Callback<Intent>,
}

fn variants_of(props: &ViewerProps) -> Vec<Option<String>> {
    match props.compare.clone().filter(|_| props.rival.is_none()) {
        Some((left, right)) => vec![Some(left), Some(right)],
        None => vec![props.variant.clone().or_else(|| props.source.variant.clone())],
    }
}

impl Component for Viewer {
    type Message = Message;
    type Properties = ViewerProps;

    fn create(context: &Context<Self>) -> Self {
        let mut viewer = Self {
            session: None,
            failure: None,
            variants: variants_of(context.props()),
            view: View::default(),
            subject: None,
            step_by: Granularity::Message,
            speed: 100,
            playing: false,
            waiting: VecDeque::new(),
            loading: None,
            moving: None,
            simulating: None,
            tick: None,
            root: NodeRef::default(),
            tooltip: NodeRef::default(),
            act: context.link().callback(Message::Intent),
        };
        viewer.load(context, context.props().at.clone());
        viewer.autoplay(context);
        context.props().handle.connect(viewer.act.reform(Intent::Command));
        viewer
    }

    fn changed(&mut self, context: &Context<Self>, old: &ViewerProps) -> bool {
        let new = context.props();
        if new.handle != old.handle {
            old.handle.disconnect();
            new.handle.connect(self.act.reform(Intent::Command));
            self.session.iter().for_each(|session| new.handle.share(&session.client));
        }
        let other_variants = variants_of(new) != variants_of(old) && variants_of(new) != self.variants;
        if new.source != old.source || new.rival != old.rival || (&new.from, &new.to) != (&old.from, &old.to) {
            self.variants = variants_of(new);
            self.set_playing(context, false);
            self.load(context, new.at.clone());
        } else if other_variants {
            self.variants = variants_of(new);
            self.load(context, if new.at == old.at { self.current_time() } else { new.at.clone() });
        } else if new.at != old.at {
            self.act.emit(Intent::Go(new.at.clone().map_or(Move::Start, Move::Moment)));
        }
        if new.source != old.source || new.autoplay != old.autoplay {
            self.autoplay(context);
        }
        if new.suspended != old.suspended {
            self.schedule_tick(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Intent(intent) => {
                // A jump makes the moves before it pointless, which keeps scrubbing light.
                if matches!(intent, Intent::Go(Move::Time(_))) {
                    self.waiting.retain(|waiting| !matches!(waiting, Intent::Go(_)));
                }
                self.waiting.push_back(intent);
            }
            Message::Opened(session, failure) => self.opened(context, session, failure),
            Message::Moved(mut session) => {
                self.session.iter().for_each(|known| session.learn_from(known));
                self.moving = None;
                self.arrive(context, session);
            }
            Message::Simulated(further) => self.session.iter_mut().for_each(|session| session.learn_from(&further)),
            Message::Failed(failure) => {
                (self.loading, self.moving) = (None, None);
                self.set_playing(context, false);
                self.fail(context, failure);
            }
            Message::Tick => self.play_on(context),
        }
        while self.loading.is_none() && self.moving.is_none() {
            let Some(intent) = self.waiting.pop_front() else { break };
            self.serve(context, intent);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.render(context.props())
    }

    fn destroy(&mut self, context: &Context<Self>) {
        context.props().handle.disconnect();
    }
}

impl Viewer {
    fn current_time(&self) -> Option<String> {
        let session = self.session.as_ref().filter(|session| session.sides[0].frame.step.number > 0)?;
        Some(format!("{}ms", session.time()))
    }

    fn autoplay(&mut self, context: &Context<Self>) {
        if context.props().autoplay && !scene::prefers_reduced_motion() {
            self.waiting.push_back(Intent::Command(Command::Play));
            context.link().send_message(Message::Tick);
        }
    }

    fn load(&mut self, context: &Context<Self>, at: Option<String>) {
        let (props, link) = (context.props().clone(), context.link().clone());
        let source = |variant: &Option<String>| Source { variant: variant.clone(), ..Source::clone(&props.source) };
        let mut sources: Vec<_> = self.variants.iter().map(source).collect();
        if let Some(rival) = &props.rival {
            let source =
                Source { files: vec![rival.file.clone()], variant: rival.variant.clone(), ..Source::default() };
            sources.insert(usize::from(!rival.on_left), source);
        }
        (self.moving, self.tick) = (None, None);
        self.loading = Some(Task::spawn(async move {
            let message = match Session::open(sources, [at.clone(), props.from, props.to]).await {
                Ok(mut session) => {
                    let arrived = session.go(at.map_or(Move::Start, Move::Moment), &View::default(), None).await;
                    session.sides.iter_mut().for_each(|side| side.previous = None);
                    Message::Opened(session, arrived.err())
                }
                Err(failure) => Message::Failed(failure),
            };
            link.send_message(message);
        }));
    }

    fn opened(&mut self, context: &Context<Self>, session: Session, failure: Option<Failure>) {
        (self.loading, self.failure, self.subject, self.view) = (None, None, None, View::default());
        let (mut further, link) = (session.clone(), context.link().clone());
        self.simulating = Some(Task::spawn(async move {
            while !further.is_simulated() {
                if let Err(failure) = further.simulate_more().await {
                    return link.send_message(Message::Failed(failure));
                }
                link.send_message(Message::Simulated(further.clone()));
            }
        }));
        context.props().handle.share(&session.client);
        let on_right = context.props().rival.as_ref().is_some_and(|rival| rival.on_left);
        let own = session.sides.get(usize::from(on_right)).unwrap_or(&session.sides[0]);
        context.props().on_event.emit(ViewerEvent::Ready(own.overview.clone()));
        self.arrive(context, session);
        failure.into_iter().for_each(|failure| self.fail(context, failure));
    }

    fn fail(&mut self, context: &Context<Self>, failure: Failure) {
        context.props().on_event.emit(ViewerEvent::Error(failure.clone()));
        self.failure = Some(failure);
    }

    fn arrive(&mut self, context: &Context<Self>, session: Session) {
        let on_event = &context.props().on_event;
        let leading =
            session.sides.iter().rev().max_by_key(|side| side.frame.step.time_ms).unwrap_or(&session.sides[0]);
        on_event.emit(ViewerEvent::Step { frame: leading.frame.clone(), position: position_of(&leading.frame) });
        let ended = session.is_at_end();
        if ended && !self.session.as_ref().is_some_and(Session::is_at_end) {
            on_event.emit(ViewerEvent::End);
        }
        self.session = Some(session);
        if ended && !context.props().looping {
            self.set_playing(context, false);
        }
        self.schedule_tick(context);
    }

    fn serve(&mut self, context: &Context<Self>, intent: Intent) {
        match intent {
            Intent::Command(Command::Play) => self.set_playing(context, true),
            Intent::Command(Command::Pause) => self.set_playing(context, false),
            Intent::Command(Command::Step) => self.serve(context, Intent::Go(Move::Next(self.step_by))),
            Intent::Command(Command::Back) => self.serve(context, Intent::Go(Move::Previous(self.step_by))),
            Intent::Command(Command::Seek(moment)) => self.serve(context, Intent::Go(Move::Moment(moment))),
            Intent::Command(Command::Why(name)) => {
                let mut apps = self.session.iter().flat_map(|session| &session.sides[0].overview.spans);
                match apps.find(|span| span.name == name).map(|span| span.app) {
                    Some(app) => self.serve(context, Intent::Select(Some(Subject::App(app)))),
                    None => self.fail(context, failure(format!("No application named `{name}` is on the timeline."))),
                }
            }
            Intent::Go(step) => {
                self.set_playing(context, false);
                self.go(context, step);
            }
            Intent::TogglePlay => self.set_playing(context, !self.playing),
            Intent::Speed(speed) => self.speed = speed,
            Intent::StepBy(step_by) => self.step_by = step_by,
            Intent::Select(subject) => {
                (self.view.selected, self.view.container) = match &subject {
                    Some(Subject::App(app)) => (Some(*app), None),
                    Some(Subject::Container(id)) => (self.view.follow, Some(id.clone())),
                    _ => (self.view.follow, None),
                };
                self.subject = subject;
                self.go(context, Move::Stay);
            }
            Intent::Show(view) => {
                self.view = *view;
                self.go(context, Move::Stay);
            }
            Intent::Variant(side, name) => {
                let Some(variant) = self.variants.get_mut(side).filter(|_| !name.is_empty()) else { return };
                *variant = Some(name);
                context.props().on_event.emit(ViewerEvent::Variants(self.variants.iter().flatten().cloned().collect()));
                self.load(context, self.current_time());
            }
            Intent::Dismiss => self.failure = None,
        }
    }

    fn go(&mut self, context: &Context<Self>, step: Move) {
        let Some(mut session) = self.session.clone() else { return };
        let (view, subject, link) = (self.view.clone(), self.subject.clone(), context.link().clone());
        self.moving = Some(Task::spawn(async move {
            let moved = session.go(step, &view, subject).await;
            link.send_message(moved.map_or_else(Message::Failed, |()| Message::Moved(session)));
        }));
    }

    fn set_playing(&mut self, context: &Context<Self>, playing: bool) {
        if self.playing != playing && self.session.is_some() {
            (self.playing, self.tick) = (playing, None);
            context.props().on_event.emit(if playing { ViewerEvent::Play } else { ViewerEvent::Pause });
            if playing && context.props().autoplay {
                self.schedule_tick(context);
            } else {
                self.play_on(context);
            }
        }
    }

    fn play_on(&mut self, context: &Context<Self>) {
        if self.playing && !context.props().suspended && self.moving.is_none() && self.loading.is_none() {
            let at_end = self.session.as_ref().is_some_and(Session::is_at_end);
            self.go(context, if at_end { Move::Start } else { Move::Play(self.step_by) });
        }
    }

    /// Plays on once the motion is over and the caption can have been read.
    fn schedule_tick(&mut self, context: &Context<Self>) {
        let rest = |side: &session::Side| match &side.previous {
            Some((previous, _)) if previous.step.number == side.frame.step.number => COUNTDOWN_MS,
            Some((_, Direction::Forwards)) => layout::motion_ms(&side.frame) + layout::reading_ms(&side.frame.step),
            _ => layout::reading_ms(&side.frame.step),
        };
        let rest = self.session.iter().flat_map(|session| &session.sides).map(rest).max();
        let link = context.link().clone();
        self.tick = rest
            .filter(|_| self.playing && !context.props().suspended)
            .map(|rest| Timeout::new(rest * 100 / self.speed, move || link.send_message(Message::Tick)));
    }
}
