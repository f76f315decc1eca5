//! The one way to a [`Player`]: requests in, replies out, asynchronously.
//!
//! In the playground the player runs in a worker. In an embed, and where workers are barred, it runs on the page's
//! thread in time slices. Nothing else knows which.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use futures_util::future::{AbortHandle, abortable};
use gloo::timers::future::TimeoutFuture;
use yarnscope_player::Player;
use yarnscope_view::{Failure, Frame, Overview, Position, Progress, Reply, Request, RunId, Source, View};

/// How long the player may keep the thread before the page gets a turn.
const SLICE_MS: f64 = 12.0;
/// The most messages that one request may simulate.
const WORK: u32 = 2000;
/// After a request that took longer, the next simulates less. A multi-node heartbeat can take milliseconds.
const TOO_LONG_MS: f64 = 60.0;
#[cfg(feature = "playground")]
const ROLE: &str = "player";
/// How long a worker goes on with one request before it looks for a more urgent one.
#[cfg(feature = "playground")]
const SHIFT_MS: f64 = 40.0;

/// Sends a request, and takes the reply of the kind that it must have.
macro_rules! expect_reply {
    ($client:expr, $request:expr, $kind:ident) => {
        match $client.ask($request).await {
            yarnscope_view::Reply::$kind(reply) => Ok(reply),
            other => Err($crate::client::unexpected(other)),
        }
    };
}
pub(crate) use expect_reply;

/// A player of one's own, by default on the page's thread. Clones share it, and a worker ends with the last.
#[derive(Clone, Default)]
pub struct Client(Rc<Connection>);

#[derive(Default)]
struct Connection {
    #[cfg(feature = "playground")]
    worker: Option<crate::worker::Remote<Request, Reply>>,
    player: RefCell<Player>,
    spent_ms: Cell<f64>,
    /// How often [`WORK`] is halved.
    halvings: Cell<u32>,
    /// Alive while a request replays. Another would pull the cursor away, and simulating would slow it down.
    seeker: RefCell<Weak<()>>,
}

impl Client {
    /// A player in a worker, where that can be had.
    pub async fn hire() -> Self {
        Self(Rc::new(Connection {
            #[cfg(feature = "playground")]
            worker: crate::worker::Remote::hire(ROLE).await,
            ..Connection::default()
        }))
    }

    /// Never gives [`Reply::Seeking`]. Dropping the future cancels what is left of the request.
    pub async fn ask(&self, request: Request) -> Reply {
        while self.0.seeker.borrow().strong_count() > 0 {
            TimeoutFuture::new(0).await;
        }
        let seeking = Rc::new(());
        if !matches!(request, Request::Advance { .. }) {
            self.0.seeker.replace(Rc::downgrade(&seeking));
        }
        loop {
            match self.send(&request).await {
                Reply::Seeking => {}
                reply => return reply,
            }
        }
    }

    /// Goes ahead of a request that is seeking, so it must not need the cursor.
    pub(crate) async fn send(&self, request: &Request) -> Reply {
        #[cfg(feature = "playground")]
        if let Some(worker) = &self.0.worker {
            return worker.ask(request).await.unwrap_or_else(Reply::Failed);
        }
        if self.0.spent_ms.get() >= SLICE_MS {
            TimeoutFuture::new(0).await;
            self.0.spent_ms.set(0.0);
        }
        let start = js_sys::Date::now();
        let reply = self.0.player.borrow_mut().handle(request.clone());
        self.0.spent_ms.update(|spent| spent + js_sys::Date::now() - start);
        reply
    }

    pub async fn load(&self, run: RunId, source: Source) -> Result<Box<Overview>, Failure> {
        self.0.halvings.set(0);
        expect_reply!(self, Request::Load { run, source }, Overview)
    }

    /// Simulates until the run stops, or has gone far `enough`.
    pub async fn simulate(&self, run: RunId, enough: impl Fn(Progress) -> bool) -> Result<Box<Overview>, Failure> {
        loop {
            let (start, halvings) = (js_sys::Date::now(), self.0.halvings.get());
            let progress = expect_reply!(self, Request::Advance { run, work: WORK >> halvings }, Progress)?;
            let too_long = js_sys::Date::now() - start > TOO_LONG_MS;
            self.0.halvings.set(if too_long { (halvings + 2).min(WORK.ilog2()) } else { halvings.saturating_sub(1) });
            if progress.stopped.is_some() || enough(progress) {
                return expect_reply!(self, Request::Overview { run }, Overview);
            }
        }
    }

    pub async fn frame(&self, run: RunId, at: Position, view: &View) -> Result<Rc<Frame>, Failure> {
        expect_reply!(self, Request::Frame { run, at, view: view.clone() }, Frame).map(Rc::from)
    }
}

/// In a worker that was hired as a player, starts answering. Returns false anywhere else.
#[cfg(feature = "playground")]
pub fn serve_as_worker() -> bool {
    let mut player = Player::new();
    crate::worker::serve(ROLE, move |request: Request| {
        let deadline = js_sys::Date::now() + SHIFT_MS;
        loop {
            // The first slice of a run comes back at once, for those who want no more.
            let started = |progress: Progress| progress.steps > u64::from(WORK);
            match player.handle(request.clone()) {
                Reply::Seeking if js_sys::Date::now() < deadline => {}
                Reply::Progress(progress)
                    if progress.stopped.is_none() && started(progress) && js_sys::Date::now() < deadline => {}
                reply => return reply,
            }
        }
    })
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
