//! Beside the stage: why an application waits, the invariants, the ask tables and a container's states.

use std::rc::Rc;

use yarnscope_draw::state_diagram;
use yarnscope_view::{
    AppRow, AskRow, CheckRow, Frame, InvariantRow, Lifecycle, Section, Severity, Subject, View, Wait,
};
use yew::prelude::*;

use crate::body::BodyProps;
use crate::caption::longest;
use crate::scene::{Animation, SceneView};
use crate::session::{Move, Side};
use crate::state::subject_of;
use crate::widgets::{annotated, icon, icon_button, icons};
use crate::{Intent, Panel};

const DIAGRAM_WIDTH: i32 = 264;

pub fn inspector(props: &BodyProps) -> Html {
    let (shows, side) = (|panel| props.figure.panels.shows(panel), &props.sides[0]);
    let has_alarms = shows(Panel::Alarms) || shows(Panel::Invariants);
    let shown = |frame: &Frame| -> Vec<_> {
        (has_alarms && !props.figure.fits && props.lesson.is_none())
            .then(|| violations(frame))
            .into_iter()
            .chain(sections(props, frame))
            .collect()
    };
    // A figure keeps room for the reasons of every step at which they differ.
    let length = |wait: &Wait| {
        let checks = wait.checks.iter().map(|check| check.title.len() + check.arithmetic.len());
        checks.sum::<usize>() + wait.message.len() + wait.next.text.len()
    };
    let size = |frame: &Frame| {
        (frame.wait.as_ref().map(length), frame.lifecycle.as_ref().map(|it| it.invalid_event.is_some()))
    };
    let differs = |pair: &&[Rc<Frame>]| size(&pair[0]) != size(&pair[1]);
    let others = side.samples.windows(2).filter(differs).map(|pair| &pair[1]).chain(side.samples.first());
    let present = shown(&props.arrived);
    html! {
        <>
            if has_alarms && props.figure.fits { {alarm_line(side)} }
            if !present.is_empty() {
                <div class="reasons">
                    <div class="plate inspector" role="group" aria-label="Reasons" tabindex="0">{for present}</div>
                    {for others.filter(|_| subject_of(&props.view).is_none()).map(|frame| html! { <div class="plate inspector unseen">{for shown(frame)}</div> })}
                </div>
            }
        </>
    }
}

/// The broken invariants in one place, whose height does not change.
pub fn alarm_line(side: &Side) -> Html {
    let broken =
        |frame: &Frame| frame.invariants.iter().filter_map(|row| row.broken.as_deref()).collect::<Vec<_>>().join(" ");
    let is_error = side.frame.invariants.iter().any(|row| row.broken.is_some() && row.severity == Severity::Error);
    let text = broken(&side.frame);
    let class = classes!("violation", is_error.then_some("error"), text.is_empty().then_some("blank"));
    Html::from_iter(
        longest(side, &broken).map(|longest| html! { <p {class} data-longest={longest}><span>{text}</span></p> }),
    )
}

/// All but the alarms. What the reader has asked about is answered, whatever the panels.
pub fn sections(props: &BodyProps, frame: &Frame) -> Vec<Html> {
    let subject = props.view.selected.or(frame.wait.as_ref().map(|wait| wait.app)).or(frame.step.app);
    let app = frame.apps.items.iter().find(|app| Some(app.id) == subject);
    let sections = [
        (Panel::Why, why(props, frame, app)),
        (Panel::Asks, app.map(ask_tables).unwrap_or_default()),
        (Panel::States, frame.lifecycle.as_ref().filter(|_| !props.in_time_lapse).map(states).unwrap_or_default()),
        (Panel::Invariants, invariants(&frame.invariants)),
    ];
    let is_asked = subject_of(&props.view).is_some();
    let shows = |panel| props.figure.panels.shows(panel) && props.lesson.is_none() || panel == Panel::Why && is_asked;
    sections.into_iter().filter(|&(panel, _)| shows(panel)).map(|(_, html)| html).collect()
}

fn section(class: &'static str, heading: &str, tools: Html, content: Html) -> Html {
    html! { <div class={classes!("section", class)}><div class="heading"><b>{heading}</b>{tools}</div>{content}</div> }
}

fn why(props: &BodyProps, frame: &Frame, app: Option<&AppRow>) -> Html {
    let BodyProps { act, view, answer, .. } = props;
    let subject = subject_of(view);
    // A time-lapse has no answers, so it shows a wait whatever is chosen.
    let about_app = matches!(subject, None | Some(Subject::App(_))) || props.in_time_lapse;
    let wait = frame.wait.as_ref().filter(|_| about_app);
    let app = app.filter(|_| about_app && (wait.is_some() || view.selected.is_some()));
    let heading = match (wait, answer) {
        (Some(wait), _) => format!("Why is {} waiting?", wait.app_name),
        (None, Some(answer)) => answer.title.clone(),
        (None, None) if props.in_time_lapse && view.selected.is_some() => "It is not waiting".to_owned(),
        (None, None) => "Nothing is waiting".to_owned(),
    };
    let follow = |app: &AppRow| {
        let following = view.follow == Some(app.id);
        let show = Intent::Show(Box::new(View {
            follow: (!following).then_some(app.id),
            selected: Some(app.id),
            ..view.clone()
        }));
        html! {
            <button type="button" class="button small" aria-pressed={following.to_string()} onclick={act.reform(move |_| show.clone())}
                title="Show only the steps, nodes and competitors that bear on this application">{"Follow"}</button>
        }
    };
    let tools = html! {
        <>
            {for app.map(follow)}
            if subject.is_some() {
                {icon_button("quiet small", "Clear the selection", icons::CROSS, act.reform(|_| Intent::Select(None)))}
            }
        </>
    };
    let content = html! {
        <>
            {for wait.map(|wait| reasons(wait, act))}
            if let Some((name, on_fix)) = wait.map(|wait| wait.app_name.clone()).zip(props.on_fix.as_ref()) {
                <button type="button" class="button chip find-fix" onclick={on_fix.reform(move |_| name.clone())}>{"Find a fix"}{icon(icons::ARROW)}</button>
            }
            {for answer.iter().flat_map(|answer| &answer.sections).map(|part| question(part, wait.is_none(), act))}
            if wait.is_none() && answer.is_none() { <p class="hint">{"Choose an application or a container to ask about it."}</p> }
        </>
    };
    section("why", &heading, tools, content)
}

fn reasons(wait: &Wait, act: &Callback<Intent>) -> Html {
    let check = |check: &CheckRow| {
        html! {
            <li class={if check.passed { "passed" } else { "failed" }}>
                {verdict(check.passed)}
                <div>
                    <p>{annotated(&check.title)}</p>
                    <p class="sum">{annotated(&check.arithmetic)}</p>
                    if !check.passed { {properties(&check.properties)} }
                </div>
            </li>
        }
    };
    html! {
        <>
            if wait.checks.iter().all(|check| check.passed) { <p class="message">{annotated(&wait.message)}</p> }
            <ul class="checks">{for wait.checks.iter().map(check)}</ul>
            <div class={classes!("outlook", wait.next.stuck.then_some("stuck"))}>
                <b>{"What happens next"}</b>
                <p>{annotated(&wait.next.text)}{" "}{go_there(wait.next.step, act)}</p>
            </div>
        </>
    }
}

pub fn verdict(passed: bool) -> Html {
    let (label, outline) = if passed { ("Yes", icons::TICK) } else { ("No", icons::CROSS) };
    html! { <span class="verdict" role="img" aria-label={label}>{icon(outline)}</span> }
}

/// Property names, which may break after each dot.
pub fn properties(names: &[String]) -> Html {
    let breakable =
        |name: &String| html! { <code>{for name.split_inclusive('.').map(|part| html! { <>{part}<wbr /></> })}</code> };
    names.iter().map(breakable).collect()
}

fn go_there(step: Option<u64>, act: &Callback<Intent>) -> Html {
    let Some(step) = step else { return Html::default() };
    html! {
        <button type="button" class="link" onclick={act.reform(move |_| Intent::Go(Move::Step(0, step)))}>{"Go there"}{icon(icons::ARROW)}</button>
    }
}

fn question(part: &Section, open: bool, act: &Callback<Intent>) -> Html {
    html! {
        <details {open}>
            <summary>{&part.question}</summary>
            {for part.lines.iter().map(|line| html! { <p class="sum">{annotated(line)}</p> })}
            {properties(&part.properties)}
            {go_there(part.step, act)}
        </details>
    }
}

/// The invariants that are broken just now.
pub fn violations(frame: &Frame) -> Html {
    let notice = |row: &InvariantRow| {
        let message = row.broken.as_ref()?;
        Some(html! {
            <div class={classes!("violation", row.severity.into_str())} data-invariant={row.id.clone()}>
                <b>{icon(icons::ALERT)}{row.id.replace('-', " ")}</b><p>{annotated(message)}</p>
            </div>
        })
    };
    frame.invariants.iter().filter_map(notice).collect()
}

fn invariants(rows: &[InvariantRow]) -> Html {
    let row = |row: &InvariantRow| {
        html! {
            <li class={if row.broken.is_some() { "failed" } else { "passed" }}>
                {verdict(row.broken.is_none())}
                <p>{&row.title}if row.episodes > 0 && row.broken.is_none() { <span class="sum">{" · broken earlier"}</span> }</p>
            </li>
        }
    };
    if rows.is_empty() {
        return Html::default();
    }
    let holding = rows.iter().filter(|row| row.broken.is_none()).count();
    let count = html! { <span class="sum">{format!("{holding} of {} hold", rows.len())}</span> };
    section("invariants", "Invariants", count, html! { <ul class="checks">{for rows.iter().map(row)}</ul> })
}

/// What the AM's client believes that it has asked for, beside what the ResourceManager has on record.
fn ask_tables(app: &AppRow) -> Html {
    let row = |ask: &AskRow| {
        let client = ask.client?;
        Some(html! {
            <tr class={(client != ask.outstanding).then_some("differs")}>
                <th scope="row">{format!("{}, priority {}", ask.size_text, ask.priority)}</th>
                <td>{client}</td><td>{ask.outstanding}</td>
            </tr>
        })
    };
    let rows: Vec<_> = app.asks.iter().filter_map(row).collect();
    if rows.is_empty() {
        return Html::default();
    }
    let table = html! {
        <table>
            <thead><tr><th>{"Container"}</th><th>{"AM's client"}</th><th>{"RM"}</th></tr></thead>
            <tbody>{for rows}</tbody>
        </table>
    };
    section("asks", &format!("What {} asks for", app.name), Html::default(), table)
}

fn states(lifecycle: &Lifecycle) -> Html {
    let animation = Rc::new(Animation::still(&state_diagram(lifecycle, DIAGRAM_WIDTH)));
    let diagram = html! {
        <>
            <SceneView {animation} label={format!("{} is {}", lifecycle.container, lifecycle.state)} />
            if let Some(event) = &lifecycle.invalid_event {
                <p class="invalid">{format!("Invalid event: {event} at {}", lifecycle.state)}</p>
            }
        </>
    };
    section("states", &format!("State of {}", lifecycle.container), Html::default(), diagram)
}
