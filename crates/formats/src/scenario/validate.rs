//! Checks a scenario's keys and the form of its values, so that later readers need not.

use super::schema::{NOT_IN_VARIANTS, SCENARIO, Shape, Type, VARIANT};
use crate::findings::{Findings, nearest, quote, suggestion};
use crate::yaml::{Content, Node};
use crate::{parse_size, parse_time, settings};

pub(super) fn scenario(root: &Node, report: &mut Findings) {
    if let Some(version) =
        root.get("version").filter(|version| version.integer::<u64>().is_some_and(|number| number > 1))
    {
        let number = version.text().unwrap_or_default();
        return report.malformed(
            &version.location,
            format!("this scenario is of version {number}, which needs a later yarnscope"),
        );
    }
    Validator { report, partial: false }.value("a scenario", root, &Type::Object(&SCENARIO));
}

struct Validator<'a> {
    report: &'a mut Findings,
    /// Inside a variant, where the base supplies the required keys.
    partial: bool,
}

impl Validator<'_> {
    fn value(&mut self, key: &str, node: &Node, expected: &Type) {
        match (expected, &node.content) {
            (Type::Either(scalar, map), _) => self.value(key, node, if node.is_map() { map } else { scalar }),
            (Type::Object(shape), Content::Map(_)) => self.object(node, shape, false),
            (Type::Open(shape), Content::Map(_)) => self.object(node, shape, true),
            (Type::Variant, Content::Map(_)) => self.variant(node),
            (Type::Queues, Content::Map(queues)) => queues.iter().for_each(|(name, queue)| self.queue(name, queue)),
            (Type::Map(of), Content::Map(_)) => self.entries(node, of),
            (Type::Conf, Content::Map(_)) => self.entries(node, &Type::Property),
            (Type::List(of), Content::List(items)) => items.iter().for_each(|item| self.value(key, item, of)),
            (Type::Names | Type::Property, Content::List(items)) => {
                items.iter().for_each(|item| self.value(key, item, &Type::Text))
            }
            _ => {
                if let Err(problem) = scalar(key, node, expected) {
                    self.report.malformed(&node.location, problem);
                }
            }
        }
    }

    fn entries(&mut self, map: &Node, expected: &Type) {
        for (key, value) in map.entries().iter().filter(|(_, value)| !value.is_null()) {
            self.value(key, value, expected);
        }
    }

    fn object(&mut self, node: &Node, shape: &Shape, open: bool) {
        let mut misspelt = Vec::new();
        for (name, value) in node.entries() {
            match shape.key(name) {
                Some(key) if !value.is_null() => self.value(name, value, &key.value),
                None if !open => {
                    misspelt.push(self.unknown(name, value, shape.name, shape.keys.iter().map(|key| key.name)))
                }
                _ => {}
            }
        }
        // `generate` supplies a scenario's nodes and applications.
        let excused = self.partial || (shape.key("generate").is_some() && node.get("generate").is_some());
        for required in
            shape.required.iter().filter(|key| !excused && node.get(key).is_none() && !misspelt.contains(key))
        {
            self.report.malformed(&node.location, format!("{} needs `{required}`", shape.name));
        }
    }

    /// Gives the nearest known key.
    fn unknown(
        &mut self,
        name: &str,
        value: &Node,
        within: &str,
        known: impl Iterator<Item = &'static str>,
    ) -> &'static str {
        let (closest, edits) = nearest(name, known).unwrap_or_default();
        let hint = match name.split_once(':') {
            Some((key, _)) if value.is_null() => format!("put a space after `{key}:`"),
            _ if name.starts_with("yarn.") => "Hadoop's properties go under `conf`".to_owned(),
            _ if edits <= name.len().div_ceil(3) => format!("did you mean `{closest}`?"),
            _ => format!("the nearest known key is `{closest}`"),
        };
        self.report.malformed(&value.location, format!("unknown key {} in {within}; {hint}", quote(name)));
        closest
    }

    fn variant(&mut self, variant: &Node) {
        let keys = || VARIANT.keys.iter().chain(SCENARIO.keys).filter(|key| !NOT_IN_VARIANTS.contains(&key.name));
        for (name, value) in variant.entries() {
            self.partial = matches!(name.as_str(), "nodes" | "apps");
            match keys().find(|key| key.name == name) {
                Some(_) if value.is_null() => {}
                Some(key) => self.value(name, value, &key.value),
                None => drop(self.unknown(name, value, VARIANT.name, keys().map(|key| key.name))),
            }
        }
        self.partial = false;
    }

    fn queue(&mut self, name: &str, queue: &Node) {
        if name == "root" {
            self.report.malformed(&queue.location, "`queues` lists the children of root: leave root itself out");
        } else if name.is_empty() || name.contains(['.', ',']) {
            let message = format!("{} cannot name a queue: list each child under its parent's `queues`", quote(name));
            self.report.malformed(&queue.location, message);
        } else if !queue.is_map() && !queue.is_null() {
            self.report.malformed(
                &queue.location,
                format!("the queue {} takes settings, such as `{{capacity: 50}}`", quote(name)),
            );
        }
        for (key, value) in queue.entries() {
            if settings::find_for_queue(key).is_none() {
                self.unknown(key, value, "a queue", settings::queue::SETTINGS.iter().map(|setting| setting.name));
            } else if !value.is_null() {
                self.value(key, value, if key == "queues" { &Type::Queues } else { &Type::Property });
            }
        }
    }
}

fn scalar(key: &str, node: &Node, expected: &Type) -> Result<(), String> {
    let wanted = match (expected, node.text()) {
        (Type::Text | Type::Names | Type::Property, Some(_)) => return Ok(()),
        (Type::Time, Some(text)) => return parse_time(text).map(drop),
        (Type::Size, Some(text)) => return parse_size(text).map(drop),
        (Type::Boolean, _) if node.boolean().is_some() => return Ok(()),
        (Type::Choice(choices), Some(text)) if choices.contains(&text) => return Ok(()),
        (&Type::Integer(least, most), _)
            if node.integer().is_some_and(|n: i128| (least.into()..=most.into()).contains(&n)) =>
        {
            return Ok(());
        }
        (Type::Text | Type::Property, None) => "plain text".to_owned(),
        (Type::Names, None) => "a name or a list of names".to_owned(),
        (Type::Time, None) => "a time, such as 30s".to_owned(),
        (Type::Size, None) => "a size, such as 2GB".to_owned(),
        (Type::Boolean, _) => "true or false".to_owned(),
        (Type::Choice(choices), _) => format!("one of `{}`", choices.join("`, `")),
        (Type::Integer(least, most), _) => format!("a whole number from {least} to {most}"),
        (Type::List(_), _) => "a list, each item starting with `- `".to_owned(),
        _ => "keys with values, such as `{key: value}`".to_owned(),
    };
    let found = node.text().map(|text| format!(", not {}", quote(text))).unwrap_or_default();
    let hint = match (expected, node.text()) {
        (Type::Choice(choices), Some(text)) => suggestion(text, choices.iter().copied()),
        _ => String::new(),
    };
    Err(format!("{} takes {wanted}{found}{hint}", quote(key)))
}
