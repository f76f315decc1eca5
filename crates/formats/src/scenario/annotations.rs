//! What a scenario says about its own run: notes, expectations and reported figures.

use std::collections::BTreeSet;

use super::{controls, time};
use crate::findings::{Findings, quote, suggestion};
use crate::yaml::{Content, Node};
use crate::{
    Anchor, Claim, Expectation, Fields, Note, Pattern, Reported, Subject, Times, Value, parse_size, parse_time,
};

/// Notes and expectations, a variant's own included, may name only variants that exist.
pub(super) fn check_variant_names(root: &Node, report: &mut Findings) {
    let variants = root.entries_of("variants");
    let known = || variants.iter().map(|(name, _)| name.as_str()).chain(["base"]);
    for owner in variants.iter().map(|(_, variant)| variant).chain([root]) {
        for line in owner.items_of("notes").iter().chain(owner.items_of("expect")) {
            for (name, location) in line.names_of("variant").filter(|(name, _)| !known().any(|own| own == *name)) {
                let problem = format!("there is no variant named {}{}", quote(name), suggestion(name, known()));
                report.malformed(location, problem);
            }
        }
    }
}

/// The lines of a list that apply to the chosen variant. `base` stands for the run without one.
fn applicable<'a>(root: &'a Node, key: &str, chosen: Option<&str>) -> Vec<&'a Node> {
    let applies = |line: &&Node| {
        line.get("variant").is_none() || line.names_of("variant").any(|(name, _)| name == chosen.unwrap_or("base"))
    };
    root.items_of(key).iter().filter(applies).collect()
}

pub(super) fn notes(root: &Node, variant: Option<&str>, report: &mut Findings) -> Vec<Note> {
    let mut ids = BTreeSet::new();
    let mut notes = Vec::new();
    for line in applicable(root, "notes", variant) {
        let id = line.text_of("id").unwrap_or_default();
        if !ids.insert(id) {
            report.malformed(line.location_of("id"), format!("two notes have the id {}", quote(id)));
        } else if parse_time(id).is_ok() {
            report.malformed(
                line.location_of("id"),
                format!("the id {} would be taken for a time: use a word", quote(id)),
            );
        }
        let at = time(line, "at").unwrap_or(0);
        let anchor = match line.get("on") {
            Some(on) => {
                Anchor::Event { pattern: pattern(on, "event"), from: at, nth: line.integer_of("nth").unwrap_or(1) }
            }
            None => Anchor::Time(at),
        };
        notes.push(Note {
            id: id.to_owned(),
            text: line.text_of("text").unwrap_or_default().trim().to_owned(),
            anchor,
        });
    }
    notes
}

pub(super) fn expectations(root: &Node, variant: Option<&str>, report: &mut Findings) -> Vec<Expectation> {
    let lines = applicable(root, "expect", variant).into_iter();
    lines.map(|line| expectation(root, line, report)).collect()
}

pub(super) fn expectation(root: &Node, line: &Node, report: &mut Findings) -> Expectation {
    let with = controls::positions(root, line, report);
    Expectation { location: line.location.clone(), at: time(line, "at"), with, claim: claim(line, report) }
}

fn claim(line: &Node, report: &mut Findings) -> Claim {
    let times = if line.flag("never") {
        Times::Exactly(0)
    } else {
        line.integer_of("times").map_or(Times::AtLeastOnce, Times::Exactly)
    };
    if line.get("solved").is_some() {
        return Claim::Solved(line.flag("solved"));
    } else if line.get("event").is_some() {
        return Claim::Event { pattern: pattern(line, "event"), times };
    } else if line.get("violation").is_some() {
        return Claim::Violation { pattern: pattern(line, "violation"), times };
    }
    let Reported { subject, fields } = figures(line);
    if times != Times::AtLeastOnce {
        report.malformed(&line.location, "`times` and `never` go with `event` or `violation`");
    } else if fields.is_empty() {
        report.malformed(
            &line.location,
            "this expectation asserts nothing: add a field of the state, such as `state: RUNNING`",
        );
    }
    Claim::State { subject, fields }
}

pub(super) fn figures(line: &Node) -> Reported {
    let named = |key| line.text_of(key).map(str::to_owned);
    let (key, subject) = match (named("app"), named("queue"), named("node")) {
        (Some(app), ..) => ("app", Subject::App(app)),
        (_, Some(queue), _) => ("queue", Subject::Queue(queue)),
        (.., Some(node)) => ("node", Subject::Node(node)),
        _ => ("", Subject::Run),
    };
    Reported { subject, fields: fields(line, &[key, "at", "variant", "times", "never", "with", "text"]) }
}

fn pattern(line: &Node, key: &str) -> Pattern {
    Pattern {
        kind: line.text_of(key).unwrap_or_default().to_owned(),
        fields: fields(line, &[key, "at", "variant", "times", "never", "with", "text"]),
    }
}

fn fields(map: &Node, except: &[&str]) -> Fields {
    let wanted = map.entries().iter().filter(|(key, _)| !except.contains(&key.as_str()));
    wanted.map(|(key, node)| (key.clone(), value(key, node))).collect()
}

fn value(key: &str, node: &Node) -> Value {
    let text = match &node.content {
        Content::Null => return Value::Null,
        Content::List(items) => return Value::List(items.iter().map(|item| value(key, item)).collect()),
        Content::Map(_) => return Value::Object(fields(node, &[])),
        Content::Plain(_) | Content::Quoted(_) | Content::Block(_) => node.text().unwrap_or_default(),
    };
    let is_name = matches!(key, "app" | "node" | "queue" | "user" | "name" | "reserved_for");
    let is_plain = matches!(node.content, Content::Plain(_)) && !is_name;
    let number = crate::float(text).filter(|number: &f64| number.is_finite());
    let with_unit = match key.rsplit(['-', '_']).next() {
        Some("mb") => number.or(parse_size(text).ok().map(|megabytes| megabytes as f64)),
        Some("ms") => number.or(parse_time(text).ok().map(|millis| millis as f64)),
        _ => None,
    };
    match (with_unit.or(number.filter(|_| is_plain)), node.boolean().filter(|_| is_plain)) {
        (Some(number), _) => Value::Number(number),
        (_, Some(boolean)) => Value::Bool(boolean),
        _ => Value::Text(text.to_owned()),
    }
}
