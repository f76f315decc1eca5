//! What the viewer does, decided without a browser: a [`Message`] changes the [`State`], and gives [`Effect`]s.

mod lesson;
mod message;
mod playback;
mod scrub;
mod selection;
mod time_lapse;

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

pub use message::{Effect, Intent, Message, TaskKind, Timer};
pub use scrub::{Scrub, time_of};
pub use selection::subject_of;
pub use time_lapse::{PACES, TimeLapse};
use yarnscope_view::{Failure, Granularity, Positions, Progress, Source, View, address};

pub use crate::job::Job;
use crate::session::Opening;
pub use crate::session::{Move, Session};
use crate::{Client, Command, ViewerEvent, ViewerProps};

/// What intents have to wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Idle,
    /// With how far the source is simulated, while it cannot be shown yet.
    Loading(Option<Progress>),
    Moving,
}

/// Why a source is loaded.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Given,
    /// The reader has chosen another.
    Variant,
    /// The reader has moved a control or guessed, so the picture carries on.
    Rerun,
}

pub struct State {
    props: ViewerProps,
    prefers_reduced_motion: bool,
    pub session: Option<Session>,
    pub failure: Option<Failure>,
    /// One for each side.
    variants: Vec<Option<String>>,
    pub controls: Positions,
    pub guessed: Option<usize>,
    /// That of the latest load.
    occasion: Occasion,
    pub view: View,
    pub activity: Activity,
    waiting: VecDeque<Intent>,
    /// Whether simulating has been stopped. The job that opens a source watches it.
    halted: Rc<Cell<bool>>,
    /// A moment to go to once it is simulated.
    pub awaited: Option<String>,
    pub playing: bool,
    /// The step's motion has not arrived yet, so the panels beside the stage still show the step before.
    pub in_motion: bool,
    pub step_by: Granularity,
    /// In per cent.
    pub speed: u32,
    pub time_lapse: TimeLapse,
    pub scrub: Option<Scrub>,
    effects: Vec<Effect>,
}

fn variants_of(props: &ViewerProps) -> Vec<Option<String>> {
    match props.compare.clone().filter(|_| props.compared.is_none()) {
        Some((left, right)) => vec![Some(left), Some(right)],
        None => vec![props.variant.clone().or_else(|| props.source.variant.clone())],
    }
}

impl State {
    pub fn new(props: ViewerProps, prefers_reduced_motion: bool) -> (Self, Vec<Effect>) {
        let mut state = Self {
            variants: variants_of(&props),
            controls: address::controls(props.at.as_deref().unwrap_or_default()),
            guessed: None,
            occasion: Occasion::Given,
            step_by: props.figure.step_by,
            speed: props.figure.speed,
            props,
            prefers_reduced_motion,
            session: None,
            failure: None,
            view: View::default(),
            activity: Activity::Idle,
            waiting: VecDeque::new(),
            halted: Rc::default(),
            awaited: None,
            playing: false,
            in_motion: false,
            time_lapse: TimeLapse::default(),
            scrub: None,
            effects: Vec::new(),
        };
        state.load(state.props.at.clone(), Occasion::Given);
        state.autoplay();
        let effects = std::mem::take(&mut state.effects);
        (state, effects)
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Props(props) => self.change_props(*props),
            Message::Intent(intent) => self.receive(intent),
            Message::Opening(progress) => self.activity = Activity::Loading(Some(progress)),
            Message::Opened(session, view, failure) => self.opened(session, *view, failure),
            Message::Moved(mut session) => {
                self.session.iter().for_each(|known| session.take_overviews_of(known));
                self.arrive(session);
            }
            Message::Simulated(further) => {
                self.session.iter_mut().for_each(|own| own.take_overviews_of(&further));
                if let Some(moment) = self.awaited.take_if(|moment| !further.has_yet_to_reach(moment)) {
                    self.waiting.push_back(Intent::Go(Move::Moment(moment)));
                }
            }
            Message::Failed(failure) => {
                self.activity = Activity::Idle;
                self.end_scrub();
                self.fail(failure);
            }
            Message::SimulationFailed(failure) => {
                self.halted.set(true);
                self.scrub = None;
                self.fail(failure);
            }
            Message::Found(subject) => {
                self.activity = Activity::Idle;
                self.waiting.push_front(Intent::Select(Some(subject)));
            }
            Message::Previewed(time, frames) => self.previewed(time, frames),
            Message::Elapsed(Timer::DragRest) => self.drag_rested(),
            Message::Elapsed(Timer::Arrival) => self.in_motion = false,
            Message::Elapsed(Timer::NextMove) => self.play_on(),
        }
        while self.activity == Activity::Idle
            && let Some(intent) = self.waiting.pop_front()
        {
            self.serve(intent);
        }
        std::mem::take(&mut self.effects)
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.activity, Activity::Loading(_))
    }

    pub fn is_halted(&self) -> bool {
        self.halted.get()
    }

    fn emit(&mut self, event: ViewerEvent) {
        self.effects.push(Effect::Emit(event));
    }

    fn change_props(&mut self, new: ViewerProps) {
        let old = std::mem::replace(&mut self.props, new.clone());
        let variants = variants_of(&new);
        if new.figure != old.figure {
            (self.speed, self.step_by) = (new.figure.speed, new.figure.step_by);
        }
        if (&new.source, &new.compared, &new.from, &new.to) != (&old.source, &old.compared, &old.from, &old.to) {
            (self.variants, self.controls) = (variants, address::controls(new.at.as_deref().unwrap_or_default()));
            self.guessed.take_if(|_| !new.is_edit);
            self.set_playing(self.playing && new.is_edit);
            self.load(new.at, Occasion::Given);
        } else if variants != variants_of(&old) && variants != self.variants {
            self.variants = variants;
            self.load(if new.at == old.at { self.current_time() } else { new.at }, Occasion::Variant);
        } else if new.figure != old.figure {
            self.load(self.current_time().or(new.at), Occasion::Given);
        } else if new.at != old.at {
            self.receive(Intent::Go(new.at.map_or(Move::Start, Move::Moment)));
        }
        if new.source != old.source || new.autoplay != old.autoplay {
            self.autoplay();
        }
        if new.suspended != old.suspended {
            self.schedule_next_move();
        }
    }

    fn current_time(&self) -> Option<String> {
        let session = self.session.as_ref().filter(|session| session.sides[0].frame.step.number > 0)?;
        Some(format!("{}ms", session.time()))
    }

    fn autoplay(&mut self) {
        if self.props.autoplay && !self.prefers_reduced_motion {
            self.waiting.push_back(Intent::Command(Command::Play));
        }
    }

    fn load(&mut self, at: Option<String>, occasion: Occasion) {
        let props = &self.props;
        let source = |variant: &Option<String>| Source {
            variant: variant.clone(),
            controls: self.controls.clone(),
            ..Source::clone(&props.source)
        };
        let mut sources: Vec<_> = self.variants.iter().map(source).collect();
        if let Some(compared) = &props.compared {
            let (files, variant) = (vec![compared.file.clone()], compared.variant.clone());
            sources.insert(usize::from(!compared.on_left), Source { files, variant, ..Source::default() });
        }
        (self.activity, self.halted, self.scrub) = (Activity::Loading(None), Rc::default(), None);
        self.awaited = None;
        // Starting a source takes longer than simulating a small run again.
        let kept = self
            .session
            .as_ref()
            .filter(|session| (props.is_edit || occasion == Occasion::Rerun) && !session.sides[0].overview.large);
        let client = kept.map_or_else(|| Client::new(props.connect.emit(())), |session| session.client.clone());
        let opening = Box::new(Opening {
            sources,
            moments: [at, props.from.clone(), props.to.clone()],
            figure: props.figure.clone(),
            is_edit: kept.is_some() && occasion == Occasion::Given,
            is_changed: occasion != Occasion::Given,
            hides_future: self.hides_future(),
        });
        let (is_paged, halted) = (props.large_cluster.is_none(), self.halted.clone());
        self.occasion = occasion;
        self.effects.push(Effect::Cancel(TaskKind::Timer(Timer::NextMove)));
        self.effects.extend(kept.map(|_| Effect::Cancel(TaskKind::Simulate)));
        self.effects.push(Effect::Run(Job::Open { client, is_paged, opening, halted }));
    }

    fn opened(&mut self, mut session: Session, view: View, failure: Option<Failure>) {
        (self.failure, self.view) = (None, view);
        let (is_rerun, is_edit) = (self.occasion == Occasion::Rerun, self.props.is_edit);
        self.session.iter().filter(|_| is_edit || is_rerun).for_each(|old| session.follow(old, !is_rerun));
        self.time_lapse = TimeLapse::new(&session.sides[0].overview);
        let is_on_right = self.props.compared.as_ref().is_some_and(|compared| compared.on_left);
        let own = session.sides.get(usize::from(is_on_right)).unwrap_or(&session.sides[0]);
        self.emit(ViewerEvent::Ready(own.overview.clone()));
        self.arrive(session);
        self.effects.push(Effect::Cancel(TaskKind::Simulate));
        self.halt(self.is_halted());
        failure.into_iter().for_each(|failure| self.report(failure));
    }

    fn halt(&mut self, halted: bool) {
        self.halted.set(halted);
        self.awaited.take_if(|_| halted);
        let session = self.session.clone().filter(|_| !halted);
        self.effects.extend(session.map(|session| Effect::Run(Job::Simulate(session, self.halted.clone()))));
    }

    fn fail(&mut self, failure: Failure) {
        self.set_playing(false);
        self.report(failure);
    }

    fn report(&mut self, failure: Failure) {
        self.emit(ViewerEvent::Error(failure.clone()));
        self.failure = Some(failure);
    }

    fn arrive(&mut self, session: Session) {
        let leading =
            session.sides.iter().rev().max_by_key(|side| side.frame.step.time_ms).unwrap_or(&session.sides[0]);
        self.emit(ViewerEvent::Step {
            frame: leading.frame.clone(),
            position: session.address(&self.view, &self.controls),
        });
        self.await_arrival(&session.sides[0]);
        let ended = session.is_at_end();
        if ended && !self.session.as_ref().is_some_and(Session::is_at_end) {
            self.emit(ViewerEvent::End);
        }
        (self.session, self.activity) = (Some(session), Activity::Idle);
        self.end_scrub();
        if ended && !self.props.looping {
            self.set_playing(false);
        }
        self.schedule_next_move();
    }

    /// Most intents wait their turn. These must not wait for a long seek.
    fn receive(&mut self, intent: Intent) {
        match intent {
            Intent::Go(Move::Time(time)) => {
                // A jump makes the moves before it pointless, which keeps scrubbing light.
                self.waiting.retain(|waiting| !matches!(waiting, Intent::Go(_)));
                match self.has_previews() && !self.is_loading() {
                    true => self.drag_to(time),
                    false => self.waiting.push_back(intent),
                }
            }
            Intent::Adjust(change) => {
                change(&mut self.view);
                self.ask_for_preview();
                self.waiting.retain(|waiting| !matches!(waiting, Intent::Refresh));
                self.waiting.push_back(Intent::Refresh);
            }
            Intent::Halt(halted) => self.halt(halted),
            Intent::Control(id, position) => self.move_control(&id, position),
            Intent::Guess(option) => self.guess(option),
            Intent::Linger => self.schedule_next_move(),
            _ => self.waiting.push_back(intent),
        }
    }

    fn serve(&mut self, intent: Intent) {
        match intent {
            Intent::Command(Command::Play) => self.set_playing(true),
            Intent::Command(Command::Pause) => self.set_playing(false),
            Intent::Command(Command::Step) => self.serve(Intent::Go(Move::Next(self.step_by))),
            Intent::Command(Command::Back) => self.serve(Intent::Go(Move::Previous(self.step_by))),
            Intent::Command(Command::Seek(moment)) => self.serve(Intent::Go(Move::Moment(moment))),
            Intent::Command(Command::Why(name)) => self.select_by_name(name),
            Intent::Go(Move::Moment(at)) if ![&[][..], &self.controls].contains(&&*address::controls(&at)) => {
                self.controls = address::controls(&at);
                self.load(Some(at), Occasion::Rerun);
            }
            Intent::Go(Move::Moment(at)) if self.session.as_ref().is_some_and(|own| own.has_yet_to_reach(&at)) => {
                self.set_playing(false);
                if self.is_halted() {
                    self.halt(false);
                }
                self.awaited = Some(at);
            }
            Intent::Go(to) => {
                if let Move::Moment(at) = &to {
                    address::choose(at, &mut self.view);
                }
                self.set_playing(false);
                self.preview_while_going(&to);
                self.go(to);
            }
            Intent::TogglePlay => self.set_playing(!self.playing),
            Intent::Speed(speed) => self.speed = speed,
            Intent::StepBy(step_by) => self.step_by = step_by,
            Intent::Pace(pace) => self.time_lapse.pace = pace,
            Intent::Select(subject) => self.select(subject),
            Intent::Refresh => self.go(Move::Stay),
            Intent::Adjust(_) | Intent::Halt(_) | Intent::Linger | Intent::Control(..) | Intent::Guess(_) => {
                self.receive(intent)
            }
            Intent::Rerun => self.load(self.current_time(), Occasion::Rerun),
            Intent::StartOver => {
                self.controls.clear();
                self.load(None, Occasion::Rerun);
            }
            Intent::Show(view) => {
                self.view = *view;
                self.go(Move::Stay);
            }
            Intent::Variant(side, name) => {
                let Some(variant) = self.variants.get_mut(side).filter(|_| !name.is_empty()) else { return };
                *variant = Some(name);
                self.emit(ViewerEvent::Variants(self.variants.iter().flatten().cloned().collect()));
                self.load(self.current_time(), Occasion::Variant);
            }
            Intent::Dismiss => self.failure = None,
        }
    }

    fn go(&mut self, to: Move) {
        let Some(session) = self.session.clone() else { return };
        // A time-lapse is too quick to read answers by.
        let subject = subject_of(&self.view).filter(|_| !self.in_time_lapse());
        self.activity = Activity::Moving;
        // A reader who has gone elsewhere is left there.
        self.awaited.take_if(|_| to != Move::Stay);
        self.effects.push(Effect::Run(Job::Move { session, to, view: Box::new(self.view.clone()), subject }));
    }
}
