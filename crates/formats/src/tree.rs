//! YAML and JSON as one tree with positions. A scalar keeps its source text.

use std::str::FromStr;

use crate::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub content: Content,
    /// For the value of a key, where the key is.
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Null,
    /// Unquoted: a word, a number or a boolean.
    Plain(String),
    Quoted(String),
    /// A literal block, with the place where its text begins.
    Block(String, Box<Location>),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Quoted(text) | Content::Block(text, _) => Some(text),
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
