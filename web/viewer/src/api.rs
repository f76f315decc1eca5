//! What a host gives a viewer, and hears from it.

use std::cell::RefCell;
use std::rc::Rc;

pub use yarnscope_draw::svg::Theme;
use yarnscope_view::{ComparedScenario, Failure, Figure, Frame, Overview, Request, Source};
use yew::prelude::*;

use crate::session::Session;
use crate::{Client, Connection, Extras, LargeCluster};

/// Opens a new source of frames. A viewer opens one each time that it loads.
pub type Connect = Callback<(), Rc<dyn Connection<Request>>>;

/// Every change applies at once.
#[derive(Clone, PartialEq, Properties)]
pub struct ViewerProps {
    pub connect: Connect,
    /// A story or files. If it fails to load, what was shown stays.
    pub source: Rc<Source>,
    /// Overrides the source's variant.
    #[prop_or_default]
    pub variant: Option<String>,
    /// Two variants, to play side by side.
    #[prop_or_default]
    pub compare: Option<(String, String)>,
    /// Another scenario, to play beside the source. It outranks `compare`.
    #[prop_or_default]
    pub compared: Option<Rc<ComparedScenario>>,
    /// Where to stand: a note's id or an [address](yarnscope_view::address).
    #[prop_or_default]
    pub at: Option<String>,
    /// The stretch to which playing and stepping keep.
    #[prop_or_default]
    pub from: Option<String>,
    #[prop_or_default]
    pub to: Option<String>,
    /// Ignored for a reader who prefers reduced motion.
    #[prop_or_default]
    pub autoplay: bool,
    #[prop_or_default]
    pub looping: bool,
    /// Holds playback while nobody can see it.
    #[prop_or_default]
    pub suspended: bool,
    #[prop_or_default]
    pub compact: bool,
    /// Without it, a large run turns pages, and the program is smaller.
    #[prop_or_default]
    pub large_cluster: Option<LargeCluster>,
    /// Without them, the picture is only to be watched, and the program is smaller.
    #[prop_or_default]
    pub extras: Option<Extras>,
    /// The source is an edit of the one before, so playing and the picture carry on.
    #[prop_or_default]
    pub is_edit: bool,
    #[prop_or_default]
    pub figure: Rc<Figure>,
    /// `None` inherits `color-scheme`.
    #[prop_or_default]
    pub theme: Option<Theme>,
    #[prop_or_default]
    pub handle: Handle,
    #[prop_or_default]
    pub on_event: Callback<ViewerEvent>,
    /// Offers to find a fix for a wait, and is told the application's name.
    #[prop_or_default]
    pub on_fix: Option<Callback<String>>,
}

impl ViewerProps {
    pub fn new(connect: Connect, source: Source) -> Self {
        yew::props!(ViewerProps { connect, source: Rc::new(source) })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Play,
    Pause,
    Step,
    Back,
    /// To a moment, written as for [`ViewerProps::at`].
    Seek(String),
    /// Explains the wait of the application with this name.
    Why(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewerEvent {
    /// A source has loaded. The first `Step` follows.
    Ready(Rc<Overview>),
    /// `position` is its address.
    Step {
        frame: Rc<Frame>,
        position: String,
    },
    /// The reader chose other variants: one, or two in a comparison.
    Variants(Vec<String>),
    Play,
    Pause,
    End,
    Error(Failure),
}

/// Drives a viewer. Commands are carried out in order, and wait for the viewer to be ready.
#[derive(Clone, Default)]
pub struct Handle(Rc<RefCell<HandleState>>);

#[derive(Default)]
struct HandleState {
    viewer: Option<Callback<Command>>,
    early: Vec<Command>,
    session: Option<Session>,
}

impl Handle {
    pub fn send(&self, command: Command) {
        let viewer = self.0.borrow().viewer.clone();
        match viewer {
            Some(viewer) => viewer.emit(command),
            None => self.0.borrow_mut().early.push(command),
        }
    }

    /// The player of what is on screen, in which that is run 0.
    pub fn client(&self) -> Option<Client> {
        self.session().map(|session| session.client)
    }

    /// What is on screen. Moving the copy does not move the viewer.
    pub fn session(&self) -> Option<Session> {
        self.0.borrow().session.clone()
    }

    pub(super) fn connect(&self, viewer: Callback<Command>) {
        let early = self.0.replace(HandleState { viewer: Some(viewer), ..HandleState::default() }).early;
        early.into_iter().for_each(|command| self.send(command));
    }

    pub(super) fn share(&self, session: &Session) {
        self.0.borrow_mut().session = Some(session.clone());
    }

    pub(super) fn disconnect(&self) {
        self.0.take();
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
