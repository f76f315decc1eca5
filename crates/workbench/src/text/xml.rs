//! XML as a tree that knows where each element starts and ends.

use std::ops::Range;

use super::{indentation, line_break, spliced, trimmed};

#[derive(Debug)]
pub struct Element {
    /// Empty for the root around bare `<property>` elements.
    pub name: String,
    /// Each with its value, and where that is.
    pub attributes: Vec<(String, String, Range<usize>)>,
    /// Its own, untrimmed.
    pub text: String,
    pub children: Vec<Element>,
    pub span: Range<usize>,
    /// Those that stand directly inside.
    comments: Vec<Range<usize>>,
}

impl Element {
    pub fn parse(text: &str) -> Option<Self> {
        let body = text.trim_start_matches('\u{feff}').trim_start();
        let skipped = text.len() - body.len();
        let options = || roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        if let Ok(parsed) = roxmltree::Document::parse_with_options(body, options())
            && !parsed.root_element().has_tag_name("property")
        {
            return Some(convert(parsed.root_element(), &|offset| offset + skipped));
        }
        let start = skipped + if body.starts_with("<?xml") { body.find("?>")? + 2 } else { 0 };
        let wrapped = format!("<s>{}</s>", &text[start..]);
        let parsed = roxmltree::Document::parse(&wrapped).ok().filter(|_| body.starts_with('<'))?;
        let root = convert(parsed.root_element(), &|offset| (offset + start).saturating_sub("<s>".len()));
        Some(Self { name: String::new(), span: 0..text.len(), ..root })
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, ..)| key == name).map(|(_, value, _)| value.as_str())
    }

    /// The last of this name, as Hadoop reads it.
    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().rfind(|child| child.name == name)
    }

    /// This element and all below it, in the order written.
    pub fn descendants(&self) -> Vec<&Element> {
        [self].into_iter().chain(self.children.iter().flat_map(Element::descendants)).collect()
    }

    /// Between the tags. `None` for `<name/>`.
    pub fn inside(&self, file: &str) -> Option<Range<usize>> {
        // An attribute may hold a `>`.
        let from = self.attributes.last().map_or(self.span.start, |(.., value)| value.end);
        let rest = &file[from..self.span.end];
        Some(from + rest.find('>')? + 1..from + rest.rfind("</").filter(|_| !rest.ends_with("/>"))?)
    }

    /// The file with this element's text replaced.
    pub(super) fn with_text(&self, file: &str, text: &str) -> String {
        let Some(inside) = self.inside(file) else { return self.opened(file, &escape(text)) };
        let ends = self.comments.iter().map(|comment| comment.start).chain([inside.end]);
        let starts = [inside.start].into_iter().chain(self.comments.iter().map(|comment| comment.end));
        let mut stretches =
            starts.zip(ends).map(|(start, end)| trimmed(file, start..end)).filter(|part| !part.is_empty());
        let range = match (stretches.next(), stretches.next()) {
            (Some(only), None) => only,
            _ => inside,
        };
        spliced(file, range, &escape(text))
    }

    /// The file with these lines as this element's last child, laid out like the others.
    pub(super) fn with_child(&self, file: &str, lines: &[String]) -> String {
        let newline = line_break(file);
        let one_line = || lines.iter().map(|line| line.trim()).collect::<String>();
        let sibling = self.children.last().and_then(|last| indentation(file, last.span.start));
        let laid_out = |indent: &str| lines.iter().map(|line| format!("{indent}{line}{newline}")).collect::<String>();
        if self.name.is_empty() {
            let gap = if file.ends_with('\n') { "" } else { newline };
            return format!("{file}{gap}{}", laid_out(sibling.unwrap_or_default()));
        }
        let Some(inside) = self.inside(file) else { return self.opened(file, &one_line()) };
        match indentation(file, inside.end) {
            Some(own) => {
                let at = inside.end - own.len();
                spliced(file, at..at, &laid_out(sibling.unwrap_or(&format!("{own}  "))))
            }
            None => spliced(file, inside.end..inside.end, &one_line()),
        }
    }

    fn opened(&self, file: &str, content: &str) -> String {
        spliced(file, self.span.end - "/>".len()..self.span.end, &format!(">{content}</{}>", self.name))
    }
}

fn convert(node: roxmltree::Node, place: &dyn Fn(usize) -> usize) -> Element {
    let span = |range: Range<usize>| place(range.start)..place(range.end);
    Element {
        name: node.tag_name().name().to_owned(),
        attributes: node
            .attributes()
            .map(|own| (own.name().into(), own.value().into(), span(own.range_value())))
            .collect(),
        text: node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect(),
        children: node.children().filter(|child| child.is_element()).map(|child| convert(child, place)).collect(),
        span: span(node.range()),
        comments: node.children().filter(|child| child.is_comment()).map(|child| span(child.range())).collect(),
    }
}

/// For text and attributes of XML and HTML.
pub fn escape(text: &str) -> String {
    let marks = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    let printable = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}");
    marks.into_iter().fold(printable, |text, (mark, entity)| text.replace(mark, entity))
}
