//! How well an application and its children fare, and what a change has to achieve.

use yarnscope_core::Millis;

use crate::trial::SECOND;

/// A smaller value may be this much slower than the best.
const SLACK: Millis = 5 * SECOND;
/// Preemption works in rounds, and its tuning is not worth changing to save this long.
const SLOW_SLACK: Millis = 180 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Waits,
    /// All have started, and none asks for more.
    HoldsAll,
    Finished,
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub progress: Progress,
    /// The time of the finish, or else of the last grant or start.
    pub time: Millis,
    pub containers: u32,
    /// When the application and all its children had started.
    pub started: Option<Millis>,
    pub own_start: Option<Millis>,
    /// Preemption took a container from some application.
    pub has_kills: bool,
    /// The application's room came from a few victims, whose sizes the replies do not give.
    pub rests_on_guessed_sizes: bool,
    /// Preemption still kills at the end of the trial.
    pub has_endless_kills: bool,
}

/// Whether `new` is before `old` by more than noise. `None` is never.
fn is_sooner(new: Option<Millis>, old: Option<Millis>, since: Millis) -> bool {
    new.is_some_and(|new| old.is_none_or(|old| new + SLACK.max(old.saturating_sub(since) / 50) < old))
}

impl Score {
    /// As if all had happened this much sooner.
    pub fn earlier(self, by: Millis) -> Self {
        let [started, own_start] = [self.started, self.own_start].map(|time| Some(time?.saturating_sub(by)));
        Self { time: self.time.saturating_sub(by), started, own_start, ..self }
    }

    /// What holds in both runs, and by when.
    pub fn and(self, other: Self) -> Self {
        Self {
            progress: self.progress.min(other.progress),
            time: self.time.max(other.time).next_multiple_of(SECOND),
            containers: self.containers.min(other.containers),
            started: self.started.zip(other.started).map(|(own, other)| own.max(other)),
            own_start: other.own_start.and(self.own_start),
            has_kills: self.has_kills || other.has_kills,
            rests_on_guessed_sizes: self.rests_on_guessed_sizes || other.rests_on_guessed_sizes,
            has_endless_kills: self.has_endless_kills || other.has_endless_kills,
        }
    }

    /// Compares how far the applications get, and then how soon. Times count from `since`.
    pub fn ends_better_than(&self, other: &Self, since: Millis) -> bool {
        match self.progress {
            progress if progress != other.progress => progress > other.progress,
            Progress::Waits => self.containers > other.containers,
            _ => is_sooner(Some(self.time), Some(other.time), since),
        }
    }

    pub fn starts_sooner_than(&self, other: &Self, since: Millis) -> bool {
        is_sooner(self.started, other.started, since)
    }

    pub fn is_better_than(&self, other: &Self, since: Millis) -> bool {
        self.ends_better_than(other, since)
            || self.starts_sooner_than(other, since) && !other.ends_better_than(self, since)
    }

    /// Whether this score wins at least half of what `best` wins over `base`.
    pub fn is_near(&self, best: &Self, base: &Self) -> bool {
        let won = |score: &Self| score.containers.saturating_sub(base.containers);
        let saved = |score: &Self| base.time.saturating_sub(score.time);
        match base.progress {
            _ if best.progress == Progress::Finished && self.progress < best.progress => false,
            _ if best.started.is_some() && self.started.is_none() => false,
            Progress::Waits => self.progress >= best.progress.max(Progress::HoldsAll) || 2 * won(self) >= won(best),
            progress => self.progress > progress || 2 * saved(self) >= saved(best),
        }
    }
}

/// What the least value of a change must still achieve.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    progress: Progress,
    containers: u32,
    start_by: Option<Millis>,
    own_start_by: Option<Millis>,
    may_rest_on_guesses: bool,
    /// When all of that must hold.
    pub deadline: Millis,
}

impl Target {
    pub fn start_by(time: Millis) -> Self {
        Self { own_start_by: Some(time), ..Self::anything_by(time) }
    }

    fn anything_by(deadline: Millis) -> Self {
        let (start_by, own_start_by) = (None, None);
        Self { progress: Progress::Waits, containers: 0, start_by, own_start_by, may_rest_on_guesses: true, deadline }
    }

    /// Nearly all that `best` wins over `base`. A costly change may give up a quarter of the time saved.
    pub fn near(best: &Score, base: &Score, since: Millis, is_costly: bool) -> Self {
        let with_slack = |time: Millis, instead: Option<Millis>| {
            let taken = time.saturating_sub(since);
            let slack = SLACK.max(taken / 10).max(if taken > 2 * SLACK && instead.is_none() { SLOW_SLACK } else { 0 });
            let saved = instead.map(|instead| instead.saturating_sub(time));
            time + saved.map_or(slack, |saved| slack.min(saved / 4).max(if is_costly { saved / 4 } else { 0 }))
        };
        let start = best.started.filter(|_| best.starts_sooner_than(base, since));
        let start_by = start.map(|time| with_slack(time, base.started));
        let may_rest_on_guesses = best.rests_on_guessed_sizes;
        if !best.ends_better_than(base, since) {
            return Self { start_by, may_rest_on_guesses, ..Self::anything_by(start_by.unwrap_or(since)) };
        }
        let is_partial = best.progress == Progress::Waits;
        let deadline = with_slack(best.time, Some(base.time).filter(|_| base.progress == best.progress && !is_partial));
        let containers = if is_partial { best.containers } else { 0 };
        let deadline = deadline.max(start_by.unwrap_or(0));
        Self { progress: best.progress, containers, start_by, own_start_by: None, may_rest_on_guesses, deadline }
    }

    /// `score` is as of the deadline.
    pub fn is_met(&self, score: &Score) -> bool {
        let by = |time: Option<Millis>, limit: Option<Millis>| limit.is_none() || time.is_some() && time <= limit;
        score.progress >= self.progress
            && score.containers >= self.containers
            && (self.may_rest_on_guesses || !score.rests_on_guessed_sizes)
            && by(score.started, self.start_by)
            && by(score.own_start, self.own_start_by)
    }
}
