//! Playing a large run in leaps of time.

use web_time::Instant;
use yarnscope_view::Overview;

use super::{Move, Session, State};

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

impl State {
    pub fn in_time_lapse(&self) -> bool {
        self.playing && self.time_lapse.pace.is_some()
    }
}
