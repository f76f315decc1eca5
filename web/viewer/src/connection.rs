//! The way to a service that may be in a worker, in another wasm module or on the page's own thread.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use gloo::timers::future::TimeoutFuture;
use web_time::Instant;
use yarnscope_view::{Call, Failure, Reply, decode};

/// How long a service may keep the page's thread before the page gets a turn.
const SLICE: Duration = Duration::from_millis(12);

pub trait Connection<Request> {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Reply>;
}

impl<Request: Clone> dyn Connection<Request> {
    /// Repeats the call until it is done. Dropping the future cancels what is left of it.
    pub async fn call<C: Call<Request = Request>>(&self, call: C) -> Result<C::Output, Failure> {
        decode(&self.finish(call.into()).await?)
    }

    /// Gives the encoded output.
    pub(crate) async fn finish(&self, request: Request) -> Result<Vec<u8>, Failure> {
        loop {
            match self.send(request.clone()).await {
                Reply::Done(output) => return Ok(output),
                Reply::Unfinished => {}
                Reply::Failed(failure) => return Err(failure),
            }
        }
    }
}

/// A service on the page's own thread, which runs in slices.
pub struct OnPage<Request> {
    answer: RefCell<Box<dyn FnMut(Request) -> Reply>>,
    spent: Cell<Duration>,
}

impl<Request> OnPage<Request> {
    pub fn new(answer: impl FnMut(Request) -> Reply + 'static) -> Self {
        Self { answer: RefCell::new(Box::new(answer)), spent: Cell::default() }
    }
}

impl<Request> Connection<Request> for OnPage<Request> {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Reply> {
        async move {
            if self.spent.get() >= SLICE {
                TimeoutFuture::new(0).await;
                self.spent.take();
            }
            let start = Instant::now();
            let reply = self.answer.borrow_mut()(request);
            self.spent.update(|spent| spent + start.elapsed());
            reply
        }
        .boxed_local()
    }
}
