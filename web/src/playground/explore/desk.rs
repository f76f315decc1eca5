//! Does a search's jobs, in a worker or on the page's own thread.

use std::ops::Range;

use gloo::events::EventListener;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use yarnscope_explain::view::{Failure, Source};
use yarnscope_explore::{self as explore, Explorer, Outcome, Plan, Reproduction};

use crate::client::failure;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Comes first.
    Prepare(Box<Source>, Plan),
    Seeds(Range<u64>),
    Shrink(u64, explore::Failure),
}

#[derive(Serialize, Deserialize)]
pub enum Done {
    Outcomes(Vec<Outcome>),
    Shrunk(Option<Reproduction>),
}

#[derive(Default)]
pub struct Desk(Option<Explorer>);

impl Desk {
    pub fn handle(&mut self, job: Job) -> Result<Done, Failure> {
        match (job, &self.0) {
            (Job::Prepare(source, plan), _) => {
                let (sources, options) = yarnscope_explain::resolve(*source)?;
                self.0 = Some(Explorer::new(&sources, &options, &plan)?);
                Ok(Done::Outcomes(Vec::new()))
            }
            (Job::Seeds(seeds), Some(explorer)) => {
                Ok(Done::Outcomes(seeds.map(|seed| explorer.run_seed(seed)).collect()))
            }
            (Job::Shrink(seed, found), Some(explorer)) => Ok(Done::Shrunk(explorer.reproduce(seed, &found))),
            (_, None) => Err(failure("The search was not prepared.")),
        }
    }
}

/// In a worker, answers each message with one, after an empty one that says it is listening.
/// Returns false on a page.
pub fn serve_as_worker() -> bool {
    let Ok(scope) = js_sys::global().dyn_into::<DedicatedWorkerGlobalScope>() else { return false };
    let (mut desk, page) = (Desk::default(), scope.clone());
    let listener = EventListener::new(&scope, "message", move |event| {
        let job = serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data());
        let done = job.map_err(|error| failure(error.to_string())).and_then(|job| desk.handle(job));
        let _ = page.post_message(&serde_wasm_bindgen::to_value(&done).unwrap_or_default());
    });
    listener.forget();
    let _ = scope.post_message(&wasm_bindgen::JsValue::NULL);
    true
}
