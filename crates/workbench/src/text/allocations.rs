//! The FairScheduler's allocation file, whose elements go by names such as `root.etl.weight`,
//! `user.alice.maxRunningApps` and `userMaxAppsDefault`.

use std::collections::BTreeMap;

use yarnscope_formats::splice::without;
use yarnscope_formats::xml::{self, Element, escape};

pub const EMPTY_ALLOCATIONS: &str = "<allocations>\n</allocations>\n";

pub struct AllocationFile<'a> {
    text: &'a str,
    pub root: Element,
}

impl<'a> AllocationFile<'a> {
    /// `None` for any other kind of file.
    pub fn parse(text: &'a str) -> Option<Self> {
        xml::parse_for_editing(text).filter(|root| root.name == "allocations").map(|root| Self { text, root })
    }

    pub fn settings(&self) -> BTreeMap<String, String> {
        self.elements().map(|(name, element)| (name, element.text.trim().to_owned())).collect()
    }

    /// The file with this element set, and with its queue or user declared if need be. `None` removes the element.
    pub fn with(&self, name: &str, value: Option<&str>) -> String {
        let own: Vec<&Element> = self.elements().filter(|(own, _)| own == name).map(|(_, element)| element).collect();
        match (value, own.last()) {
            (None, _) => own.iter().rfold(self.text.to_owned(), |text, element| without(&text, element.span())),
            (Some(value), Some(element)) => element.with_text(self.text, value),
            (Some(value), None) => self.with_new(name, value),
        }
    }

    fn with_new(&self, name: &str, value: &str) -> String {
        let (mut owner, tag) = name.rsplit_once('.').unwrap_or(("", name));
        let (mut lines, holders) = (vec![format!("<{tag}>{}</{tag}>", escape(value))], self.holders());
        let mut is_own = true;
        loop {
            // Queues below root may stand at the top level, unless root is declared.
            let at_top = (owner == "root" && !is_own).then_some(&self.root);
            if let Some(holder) = holders.iter().rfind(|(path, _)| path == owner).map(|&(_, holder)| holder).or(at_top)
            {
                return holder.with_child(self.text, &lines);
            }
            let (kind, (parent, own)) = match owner.strip_prefix("user.") {
                Some(user) => ("user", ("", user)),
                None => ("queue", owner.rsplit_once('.').unwrap_or(("", owner))),
            };
            let inner = lines.iter().map(|line| format!("  {line}"));
            lines = [format!("<{kind} name=\"{}\">", escape(own))]
                .into_iter()
                .chain(inner)
                .chain([format!("</{kind}>")])
                .collect();
            (owner, is_own) = (parent, false);
        }
    }

    fn elements(&self) -> impl Iterator<Item = (String, &Element)> {
        self.holders().into_iter().flat_map(|(path, holder)| {
            let is_setting = |child: &&Element| child.children.is_empty() && child.attributes.is_empty();
            let prefix = if path.is_empty() { path } else { path + "." };
            holder.children.iter().filter(is_setting).map(move |child| (format!("{prefix}{}", child.name), child))
        })
    }

    /// The top level, with an empty name, and each queue and user.
    fn holders(&self) -> Vec<(String, &Element)> {
        let mut holders = vec![(String::new(), &self.root)];
        let mut next = 0;
        while let Some((path, holder)) = holders.get(next).cloned() {
            for child in &holder.children {
                let name = child.attribute("name").unwrap_or_default().trim();
                match (child.name.as_str(), path.as_str()) {
                    ("user", "") => holders.push((format!("user.{name}"), child)),
                    ("queue" | "pool", "") if name == "root" => holders.push((name.into(), child)),
                    ("queue" | "pool", "") => holders.push((format!("root.{name}"), child)),
                    ("queue" | "pool", _) => holders.push((format!("{path}.{name}"), child)),
                    _ => {}
                }
            }
            next += 1;
        }
        holders
    }
}
