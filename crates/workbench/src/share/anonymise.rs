//! Writes a scenario afresh, with pseudonyms and without prose.

use yarnscope_formats::settings::{self, Kind};
use yarnscope_formats::xml::{Attribute, Element, escape};
use yarnscope_formats::yaml::{self, Content, Map, Node, write};
use yarnscope_sim::Scenario;

use super::pseudonyms::Pseudonyms;
use crate::setting::{CAPACITY, file_of};
use crate::text::{AllocationFile, PropertyFile};

/// Keys whose values are prose, or name things in ways of their own.
const LEFT_OUT: [&str; 11] = [
    "title",
    "summary",
    "assumptions",
    "notes",
    "controls",
    "guess",
    "challenge",
    "next",
    "expect",
    "reported",
    "$schema",
];
const MEMBERS: [&str; 19] = [
    "reserved",
    "name",
    "node",
    "nodes",
    "rack",
    "racks",
    "blacklist",
    "launched-by",
    "group",
    "kill-app",
    "finish-app",
    "lose-node",
    "decommission-node",
    "add-node",
    "fail-container",
    "finish-container",
    "flex",
    "pause-am",
    "drop-completion",
];

pub fn anonymise(root: &Node, scenario: &Scenario) -> String {
    let mut names = declared(root, scenario);
    // A block is written as the value of a key, so one level of margin comes off again.
    let text = write::after_key(&names.holder(root, true), 0, 2);
    text.lines().skip(1).map(|line| format!("{}\n", line.strip_prefix("  ").unwrap_or(line))).collect()
}

fn declared(root: &Node, scenario: &Scenario) -> Pseudonyms {
    let (mut names, rm) = (Pseudonyms::default(), yarnscope_core::ResourceManager::new(scenario.config.clone()));
    let paths: Vec<_> =
        rm.queues().into_iter().map(|queue| rm.queue(queue, Default::default()).path.to_string()).collect();
    let entries = |key| root.items_of(key).iter().filter_map(|entry| entry.text_of("name"));
    let joining = root.items_of("events").iter().filter_map(|event| event.get("add-node")?.text_of("name"));
    names.declare("queue", paths.iter().flat_map(|path| path.split('.')));
    names.declare("user", scenario.apps.iter().map(|app| &*app.user));
    names.declare("group", scenario.apps.iter().flat_map(|app| &app.user_groups).map(|group| &**group));
    names.declare("label", scenario.config.partitions.iter().map(|partition| &*partition.name));
    names.declare("rack", scenario.racks.iter().map(|rack| &**rack));
    names.declare("node", entries("nodes").chain(joining));
    names.declare("job", entries("apps"));
    names
}

impl Pseudonyms {
    /// A map of the scenario format's own keys. `is_layer` is for the scenario and its variants.
    fn holder(&mut self, item: &Node, is_layer: bool) -> Node {
        let is_left_out = |key: &str| key == "health-report" || is_layer && (LEFT_OUT.contains(&key) || key == "label");
        let kept = item.fields().filter(|(key, _)| !is_left_out(key));
        Map(kept.map(|(key, value)| (key.to_owned(), self.value(key, value))).collect()).node()
    }

    fn value(&mut self, key: &str, item: &Node) -> Node {
        let mut each = |change: &mut dyn FnMut(&mut Self, &str, &Node) -> (String, Node)| {
            Map(item.fields().map(|(key, value)| change(self, key, value)).collect()).node()
        };
        match (&item.content, key) {
            // A snapshot's figures, not the tree of queues.
            (Content::List(items), "queues") => yaml::list(items.iter().map(|item| self.holder(item, false))),
            (Content::List(items), _) => yaml::list(items.iter().map(|item| self.value(key, item))),
            (Content::Map(_), "variants") => {
                each(&mut |names, name, variant| (name.into(), names.holder(variant, true)))
            }
            (Content::Map(_), "labels" | "held") => {
                each(&mut |names, name, value| (names.of_member(name), names.value("", value)))
            }
            (Content::Map(_), "conf" | "set") => {
                each(&mut |names, name, value| (names.property(name), names.setting(name, value)))
            }
            (Content::Map(_), "queues") => each(&mut |names, name, queue| (names.of(name), names.queue(queue))),
            (Content::Map(_), "files") => {
                each(&mut |names, name, file| names.file(name, file.text().unwrap_or_default()))
            }
            (Content::Map(_), _) => self.holder(item, false),
            _ => item.text().map_or(yaml::null(), |text| yaml::scalar(self.scalar(key, text))),
        }
    }

    fn scalar(&mut self, key: &str, text: &str) -> String {
        match key {
            "queue" => self.of_each(text, &['.']),
            "user" | "groups" | "label" => self.of(text),
            "after" if yarnscope_formats::parse_time(text).is_err() => self.of_member(text),
            _ if MEMBERS.contains(&key) => self.of_member(text),
            _ => text.into(),
        }
    }

    fn queue(&mut self, queue: &Node) -> Node {
        let entry = |(key, value): (&str, &Node)| match key {
            "queues" => (key.to_owned(), self.value(key, value)),
            _ => (self.queue_key(key), self.setting(key, value)),
        };
        if queue.is_null() { yaml::null() } else { Map(queue.fields().map(entry).collect()).node() }
    }

    fn setting(&mut self, name: &str, value: &Node) -> Node {
        match &value.content {
            _ if let Some(text) = value.text() => yaml::scalar(self.property_value(name, text)),
            Content::List(items) => yaml::list(items.iter().map(|item| self.setting(name, item))),
            _ => yaml::null(),
        }
    }

    fn property(&mut self, name: &str) -> String {
        let Some(rest) = name.strip_prefix(CAPACITY).filter(|rest| rest.starts_with("root.")) else {
            let is_personal = |pattern: &&str| pattern.contains(".user.*") || pattern.contains("preemption.*");
            let pattern = settings::find(name).map(|setting| setting.name);
            return match pattern {
                Some(pattern) if is_personal(&pattern) => self.filled(name, pattern),
                Some(_) => name.into(),
                // Unknown to Hadoop too, but it may name a queue.
                None if name.starts_with(CAPACITY) => format!("{CAPACITY}{}", self.of(name)),
                None => name.into(),
            };
        };
        // The longest ending that is a queue's setting. All before it is the path.
        let mut splits = rest.match_indices('.').map(|(dot, _)| (&rest[..dot], &rest[dot + 1..]));
        match splits.find(|(_, key)| settings::find_for_queue(key).is_some()) {
            Some((path, key)) => format!("{CAPACITY}{}.{}", self.of_each(path, &['.']), self.queue_key(key)),
            None => format!("{CAPACITY}{}", self.of_each(rest, &['.'])),
        }
    }

    fn queue_key(&mut self, key: &str) -> String {
        settings::find_for_queue(key).map(|setting| self.filled(key, setting.name)).unwrap_or_else(|| self.of(key))
    }

    /// `name`, with a pseudonym for what stands in the place of the pattern's `*`.
    fn filled(&mut self, name: &str, pattern: &str) -> String {
        let Some((before, after)) = pattern.split_once('*') else { return name.into() };
        let (start, end) = (name.find(before).unwrap_or(0) + before.len(), name.len() - after.len());
        let own = name.get(start..end).unwrap_or_default();
        let pseudonym = if own.starts_with("root.") { self.of_each(own, &['.']) } else { self.of(own) };
        format!("{}{pseudonym}{after}", &name[..start])
    }

    fn property_value(&mut self, name: &str, value: &str) -> String {
        let is_list = settings::find(name).is_some_and(|setting| setting.kind == Kind::List);
        match name.rsplit('.').next().unwrap_or_default() {
            "queues" | "accessible-node-labels" | "default-node-label-expression" | "exclusive-enforced-partitions" => {
                if value.trim().is_empty() {
                    value.into()
                } else {
                    self.of_each(value, &[','])
                }
            }
            "queue-mappings" | "app-name" | "workflow-priority-mappings" if is_list => {
                value.split(',').map(|rule| self.mapping(rule)).collect::<Vec<_>>().join(",")
            }
            "mapping-rule-json" => {
                serde_json::from_str(value).map(|rules| self.json("", rules).to_string()).unwrap_or_default()
            }
            "mapping-rule-json-file" => self.of(value),
            _ => value.into(),
        }
    }

    /// `u:USER:QUEUE`, `g:GROUP:QUEUE`, `APP:QUEUE` or `WORKFLOW:QUEUE:PRIORITY`.
    fn mapping(&mut self, rule: &str) -> String {
        let parts: Vec<&str> = rule.trim().split(':').collect();
        let has_kind = parts.len() == 3 && matches!(parts[0], "u" | "g");
        let part = |(index, part): (usize, &&str)| match (index + usize::from(!has_kind), *part) {
            (1, name) => self.of(name),
            (2, queue) => self.of_each(queue, &['.']),
            (_, other) => other.to_owned(),
        };
        parts.iter().enumerate().map(part).collect::<Vec<_>>().join(":")
    }

    fn json(&mut self, key: &str, value: serde_json::Value) -> serde_json::Value {
        use serde_json::Value::{Array, Object, String};
        match value {
            Array(items) => items.into_iter().map(|item| self.json(key, item)).collect(),
            Object(fields) => fields.into_iter().map(|(key, value)| (key.clone(), self.json(&key, value))).collect(),
            String(text) if key == "matches" => self.of(&text).into(),
            String(text) if !matches!(key, "type" | "policy" | "fallbackResult") => self.of_each(&text, &['.']).into(),
            other => other,
        }
    }

    fn file(&mut self, name: &str, text: &str) -> (String, Node) {
        let is_hadoops =
            ["yarn.x", "yarn.resource-types", CAPACITY, "weight"].into_iter().any(|setting| file_of(setting) == name);
        let text = match (AllocationFile::parse(text), PropertyFile::parse(text)) {
            (Some(file), _) => self.element(&file.root, ""),
            (None, Some(file)) => {
                file.rewritten(|name, value| Some((self.property(name), self.property_value(name, value))))
            }
            (None, None) => String::new(),
        };
        (if is_hadoops { name.into() } else { self.of(name) }, yaml::scalar(text))
    }

    fn element(&mut self, element: &Element, margin: &str) -> String {
        let tag = &element.name;
        let attribute = |Attribute { name: key, value, .. }: &Attribute| {
            let value = match (tag.as_str(), &**key) {
                (_, "type" | "create") | ("rule", "name") => value.clone(),
                ("user", _) => self.of(value),
                _ => self.of_each(value, &['.']),
            };
            format!(" {key}=\"{}\"", escape(&value))
        };
        let attributes: String = element.attributes.iter().map(attribute).collect();
        let children: String =
            element.children.iter().map(|child| self.element(child, &format!("{margin}  "))).collect();
        let inside = match children.is_empty() {
            false => format!("\n{children}{margin}"),
            // A list of users, a space, and a list of groups.
            true if tag.starts_with("acl") => self.of_each(&element.text, &[',', ' ']),
            true => escape(element.text.trim()),
        };
        format!("{margin}<{tag}{attributes}>{inside}</{tag}>\n")
    }
}
