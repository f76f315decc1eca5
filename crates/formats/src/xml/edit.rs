//! Changes to an XML file that leave every other byte alone.

use std::ops::Range;

use super::read::tags;
use super::{Element, escape};
use crate::splice::{indentation, line_break, spliced, trimmed};

impl Element {
    /// What lies between the tags. `None` for `<name/>`.
    pub fn inside(&self, file: &str) -> Option<Range<usize>> {
        // An attribute may hold a `>`.
        let from = self.attributes.last().map_or(self.span().start, |last| last.span().end);
        let rest = &file[from..self.span().end];
        Some(from + rest.find('>')? + 1..from + rest.rfind("</").filter(|_| !rest.ends_with("/>"))?)
    }

    /// The file with this element's text replaced.
    pub fn with_text(&self, file: &str, text: &str) -> String {
        let Some(inside) = self.inside(file) else { return self.opened(file, &escape(text)) };
        let comments = tags(&file[inside.clone()]).filter(|(_, tag)| tag.starts_with("<!--"));
        let comments: Vec<_> =
            comments.map(|(offset, tag)| inside.start + offset..inside.start + offset + tag.len()).collect();
        let ends = comments.iter().map(|comment| comment.start).chain([inside.end]);
        let starts = [inside.start].into_iter().chain(comments.iter().map(|comment| comment.end));
        let mut stretches =
            starts.zip(ends).map(|(start, end)| trimmed(file, start..end)).filter(|part| !part.is_empty());
        let range = match (stretches.next(), stretches.next()) {
            (Some(only), None) => only,
            _ => inside,
        };
        spliced(file, range, &escape(text))
    }

    /// The file with these lines as this element's last child, laid out like the others.
    pub fn with_child(&self, file: &str, lines: &[String]) -> String {
        let newline = line_break(file);
        let one_line = || lines.iter().map(|line| line.trim()).collect::<String>();
        let sibling = self.children.last().and_then(|last| indentation(file, last.span().start));
        let laid_out = |indent: &str| lines.iter().map(|line| format!("{indent}{line}{newline}")).collect::<String>();
        if self.is_snippet() {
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
        spliced(file, self.span().end - "/>".len()..self.span().end, &format!(">{content}</{}>", self.name))
    }
}
