//! Changes to YAML, XML and `name=value` text that leave every other byte alone.
//!
//! Each text has been through `yarnscope_formats` first, which bounds its size, nesting and aliases.

mod allocations;
mod document;
mod properties;
mod tree;
mod value;
mod xml;

use std::ops::Range;

pub use allocations::{AllocationFile, EMPTY_ALLOCATIONS};
pub use document::{Document, Path};
pub use properties::{PropertyFile, property_lines};
pub use tree::{Item, Kind};
pub use value::Value;
pub use xml::{Element, escape};

pub fn spliced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// Before the line break.
fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

/// The white space before `offset`, if nothing else is on the line up to there.
fn indentation(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..offset])
}

/// Takes the lines too, if nothing else is on them.
fn without(text: &str, range: Range<usize>) -> String {
    let end = line_end(text, range.end);
    match indentation(text, range.start).filter(|_| text[range.end..end].trim().is_empty()) {
        Some(indent) => spliced(text, range.start - indent.len()..text.len().min(end + 1), ""),
        None => spliced(text, range, ""),
    }
}

fn line_break(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// `range` without the white space at its ends.
fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = text[range.clone()].trim_end();
    range.start + part.len() - part.trim_start().len()..range.start + part.len()
}
