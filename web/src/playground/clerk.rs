//! The way to the workbench, which works off the page's thread.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use yarnscope_view::Failure;
use yarnscope_workbench::{Reply, Request, handle};
use yew::prelude::*;

use crate::client::Task;
use crate::worker::{self, Remote};

const ROLE: &str = "workbench";

/// `None` where workers are barred.
type Hired = Option<Rc<Remote<Request, Reply>>>;

/// Answers requests in order. Its worker starts with the first one, and stops when the last clone is dropped.
/// So long work gets a clerk of its own, which holds nothing else up and can be cancelled.
#[derive(Clone)]
pub struct Clerk(Rc<Shared<LocalBoxFuture<'static, Hired>>>);

/// Sends a request, and takes the reply of the kind that it must have.
macro_rules! ask {
    ($clerk:expr, $request:expr, $kind:ident) => {
        $clerk.ask($request).await.and_then(|reply| match reply {
            yarnscope_workbench::Reply::$kind(reply) => Ok(reply),
            yarnscope_workbench::Reply::Failed(failure) => Err(failure),
            _ => Err($crate::client::failure("The workbench gave a reply of the wrong kind.")),
        })
    };
}
pub(super) use ask;

impl Default for Clerk {
    fn default() -> Self {
        Self(Rc::new(async { Remote::hire(ROLE).await.map(Rc::new) }.boxed_local().shared()))
    }
}

impl PartialEq for Clerk {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Clerk {
    pub async fn ask(&self, request: Request) -> Result<Reply, Failure> {
        match Shared::clone(&self.0).await {
            Some(remote) => remote.ask(&request).await,
            None => Ok(handle(request)),
        }
    }
}

/// In a clerk's worker, starts answering. Returns false anywhere else.
pub fn serve_as_clerk() -> bool {
    worker::serve(ROLE, handle)
}

pub struct Latest<T> {
    pub value: Option<Rc<T>>,
    /// Otherwise the value belongs to earlier inputs.
    pub is_fresh: bool,
}

/// Works something out whenever `inputs` change, and keeps the last result meanwhile.
#[hook]
pub fn use_latest<I, T, F, W>(inputs: I, work: F) -> Latest<T>
where
    I: Clone + PartialEq + 'static,
    T: 'static,
    F: FnOnce(I) -> W + 'static,
    W: Future<Output = T> + 'static,
{
    let latest = use_state(|| None::<(I, Rc<T>)>);
    let setter = latest.setter();
    use_effect_with(inputs.clone(), move |inputs| {
        let (inputs, result) = (inputs.clone(), work(inputs.clone()));
        let task = Task::spawn(async move { setter.set(Some((inputs, Rc::new(result.await)))) });
        move || drop(task)
    });
    Latest {
        value: latest.as_ref().map(|(_, value)| value.clone()),
        is_fresh: latest.as_ref().is_some_and(|(own, _)| *own == inputs),
    }
}
