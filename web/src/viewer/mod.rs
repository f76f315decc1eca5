//! The viewer: a scenario's caption, stage, reasons and timeline, with the state of its playback.

mod api;
pub(crate) mod atlas;
mod body;
mod caption;
mod compare;
mod controls;
mod inspector;
mod playback;
mod render;
pub(crate) mod scene;
mod selection;
mod session;
mod size;
mod timeline;
mod tooltip;

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yarnscope_view::{Failure, Granularity, HeatMap, Millis, Progress, Source, Subject, View};
use yew::prelude::*;

pub use api::{Command, Handle, Panel, Panels, Theme, ViewerEvent, ViewerProps};
use atlas::drive::Drive;
use session::{Move, Session, position_of};

use crate::ATLAS;
use crate::client::Task;

/// What the reader or the host wants.
#[derive(Clone)]
pub enum Intent {
    Command(Command),
    Go(Move),
    TogglePlay,
    /// In per cent.
    Speed(u32),
    /// Seconds of the run to each second of playing. `None` plays step by step.
    Pace(Option<u32>),
    /// Stops simulating, or goes on with it.
    Halt(bool),
    StepBy(Granularity),
    /// Asks about something, or stops asking.
    Select(Option<Subject>),
    Show(Box<View>),
    /// Changes a part of the view at once. The frame follows when it can.
    Adjust(Rc<dyn Fn(&mut View)>),
    Refresh,
    /// Another variant for this side.
    Variant(usize, String),
    Dismiss,
}

pub enum Message {
    Intent(Intent),
    /// How far a source is simulated that cannot be shown yet.
    Opening(Progress),
    /// With what went wrong on the way to the first moment, if anything.
    Opened(Session, Option<Failure>),
    Moved(Session),
    Simulated(Session),
    Failed(Failure),
    /// What a name turned out to mean.
    Found(Subject),
    Glimpsed(Millis, Box<HeatMap>),
    /// A drag along the timeline has come to rest.
    Settled,
    Tick,
}

pub struct Viewer {
    session: Option<Session>,
    failure: Option<Failure>,
    /// One for each side.
    variants: Vec<Option<String>>,
    view: View,
    drive: Drive,
    opening: Option<Progress>,
    /// Whether the reader has stopped the simulation. The task that opens a source watches it.
    halted: Rc<Cell<bool>>,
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
    match props.compare.clone().filter(|_| props.compared.is_none()) {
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
            drive: Drive::default(),
            opening: None,
            halted: Rc::default(),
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
        if new.source != old.source || new.compared != old.compared || (&new.from, &new.to) != (&old.from, &old.to) {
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
            Message::Intent(intent) => self.receive(context, intent),
            Message::Opening(progress) => self.opening = Some(progress),
            Message::Opened(session, failure) => self.opened(context, session, failure),
            Message::Moved(mut session) => {
                self.session.iter().for_each(|known| session.learn_from(known));
                self.moving = None;
                self.arrive(context, session);
            }
            Message::Simulated(further) => self.session.iter_mut().for_each(|session| session.learn_from(&further)),
            Message::Failed(failure) => {
                (self.loading, self.moving, self.opening) = (None, None, None);
                self.halted.set(self.simulating.is_none());
                self.drive.arrive();
                self.set_playing(context, false);
                self.fail(context, failure);
            }
            Message::Found(subject) => {
                self.moving = None;
                self.waiting.push_front(Intent::Select(Some(subject)));
            }
            Message::Glimpsed(time, heat) if ATLAS => self.glimpsed(context, time, *heat),
            Message::Settled if ATLAS => self.settled(context),
            Message::Glimpsed(..) | Message::Settled => {}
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
        if let Some(compared) = &props.compared {
            let source =
                Source { files: vec![compared.file.clone()], variant: compared.variant.clone(), ..Source::default() };
            sources.insert(usize::from(!compared.on_left), source);
        }
        (self.moving, self.tick, self.opening, self.halted) = (None, None, None, Rc::default());
        let halted = self.halted.clone();
        self.loading = Some(Task::spawn(async move {
            let watch = |progress| {
                if ATLAS {
                    link.send_message(Message::Opening(progress));
                }
                halted.get()
            };
            let message = match Session::open(sources, [at.clone(), props.from, props.to], watch).await {
                Ok(mut session) => {
                    let first = if halted.get() { Move::End } else { at.map_or(Move::Start, Move::Moment) };
                    let arrived = session.go(first, &View::default(), None).await;
                    session.sides.iter_mut().for_each(|side| side.previous = None);
                    Message::Opened(session, arrived.err())
                }
                Err(failure) => Message::Failed(failure),
            };
            link.send_message(message);
        }));
    }

    fn opened(&mut self, context: &Context<Self>, session: Session, failure: Option<Failure>) {
        (self.loading, self.opening, self.failure, self.view) = (None, None, None, View::default());
        if ATLAS {
            self.drive = Drive::new(&session.sides[0].overview);
        }
        self.simulating = (!self.halted.get()).then(|| simulate_on(context, session.clone()));
        context.props().handle.share(&session.client);
        let on_right = context.props().compared.as_ref().is_some_and(|compared| compared.on_left);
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
        self.drive.arrive();
        if ended && !context.props().looping {
            self.set_playing(context, false);
        }
        self.schedule_tick(context);
    }

    /// Most intents wait their turn. These must not wait for a long seek.
    fn receive(&mut self, context: &Context<Self>, intent: Intent) {
        let mapped = self.session.as_ref().is_some_and(|session| session.sides[0].frame.heat.is_some());
        match intent {
            Intent::Go(Move::Time(time)) => {
                // A jump makes the moves before it pointless, which keeps scrubbing light.
                self.waiting.retain(|waiting| !matches!(waiting, Intent::Go(_)));
                match ATLAS && mapped && self.loading.is_none() {
                    true => self.scrub(context, time),
                    false => self.waiting.push_back(intent),
                }
            }
            Intent::Adjust(change) => {
                change(&mut self.view);
                self.waiting.retain(|waiting| !matches!(waiting, Intent::Refresh));
                self.waiting.push_back(Intent::Refresh);
            }
            Intent::Halt(halted) => {
                self.halted.set(halted);
                self.simulating = self.session.clone().filter(|_| !halted).map(|session| simulate_on(context, session));
            }
            _ => self.waiting.push_back(intent),
        }
    }

    fn serve(&mut self, context: &Context<Self>, intent: Intent) {
        match intent {
            Intent::Command(Command::Play) => self.set_playing(context, true),
            Intent::Command(Command::Pause) => self.set_playing(context, false),
            Intent::Command(Command::Step) => self.serve(context, Intent::Go(Move::Next(self.step_by))),
            Intent::Command(Command::Back) => self.serve(context, Intent::Go(Move::Previous(self.step_by))),
            Intent::Command(Command::Seek(moment)) => self.serve(context, Intent::Go(Move::Moment(moment))),
            Intent::Command(Command::Why(name)) => self.select_by_name(context, name),
            Intent::Go(step) => {
                self.set_playing(context, false);
                self.go(context, step);
            }
            Intent::TogglePlay => self.set_playing(context, !self.playing),
            Intent::Speed(speed) => self.speed = speed,
            Intent::StepBy(step_by) => self.step_by = step_by,
            Intent::Pace(pace) => self.drive.pace = pace,
            Intent::Select(subject) => {
                self.select(subject);
                self.go(context, Move::Stay);
            }
            Intent::Refresh => self.go(context, Move::Stay),
            Intent::Adjust(_) | Intent::Halt(_) => self.receive(context, intent),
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
        // A time-lapse is too quick to read answers by.
        let subject = self.subject().filter(|_| !self.is_lapsing());
        let (view, link) = (self.view.clone(), context.link().clone());
        self.moving = Some(Task::spawn(async move {
            let moved = session.go(step, &view, subject).await;
            link.send_message(moved.map_or_else(Message::Failed, |()| Message::Moved(session)));
        }));
    }
}

/// Simulates what is left of a session's runs, in the background.
fn simulate_on(context: &Context<Viewer>, mut session: Session) -> Task {
    let link = context.link().clone();
    Task::spawn(async move {
        while !session.is_simulated() {
            if let Err(failure) = session.simulate_more().await {
                return link.send_message(Message::Failed(failure));
            }
            link.send_message(Message::Simulated(session.clone()));
        }
    })
}
