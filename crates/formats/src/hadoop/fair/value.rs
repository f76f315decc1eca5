//! The values of the allocation file's elements. One that Hadoop would refuse is reported and gives `None`.

use yarnscope_core::config::{Acl, ResourceLimit, SchedulingPolicy};
use yarnscope_core::{Millis, Name, Resource};

use super::resources;
use crate::findings::{Findings, quote};
use crate::hadoop::reader::{FromProperty, split_list, trim};
use crate::xml::Element;

const POLICY_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";

pub(super) struct Value<'a> {
    pub element: &'a Element,
    pub types: &'a [Name],
    pub report: &'a mut Findings,
}

impl Value<'_> {
    pub fn count(&mut self) -> Option<u32> {
        let count =
            self.parse(|text| text.parse::<i32>().or(Err("it must be a whole number of at most 2147483647")))?;
        if count < 0 {
            self.warn("a negative limit lets no application run");
        }
        Some(if count == i32::MAX { u32::MAX } else { count.max(0) as u32 })
    }

    pub fn seconds(&mut self) -> Option<Millis> {
        let seconds = self.parse(|text| text.parse::<i64>().or(Err("it must be a whole number of seconds")))?;
        let millis = seconds.wrapping_mul(1000);
        if millis < 0 {
            self.warn("Hadoop takes that as no wait at all; for never, leave the timeout out");
        }
        Some(millis.max(0) as Millis)
    }

    pub fn weight(&mut self) -> Option<f32> {
        let weight =
            |text: &str| f64::from_property(text).map(|weight| weight as f32).filter(|weight| weight.is_finite());
        self.parse(|text| weight(text).ok_or("it must be a number"))
    }

    pub fn threshold(&mut self) -> Option<f32> {
        let threshold = self.fraction()?;
        if threshold < 0.0 {
            self.warn("Hadoop raises it to 0");
        }
        Some(threshold.max(0.0))
    }

    pub fn am_share(&mut self) -> Option<f32> {
        let share = self.fraction()?;
        if share <= 0.0 && share != -1.0 {
            self.warn("no ApplicationMaster can start; only -1 lifts the limit");
        }
        Some(share)
    }

    fn fraction(&mut self) -> Option<f32> {
        let fraction = self.parse(|text| f32::from_property(text).ok_or("it must be a fraction, such as 0.5"))?;
        if fraction > 1.0 {
            self.warn("it is a fraction, and Hadoop lowers it to 1");
        }
        Some(fraction.min(1.0))
    }

    pub fn flag(&mut self) -> Option<bool> {
        let flag = self.parse(|text| Ok::<_, &str>(bool::from_property(text)))?;
        if flag.is_none() {
            self.warn("Hadoop takes anything but `true` as false");
        }
        Some(flag == Some(true))
    }

    pub fn policy(&mut self) -> Option<SchedulingPolicy> {
        self.parse(|text| match (text.to_ascii_lowercase().as_str(), text.strip_prefix(POLICY_PACKAGE)) {
            ("fair", _) | (_, Some("FairSharePolicy")) => Ok(SchedulingPolicy::Fair),
            ("fifo", _) | (_, Some("FifoPolicy")) => Ok(SchedulingPolicy::Fifo),
            ("drf", _) | (_, Some("DominantResourceFairnessPolicy")) => Ok(SchedulingPolicy::Drf),
            _ => Err("it must be `fair`, `fifo` or `drf`"),
        })
    }

    /// Users, a space, then groups. A leading space therefore matters.
    pub fn acl(&mut self) -> Option<Acl> {
        let text = &self.element.text;
        if text.is_empty() {
            let message = format!("Hadoop fails on an empty <{}>; for nobody, put one space in it", self.element.name);
            self.report.refuse(&self.element.location, message);
            return None;
        }
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        let names = |list| split_list(list).map(Name::from).collect();
        let open = trim(users) == "*" || trim(groups) == "*";
        Some(if open { Acl::Everybody } else { Acl::Only { users: names(users), groups: names(groups) } })
    }

    pub fn maximum(&mut self) -> Option<ResourceLimit> {
        let limit = self.resources(i64::MAX)?;
        let most = limit.within(Resource([i64::MAX; Resource::MAX_TYPES]));
        let text = &self.element.text;
        if most.vcores() < 0 {
            self.warn("without `vcores=`, Hadoop allows no vcores and refuses every request");
        } else if let Some(kind) = (2..self.types.len()).find(|&kind| most[kind] == 0 && !text.contains('=')) {
            self.warn(&format!("this form allows no {}; write `name=value` pairs instead", quote(&self.types[kind])));
        }
        Some(limit)
    }

    pub fn minimum(&mut self) -> Option<Resource> {
        let limit = self.resources(0)?;
        self.amount(limit)
    }

    pub fn amount(&mut self, limit: ResourceLimit) -> Option<Resource> {
        if let ResourceLimit::Amount(amount) = limit {
            return Some(amount);
        }
        self.warn("Hadoop ignores a percentage here");
        None
    }

    fn resources(&mut self, unnamed: i64) -> Option<ResourceLimit> {
        let types = self.types;
        self.parse(|text| resources::parse(text, types, unnamed))
    }

    pub fn parse<T, E: AsRef<str>>(&mut self, parse: impl FnOnce(&str) -> Result<T, E>) -> Option<T> {
        let Element { name, text, location, .. } = self.element;
        if text.is_empty() {
            self.report.refuse(location, format!("Hadoop fails on an empty <{name}>; give it a value or remove it"));
            return None;
        }
        parse(trim(text)).map_err(|reason| self.report.refuse(location, self.about(reason.as_ref()))).ok()
    }

    fn warn(&mut self, remark: &str) {
        self.report.warn(&self.element.location, self.about(remark));
    }

    fn about(&self, remark: &str) -> String {
        format!("<{}> is {}: {remark}", self.element.name, quote(trim(&self.element.text)))
    }
}
