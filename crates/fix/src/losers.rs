//! Who fares worse with a fix.

use std::cmp::Reverse;

use yarnscope_core::{App, AppId, Millis};
use yarnscope_sim::Simulation;
use yarnscope_view::units::{count, duration, memory};

const MOST_NAMED: usize = 5;
/// A heartbeat or two later is no loss.
const NOISE: Millis = 2_000;

/// A sentence for each application other than the `winners`, the worst first.
pub fn between(before: &Simulation, after: &Simulation, winners: &[AppId]) -> Vec<String> {
    let others = before.rm().apps().filter(|app| !winners.contains(&app.id));
    let losses = others.filter_map(|old| {
        let (worst, phrases) = loss(old, after.rm().app(old.id))?;
        let spec = &before.scenario().apps[old.id.index()];
        let queue = old.queue.map_or(spec.queue.clone(), |queue| before.rm().queue_path(queue).clone());
        Some((worst, format!("{} ({}, {queue}) {}.", spec.name, spec.user, phrases.join(", and "))))
    });
    let mut losses: Vec<_> = losses.collect();
    losses.sort_by_key(|&(delay, _)| Reverse(delay));
    let rest = losses.split_off(losses.len().min(MOST_NAMED));
    let others = (!rest.is_empty()).then(|| format!("And {} more.", rest.len()));
    losses.into_iter().map(|(_, sentence)| sentence).chain(others).collect()
}

fn loss(before: &App, after: Option<&App>) -> Option<(Millis, Vec<String>)> {
    let Some(after) = after else { return Some((Millis::MAX, vec!["is not launched in this run".into()])) };
    let (mut worst, mut phrases) = (0, Vec::new());
    if after.preempted > before.preempted {
        let lost = after.preempted - before.preempted;
        worst = lost.into();
        phrases.push(format!("loses {} to preemption", count(lost.into(), "container")));
    }
    for (verb, verbs, times) in [
        ("start", "starts", (before.started, after.started)),
        ("finish", "finishes", (before.finished, after.finished)),
    ] {
        let (delay, phrase) = match times {
            (Some(_), None) => (Millis::MAX, format!("does not {verb} in this run")),
            (Some(old), Some(new)) if new > old + NOISE => {
                (new - old, format!("{verbs} {} later", duration(new - old)))
            }
            _ => continue,
        };
        worst = worst.max(delay);
        phrases.push(phrase);
    }
    if let Some((old, new)) = before.attempt.as_ref().zip(after.attempt.as_ref())
        && new.used().memory() < old.used().memory()
        && (new.outstanding().next().is_some() || !phrases.is_empty())
    {
        phrases.push(format!("ends with {} instead of {}", memory(new.used().memory()), memory(old.used().memory())));
    }
    (!phrases.is_empty()).then_some((worst, phrases))
}
