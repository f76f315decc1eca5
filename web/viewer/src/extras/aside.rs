//! Beside the stage: the sequence diagram, the working of the latest decision, and the reasons for a wait.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yarnscope_draw::{Action, lane_heads, sequence};
use yarnscope_view::request::GetRecent;
use yarnscope_view::units::clock;
use yarnscope_view::{CheckRow, Decision, Overview, Recent, Subject};
use yew::prelude::*;

use crate::body::BodyProps;
use crate::session::{Move, Side, exact_position};
use crate::size::use_size;
use crate::state::subject_of;
use crate::widgets::annotated;
use crate::{Animation, Client, Intent, SceneView, Task, inspector};

/// How many steps back the diagram reaches.
const STEPS: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Messages,
    Decision,
    Why,
}

pub(super) fn aside(props: &BodyProps) -> Html {
    let (reasons, alarms) = (Html::from_iter(inspector::sections(props)), inspector::violations(&props.arrived));
    html! {
        <Aside client={props.client.clone()} side={props.sides[0].clone()} subject={subject_of(&props.view)} {reasons} {alarms} act={&props.act} />
    }
}

#[derive(PartialEq, Properties)]
struct AsideProps {
    client: Client,
    side: Side,
    subject: Option<Subject>,
    reasons: Html,
    alarms: Html,
    act: Callback<Intent>,
}

/// A ticket is about who told whom what. Any other run in which something waits for most of the time is about that wait.
fn first_tab(run: &Overview) -> Tab {
    let waits_long = run.spans.iter().any(|span| span.waited_ms > run.progress.time_ms / 2);
    if waits_long && run.ticket().is_none() { Tab::Why } else { Tab::Messages }
}

#[component]
fn Aside(props: &AsideProps) -> Html {
    let (picked, recent) = (use_state_eq(|| None), use_state(|| None::<(Rc<Recent>, u64)>));
    let setter = picked.setter();
    use_effect_with(props.subject.clone(), move |subject| setter.set(subject.as_ref().map(|_| Tab::Why)));
    let tab = picked.unwrap_or(*use_memo(props.side.overview.title.clone(), |_| first_tab(&props.side.overview)));
    let setter = recent.setter();
    use_effect_with((props.client.clone(), props.side.clone(), tab != Tab::Why), move |(client, side, is_needed)| {
        let (client, step) = (client.clone(), side.frame.step.number);
        let call = GetRecent { run: 0, at: exact_position(&side.frame), steps: STEPS };
        let task = is_needed.then(|| {
            Task::spawn(async move { setter.set(client.call(call).await.ok().map(|recent| (recent.into(), step))) })
        });
        move || drop(task)
    });
    let button = |(own, name): (Tab, &'static str)| {
        let picked = picked.setter();
        html! { <button type="button" aria-pressed={(own == tab).to_string()} onclick={move |_| picked.set(Some(own))}>{name}</button> }
    };
    let tabs = [(Tab::Messages, "Messages"), (Tab::Decision, "Last decision"), (Tab::Why, "Why it waits")];
    html! {
        <div class="plate aside">
            <div class="tabs" role="group" aria-label="Beside the picture">{for tabs.map(button)}</div>
            {match (tab, &*recent) {
                (Tab::Why, _) => html! { <div class="inspector" role="group" aria-label="Reasons" tabindex="0">{props.reasons.clone()}</div> },
                (Tab::Messages, Some((recent, step))) => html! { <Messages recent={recent.clone()} {step} act={&props.act} /> },
                (Tab::Decision, Some((recent, _))) => html! { <Working decision={recent.decision.clone()} act={&props.act} /> },
                (_, None) => html! { <div class="inspector" /> },
            }}
            <div class="alarms">{props.alarms.clone()}</div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct MessagesProps {
    recent: Rc<Recent>,
    step: u64,
    act: Callback<Intent>,
}

#[component]
fn Messages(MessagesProps { recent, step, act }: &MessagesProps) -> Html {
    let rows = use_node_ref();
    let (width, height) = use_size(&rows);
    let drawn = use_memo((recent.clone(), *step, width), |(recent, step, width)| {
        [lane_heads(&recent.sequence, *width), sequence(&recent.sequence, *width, *step)]
            .map(|scene| Rc::new(Animation::still(&scene)))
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
            <div class="heads">if width > 0 { <SceneView animation={drawn[0].clone()} label="The lanes" /> }</div>
            <div ref={rows} class="rows">
                if recent.sequence.rows.is_empty() {
                    <p class="hint">{"Each message between an AM, the ResourceManager and a node will be drawn here. Choose one to go there."}</p>
                } else if width > 0 {
                    <SceneView animation={drawn[1].clone()} label="Sequence diagram" {on_action} />
                }
            </div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct WorkingProps {
    decision: Option<Decision>,
    act: Callback<Intent>,
}

#[component]
fn Working(WorkingProps { decision, act }: &WorkingProps) -> Html {
    let shows_names = use_state_eq(|| false);
    let Some(Decision { step, time_ms, headline, parts }) = decision.clone() else {
        return html! { <div class="inspector"><p class="hint">{"Nothing has been placed, preempted or released lately."}</p></div> };
    };
    let row = |row: &CheckRow| {
        html! {
            <li class={if row.passed { "passed" } else { "unmet" }}>
                {inspector::verdict(row.passed)}
                <div>
                    <p>{annotated(&row.title)}</p>
                    <p class="sum">{annotated(&row.arithmetic)}</p>
                    if *shows_names { {inspector::properties(&row.properties)} }
                </div>
            </li>
        }
    };
    let part = |(heading, rows): &(String, Vec<CheckRow>)| {
        html! { <div class="section"><div class="heading"><b>{heading}</b></div><ul class="checks">{for rows.iter().map(row)}</ul></div> }
    };
    let setter = shows_names.setter();
    let onchange = move |event: Event| setter.set(event.target_unchecked_into::<HtmlInputElement>().checked());
    html! {
        <div class="inspector working" role="group" aria-label="Last decision" tabindex="0">
            <p class="message">
                <button type="button" class="link" title="Go there" onclick={act.reform(move |_| Intent::Go(Move::Step(0, step)))}>{clock(time_ms)}</button>
                {" "}{headline}
            </p>
            {for parts.iter().map(part)}
            <label class="hint"><input type="checkbox" checked={*shows_names} {onchange} />{"Show Hadoop's methods and activities"}</label>
        </div>
    }
}
