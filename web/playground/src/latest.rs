//! A hook for what is worked out in the background.

use std::rc::Rc;

use yarnscope_viewer::Task;
use yew::prelude::*;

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
