//! How well an application and its children fare, and what a change has to achieve.

use yarnscope_core::Millis;

use super::trial::SECOND;

/// A smaller value may be this much slower than the best.
const SLACK: Millis = 5 * SECOND;
/// Preemption works in rounds, and its tuning is not worth changing to save this long.
const SLOW_SLACK: Millis = 180 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Waits,
    /// All have started, and none asks for more.
    HoldsAll,
    Finished,
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub stage: Stage,
    /// Of the finish, or else of the last grant or start.
    pub time: Millis,
    pub containers: u32,
    /// When all had started.
    pub started: Option<Millis>,
    pub own_start: Option<Millis>,
    /// Preemption took a container from anyone, and whether it still does at the end.
    pub has_kills: bool,
    pub is_restless: bool,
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
            stage: self.stage.min(other.stage),
            time: self.time.max(other.time).next_multiple_of(SECOND),
            containers: self.containers.min(other.containers),
            started: self.started.zip(other.started).map(|(own, other)| own.max(other)),
            own_start: other.own_start.and(self.own_start),
            has_kills: self.has_kills || other.has_kills,
            is_restless: self.is_restless || other.is_restless,
        }
    }

    /// Times count from `since`.
    pub fn ends_better_than(&self, other: &Self, since: Millis) -> bool {
        match self.stage {
            stage if stage != other.stage => stage > other.stage,
            Stage::Waits => self.containers > other.containers,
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

    /// Whether it wins at least half of what `best` wins over `base`.
    pub fn is_near(&self, best: &Self, base: &Self) -> bool {
        let won = |score: &Self| score.containers.saturating_sub(base.containers);
        let saved = |score: &Self| base.time.saturating_sub(score.time);
        match base.stage {
            _ if best.stage == Stage::Finished && self.stage < best.stage => false,
            _ if best.started.is_some() && self.started.is_none() => false,
            Stage::Waits => self.stage >= best.stage.max(Stage::HoldsAll) || 2 * won(self) >= won(best),
            stage => self.stage > stage || 2 * saved(self) >= saved(best),
        }
    }
}

/// What the least value of a change must still achieve.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    stage: Stage,
    containers: u32,
    start_by: Option<Millis>,
    own_start_by: Option<Millis>,
    /// When all of that must hold.
    pub deadline: Millis,
}

impl Target {
    pub fn start_by(time: Millis) -> Self {
        Self { stage: Stage::Waits, containers: 0, start_by: None, own_start_by: Some(time), deadline: time }
    }

    /// Nearly all that `best` wins over `base`. What costs others or money may give up a quarter of the time saved.
    pub fn near(best: &Score, base: &Score, since: Millis, is_costly: bool) -> Self {
        let with_slack = |time: Millis, instead: Option<Millis>| {
            let taken = time.saturating_sub(since);
            let slack = SLACK.max(taken / 10).max(if taken > 2 * SLACK && instead.is_none() { SLOW_SLACK } else { 0 });
            let saved = instead.map(|instead| instead.saturating_sub(time));
            time + saved.map_or(slack, |saved| slack.min(saved / 4).max(if is_costly { saved / 4 } else { 0 }))
        };
        let start = best.started.filter(|_| best.starts_sooner_than(base, since));
        let start_by = start.map(|time| with_slack(time, base.started));
        if !best.ends_better_than(base, since) {
            let deadline = start_by.unwrap_or(since);
            return Self { stage: Stage::Waits, containers: 0, start_by, own_start_by: None, deadline };
        }
        let is_partial = best.stage == Stage::Waits;
        let deadline = with_slack(best.time, Some(base.time).filter(|_| base.stage == best.stage && !is_partial));
        let containers = if is_partial { best.containers } else { 0 };
        let deadline = deadline.max(start_by.unwrap_or(0));
        Self { stage: best.stage, containers, start_by, own_start_by: None, deadline }
    }

    /// `score` is as of the deadline.
    pub fn is_met(&self, score: &Score) -> bool {
        let by = |time: Option<Millis>, limit: Option<Millis>| limit.is_none() || time.is_some() && time <= limit;
        score.stage >= self.stage
            && score.containers >= self.containers
            && by(score.started, self.start_by)
            && by(score.own_start, self.own_start_by)
    }
}
