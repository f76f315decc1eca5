//! The sequence diagram of the latest steps.

use std::rc::Rc;

use web_sys::Element;
use yarnscope_draw::{Action, lane_heads, sequence};
use yarnscope_view::Recent;
use yarnscope_view::request::GetRecent;
use yew::prelude::*;

use crate::session::{Move, Side, exact_position};
use crate::size::use_size;
use crate::{Animation, Client, Intent, SceneView, Task};

/// How many steps back the diagram reaches.
const STEPS: u32 = 24;

/// What led up to the side's step, and the number of the step for which that was last fetched.
#[hook]
pub fn use_recent(client: &Client, side: &Side, is_needed: bool) -> Option<(Rc<Recent>, u64)> {
    let recent = use_state(|| None);
    let setter = recent.setter();
    use_effect_with((client.clone(), side.clone(), is_needed), move |(client, side, is_needed)| {
        let (client, step) = (client.clone(), side.frame.step.number);
        let call = GetRecent { run: 0, at: exact_position(&side.frame), steps: STEPS };
        let task = is_needed.then(|| {
            Task::spawn(async move { setter.set(client.call(call).await.ok().map(|recent| (recent.into(), step))) })
        });
        move || drop(task)
    });
    (*recent).clone()
}

#[derive(PartialEq, Properties)]
pub struct MessagesProps {
    pub client: Client,
    pub side: Side,
    pub act: Callback<Intent>,
}

#[component]
pub fn Messages(MessagesProps { client, side, act }: &MessagesProps) -> Html {
    let rows = use_node_ref();
    let ((width, height), recent) = (use_size(&rows), use_recent(client, side, true));
    let drawn = use_memo((recent, width), |(recent, width)| {
        let (recent, step) = recent.as_ref().filter(|(recent, _)| *width > 0 && !recent.sequence.rows.is_empty())?;
        let scenes = [lane_heads(&recent.sequence, *width), sequence(&recent.sequence, *width, *step)];
        Some(scenes.map(|scene| Rc::new(Animation::still(&scene))))
    });
    use_effect_with((rows.clone(), drawn.clone(), height), |(rows, ..)| {
        rows.cast::<Element>().into_iter().for_each(|rows| rows.set_scroll_top(rows.scroll_height()));
    });
    let act = act.clone();
    let on_action = move |action| {
        if let Action::GoToStep(step) = action {
            act.emit(Intent::Go(Move::Step(0, step)));
        }
    };
    html! {
        <div class="messages">
            <div class="heads">if let Some([heads, _]) = &*drawn { <SceneView animation={heads.clone()} label="The lanes" /> }</div>
            <div ref={rows} class="rows">
                if let Some([_, rows]) = &*drawn {
                    <SceneView animation={rows.clone()} label="Sequence diagram" {on_action} />
                } else {
                    <p class="hint">{"Each message between an AM, the ResourceManager and a node will be drawn here. Choose one to go there."}</p>
                }
            </div>
        </div>
    }
}
