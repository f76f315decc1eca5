//! The Ask tab: questions about anything with a name, and charts of the whole run.

use std::rc::Rc;

use yarnscope_view::{Answer, Frame, Overview, Position, Section, Subject, request};
use yarnscope_viewer::Command;
use yarnscope_viewer::widgets::{icon, icons};
use yew::prelude::*;

use super::charts::Charts;
use super::entry::value_of;
use super::{Tools, section};
use crate::latest::use_latest;
use crate::state::Act;

#[derive(PartialEq, Properties)]
pub struct AskProps {
    pub tools: Tools,
    pub frame: Rc<Frame>,
    pub overview: Rc<Overview>,
}

#[component]
pub fn Ask(AskProps { tools, frame, overview }: &AskProps) -> Html {
    let (typed, subject) = (use_state(String::new), use_state(String::new));
    let (client, run) = (tools.handle.client(), tools.run);
    let at_step = frame.time_ms == frame.step.time_ms && run == 0;
    let at = if at_step { Position::Step(frame.step.number) } else { Position::Time(frame.time_ms) };
    let inputs = (String::clone(&subject), at, Rc::as_ptr(overview) as usize);
    let reply = use_latest(inputs, move |(name, at, _)| async move {
        let client = client.filter(|_| !name.is_empty())?;
        Some(client.call(request::Ask { run, at, subject: Subject::Named(name) }).await)
    });

    let queues = frame.queues.items.iter().map(|queue| &queue.path);
    let names: Vec<String> = (queues.chain(frame.apps.items.iter().map(|app| &app.name)))
        .chain(frame.nodes.items.iter().map(|node| &node.name))
        .cloned()
        .collect();
    let choose = {
        let (typed, subject) = (typed.setter(), subject.setter());
        Callback::from(move |name: String| {
            subject.set(name.trim().to_owned());
            typed.set(name);
        })
    };
    let oninput = {
        let (typed, choose, names) = (typed.setter(), choose.clone(), names.clone());
        move |event: InputEvent| match value_of(&event) {
            name if names.contains(&name) => choose.emit(name),
            other => typed.set(other),
        }
    };
    let question = html! {
        <>
            <input type="search" list="workbench-names" value={String::clone(&typed)} {oninput} onchange={choose.reform(|event| value_of(&event))}
                aria-label="Ask about" placeholder="A queue, application, node or container" />
            <datalist id="workbench-names">{for names.into_iter().map(|value| html! { <option {value} /> })}</datalist>
            {match reply.value.as_deref() {
                Some(Some(Ok(found))) => answer(found, tools),
                Some(Some(Err(failure))) => html! { <p class="sum">{&failure.message}</p> },
                _ => html! { <p class="sum">{"Name one, or choose it in a chart. The answer follows the timeline."}</p> },
            }}
        </>
    };
    let handle = tools.handle.clone();
    let on_seek = Callback::from(move |time| handle.send(Command::Seek(format!("{time}ms"))));
    html! {
        <>
            {section("Ask about", question)}
            <Charts overview={overview.clone()} time_ms={frame.time_ms} on_choose={choose} {on_seek} />
        </>
    }
}

fn answer(answer: &Answer, tools: &Tools) -> Html {
    let properties = |names: &[String]| names.iter().map(|name| html! { <code>{name}</code> }).collect::<Html>();
    let fixing = |app: String| tools.act.reform(move |_| Act::Fix(app.clone()));
    let part = |part: &Section| {
        html! {
            <div>
                <h3>{&part.question}</h3>
                {for part.lines.iter().map(|line| html! { <p>{line}</p> })}
                {properties(&part.properties)}
            </div>
        }
    };
    html! {
        <div class="answer">
            if let Some(wait) = &answer.wait {
                <div>
                    <h3>{format!("Why is {} waiting?", wait.app_name)}</h3>
                    <p>{&wait.message}</p>{properties(&wait.properties)}
                    <p>
                        {&wait.next.text}{" "}
                        <button type="button" class="link" onclick={fixing(wait.app_name.clone())}>
                            {"Find a fix"}{icon(icons::ARROW)}
                        </button>
                    </p>
                </div>
            }
            {for answer.sections.iter().map(part)}
        </div>
    }
}
