//! Workers that run the page's own wasm. Each has a role, and answers its jobs in order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::file::{Blob, ObjectUrl};
use gloo::utils::document;
use js_sys::{Function, Promise, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, Event, HtmlLinkElement, MessageEvent, Worker, WorkerOptions, WorkerType};
use yarnscope_view::Failure;

use crate::client::failure;

/// The page's end of a worker, which stops when this is dropped.
pub struct Remote<Job, Done> {
    worker: Worker,
    /// Who waits for each coming message. `None` once the worker has failed.
    waiting: Rc<RefCell<Option<VecDeque<Function>>>>,
    _listeners: [EventListener; 2],
    _messages: PhantomData<fn(Job) -> Done>,
}

impl<Job: Serialize, Done: DeserializeOwned> Remote<Job, Done> {
    /// Starts a worker that will [`serve`] this role. `None` where workers are barred.
    pub async fn hire(role: &str) -> Option<Self> {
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
        options.set_name(role);
        let remote = Self::listening_to(Worker::new_with_options(&address, &options).ok()?);
        remote.exchange(&wasm_bindgen::module()).await.map(|_| remote)
    }

    fn listening_to(worker: Worker) -> Self {
        let waiting = Rc::new(RefCell::new(Some(VecDeque::<Function>::new())));
        let (next, all) = (waiting.clone(), waiting.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            let resolve = next.borrow_mut().as_mut().and_then(VecDeque::pop_front);
            let _ = resolve.map(|resolve| resolve.call1(&JsValue::NULL, &bytes_of(event)));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            all.take().into_iter().flatten().for_each(|resolve| drop(resolve.call0(&JsValue::NULL)));
        });
        Self { worker, waiting, _listeners: [on_message, on_error], _messages: PhantomData }
    }

    /// Dropping the future discards the answer. The job is still done.
    pub async fn ask(&self, job: &Job) -> Result<Done, Failure> {
        let done = self.exchange(&encode(job)).await.and_then(|bytes| decode(&bytes));
        done.ok_or_else(|| failure("The simulation ran out of memory, or stopped on a fault of its own."))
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

impl<Job, Done> Drop for Remote<Job, Done> {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// In a worker that was hired for this role, starts answering jobs. Returns false anywhere else.
pub fn serve<Job: DeserializeOwned, Done: Serialize>(role: &str, mut work: impl FnMut(Job) -> Done + 'static) -> bool {
    let scope = js_sys::global().dyn_into::<DedicatedWorkerGlobalScope>().ok();
    let Some(scope) = scope.filter(|scope| scope.name() == role) else { return false };
    let page = scope.clone();
    let listener = EventListener::new(&scope, "message", move |event| {
        let job = decode(&bytes_of(event)).expect("the page runs the same build");
        let _ = page.post_message(&encode(&work(job)));
    });
    listener.forget();
    // Says that it is listening.
    scope.post_message(&encode(&())).is_ok()
}

fn bytes_of(event: &Event) -> Uint8Array {
    event.unchecked_ref::<MessageEvent>().data().unchecked_into()
}

/// As bytes, since a large frame would be tens of thousands of JavaScript objects.
fn encode(message: &impl Serialize) -> Uint8Array {
    postcard::to_allocvec(message).expect("messages are plain data").as_slice().into()
}

fn decode<T: DeserializeOwned>(bytes: &Uint8Array) -> Option<T> {
    postcard::from_bytes(&bytes.to_vec()).ok()
}
