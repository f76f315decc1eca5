//! YAML as a tree that knows where each value starts and ends.

use std::collections::BTreeMap;
use std::ops::Range;
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Written in braces or brackets.
    pub is_flow: bool,
    /// An anchor or an alias, so a change here would show elsewhere.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Scalar(String),
    List(Vec<Item>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub start: usize,
    pub after_colon: usize,
    pub value: Item,
}

impl Item {
    pub fn parse(text: &str) -> Option<Self> {
        let parser = Parser::new_from_str(text);
        let mut builder = Builder { parser, text, anchors: BTreeMap::new(), cursor: (1, 0, 0) };
        loop {
            match builder.next()? {
                (Event::StreamStart | Event::DocumentStart, _) => {}
                (event, start) => return builder.item(event, start, 0),
            }
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Kind::Scalar(text) = &self.kind { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Item] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    pub(super) fn entries(&self) -> &[Entry] {
        if let Kind::Map(entries) = &self.kind { entries } else { &[] }
    }

    /// A map's keys and values, with those that `<<` merges in.
    pub fn fields(&self) -> Vec<(&str, &Item)> {
        let (merges, own): (Vec<_>, Vec<_>) = self.entries().iter().partition(|entry| entry.key == "<<");
        let mut fields: Vec<_> = own.into_iter().map(|entry| (entry.key.as_str(), &entry.value)).collect();
        for merged in merges.into_iter().flat_map(|entry| entry.value.items().iter().chain([&entry.value])) {
            for field in merged.fields() {
                if fields.iter().all(|(key, _)| *key != field.0) {
                    fields.push(field);
                }
            }
        }
        fields
    }

    /// The value of a key, or the item with this number.
    pub fn get(&self, key: &str) -> Option<&Item> {
        match &self.kind {
            Kind::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => self.fields().into_iter().find(|(own, _)| *own == key).map(|(_, value)| value),
        }
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn items_of(&self, key: &str) -> &[Item] {
        self.get(key).map_or(&[], Item::items)
    }

    /// `text`, of which this is the root, without its comments and the lines that held nothing else.
    pub fn without_comments(&self, text: &str) -> String {
        let mut scalars = Vec::new();
        self.scalars(text, &mut scalars);
        let (mut kept, mut from) = (String::new(), 0);
        for scalar in scalars.into_iter().chain(std::iter::once(text.len()..text.len())) {
            // Between keys and scalars, `#` can only start a comment.
            for line in text[from..scalar.start.max(from)].split_inclusive('\n') {
                let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
                kept += code;
                if !comment.is_empty() {
                    kept.truncate(kept.trim_end_matches([' ', '\t']).len());
                    let ends_code = comment.ends_with('\n') && !kept.is_empty() && !kept.ends_with('\n');
                    kept.extend(ends_code.then_some('\n'));
                }
            }
            kept += &text[scalar.start.max(from)..scalar.end.max(from)];
            from = from.max(scalar.end);
        }
        kept
    }

    /// Where the keys and scalars are, in the order written.
    fn scalars(&self, text: &str, found: &mut Vec<Range<usize>>) {
        let written = &text[self.span.clone()];
        match &self.kind {
            _ if self.is_shared && written.starts_with('*') => found.push(self.span.clone()),
            Kind::List(items) => items.iter().for_each(|item| item.scalars(text, found)),
            Kind::Map(entries) => {
                for entry in entries {
                    found.push(entry.start..entry.after_colon);
                    entry.value.scalars(text, found);
                }
            }
            // The first line of a block may end in a comment.
            _ if written.starts_with(['|', '>']) => {
                found.push(super::line_end(text, self.span.start).min(self.span.end)..self.span.end);
            }
            _ => found.push(self.span.clone()),
        }
    }
}

struct Builder<'a> {
    parser: Parser<Chars<'a>>,
    text: &'a str,
    anchors: BTreeMap<usize, Item>,
    /// The line, column and offset of the last marker. The parser counts characters, not bytes.
    cursor: (usize, usize, usize),
}

impl Builder<'_> {
    fn next(&mut self) -> Option<(Event, usize)> {
        let (event, marker) = self.parser.next_token().ok()?;
        Some((event, self.offset(marker)))
    }

    fn offset(&mut self, marker: Marker) -> usize {
        let (line, column, offset) = &mut self.cursor;
        while (*line, *column) > (marker.line(), marker.col()) {
            if *line > marker.line() {
                *offset = super::line_start(self.text, *offset).saturating_sub(1);
                *line -= 1;
                *column = self.text[super::line_start(self.text, *offset)..*offset].chars().count();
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
        *offset
    }

    /// `after` is where the text before this item ends.
    fn item(&mut self, event: Event, start: usize, after: usize) -> Option<Item> {
        let opens = |bracket| self.text[start..].starts_with(bracket);
        let (kind, span, is_flow, anchor) = match event {
            Event::Scalar(text, style, anchor, _) => {
                let span = self.scalar_span(&text, style, start, after)?;
                let is_null = style == TScalarStyle::Plain && matches!(text.as_str(), "" | "~" | "null");
                (if is_null { Kind::Null } else { Kind::Scalar(text) }, span, false, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let is_flow = opens('[');
                let (items, end) = self.list(start)?;
                let end = if is_flow { end + 1 } else { items.last()?.span.end };
                (Kind::List(items), start.min(end)..end, is_flow, anchor)
            }
            Event::MappingStart(anchor, _) => {
                let is_flow = opens('{');
                let (entries, end) = self.map()?;
                let span =
                    if is_flow { start..end + 1 } else { entries.first()?.start..entries.last()?.value.span.end };
                (Kind::Map(entries), span, is_flow, anchor)
            }
            Event::Alias(anchor) => {
                let rest = &self.text[start..];
                let length = rest.find(|c: char| c.is_whitespace() || ",]}".contains(c)).unwrap_or(rest.len());
                return Some(Item { span: start..start + length, ..self.anchors.get(&anchor)?.clone() });
            }
            _ => return None,
        };
        let item = Item { kind, span, is_flow, is_shared: anchor != 0 };
        if item.is_shared {
            self.anchors.insert(anchor, item.clone());
        }
        Some(item)
    }

    fn list(&mut self, start: usize) -> Option<(Vec<Item>, usize)> {
        let mut items: Vec<Item> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, end) => return Some((items, self.closing(end, ']'))),
                (event, at) => items.push(self.item(event, at, items.last().map_or(start, |last| last.span.end))?),
            }
        }
    }

    fn map(&mut self) -> Option<(Vec<Entry>, usize)> {
        let mut entries = Vec::new();
        loop {
            let (key, span) = match self.next()? {
                (Event::MappingEnd, end) => return Some((entries, self.closing(end, '}'))),
                (Event::Scalar(key, style, ..), start) => {
                    let span = self.scalar_span(&key, style, start, start)?;
                    (key, span)
                }
                _ => return None,
            };
            let rest = self.text[span.end..].trim_start().strip_prefix(':');
            let after_colon = rest.map_or(span.end, |rest| self.text.len() - rest.len());
            let (event, start) = self.next()?;
            entries.push(Entry { key, start: span.start, after_colon, value: self.item(event, start, after_colon)? });
        }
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
                Some(
                    header..if value.trim().is_empty() { super::line_end(self.text, header) } else { last_word_end()? },
                )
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
