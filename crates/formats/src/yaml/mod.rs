//! YAML and JSON as one tree, for reading, editing and writing. A scalar keeps its source text.

mod build;
mod read;
mod spans;
pub mod write;

use std::str::FromStr;

pub use self::build::{Map, empty_list, list, literal, null, scalar};
pub use self::read::{parse, parse_with_spans};
pub use self::spans::Spans;
use crate::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub content: Content,
    /// For the value of a key, where the key is.
    pub location: Location,
    /// Empty unless the node comes from [`parse_with_spans`].
    pub spans: Spans,
}

// `limits::VALUES` is set for this size.
const _: () = assert!(size_of::<Node>() <= 56);

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Null,
    /// Unquoted: a word, a number or a boolean.
    Plain(Box<str>),
    Quoted(Box<str>),
    Block(Box<Block>),
    List(Box<[Node]>),
    /// The keys that are written, and then those that `<<` merges in.
    Map(Vec<(String, Node)>),
}

/// A literal block.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub text: String,
    pub start: Location,
}

/// The key that merges other maps in. It stays in the tree only where there are spans.
const MERGE: &str = "<<";

impl Node {
    pub fn new(content: Content, location: Location) -> Self {
        Self { content, location, spans: Spans::default() }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            Content::Block(block) => Some(&block.text),
            Content::Null | Content::List(_) | Content::Map(_) => None,
        }
    }

    pub fn integer<T: FromStr>(&self) -> Option<T> {
        self.text()?.trim().parse().ok()
    }

    pub fn boolean(&self) -> Option<bool> {
        self.text()?.to_ascii_lowercase().parse().ok()
    }

    pub fn is_null(&self) -> bool {
        self.content == Content::Null
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// Empty unless this is a map.
    pub fn entries(&self) -> &[(String, Node)] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    /// A map's keys and values, with those that `<<` merges in and without `<<` itself.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.entries().iter().map(|(key, value)| (key.as_str(), value)).filter(|&(key, _)| key != MERGE)
    }

    /// The value of a key even if it is null, or the item with this number.
    pub fn child(&self, key: &str) -> Option<&Node> {
        match &self.content {
            Content::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => self.fields().find(|&(own, _)| own == key).map(|(_, value)| value),
        }
    }

    /// The value of a key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn integer_of<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.integer()
    }

    /// Whether a key is present and true.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).and_then(Node::boolean) == Some(true)
    }

    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn entries_of(&self, key: &str) -> &[(String, Node)] {
        self.get(key).map_or(&[], Node::entries)
    }

    /// The scalars of a key that holds one, or a list of them.
    pub fn names_of(&self, key: &str) -> impl Iterator<Item = (&str, &Location)> {
        let nodes = self.get(key).into_iter().chain(self.items_of(key));
        nodes.filter_map(|node| Some((node.text()?, &node.location)))
    }

    /// Where a key is, or else where this map is.
    pub fn location_of(&self, key: &str) -> &Location {
        &self.get(key).unwrap_or(self).location
    }

    /// Replaces the value of a key of a map, or adds it at the end.
    pub fn set(&mut self, key: &str, value: Node) {
        let Content::Map(entries) = &mut self.content else { return };
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some((_, present)) => *present = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let Content::Map(entries) = &mut self.content else { return None };
        let position = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(position).1)
    }
}
