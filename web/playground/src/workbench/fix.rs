//! The Fix tab: the smallest changes that end a wait, each proved by running it.

use std::rc::Rc;

use yarnscope_fix::{Advice, Change, Goal, ReportFormat};
use yarnscope_view::{ComparedScenario, Failure, File, Overview};
use yarnscope_viewer::Task;
use yarnscope_viewer::widgets::{choice, failure_notice};
use yarnscope_workbench::Draft;
use yew::prelude::*;

use super::entry::{field, optional_time};
use super::review::export;
use super::{Tools, section};
use crate::download::{download, use_button_tasks};
use crate::services::{FindFixes, Report, WorkbenchClient};
use crate::state::Act;

/// Simulation steps over all runs, as on the command line.
const WORK: u64 = 10_000_000;

#[derive(PartialEq, Properties)]
pub struct FixesProps {
    pub tools: Tools,
    pub overview: Rc<Overview>,
    pub to_fix: Option<(u32, String)>,
}

pub enum Message {
    App(Option<String>),
    StartBy(String),
    Search,
    Cancel,
    Ended(Result<Found, Failure>),
}

#[derive(Clone, PartialEq)]
pub struct Found {
    /// What was searched from.
    before: Rc<Draft>,
    advice: Rc<Advice>,
}

#[derive(Default)]
pub struct Fixes {
    /// `None` leaves the choice to the search.
    app: Option<String>,
    start_by: String,
    search: Option<Task>,
    found: Option<Result<Found, Failure>>,
}

impl Component for Fixes {
    type Message = Message;
    type Properties = FixesProps;

    fn create(context: &Context<Self>) -> Self {
        let mut fixes = Self::default();
        fixes.take_up(context);
        fixes
    }

    fn changed(&mut self, context: &Context<Self>, old: &FixesProps) -> bool {
        if context.props().to_fix != old.to_fix {
            self.take_up(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::App(app) => self.app = app,
            Message::StartBy(text) => self.start_by = text,
            Message::Search => self.search(context),
            Message::Cancel => self.search = None,
            Message::Ended(found) => (self.search, self.found) = (None, Some(found)),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, FixesProps { tools, overview, .. }) = (context.link(), context.props());
        let mut apps: Vec<_> =
            [None].into_iter().chain(overview.spans.iter().map(|span| Some(span.name.clone()))).collect();
        let chosen = apps.iter().position(|app| *app == self.app).unwrap_or_else(|| {
            apps.push(self.app.clone());
            apps.len() - 1
        });
        let names = apps.iter().map(|app| app.clone().unwrap_or_else(|| "Whichever is worst off".to_owned())).collect();
        let searching = self.search.is_some();
        let onsubmit = link.callback(move |event: SubmitEvent| {
            event.prevent_default();
            if searching { Message::Cancel } else { Message::Search }
        });
        let question = html! {
            <form class="goal" {onsubmit}>
                <label><span>{"Application"}</span>{choice("Application to help", names, chosen, link.callback(move |index: usize| Message::App(apps[index].clone())))}</label>
                {field("Start by", &self.start_by, link.callback(Message::StartBy))}
                <button type="submit" class={classes!("button", self.found.is_none().then_some("primary"))}>{if searching { "Cancel" } else { "Search" }}</button>
            </form>
        };
        html! {
            <>
                {section("Find the smallest change that ends a wait", question)}
                <div class="outcome" role="status">
                    if searching {
                        <progress aria-label="Searching" /><p class="sum">{"Trying changes, and running each one…"}</p>
                    } else if let Some(Ok(found)) = &self.found {
                        {verdict(found, tools)}
                    } else if self.found.is_none() {
                        <p class="sum">{"Give a time, such as 90s, to find the least that lets it start by then."}</p>
                    }
                </div>
                {match &self.found {
                    Some(Ok(found)) => html! {
                        {for (0..found.advice.fixes.len()).map(|index| html! { <Offer tools={tools.clone()} found={found.clone()} {index} /> })}
                    },
                    Some(Err(failure)) => failure_notice(failure, None),
                    None => Html::default(),
                }}
            </>
        }
    }
}

impl Fixes {
    /// Searches at once for the application that the reader asked about elsewhere.
    fn take_up(&mut self, context: &Context<Self>) {
        if let Some((_, app)) = &context.props().to_fix {
            (self.app, self.start_by) = (Some(app.clone()), String::new());
            self.search(context);
        }
    }

    fn search(&mut self, context: &Context<Self>) {
        let (before, link) = (context.props().tools.draft.clone(), context.link().clone());
        let (app, start_by) = (self.app.clone(), optional_time(&self.start_by));
        let search = async move {
            let start_by_ms = start_by.map_err(|cause| Failure::new(format!("Start by: {cause}.")))?;
            let goal = Goal { app, start_by_ms, work: Some(WORK), ..Goal::default() };
            let advice = WorkbenchClient::default().call(FindFixes { draft: Draft::clone(&before), goal }).await?;
            Ok(Found { before, advice: advice.into() })
        };
        self.found = None;
        self.search = Some(Task::spawn(async move { link.send_message(Message::Ended(search.await)) }));
    }
}

impl Found {
    /// Whether the scenario is still the one searched from, or that with one of the fixes.
    fn is_current(&self, draft: &Draft) -> bool {
        let texts = self.advice.fixes.iter().map(|fix| &fix.text).chain([&self.before.text]);
        draft.variant == self.before.variant && texts.into_iter().any(|text| *text == draft.text)
    }
}

fn verdict(found: &Found, tools: &Tools) -> Html {
    let Advice { summary, cause, cut_short, fixes, others, others_count, .. } = &*found.advice;
    let more =
        (*others_count as usize > others.len()).then(|| format!("{} more", *others_count as usize - others.len()));
    let others: Vec<_> = others.iter().map(|other| other.app.clone()).chain(more).collect();
    html! {
        <>
            <p><b>{summary}</b></p>
            if let Some(cause) = cause { <p>{&cause.message}</p> }
            if !others.is_empty() { <p class="sum">{format!("Also waiting: {}.", others.join(", "))}</p> }
            if *cut_short && !fixes.is_empty() { <p class="sum">{"The search ran out of work, so there may be others, or smaller values."}</p> }
            if !found.is_current(&tools.draft) { <p class="remark">{"The scenario has changed since. Search again to apply a fix."}</p> }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct OfferProps {
    tools: Tools,
    found: Found,
    index: usize,
}

#[component]
fn Offer(&OfferProps { ref tools, ref found, index }: &OfferProps) -> Html {
    let tasks = use_button_tasks();
    let (fix, before) = (&found.advice.fixes[index], &found.before);
    let (is_applied, disabled) = (fix.text == tools.draft.text, !found.is_current(&tools.draft));
    let (name, text) = if is_applied { ("Before the fix", &before.text) } else { ("With the fix", &fix.text) };
    let file = File { name: name.to_owned(), text: text.clone() };
    let compared = ComparedScenario { file, variant: before.variant.clone(), on_left: is_applied };
    let compare = tools.act.reform(move |_| Act::Compare(Some(compared.clone())));
    let (act, text) = (tools.act.clone(), if is_applied { before.text.clone() } else { fix.text.clone() });
    let moment = (fix.ends_wait && !is_applied).then_some(found.advice.time_ms);
    let apply = move |_| {
        let acts = [Act::Rewrite(text.clone()), Act::Compare(None)].into_iter().chain(moment.map(Act::GoTo));
        acts.for_each(|next| act.emit(next));
    };
    let fixed =
        Tools { draft: Rc::new(Draft { text: fix.text.clone(), variant: before.variant.clone() }), ..tools.clone() };
    let report = |label, name: &'static str, format| {
        let (workbench, advice) = (tools.workbench.clone(), found.advice.clone());
        tasks.button(label, move || {
            let (workbench, advice) = (workbench.clone(), Box::new(Advice::clone(&advice)));
            async move { Ok(download(name, workbench.call(Report { advice, fix: index, format }).await?.as_bytes())) }
        })
    };
    let next = fix.next.as_ref().map_or("Nothing: it gets all that it asks for.", |next| &next.message);
    html! {
        <article class={classes!("offer", is_applied.then_some("applied"))} aria-label={format!("Fix {}", index + 1)}>
            <h3>{&fix.effect}</h3>
            <p class="sum">{fix.scope()}</p>
            <ul class="changes">{for fix.changes.iter().map(change)}</ul>
            <dl>
                <dt>{"Binds next"}</dt><dd>{next}</dd>
                <dt>{"Who loses"}</dt>
                <dd>if fix.losers.is_empty() { {"Nobody, in this run."} }{for fix.losers.iter().map(|loser| html! { <p>{loser}</p> })}</dd>
                <dt>{"To apply it"}</dt><dd>{for fix.steps.iter().map(|text| step(text))}</dd>
            </dl>
            <div class="actions">
                <button type="button" class={classes!("button", (!is_applied).then_some("primary"))} {disabled} onclick={apply}>
                    {if is_applied { "Revert" } else { "Apply" }}
                </button>
                <button type="button" class="button" {disabled} onclick={compare}>{"Compare"}</button>
                {tasks.button("Export", move || export(fixed.clone()))}
                {report("Report", "report.html", ReportFormat::Html)}
                {report("Markdown", "report.md", ReportFormat::Markdown)}
            </div>
            {tasks.status()}
        </article>
    }
}

/// With its command, if it has one, set as code.
fn step(text: &str) -> Html {
    match text.split_once(": ") {
        Some((words, command)) => html! { <p>{words}{": "}<code>{command}</code></p> },
        None => html! { <p>{text}</p> },
    }
}

fn change(change: &Change) -> Html {
    let name = change.name.split_inclusive('.').map(|part| html! { <>{part}<wbr /></> });
    html! {
        <li>
            <code>{for name}</code>
            <span>
                <del>{&change.from}</del>{" → "}<ins>{change.with_margin.as_ref().unwrap_or(&change.to)}</ins>
                if change.with_margin.is_some() { <small>{format!("with no margin, {}", change.least())}</small> }
            </span>
        </li>
    }
}
