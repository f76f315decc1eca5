//! The Explore dialog: many seeds with shifted timing and faults, and what breaks; or a table of all variants.

mod findings;
mod pool;
mod service;
mod verdict;

use std::rc::Rc;

use pool::Results;
pub use service::SearchService;
use verdict::VerdictPanel;
use web_sys::HtmlInputElement;
use yarnscope_explore::{Fault, Reproduction, SearchOptions};
use yarnscope_import::MADE_UP_WORKLOAD;
use yarnscope_view::units::duration;
use yarnscope_view::{Failure, Link, Overview, Source};
use yarnscope_viewer::Task;
use yarnscope_viewer::widgets::{choice, failure_notice};
use yew::prelude::*;

use crate::dialog::Modal;

const SEED_COUNTS: [u64; 4] = [50, 200, 1000, 5000];
/// A seed is run once more for each of its faults, of which it has up to three.
const RUNS_PER_SEED: f64 = 2.5;
/// Roughly what one worker simulates: see docs/src/performance.md.
const STEPS_PER_SECOND: f64 = 100_000.0;

#[derive(PartialEq, Properties)]
pub struct ExploreProps {
    pub link: Link,
    pub overview: Option<Rc<Overview>>,
    /// The component stays mounted while closed, so that its findings can be opened one by one.
    pub open: bool,
    pub on_close: Callback<()>,
}

pub enum Message {
    ShowVerdict(bool),
    Seeds(usize),
    Fault(Fault, bool),
    VaryWorkload(bool),
    Start,
    Cancel,
    Progress(Results),
    Ended(Result<(), Failure>),
    Shrink(usize),
    Shrunk(usize, Result<Option<Reproduction>, Failure>),
}

pub struct Explore {
    shows_verdict: bool,
    options: SearchOptions,
    /// An index into [`SEED_COUNTS`].
    seeds: usize,
    search: Option<Task>,
    results: Results,
    /// What `results` are of.
    searched: Option<Searched>,
    failure: Option<Failure>,
}

struct Searched {
    title: String,
    source: Source,
    options: SearchOptions,
}

impl ExploreProps {
    fn source(&self) -> Source {
        let Link { story, files, variant, .. } = self.link.clone();
        Source { story, files, variant, ..Source::default() }
    }

    /// The scenario itself says so, and so still does after a reload or an edit.
    fn is_workload_made_up(&self) -> bool {
        self.overview.iter().flat_map(|overview| &overview.assumptions).any(|line| line.starts_with(MADE_UP_WORKLOAD))
    }

    /// Nothing for a search of under a minute.
    fn estimate(&self, seeds: u64) -> Option<String> {
        let progress = &self.overview.as_ref()?.progress;
        let steps = progress.steps as f64 * (progress.horizon_ms as f64 / progress.time_ms.max(1) as f64).max(1.0);
        let rounds = seeds.div_ceil(pool::workers().into()) as f64;
        let minutes = (rounds * RUNS_PER_SEED * steps / STEPS_PER_SECOND / 60.0) as u64;
        let rounded = if minutes < 60 { minutes } else { minutes / 60 * 60 };
        (minutes > 0)
            .then(|| format!("This scenario is large: {seeds} seeds may take {} or more.", duration(rounded * 60_000)))
    }
}

impl Explore {
    /// With the choice of workload as it is shown.
    fn options(&self, props: &ExploreProps) -> SearchOptions {
        SearchOptions {
            vary_workload: self.options.vary_workload.or(Some(props.is_workload_made_up())),
            ..self.options.clone()
        }
    }

    fn search_panel(&self, context: &Context<Self>) -> Html {
        let (link, searching, total) = (context.link(), self.search.is_some(), SEED_COUNTS[self.seeds]);
        let fault = |fault| {
            tick(label(fault), self.options.faults.contains(&fault), link.callback(move |on| Message::Fault(fault, on)))
        };
        let counts = SEED_COUNTS.iter().map(|count| format!("{count} seeds")).collect();
        html! {
            <>
                <p>{"Runs this scenario many times, each with other timing and a few faults, and shrinks whatever breaks an invariant."}</p>
                <fieldset disabled={searching}>
                    <legend class="sum">{"What may happen"}</legend>
                    {for Fault::ALL.iter().copied().map(fault)}
                    {tick("Other applications each time", self.options(context.props()).vary_workload == Some(true), link.callback(Message::VaryWorkload))}
                </fieldset>
                {for context.props().estimate(total).map(|estimate| html! { <p class="estimate"><b>{estimate}</b></p> })}
                <div class="actions">
                    if searching {
                        <progress aria-label="Seeds run" max={total.to_string()} value={self.results.runs.to_string()} />
                        <button type="button" class="button" onclick={link.callback(|_| Message::Cancel)}>{"Cancel"}</button>
                    } else {
                        {choice("How many seeds", counts, self.seeds, link.callback(Message::Seeds))}
                        <button type="button" class="button primary" onclick={link.callback(|_| Message::Start)}>{"Search"}</button>
                    }
                </div>
                {for self.failure.iter().map(|failure| failure_notice(failure, None))}
                {findings::view(&self.results, &self.subject(context.props()), searching, &link.callback(Message::Shrink))}
            </>
        }
    }

    fn subject(&self, props: &ExploreProps) -> String {
        let Some(Searched { title, source, .. }) = &self.searched else { return String::new() };
        let title = if title.is_empty() { "a scenario without a title" } else { title };
        match *source == props.source() {
            true => format!("The scenario: {title}."),
            false => format!("These findings are not of what is open now, but of an earlier search: {title}."),
        }
    }
}

impl Component for Explore {
    type Message = Message;
    type Properties = ExploreProps;

    fn create(_: &Context<Self>) -> Self {
        Self {
            shows_verdict: false,
            options: SearchOptions::default(),
            seeds: 1,
            search: None,
            results: Results::default(),
            searched: None,
            failure: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::ShowVerdict(on) => self.shows_verdict = on,
            Message::Seeds(index) => self.seeds = index,
            Message::Fault(toggled, on) => {
                let chosen = |fault: &Fault| if *fault == toggled { on } else { self.options.faults.contains(fault) };
                self.options.faults = Fault::ALL.iter().copied().filter(chosen).collect();
            }
            Message::VaryWorkload(on) => self.options.vary_workload = Some(on),
            Message::Start => {
                let (props, link, seeds) = (context.props(), context.link().clone(), 0..SEED_COUNTS[self.seeds]);
                let (source, options) = (props.source(), self.options(props));
                let title = props.overview.as_ref().map(|overview| overview.title.clone()).unwrap_or_default();
                (self.results, self.failure) = (Results::default(), None);
                self.searched = Some(Searched { title, source: source.clone(), options: options.clone() });
                self.search = Some(Task::spawn(async move {
                    let ended =
                        pool::search(source, options, seeds, |results| link.send_message(Message::Progress(results)))
                            .await;
                    link.send_message(Message::Ended(ended));
                }));
            }
            Message::Cancel => self.search = None,
            Message::Progress(results) => self.results = results,
            Message::Ended(ended) => (self.search, self.failure) = (None, ended.err()),
            Message::Shrink(index) => {
                let Some(Searched { source, options, .. }) = &self.searched else { return false };
                let shrunk = pool::shrink(source.clone(), options.clone(), self.results.findings[index].clone());
                let link = context.link().clone();
                self.search = Some(Task::spawn(async move { link.send_message(Message::Shrunk(index, shrunk.await)) }));
            }
            Message::Shrunk(index, shrunk) => {
                let unwritten = || Failure::new("This finding could not be written down as a scenario.");
                self.search = None;
                match shrunk.and_then(|shrunk| shrunk.ok_or_else(unwritten)) {
                    Ok(shrunk) => self.results.findings[index].shrunk = Some(shrunk),
                    Err(failure) => self.failure = Some(failure),
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        if !context.props().open {
            return Html::default();
        }
        let mode = |label: &'static str, verdict: bool| {
            let onclick = context.link().callback(move |_| Message::ShowVerdict(verdict));
            html! { <button type="button" aria-pressed={(self.shows_verdict == verdict).to_string()} {onclick}>{label}</button> }
        };
        html! {
            <Modal title="Explore" on_close={&context.props().on_close}>
                <div class="explore">
                    <div class="switch" role="group" aria-label="Aim">{mode("Find faults", false)}{mode("Compare variants", true)}</div>
                    if self.shows_verdict { <VerdictPanel source={context.props().source()} /> } else { {self.search_panel(context)} }
                </div>
            </Modal>
        }
    }
}

fn tick(label: &str, checked: bool, on_change: Callback<bool>) -> Html {
    let onchange = on_change.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label><input type="checkbox" {checked} {onchange} />{label}</label> }
}

fn label(fault: Fault) -> &'static str {
    match fault {
        Fault::KillApp => "An application is killed",
        Fault::LoseNode => "A node is lost",
        Fault::LoseRack => "A rack is lost",
        Fault::PauseAm => "An AM stalls",
        Fault::FailContainer => "A container fails",
        Fault::DropCompletion => "An exit goes unreported",
        Fault::ShrinkQueue => "A refresh shrinks a queue",
    }
}
