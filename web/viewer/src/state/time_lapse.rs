//! Moving through a large run: a time-lapse, and a drag that shows previews while the exact moment is sought.

use std::sync::Arc;

use web_time::Instant;
use yarnscope_view::request::GetHeatPreview;
use yarnscope_view::{HeatMap, Millis, Overview};

use super::{Activity, Effect, Job, Move, Session, State, TaskKind, Timer};

/// Seconds of the run to each second of playing.
pub const PACES: [(Option<u32>, &str); 6] = [
    (None, "Step by step"),
    (Some(1), "Real time"),
    (Some(10), "10 s a second"),
    (Some(60), "1 min a second"),
    (Some(300), "5 min a second"),
    (Some(1200), "20 min a second"),
];
/// The least and the most time between frames of a time-lapse. Where replay is slower, the pace gives way.
const FRAME_MS: (u32, u32) = (100, 300);
/// How long a drag must rest before its exact moment is sought.
const DRAG_REST_MS: u32 = 140;

#[derive(Default)]
pub struct TimeLapse {
    pub pace: Option<u32>,
    last_move: Option<Instant>,
}

impl TimeLapse {
    /// A run of very many steps starts at the slowest pace that plays it in five minutes.
    pub(super) fn new(Overview { large, progress, start_ms, .. }: &Overview) -> Self {
        let mut paces = PACES.into_iter().filter_map(|(pace, _)| pace);
        let pace = paces
            .find(|&pace| progress.horizon_ms - start_ms <= 300_000 * u64::from(pace))
            .or(PACES[PACES.len() - 1].0);
        let long = progress.steps > 2000 || progress.stopped.is_none();
        Self { pace: pace.filter(|_| *large && long), last_move: None }
    }

    fn elapsed_ms(&self) -> u32 {
        self.last_move.and_then(|last| last.elapsed().as_millis().try_into().ok()).unwrap_or(u32::MAX)
    }

    /// Leaps by whole seconds, which are the quickest to find. `None` if it must wait for the simulation.
    pub(super) fn next_move(&mut self, pace: u32, session: &Session) -> Option<Move> {
        let leap = (u64::from(self.elapsed_ms().clamp(FRAME_MS.0, FRAME_MS.1)) * u64::from(pace)).max(1000);
        self.last_move = Some(Instant::now());
        let time = session.clamp_to_simulated((session.time() + leap) / 1000 * 1000);
        (time > session.time() || session.is_simulated()).then_some(Move::Time(time))
    }

    pub(super) fn rest_ms(&self, pace: u32) -> u32 {
        FRAME_MS.0.max(1000 / pace).saturating_sub(self.elapsed_ms()).max(16)
    }
}

/// A drag along the timeline, until its moment is on screen.
#[derive(Default)]
pub struct Scrub {
    pub time: Millis,
    pub preview: Option<Arc<HeatMap>>,
    awaits_preview: bool,
    has_rested: bool,
}

impl State {
    pub fn in_time_lapse(&self) -> bool {
        self.playing && self.time_lapse.pace.is_some()
    }

    pub(super) fn scrub_to(&mut self, time: Millis) {
        self.set_playing(false);
        let Some(session) = &self.session else { return };
        let time = session.clamp_to_simulated(time.next_multiple_of(1000));
        self.scrub = Some(Scrub { time, has_rested: false, ..self.scrub.take().unwrap_or_default() });
        self.activity = Activity::Idle;
        self.effects.extend([Effect::Cancel(TaskKind::Foreground), Effect::Wait(Timer::DragRest, DRAG_REST_MS)]);
        self.ask_for_preview();
    }

    fn ask_for_preview(&mut self) {
        let (Some(session), Some(scrub)) = (&self.session, &mut self.scrub) else { return };
        // Previews are kept of one resource only, and a comparison would need two.
        let has_previews = matches!(&session.sides[..], [side] if side.frame.resource == side.overview.resource);
        if has_previews && !std::mem::replace(&mut scrub.awaits_preview, true) {
            let call = GetHeatPreview { run: 0, time: scrub.time, grouping: self.view.filter.grouping };
            self.effects.push(Effect::Run(Job::Preview(session.client.clone(), call)));
        }
    }

    pub(super) fn previewed(&mut self, time: Millis, heat: HeatMap) {
        let Some(scrub) = &mut self.scrub else { return };
        (scrub.preview, scrub.awaits_preview) =
            (Some(Arc::new(HeatMap { zoom: self.view.filter.node, ..heat })), false);
        if scrub.time != time {
            self.ask_for_preview();
        }
    }

    pub(super) fn drag_rested(&mut self) {
        let Some(scrub) = &mut self.scrub else { return };
        scrub.has_rested = true;
        let time = scrub.time;
        self.go(Move::Time(time));
    }

    /// A frame has arrived, which ends a drag unless that has moved on.
    pub(super) fn end_scrub(&mut self) {
        self.scrub.take_if(|scrub| scrub.has_rested);
    }
}
