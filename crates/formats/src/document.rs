//! Text that knows where it came from.

use std::borrow::Cow;

use crate::findings::Findings;
use crate::{Location, Source, limits};

impl Source {
    /// For text that is decoded already, whatever encoding it declares.
    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if !text.is_ascii() && text.trim_start().starts_with("<?xml") {
            // A byte-order mark outranks a declaration.
            text.insert(0, '\u{feff}');
        }
        Self::new(name, text)
    }
}

/// A whole file, or a file written inside a scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// Lines end in `\n` alone.
    pub text: String,
    /// Where the text begins. Every line is indented to this column.
    pub start: Location,
}

impl Document {
    pub fn decode(source: &Source, to_text: fn(&[u8]) -> Cow<str>, report: &mut Findings) -> Option<Self> {
        let file = Location::whole(&source.name);
        if source.bytes.len() > limits::FILE_BYTES {
            report.malformed(&file, format!("the file is larger than the limit of {} MB", limits::FILE_BYTES >> 20));
            return None;
        }
        let text = to_text(&source.bytes);
        if text.contains('\0') {
            report.malformed(&file, "this is not text: unpack it if it is an archive, or save it as UTF-8");
            return None;
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let text = without_fence(&text).unwrap_or(text);
        Some(Self { text, start: Location { line: 1, column: 1, ..file } })
    }

    /// Reports a document that is empty.
    pub fn has_text(&self, report: &mut Findings) -> bool {
        let is_empty = self.text.trim_start().is_empty();
        if is_empty {
            report.malformed(&Location::whole(&self.start.file), "the file is empty");
        }
        !is_empty
    }

    pub fn is_xml(&self) -> bool {
        self.text.trim_start().starts_with('<')
    }
}

/// Text copied from a chat or a ticket comes inside a Markdown fence. Line numbers stay as they are.
fn without_fence(text: &str) -> Option<String> {
    let (before, fenced) = text.split_once("```").filter(|(before, _)| before.trim().is_empty())?;
    let body = fenced.trim_end().strip_suffix("```")?;
    Some([before, &body[body.find('\n')?..]].concat())
}
