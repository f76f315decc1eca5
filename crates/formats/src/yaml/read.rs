//! Reads YAML, and so JSON, into a [`Node`].

use std::collections::BTreeSet;
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::spans::SpanFinder;
use super::{Block, Content, MERGE, Node};
use crate::document::Document;
use crate::findings::{Findings, quote};
use crate::{Location, ReadError, limits};

pub fn parse(document: &Document, report: &mut Findings) -> Option<Node> {
    // The parser may take in a whole `{…}` before it gives the first of its values.
    if document.text.matches(',').count() > limits::VALUES {
        report.malformed(&Location::whole(&document.start.file), too_many());
        return None;
    }
    let mut builder = Builder::<false>::new(&document.text, &document.start);
    let hint = if document.text.contains('\u{a0}') {
        "; the text has no-break spaces, which YAML takes for letters"
    } else {
        ""
    };
    builder.document().map_err(|(location, message)| report.malformed(&location, message + hint)).ok()
}

/// Reads a text that is to be edited, and that [`parse`] has accepted. Every node gets its [`Spans`](super::Spans).
pub fn parse_with_spans(text: &str) -> Option<Node> {
    Builder::<true>::new(text, &Location::default()).document().ok()
}

/// `SPANS` is a constant so that a program that never edits carries no code for them.
struct Builder<'a, const SPANS: bool> {
    parser: Parser<Chars<'a>>,
    start: &'a Location,
    finder: SpanFinder<'a>,
    /// By the numbers that the parser gives them in turn.
    anchors: Vec<Option<Node>>,
    /// How much has been copied for anchors and aliases.
    copied: usize,
    values: usize,
}

impl<'a, const SPANS: bool> Builder<'a, SPANS> {
    fn new(text: &'a str, start: &'a Location) -> Self {
        let (parser, finder) = (Parser::new_from_str(text), SpanFinder::new(text));
        Self { parser, start, finder, anchors: Vec::new(), copied: 0, values: 0 }
    }

    fn document(&mut self) -> Result<Node, ReadError> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
                (Event::StreamEnd, location) => return Ok(root.unwrap_or(Node::new(Content::Null, location))),
                (event, location) => {
                    let node = self.node(event, location, 0, 0)?;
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

    fn next(&mut self) -> Result<(Event, Location), ReadError> {
        let locate = |marker: &Marker| self.start.within(marker.line(), marker.col() + 1);
        match self.parser.next_token() {
            Ok((event, marker)) => {
                if SPANS {
                    self.finder.advance_to(marker);
                }
                Ok((event, locate(&marker)))
            }
            Err(error) => Err((locate(error.marker()), format!("not valid YAML: {}", error.info()))),
        }
    }

    /// The text before this node ends at the offset `after`.
    fn node(&mut self, event: Event, location: Location, depth: usize, after: usize) -> Result<Node, ReadError> {
        self.values += 1;
        if depth > limits::NESTING {
            return Err(too_deep(location));
        } else if self.values > limits::VALUES {
            return Err((location, too_many()));
        }
        let (start, is_collection) =
            (self.finder.position(), matches!(event, Event::SequenceStart(..) | Event::MappingStart(..)));
        let leaf = SPANS.then(|| self.finder.leaf(&event, after)).flatten();
        let (content, anchor) = match event {
            Event::Scalar(text, style, anchor, _) => (scalar(text, style, &location), anchor),
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let Some(Some(original)) = self.anchors.get(anchor) else {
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
        let mut node = Node::new(content, location);
        if SPANS {
            let spans = if is_collection { self.finder.collection(&node, start) } else { leaf }.ok_or_else(no_span)?;
            node.spans = if anchor != 0 { spans.shared() } else { spans };
        }
        if anchor != 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(copy(&node, depth, &mut self.copied)?);
        }
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Content, ReadError> {
        let (mut items, start) = (Vec::<Node>::new(), self.finder.position());
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Content::List(items.into())),
                (_, location) if items.len() == limits::ITEMS => {
                    return Err((location, format!("the limit is {} items in a list", limits::ITEMS)));
                }
                (event, location) => {
                    let after = items.last().map_or(start, |last| last.spans.value().end);
                    items.push(self.node(event, location, depth + 1, after)?);
                }
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Content, ReadError> {
        let (mut entries, mut inherited, mut keys) = (Vec::new(), Vec::new(), BTreeSet::new());
        loop {
            let (key, style, location) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(key, style, ..), location) => (key, style, location),
                (_, location) => {
                    return Err((location, "a key must be plain text; is a `{{…}}` template unfilled?".into()));
                }
            };
            let key_span = if SPANS { self.finder.key(&key, style).ok_or_else(no_span)? } else { 0..0 };
            let (event, value_location) = self.next()?;
            let value = self.node(event, value_location, depth + 1, key_span.end)?;
            let value = Node { location, spans: value.spans.with_key(key_span), ..value };
            if key == MERGE {
                let merged = value.items().iter().chain([&value]).flat_map(Node::fields);
                inherited.extend(
                    merged.map(|(key, own)| (key.to_owned(), Node { spans: own.spans.merged(), ..own.clone() })),
                );
                entries.extend(SPANS.then_some((key, value)));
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
        TScalarStyle::Plain => Content::Plain(text.into()),
        TScalarStyle::Literal => {
            // The parser points at the first line that is not blank.
            let blank_lines = text.bytes().take_while(|&byte| byte == b'\n').count() as u32;
            let start = Location { line: location.line.saturating_sub(blank_lines), ..location.clone() };
            Content::Block(Box::new(Block { text, start }))
        }
        _ => Content::Quoted(text.into()),
    }
}

fn no_span() -> ReadError {
    (Location::default(), "the end of a value cannot be found".into())
}

fn too_many() -> String {
    format!("the limit is {} values; use `count` to repeat things", limits::VALUES)
}

fn too_deep(location: Location) -> ReadError {
    (location, format!("values are nested more than {} deep", limits::NESTING))
}

/// Clones a node that is to stand at `depth`, within the limits on nesting and on aliases.
fn copy(node: &Node, depth: usize, copied: &mut usize) -> Result<Node, ReadError> {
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
