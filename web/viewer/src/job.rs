//! What the viewer has its source of frames do. Each job ends in a message.

use std::cell::Cell;
use std::rc::Rc;

use yarnscope_view::request::{Ask, GetPreview};
use yarnscope_view::{Failure, Millis, Subject, View};

use crate::Client;
use crate::session::{Move, Opening, Session, exact_position};
use crate::state::{Message, TaskKind, subject_of};

pub enum Job {
    /// Once `halted` is set, what is simulated by then is shown.
    Open {
        client: Client,
        is_paged: bool,
        opening: Box<Opening>,
        halted: Rc<Cell<bool>>,
    },
    Move {
        session: Session,
        to: Move,
        view: Box<View>,
        subject: Option<Subject>,
    },
    /// Finds what a name means.
    Find {
        session: Session,
        name: String,
    },
    /// Simulates what is left of the runs. Once the flag is set, it tells how far it has come, and ends.
    Simulate(Session, Rc<Cell<bool>>),
    Preview(Session, Millis, Box<View>),
}

impl Job {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Open { .. } | Self::Move { .. } | Self::Find { .. } => TaskKind::Foreground,
            Self::Simulate(..) => TaskKind::Simulate,
            Self::Preview(..) => TaskKind::Preview,
        }
    }

    pub async fn run(self, send: &dyn Fn(Message)) {
        let is_foreground = self.kind() == TaskKind::Foreground;
        match self.try_run(send).await {
            Ok(()) => {}
            Err(failure) if is_foreground => send(Message::Failed(failure)),
            Err(failure) => send(Message::SimulationFailed(failure)),
        }
    }

    async fn try_run(self, send: &dyn Fn(Message)) -> Result<(), Failure> {
        match self {
            Self::Open { client, is_paged, opening, halted } => {
                let at = opening.moments[0].clone();
                let watch = |progress| {
                    send(Message::Opening(progress));
                    halted.get()
                };
                let mut session = Session::open(client, *opening, watch).await?;
                let view = session.starting_view(is_paged, at.as_deref());
                let first = if halted.get() { Move::End } else { at.map_or(Move::Start, Move::Moment) };
                let arrived = session.go(first, &view, subject_of(&view)).await;
                session.sides.iter_mut().for_each(|side| side.previous = None);
                send(Message::Opened(session, Box::new(view), arrived.err()));
            }
            Self::Move { mut session, to, view, subject } => {
                session.go(to, &view, subject).await?;
                send(Message::Moved(session));
            }
            Self::Find { session, name } => {
                let ask = Ask { run: 0, at: exact_position(&session.sides[0].frame), subject: Subject::Named(name) };
                send(Message::Found(session.client.call(ask).await?.subject));
            }
            Self::Simulate(mut session, halted) => {
                while !session.is_simulated() && !halted.get() {
                    session.simulate_more(&halted).await?;
                    send(Message::Simulated(session.clone()));
                }
            }
            Self::Preview(session, time, view) => {
                let mut frames = Vec::new();
                for run in 0..session.sides.len() as u8 {
                    frames
                        .push(session.client.call_at_once(GetPreview { run, time, view: *view.clone() }).await?.into());
                }
                send(Message::Previewed(time, frames));
            }
        }
        Ok(())
    }
}
