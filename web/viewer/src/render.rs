//! The viewer's outline, and its keys.

use web_sys::Element;
use yarnscope_view::Granularity;
use yew::prelude::*;

use crate::body::Body;
use crate::controls::simulation;
use crate::session::{Move, Session};
use crate::state::{Activity, Scrub};
use crate::timeline::{Overviews, Timeline};
use crate::widgets::{failure_notice, variant_switch};
use crate::{Command, Intent, Panel, Theme, Viewer, ViewerProps, caption, tooltip};

impl Viewer {
    pub(crate) fn render(&self, props: &ViewerProps) -> Html {
        let theme = props.theme.map(|theme| if theme == Theme::Dark { "dark" } else { "light" });
        let dismiss = self.state.session.is_some().then(|| self.act.reform(|_| Intent::Dismiss));
        let explain = tooltip::follower(&self.root, &self.tooltip);
        let (act, tip) = (self.act.clone(), self.tooltip.clone());
        let onkeydown = move |event: KeyboardEvent| {
            if event.key() == "Escape" {
                tooltip::hide(&tip);
            } else if let Some(intent) = intent_of(&event) {
                event.prevent_default();
                event.stop_propagation();
                act.emit(intent);
            }
        };
        let tip = self.tooltip.clone();
        let is_guessing = self.state.hides_future()
            && self.state.session.iter().any(|it| it.sides[0].overview.lesson.guess.is_some());
        let seeking =
            self.state.scrub.is_some() || self.state.activity == Activity::Moving && !self.state.in_time_lapse();
        html! {
            <div ref={&self.root} class={classes!("ys", "viewer", theme, props.compact.then_some("compact"), props.figure.fits.then_some("fits"),
                props.figure.is_frameless.then_some("frameless"), is_guessing.then_some("guessing"), seeking.then_some("seeking"))}
                part="frame" role="group" aria-label="YARN scheduling player" tabindex="0" aria-busy={self.state.is_loading().to_string()}
                {onkeydown} onfocusin={explain.reform(|event: FocusEvent| event.target())}
                onmouseover={explain.reform(|event: MouseEvent| event.target())}
                onfocusout={move |_| tooltip::hide(&tip)} onmouseleave={explain.reform(|_| None)}>
                <div class="notices">{for self.state.failure.iter().map(|failure| failure_notice(failure, dismiss.clone()))}</div>
                if let Some(session) = &self.state.session {
                    {self.screen(session, props)}
                } else if self.state.failure.is_none() {
                    <p class="loading" role="status">{"Simulating…"}</p>
                }
                if let Activity::Loading(Some(progress)) = self.state.activity {
                    <div class="plate opening">{simulation(progress, self.state.is_halted(), &self.act)}</div>
                }
                <div ref={&self.tooltip} class="tooltip" aria-hidden="true" hidden=true />
            </div>
        }
    }

    /// The controls come before the stage, so that the keyboard reaches them first. The style sheet puts them last.
    fn screen(&self, session: &Session, props: &ViewerProps) -> Html {
        let shows = |panel| props.figure.panels.shows(panel);
        let overview = &session.sides[0].overview;
        let single = session.sides.len() == 1;
        let overviews = Overviews(session.sides.iter().map(|side| side.overview.clone()).collect());
        let previews = self.state.scrub.as_ref().map_or(Vec::new(), |scrub| scrub.previews.clone());
        let in_time_lapse = self.state.in_time_lapse();
        let passing =
            previews.first().or(in_time_lapse.then_some(&session.sides[0].frame)).and_then(|frame| frame.heat.clone());
        // Each move of a time-lapse must be over before the next.
        let speed = if in_time_lapse { 300 } else { self.state.speed };
        let time = self.state.scrub.as_ref().map_or(session.time(), Scrub::time);
        let before = session.sides[0].previous.as_ref().filter(|_| self.state.in_motion);
        let arrived = before.map_or(&session.sides[0].frame, |(frame, _)| frame).clone();
        // In a figure it lies under the play button, and elsewhere beside the stage.
        let lesson = self.lesson(&overview.lesson, props);
        let (under, beside) = if props.figure.fits || !single { (lesson, None) } else { (None, lesson) };
        html! {
            <>
                if single && shows(Panel::Variants) && !overview.variants.is_empty() {
                    <div class="masthead">
                        <strong>{&overview.title}</strong>
                        {variant_switch(&overview.variants, overview.variant.as_deref(), &self.act.reform(|name| Intent::Variant(0, name)))}
                    </div>
                }
                if single && shows(Panel::Caption) { {caption::caption(&session.sides[0], passing.as_deref())} }
                if single && shows(Panel::Notes) { {caption::own_words(&session.sides[0])} }
                if shows(Panel::Controls) || shows(Panel::Play) || shows(Panel::Timeline) {
                    <div class="plate transport" part="transport">
                        if shows(Panel::Controls) || shows(Panel::Play) { {self.controls(session, time, !shows(Panel::Controls))} }
                        if shows(Panel::Timeline) {
                            <Timeline {overviews} stretch={session.stretch()} {time} compact={props.compact} act={&self.act} />
                        }
                    </div>
                }
                <Body client={session.client.clone()} extras={props.extras.clone()} {arrived} sides={session.sides.clone()} comparison={session.comparison.clone()} answer={session.answer.clone()}
                    view={self.state.view.clone()} figure={&props.figure} lesson={beside} large_cluster={props.large_cluster} {speed} {previews} {in_time_lapse} act={&self.act}
                    compared={props.compared.clone()} on_fix={props.on_fix.clone()} />
                {for under}
            </>
        }
    }
}

fn intent_of(event: &KeyboardEvent) -> Option<Intent> {
    let within =
        |selector| event.target_dyn_into::<Element>().is_some_and(|target| target.matches(selector) == Ok(true));
    if event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || event.default_prevented()
        || within("input, select, textarea")
    {
        return None;
    }
    Some(match (event.key().as_str(), event.shift_key()) {
        ("ArrowRight", false) => Intent::Command(Command::Step),
        ("ArrowLeft", false) => Intent::Command(Command::Back),
        ("ArrowRight", true) => Intent::Go(Move::Next(Granularity::KeyMoment)),
        ("ArrowLeft", true) => Intent::Go(Move::Previous(Granularity::KeyMoment)),
        ("Home", _) => Intent::Go(Move::Start),
        ("End", _) => Intent::Go(Move::End),
        (" ", _) if !within("button, summary, a") => Intent::TogglePlay,
        _ => return None,
    })
}
