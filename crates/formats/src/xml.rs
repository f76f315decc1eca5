//! XML as a plain tree with positions. No entity is resolved and no include is fetched.

use crate::document::Document;
use crate::report::Report;
use crate::{Location, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The element's own text, untrimmed.
    pub text: String,
    pub children: Vec<Element>,
    pub location: Location,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// The name of the root that [`parse`] puts around bare `<property>` elements.
pub const SNIPPET: &str = "snippet";

pub fn parse(document: &Document, report: &mut Report) -> Option<Element> {
    // A declaration must come first, yet pasted text often starts with blank lines.
    let body = document.text.trim_start();
    let skipped_lines = document.text[..document.text.len() - body.len()].matches('\n').count();
    let locate = |line: usize, column: usize| document.location(skipped_lines + line, column);

    let line_of = |offset: usize| body[..offset].matches('\n').count() + 1;
    let (mut depth, mut elements, mut first) = (0usize, 0, None);
    for (offset, tag) in tags(body) {
        if tag.starts_with("<!ENTITY") {
            let message = "entities are never resolved here: replace each reference with its text";
            report.malformed(&locate(line_of(offset), 0), message);
            return None;
        } else if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.starts_with("<?") {
            first.get_or_insert((offset, tag));
            depth += usize::from(!tag.ends_with("/>"));
        }
        elements += usize::from(!tag.starts_with("</"));
        // XML is held twice while it is read.
        if elements > limits::VALUES / 2 {
            report.malformed(&locate(line_of(offset), 0), format!("the limit is {} elements", limits::VALUES / 2));
            return None;
        }
        if depth > limits::NESTING {
            let message = format!("elements are nested more than {} deep", limits::NESTING);
            report.malformed(&locate(line_of(offset), 0), message);
            return None;
        }
    }
    let text = match first {
        Some((offset, tag)) if tag.starts_with("<property") => {
            format!("{}<{SNIPPET}>{}</{SNIPPET}>", &body[..offset], &body[offset..])
        }
        _ => body.to_owned(),
    };

    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    match roxmltree::Document::parse_with_options(&text, options) {
        Ok(parsed) => {
            let line_starts: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
            Some(convert(parsed.root_element(), &|offset| {
                locate(line_starts.partition_point(|&start| start <= offset) + 1, 0)
            }))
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
            report.malformed(&location, format!("not well-formed XML: {cause}"));
            None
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
fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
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

fn convert(node: roxmltree::Node, locate: &dyn Fn(usize) -> Location) -> Element {
    Element {
        name: node.tag_name().name().to_owned(),
        attributes: node.attributes().map(|attribute| (attribute.name().into(), attribute.value().into())).collect(),
        text: node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect(),
        children: node.children().filter(|child| child.is_element()).map(|child| convert(child, locate)).collect(),
        location: locate(node.range().start),
    }
}
