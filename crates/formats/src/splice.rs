//! Changes to a text that leave every other byte alone.

use std::ops::Range;

pub fn spliced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The offset of the next line break, or of the text's end.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

/// The white space before `offset`, if nothing else is on the line up to there.
pub fn indentation(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..offset])
}

/// The text without `range`, and without its lines if nothing else is on them.
pub fn without(text: &str, range: Range<usize>) -> String {
    let end = line_end(text, range.end);
    match indentation(text, range.start).filter(|_| text[range.end..end].trim().is_empty()) {
        Some(indent) => spliced(text, range.start - indent.len()..text.len().min(end + 1), ""),
        None => spliced(text, range, ""),
    }
}

pub fn line_break(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// `range` without the white space at its ends.
pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = text[range.clone()].trim_end();
    range.start + part.len() - part.trim_start().len()..range.start + part.len()
}
