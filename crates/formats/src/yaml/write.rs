//! Writes trees as YAML that a person can edit.

use std::fmt::Write;

use super::{Content, Node};

const WIDTH: usize = 110;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Yaml,
    /// For a change to a scenario that is written in JSON.
    Json,
}

/// A whole file. A list or a map below the top level goes on one line if it fits.
pub fn document(root: &Node) -> String {
    let mut out = String::new();
    lines(root, 0, &mut out);
    out.trim_start().to_owned() + "\n"
}

/// Each entry or item on a line of its own, after a line break.
fn lines(node: &Node, indent: usize, out: &mut String) {
    for (name, value) in node.fields() {
        let _ = write!(out, "\n{:indent$}{}:", "", string(name, Syntax::Yaml));
        let is_section = indent == 0 && (!value.items().is_empty() || !value.entries().is_empty());
        let line = flow_within(value, Syntax::Yaml, WIDTH.saturating_sub(indent + name.len()));
        match (&value.content, line.filter(|_| !is_section)) {
            (Content::Block(block), _) if let Some(text) = literal(&block.text, indent) => out.push_str(&text),
            (_, Some(line)) => out.extend([" ", &line]),
            (_, None) => lines(value, indent + 2, out),
        }
    }
    for item in node.items() {
        let body = flow_within(item, Syntax::Yaml, WIDTH.saturating_sub(indent)).unwrap_or_else(|| {
            let mut body = String::new();
            lines(item, indent + 2, &mut body);
            body
        });
        let _ = write!(out, "\n{:indent$}- {}", "", body.trim_start());
    }
}

/// What follows the colon of a key at `indent`, with `levels` levels of lists and maps on lines of their own.
pub fn after_key(node: &Node, indent: usize, levels: usize) -> String {
    let margin = format!("\n{}", " ".repeat(indent + 2));
    if let Some(block) = node.text().filter(|text| text.trim().contains('\n')).and_then(|text| literal(text, indent)) {
        block
    } else if levels > 0 && !node.items().is_empty() {
        node.items().iter().map(|item| format!("{margin}- {}", flow(item, Syntax::Yaml))).collect()
    } else if levels > 0 && !node.entries().is_empty() {
        let entry = |(name, value)| {
            format!("{margin}{}:{}", string(name, Syntax::Yaml), after_key(value, indent + 2, levels - 1))
        };
        node.fields().map(entry).collect()
    } else {
        format!(" {}", flow(node, Syntax::Yaml))
    }
}

/// A literal block for a key at `indent`. `None` if the text needs escapes.
fn literal(text: &str, indent: usize) -> Option<String> {
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n{:indent$}  {line}", "") };
    let needs_escapes = text.contains(|c: char| is_unprintable(c) && !matches!(c, '\n' | '\t'));
    (!needs_escapes).then(|| format!(" |{}", text.trim().lines().map(line).collect::<String>()))
}

/// The node on one line.
pub fn flow(node: &Node, syntax: Syntax) -> String {
    flow_within(node, syntax, usize::MAX).unwrap_or_default()
}

/// `None` if a list or a map would be longer than `room`.
fn flow_within(node: &Node, syntax: Syntax, room: usize) -> Option<String> {
    let mut line = String::new();
    let (children, brackets): (Vec<_>, _) = match &node.content {
        Content::Null => return Some("null".into()),
        Content::Plain(text) if is_json_literal(text) => return Some(text.to_string()),
        Content::Plain(text) => return Some(string(text, syntax)),
        Content::Quoted(_) | Content::Block(_) => return node.text().map(quoted),
        Content::List(items) => (items.iter().map(|item| (None, item)).collect(), ['[', ']']),
        Content::Map(_) => (node.fields().map(|(name, value)| (Some(name), value)).collect(), ['{', '}']),
    };
    for (name, child) in children {
        let separator = if line.is_empty() { "" } else { ", " };
        let name = name.map(|name| string(name, syntax) + ": ").unwrap_or_default();
        let _ = write!(line, "{separator}{name}{}", flow_within(child, syntax, room)?);
        if line.len() > room {
            return None;
        }
    }
    Some(format!("{}{line}{}", brackets[0], brackets[1]))
}

fn is_json_literal(text: &str) -> bool {
    matches!(text, "true" | "false") || text.parse::<i64>().is_ok_and(|number| number.to_string() == text)
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A key or a text: bare where that reads back the same, and otherwise in double quotes.
pub fn string(text: &str, syntax: Syntax) -> String {
    let is_word = text.chars().all(|c| c.is_alphanumeric() || " ._/-".contains(c));
    let starts_well =
        text.strip_prefix('-').unwrap_or(text).starts_with(|c: char| c.is_alphanumeric() || "./_".contains(c));
    let is_ambiguous = text.ends_with([' ', '-']) || text == "null" || text.starts_with("...");
    if syntax == Syntax::Yaml && is_word && starts_well && !is_ambiguous { text.to_owned() } else { quoted(text) }
}

/// A string that is both YAML and JSON.
fn quoted(value: &str) -> String {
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
