//! Which knobs to turn, and how far.

use std::collections::{BTreeSet, VecDeque};

use yarnscope_core::Millis;

use super::knobs::{self, Knob};
use super::trial::{Bench, Trial};
use crate::{Change, Edit, Takes, setting};

/// How many limits in a row one fix may lift.
const MOST_LIMITS: usize = 3;
/// A smaller value may be this much slower than the largest, or a tenth of the time that that takes.
const SLACK: Millis = 5_000;

pub struct Found {
    pub trial: Trial,
    /// Those to the job and to the nodes.
    pub other_changes: Vec<Change>,
    knobs: BTreeSet<String>,
    takes: Takes,
    is_costly: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Started(Millis),
    Holds { containers: u32, by: Millis },
}

impl Target {
    fn is_met(self, trial: &Trial) -> bool {
        match self {
            Self::Started(by) => trial.started().is_some_and(|started| started <= by),
            Self::Holds { containers, by } => {
                trial.containers() >= containers && trial.grants[containers as usize - 1] <= by
            }
        }
    }
}

/// Breadth first, so that single changes are tried before the work can run out. The best comes first.
pub fn search(bench: &mut Bench, present: Trial, start_by: Option<Millis>) -> Vec<Found> {
    let (mut found, mut tried): (Vec<Found>, _) = (Vec::new(), BTreeSet::new());
    let mut queue = VecDeque::from([(Vec::<Knob>::new(), present.containers(), present, 1)]);
    while let Some((plan, best, parent, depth)) = queue.pop_front() {
        for candidate in knobs::candidates(&bench.editor, &parent) {
            let new = candidate
                .into_iter()
                .filter(|knob| !knob.rungs.is_empty() && plan.iter().all(|own| own.name != knob.name));
            let plan: Vec<Knob> = plan.iter().cloned().chain(new).collect();
            let is_costly = plan.iter().any(|knob| knob.is_costly);
            // One more container is no reason to shrink a job or a neighbour, unless nothing else helps.
            let is_worth_it = !is_costly || !parent.is_working() || depth == 1 && found.iter().all(|fix| fix.is_costly);
            if plan.is_empty()
                || !is_worth_it
                || !tried.insert(plan.iter().map(|knob| knob.name.clone()).collect::<BTreeSet<_>>())
            {
                continue;
            }
            let furthest: Vec<usize> = plan.iter().map(|knob| knob.rungs.len()).collect();
            let Some(trial) = bench.try_out(&edits(&plan, &furthest)) else { continue };
            let target = match start_by {
                Some(by) => Some(Target::Started(by)).filter(|target| target.is_met(&trial)),
                None => gain(&trial, best, is_costly),
            };
            found.extend(target.and_then(|target| minimise(bench, &plan, furthest, target)));
            let binding = |trial: &Trial| trial.limit().map(|limit| (limit.reason, limit.properties));
            let is_done = target.is_some() && start_by.is_some();
            if depth < MOST_LIMITS && !is_done && (target.is_some() || binding(&trial) != binding(&parent)) {
                queue.push_back((plan, best.max(trial.containers()), trial, depth + 1));
            }
        }
    }
    rank(found)
}

/// What the furthest settings achieve beyond `best` containers. Costly ones need only get the application
/// going, and win half of the time.
fn gain(trial: &Trial, best: u32, is_costly: bool) -> Option<Target> {
    let most = Some(trial.containers()).filter(|&most| most > best)?;
    let containers = if is_costly { trial.containers_to_work().clamp(best + 1, most) } else { most };
    let (time, submitted) = (trial.grants[containers as usize - 1], trial.sim.rm().app(trial.app)?.submitted);
    let slack = SLACK.max(time.saturating_sub(submitted) / 10);
    let by = time + if is_costly { slack.max(trial.sim.now().saturating_sub(time) / 2) } else { slack };
    Some(Target::Holds { containers, by })
}

/// A level counts the rungs climbed, so 0 leaves a knob alone.
fn edits(plan: &[Knob], levels: &[usize]) -> Vec<Edit> {
    plan.iter().zip(levels).filter_map(|(knob, level)| Some(knob.rungs[level.checked_sub(1)?].1.clone())).collect()
}

/// Bisects each knob in turn, the last first. `levels` meet the target, and are only ever replaced by others that do.
fn minimise(bench: &mut Bench, plan: &[Knob], mut levels: Vec<usize>, target: Target) -> Option<Found> {
    // First, while there is work left, so that a search that is cut short still has a proved answer.
    let mut proof = bench.try_out(&edits(plan, &levels))?;
    for knob in (0..plan.len()).rev() {
        let (mut low, mut high) = (usize::from(plan.len() == 1), levels[knob]);
        while low < high {
            levels[knob] = if low == 0 { 0 } else { low.midpoint(high) };
            match bench.try_out(&edits(plan, &levels)).filter(|trial| target.is_met(trial)) {
                Some(trial) => (high, proof) = (levels[knob], trial),
                None => low = levels[knob] + 1,
            }
        }
        levels[knob] = high;
    }
    let turned: Vec<_> = plan.iter().zip(levels).filter(|&(_, level)| level > 0).collect();
    let others = turned.iter().filter_map(|(knob, level)| {
        Some(Change {
            name: knob.name.clone(),
            from: knob.from.clone(),
            to: knob.rungs[level - 1].0.clone(),
            takes: knob.takes?,
        })
    });
    Some(Found {
        trial: proof,
        other_changes: others.collect(),
        knobs: turned.iter().map(|(knob, _)| knob.name.clone()).collect(),
        takes: turned.iter().map(|(knob, _)| knob.takes.unwrap_or_else(|| setting::takes(&knob.name))).max()?,
        is_costly: turned.iter().any(|(knob, _)| knob.is_costly),
    })
}

/// Drops a fix if one with a part of its knobs does as well.
fn rank(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|fix| (fix.knobs.len(), std::cmp::Reverse(fix.trial.containers())));
    let mut kept: Vec<Found> = Vec::new();
    for fix in found {
        if !kept
            .iter()
            .any(|other| other.knobs.is_subset(&fix.knobs) && other.trial.containers() >= fix.trial.containers())
        {
            kept.push(fix);
        }
    }
    kept.sort_by_key(|fix| (!fix.trial.is_working(), fix.takes, fix.is_costly));
    kept
}
