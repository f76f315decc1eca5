//! Reads XML into an [`Element`]. No entity is resolved and no include is fetched.

use std::ops::Range;

use super::{Attribute, Element};
use crate::document::Document;
use crate::findings::Findings;
use crate::{Location, ReadError, limits};

/// The tags that make bare `<property>` elements one document for the parser.
const WRAPPER: [&str; 2] = ["<snippet>", "</snippet>"];

pub fn parse(document: &Document, report: &mut Findings) -> Option<Element> {
    read(&document.text, &document.start, false)
        .map_err(|(location, message)| report.malformed(&location, message))
        .ok()
}

/// Reads a file that is to be edited, as it is on disk. Several roots are read as a snippet.
pub fn parse_for_editing(text: &str) -> Option<Element> {
    let read = |is_snippet| read(text, &Location::default(), is_snippet).ok();
    read(false).or_else(|| read(true)).filter(|_| body(text).starts_with('<'))
}

/// A declaration must come first, yet pasted text often starts with blank lines.
fn body(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_start()
}

fn read(whole: &str, start: &Location, is_snippet: bool) -> Result<Element, ReadError> {
    let body = body(whole);
    let skipped = whole.len() - body.len();
    let skipped_lines = whole[..skipped].matches('\n').count();
    let locate = |line: usize, column: usize| start.within(skipped_lines + line, column);

    let line_of = |offset: usize| body[..offset].matches('\n').count() + 1;
    let (mut depth, mut elements, mut first) = (0usize, 0, None);
    for (offset, tag) in tags(body) {
        if tag.starts_with("<!ENTITY") {
            let message = "entities are never resolved here: replace each reference with its text";
            return Err((locate(line_of(offset), 0), message.into()));
        } else if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.starts_with("<?") {
            first.get_or_insert((offset, tag));
            depth += usize::from(!tag.ends_with("/>"));
        }
        elements += usize::from(!tag.starts_with("</"));
        // XML is held twice while it is read.
        if elements > limits::VALUES / 2 {
            return Err((locate(line_of(offset), 0), format!("the limit is {} elements", limits::VALUES / 2)));
        }
        if depth > limits::NESTING {
            let message = format!("elements are nested more than {} deep", limits::NESTING);
            return Err((locate(line_of(offset), 0), message));
        }
    }
    let is_snippet = is_snippet || first.is_some_and(|(_, tag)| tag.starts_with("<property"));
    let wrapped_from = is_snippet.then(|| first.map_or(body.len(), |(offset, _)| offset));
    let wrapped = wrapped_from.map(|offset| [&body[..offset], WRAPPER[0], &body[offset..], WRAPPER[1]].concat());
    let text = wrapped.as_deref().unwrap_or(body);

    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    match roxmltree::Document::parse_with_options(text, options) {
        Ok(parsed) => {
            let line_starts: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
            let shift = if is_snippet { WRAPPER[0].len() } else { 0 };
            let root = convert(
                parsed.root_element(),
                &|offset| locate(line_starts.partition_point(|&start| start <= offset) + 1, 0),
                &|offset| (offset + skipped).saturating_sub(shift) as u32,
            );
            Ok(if is_snippet { Element { name: String::new(), span: 0..whole.len() as u32, ..root } } else { root })
        }
        Err(error) => {
            let position = error.pos();
            let location = match error {
                roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                    locate(body.lines().count(), 0)
                }
                roxmltree::Error::InvalidComment(_) => {
                    let comment = tags(body).find(|(_, tag)| {
                        tag.get(4..tag.len().saturating_sub(3))
                            .is_some_and(|inner| tag.starts_with("<!--") && inner.contains("--"))
                    });
                    let dashes = comment.and_then(|(offset, tag)| Some(offset + 4 + tag[4..].find("--")?));
                    locate(dashes.map_or(position.row as usize, line_of), 0)
                }
                _ => locate(position.row as usize, position.col as usize),
            };
            let cause = error.to_string().replace(&format!(" at {position}"), "");
            Err((location, format!("not well-formed XML: {cause}")))
        }
    }
}

/// The name of the first element.
pub fn root_name(text: &str) -> Option<&str> {
    let (_, tag) = tags(text).find(|(_, tag)| !tag.starts_with("<!") && !tag.starts_with("<?"))?;
    tag[1..].split(|c: char| c.is_whitespace() || "/>".contains(c)).next()
}

/// Where the first element ends, with the comments that follow it.
pub fn root_end(text: &str) -> Option<usize> {
    let (mut depth, mut end) = (0, None);
    for (offset, tag) in tags(text) {
        match end {
            Some(last) if tag.starts_with("<!--") && text[last..offset].trim().is_empty() => {}
            Some(_) => break,
            None if tag.starts_with("<!") || tag.starts_with("<?") => continue,
            None if tag.starts_with("</") => depth -= 1,
            None => depth += i64::from(!tag.ends_with("/>")),
        }
        end = (depth == 0).then_some(offset + tag.len());
    }
    end
}

/// Each tag, comment or declaration with its offset: enough to bound the parser's recursion.
pub(super) fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find('<')?;
        let rest = &text[start..];
        let length =
            match [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].iter().find(|(open, _)| rest.starts_with(open))
            {
                Some((open, close)) => open.len() + rest[open.len()..].find(close)? + close.len(),
                None => tag_length(rest)?,
            };
        position = start + length;
        Some((start, &rest[..length]))
    })
}

/// Up to the first `>` outside quotes, or the `[` that opens a document type's declarations.
fn tag_length(text: &str) -> Option<usize> {
    let mut quote = None;
    let end = text.bytes().position(|byte| {
        match quote {
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            Some(open) if open == byte => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(byte, b'>' | b'[')
    });
    end.map(|end| end + 1)
}

/// `locate` and `place` turn an offset of the parser's into a location and into an offset of the file.
fn convert(node: roxmltree::Node, locate: &dyn Fn(usize) -> Location, place: &dyn Fn(usize) -> u32) -> Element {
    let span = |range: Range<usize>| place(range.start)..place(range.end);
    let attribute = |own: roxmltree::Attribute| Attribute {
        name: own.name().into(),
        value: own.value().into(),
        span: span(own.range_value()),
    };
    Element {
        name: node.tag_name().name().to_owned(),
        attributes: node.attributes().map(attribute).collect(),
        text: node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect(),
        children: node
            .children()
            .filter(|child| child.is_element())
            .map(|child| convert(child, locate, place))
            .collect(),
        location: locate(node.range().start),
        span: span(node.range()),
    }
}
