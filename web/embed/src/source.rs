//! An embed's source of frames: recordings for as long as they can answer, and then the engine.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;
use yarnscope_view::request::{Advance, Load};
use yarnscope_view::{Failure, FrameSource, Recording, RecordingPlayer, Reply, Request, Source, decode, encode};
use yarnscope_viewer::{Connection, OnPage};

#[wasm_bindgen]
extern "C" {
    /// `host` in `js/hosting.ts`.
    #[derive(Clone)]
    pub type Host;
    /// Gives `undefined` if there is no such file.
    #[wasm_bindgen(method)]
    async fn recording(this: &Host, name: &str) -> JsValue;
    #[wasm_bindgen(method, catch)]
    async fn engine(this: &Host) -> Result<JsValue, JsValue>;

    /// See `web/engine`.
    type Engine;
    #[wasm_bindgen(method, catch)]
    fn answer(this: &Engine, request: &[u8]) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn free(this: &Engine) -> Result<(), JsValue>;
}

pub struct EmbedSource {
    host: Host,
    recordings: RefCell<RecordingPlayer>,
    engine: OnceCell<Rc<dyn Connection<Request>>>,
}

impl EmbedSource {
    /// `own` is the recording that came with the element's scenario.
    pub fn new(host: Host, own: Option<&(Source, Recording)>) -> Self {
        let mut recordings = RecordingPlayer::default();
        own.into_iter().for_each(|(source, recording)| recordings.add(source, recording.clone()));
        Self { host, recordings: RefCell::new(recordings), engine: OnceCell::new() }
    }

    async fn reply(&self, request: Request) -> Result<Reply, Failure> {
        if let Some(engine) = self.engine.get() {
            return Ok(engine.send(request).await);
        }
        if let Request::Load(Load { source, .. }) = &request
            && let Some(name) = source.recording_name()
            && let Some(text) = self.host.recording(&name).await.as_string()
            && let (_, Some(recording)) = Recording::split(&text)
        {
            self.recordings.borrow_mut().add(source, recording);
        }
        if self.recordings.borrow().can_answer(&request) {
            return Ok(self.recordings.borrow_mut().answer(request));
        }
        let engine = self.start_engine().await?;
        Ok(self.engine.get_or_init(|| engine).send(request).await)
    }

    /// With the recorded runs simulated to their ends, so that the viewer notices no change.
    async fn start_engine(&self) -> Result<Rc<dyn Connection<Request>>, Failure> {
        let message_of = |error: JsValue| Failure::new(error.unchecked_into::<js_sys::Error>().message());
        let engine = OwnedEngine(self.host.engine().await.map_err(message_of)?.unchecked_into());
        let engine: Rc<dyn Connection<Request>> = Rc::new(OnPage::new(move |request| engine.answer(&request)));
        let loads = self.recordings.borrow().loads();
        for load in loads {
            let run = load.run;
            engine.call(load).await?;
            while engine.call(Advance { run, work: 2000 }).await?.stopped.is_none() {}
        }
        Ok(engine)
    }
}

impl Connection<Request> for EmbedSource {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Reply> {
        self.reply(request).map(|reply| reply.unwrap_or_else(Reply::Failed)).boxed_local()
    }
}

/// Frees the engine's runs without waiting for the garbage collector.
struct OwnedEngine(Engine);

impl OwnedEngine {
    fn answer(&self, request: &Request) -> Reply {
        let crashed =
            |_| Failure::new("The simulation ran out of memory, or stopped on a fault of its own. Reload the page.");
        self.0.answer(&encode(request)).map_err(crashed).and_then(|reply| decode(&reply)).unwrap_or_else(Reply::Failed)
    }
}

impl Drop for OwnedEngine {
    fn drop(&mut self) {
        _ = self.0.free();
    }
}
