//! The stage with its tools: switches above it, handles on it, and a menu on what is chosen.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, SvgElement};
use yarnscope_draw::{Action, Rect};
use yarnscope_view::{BlockState, Frame, Intervention, Stopped};
use yew::prelude::*;

use super::{Extras, handles};
use crate::body::{STAGE_LABEL, StageProps};
use crate::session::Side;
use crate::{Animation, Intent, SceneView};

/// The most that a menu takes.
const MENU_WIDTH: i32 = 190;

pub(super) fn stage(
    props: &StageProps,
    extras: &Extras,
    animation: Rc<Animation>,
    on_action: Callback<Action>,
) -> Html {
    html! { <Touch side={props.side.clone()} {animation} {on_action} act={&props.act} on_intervene={&extras.on_intervene} /> }
}

#[derive(PartialEq, Properties)]
struct TouchProps {
    side: Side,
    animation: Rc<Animation>,
    on_action: Callback<Action>,
    act: Callback<Intent>,
    on_intervene: Callback<Intervention>,
}

#[component]
fn Touch(props: &TouchProps) -> Html {
    let (frame, drawn) = (&props.side.frame, &props.animation.transition);
    let (root, chosen) = (use_node_ref(), use_state_eq(|| None::<Action>));
    let intervene = {
        let (act, on_intervene) = (props.act.clone(), props.on_intervene.clone());
        Callback::from(move |intervention| {
            act.emit(Intent::Linger);
            on_intervene.emit(intervention);
        })
    };
    let on_action = {
        let (chosen, on_action) = (chosen.clone(), props.on_action.clone());
        move |action: Action| {
            chosen.set(Some(action.clone()).filter(|action| chosen.as_ref() != Some(action)));
            on_action.emit(action);
        }
    };
    use_effect_with((root.clone(), (*chosen).clone()), |(root, _)| {
        _ = find(root, ".menu").map(|menu| menu.unchecked_into::<HtmlElement>().focus());
    });
    // Where the queues lie below the nodes, following both would toss the picture up and down.
    let is_beside = drawn.place_of("queues").is_some_and(|queues| queues.y == 0);
    use_effect_with((root.clone(), frame.step.clone()), move |(root, step)| {
        let app = step.app.filter(|_| is_beside).map(|app| format!("app:{app}"));
        let subject = step.node.map(|node| format!("node:{node}")).or(app);
        subject.and_then(|key| drawn_item(root, &key)).into_iter().for_each(|item| bring_into_sight(&item));
    });
    let menu = chosen.as_ref().and_then(|action| offers(frame, action)).and_then(|(key, name, offers)| {
        let (place, root, chosen) = (drawn.place_of(&key)?, root.clone(), chosen.setter());
        let close = Callback::from(move |()| {
            _ = drawn_item(&root, &key).map(|item| item.unchecked_into::<SvgElement>().focus());
            chosen.set(None);
        });
        Some(menu(Rect { x: place.x.min(drawn.width - MENU_WIDTH), ..place }, &name, offers, &intervene, close))
    });
    let dismiss = {
        let chosen = chosen.setter();
        move |event: PointerEvent| {
            let within =
                event.target_dyn_into::<Element>().and_then(|target| target.closest(".menu, g[role=button]").ok()?);
            if within.is_none() {
                chosen.set(None);
            }
        }
    };
    html! {
        <>
            {tools(&props.side, &intervene)}
            <div ref={root} class="touch" onpointerdown={dismiss}>
                <SceneView animation={props.animation.clone()} label={STAGE_LABEL} {on_action} />
                {for menu}
                {handles::handles(frame, drawn, &intervene, &props.act)}
            </div>
        </>
    }
}

fn find(root: &NodeRef, selector: &str) -> Option<Element> {
    root.cast::<Element>()?.query_selector(selector).ok()?
}

/// A key holds users' names, so it is not made part of a selector.
fn drawn_item(root: &NodeRef, key: &str) -> Option<Element> {
    let mut items = std::iter::successors(find(root, "svg")?.first_element_child(), Element::next_element_sibling);
    items.find(|item| item.get_attribute("data-key").as_deref() == Some(key))
}

/// Scrolls the picture, and never the page, if it is taller than its room.
fn bring_into_sight(item: &Element) {
    let ancestors = std::iter::successors(item.parent_element(), |child| child.parent_element());
    let scrollers = ancestors.filter(|ancestor| ancestor.matches(".scenery, .body") == Ok(true));
    for scroller in scrollers.filter(|scroller| scroller.scroll_height() > scroller.client_height()) {
        let [own, room] = [item, &scroller].map(Element::get_bounding_client_rect);
        let by = (own.bottom() + 4.0 - room.bottom()).max(0.0).min(own.top() - 4.0 - room.top());
        scroller.scroll_by_with_x_and_y(0.0, by);
    }
}

fn tools(side: &Side, intervene: &Callback<Intervention>) -> Html {
    let button = |label: &'static str, intervention: Intervention| {
        html! { <button type="button" class="button" onclick={intervene.reform(move |_| intervention.clone())}>{label}</button> }
    };
    let switch = |label: &'static str, needs_restart: bool, is_on: bool, intervention: fn(bool) -> Intervention| {
        let how = match needs_restart {
            true => {
                "Hadoop reads this only at start-up, so the ResourceManager restarts. It keeps the running containers."
            }
            false => "Changes the setting, and refreshes the queues.",
        };
        html! {
            <button type="button" role="switch" aria-checked={is_on.to_string()} data-meaning={how} aria-description={how}
                onclick={intervene.reform(move |_| intervention(!is_on))}>
                {label}if needs_restart { <small aria-hidden="true">{"restarts the RM"}</small> }
            </button>
        }
    };
    let frame = &side.frame;
    html! {
        <div class="tools" role="group" aria-label="Act on the cluster">
            {button("+ node", Intervention::AddNode)}
            {switch("Preemption", frame.is_fair(), frame.preempts, Intervention::Preemption)}
            {for frame.multi_node.map(|is_on| switch("Multi-node", true, is_on, Intervention::MultiNodePlacement))}
            if frame.last && side.overview.progress.stopped == Some(Stopped::Until) { {button("Run 5 min more", Intervention::RunOn)} }
        </div>
    }
}

type Offers = Vec<(&'static str, Intervention)>;

/// The key and the name of what was chosen, and what can be done to it now.
fn offers(frame: &Frame, chosen: &Action) -> Option<(String, String, Offers)> {
    match chosen {
        &Action::SelectApp(id) => {
            let name = &frame.apps.items.iter().find(|app| app.id == id && !app.state.is_final())?.name;
            let offers =
                vec![("Kill", Intervention::KillApp(name.clone())), ("Finish", Intervention::FinishApp(name.clone()))];
            Some((format!("app:{id}"), name.clone(), offers))
        }
        Action::SelectContainer(id) => {
            let mut processes = frame.nodes.items.iter().flat_map(|node| &node.processes);
            let process = processes.find(|process| process.id == *id && process.state == BlockState::Running)?;
            let finish = match process.is_am {
                true => Intervention::FinishApp(process.app_name.clone()),
                false => Intervention::FinishContainer(id.clone()),
            };
            Some((
                format!("book:{id}"),
                id.clone(),
                vec![("Kill", Intervention::KillContainer(id.clone())), ("Finish", finish)],
            ))
        }
        Action::Explain(_) | Action::GoToStep(_) => None,
    }
}

fn menu(beside: Rect, name: &str, offers: Offers, intervene: &Callback<Intervention>, close: Callback<()>) -> Html {
    let button = |(label, intervention): (&'static str, Intervention)| {
        let (intervene, close) = (intervene.clone(), close.clone());
        let onclick = move |_| {
            intervene.emit(intervention.clone());
            close.emit(());
        };
        html! { <button type="button" aria-label={format!("{label} {name}")} {onclick}>{label}</button> }
    };
    let buttons: Html = offers.into_iter().map(button).collect();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close.emit(());
        }
    };
    html! {
        <div key="menu" class="menu" role="group" aria-label={name.to_owned()} tabindex="-1" {onkeydown}
            ~style={format!("left:{}px;top:{}px", beside.x.max(0), beside.bottom() + 4)}>
            <span>{name}</span>{buttons}
        </div>
    }
}
