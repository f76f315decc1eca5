//! XML as a plain tree with positions, for reading and editing.

mod edit;
mod read;

use std::ops::Range;

pub use self::read::{parse, parse_for_editing, root_end, root_name};
use crate::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    pub attributes: Vec<Attribute>,
    /// The element's own text, untrimmed.
    pub text: String,
    pub children: Vec<Element>,
    pub location: Location,
    span: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Box<str>,
    pub value: String,
    span: Range<u32>,
}

// `limits::VALUES` is set for these sizes.
const _: () = assert!(size_of::<Element>() <= 120 && size_of::<Attribute>() <= 48);

impl Element {
    /// Whether this is the nameless root that stands around bare `<property>` elements.
    pub fn is_snippet(&self) -> bool {
        self.name.is_empty()
    }

    /// The bytes of the file from the opening tag to the closing one.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|own| *own.name == *name).map(|own| own.value.as_str())
    }

    /// The last child of this name, as Hadoop reads it.
    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().rfind(|child| child.name == name)
    }

    /// This element and all below it, in the order written.
    pub fn descendants(&self) -> Vec<&Element> {
        [self].into_iter().chain(self.children.iter().flat_map(Element::descendants)).collect()
    }
}

impl Attribute {
    /// The bytes of the file between the value's quotes.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

/// For text and attributes of XML and HTML.
pub fn escape(text: &str) -> String {
    let marks = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    let printable = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
    marks.into_iter().fold(printable, |text, (mark, entity)| text.replace(mark, entity))
}
