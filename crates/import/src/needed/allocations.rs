//! Writes an allocation file afresh, from the elements and attributes that a run reads.

use std::fmt::Write;

use yarnscope_formats::hadoop::fair::{ELEMENTS, TOP_LEVEL};
use yarnscope_formats::hadoop::reader::{split_list, trim};
use yarnscope_formats::xml::{Attribute, Element, escape};

/// Either ACL lets a user submit. The reservation system's lists decide nothing here.
const ACLS: [&str; 2] = ["aclSubmitApps", "aclAdministerApps"];

/// Access lists keep only the names that `is_known` accepts, and are left out where root admits everybody.
pub(crate) fn write_allocations(root: &Element, is_known: &dyn Fn(&str) -> bool) -> String {
    let mut writer =
        Writer { is_known: root.children.iter().any(is_closed_root).then_some(is_known), out: String::new() };
    writer.element(root, 0);
    writer.out
}

fn is_closed_root(queue: &Element) -> bool {
    queue.attribute("name") == Some("root")
        && ACLS.iter().all(|acl| queue.children.iter().any(|child| child.name == *acl && !is_open(&child.text)))
}

/// Root's list of who may submit, unless root admits everybody.
pub(crate) fn closed_root(root: &mut Element) -> Option<&mut Element> {
    let queue = root.children.iter_mut().find(|queue| is_closed_root(queue))?;
    queue.children.iter_mut().rfind(|child| child.name == ACLS[0] && !child.text.is_empty())
}

struct Writer<'a> {
    is_known: Option<&'a dyn Fn(&str) -> bool>,
    out: String,
}

impl Writer<'_> {
    fn element(&mut self, element: &Element, indent: usize) {
        let tag = if element.name.eq_ignore_ascii_case("rule") { "rule" } else { &element.name };
        let (attributes, children): (&[&str], &[&str]) = match tag {
            "allocations" => (&[], TOP_LEVEL),
            "queue" | "pool" => (&["name", "type"], ELEMENTS),
            "user" => (&["name"], &["maxRunningApps"]),
            "queuePlacementPolicy" => (&[], &["rule"]),
            "rule" => (&["name", "create", "queue"], &["rule"]),
            _ => return self.setting(element, indent),
        };
        let _ = write!(self.out, "{:indent$}<{tag}", "");
        for Attribute { name, value, .. } in element.attributes.iter().filter(|own| attributes.contains(&&*own.name)) {
            let _ = write!(self.out, " {name}=\"{}\"", escape(value));
        }
        let is_read = |child: &&Element| {
            children.contains(&child.name.as_str()) || children == ["rule"] && child.name.eq_ignore_ascii_case("rule")
        };
        // Hadoop refuses a policy without even white space in it.
        if !element.children.iter().any(|child| is_read(&child)) && tag != "queuePlacementPolicy" {
            return self.out.push_str("/>\n");
        }
        self.out.push_str(">\n");
        element.children.iter().filter(is_read).for_each(|child| self.element(child, indent + 2));
        let _ = writeln!(self.out, "{:indent$}</{tag}>", "");
    }

    fn setting(&mut self, Element { name, text, .. }: &Element, indent: usize) {
        let value = match (name.as_str(), self.is_known) {
            (acl, Some(_)) if ACLS.contains(&acl) && is_open(text) => "*".to_owned(),
            (acl, Some(is_known)) if ACLS.contains(&acl) => {
                let known = |list| split_list(list).filter(|name| is_known(name)).collect::<Vec<_>>().join(",");
                let (users, groups) = users_and_groups(text);
                format!("{} {}", known(users), known(groups))
            }
            ("reservation", _) => String::new(),
            (unread, _) if unread.starts_with("acl") || unread.starts_with("reservation") => return,
            _ => trim(text).to_owned(),
        };
        let _ = writeln!(self.out, "{:indent$}<{name}>{}</{name}>", "", escape(&value));
    }
}

fn users_and_groups(acl: &str) -> (&str, &str) {
    acl.split_once(' ').unwrap_or((acl, ""))
}

fn is_open(acl: &str) -> bool {
    let (users, groups) = users_and_groups(acl);
    trim(users) == "*" || trim(groups) == "*"
}
