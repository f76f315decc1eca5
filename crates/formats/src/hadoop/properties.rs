//! Hadoop properties, layered and substituted as `org.apache.hadoop.conf.Configuration` does.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::conf_file::ConfFile;
use super::reader::{split_list, trim};
use super::settings::capacity::USER_LIMIT_FACTOR;
use super::settings::{self, CAPACITY_PREFIX, ROOT_PREFIX, ROOT_QUEUES};

use crate::findings::{Findings, quote};
use crate::xml::Element;
use crate::{Location, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub value: String,
    pub location: Location,
    pub is_final: bool,
    /// Which of Hadoop's files the property is in, if its source says.
    pub conf_file: Option<ConfFile>,
    /// The property comes from a user's file, not from a scenario's own keys or an assumption.
    pub is_of_file: bool,
}

impl Property {
    pub fn new(name: impl Into<String>, value: impl Into<String>, location: &Location) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            location: location.clone(),
            is_final: false,
            conf_file: None,
            is_of_file: false,
        }
    }
}

/// The properties of one file, in the order written.
#[derive(Clone, Debug, PartialEq)]
pub struct PropertyFile {
    pub role: Role,
    pub properties: Vec<Property>,
}

/// Files given together are applied in this order, whatever order they came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// `yarn-site.xml` or `resource-types.xml`.
    Site,
    /// A whole queue tree, which replaces any other.
    Scheduler,
    /// Changes to whatever lies beneath, which is at least Hadoop's stock file.
    Overlay,
}

impl PropertyFile {
    /// For a form that holds a whole file rather than changes to one. Without a `conf_file`, the content tells.
    pub fn whole(mut properties: Vec<Property>, conf_file: Option<ConfFile>) -> Self {
        let conf_file = conf_file.or_else(|| ConfFile::of_content(&properties));
        properties.iter_mut().for_each(|property| property.conf_file = property.conf_file.or(conf_file));
        let is_tree =
            |property: &Property| property.name == ROOT_QUEUES && property.conf_file == Some(ConfFile::Scheduler);
        let role = if properties.iter().any(is_tree) {
            Role::Scheduler
        } else if conf_file == Some(ConfFile::Scheduler)
            || properties.iter().all(|property| property.name.starts_with(CAPACITY_PREFIX))
        {
            Role::Overlay
        } else {
            Role::Site
        };
        Self { role, properties }
    }

    pub fn from_xml(root: &Element, conf_file: Option<ConfFile>, report: &mut Findings) -> Self {
        let mut properties = Vec::new();
        collect(root, &mut properties, report);
        if !root.is_snippet() {
            return Self::whole(properties, conf_file);
        }
        properties.iter_mut().for_each(|property| property.conf_file = conf_file);
        Self { role: Role::Overlay, properties }
    }
}

/// `/conf` lists the defaults too. A refresh does not see the default monitor policy, and so starts no monitor.
pub fn is_default_of_start_up(name: &str, source: &str) -> bool {
    name == settings::preemption::POLICIES.name && source == "yarn-default.xml"
}

fn collect(parent: &Element, properties: &mut Vec<Property>, report: &mut Findings) {
    for element in &parent.children {
        match element.name.as_str() {
            "property" => properties.extend(property(element, report)),
            "include" => {
                let target = quote(element.attribute("href").unwrap_or_default());
                report.warn(&element.location, format!("the include of {target} is not fetched: bring that file too"));
            }
            "configuration" => collect(element, properties, report),
            other => {
                report.warn(&element.location, format!("Hadoop ignores the element {} here", quote(other)));
                collect(element, properties, report);
            }
        }
    }
}

fn property(element: &Element, report: &mut Findings) -> Option<Property> {
    let part = |name: &str| {
        let child = element.children.iter().rfind(|child| child.name == name && !child.text.is_empty());
        child
            .map(|child| (child.text.as_str(), &child.location))
            .or(element.attribute(name).map(|text| (text, &element.location)))
    };
    for child in &element.children {
        if !matches!(child.name.as_str(), "name" | "value" | "final" | "description" | "source" | "tag") {
            report
                .warn(&child.location, format!("Hadoop ignores the element {} inside a property", quote(&child.name)));
        }
    }
    let Some((name, location)) = part("name") else {
        report.warn(&element.location, "Hadoop ignores this property, which has no <name>");
        return None;
    };
    if element.children.iter().filter(|child| child.name == "name").count() > 1 {
        report.warn(location, "this <property> has several names, and Hadoop reads only the last");
    }
    if part("source").is_some_and(|(source, _)| is_default_of_start_up(name, source)) {
        return None;
    }
    let value = part("value").map_or("", |(value, _)| value);
    Some(Property {
        is_final: part("final").is_some_and(|(text, _)| text == "true"),
        ..Property::new(trim(name), value, location)
    })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(BTreeMap<String, Property>);

/// What diagnostics call Hadoop's stock `capacity-scheduler.xml`.
pub const STOCK: &str = "Hadoop's stock capacity-scheduler.xml";

impl Properties {
    /// The part of Hadoop's stock file that differs from the defaults.
    pub fn stock() -> Self {
        let mut stock = Self::default();
        stock.set(Property::new(ROOT_QUEUES, "default", &Location::whole(STOCK)));
        stock.set(Property::new(format!("{ROOT_PREFIX}default.capacity"), "100", &Location::whole(STOCK)));
        stock
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.get(name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.get(name).map(|property| property.value.as_str())
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.0.values()
    }

    /// Each property whose name starts with `prefix`, with the rest of its name.
    pub fn under<'a>(&'a self, prefix: &str) -> Vec<(&'a str, &'a Property)> {
        let from = self.0.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.map_while(|(name, property)| Some((name.strip_prefix(prefix)?, property))).collect()
    }

    /// Overrides even a final property, as `Configuration.set` does.
    pub fn set(&mut self, property: Property) {
        self.0.insert(property.name.clone(), property);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Property) -> bool) {
        self.0.retain(|_, property| keep(property));
    }

    /// Lays files that were given together over what is here.
    pub fn apply(&mut self, files: &[PropertyFile], report: &mut Findings) {
        let mut files: Vec<&PropertyFile> = files.iter().collect();
        files.sort_by_cached_key(|file| file.role);
        let trees: Vec<&Property> = (files.iter().filter(|file| file.role == Role::Scheduler))
            .filter_map(|file| file.properties.iter().find(|property| property.name == ROOT_QUEUES))
            .collect();
        if let [first, second, ..] = trees[..] {
            let message = format!("{} describes the queues too: give one of the two at a time", first.location.file);
            report.malformed(&second.location, message);
        }
        if !trees.is_empty() {
            self.retain(|property| !property.name.starts_with(ROOT_PREFIX));
        }
        for property in files.iter().flat_map(|file| &file.properties) {
            self.load(property, report);
        }
    }

    /// `Configuration.loadProperty`: the last value wins unless an earlier one is final, and an
    /// empty value is no value.
    fn load(&mut self, property: &Property, report: &mut Findings) {
        if property.value.is_empty() {
            return;
        }
        if let Some(earlier) = self.get(&property.name) {
            let matters = earlier.value != property.value && settings::bears_on_scheduling(&property.name);
            let name = quote(&property.name);
            let conf_files = earlier.conf_file.zip(property.conf_file).filter(|(first, second)| first != second);
            if let Some((first, second)) = conf_files.filter(|_| !earlier.is_final) {
                let (loser, winner) = if first > second { (property, earlier) } else { (earlier, property) };
                if matters {
                    let [low, high] = [first.min(second), first.max(second)].map(ConfFile::file);
                    let message = format!("Hadoop ignores {name} in {low}: {high} outranks it, at {}", winner.location);
                    report.warn(&loser.location, message);
                }
                if first > second {
                    return;
                }
            } else if earlier.is_final {
                if matters {
                    report.warn(
                        &property.location,
                        format!("Hadoop ignores this value: {name} is final at {}", earlier.location),
                    );
                }
                return;
            } else if matters && earlier.location.file == property.location.file {
                // The value of a property that we do not know may be a password.
                let value = if settings::is_modelled(&property.name) { quote(&property.value) } else { "that".into() };
                let line = property.location.line;
                report.warn(
                    &earlier.location,
                    format!("{name} is set twice, and Hadoop takes the last: {value} on line {line}"),
                );
            }
        }
        self.set(property.clone());
    }

    /// The properties that `keep` accepts as the scheduler sees them, with every `${name}` replaced.
    pub fn substituted(&self, keep: impl Fn(&str) -> bool, report: &mut Findings) -> Self {
        let kept = self.iter().filter(|property| keep(&property.name)).map(|property| {
            let value = self.substitute(property, report).unwrap_or_else(|| {
                report.refuse(
                    &property.location,
                    format!("the variables in {} never stop expanding", quote(&property.name)),
                );
                property.value.clone()
            });
            (property.name.clone(), Property { value, ..property.clone() })
        });
        let mut kept = Self(kept.collect());
        kept.apply_stock_file(report);
        kept
    }

    /// `Configuration.substituteVars`. There is no environment, so `${env.X:-y}` takes its default.
    fn substitute(
        &self,
        Property { name, value: original, location, .. }: &Property,
        report: &mut Findings,
    ) -> Option<String> {
        const MAX_SUBST: usize = 20;
        let mut value = original.to_owned();
        for _ in 0..MAX_SUBST {
            let Some((start, variable)) = first_variable(&value) else { return Some(value) };
            let reference = &value[start..start + variable.len() + "${}".len()];
            let default = variable.strip_prefix("env.").and_then(|rest| rest.split_once('-'));
            let Some(replacement) = default.map(|(_, default)| default).or(self.value(variable)) else {
                if settings::is_modelled(name) {
                    let message = format!(
                        "the value of {} cannot be known here: Hadoop fills {} from the ResourceManager's environment or \
                         system properties. Write the value out, or give it with --set",
                        quote(name),
                        quote(reference)
                    );
                    report.malformed(location, message);
                }
                return Some(value);
            };
            if default.is_some() && settings::is_modelled(name) {
                report.note(location, format!("{FALLBACK} {} in {}", quote(reference), quote(name)));
            }
            if replacement.contains(reference) {
                return Some(original.to_owned());
            }
            value = [&value[..start], replacement, &value[start + reference.len()..]].concat();
            if value.len() > limits::VALUE_BYTES {
                break;
            }
        }
        None
    }

    /// Where no source replaces Hadoop's stock `capacity-scheduler.xml`, what that spells out outranks the site
    /// files, and for its one queue the cluster-wide factor.
    fn apply_stock_file(&mut self, report: &mut Findings) {
        const SPELLED_OUT: [(&str, &str); 10] = [
            ("maximum-applications", "10000"),
            ("maximum-am-resource-percent", "0.1"),
            ("resource-calculator", "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"),
            ("node-locality-delay", "40"),
            ("rack-locality-additional-delay", "-1"),
            ("queue-mappings-override.enable", "false"),
            ("per-node-heartbeat.maximum-offswitch-assignments", "1"),
            ("root.default.user-limit-factor", "1"),
            ("root.default.maximum-capacity", "100"),
            ("root.default.state", "RUNNING"),
        ];
        let is_stock = |queues: &Property| queues.location.line == 0 && split_list(&queues.value).eq(["default"]);
        if let Some(queues) = self.get(ROOT_QUEUES).filter(|queues| queues.conf_file == Some(ConfFile::Site)) {
            let message = "these queues are in yarn-site.xml, so they count only if capacity-scheduler.xml lists none. \
                           Hadoop's stock one does: move them there";
            report.warn(&queues.location, message);
        }
        if !self.get(ROOT_QUEUES).is_some_and(is_stock) {
            return;
        }
        let advice = "Bring your capacity-scheduler.xml if it differs";
        for (key, stock) in SPELLED_OUT {
            let name = format!("{CAPACITY_PREFIX}{key}");
            if let Some(outranked) =
                self.get(&name).filter(|property| matches!(property.conf_file, Some(ConfFile::Core | ConfFile::Site)))
            {
                if trim(&outranked.value) != stock {
                    let message =
                        format!("Hadoop ignores {} here: {STOCK} sets it to `{stock}`. {advice}", quote(&name));
                    report.warn(&outranked.location, message);
                }
                self.remove(&name);
            }
        }
        let own_factor = format!("{ROOT_PREFIX}default.user-limit-factor");
        let factor =
            self.get(USER_LIMIT_FACTOR.name).filter(|factor| factor.is_of_file && self.get(&own_factor).is_none());
        if let Some(factor) = factor {
            let message = format!("this factor does not bind root.default: {STOCK} gives that its own, of 1. {advice}");
            report.warn(&factor.location, message);
            self.set(Property::new(own_factor, "1", &Location::whole(STOCK)));
        }
    }
}

/// Starts the note on a variable's default.
pub const FALLBACK: &str = "the ResourceManager's environment is not known here, so the default is taken for";

/// The offset and name of the first innermost `${name}`.
fn first_variable(value: &str) -> Option<(usize, &str)> {
    value.match_indices("${").find_map(|(start, _)| {
        let rest = &value[start + 2..];
        let end = rest.find(['}', ' ', '$'])?;
        (end > 0 && rest[end..].starts_with('}')).then(|| (start, &rest[..end]))
    })
}
