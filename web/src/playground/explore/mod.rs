//! The Explore dialog: many seeds with shifted timing and faults, and what breaks.

mod crew;
mod desk;
mod findings;

use web_sys::HtmlInputElement;
use yarnscope_explain::view::{Failure, Source};
use yarnscope_explore::{Fault, Plan};
use yew::prelude::*;

pub use desk::serve_as_worker;

use super::dialog::Modal;
use crate::client::Task;
use crate::widgets::{choice, failure_notice};
use crew::Results;
use yarnscope_explain::Link;

const SEED_COUNTS: [u64; 4] = [50, 200, 1000, 5000];

#[derive(PartialEq, Properties)]
pub struct ExploreProps {
    pub link: Link,
    pub title: AttrValue,
    /// The component stays mounted while closed, so that its findings can be opened one by one.
    pub open: bool,
    pub on_close: Callback<()>,
}

pub enum Message {
    Seeds(usize),
    Fault(Fault, bool),
    VaryWorkload(bool),
    Start,
    Cancel,
    Progress(Results),
    Ended(Result<(), Failure>),
}

pub struct Explore {
    plan: Plan,
    /// An index into [`SEED_COUNTS`].
    seeds: usize,
    search: Option<Task>,
    results: Results,
    /// The title of the scenario that `results` are of.
    searched: AttrValue,
    failure: Option<Failure>,
}

impl Component for Explore {
    type Message = Message;
    type Properties = ExploreProps;

    fn create(_: &Context<Self>) -> Self {
        Self {
            plan: Plan::default(),
            seeds: 1,
            search: None,
            results: Results::default(),
            searched: AttrValue::default(),
            failure: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Seeds(index) => self.seeds = index,
            Message::Fault(toggled, on) => {
                let chosen = |fault: &Fault| if *fault == toggled { on } else { self.plan.faults.contains(fault) };
                self.plan.faults = Fault::ALL.into_iter().filter(chosen).collect();
            }
            Message::VaryWorkload(on) => self.plan.vary_workload = on,
            Message::Start => {
                let Link { story, files, variant, .. } = context.props().link.clone();
                let source = Source { story, files, variant, ..Source::default() };
                let (link, plan, seeds) = (context.link().clone(), self.plan.clone(), 0..SEED_COUNTS[self.seeds]);
                (self.results, self.failure) = (Results::default(), None);
                self.searched = context.props().title.clone();
                self.search = Some(Task::spawn(async move {
                    let ended =
                        crew::search(source, plan, seeds, |results| link.send_message(Message::Progress(results)))
                            .await;
                    link.send_message(Message::Ended(ended));
                }));
            }
            Message::Cancel => self.search = None,
            Message::Progress(results) => self.results = results,
            Message::Ended(ended) => (self.search, self.failure) = (None, ended.err()),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        if !context.props().open {
            return Html::default();
        }
        let (link, searching, total) = (context.link(), self.search.is_some(), SEED_COUNTS[self.seeds]);
        let fault = |fault| {
            tick(label(fault), self.plan.faults.contains(&fault), link.callback(move |on| Message::Fault(fault, on)))
        };
        let counts = SEED_COUNTS.iter().map(|count| format!("{count} seeds")).collect();
        html! {
            <Modal title="Explore" on_close={&context.props().on_close}>
                <div class="explore">
                    <p>{"Runs this scenario many times, each with other timing and a few faults, and shrinks whatever breaks an invariant."}</p>
                    <fieldset disabled={searching}>
                        <legend class="sum">{"What may happen"}</legend>
                        {for Fault::ALL.map(fault)}
                        {tick("Other applications each time", self.plan.vary_workload, link.callback(Message::VaryWorkload))}
                    </fieldset>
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
                    {findings::view(&self.results, &self.searched, searching)}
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
