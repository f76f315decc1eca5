//! Every story, with a picture of its most telling moment and one sentence.

use std::rc::Rc;
use std::sync::Arc;

use yarnscope_draw::{HeatLayout, thumbnail};
use yarnscope_stories::Story;
use yarnscope_view::Gallery::{Learn, Tickets};
use yarnscope_view::{Failure, File, HeatMap, Link, Overview, Position, Source, StepKind, View};
use yarnscope_viewer::widgets::{icon, icons};
use yarnscope_viewer::{Animation, Client, HeatCanvas, SceneView, Task};
use yew::prelude::*;

use crate::services::connect_to_player;
use crate::storage;

/// A picture is taken from no later than this step.
const ENOUGH_STEPS: u64 = 400;
const PICTURE: (i32, i32) = (300, 128);
/// A large story takes too long to picture, so its card shows a busy minute of a smaller cluster.
const MINIATURE: &str =
    "{seed: 1, until: 30s, generate: {nodes: 240, queues: 4, apps: 12, tasks: 5600, over: 10s, load: [300]}}";

#[derive(Clone)]
struct Card {
    link: Link,
    overview: Rc<Overview>,
    picture: Rc<Animation>,
}

#[derive(PartialEq, Properties)]
pub struct GalleryProps {
    pub shown: yarnscope_view::Gallery,
}

#[component]
pub fn Gallery(GalleryProps { shown }: &GalleryProps) -> Html {
    let cards = use_state(Vec::new);
    let miniature = use_state(|| None);
    let (setter, set_miniature) = (cards.setter(), miniature.setter());
    use_effect_with((), move |()| {
        let task = Task::spawn(async move {
            let (client, mut cards) = (Client::new(connect_to_player()), Vec::new());
            for story in yarnscope_stories::ALL {
                cards.push(
                    card(&client, story.id).await.map_err(|failure| format!("{}: {}", story.id, failure.message)),
                );
                setter.set(cards.clone());
            }
            set_miniature.set(miniature_heat(&client).await);
        });
        move || drop(task)
    });
    let section = |heading: &str, text: &str, tickets: bool| {
        let chosen =
            cards.iter().filter(|card| card.as_ref().is_ok_and(|card| card.overview.ticket().is_some()) == tickets);
        let entries: Vec<_> = chosen
            .map(|card| card.as_ref().map_or_else(|message| html! { <li class="failure">{message}</li> }, entry))
            .collect();
        html! {
            if !entries.is_empty() { <section><h2>{heading}</h2><p class="sum">{text}</p><ul>{for entries}</ul></section> }
        }
    };
    html! {
        <div class="gallery" aria-busy={(cards.len() < yarnscope_stories::ALL.len()).to_string()}>
            if *shown != Tickets {
                <section class="lessons">
                    <h2>{"Start here"}</h2>
                    <p class="sum">
                        {"Short lessons, one idea each: guess, watch, and then make it work. Or read "}
                        <a href="docs/how-yarn-decides.html">{"How YARN decides"}</a>{"."}
                    </p>
                    <ul>{for (1..).zip(yarnscope_stories::LESSONS).map(lesson_entry)}</ul>
                </section>
            }
            if *shown != Tickets { {section("Everyday scheduling", "How YARN places work, and the usual reasons why it does not.", false)} }
            if *shown != Tickets && !cards.is_empty() {
                <section>
                    <h2>{"At full size"}</h2>
                    <p class="sum">{"A cluster as large as the largest. It takes minutes to simulate, and plays meanwhile."}</p>
                    <ul>{for yarnscope_stories::LARGE.iter().map(|story| large_entry(story, miniature.as_ref()))}</ul>
                </section>
            }
            if *shown != Learn { {section("From Apache's tickets", "Real faults. Play each before its fix and after, or both side by side.", true)} }
        </div>
    }
}

fn entry(Card { link, overview, picture }: &Card) -> Html {
    let variants = (overview.variants.len() > 1).then(|| format!("{} variants", overview.variants.len()));
    let facts: Vec<_> = overview.ticket().into_iter().chain(variants.as_deref()).collect();
    html! {
        <li>
            <a href={format!("#{}", link.fragment())}>
                <span class="picture" aria-hidden="true"><SceneView animation={picture.clone()} label="The story's nodes" /></span>
                <b>{&overview.title}</b>
                <span class="sum">{&overview.summary}</span>
                <small>{facts.join(" · ")}</small>
            </a>
        </li>
    }
}

/// A line of a story's text, for a card that does not load it.
fn words(story: &Story, key: &str) -> &'static str {
    story.yaml.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default()
}

fn lesson_entry((number, story): (u32, &Story)) -> Html {
    let (link, is_solved) =
        (Link { story: Some(story.id.to_owned()), ..Link::default() }, storage::is_solved(story.id));
    html! {
        <li>
            <a href={format!("#{}", link.fragment())} class={is_solved.then_some("solved")}>
                <small>{format!("Lesson {number}")}if is_solved { {" · solved "}{icon(icons::TICK)} }</small>
                <b>{words(story, "title: ")}</b>
                <span class="sum">{words(story, "summary: ")}</span>
            </a>
        </li>
    }
}

/// Even loading the story would take a second.
fn large_entry(story: &Story, heat: Option<&Arc<HeatMap>>) -> Html {
    let link = Link { story: Some(story.id.to_owned()), ..Link::default() };
    let picture = |heat: &Arc<HeatMap>| {
        html! { <HeatCanvas heat={heat.clone()} map={Rc::new(HeatLayout::new(heat, PICTURE.0, PICTURE.1))} size={PICTURE} /> }
    };
    html! {
        <li>
            <a href={format!("#{}", link.fragment())}>
                <span class="picture miniature">{for heat.map(picture)}</span>
                <b>{words(story, "title: ")}</b>
                <span class="sum">{words(story, "summary: ")}</span>
            </a>
        </li>
    }
}

async fn miniature_heat(client: &Client) -> Option<Arc<HeatMap>> {
    let files = vec![File { name: "miniature.yaml".into(), text: MINIATURE.into() }];
    client.load(0, Source { files, ..Source::default() }).await.ok()?;
    client.simulate(0, &|_| false).await.ok()?;
    client.frame(0, Position::End, &View::default()).await.ok()?.heat.clone()
}

async fn card(client: &Client, id: &str) -> Result<Card, Failure> {
    let mut source = Source { story: Some(id.to_owned()), ..Source::default() };
    // A story about a fault opens on the fault.
    if client.load(0, source.clone()).await?.variants.iter().any(|variant| variant.name == "before") {
        source.variant = Some("before".to_owned());
        client.load(0, source.clone()).await?;
    }
    let overview: Rc<Overview> = client.simulate(0, &|progress| progress.steps >= ENOUGH_STEPS).await?.into();
    let frame = client.frame(0, most_telling(&overview), &View::default()).await?;
    let link = Link { story: source.story, variant: source.variant, ..Link::default() };
    Ok(Card { link, overview, picture: Rc::new(Animation::still(&thumbnail(&frame, PICTURE.0, PICTURE.1))) })
}

/// An overcommitted node, a mark for preemption, a reservation or, failing those, the cluster at its fullest.
fn most_telling(overview: &Overview) -> Position {
    let overcommitted = overview.violations.iter().find(|violation| violation.invariant == "node-overcommitted");
    let first = |kind| overview.key_moments.iter().find(|moment| moment.kind == kind).map(|moment| moment.step);
    let step = overcommitted
        .map(|violation| violation.step)
        .or_else(|| first(StepKind::Mark))
        .or_else(|| first(StepKind::Reserve));
    let used = |sample: &usize| overview.series.iter().filter_map(|series| series.used.get(*sample)).sum::<i64>();
    let fullest = || {
        (0..overview.times_ms.len())
            .max_by_key(used)
            .map_or(Position::End, |sample| Position::Time(overview.times_ms[sample]))
    };
    step.map_or_else(fullest, Position::Step)
}
