//! Who fares worse with a fix.

use std::cmp::Reverse;

use yarnscope_core::Millis;
use yarnscope_explain::json::{App, State};
use yarnscope_explain::units::{count, duration, memory};

const MOST_NAMED: usize = 5;
/// A heartbeat or two later is no loss.
const NOISE: Millis = 2_000;

/// A sentence for each application other than the `winner`, the worst first.
pub fn between(before: &State, after: &State, winner: usize) -> Vec<String> {
    let pairs = before.apps.iter().zip(&after.apps).enumerate().filter(|&(index, _)| index != winner);
    let mut losses: Vec<(Millis, String)> = pairs.filter_map(|(_, (before, after))| loss(before, after)).collect();
    losses.sort_by_key(|&(delay, _)| Reverse(delay));
    let rest = losses.split_off(losses.len().min(MOST_NAMED));
    let others = (!rest.is_empty()).then(|| format!("And {} more.", rest.len()));
    losses.into_iter().map(|(_, sentence)| sentence).chain(others).collect()
}

fn loss(before: &App, after: &App) -> Option<(Millis, String)> {
    let (mut worst, mut phrases) = (0, Vec::new());
    if after.preempted > before.preempted {
        phrases
            .push(format!("loses {} to preemption", count((after.preempted - before.preempted).into(), "container")));
    }
    for (verb, verbs, times) in [
        ("start", "starts", (before.started_ms, after.started_ms)),
        ("finish", "finishes", (before.finished_ms, after.finished_ms)),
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
    let [old, new] = [before, after].map(|app| app.used.get("memory-mb").copied().unwrap_or(0));
    if new < old && after.finished_ms.is_none() && (after.waiting.is_some() || !phrases.is_empty()) {
        phrases.push(format!("ends with {} instead of {}", memory(new), memory(old)));
    }
    (!phrases.is_empty())
        .then(|| (worst, format!("{} ({}, {}) {}.", after.name, after.user, after.queue, phrases.join(", and "))))
}
