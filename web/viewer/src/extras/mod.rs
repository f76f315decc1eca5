//! What makes the picture a playground: acting on it, and the messages and the working beside it.

mod aside;
mod handles;
mod touch;

use std::rc::Rc;

use yarnscope_draw::Action;
use yarnscope_view::Intervention;
use yew::prelude::*;

use crate::Animation;
use crate::body::{BodyProps, StageProps};

/// The viewer reaches these components only through this, so a host that gives none links none. The source of frames
/// must answer [`GetRecent`](yarnscope_view::request::GetRecent).
#[derive(Clone)]
pub struct Extras {
    pub(crate) stage: fn(&StageProps, &Self, Rc<Animation>, Callback<Action>) -> Html,
    pub(crate) aside: fn(&BodyProps) -> Html,
    on_intervene: Callback<Intervention>,
}

impl Extras {
    /// The host makes each intervention part of the source.
    pub fn new(on_intervene: Callback<Intervention>) -> Self {
        Self { stage: touch::stage, aside: aside::aside, on_intervene }
    }
}

impl PartialEq for Extras {
    fn eq(&self, other: &Self) -> bool {
        self.on_intervene == other.on_intervene
    }
}
