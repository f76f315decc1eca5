//! The one way to a [`Player`]: requests in, replies out, asynchronously.
//!
//! The player runs on the page's thread in time slices. Nothing else knows that, so it can move to a worker.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::{AbortHandle, abortable};
use gloo::timers::future::TimeoutFuture;
use yarnscope_explain::Player;
use yarnscope_explain::view::{Failure, Frame, Overview, Position, Progress, Reply, Request, RunId, Source, View};

/// How long the player may keep the thread before the page gets a turn.
const SLICE_MS: f64 = 12.0;
/// The messages that one request may simulate.
const WORK: u32 = 2000;

/// Sends a request, and takes the reply of the kind that it must have.
macro_rules! expect_reply {
    ($client:expr, $request:expr, $kind:ident) => {
        match $client.ask($request).await {
            yarnscope_explain::view::Reply::$kind(reply) => Ok(reply),
            other => Err($crate::client::unexpected(other)),
        }
    };
}
pub(crate) use expect_reply;

/// A player of one's own. Clones share it.
#[derive(Clone)]
pub struct Client(Rc<Slices>);

struct Slices {
    player: RefCell<Player>,
    spent_ms: Cell<f64>,
}

impl Default for Client {
    fn default() -> Self {
        Self(Rc::new(Slices { player: RefCell::new(Player::new()), spent_ms: Cell::new(0.0) }))
    }
}

impl Client {
    /// Dropping the future cancels the request, unless it has been answered.
    pub async fn ask(&self, request: Request) -> Reply {
        if self.0.spent_ms.get() >= SLICE_MS {
            TimeoutFuture::new(0).await;
            self.0.spent_ms.set(0.0);
        }
        let start = js_sys::Date::now();
        let reply = self.0.player.borrow_mut().handle(request);
        self.0.spent_ms.update(|spent| spent + js_sys::Date::now() - start);
        reply
    }

    pub async fn load(&self, run: RunId, source: Source) -> Result<Box<Overview>, Failure> {
        expect_reply!(self, Request::Load { run, source }, Overview)
    }

    /// Simulates until the run stops, or has gone far `enough`.
    pub async fn simulate(&self, run: RunId, enough: impl Fn(Progress) -> bool) -> Result<Box<Overview>, Failure> {
        loop {
            let progress = expect_reply!(self, Request::Advance { run, work: WORK }, Progress)?;
            if progress.stopped.is_some() || enough(progress) {
                return expect_reply!(self, Request::Overview { run }, Overview);
            }
        }
    }

    pub async fn frame(&self, run: RunId, at: Position, view: &View) -> Result<Rc<Frame>, Failure> {
        expect_reply!(self, Request::Frame { run, at, view: view.clone() }, Frame).map(Rc::from)
    }
}

pub(crate) fn unexpected(reply: Reply) -> Failure {
    match reply {
        Reply::Failed(failure) => failure,
        _ => failure("The player gave a reply of the wrong kind."),
    }
}

pub(crate) fn failure(message: impl Into<String>) -> Failure {
    Failure { message: message.into(), problems: Vec::new() }
}

/// Work in the background, which is cancelled when this is dropped.
#[must_use]
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + 'static) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(async {
            let _cancelled = work.await;
        });
        Self(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
