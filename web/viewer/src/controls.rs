//! Step, back, play, and how fast and by what.

use yarnscope_view::units::{clock, grouped};
use yarnscope_view::{Granularity, Millis, Progress, Stopped, View};
use yew::prelude::*;

use crate::session::{Move, Session};
use crate::state::PACES;
use crate::widgets::{choice, icon, icon_button, icons};
use crate::{Command, Intent, Viewer, compare};

const SPEEDS: [(u32, &str); 5] = [(50, "0.5×"), (100, "1×"), (200, "2×"), (400, "4×"), (1000, "10×")];
const STEPS: [(Granularity, &str); 3] = [
    (Granularity::Message, "By message"),
    (Granularity::Decision, "By decision"),
    (Granularity::KeyMoment, "By key moment"),
];

impl Viewer {
    pub(crate) fn controls(&self, session: &Session, time: Millis, only_play: bool) -> Html {
        let button = |class, label, outline, intent: Intent| {
            icon_button(class, label, outline, self.act.reform(move |_| intent.clone()))
        };
        let (label, outline) = if self.state.playing { ("Pause", icons::PAUSE) } else { ("Play", icons::PLAY) };
        let play = button("primary filled", label, outline, Intent::TogglePlay);
        if only_play {
            return html! { <div class="controls lone">{play}<span class="clock">{clock(time)}</span></div> };
        }
        html! {
            <div class="controls">
                <div class="buttons">
                    {button("filled", "Go to the start", icons::START, Intent::Go(Move::Start))}
                    {button("", "Step back", icons::BACK, Intent::Command(Command::Back))}
                    {play}
                    {button("", "Step forward", icons::NEXT, Intent::Command(Command::Step))}
                    {button("", "Next key moment", icons::KEY_MOMENT, Intent::Go(Move::Next(Granularity::KeyMoment)))}
                </div>
                <span class="clock">{clock(time)}</span>
                <span class="progress">{progress(session)}</span>
                {for session.unfinished().filter(|_| !self.state.is_loading()).map(|progress| simulation(progress, self.state.is_halted(), &self.act))}
                if self.state.awaited.is_some() { <span class="sum" role="status">{"The link’s moment is still to come."}</span> }
                {for session.comparison.iter().map(|comparison| compare::divergence(comparison, &self.act))}
                <div class="options">
                    {self.following(session)}
                    {self.resource_choice(session)}
                    {self.setting("Step by", &STEPS, self.state.step_by, Intent::StepBy)}
                    if session.sides[0].overview.large { {self.setting("Pace", &PACES, self.state.time_lapse.pace, Intent::Pace)} }
                    if self.state.time_lapse.pace.is_none() { {self.setting("Speed", &SPEEDS, self.state.speed, Intent::Speed)} }
                </div>
            </div>
        }
    }

    fn setting<T: Copy + PartialEq + 'static>(
        &self,
        label: &'static str,
        options: &'static [(T, &str)],
        value: T,
        intent: fn(T) -> Intent,
    ) -> Html {
        let mut names: Vec<_> = options.iter().map(|&(_, name)| name.to_owned()).collect();
        // A page may have set a value between those that are offered.
        let chosen = options.iter().position(|(option, _)| *option == value).unwrap_or(names.len());
        names.extend((chosen == options.len()).then(|| label.to_owned()));
        choice(
            label,
            names,
            chosen,
            self.act.reform(move |index: usize| intent(options.get(index).map_or(value, |it| it.0))),
        )
    }

    fn resource_choice(&self, session: &Session) -> Html {
        let side = &session.sides[0];
        let names = side.overview.resources.iter().map(|resource| resource.label.clone()).collect();
        let view = self.state.view.clone();
        let show = move |index: usize| Intent::Show(Box::new(View { resource: Some(index as u8), ..view.clone() }));
        choice("Resource shown", names, side.frame.resource.index.into(), self.act.reform(show))
    }

    fn following(&self, session: &Session) -> Html {
        let Some(app) = self.state.view.follow else { return Html::default() };
        let rows = &session.sides[0].frame.apps.items;
        let name = rows.iter().find(|row| row.id == app).map(|row| &row.name);
        let name = name.or_else(|| Some(&session.sides[0].overview.spans.iter().find(|span| span.app == app)?.name));
        let name = name.map_or("one application", String::as_str);
        let stop = Intent::Show(Box::new(View { follow: None, ..self.state.view.clone() }));
        html! {
            <button type="button" class="button chip" title="Stop following" onclick={self.act.reform(move |_| stop.clone())}>
                {format!("Following {name}")}{icon(icons::CROSS)}
            </button>
        }
    }
}

fn progress(session: &Session) -> String {
    let [side] = &session.sides[..] else { return String::new() };
    let so_far = match side.overview.progress.stopped {
        None => " so far",
        Some(Stopped::Limit) => ", cut short by the work limit",
        Some(Stopped::Idle | Stopped::Until) => "",
    };
    // The simulation goes on between one overview and the next.
    let number = side.frame.step.number;
    format!("step {} of {}{so_far}", grouped(number), grouped(side.overview.progress.steps.max(number)))
}

/// How far the simulation has come, and a button to stop it or to let it go on.
pub fn simulation(Progress { time_ms, horizon_ms, .. }: Progress, halted: bool, act: &Callback<Intent>) -> Html {
    let (state, action) = if halted { ("Stopped at", "Resume") } else { ("Simulated to", "Stop") };
    html! {
        <span class="simulation">
            <progress aria-label="Simulation" value={time_ms.to_string()} max={horizon_ms.max(1).to_string()} />
            <span>{format!("{state} {}", clock(time_ms / 1000 * 1000))}</span>
            <button type="button" class="button small" onclick={act.reform(move |_| Intent::Halt(!halted))}>{action}</button>
        </span>
    }
}
