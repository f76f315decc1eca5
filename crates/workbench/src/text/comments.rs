//! Takes the comments out of YAML.

use std::ops::Range;

use yarnscope_formats::splice::line_end;
use yarnscope_formats::yaml::{Content, Node};

/// `text`, which `root` was read from, without its comments and the lines that held nothing else.
pub fn without_comments(root: &Node, text: &str) -> String {
    let mut scalars = Vec::new();
    scalar_spans(root, text, &mut scalars);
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
fn scalar_spans(node: &Node, text: &str, found: &mut Vec<Range<usize>>) {
    let span = node.spans.value();
    let written = &text[span.clone()];
    match &node.content {
        _ if node.spans.is_shared() && written.starts_with('*') => found.push(span),
        Content::List(items) => items.iter().for_each(|item| scalar_spans(item, text, found)),
        Content::Map(_) => {
            for (_, value) in node.written_entries() {
                found.push(value.spans.key());
                scalar_spans(value, text, found);
            }
        }
        // The first line of a block may end in a comment.
        _ if written.starts_with(['|', '>']) => {
            found.push(line_end(text, span.start).min(span.end)..span.end);
        }
        _ => found.push(span),
    }
}
