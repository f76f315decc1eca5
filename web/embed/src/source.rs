//! An embed's source of frames: recordings for as long as they can answer, and then the engine.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;
use yarnscope_view::request::{Advance, Load};
use yarnscope_view::{Failure, File, FrameSource, Recording, RecordingPlayer, Reply, Request, Source, decode, encode};
use yarnscope_viewer::{Connection, OnPage};

#[wasm_bindgen]
extern "C" {
    /// `host` in `js/hosting.ts`.
    #[derive(Clone)]
    pub type Host;
    /// Gives `undefined` if there is no such file.
    #[wasm_bindgen(method)]
    async fn recording(this: &Host, name: &str) -> JsValue;
    /// Undoes base64 and zlib.
    #[wasm_bindgen(method, catch)]
    async fn unpack(this: &Host, packed: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn engine(this: &Host) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn story(this: &Host, id: &str) -> Result<JsValue, JsValue>;

    /// See `web/engine`.
    type Engine;
    #[wasm_bindgen(method, catch)]
    fn answer(this: &Engine, request: &[u8]) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn free(this: &Engine) -> Result<(), JsValue>;
}

pub struct EmbedSource {
    host: Host,
    /// The element's scenario with the recording that came with it, until that is unpacked.
    own: Cell<Option<(Source, String)>>,
    recordings: RefCell<RecordingPlayer>,
    engine: OnceCell<Rc<dyn Connection<Request>>>,
}

impl EmbedSource {
    pub fn new(host: Host, own: Option<(Source, String)>) -> Self {
        Self { host, own: Cell::new(own), recordings: RefCell::default(), engine: OnceCell::new() }
    }

    /// One that is damaged or out of date is passed over.
    async fn add_recording(&self, source: &Source, packed: &str) {
        let scenario = source.files.first().map_or("", |file| &file.text);
        let bytes = self.host.unpack(packed).await.map(|bytes| bytes.unchecked_into::<js_sys::Uint8Array>().to_vec());
        if let Some(recording) = bytes.ok().and_then(|bytes| Recording::of(scenario, &bytes)) {
            self.recordings.borrow_mut().add(source, recording);
        }
    }

    async fn reply(&self, request: Request) -> Result<Reply, Failure> {
        if let Some(engine) = self.engine.get() {
            return Ok(engine.send(self.with_story(request).await?).await);
        }
        if let Some((source, packed)) = self.own.take() {
            self.add_recording(&source, &packed).await;
        } else if let Request::Load(Load { source, .. }) = &request
            && !self.recordings.borrow().can_answer(&request)
            && let Some(name) = source.recording_name()
            && let Some(text) = self.host.recording(&name).await.as_string()
            && let (_, Some(packed)) = Recording::parts(&text)
        {
            self.add_recording(source, packed).await;
        }
        if self.recordings.borrow().can_answer(&request) {
            return Ok(self.recordings.borrow_mut().answer(request));
        }
        let engine = self.start_engine().await?;
        Ok(self.engine.get_or_init(|| engine).send(self.with_story(request).await?).await)
    }

    /// The engine holds no stories, so that a page with scenarios of its own does not fetch them.
    async fn with_story(&self, mut request: Request) -> Result<Request, Failure> {
        if let Request::Load(Load { source, .. }) = &mut request
            && let Some(id) = source.story.take()
        {
            let text = self.host.story(&id).await.map_err(failure_of)?.as_string().unwrap_or_default();
            source.files.insert(0, File { name: format!("{id}.yaml"), text });
        }
        Ok(request)
    }

    /// With the recorded runs simulated to their ends, so that the viewer notices no change.
    async fn start_engine(&self) -> Result<Rc<dyn Connection<Request>>, Failure> {
        let engine = OwnedEngine(self.host.engine().await.map_err(failure_of)?.unchecked_into());
        let engine: Rc<dyn Connection<Request>> = Rc::new(OnPage::new(move |request| engine.answer(&request)));
        let loads = self.recordings.borrow().loads();
        for load in loads {
            let run = load.run;
            if let Reply::Failed(failure) = engine.send(self.with_story(load.into()).await?).await {
                return Err(failure);
            }
            while engine.call(Advance { run, work: 2000 }).await?.stopped.is_none() {}
        }
        Ok(engine)
    }
}

fn failure_of(error: JsValue) -> Failure {
    Failure::new(error.unchecked_into::<js_sys::Error>().message())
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
