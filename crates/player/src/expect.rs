//! Holds a finished run to its scenario's `expect` lines.

use serde_json::Value as Json;
use strum::{VariantArray, VariantNames};
use yarnscope_core::Millis;
use yarnscope_explain::describe::{Describer, INVARIANTS, list};
use yarnscope_explain::json::{Event, EventType, FIELDS};
use yarnscope_formats::{Claim, Expectation, Fields, Location, Pattern, Subject, Times, Value};
use yarnscope_sim::{Cause, Moment, Simulation, Stop};
use yarnscope_view::Check;
use yarnscope_view::units::{clock, count};

use super::matching::{matches, matches_event, to_json};
use crate::Run;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectations {
    pub passed: u32,
    /// About times past the `until` that the run was given.
    pub skipped: u32,
    pub failed: Vec<Mismatch>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub location: Location,
    pub message: String,
}

pub(crate) enum Failed {
    Because(String),
    /// The run was cut short before this could be decided.
    Undecided,
}

impl Failed {
    pub(crate) fn into_message(self) -> String {
        if let Self::Because(message) = self { message } else { "The run was cut short.".into() }
    }
}

impl Run {
    /// Finishes the run first. A line with `with` is held against a run of its own.
    pub fn expectations(&mut self) -> Expectations {
        self.finish();
        let (expectations, mut tally) = (self.loaded.expectations.clone(), Expectations::default());
        for lines in expectations.chunk_by(|a, b| a.with == b.with) {
            let Expectation { with, location, .. } = &lines[0];
            match (*with != self.options.controls).then(|| self.moved(with.clone())) {
                None => self.tally(lines, &mut tally),
                Some(Ok((loaded, options))) => Self::new(loaded, options).tally(lines, &mut tally),
                Some(Err(error)) => {
                    tally.failed.push(Mismatch { location: location.clone(), message: error.to_string() })
                }
            }
        }
        tally
    }

    fn tally(&mut self, expectations: &[Expectation], tally: &mut Expectations) {
        self.finish();
        let mut replay = None;
        for (expectation, times) in expectations.iter().zip(self.occurrences(expectations)) {
            match self.judge(expectation, &times, &mut replay) {
                Ok(()) => tally.passed += 1,
                Err(Failed::Undecided) => tally.skipped += 1,
                Err(Failed::Because(message)) => {
                    tally.failed.push(Mismatch { location: expectation.location.clone(), message });
                }
            }
        }
    }

    /// For each expectation, the times of the events that match its pattern.
    pub(crate) fn occurrences(&mut self, expectations: &[Expectation]) -> Vec<Vec<Millis>> {
        let mut found = vec![Vec::new(); expectations.len()];
        let mut note = |event: Event| {
            for (expectation, times) in expectations.iter().zip(&mut found) {
                // One name is both an event's and an invariant's.
                let pattern = match &expectation.claim {
                    Claim::Event { pattern, .. } if event.event == pattern.kind || !is_event_type(&pattern.kind) => {
                        pattern
                    }
                    Claim::Violation { pattern, .. } if event.invariant.is_some() => pattern,
                    _ => continue,
                };
                if matches_event(pattern, &event) {
                    times.push(event.time_ms);
                }
            }
            std::ops::ControlFlow::Continue(())
        };
        if expectations.iter().any(|expectation| matches!(expectation.claim, Claim::Event { .. })) {
            self.each_event(0, Millis::MAX, &mut note);
        } else {
            let describer = Describer::new(self.frontier());
            describer.sim.violations().iter().for_each(|violation| _ = note(describer.violation_json(violation)));
        }
        found
    }

    /// `replay` is kept from one line to the next, so that lines in the order of time share it.
    pub(crate) fn judge(
        &self,
        expectation: &Expectation,
        times: &[Millis],
        replay: &mut Option<Simulation>,
    ) -> Result<(), Failed> {
        let end = self.frontier();
        let cut_short = self.options().until.is_some() && end.stopped() == Some(Stop::Until);
        if let Some(at) = expectation.at.filter(|&at| at > end.now() && end.stopped() != Some(Stop::Idle)) {
            let late = format!("{} is past the end of the run, at {}", clock(at), clock(end.now()));
            return Err(if cut_short { Failed::Undecided } else { Failed::Because(late) });
        }
        let open = cut_short && expectation.at.is_none();
        match &expectation.claim {
            Claim::State { .. } | Claim::Solved(_) if open => Err(Failed::Undecided),
            Claim::Solved(wanted) if *wanted == self.loaded.lesson.is_solved() => Ok(()),
            Claim::Solved(_) => {
                Err(Failed::Because(match self.loaded.lesson.checks.iter().find(|check| !check.holds) {
                    Some(Check { text, hint: Some((hint, _)), .. }) => {
                        format!("the challenge fails at \"{text}\": {hint}")
                    }
                    _ if self.loaded.checks.is_empty() => "the scenario has no challenge".into(),
                    _ => "the challenge is met".into(),
                }))
            }
            Claim::State { subject, fields } => {
                let then = expectation.at.filter(|&at| at < end.now()).map(|at| {
                    let sim = replay.get_or_insert_with(|| self.timeline.checkpoint(Moment::Time(at)));
                    self.timeline.seek(sim, Moment::Time(at), u64::MAX);
                    &*sim
                });
                check_state(Describer::new(then.unwrap_or(end)), subject, fields).map_err(Failed::Because)
            }
            Claim::Event { pattern, times: wanted } | Claim::Violation { pattern, times: wanted } => {
                let of_violation = matches!(expectation.claim, Claim::Violation { .. });
                check_pattern(Describer::new(end), pattern, of_violation).map_err(Failed::Because)?;
                let seen = times.iter().filter(|&&time| expectation.at.is_none_or(|at| at == time)).count();
                match *wanted {
                    Times::AtLeastOnce if seen > 0 => Ok(()),
                    Times::AtLeastOnce if open => Err(Failed::Undecided),
                    Times::Exactly(wanted) if open && seen <= wanted as usize => Err(Failed::Undecided),
                    Times::Exactly(wanted) if seen == wanted as usize => Ok(()),
                    _ => Err(Failed::Because(miscount(pattern, *wanted, expectation.at, times))),
                }
            }
        }
    }
}

/// A part of the JSON state, with its name.
pub(super) fn part<'a>(describer: Describer, subject: &'a Subject) -> Result<(&'a str, Json), String> {
    let missing = |kind, name| format!("there is no {kind} named {name}");
    Ok(match subject {
        Subject::Run => ("the run", to_json(&describer.state())),
        Subject::App(name) => {
            (&**name, to_json(&describer.app_json(describer.find_app(name).ok_or(missing("application", name))?)))
        }
        Subject::Queue(name) => {
            (&**name, to_json(&describer.queue_json(describer.find_queue(name).ok_or(missing("queue", name))?)))
        }
        Subject::Node(name) => {
            (&**name, to_json(&describer.node_json(describer.find_node(name).ok_or(missing("node", name))?)))
        }
    })
}

fn check_state(describer: Describer, subject: &Subject, fields: &Fields) -> Result<(), String> {
    let (name, actual) = part(describer, subject)?;
    let wrong = fields.iter().filter_map(|(key, wanted)| match actual.get(key) {
        Some(found) if matches(key, wanted, found) => None,
        Some(found) => Some(format!("{key} is {}, expected {}", shown(&value_of(found)), shown(wanted))),
        None => {
            let known: Vec<_> = actual.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
            Some(format!("there is no field {key} (known: {})", known.join(", ")))
        }
    });
    match wrong.collect::<Vec<_>>().join("; ") {
        wrong if wrong.is_empty() => Ok(()),
        wrong => Err(format!("{name} at {}: {wrong}", clock(describer.sim.now()))),
    }
}

fn is_event_type(kind: &str) -> bool {
    kind.parse::<EventType>().is_ok()
}

/// A pattern that could never match would make `never` hold for the wrong reason.
fn check_pattern(describer: Describer, pattern: &Pattern, of_violation: bool) -> Result<(), String> {
    let invariants = INVARIANTS.map(|(name, ..)| name);
    let is_invariant = invariants.contains(&pattern.kind.as_str());
    if !is_invariant && (of_violation || !is_event_type(&pattern.kind)) {
        let (what, known) =
            if of_violation { ("invariant", invariants.join(", ")) } else { ("event", EventType::VARIANTS.join(", ")) };
        return Err(format!("there is no {what} named {} (known: {known})", pattern.kind));
    }
    for (key, value) in &pattern.fields {
        let exists = match (key.as_str(), value) {
            (key, _) if !FIELDS.contains(&key) => {
                return Err(format!("events have no field {key} (known: {})", FIELDS.join(", ")));
            }
            ("app", Value::Text(name)) => describer.find_app(name).is_some(),
            ("node", Value::Text(name)) => describer.find_node(name).is_some(),
            ("cause", Value::Text(name)) if of_violation => {
                Cause::VARIANTS.iter().any(|cause| cause.into_str() == name)
            }
            _ => true,
        };
        if !exists {
            return Err(format!("there is no {key} named {}", shown(value)));
        }
    }
    Ok(())
}

fn miscount(pattern: &Pattern, wanted: Times, at: Option<Millis>, times: &[Millis]) -> String {
    let fields = if pattern.fields.is_empty() { String::new() } else { format!(" {}", shown_fields(&pattern.fields)) };
    let wanted = match wanted {
        Times::AtLeastOnce => "at least once".into(),
        Times::Exactly(0) => "never".into(),
        Times::Exactly(wanted) => count(wanted.into(), "time"),
    };
    let when = at.map_or(String::new(), |at| format!(" at {}", clock(at)));
    let found = match times.len() {
        0 => "it never occurs".into(),
        seen => format!("it occurs {}, at {}", count(seen as i64, "time"), list(times.iter().map(|&time| clock(time)))),
    };
    format!("expected {}{fields} {wanted}{when}, but {found}", pattern.kind)
}

/// So that both sides of a mismatch are written alike. Writing JSON would add 10 kB to an embed's engine.
fn value_of(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        &Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => Value::List(items.iter().map(value_of).collect()),
        Json::Object(fields) => {
            Value::Object(fields.iter().map(|(key, value)| (key.clone(), value_of(value))).collect())
        }
    }
}

pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(value) => value.to_string(),
        Value::Number(value) => value.to_string(),
        Value::Text(text) => format!("\"{text}\""),
        Value::List(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => shown_fields(fields),
    }
}

fn shown_fields(fields: &Fields) -> String {
    let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key}: {}", shown(value))).collect();
    format!("{{{}}}", fields.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_event() {
        let manual = include_str!("../../../docs/src/command-line.md");
        let missing: Vec<_> =
            EventType::VARIANTS.iter().filter(|name| !manual.contains(&format!("`{name}`"))).collect();
        assert_eq!(missing, [&""; 0]);
    }
}
