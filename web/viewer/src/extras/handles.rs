//! The buttons and sliders that lie on the stage.

use web_sys::HtmlInputElement;
use yarnscope_draw::{Handle, Rect, Transition};
use yarnscope_view::{Frame, Intervention, QueueRow};
use yew::prelude::*;

use crate::Intent;

pub(super) fn handles(
    frame: &Frame,
    drawn: &Transition,
    intervene: &Callback<Intervention>,
    act: &Callback<Intent>,
) -> Html {
    let button = |label: String, text: &'static str, place, intervention: Intervention| {
        html! {
            <button key={label.clone()} type="button" class="handle" aria-label={label} ~style={style(place)}
                onclick={intervene.reform(move |_| intervention.clone())}>{text}</button>
        }
    };
    let handle = |(handle, place)| match handle {
        Handle::AddJob(queue) => button(
            format!("Add a job to {}", name_of(queue)),
            "+ job",
            place,
            Intervention::AddJob { queue: queue.path.clone() },
        ),
        Handle::FailNode(name) => button(format!("Crash {name}"), "Crash", place, Intervention::FailNode(name.into())),
        Handle::Limit { queue, is_maximum, percent, most } => {
            let what = if is_maximum {
                "Maximum"
            } else if frame.is_fair() {
                "Steady share"
            } else {
                "Guarantee"
            };
            let (label, QueueRow { path, partition, .. }) = (format!("{what} of {}", name_of(queue)), queue.clone());
            let on_set = intervene.reform(move |percent| {
                let (queue, partition) = (path.clone(), partition.clone());
                match is_maximum {
                    true => Intervention::SetMaximum { queue, partition, percent },
                    false => Intervention::SetGuarantee { queue, partition, percent },
                }
            });
            let key = label.clone();
            html! { <Slider {key} {label} {is_maximum} {place} {percent} {most} {on_set} {act} /> }
        }
    };
    html! { <div key="handles" class="handles">{for yarnscope_draw::handles(frame, drawn).into_iter().map(handle)}</div> }
}

fn name_of(queue: &QueueRow) -> String {
    let name = queue.path.trim_start_matches("root.");
    if queue.partition.is_empty() { name.into() } else { format!("{name} [{}]", queue.partition) }
}

fn style(Rect { x, y, width, height }: Rect) -> String {
    format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
}

#[derive(PartialEq, Properties)]
struct SliderProps {
    label: String,
    is_maximum: bool,
    place: Rect,
    percent: u32,
    most: u32,
    on_set: Callback<u32>,
    act: Callback<Intent>,
}

/// Follows the reader's hand until it lets go. What the run makes of the value then shows in `percent`.
#[component]
fn Slider(props: &SliderProps) -> Html {
    let held = use_state_eq(|| None::<u32>);
    let value_of =
        |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value().parse::<u32>().unwrap_or(0);
    let oninput = {
        let (held, act) = (held.setter(), props.act.clone());
        move |event: InputEvent| {
            act.emit(Intent::Linger);
            held.set(Some(value_of(&event)));
        }
    };
    // The arrow keys make one refresh when the key is let go, as a drag does.
    let let_go = {
        let (held, on_set, percent) = (held.clone(), props.on_set.clone(), props.percent);
        Callback::from(move |()| {
            held.filter(|&value| value != percent).into_iter().for_each(|value| on_set.emit(value));
            held.set(None);
        })
    };
    let value = held.unwrap_or(props.percent);
    html! {
        <span class={classes!("limit", props.is_maximum.then_some("maximum"))} ~style={style(props.place)}>
            <input type="range" min="0" max={props.most.to_string()} value={value.to_string()} aria-label={props.label.clone()}
                aria-valuetext={format!("{value}%")} title={format!("{}: drag to refresh the queues now", props.label)} {oninput}
                onpointerup={let_go.reform(|_| ())} ontouchend={let_go.reform(|_| ())} onkeyup={let_go.reform(|_| ())} onblur={let_go.reform(|_| ())} />
            if held.is_some() { <output>{format!("{}: {value}%", props.label)}</output> }
        </span>
    }
}
