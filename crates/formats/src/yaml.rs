//! Reads YAML, and so JSON, into a [`Node`].

use std::collections::{BTreeMap, BTreeSet};
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use crate::document::Document;
use crate::report::{Report, quote};
use crate::tree::{Content, Node};
use crate::{Location, limits};

type Failure = (Location, String);

pub fn parse(document: &Document, report: &mut Report) -> Option<Node> {
    // The parser may take in a whole `{…}` before it gives the first of its values.
    if document.text.matches(',').count() > limits::VALUES {
        report.malformed(&Location::whole(&document.start.file), too_many());
        return None;
    }
    let parser = Parser::new_from_str(&document.text);
    let mut builder = Builder { parser, document, anchors: BTreeMap::new(), copied: 0, values: 0 };
    let hint = if document.text.contains('\u{a0}') {
        "; the text has no-break spaces, which YAML takes for letters"
    } else {
        ""
    };
    builder.document().map_err(|(location, message)| report.malformed(&location, message + hint)).ok()
}

struct Builder<'a> {
    parser: Parser<Chars<'a>>,
    document: &'a Document,
    anchors: BTreeMap<usize, Node>,
    /// How much has been copied for anchors and aliases.
    copied: usize,
    values: usize,
}

impl Builder<'_> {
    fn document(&mut self) -> Result<Node, Failure> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
                (Event::StreamEnd, location) => return Ok(root.unwrap_or(Node { content: Content::Null, location })),
                (event, location) => {
                    let node = self.node(event, location, 0)?;
                    match root {
                        None => root = Some(node),
                        Some(_) if node.is_null() => {}
                        Some(_) => {
                            return Err((node.location, "a second YAML document starts here; a file holds one".into()));
                        }
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event, Location), Failure> {
        let locate = |marker: &Marker| self.document.location(marker.line(), marker.col() + 1);
        match self.parser.next_token() {
            Ok((event, marker)) => Ok((event, locate(&marker))),
            Err(error) => Err((locate(error.marker()), format!("not valid YAML: {}", error.info()))),
        }
    }

    fn node(&mut self, event: Event, location: Location, depth: usize) -> Result<Node, Failure> {
        self.values += 1;
        if depth > limits::NESTING {
            return Err(too_deep(location));
        } else if self.values > limits::VALUES {
            return Err((location, too_many()));
        }
        let (content, anchor) = match event {
            Event::Scalar(text, style, anchor, _) => (scalar(text, style, &location), anchor),
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let Some(original) = self.anchors.get(&anchor) else {
                    return Err((location, "an alias cannot refer to the value that holds it".into()));
                };
                (
                    copy(original, depth, &mut self.copied)
                        .map_err(|(_, message)| (location.clone(), message))?
                        .content,
                    0,
                )
            }
            _ => return Err((location, "not valid YAML: the document ends too early".into())),
        };
        let node = Node { content, location };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, depth, &mut self.copied)?);
        }
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Content, Failure> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => {
                    items.shrink_to_fit();
                    return Ok(Content::List(items));
                }
                (_, location) if items.len() == limits::ITEMS => {
                    return Err((location, format!("the limit is {} items in a list", limits::ITEMS)));
                }
                (event, location) => items.push(self.node(event, location, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Content, Failure> {
        let (mut entries, mut inherited, mut keys) = (Vec::new(), Vec::new(), BTreeSet::new());
        loop {
            let (key, location) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(key, ..), location) => (key, location),
                (_, location) => {
                    return Err((location, "a key must be plain text; is a `{{…}}` template unfilled?".into()));
                }
            };
            let (event, value_location) = self.next()?;
            let value = Node { location, ..self.node(event, value_location, depth + 1)? };
            if key == "<<" {
                inherited.extend(value.items().iter().chain([&value]).flat_map(Node::entries).cloned());
            } else if keys.insert(key.clone()) {
                entries.push((key, value));
            } else {
                return Err((value.location, format!("the key {} appears twice", quote(&key))));
            }
        }
        entries.extend(inherited.into_iter().filter(|(key, _)| keys.insert(key.clone())));
        entries.shrink_to_fit();
        Ok(Content::Map(entries))
    }
}

fn scalar(text: String, style: TScalarStyle, location: &Location) -> Content {
    match style {
        TScalarStyle::Plain if matches!(text.as_str(), "" | "~" | "null") => Content::Null,
        TScalarStyle::Plain => Content::Plain(text),
        TScalarStyle::Literal => {
            // The parser points at the first line that is not blank.
            let blank_lines = text.bytes().take_while(|&byte| byte == b'\n').count() as u32;
            Content::Block(
                text,
                Box::new(Location { line: location.line.saturating_sub(blank_lines), ..location.clone() }),
            )
        }
        _ => Content::Quoted(text),
    }
}

fn too_many() -> String {
    format!("the limit is {} values; use `count` to repeat things", limits::VALUES)
}

fn too_deep(location: Location) -> Failure {
    (location, format!("values are nested more than {} deep", limits::NESTING))
}

/// Clones a node that is to stand at `depth`, within the limits on nesting and on aliases.
fn copy(node: &Node, depth: usize, copied: &mut usize) -> Result<Node, Failure> {
    let mut pending = vec![(node, depth)];
    while let Some((part, depth)) = pending.pop() {
        *copied += 1 + part.text().map_or(0, str::len) + part.entries().iter().map(|(key, _)| key.len()).sum::<usize>();
        if depth > limits::NESTING {
            return Err(too_deep(node.location.clone()));
        } else if *copied > limits::ALIASED_SIZE {
            let message = format!(
                "aliases expand to more than {} characters; use `count` to repeat things",
                limits::ALIASED_SIZE
            );
            return Err((node.location.clone(), message));
        }
        let children = part.items().iter().chain(part.entries().iter().map(|(_, value)| value));
        pending.extend(children.map(|child| (child, depth + 1)));
    }
    Ok(node.clone())
}
