//! Moving through a large run: time-lapse, and scrubbing by glimpses while the exact moment is sought.

use std::sync::Arc;

use gloo::timers::callback::Timeout;
use js_sys::Date;
use yarnscope_view::units::clock;
use yarnscope_view::{HeatMap, Millis, Overview, Progress, Reply, Request};
use yew::prelude::*;

use crate::client::Task;
use crate::viewer::session::{Move, Session};
use crate::viewer::{Intent, Message, Viewer};

/// Seconds of the run to each second of playing.
pub const PACES: [(Option<u32>, &str); 6] = [
    (None, "Step by step"),
    (Some(1), "Real time"),
    (Some(10), "10 s a second"),
    (Some(60), "1 min a second"),
    (Some(300), "5 min a second"),
    (Some(1200), "20 min a second"),
];
/// The time between frames of a time-lapse. Where replay is slower than that, the pace gives way.
const FRAME_MS: (f64, f64) = (100.0, 300.0);
/// How long a drag must rest before its exact moment is sought.
const SETTLE_MS: u32 = 140;

#[derive(Default)]
pub struct Drive {
    pub pace: Option<u32>,
    /// When the last frame of the time-lapse was asked for.
    lapsed_ms: f64,
    /// Where the playhead was dragged to, until that moment is on screen.
    pub aim: Option<Millis>,
    pub glimpse: Option<Arc<HeatMap>>,
    glimpsing: Option<Task>,
    settling: Option<Timeout>,
}

impl Drive {
    /// A run of very many steps starts at the slowest pace that plays it in five minutes.
    pub fn new(Overview { large, progress, .. }: &Overview) -> Self {
        let mut paces = PACES.into_iter().filter_map(|(pace, _)| pace);
        let pace = paces.find(|&pace| progress.horizon_ms <= 300_000 * u64::from(pace)).or(PACES[PACES.len() - 1].0);
        let long = progress.steps > 2000 || progress.stopped.is_none();
        Self { pace: pace.filter(|_| *large && long), ..Self::default() }
    }

    /// The next leap of a time-lapse, in whole seconds, which are the quickest to find. `None` if it must wait for
    /// the simulation.
    pub fn lapse(&mut self, pace: u32, session: &Session) -> Option<Move> {
        let elapsed = (Date::now() - std::mem::replace(&mut self.lapsed_ms, Date::now())).clamp(FRAME_MS.0, FRAME_MS.1);
        let time = (session.time() + (elapsed as u64 * u64::from(pace)).max(1000)) / 1000 * 1000;
        let time = session.within_reach(time);
        (time > session.time() || session.is_simulated()).then_some(Move::Time(time))
    }

    pub fn rest_ms(&self, pace: u32) -> u32 {
        (self.lapsed_ms + FRAME_MS.0.max(1000.0 / f64::from(pace)) - Date::now()).max(16.0) as u32
    }

    /// A frame has arrived, which ends a drag unless that has moved on.
    pub fn arrive(&mut self) {
        if self.settling.is_none() {
            (self.aim, self.glimpse, self.glimpsing) = (None, None, None);
        }
    }
}

impl Viewer {
    pub(in crate::viewer) fn is_lapsing(&self) -> bool {
        crate::ATLAS && self.playing && self.drive.pace.is_some()
    }

    pub(in crate::viewer) fn scrub(&mut self, context: &Context<Self>, time: Millis) {
        self.set_playing(context, false);
        let Some(session) = &self.session else { return };
        let link = context.link().clone();
        self.moving = None;
        self.drive.aim = Some(session.within_reach(time.next_multiple_of(1000)));
        self.drive.settling = Some(Timeout::new(SETTLE_MS, move || link.send_message(Message::Settled)));
        if self.drive.glimpsing.is_none() {
            self.glimpse(context);
        }
    }

    fn glimpse(&mut self, context: &Context<Self>) {
        // Glimpses are kept of one resource only, and a comparison would need two.
        let served =
            |session: &&Session| matches!(&session.sides[..], [side] if side.frame.resource == side.overview.resource);
        let (Some(session), Some(time)) = (self.session.as_ref().filter(served), self.drive.aim) else { return };
        let (client, link) = (session.client.clone(), context.link().clone());
        let request = Request::Glimpse { run: 0, time, grouping: self.view.filter.grouping };
        self.drive.glimpsing = Some(Task::spawn(async move {
            if let Reply::Glimpse(heat) = client.send(&request).await {
                link.send_message(Message::Glimpsed(time, heat));
            }
        }));
    }

    pub(in crate::viewer) fn glimpsed(&mut self, context: &Context<Self>, time: Millis, heat: HeatMap) {
        self.drive.glimpse = self.drive.aim.map(|_| Arc::new(HeatMap { zoom: self.view.filter.node, ..heat }));
        self.drive.glimpsing = None;
        if self.drive.aim != Some(time) {
            self.glimpse(context);
        }
    }

    pub(in crate::viewer) fn settled(&mut self, context: &Context<Self>) {
        self.drive.settling = None;
        self.drive.aim.into_iter().for_each(|time| self.go(context, Move::Time(time)));
    }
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
