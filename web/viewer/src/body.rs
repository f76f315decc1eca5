//! The part that scrolls: a stage with its inspector, or two stages with their outcomes.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yarnscope_draw::{Action, StageOptions, Transition, stage};
use yarnscope_view::{Answer, ComparedScenario, Comparison, Figure, Frame, Page, Subject, View, Window};
use yew::prelude::*;

use crate::messages::Messages;
use crate::scene::{Animation, SceneView};
use crate::session::{Direction, Side};
use crate::size::use_size;
use crate::widgets::{icon_button, icons};
use crate::{Client, Extras, Intent, LargeCluster, Panel, compare, inspector};

pub const STAGE_LABEL: &str = "Queues, applications and nodes";
/// Below this width the page scrolls as a whole, so there is no height to fill.
const NARROW: i32 = 600;
/// Of the pagers, and of the extras' tools.
const BAR_HEIGHT: i32 = 40;

/// Scrolls no further than it takes.
fn show_nearby(element: &Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

#[derive(Properties)]
pub struct BodyProps {
    pub client: Client,
    pub extras: Option<Extras>,
    pub sides: Vec<Side>,
    /// The first side's frame or, until its motion has arrived, the one before.
    pub arrived: Rc<Frame>,
    pub comparison: Option<Rc<Comparison>>,
    pub answer: Option<Rc<Answer>>,
    pub view: View,
    pub figure: Rc<Figure>,
    /// Takes the place of the extras and the inspector.
    pub lesson: Option<Html>,
    pub large_cluster: Option<LargeCluster>,
    pub speed: u32,
    /// For each side, what the heat map and the lists show in place of its frame's, while another moment is sought.
    pub previews: Vec<Rc<Frame>>,
    pub in_time_lapse: bool,
    pub act: Callback<Intent>,
    pub compared: Option<Rc<ComparedScenario>>,
    pub on_fix: Option<Callback<String>>,
}

impl BodyProps {
    /// The frame whose heat map and lists are shown on a side.
    pub fn pictured(&self, side: usize) -> &Frame {
        self.previews.get(side).unwrap_or(&self.sides[side].frame)
    }

    /// Whether time goes by in leaps, and not in steps.
    pub fn is_passing(&self) -> bool {
        self.in_time_lapse || !self.previews.is_empty()
    }
}

/// Its parts know when they need no drawing. Comparing whole frames here would add 3 kB to an embed.
impl PartialEq for BodyProps {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

/// A side is another once it has moved, even to an equal frame.
impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        let previous = |side: &Self| side.previous.as_ref().map(|(frame, _)| Rc::as_ptr(frame));
        Rc::ptr_eq(&self.frame, &other.frame) && previous(self) == previous(other)
    }
}

#[component]
pub fn Body(props: &BodyProps) -> Html {
    let node = use_node_ref();
    let (width, height) = use_size(&node);
    let shows = |panel| props.figure.panels.shows(panel);
    let lists = props.large_cluster.filter(|_| props.sides[0].overview.large && props.sides.len() == 1);
    let with_lists = lists.is_some();
    let pagers = if with_lists { Vec::new() } else { pagers(&props.sides[0].frame, &props.view, &props.act) };
    let extras = props
        .extras
        .as_ref()
        .filter(|_| !props.sides[0].overview.large && props.sides.len() == 1 && props.lesson.is_none());
    use_effect_with((node.clone(), props.answer.as_ref().map(|answer| answer.subject.clone())), |(node, subject)| {
        let answer = node
            .cast::<Element>()
            .filter(|_| subject.is_some())
            .and_then(|body| body.query_selector(".reasons .why").ok()?);
        answer.iter().for_each(show_nearby);
    });
    // What a log tells cannot be changed.
    let handles = extras.filter(|_| !props.sides[0].frame.is_logged);
    let bars = i32::from(!pagers.is_empty()) + i32::from(handles.is_some());
    let stage = |index: usize, room: i32| {
        let side = &props.sides[index];
        if let Some((large, heat)) = props.large_cluster.zip(props.pictured(index).heat.clone()) {
            return (large.nodes)(props, side, heat);
        }
        let height = if width < NARROW || props.figure.fits { 0 } else { room - bars * BAR_HEIGHT };
        let (queues, nodes, key) = (
            (shows(Panel::Queues) || shows(Panel::Shares)) && !with_lists,
            shows(Panel::Nodes),
            shows(Panel::Key) && props.sides.len() == 1,
        );
        let options = StageOptions {
            width: 0,
            height,
            least_height: 0,
            queues,
            apps: shows(Panel::Queues),
            nodes,
            victims: shows(Panel::Victims),
            is_frameless: props.figure.is_frameless,
            key,
            handles: handles.is_some(),
            selected: props.view.selected,
        };
        html! {
            if queues || nodes || options.victims {
                <div class="scenery" part="stage">
                    if !pagers.is_empty() { <div class="pagers">{for pagers.iter().cloned()}</div> }
                    <Stage side={side.clone()} {options} figure={&props.figure} speed={props.speed} act={&props.act} extras={handles.cloned()} />
                </div>
            }
        }
    };
    html! {
        <div ref={node} class={classes!("body", props.comparison.is_some().then_some("comparing"), with_lists.then_some("large-cluster"))}>
            if let Some(comparison) = &props.comparison {
                {compare::comparison(props, comparison, &|side| stage(side, (height - 300).clamp(1, 480)))}
            } else {
                if let Some(large) = lists { {(large.queues_and_apps)(props)} }
                {stage(0, height)}
                if shows(Panel::Sequence) { <div class="plate diagram"><Messages client={props.client.clone()} side={props.sides[0].clone()} act={&props.act} /></div> }
                if let Some(lesson) = props.lesson.clone() {
                    <div class="teaching">{lesson}{inspector::inspector(props)}</div>
                } else {
                    {extras.map_or_else(|| inspector::inspector(props), |extras| (extras.aside)(props))}
                }
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct StageProps {
    pub side: Side,
    pub options: StageOptions,
    #[prop_or_default]
    pub figure: Rc<Figure>,
    pub speed: u32,
    pub act: Callback<Intent>,
    #[prop_or_default]
    pub extras: Option<Extras>,
}

#[component]
pub fn Stage(props: &StageProps) -> Html {
    let node = use_node_ref();
    let options = StageOptions { width: use_size(&node).0, ..props.options };
    let stage = |frame: &Frame, options| stage(&props.figure.crop(frame), options);
    let samples = &props.side.samples;
    let least_height = *use_memo((samples.as_ptr(), samples.len(), options), |_| {
        samples.iter().map(|frame| stage(frame, options).height).max().unwrap_or(0)
    });
    let options = StageOptions { least_height, ..options };
    let began_ms = *use_memo(props.side.clone(), |_| js_sys::Date::now());
    let animation = use_memo((props.side.clone(), options), |(side, options)| {
        let scene = stage(&side.frame, *options);
        let transition = match side.previous.as_ref().map(|(frame, direction)| (stage(frame, *options), direction)) {
            None => Transition::still(&scene),
            Some((previous, Direction::Forwards)) => Transition::forwards(&previous, &scene),
            Some((previous, Direction::Backwards)) => Transition::backwards(&scene, &previous),
            Some((previous, Direction::Jump)) => Transition::jump(&previous, &scene),
        };
        Animation { transition, began_ms, speed: props.speed }
    });
    let on_action = use_callback((props.act.clone(), options.selected), |action, (act, selected)| match action {
        Action::SelectApp(app) => act.emit(Intent::Select((*selected != Some(app)).then_some(Subject::App(app)))),
        Action::SelectContainer(id) => act.emit(Intent::Select(Some(Subject::Container(id)))),
        Action::Explain(_) | Action::GoToStep(_) => {}
    });
    html! {
        <div ref={node} class="stage">
            if options.width > 0 {
                if let Some(extras) = &props.extras {
                    {(extras.stage)(props, extras, animation, on_action)}
                } else {
                    <SceneView {animation} label={STAGE_LABEL} {on_action} />
                }
            }
        </div>
    }
}

/// A search and paging buttons for each list that does not fit.
fn pagers(frame: &Frame, view: &View, act: &Callback<Intent>) -> Vec<Html> {
    fn extent<T>(page: &Page<T>) -> [u32; 3] {
        [page.first, page.items.len() as u32, page.total]
    }
    let pager = |name: &str, [first, shown, total]: [u32; 3], window_of: fn(&mut View) -> &mut Window| {
        let window = window_of(&mut view.clone()).clone();
        let (count, search) = (window.count, window.search.clone());
        let view = view.clone();
        let show = act.reform(move |(first, search)| {
            let mut view = view.clone();
            *window_of(&mut view) = Window { first, count, search };
            Intent::Show(Box::new(view))
        });
        let turn = |first: u32| {
            let search = search.clone();
            show.reform(move |_| (first, search.clone()))
        };
        let oninput = show.reform(|event: InputEvent| (0, event.target_unchecked_into::<HtmlInputElement>().value()));
        (shown < total || !search.is_empty()).then(|| html! {
            <div key={name} class="pager" role="group" aria-label={name.to_owned()}>
                <input type="search" placeholder={format!("Find {name}")} aria-label={format!("Find {name}")} {oninput} />
                {icon_button("quiet", "Previous page", icons::BACK, turn(first.saturating_sub(count)))}
                <span>{format!("{}–{} of {total}", first + shown.min(1), first + shown)}</span>
                {icon_button("quiet", "Next page", icons::NEXT, turn(if first + count < total { first + count } else { first }))}
            </div>
        })
    };
    let lists = [
        pager("queues", extent(&frame.queues), |view| &mut view.queues),
        pager("applications", extent(&frame.apps), |view| &mut view.apps),
        pager("nodes", extent(&frame.nodes), |view| &mut view.nodes),
    ];
    lists.into_iter().flatten().collect()
}
