//! Beside the stage: the sequence diagram, the working of the latest decision, and the reasons for a wait.

use web_sys::HtmlInputElement;
use yarnscope_view::units::clock;
use yarnscope_view::{CheckRow, Decision, Overview, Subject};
use yew::prelude::*;

use crate::body::BodyProps;
use crate::messages::{Messages, use_recent};
use crate::session::{Move, Side};
use crate::state::subject_of;
use crate::widgets::annotated;
use crate::{Client, Intent, inspector};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Messages,
    Decision,
    Why,
}

pub(super) fn aside(props: &BodyProps) -> Html {
    let (reasons, alarms) =
        (Html::from_iter(inspector::sections(props, &props.arrived)), inspector::violations(&props.arrived));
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
    let picked = use_state_eq(|| None);
    let setter = picked.setter();
    use_effect_with(props.subject.clone(), move |subject| setter.set(subject.as_ref().map(|_| Tab::Why)));
    let tab = picked.unwrap_or(*use_memo(props.side.overview.title.clone(), |_| first_tab(&props.side.overview)));
    let recent = use_recent(&props.client, &props.side, tab == Tab::Decision);
    let button = |(own, name): (Tab, &'static str)| {
        let picked = picked.setter();
        html! { <button type="button" aria-pressed={(own == tab).to_string()} onclick={move |_| picked.set(Some(own))}>{name}</button> }
    };
    let tabs = [(Tab::Messages, "Messages"), (Tab::Decision, "Last decision"), (Tab::Why, "Why it waits")];
    let tabs = tabs.into_iter().filter(|&(tab, _)| tab != Tab::Decision || !props.side.frame.is_logged);
    html! {
        <div class="plate aside">
            <div class="tabs" role="group" aria-label="Beside the picture">{for tabs.map(button)}</div>
            {match (tab, &recent) {
                (Tab::Why, _) => html! { <div class="inspector" role="group" aria-label="Reasons" tabindex="0">{props.reasons.clone()}</div> },
                (Tab::Messages, _) => html! { <Messages client={props.client.clone()} side={props.side.clone()} act={&props.act} /> },
                (Tab::Decision, Some((recent, _))) => html! { <Working decision={recent.decision.clone()} act={&props.act} /> },
                (Tab::Decision, None) => html! { <div class="inspector" /> },
            }}
            <div class="alarms">{props.alarms.clone()}</div>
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
