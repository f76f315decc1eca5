//! Builds trees and writes them as YAML that a person can edit.

use std::fmt::Write;

use yarnscope_formats::Location;
use yarnscope_formats::tree::{Content, Node};

const WIDTH: usize = 110;

pub(super) fn node(content: Content) -> Node {
    Node { content, location: Location::default() }
}

pub(super) fn scalar(value: impl ToString) -> Node {
    node(Content::Plain(value.to_string()))
}

pub(super) fn list(items: impl IntoIterator<Item = Node>) -> Node {
    node(Content::List(items.into_iter().collect()))
}

#[derive(Default)]
pub(super) struct Map(pub Vec<(String, Node)>);

impl Map {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with(self, key: &str, value: impl ToString) -> Self {
        self.with_node(key, scalar(value))
    }

    pub fn with_some(self, key: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |map, value| map.with(key, value))
    }

    /// Leaves out an empty list or map.
    pub fn with_node(mut self, key: &str, value: Node) -> Self {
        if value.text().is_some() || !value.items().is_empty() || !value.entries().is_empty() {
            self.0.push((key.to_owned(), value));
        }
        self
    }

    pub fn node(mut self) -> Node {
        self.0.shrink_to_fit();
        node(Content::Map(self.0))
    }
}

pub(super) fn yaml(root: &Node) -> String {
    let mut out = String::new();
    block(root, 0, &mut out);
    out.trim_start().to_owned() + "\n"
}

/// Each entry or item on a line of its own, after a line break.
fn block(node: &Node, indent: usize, out: &mut String) {
    for (key, value) in node.entries() {
        let _ = write!(out, "\n{:indent$}{}:", "", text(key, false));
        let is_section = indent == 0 && (!value.items().is_empty() || !value.entries().is_empty());
        match (&value.content, flow(value, WIDTH.saturating_sub(indent + key.len())).filter(|_| !is_section)) {
            (Content::Block(literal, _), _)
                if !literal.contains(|c: char| is_unprintable(c) && !matches!(c, '\n' | '\t')) =>
            {
                out.push_str(" |");
                out.extend(literal.trim().lines().map(|line| format!("\n{:indent$}  {line}", "")));
            }
            (_, Some(line)) => out.extend([" ", &line]),
            (_, None) => block(value, indent + 2, out),
        }
    }
    for item in node.items() {
        let body = flow(item, WIDTH.saturating_sub(indent)).unwrap_or_else(|| {
            let mut body = String::new();
            block(item, indent + 2, &mut body);
            body
        });
        let _ = write!(out, "\n{:indent$}- {}", "", body.trim_start());
    }
}

/// One line, unless a list or a map would be longer than `room`.
fn flow(node: &Node, room: usize) -> Option<String> {
    let mut line = String::new();
    let (children, brackets): (Vec<_>, _) = match &node.content {
        Content::Null => return Some("null".into()),
        Content::Plain(value) => return Some(text(value, false)),
        Content::Quoted(value) | Content::Block(value, _) => return Some(text(value, true)),
        Content::List(items) => (items.iter().map(|item| (None, item)).collect(), ['[', ']']),
        Content::Map(entries) => (entries.iter().map(|(key, value)| (Some(key), value)).collect(), ['{', '}']),
    };
    for (key, child) in children {
        let separator = if line.is_empty() { "" } else { ", " };
        let key = key.map(|key| text(key, false) + ": ").unwrap_or_default();
        let _ = write!(line, "{separator}{key}{}", flow(child, room)?);
        if line.len() > room {
            return None;
        }
    }
    Some(format!("{}{line}{}", brackets[0], brackets[1]))
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Bare where that reads back the same, and otherwise in double quotes.
fn text(value: &str, always_quote: bool) -> String {
    let is_word = value.chars().all(|c| c.is_alphanumeric() || " ._/-".contains(c));
    let starts_well =
        value.strip_prefix('-').unwrap_or(value).starts_with(|c: char| c.is_alphanumeric() || "./_".contains(c));
    if !always_quote
        && is_word
        && starts_well
        && !value.ends_with([' ', '-'])
        && value != "null"
        && !value.starts_with("...")
    {
        return value.to_owned();
    }
    let mut quoted = String::from('"');
    for c in value.chars() {
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\n' => write!(quoted, "\\n"),
            _ if is_unprintable(c) => write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}
