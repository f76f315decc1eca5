//! Reads JSON into [`Node`]s, including several values in a row, as SLS and Rumen write them.

use std::borrow::Cow;
use std::cell::Cell;
use std::{fmt, io};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use yarnscope_formats::document::Document;
use yarnscope_formats::yaml::{Content, Node};
use yarnscope_formats::{Location, limits};

/// Parts of a Rumen trace that make up most of its size and that nothing here reads.
const SKIPPED: [&str; 5] = ["clockSplits", "cpuUsages", "vmemKbytes", "physMemKbytes", "resourceUsageMetrics"];

/// Starts the message on a fault of syntax, as opposed to a limit.
pub(super) const INVALID: &str = "not valid JSON";

pub(super) fn parse(document: &Document) -> Result<Vec<Node>, (Location, String)> {
    let (line, built) = (Cell::new(1), Cell::new(0));
    let text = without_nan(&document.text);
    let mut deserializer = serde_json::Deserializer::from_reader(LineCounter { rest: text.as_bytes(), line: &line });
    let mut values = Vec::new();
    while deserializer.end().is_err() {
        values.push(Seed { document, line: &line, built: &built, depth: 0 }.deserialize(&mut deserializer).map_err(
            |error| {
                let cause =
                    error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
                let message = if error.is_data() { cause } else { format!("{INVALID}: {cause}") };
                (document.start.within(error.line(), error.column()), message)
            },
        )?);
    }
    Ok(values)
}

/// Hadoop writes a share of nothing as a bare `NaN`. The zero is as long, so positions stay as they are.
fn without_nan(text: &str) -> Cow<'_, str> {
    match text.contains("NaN") {
        true => text.replace("\":NaN", "\":0.0").replace("\": NaN", "\": 0.0").into(),
        false => text.into(),
    }
}

/// serde_json tells a visitor no positions, but it reads no further ahead than one byte.
struct LineCounter<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
}

impl io::Read for LineCounter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(slot), Some((&byte, rest))) = (buffer.first_mut(), self.rest.split_first()) else { return Ok(0) };
        (*slot, self.rest) = (byte, rest);
        self.line.set(self.line.get() + usize::from(byte == b'\n'));
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    document: &'a Document,
    line: &'a Cell<usize>,
    built: &'a Cell<usize>,
    depth: usize,
}

impl Seed<'_> {
    fn location(self) -> Location {
        self.document.start.within(self.line.get(), 0)
    }

    fn node<E>(self, content: Content) -> Result<Node, E> {
        Ok(Node::new(content, self.location()))
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.depth > limits::NESTING {
            return Err(D::Error::custom(format!("values are nested more than {} deep", limits::NESTING)));
        } else if self.built.replace(self.built.get() + 1) == limits::VALUES {
            return Err(D::Error::custom(format!("the limit is {} values", limits::VALUES)));
        }
        deserializer.deserialize_any(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        self.node(Content::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        self.node(Content::Plain(value.to_string().into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        self.node(Content::Plain(value.to_string().into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        self.node(Content::Plain(value.to_string().into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        self.node(Content::Plain(value.to_string().into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        self.node(Content::Quoted(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (location, mut items) = (self.location(), Vec::new());
        while let Some(item) = access.next_element_seed(self)? {
            if items.len() == limits::ITEMS {
                return Err(A::Error::custom(format!("the limit is {} items in a list", limits::ITEMS)));
            }
            items.push(item);
        }
        Ok(Node::new(Content::List(items.into()), location))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (location, mut entries) = (self.location(), Vec::new());
        while let Some(key) = access.next_key::<String>()? {
            if SKIPPED.contains(&key.as_str()) {
                access.next_value::<serde::de::IgnoredAny>()?;
            } else {
                let location = self.location();
                entries.push((key, Node { location, ..access.next_value_seed(self)? }));
            }
        }
        entries.shrink_to_fit();
        Ok(Node::new(Content::Map(entries), location))
    }
}
