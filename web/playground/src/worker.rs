//! Services in workers that run the page's own wasm. Where workers are barred, they run on the page's thread.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use gloo::events::EventListener;
use gloo::file::{Blob, ObjectUrl};
use gloo::utils::document;
use js_sys::{Date, Function, Promise, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, Event, HtmlLinkElement, MessageEvent, WorkerOptions, WorkerType};
use yarnscope_view::{Call, Failure, Reply, decode, encode};
use yarnscope_viewer::{Connection, OnPage};

/// How long a worker goes on with one request before it looks for a more urgent one.
const SLICE_MS: f64 = 40.0;

pub trait Service: Default + 'static {
    /// The name of its workers.
    const NAME: &str;
    type Request: Clone + Serialize + DeserializeOwned;

    fn answer(&mut self, request: Self::Request) -> Reply;

    /// Whether a worker may repeat the request at once, without asking the page.
    fn has_more_to_do(_request: &Self::Request, _reply: &Reply) -> bool {
        false
    }
}

type Started<Request> = Shared<LocalBoxFuture<'static, Rc<dyn Connection<Request>>>>;

/// Starts with the first call, and stops when the last clone is dropped.
pub struct Worker<S: Service>(Rc<Started<S::Request>>);

impl<S: Service> Default for Worker<S> {
    fn default() -> Self {
        let start = async {
            let mut service = S::default();
            match Remote::start(S::NAME).await {
                Some(remote) => Rc::new(remote) as Rc<dyn Connection<S::Request>>,
                None => Rc::new(OnPage::new(move |request| service.answer(request))),
            }
        };
        Self(Rc::new(start.boxed_local().shared()))
    }
}

impl<S: Service> Clone for Worker<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: Service> PartialEq for Worker<S> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<S: Service> Worker<S> {
    pub async fn call<C: Call<Request = S::Request>>(&self, call: C) -> Result<C::Output, Failure> {
        Shared::clone(&self.0).await.call(call).await
    }
}

impl<S: Service> Connection<S::Request> for Worker<S> {
    fn send(&self, request: S::Request) -> LocalBoxFuture<'_, Reply> {
        async { Shared::clone(&self.0).await.send(request).await }.boxed_local()
    }
}

/// The page's end of a Web Worker, which stops when this is dropped.
struct Remote {
    worker: web_sys::Worker,
    /// Who waits for each coming message. `None` once the worker has failed.
    waiting: Rc<RefCell<Option<VecDeque<Function>>>>,
    _listeners: [EventListener; 2],
}

impl Remote {
    /// `None` where workers are barred.
    async fn start(name: &str) -> Option<Self> {
        // Trunk names the page's module in this link. The wasm is sent ready compiled.
        let link: HtmlLinkElement = document().query_selector("link[rel=modulepreload]").ok()??.dyn_into().ok()?;
        let module = js_sys::JSON::stringify(&link.href().into()).ok()?;
        let script = format!(
            "import init from {module};
             addEventListener('message', ({{ data }}) => init({{ module_or_path: data }}).catch(reportError), {{ once: true }});"
        );
        let address = ObjectUrl::from(Blob::new_with_options(script.as_str(), Some("text/javascript")));
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(name);
        let remote = Self::listening_to(web_sys::Worker::new_with_options(&address, &options).ok()?);
        remote.exchange(&wasm_bindgen::module()).await.map(|_| remote)
    }

    fn listening_to(worker: web_sys::Worker) -> Self {
        let waiting = Rc::new(RefCell::new(Some(VecDeque::<Function>::new())));
        let (next, all) = (waiting.clone(), waiting.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            let resolve = next.borrow_mut().as_mut().and_then(VecDeque::pop_front);
            let _ = resolve.map(|resolve| resolve.call1(&JsValue::NULL, &bytes_of(event)));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            all.take().into_iter().flatten().for_each(|resolve| drop(resolve.call0(&JsValue::NULL)));
        });
        Self { worker, waiting, _listeners: [on_message, on_error] }
    }

    async fn exchange(&self, message: &JsValue) -> Option<Uint8Array> {
        self.waiting.borrow().as_ref()?;
        self.worker.post_message(message).ok()?;
        let answer = Promise::new(&mut |resolve, _| {
            self.waiting.borrow_mut().get_or_insert_default().push_back(resolve);
        });
        JsFuture::from(answer).await.ok()?.dyn_into().ok()
    }
}

impl<Request: Serialize> Connection<Request> for Remote {
    /// Dropping the future discards the reply. The work is still done.
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Reply> {
        // As bytes, since a large frame would be tens of thousands of JavaScript objects.
        let request = Uint8Array::from(&*encode(&request));
        async move {
            let crashed = || Failure::new("The simulation ran out of memory, or stopped on a fault of its own.");
            let reply = self.exchange(&request).await.ok_or_else(crashed);
            reply.and_then(|reply| decode(&reply.to_vec())).unwrap_or_else(Reply::Failed)
        }
        .boxed_local()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// In a worker that was started for this service, begins to answer. Returns false anywhere else.
pub fn serve<S: Service>() -> bool {
    let scope = js_sys::global().dyn_into::<DedicatedWorkerGlobalScope>().ok();
    let Some(scope) = scope.filter(|scope| scope.name() == S::NAME) else { return false };
    let (page, mut service) = (scope.clone(), S::default());
    let listener = EventListener::new(&scope, "message", move |event| {
        let request: S::Request = decode(&bytes_of(event).to_vec()).expect("the page runs the same build");
        let deadline = Date::now() + SLICE_MS;
        let mut reply = service.answer(request.clone());
        while Date::now() < deadline && S::has_more_to_do(&request, &reply) {
            reply = service.answer(request.clone());
        }
        let _ = page.post_message(&Uint8Array::from(&*encode(&reply)));
    });
    listener.forget();
    // Says that it is listening.
    scope.post_message(&Uint8Array::new_with_length(0)).is_ok()
}

fn bytes_of(event: &Event) -> Uint8Array {
    event.unchecked_ref::<MessageEvent>().data().unchecked_into()
}
