//! The viewer's outline, and its keys.

use web_sys::Element;
use yarnscope_view::Granularity;
use yew::prelude::*;

use super::atlas::drive::simulation;
use super::body::Body;
use super::session::{Move, Session};
use super::timeline::Timeline;
use super::{Command, Intent, Panel, Theme, Viewer, ViewerProps, caption, tooltip};
use crate::ATLAS;
use crate::widgets::{failure_notice, variant_switch};

impl Viewer {
    pub(super) fn render(&self, props: &ViewerProps) -> Html {
        let theme = props.theme.map(|theme| if theme == Theme::Dark { "dark" } else { "light" });
        let dismiss = self.session.is_some().then(|| self.act.reform(|_| Intent::Dismiss));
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
        let seeking = ATLAS && (self.drive.aim.is_some() || self.moving.is_some() && !self.is_lapsing());
        html! {
            <div ref={&self.root} class={classes!("ys", "viewer", theme, props.compact.then_some("compact"), seeking.then_some("seeking"))}
                role="group" aria-label="YARN scheduling player" tabindex="0" aria-busy={self.loading.is_some().to_string()}
                {onkeydown} onfocusin={explain.reform(|event: FocusEvent| event.target())}
                onmouseover={explain.reform(|event: MouseEvent| event.target())}
                onfocusout={move |_| tooltip::hide(&tip)} onmouseleave={explain.reform(|_| None)}>
                <div class="notices">{for self.failure.iter().map(|failure| failure_notice(failure, dismiss.clone()))}</div>
                if let Some(session) = &self.session {
                    {self.screen(session, props)}
                } else if self.failure.is_none() {
                    <p class="loading" role="status">{"Simulating…"}</p>
                }
                if let Some(progress) = self.opening.filter(|_| ATLAS) {
                    <div class="plate opening">{simulation(progress, self.halted.get(), &self.act)}</div>
                }
                <div ref={&self.tooltip} class="tooltip" aria-hidden="true" hidden=true />
            </div>
        }
    }

    /// The controls come before the stage, so that the keyboard reaches them first. The style sheet puts them last.
    fn screen(&self, session: &Session, props: &ViewerProps) -> Html {
        let shows = |panel| props.panels.shows(panel);
        let overview = &session.sides[0].overview;
        let single = session.sides.len() == 1;
        let overviews: Vec<_> = session.sides.iter().map(|side| side.overview.clone()).collect();
        let (glimpse, lapsing) = (self.drive.glimpse.clone(), self.is_lapsing());
        let passing = glimpse.as_ref().or(session.sides[0].frame.heat.as_ref().filter(|_| lapsing)).filter(|_| ATLAS);
        // Each move of a time-lapse must be over before the next.
        let speed = if lapsing { 300 } else { self.speed };
        let time = self.drive.aim.unwrap_or(session.time());
        html! {
            <>
                if single && shows(Panel::Variants) && !overview.variants.is_empty() {
                    <div class="masthead">
                        <strong>{&overview.title}</strong>
                        {variant_switch(&overview.variants, overview.variant.as_deref(), &self.act.reform(|name| Intent::Variant(0, name)))}
                    </div>
                }
                if single && shows(Panel::Caption) { {caption::caption(&session.sides[0], passing.map(|heat| &**heat))} }
                if shows(Panel::Controls) || shows(Panel::Timeline) {
                    <div class="plate transport">
                        if shows(Panel::Controls) { {self.controls(session, time)} }
                        if shows(Panel::Timeline) {
                            <Timeline {overviews} stretch={session.stretch()} {time} compact={props.compact} act={&self.act} />
                        }
                    </div>
                }
                <Body sides={session.sides.clone()} comparison={session.comparison.clone()} answer={session.answer.clone()}
                    view={self.view.clone()} panels={props.panels} {speed} {glimpse} {lapsing} act={&self.act}
                    compared={props.compared.clone()} on_fix={props.on_fix.clone()} />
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
