//! The names by which one part of a scenario refers to another.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Location;
use crate::findings::{Findings, quote, suggestion};
use crate::yaml::Node;

/// Nodes or applications. An entry with `count` also answers, as a whole, to its own name.
pub(super) struct Names {
    noun: &'static str,
    members: BTreeMap<String, usize>,
    entries: BTreeMap<String, Range<usize>>,
    len: usize,
    limit: usize,
}

impl Names {
    pub fn new(noun: &'static str, limit: usize) -> Self {
        Self { noun, members: BTreeMap::new(), entries: BTreeMap::new(), len: 0, limit }
    }

    /// Gives the names of an entry's members, which take the next indices.
    pub fn add(&mut self, entry: &Node, default_name: &str, separator: &str, report: &mut Findings) -> Vec<String> {
        self.add_counted(
            entry.text_of("name").unwrap_or(default_name),
            entry.integer_of("count"),
            separator,
            entry,
            report,
        )
    }

    pub fn add_counted(
        &mut self,
        name: &str,
        count: Option<usize>,
        separator: &str,
        entry: &Node,
        report: &mut Findings,
    ) -> Vec<String> {
        if self.len + count.unwrap_or(1) > self.limit {
            report.malformed(entry.location_of("count"), format!("the limit is {} {}s", self.limit, self.noun));
            return Vec::new();
        } else if name.trim().is_empty() || name.len() > 255 {
            report.malformed(entry.location_of("name"), "a name takes between 1 and 255 bytes");
            return Vec::new();
        }
        let names = match count {
            Some(count) => (1..=count).map(|number| format!("{name}{separator}{number}")).collect(),
            None => vec![name.to_owned()],
        };
        self.entries.entry(name.to_owned()).or_insert(self.len..self.len + names.len());
        let mut taken = None;
        for member in &names {
            if self.members.insert(member.clone(), self.len).is_some() {
                taken.get_or_insert(member);
            }
            self.len += 1;
        }
        if let Some(taken) = taken {
            report.malformed(entry.location_of("name"), format!("two {}s are named {}", self.noun, quote(taken)));
        }
        names
    }

    pub fn find(&self, name: &str) -> Option<Range<usize>> {
        self.members.get(name).map(|&index| index..index + 1).or_else(|| self.entries.get(name).cloned())
    }

    /// Empty, with an error, for an unknown name.
    pub fn all(&self, name: &str, location: &Location, report: &mut Findings) -> Range<usize> {
        self.find(name).unwrap_or_else(|| {
            let hint = suggestion(name, self.members.keys().take(1000).map(String::as_str));
            report.malformed(location, format!("there is no {} named {}{hint}", self.noun, quote(name)));
            0..0
        })
    }

    /// The single member that a key of `holder` names, if the key is there.
    pub fn one(&self, holder: &Node, key: &str, report: &mut Findings) -> Option<usize> {
        let (name, location) = holder.names_of(key).next()?;
        let mut found = self.all(name, location, report);
        if found.len() > 1 {
            report.malformed(
                location,
                format!("{} stands for {} {}s: name one of them", quote(name), found.len(), self.noun),
            );
        }
        found.next()
    }
}
