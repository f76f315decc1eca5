//! Where each value of YAML starts and ends. The parser gives only starts, and counts characters, not bytes.

use std::ops::Range;

use yaml_rust2::parser::Event;
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::{Content, Node};
use crate::splice::{line_end, line_start};

/// Byte offsets into the text that a node was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spans {
    start: u32,
    end: u32,
    key_start: u32,
    /// The offset after the key's colon, with three flags above it. `limits::FILE_BYTES` keeps offsets below them.
    after_colon_and_flags: u32,
}

const FLOW: u32 = 1 << 31;
const SHARED: u32 = 1 << 30;
const MERGED: u32 = 1 << 29;

impl Spans {
    pub fn value(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// For the value of a key: the key with its colon.
    pub fn key(self) -> Range<usize> {
        self.key_start as usize..(self.after_colon_and_flags % MERGED) as usize
    }

    /// Whether the value is written in braces or brackets.
    pub fn is_flow(self) -> bool {
        self.after_colon_and_flags & FLOW != 0
    }

    /// Whether the value has an anchor or is an alias, so that a change to it would show elsewhere.
    pub fn is_shared(self) -> bool {
        self.after_colon_and_flags & SHARED != 0
    }

    /// Whether `<<` merged the value into its map.
    pub fn is_merged(self) -> bool {
        self.after_colon_and_flags & MERGED != 0
    }

    fn of(value: Range<usize>) -> Self {
        Self { start: value.start as u32, end: value.end as u32, ..Self::default() }
    }

    fn with_flag(self, flag: u32) -> Self {
        Self { after_colon_and_flags: self.after_colon_and_flags | flag, ..self }
    }

    pub(super) fn shared(self) -> Self {
        self.with_flag(SHARED)
    }

    pub(super) fn merged(self) -> Self {
        self.with_flag(MERGED)
    }

    pub(super) fn with_key(self, key: Range<usize>) -> Self {
        Self { key_start: key.start as u32, after_colon_and_flags: self.after_colon_and_flags | key.end as u32, ..self }
    }
}

impl Node {
    /// A map's entries as they stand in the text: with `<<`, and without what that merges in.
    pub fn written_entries(&self) -> &[(String, Node)] {
        &self.entries()[..self.entries().partition_point(|(_, value)| !value.spans.is_merged())]
    }
}

pub(super) struct SpanFinder<'a> {
    text: &'a str,
    /// The line, column and offset of the last marker.
    cursor: (usize, usize, usize),
}

impl<'a> SpanFinder<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, cursor: (1, 0, 0) }
    }

    pub fn advance_to(&mut self, marker: Marker) {
        let (line, column, offset) = &mut self.cursor;
        while (*line, *column) > (marker.line(), marker.col()) {
            if *line > marker.line() {
                *offset = line_start(self.text, *offset).saturating_sub(1);
                *line -= 1;
                *column = self.text[line_start(self.text, *offset)..*offset].chars().count();
            } else {
                *offset -= self.text[..*offset].chars().next_back().map_or(0, char::len_utf8);
                *column -= 1;
            }
        }
        for c in self.text[*offset..].chars() {
            if (*line, *column) >= (marker.line(), marker.col()) {
                break;
            }
            (*line, *column) = if c == '\n' { (*line + 1, 0) } else { (*line, *column + 1) };
            *offset += c.len_utf8();
        }
    }

    /// The offset of the parser's last event.
    pub fn position(&self) -> usize {
        self.cursor.2
    }

    /// The spans of the parser's last event, if that is a scalar or an alias. The text before it ends at `after`.
    pub fn leaf(&self, event: &Event, after: usize) -> Option<Spans> {
        let start = self.position();
        match event {
            Event::Scalar(text, style, ..) => self.scalar_span(text, *style, start, after).map(Spans::of),
            Event::Alias(_) => {
                let rest = &self.text[start..];
                let length = rest.find(|c: char| c.is_whitespace() || ",]}".contains(c)).unwrap_or(rest.len());
                Some(Spans::of(start..start + length).shared())
            }
            _ => None,
        }
    }

    /// The key that is the parser's last event, with its colon.
    pub fn key(&self, key: &str, style: TScalarStyle) -> Option<Range<usize>> {
        let span = self.scalar_span(key, style, self.position(), self.position())?;
        let rest = self.text[span.end..].trim_start().strip_prefix(':');
        Some(span.start..rest.map_or(span.end, |rest| self.text.len() - rest.len()))
    }

    /// The spans of the list or map that began at `start`, and whose end is the parser's last event.
    pub fn collection(&self, node: &Node, start: usize) -> Option<Spans> {
        let (opening, closing) = if node.is_map() { ('{', '}') } else { ('[', ']') };
        if self.text[start..].starts_with(opening) {
            return Some(Spans::of(start..self.closing(self.position(), closing) + 1).with_flag(FLOW));
        }
        Some(Spans::of(match &node.content {
            Content::List(items) => {
                let end = items.last()?.spans.value().end;
                start.min(end)..end
            }
            _ => {
                node.written_entries().first()?.1.spans.key().start..node.written_entries().last()?.1.spans.value().end
            }
        }))
    }

    /// After a trailing comma, the parser points at the comma.
    fn closing(&self, end: usize, bracket: char) -> usize {
        let rest = &self.text[end..];
        end + rest.starts_with(',').then(|| rest.find(bracket)).flatten().unwrap_or(0)
    }

    /// The parser gives only the start, and for a block that of its first line of text.
    fn scalar_span(&self, value: &str, style: TScalarStyle, start: usize, after: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        let last_word_end = || {
            let mut words = value.split_whitespace();
            words.try_fold(start, |end, word| Some(end + self.text[end..].find(word)? + word.len()))
        };
        match style {
            TScalarStyle::Plain if value.is_empty() || value == "~" && !rest.starts_with('~') => Some(after..after),
            TScalarStyle::Plain => Some(start..last_word_end()?),
            TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted => Some(start..start + quoted_length(rest)?),
            TScalarStyle::Literal | TScalarStyle::Folded => {
                let header = after + self.text[after..].find(['|', '>'])?;
                Some(header..if value.trim().is_empty() { line_end(self.text, header) } else { last_word_end()? })
            }
        }
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    let mark = *bytes.first()?;
    loop {
        match (mark, *bytes.get(at)?, bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (_, byte, _) if byte == mark => return Some(at + 1),
            _ => at += 1,
        }
    }
}
