//! Which knobs to turn, and how far.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use yarnscope_core::Millis;

use super::candidates::{Candidate, Case};
use super::knob::{Kind, Knob};
use super::plan::{Plan, When};
use super::runner::Runner;
use super::score::{Score, Stage, Target};
use super::trial::{SECOND, Trial, Wait};
use crate::Takes;
use crate::setting::Settings;

/// How many limits in a row one fix may lift.
const MOST_LIMITS: usize = 3;
/// Of the runs, these many go to one exploration. The rest are for bisection.
const MOST_EXPLORING_RUNS: u32 = 120;
/// How many times its nodes the cluster may gain if nothing else helps.
const LAST_RESORT_GROWTH: usize = 16;
/// A wait that is left is worth another change only if it is longer than this.
const BEARABLE: Millis = 30 * SECOND;

/// Knobs, each at a level.
#[derive(Clone, Default)]
pub struct Turns(Vec<(Rc<Knob>, usize)>);

impl Turns {
    pub fn plan(&self, settings: &Settings, has_margins: bool) -> Plan {
        let mut plan = Plan::default();
        for (knob, level) in &self.0 {
            knob.turn(*level, has_margins, settings, &mut plan);
        }
        plan
    }

    fn knobs(&self) -> impl Iterator<Item = &Knob> {
        self.0.iter().filter(|&&(_, level)| level > 0).map(|(knob, _)| &**knob)
    }

    /// A plain refresh is part of any other change of settings, so it has no name here.
    pub fn names(&self) -> BTreeSet<&str> {
        self.knobs().filter(|knob| !matches!(knob.kind, Kind::Refresh)).map(|knob| knob.name.as_str()).collect()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.names().is_subset(&other.names())
    }

    pub fn is_costly(&self) -> bool {
        self.knobs().any(|knob| knob.is_costly)
    }

    pub fn takes(&self, settings: &Settings) -> Takes {
        self.knobs().map(|knob| knob.takes(settings)).max().unwrap_or(settings.refresh())
    }
}

#[derive(Clone)]
pub struct Found {
    pub turns: Turns,
    pub target: Target,
    /// The most that these knobs achieve.
    score: Score,
    /// What is left of the wait is not worth a further change.
    is_enough: bool,
}

pub struct Search<'a, 'b> {
    pub runner: &'a mut Runner<'b>,
    /// The run as it is, followed from the change on.
    pub base: &'a Trial,
    /// Times count from here.
    pub since: Millis,
    pub start_by: Option<Millis>,
    /// The wait is for an AM, so only a sooner start ends it.
    pub is_for_am: bool,
}

impl Search<'_, '_> {
    /// Up to `most` fixes, each with its least values. `wait` is the one to end.
    pub fn run(&mut self, wait: &Wait, most: usize) -> Vec<Found> {
        let mut promising = self.explore(wait);
        let best = self.best(promising.iter().map(|found| (&found.turns, found.score)));
        promising.sort_by_key(|Found { turns, score, .. }| (self.rank(turns, score, best), turns.0.len()));
        let mut kept: Vec<Found> = Vec::new();
        for found in promising.into_iter().take(2 * most) {
            if kept.len() < most && !kept.iter().any(|other| self.makes_needless(other, &found)) {
                let found = self.minimise(found);
                if !kept
                    .iter()
                    .any(|other| self.makes_needless(other, &found) || other.turns.names() == found.turns.names())
                {
                    kept.retain(|other| !self.makes_needless(&found, other));
                    kept.push(found);
                }
            }
        }
        kept
    }

    /// The outcome to rank by. Nodes can always add to what a lifted limit gives, which does not make that a poor fix.
    pub fn best<'t>(&self, fixes: impl Iterator<Item = (&'t Turns, Score)>) -> Option<Score> {
        let is_topped_up =
            |turns: &Turns| turns.takes(&self.runner.settings) == Takes::Hardware && turns.knobs().count() > 1;
        let is_first_step = |(turns, score): &(&Turns, Score)| score.stage == Stage::Finished || !is_topped_up(turns);
        let scores = fixes.filter(is_first_step).map(|(_, score)| score).filter(|score| !self.is_doubtful(score));
        scores.reduce(|best, score| if self.is_better(&score, &best) { score } else { best })
    }

    fn is_better(&self, score: &Score, other: &Score) -> bool {
        match self.start_by.map(Target::start_by) {
            Some(target) => target.is_met(score) && !target.is_met(other),
            None => score.is_better_than(other, self.since),
        }
    }

    /// Whether a part of the other's knobs does as well.
    fn makes_needless(&self, one: &Found, other: &Found) -> bool {
        one.turns.is_within(&other.turns)
            && self.is_doubtful(&one.score) <= self.is_doubtful(&other.score)
            && (one.is_enough || !self.is_better(&other.score, &one.score))
    }

    pub fn helps(&self, score: &Score) -> bool {
        let base = self.base.score();
        let must_start = self.is_for_am && self.runner.when != When::FromStart && self.start_by.is_none();
        self.is_better(score, &base) && (!must_start || score.starts_sooner_than(&base, self.since))
    }

    fn is_enough(&self, trial: &Trial) -> bool {
        let (score, length) = (trial.score(), |trial: &Trial| trial.longest_wait().map_or(0, |wait| wait.length));
        let is_bearable = score.stage > Stage::Waits && length(trial) <= BEARABLE.max(length(self.base) / 4);
        self.helps(&score) && !self.is_doubtful(&score) && (self.start_by.is_some() || is_bearable)
    }

    /// Sees what each set of knobs can achieve.
    fn explore(&mut self, wait: &Wait) -> Vec<Found> {
        let mut candidates = Case::new(self.runner, self.base, wait).candidates();
        let later = self.base.longest_wait().filter(|later| binding(later) != binding(wait));
        candidates.extend(later.iter().flat_map(|later| Case::new(self.runner, self.base, later).candidates()));
        let mut found = Vec::new();
        self.explore_from(wait, candidates, MOST_LIMITS, &mut found);
        // Most limits are a part of the cluster, so they grow with it. The rest then bind one after the other.
        if self.runner.when != When::FromStart && found.iter().all(|found| self.is_doubtful(&found.score)) {
            let nodes = Case::new(self.runner, self.base, wait).nodes(LAST_RESORT_GROWTH);
            self.explore_from(wait, vec![nodes], 2 * MOST_LIMITS, &mut found);
        }
        found
    }

    /// Breadth first, so that single changes come before the work runs out.
    fn explore_from(&mut self, wait: &Wait, candidates: Vec<Candidate>, most_limits: usize, found: &mut Vec<Found>) {
        let (mut tried, last_run) = (BTreeSet::new(), self.runner.runs + MOST_EXPLORING_RUNS);
        let reserve = self.runner.work / 2;
        let mut queue = VecDeque::from([(Turns::default(), binding(wait), 1, candidates)]);
        while let Some((parent, lifted, depth, candidates)) = queue.pop_front().filter(|_| self.runner.runs < last_run)
        {
            for candidate in candidates {
                if self.runner.work < reserve && !found.is_empty() {
                    // The rest is for bisection.
                    self.runner.is_cut_short = true;
                    return;
                }
                let Some(turns) = self.extended(&parent, candidate) else { continue };
                let is_needless = found.iter().any(|other| other.is_enough && other.turns.is_within(&turns));
                let key = turns.0.iter().map(|(knob, level)| (knob.name.clone(), knob.value(*level).map(String::from)));
                if is_needless || !tried.insert(BTreeSet::from_iter(key)) {
                    continue;
                }
                let Some((turns, trial)) = self.probe(turns, parent.0.len()) else { continue };
                let (score, is_enough) = (trial.score(), self.is_enough(&trial));
                // A limit that is a part of the cluster may still bind with more nodes, and has not been tried yet.
                let is_new = |next: &&Wait| binding(next) != lifted || depth == 1 && most_limits > MOST_LIMITS;
                if let Some(next) = trial.longest_wait().filter(is_new).filter(|_| !is_enough && depth < most_limits) {
                    let candidates = Case::new(self.runner, &trial, next).candidates();
                    queue.push_back((turns.clone(), binding(next), depth + 1, candidates));
                }
                let near = || Target::near(&score, &self.base.score(), self.since, turns.is_costly());
                let new = Found { target: self.start_by.map_or_else(near, Target::start_by), turns, score, is_enough };
                if self.helps(&score) && !found.iter().any(|other| self.makes_needless(other, &new)) {
                    found.push(new);
                }
            }
        }
    }

    /// `None` if the candidate adds nothing.
    fn extended(&self, parent: &Turns, candidate: Candidate) -> Option<Turns> {
        let mut turns = parent.clone();
        let is_known = |knob: &Rc<Knob>| self.runner.base.snapshot.as_ref().is_none_or(|known| knob.is_known_in(known));
        for knob in candidate.into_iter().filter(is_known) {
            if let Some(&level) = knob.probes.first().filter(|_| turns.0.iter().all(|(own, _)| own.name != knob.name)) {
                turns.0.push((knob, level));
            }
        }
        (turns.0.len() > parent.0.len()).then_some(turns)
    }

    /// The best of the probes of the knobs from `first` on, which are turned together.
    fn probe(&mut self, mut turns: Turns, first: usize) -> Option<(Turns, Trial)> {
        let mut best: Option<(Turns, Trial)> = None;
        let rounds = turns.0[first..].iter().map(|(knob, _)| knob.probes.len()).max()?;
        for round in 0..rounds {
            if self.runner.is_spent() {
                break;
            }
            turns.0[first..].iter_mut().for_each(|(knob, level)| *level = *knob.probes.get(round).unwrap_or(level));
            let Some(trial) = self.follow(&turns.plan(&self.runner.settings, false)) else { continue };
            let is_enough = self.is_enough(&trial);
            let is_falling = turns.0[first..].iter().all(|(knob, _)| knob.probes.is_sorted_by(|a, b| a > b));
            let (new, old) = (trial.score(), best.as_ref().map(|(_, best)| best.score()));
            let is_worse = old.is_some_and(|old| self.is_better(&old, &new));
            // Of equals the furthest is kept, since it shows what binds next.
            let is_preferred = |old: Score| match self.is_doubtful(&old) == self.is_doubtful(&new) {
                true => self.is_better(&new, &old) || !is_worse && !is_falling && !self.helps(&old),
                false => !self.is_doubtful(&new) && self.helps(&new) || !self.helps(&old),
            };
            if is_enough || old.is_none_or(is_preferred) {
                best = Some((turns.clone(), trial));
            }
            if is_enough || is_falling && is_worse {
                break;
            }
        }
        best
    }

    pub fn follow(&mut self, plan: &Plan) -> Option<Trial> {
        let (base, since) = (self.base.score(), self.since);
        self.runner.follow(plan, |score| score.is_better_than(&base, since))
    }

    /// On a snapshot, which containers preemption finds rests on guesses of where they run. So it has to give the
    /// application all that it asks for, and then stop.
    pub fn is_doubtful(&self, score: &Score) -> bool {
        self.runner.base.is_snapshot() && (score.is_restless || score.has_kills && score.stage == Stage::Waits)
    }

    /// Lower is better. `best` is from [`Self::best`].
    pub fn rank(&self, turns: &Turns, score: &Score, best: Option<Score>) -> impl Ord + use<> {
        let is_near = best.is_some_and(|best| score.is_near(&best, &self.base.score()));
        let takes = turns.takes(&self.runner.settings);
        // The same doubt holds where a guarantee is moved so that preemption has a claim at all.
        let is_forced =
            self.runner.base.is_snapshot() && score.has_kills && turns.is_costly() && takes < Takes::Hardware;
        (self.is_doubtful(score) || is_forced, !is_near, takes, turns.is_costly())
    }

    /// Bisects each knob in turn, the last first. The levels meet the target, and are only replaced by others that do.
    fn minimise(&mut self, mut found: Found) -> Found {
        for index in (0..found.turns.0.len()).rev() {
            let (mut low, mut high) = (usize::from(found.turns.knobs().count() == 1), found.turns.0[index].1);
            while low < high && !self.runner.is_spent() {
                let level = if low == 0 { 0 } else { low.midpoint(high) };
                found.turns.0[index].1 = level;
                match self.runner.meets(&found.turns.plan(&self.runner.settings, false), &found.target) {
                    true => high = level,
                    false => low = level + 1,
                }
            }
            found.turns.0[index].1 = high;
        }
        found
    }
}

fn binding(wait: &Wait) -> (String, Vec<String>) {
    (wait.waiting.reason.clone(), wait.waiting.properties.clone())
}
