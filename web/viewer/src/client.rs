//! The viewer's end of its source of frames.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures_util::lock::Mutex;
use web_time::Instant;
use yarnscope_view::request::{Advance, GetFrame, GetOverview, Load};
use yarnscope_view::{Call, Failure, Frame, Overview, Position, Progress, Request, RunId, Source, View, decode};

use crate::Connection;

/// The most messages that one request may simulate.
const WORK: u32 = 2000;
/// After a request that took longer, the next simulates less. A multi-node heartbeat can take milliseconds.
const TOO_LONG: Duration = Duration::from_millis(60);

/// Clones share the source, which is closed with the last of them.
#[derive(Clone)]
pub struct Client(Rc<Shared>);

struct Shared {
    connection: Rc<dyn Connection<Request>>,
    /// Held while a call replays. Another would pull the cursor away, and simulating would slow it down.
    cursor: Mutex<()>,
    /// How often [`WORK`] is halved.
    halvings: Cell<u32>,
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Client {
    pub fn new(connection: Rc<dyn Connection<Request>>) -> Self {
        Self(Rc::new(Shared { connection, cursor: Mutex::new(()), halvings: Cell::new(0) }))
    }

    pub async fn call<C: Call<Request = Request>>(&self, call: C) -> Result<C::Output, Failure> {
        decode(&self.finish_in_turn(call.into()).await?)
    }

    async fn finish_in_turn(&self, request: Request) -> Result<Vec<u8>, Failure> {
        let _cursor = self.0.cursor.lock().await;
        self.0.connection.finish(request).await
    }

    /// Goes ahead of a call that is replaying, so this one must not need the cursor.
    pub async fn call_at_once<C: Call<Request = Request>>(&self, call: C) -> Result<C::Output, Failure> {
        self.0.connection.call(call).await
    }

    pub async fn load(&self, run: RunId, source: Source) -> Result<Overview, Failure> {
        self.0.halvings.set(0);
        self.call(Load { run, source }).await
    }

    /// Simulates until the run stops, or has gone far `enough`.
    pub async fn simulate(&self, run: RunId, enough: &dyn Fn(Progress) -> bool) -> Result<Overview, Failure> {
        loop {
            drop(self.0.cursor.lock().await);
            let (start, halvings) = (Instant::now(), self.0.halvings.get());
            let progress = self.call_at_once(Advance { run, work: WORK >> halvings }).await?;
            let too_long = start.elapsed() > TOO_LONG;
            self.0.halvings.set(if too_long { (halvings + 2).min(WORK.ilog2()) } else { halvings.saturating_sub(1) });
            if progress.stopped.is_some() || enough(progress) {
                return self.call(GetOverview { run }).await;
            }
        }
    }

    pub async fn frame(&self, run: RunId, at: Position, view: &View) -> Result<Rc<Frame>, Failure> {
        self.call(GetFrame { run, at, view: view.clone() }).await.map(Rc::new)
    }
}
