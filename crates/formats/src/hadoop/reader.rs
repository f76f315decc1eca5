//! Typed access to properties, with Java's parsing.

use std::collections::BTreeSet;

use yarnscope_core::Millis;

use super::properties::{Properties, Property};
use super::settings::Setting;
use crate::findings::{Findings, nearest, quote};
use crate::{Location, limits};

pub(crate) struct Reader<'a> {
    pub properties: &'a Properties,
    pub report: Findings,
    /// Whether the queues exist already, so that what Hadoop checks on creating one is skipped.
    pub is_refresh: bool,
    /// Refused properties that can be left out without changing what their author meant.
    pub omittable: BTreeSet<String>,
    /// Whether this is the second reading, without the `omittable` properties.
    pub is_lenient: bool,
}

impl<'a> Reader<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        Self {
            properties,
            is_refresh: false,
            report: Findings::default(),
            omittable: BTreeSet::new(),
            is_lenient: false,
        }
    }

    /// A cluster-wide setting, or its default. A value that cannot be parsed is reported.
    pub fn get<T: FromProperty>(&mut self, setting: &Setting) -> T {
        self.find(setting.name).unwrap_or_else(|| setting.default_value())
    }

    pub fn find<T: FromProperty>(&mut self, name: &str) -> Option<T> {
        self.parse(self.properties.get(name)?)
    }

    pub fn parse<T: FromProperty>(&mut self, property: &Property) -> Option<T> {
        let parsed = T::from_property(&property.value);
        if parsed.is_none() {
            let (name, value, expected) = (quote(&property.name), quote(&property.value), T::EXPECTED);
            let message = format!("{name} is {value}, which is not {expected}");
            if T::FALLS_BACK {
                self.report.warn(&property.location, format!("{message}; Hadoop takes the default"));
            } else {
                self.report.refuse(&property.location, message);
            }
        }
        parsed
    }

    /// A time in milliseconds, where a negative one acts as zero.
    pub fn delay(&mut self, setting: &Setting) -> Millis {
        self.get::<i64>(setting).clamp(0, limits::TIME as i64) as Millis
    }

    /// The period of something that repeats, which a simulation cannot do without.
    pub fn interval(&mut self, setting: &Setting) -> Millis {
        let interval = self.delay(setting);
        if interval == 0 {
            self.report.malformed(&self.location(&[setting]), format!("`{}` must be at least 1 ms", setting.name));
        }
        interval.max(1)
    }

    /// Which of the `known` classes a setting names.
    pub fn class(&mut self, setting: &Setting, known: &[&'static str]) -> Option<&'static str> {
        self.parse_class(self.properties.get(setting.name)?, known)
    }

    /// A class from outside Hadoop may be on the cluster's class path, so it draws only a warning.
    pub fn parse_class(&mut self, property: &Property, known: &[&'static str]) -> Option<&'static str> {
        let class = trim(&property.value);
        if let Some(found) = known.iter().find(|known| **known == class) {
            return Some(found);
        }
        if class.starts_with("org.apache.hadoop.") || !class.contains('.') {
            let meant =
                known.iter().min_by_key(|known| nearest(last_part(class), [last_part(known)]).map(|(_, edits)| edits));
            let message = format!("Hadoop has no class {}; did you mean `{}`?", quote(class), meant?);
            self.report.refuse(&property.location, message);
        } else {
            let message = format!("the class {} is not modelled; this run uses Hadoop's default", quote(class));
            self.report.warn(&property.location, message);
        }
        None
    }

    /// Where the first of these settings is set, if any is.
    pub fn location(&self, settings: &[&Setting]) -> Location {
        let property = settings.iter().find_map(|setting| self.properties.get(setting.name));
        property.map(|property| property.location.clone()).unwrap_or_default()
    }

    pub fn refuse(&mut self, settings: &[&Setting], message: impl Into<String>) {
        self.report.refuse(&self.location(settings), message);
    }

    pub fn warn(&mut self, setting: &Setting, message: impl Into<String>) {
        self.report.warn(&self.location(&[setting]), message);
    }
}

pub trait FromProperty: Sized + Default {
    const EXPECTED: &'static str;
    /// Whether Hadoop takes the default for a value that it cannot parse, instead of throwing.
    const FALLS_BACK: bool = false;

    fn from_property(value: &str) -> Option<Self>;
}

/// What follows the last dot of a class's name or a queue's path.
pub fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// A limit on a count, where a negative one admits nothing.
pub fn count(limit: i32) -> u32 {
    if limit == i32::MAX { u32::MAX } else { limit.max(0) as u32 }
}

/// Java's `String.trim`, which leaves a no-break space alone.
pub fn trim(value: &str) -> &str {
    value.trim_matches(|c| c <= ' ')
}

/// `Configuration.getTrimmedStrings`, without the empty items.
pub fn split_list(value: &str) -> impl Iterator<Item = &str> {
    value.split([',', '\n']).map(trim).filter(|item| !item.is_empty())
}

impl FromProperty for String {
    const EXPECTED: &'static str = "text";

    fn from_property(value: &str) -> Option<Self> {
        Some(trim(value).to_owned())
    }
}

impl FromProperty for bool {
    const EXPECTED: &'static str = "true or false";
    const FALLS_BACK: bool = true;

    fn from_property(value: &str) -> Option<Self> {
        trim(value).to_ascii_lowercase().parse().ok()
    }
}

impl FromProperty for i64 {
    const EXPECTED: &'static str = "a whole number";

    fn from_property(value: &str) -> Option<Self> {
        let value = trim(value).to_ascii_lowercase();
        if value.starts_with("0x") || value.starts_with("-0x") {
            Self::from_str_radix(&value.replacen("0x", "", 1), 16).ok()
        } else {
            value.parse().ok()
        }
    }
}

impl FromProperty for i32 {
    const EXPECTED: &'static str = "a whole number of at most 2147483647";

    fn from_property(value: &str) -> Option<Self> {
        i64::from_property(value)?.try_into().ok()
    }
}

/// A number that Hadoop hands to `Integer.valueOf` as it stands.
#[derive(Default)]
pub struct Untrimmed(pub i32);

impl FromProperty for Untrimmed {
    const EXPECTED: &'static str = "a whole number without spaces around it";

    fn from_property(value: &str) -> Option<Self> {
        value.parse().ok().map(Self)
    }
}

/// Java allows a type suffix on a floating-point number.
fn without_suffix(value: &str) -> &str {
    let value = trim(value);
    value.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(value)
}

impl FromProperty for f32 {
    const EXPECTED: &'static str = "a number";

    fn from_property(value: &str) -> Option<Self> {
        crate::float(without_suffix(value)).filter(|number: &Self| number.is_finite())
    }
}

impl FromProperty for f64 {
    const EXPECTED: &'static str = "a number";

    fn from_property(value: &str) -> Option<Self> {
        crate::float(without_suffix(value)).filter(|number: &Self| number.is_finite())
    }
}
