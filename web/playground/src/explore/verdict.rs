//! All of a scenario's variants over many seeds or a swept value, in one table.

use web_sys::HtmlInputElement;
use yarnscope_explore::{Row, Sweep, Verdict, VerdictOptions};
use yarnscope_view::{Failure, Source};
use yarnscope_viewer::Task;
use yarnscope_viewer::widgets::{choice, failure_notice};
use yew::prelude::*;

use super::{pool, tick};

/// No seeds is the scenario as it is written.
const SEED_COUNTS: [u64; 4] = [0, 50, 200, 1000];

#[derive(PartialEq, Properties)]
pub struct VerdictProps {
    pub source: Source,
}

pub enum Message {
    Seeds(usize),
    VaryWorkload(bool),
    Sweep(String),
    Start,
    Progress(Verdict),
    Ended(Result<(), Failure>),
}

#[derive(Default)]
pub struct VerdictPanel {
    /// An index into [`SEED_COUNTS`].
    seeds: usize,
    vary_workload: bool,
    sweep: String,
    running: Option<Task>,
    verdict: Verdict,
    failure: Option<Failure>,
}

impl VerdictPanel {
    fn start(&self, context: &Context<Self>) -> Result<Task, Failure> {
        let sweep = Some(self.sweep.trim()).filter(|text| !text.is_empty()).map(str::parse::<Sweep>).transpose();
        let sweep = sweep.map_err(|message| Failure::new(format!("The value to sweep: {message}.")))?;
        let (link, source, seeds) = (context.link().clone(), context.props().source.clone(), SEED_COUNTS[self.seeds]);
        let options =
            VerdictOptions { variants: Vec::new(), sweep, vary_workload: Some(self.vary_workload && seeds > 0) };
        Ok(Task::spawn(async move {
            let show = |verdict| link.send_message(Message::Progress(verdict));
            let ended = pool::verdict(Source { variant: None, ..source }, options, seeds, show).await;
            link.send_message(Message::Ended(ended));
        }))
    }
}

impl Component for VerdictPanel {
    type Message = Message;
    type Properties = VerdictProps;

    fn create(_: &Context<Self>) -> Self {
        Self { seeds: 2, ..Self::default() }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Seeds(index) => self.seeds = index,
            Message::VaryWorkload(on) => self.vary_workload = on,
            Message::Sweep(text) => self.sweep = text,
            Message::Start => {
                let started = self.start(context);
                (self.verdict, self.failure) = (Verdict::default(), started.as_ref().err().cloned());
                self.running = started.ok();
            }
            Message::Progress(verdict) => self.verdict = verdict,
            Message::Ended(ended) => (self.running, self.failure) = (None, ended.err()),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, running) = (context.link(), self.running.is_some());
        let count = |&count: &u64| if count == 0 { "As written".into() } else { format!("{count} seeds") };
        let oninput = link
            .callback(|event: InputEvent| Message::Sweep(event.target_unchecked_into::<HtmlInputElement>().value()));
        let done = self.verdict.rows.first().map_or(0, Row::runs);
        html! {
            <>
                <p>{"Runs every variant over the same seeds, without faults, and counts who starves, who waits and what breaks."}</p>
                <fieldset disabled={running}>
                    <label class="sweep">
                        {"Sweep a value"}
                        <input value={self.sweep.clone()} {oninput} placeholder="apps.A.tasks.exit-delay=0s,3s,10s" spellcheck="false" />
                    </label>
                    {tick("Other applications each time", self.vary_workload, link.callback(Message::VaryWorkload))}
                </fieldset>
                <div class="actions">
                    if running {
                        <progress aria-label="Seeds run" max={SEED_COUNTS[self.seeds].max(1).to_string()} value={done.to_string()} />
                        <button type="button" class="button" onclick={link.callback(|_| Message::Ended(Ok(())))}>{"Cancel"}</button>
                    } else {
                        {choice("How many seeds", SEED_COUNTS.iter().map(count).collect(), self.seeds, link.callback(Message::Seeds))}
                        <button type="button" class="button primary" onclick={link.callback(|_| Message::Start)}>{"Compare"}</button>
                    }
                </div>
                {for self.failure.iter().map(|failure| failure_notice(failure, None))}
                if done > 0 { {table(&self.verdict, running)} }
            </>
        }
    }
}

fn table(verdict: &Verdict, running: bool) -> Html {
    let row = |row: &Row| {
        html! {
            <tr>
                <th scope="row">{&row.title}{for row.status.iter().map(|status| html! { <small class="sum">{status}</small> })}</th>
                {for row.value.clone().into_iter().chain(verdict.cells(row)).map(|cell| html! { <td>{cell}</td> })}
            </tr>
        }
    };
    let head = ["Variant"].into_iter().chain(verdict.swept.as_ref().map(|_| "Value")).chain(Verdict::COLUMNS);
    html! {
        <div class="verdict" role="region" aria-label="Verdict" tabindex="0" aria-busy={running.to_string()}>
            <table>
                <caption class="sum">{verdict.legend()}</caption>
                <thead><tr>{for head.map(|name| html! { <th scope="col">{name}</th> })}</tr></thead>
                <tbody>{for verdict.rows.iter().map(row)}</tbody>
            </table>
        </div>
    }
}
