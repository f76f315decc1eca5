//! `<queuePlacementPolicy>` (Hadoop's `QueuePlacementPolicy`).

use yarnscope_core::config::{PlacementRule, PlacementTarget};

use super::allocations::report_ignored;
use crate::findings::{Findings, quote, suggestion};
use crate::xml::Element;

const NESTED: &str = "nestedUserQueue";
const RULES: [&str; 7] =
    ["specified", "user", "primaryGroup", "secondaryGroupExistingQueue", NESTED, "default", "reject"];

/// `unreachable` is for the rules that place or reject every application, and yet are not the last.
pub(super) fn read(policy: &Element, unreachable: &mut Findings, report: &mut Findings) -> Vec<PlacementRule> {
    if policy.children.is_empty() && policy.text.is_empty() {
        report.refuse(&policy.location, "<queuePlacementPolicy> is empty; add rules or remove it");
    }
    let elements = rules_in(policy, report);
    let rules: Vec<_> = elements.iter().map(|element| with_parent(element, report)).collect();
    for (index, (rule, element)) in rules.iter().zip(&elements).enumerate() {
        match (rule.as_ref().map(is_terminal), index + 1 == rules.len()) {
            (Some(true), false) => {
                let consequence = "so the rules after it can never be reached; remove them";
                unreachable
                    .refuse(&element.location, format!("rule {} settles every application, {consequence}", index + 1));
            }
            (Some(false), true) if !unreachable.has_errors() => {
                report.refuse(
                    &element.location,
                    "an application could get past the last rule; end with `default` or `reject`",
                );
            }
            _ => {}
        }
    }
    rules.into_iter().flatten().collect()
}

fn is_terminal(rule: &PlacementRule) -> bool {
    let itself = match rule.target {
        PlacementTarget::Reject => true,
        PlacementTarget::Specified | PlacementTarget::SecondaryGroupExistingQueue => false,
        PlacementTarget::User | PlacementTarget::PrimaryGroup | PlacementTarget::Default(_) => rule.create,
    };
    itself && rule.parent.as_deref().is_none_or(is_terminal)
}

fn rules_in<'a>(parent: &'a Element, report: &mut Findings) -> Vec<&'a Element> {
    let (rules, others): (_, Vec<_>) =
        parent.children.iter().partition(|child| child.name.eq_ignore_ascii_case("rule"));
    others.into_iter().for_each(|other| report_ignored(other, &["rule"], (&[], ""), report));
    rules
}

fn rule_name(element: &Element) -> &str {
    element.attribute("name").unwrap_or_default()
}

fn with_parent(element: &Element, report: &mut Findings) -> Option<PlacementRule> {
    let (rule, name) = (alone(element, report)?, rule_name(element));
    let mut nested = rules_in(element, report);
    let Some(inner) = nested.pop() else {
        if name == NESTED {
            report.refuse(&element.location, format!("`{NESTED}` needs a rule inside it that names the parent queue"));
            return None;
        }
        return Some(rule);
    };
    for ignored in nested.into_iter().chain(&inner.children) {
        report.warn(&ignored.location, "Hadoop ignores this: only the last rule directly inside a rule counts");
    }
    let parent = alone(inner, report)?;
    if matches!(rule.target, PlacementTarget::Specified | PlacementTarget::Default(_) | PlacementTarget::Reject) {
        report.refuse(&inner.location, format!("the rule `{name}` cannot have a rule inside it"));
    } else if parent.target == rule.target || matches!(rule_name(inner), NESTED | "reject") {
        report.refuse(&inner.location, format!("the rule `{}` cannot stand inside `{name}`", rule_name(inner)));
    } else {
        return Some(PlacementRule { parent: Some(Box::new(parent)), ..rule });
    }
    None
}

fn alone(element: &Element, report: &mut Findings) -> Option<PlacementRule> {
    let target = match rule_name(element) {
        "specified" => PlacementTarget::Specified,
        "user" | NESTED => PlacementTarget::User,
        "primaryGroup" => PlacementTarget::PrimaryGroup,
        "secondaryGroupExistingQueue" => PlacementTarget::SecondaryGroupExistingQueue,
        "default" => PlacementTarget::Default(default_queue(element, report).into()),
        "reject" => PlacementTarget::Reject,
        "" => {
            report.refuse(&element.location, "this rule has no `name`");
            return None;
        }
        name => {
            report.refuse(
                &element.location,
                format!("there is no placement rule {}{}", quote(name), suggestion(name, RULES)),
            );
            return None;
        }
    };
    let create = match element.attribute("create").unwrap_or_default().to_ascii_lowercase().as_str() {
        "" | "true" => true,
        "false" => false,
        other => {
            report.warn(&element.location, format!("`create` is {}, which Hadoop takes as false", quote(other)));
            false
        }
    };
    Some(PlacementRule { target, create, parent: None })
}

fn default_queue<'a>(element: &'a Element, report: &mut Findings) -> &'a str {
    match element.attribute("queue").unwrap_or_default() {
        "" => "default",
        queue if queue.trim().trim_matches('.') == queue => queue,
        queue => {
            report.warn(
                &element.location,
                format!("{} is not a queue name, so Hadoop uses `root.default`", quote(queue)),
            );
            "default"
        }
    }
}
