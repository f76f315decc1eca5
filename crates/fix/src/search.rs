//! Finds which parameters to change, and by how much.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use yarnscope_core::Millis;
use yarnscope_workbench::setting::Settings;

use crate::ApplyBy;
use crate::candidates::{Candidate, CandidateFinder};
use crate::parameter::{Parameter, ParameterKind};
use crate::plan::{Plan, When};
use crate::runner::TrialRunner;
use crate::score::{Progress, Score, Target};
use crate::trial::{ObservedWait, SECOND, Trial};

/// How many limits in a row one fix may lift.
const MOST_LIMITS: usize = 3;
/// The most trials in one exploration. The rest of the budget is for bisection.
const MOST_EXPLORING_RUNS: u32 = 120;
/// How many times its nodes the cluster may gain if nothing else helps.
const LAST_RESORT_GROWTH: usize = 16;
/// A wait that is left is worth another change only if it is longer than this.
const TOLERABLE_WAIT: Millis = 30 * SECOND;

/// Parameters, each at a level.
#[derive(Clone, Default)]
pub struct Adjustment(Vec<(Arc<Parameter>, usize)>);

impl Adjustment {
    pub fn plan(&self, settings: &Settings, has_margins: bool) -> Plan {
        let mut plan = Plan::default();
        for (parameter, level) in &self.0 {
            parameter.add_to_plan(*level, has_margins, settings, &mut plan);
        }
        plan
    }

    fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.0.iter().filter(|&&(_, level)| level > 0).map(|(parameter, _)| &**parameter)
    }

    /// A plain refresh is part of any other change of settings, so it has no name here.
    pub fn names(&self) -> BTreeSet<&str> {
        self.parameters()
            .filter(|parameter| !matches!(parameter.kind, ParameterKind::Refresh))
            .map(|parameter| parameter.name.as_str())
            .collect()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.names().is_subset(&other.names())
    }

    pub fn is_costly(&self) -> bool {
        self.parameters().any(|parameter| parameter.is_costly)
    }

    pub fn apply_by(&self, settings: &Settings) -> ApplyBy {
        self.parameters().map(|parameter| parameter.apply_by(settings)).max().unwrap_or(ApplyBy::of_refresh(settings))
    }
}

#[derive(Clone)]
pub struct Solution {
    pub adjustment: Adjustment,
    pub target: Target,
    /// The best result that these parameters achieve.
    score: Score,
    /// What is left of the wait is not worth a further change.
    is_enough: bool,
}

pub struct Search<'a, 'b> {
    pub runner: &'a mut TrialRunner<'b>,
    /// The run without any change, followed from the change on.
    pub base: &'a Trial,
    /// Times count from here.
    pub since: Millis,
    pub start_by: Option<Millis>,
    /// The wait is for an AM, so only a sooner start ends it.
    pub is_for_am: bool,
}

impl Search<'_, '_> {
    /// Up to `most` fixes, each with its least values. `wait` is the one to end.
    pub fn run(&mut self, wait: &ObservedWait, most: usize) -> Vec<Solution> {
        let mut promising = self.explore(wait);
        let best = self.best(promising.iter().map(|found| (&found.adjustment, found.score)));
        promising
            .sort_by_key(|Solution { adjustment, score, .. }| (self.rank(adjustment, score, best), adjustment.0.len()));
        let mut kept: Vec<Solution> = Vec::new();
        promising.truncate(2 * most);
        // Most often the first few are all kept.
        let least =
            self.run_ahead(&promising[..most.min(promising.len())], |search, found| search.minimise(found.clone()));
        let mut least = least.into_iter();
        for found in promising {
            let ahead = least.next().flatten();
            if kept.len() < most && !kept.iter().any(|other| self.supersedes(other, &found)) {
                let found = self.in_turn(ahead, |search| search.minimise(found));
                if !kept
                    .iter()
                    .any(|other| self.supersedes(other, &found) || other.adjustment.names() == found.adjustment.names())
                {
                    kept.retain(|other| !self.supersedes(&found, other));
                    kept.push(found);
                }
            }
        }
        kept
    }

    /// The score that fixes are ranked against. More nodes always add to what a lifted limit gives, so such a
    /// combination counts only if the application finishes.
    pub fn best<'t>(&self, fixes: impl Iterator<Item = (&'t Adjustment, Score)>) -> Option<Score> {
        let adds_nodes_too = |adjustment: &Adjustment| {
            adjustment.apply_by(&self.runner.settings) == ApplyBy::Hardware && adjustment.parameters().count() > 1
        };
        let is_first_step = |(adjustment, score): &(&Adjustment, Score)| {
            score.progress == Progress::Finished || !adds_nodes_too(adjustment)
        };
        let scores = fixes.filter(is_first_step).map(|(_, score)| score).filter(|score| !self.is_doubtful(score));
        scores.reduce(|best, score| if self.is_better(&score, &best) { score } else { best })
    }

    fn is_better(&self, score: &Score, other: &Score) -> bool {
        match self.start_by.map(Target::start_by) {
            Some(target) => target.is_met(score) && !target.is_met(other),
            None => score.is_better_than(other, self.since),
        }
    }

    /// Whether `one` does as well as `other`, with a subset of its parameters.
    fn supersedes(&self, one: &Solution, other: &Solution) -> bool {
        one.adjustment.is_within(&other.adjustment)
            && self.is_doubtful(&one.score) <= self.is_doubtful(&other.score)
            && (one.is_enough || !self.is_better(&other.score, &one.score))
    }

    pub fn helps(&self, score: &Score) -> bool {
        let base = self.base.score();
        let must_start = self.is_for_am && self.runner.when != When::FromStart && self.start_by.is_none();
        // Where preemption would take what the application holds, merely keeping that ends no wait.
        let gains = !self.runner.base.is_snapshot() || score.containers > self.runner.fork.score().containers;
        gains && self.is_better(score, &base) && (!must_start || score.starts_sooner_than(&base, self.since))
    }

    fn is_enough(&self, trial: &Trial) -> bool {
        let (score, length) = (trial.score(), |trial: &Trial| trial.longest_wait().map_or(0, |wait| wait.length));
        let is_tolerable =
            score.progress > Progress::Waits && length(trial) <= TOLERABLE_WAIT.max(length(self.base) / 4);
        self.helps(&score) && !self.is_doubtful(&score) && (self.start_by.is_some() || is_tolerable)
    }

    /// Sees what each set of parameters can achieve.
    fn explore(&mut self, wait: &ObservedWait) -> Vec<Solution> {
        let mut candidates = CandidateFinder::new(self.runner, self.base, wait).candidates();
        let later = self.base.longest_wait().filter(|later| binding_limit(later) != binding_limit(wait));
        candidates
            .extend(later.iter().flat_map(|later| CandidateFinder::new(self.runner, self.base, later).candidates()));
        let mut found = Vec::new();
        self.explore_from(wait, candidates, MOST_LIMITS, &mut found);
        // Most limits are fractions of the cluster, and grow with it. The absolute ones are then lifted one by one.
        if self.runner.when != When::FromStart && found.iter().all(|found| self.is_doubtful(&found.score)) {
            let nodes = CandidateFinder::new(self.runner, self.base, wait).nodes(LAST_RESORT_GROWTH);
            self.explore_from(wait, vec![nodes], 2 * MOST_LIMITS, &mut found);
        }
        found
    }

    /// Breadth first, so that single changes come before the work runs out.
    fn explore_from(
        &mut self,
        wait: &ObservedWait,
        candidates: Vec<Candidate>,
        most_limits: usize,
        found: &mut Vec<Solution>,
    ) {
        let (mut tried, last_run) = (BTreeSet::new(), self.runner.budget.runs + MOST_EXPLORING_RUNS);
        let reserve = self.runner.budget.work / 2;
        let mut queue = VecDeque::from([(Adjustment::default(), binding_limit(wait), 1, candidates)]);
        while let Some((parent, lifted, depth, candidates)) =
            queue.pop_front().filter(|_| self.runner.budget.runs < last_run)
        {
            let key = |adjustment: &Adjustment| {
                let values =
                    adjustment.0.iter().map(|(own, level)| (own.name.clone(), own.value(*level).map(String::from)));
                BTreeSet::from_iter(values)
            };
            let is_superseded = |found: &[Solution], adjustment: &Adjustment| {
                found.iter().any(|other| other.is_enough && other.adjustment.is_within(adjustment))
            };
            let adjustments: Vec<_> =
                candidates.into_iter().map(|candidate| self.extended(&parent, candidate)).collect();
            let mut probed = Vec::new().into_iter();
            for (index, adjustment) in adjustments.iter().enumerate() {
                if self.runner.budget.work < reserve && !found.is_empty() {
                    // The remaining work is for bisection.
                    self.runner.is_cut_short = true;
                    return;
                }
                let is_wanted =
                    |adjustment: &&Adjustment| !is_superseded(found, adjustment) && !tried.contains(&key(adjustment));
                if probed.len() == 0 {
                    let batch: Vec<_> = adjustments[index..]
                        .iter()
                        .take(self.batch_size())
                        .map(|own| own.as_ref().filter(is_wanted))
                        .collect();
                    probed =
                        self.run_ahead(&batch, |search, own| search.probe((*own)?.clone(), parent.0.len())).into_iter();
                }
                let (ahead, Some(adjustment)) = (probed.next().flatten(), adjustment.as_ref().filter(is_wanted)) else {
                    continue;
                };
                tried.insert(key(adjustment));
                let probe = self.in_turn(ahead, |search| search.probe(adjustment.clone(), parent.0.len()));
                let Some((adjustment, trial)) = probe else { continue };
                let (score, is_enough) = (trial.score(), self.is_enough(&trial));
                // A limit that is a fraction of the cluster may still bind with more nodes, and has not been tried yet.
                let is_new =
                    |next: &&ObservedWait| binding_limit(next) != lifted || depth == 1 && most_limits > MOST_LIMITS;
                if let Some(next) = trial.longest_wait().filter(is_new).filter(|_| !is_enough && depth < most_limits) {
                    let candidates = CandidateFinder::new(self.runner, &trial, next).candidates();
                    queue.push_back((adjustment.clone(), binding_limit(next), depth + 1, candidates));
                }
                let near = || Target::near(&score, &self.base.score(), self.since, adjustment.is_costly());
                let new = Solution {
                    target: self.start_by.map_or_else(near, Target::start_by),
                    adjustment,
                    score,
                    is_enough,
                };
                if self.helps(&score) && !found.iter().any(|other| self.supersedes(other, &new)) {
                    found.push(new);
                }
            }
        }
    }

    /// `None` if the candidate adds nothing.
    fn extended(&self, parent: &Adjustment, candidate: Candidate) -> Option<Adjustment> {
        let mut adjustment = parent.clone();
        let is_known = |parameter: &Arc<Parameter>| {
            self.runner.base.snapshot.as_ref().is_none_or(|known| parameter.is_known_in(known))
        };
        for parameter in candidate.into_iter().filter(is_known) {
            if let Some(&level) =
                parameter.probes.first().filter(|_| adjustment.0.iter().all(|(own, _)| own.name != parameter.name))
            {
                adjustment.0.push((parameter, level));
            }
        }
        (adjustment.0.len() > parent.0.len()).then_some(adjustment)
    }

    /// Tries the parameters from index `first` on at each of their probe levels together, and gives the best trial.
    fn probe(&mut self, mut adjustment: Adjustment, first: usize) -> Option<(Adjustment, Trial)> {
        let mut best: Option<(Adjustment, Trial)> = None;
        let rounds = adjustment.0[first..].iter().map(|(parameter, _)| parameter.probes.len()).max()?;
        for round in 0..rounds {
            if self.runner.budget.is_exhausted() {
                break;
            }
            adjustment.0[first..]
                .iter_mut()
                .for_each(|(parameter, level)| *level = *parameter.probes.get(round).unwrap_or(level));
            let Some(trial) = self.follow(&adjustment.plan(&self.runner.settings, false)) else { continue };
            let is_enough = self.is_enough(&trial);
            let is_falling =
                adjustment.0[first..].iter().all(|(parameter, _)| parameter.probes.is_sorted_by(|a, b| a > b));
            let (new, old) = (trial.score(), best.as_ref().map(|(_, best)| best.score()));
            let is_worse = old.is_some_and(|old| self.is_better(&old, &new));
            // Among equal scores the largest change is kept, since its trial shows which limit binds next.
            let is_preferred = |old: Score| match self.is_doubtful(&old) == self.is_doubtful(&new) {
                true => self.is_better(&new, &old) || !is_worse && !is_falling && !self.helps(&old),
                false => !self.is_doubtful(&new) && self.helps(&new) || !self.helps(&old),
            };
            if is_enough || old.is_none_or(is_preferred) {
                best = Some((adjustment.clone(), trial));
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

    /// On a snapshot, which containers preemption finds rests on guesses of where they run. So it must give the
    /// application all that it asks for, whatever their sizes, and then stop.
    pub fn is_doubtful(&self, score: &Score) -> bool {
        self.runner.base.is_snapshot()
            && (score.has_endless_kills
                || score.rests_on_guessed_sizes
                || score.has_kills && score.progress == Progress::Waits)
    }

    /// Lower is better. `best` is from [`Self::best`].
    pub fn rank(&self, adjustment: &Adjustment, score: &Score, best: Option<Score>) -> impl Ord + use<> {
        let is_near = best.is_some_and(|best| score.is_near(&best, &self.base.score()));
        let apply_by = adjustment.apply_by(&self.runner.settings);
        // A fix is doubtful too if it moves a guarantee only to give preemption a claim.
        let is_forced =
            self.runner.base.is_snapshot() && score.has_kills && adjustment.is_costly() && apply_by < ApplyBy::Hardware;
        (self.is_doubtful(score) || is_forced, score.rests_on_guessed_sizes, !is_near, apply_by, adjustment.is_costly())
    }

    /// Bisects each parameter's level, the last parameter first. A level is only replaced by one that meets the target.
    fn minimise(&mut self, mut found: Solution) -> Solution {
        for index in (0..found.adjustment.0.len()).rev() {
            let (mut low, mut high) =
                (usize::from(found.adjustment.parameters().count() == 1), found.adjustment.0[index].1);
            while low < high && !self.runner.budget.is_exhausted() {
                let level = if low == 0 { 0 } else { low.midpoint(high) };
                found.adjustment.0[index].1 = level;
                match self.runner.meets(&found.adjustment.plan(&self.runner.settings, false), &found.target) {
                    true => high = level,
                    false => low = level + 1,
                }
            }
            found.adjustment.0[index].1 = high;
        }
        found
    }
}

fn binding_limit(wait: &ObservedWait) -> (String, Vec<String>) {
    (wait.waiting.reason.clone(), wait.waiting.properties.clone())
}
