//! What the viewer's state is told, and what it has the component do.

use std::rc::Rc;

use yarnscope_view::{Failure, Frame, Granularity, Millis, Progress, Subject, View};

use super::{Job, Move, Session};
use crate::{Command, ViewerEvent, ViewerProps};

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
    /// Rests on the step anew, because the reader is acting on it.
    Linger,
    /// Another variant for this side.
    Variant(usize, String),
    /// Moves the scenario's control with this id to a value, or presses it.
    Control(String, u64),
    /// Puts every control back.
    StartOver,
    Guess(usize),
    /// Runs the scenario again, as the reader has changed it.
    Rerun,
    Dismiss,
}

pub enum Message {
    Props(Box<ViewerProps>),
    Intent(Intent),
    /// How far a source is simulated that cannot be shown yet.
    Opening(Progress),
    /// With what went wrong on the way to the first moment, if anything.
    Opened(Session, Box<View>, Option<Failure>),
    Moved(Session),
    Simulated(Session),
    Failed(Failure),
    SimulationFailed(Failure),
    /// What a name turned out to mean.
    Found(Subject),
    /// The time that was asked for, and a preview for each side.
    Previewed(Millis, Vec<Rc<Frame>>),
    Elapsed(Timer),
}

pub enum Effect {
    Emit(ViewerEvent),
    /// In place of the last job of its kind.
    Run(Job),
    /// Starts this timer anew, for so many milliseconds.
    Wait(Timer, u32),
    Cancel(TaskKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    /// What intents wait for: loading or moving.
    Foreground,
    Simulate,
    Preview,
    Timer(Timer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// Playback has rested long enough on a step.
    NextMove,
    /// A step's motion has arrived.
    Arrival,
    /// A drag along the timeline has come to rest.
    DragRest,
}
