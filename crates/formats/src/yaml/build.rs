//! Builds new trees.

use std::fmt::Display;
use std::mem::take;

use yarnscope_core::Millis;

use super::{Block, Content, Node};
use crate::{Location, format_time};

fn node(content: Content) -> Node {
    Node::new(content, Location::default())
}

pub fn null() -> Node {
    node(Content::Null)
}

pub fn scalar(value: impl ToString) -> Node {
    node(Content::Plain(value.to_string().into()))
}

/// Text that is written as a literal block, even if it has one line.
pub fn literal(text: impl Into<String>) -> Node {
    node(Content::Block(Box::new(Block { text: text.into(), start: Location::default() })))
}

pub fn list(items: impl IntoIterator<Item = impl Into<Node>>) -> Node {
    node(Content::List(items.into_iter().map(Into::into).collect()))
}

pub fn empty_list() -> Node {
    node(Content::List(Box::default()))
}

#[derive(Default)]
pub struct Map(pub Vec<(String, Node)>);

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

    pub fn with_node(mut self, key: &str, value: impl Into<Node>) -> Self {
        self.0.push((key.to_owned(), value.into()));
        self
    }

    /// Leaves out an empty list or map.
    pub fn with_nonempty(mut self, key: &str, value: Node) -> Self {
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

/// For a writer with many conditions. Empty lists and maps are left out.
impl Map {
    pub fn put(&mut self, key: &str, value: impl Display) {
        self.0.push((key.into(), scalar(value)));
    }

    pub fn maybe(&mut self, key: &str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.put(key, value));
    }

    pub fn unless<T: Display + PartialEq>(&mut self, key: &str, value: T, default: T) {
        self.maybe(key, (value != default).then_some(value));
    }

    pub fn time(&mut self, key: &str, value: Millis, default: Millis) {
        self.unless(key, format_time(value), format_time(default));
    }

    pub fn nested(&mut self, key: &str, map: Map) {
        *self = take(self).with_nonempty(key, map.node());
    }

    pub fn items(&mut self, key: &str, items: impl Iterator<Item = Node>) {
        *self = take(self).with_nonempty(key, list(items));
    }

    pub fn names(&mut self, key: &str, names: impl Iterator<Item = impl Display>) {
        self.items(key, names.map(scalar));
    }
}

impl<'a, T: Display> FromIterator<(&'a str, T)> for Map {
    fn from_iter<I: IntoIterator<Item = (&'a str, T)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.put(key, value));
        map
    }
}

impl From<Map> for Node {
    fn from(map: Map) -> Self {
        map.node()
    }
}
