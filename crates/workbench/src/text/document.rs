//! A scenario's text, changed one value at a time.

use std::ops::Range;

use yarnscope_formats::splice::{indentation, line_end, line_start, spliced};
use yarnscope_formats::yaml::write::{self, Syntax};
use yarnscope_formats::yaml::{self, Content, Map, Node};

use crate::{Result, refuse};

/// Keys, and the numbers of list items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(Vec<String>);

impl Path {
    pub fn to(&self, key: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([key.to_string()]).collect())
    }
}

#[derive(Clone)]
pub struct Document {
    pub text: String,
    pub root: Node,
}

impl Document {
    pub fn parse(text: String) -> Result<Self> {
        match yaml::parse_with_spans(&text) {
            Some(root) => Ok(Self { text, root }),
            None => {
                refuse("This change cannot be made to the way in which the scenario is written. Make it in the text.")
            }
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Node> {
        path.0.iter().try_fold(&self.root, |item, key| item.child(key))
    }

    /// Sets the value at `path`, and adds any maps on the way that are missing.
    pub fn set(&mut self, path: &Path, value: impl Into<Node>) -> Result {
        let (nodes_along, value) = (self.nodes_along(path)?, value.into());
        let found = nodes_along.len() - 1;
        let nest = |from: usize| {
            path.0[from..].iter().rfold(value.clone(), |inner, key| Map::new().with_node(key, inner).node())
        };
        let (range, new) = match (nodes_along[found], path.0.get(found)) {
            (map, Some(key)) if map.is_map() && (!map.entries().is_empty() || found == 0) => {
                self.new_entry(map, key, &nest(found + 1), found == 0)
            }
            _ => self.replacement(&nodes_along, &nest(found)),
        };
        self.splice(range, &new)
    }

    /// Appends to the list at `path`, which is added if it is missing.
    pub fn push(&mut self, path: &Path, value: impl Into<Node>) -> Result {
        let Some(last) = self.get(path).and_then(|list| list.items().last()) else {
            return self.set(path, yaml::list([value]));
        };
        let flow = write::flow(&value.into(), self.syntax());
        let (at, new) = if self.nodes_along(path)?.last().is_some_and(|list| list.spans.is_flow()) {
            (last.spans.value().end, format!("{}{flow}", self.separator(last.spans.value().start)))
        } else {
            let indent = indentation(&self.text, self.dash(last)).unwrap_or_default();
            (line_end(&self.text, last.spans.value().end), format!("\n{indent}- {flow}"))
        };
        self.splice(at..at, &new)
    }

    pub fn remove(&mut self, path: &Path) -> Result {
        let Some((key, parent_path)) = path.0.split_last().filter(|_| self.get(path).is_some()) else { return Ok(()) };
        let nodes_along = self.nodes_along(path)?;
        let Some(parent) = nodes_along.get(parent_path.len()).filter(|_| nodes_along.len() > path.0.len()) else {
            return shared(key);
        };
        let (spans, index, empty): (Vec<Range<usize>>, _, _) = match &parent.content {
            Content::List(items) => {
                let span = |item: &Node| if parent.spans.is_flow() { item.spans.value().start } else { self.dash(item) }..item.spans.value().end;
                (items.iter().map(span).collect(), key.parse().ok(), yaml::empty_list())
            }
            _ => (
                parent
                    .written_entries()
                    .iter()
                    .map(|(_, value)| value.spans.key().start..value.spans.value().end)
                    .collect(),
                parent.written_entries().iter().position(|(own, _)| own == key),
                Map::new().node(),
            ),
        };
        let Some(index) = index.filter(|_| spans.len() > 1) else {
            return self.set(&Path(parent_path.to_vec()), empty);
        };
        let own = &spans[index];
        let range = match (indentation(&self.text, own.start).filter(|_| !parent.spans.is_flow()), spans.get(index + 1))
        {
            (Some(indent), _) => own.start - indent.len()..self.text.len().min(line_end(&self.text, own.end) + 1),
            (None, Some(next)) => own.start..next.start,
            (None, None) => spans[index - 1].end..own.end,
        };
        self.splice(range, "")
    }

    /// The root, and as much of the path as is written.
    fn nodes_along(&self, path: &Path) -> Result<Vec<&Node>> {
        let mut nodes_along = vec![&self.root];
        for key in &path.0 {
            match nodes_along[nodes_along.len() - 1].child(key) {
                Some(item) if item.spans.is_shared() => return shared(key),
                // A scalar that `<<` merges in can be overridden by a key of the map's own.
                Some(item) if item.spans.is_merged() => match item.text() {
                    Some(_) => break,
                    None => return shared(key),
                },
                Some(item) => nodes_along.push(item),
                None => break,
            }
        }
        Ok(nodes_along)
    }

    fn new_entry(&self, map: &Node, key: &str, value: &Node, is_section: bool) -> (Range<usize>, String) {
        let key = write::string(key, self.syntax());
        let (at, new) = match map.written_entries().last() {
            None => (map.spans.value().start + 1, format!("{key}: {}", write::flow(value, self.syntax()))),
            Some((_, last)) if map.spans.is_flow() => (
                last.spans.value().end,
                format!("{}{key}: {}", self.separator(last.spans.key().start), write::flow(value, self.syntax())),
            ),
            Some((_, last)) => {
                let indent = self.column(last.spans.key().start);
                let new = format!("\n{:indent$}{key}:{}", "", write::after_key(value, indent, is_section.into()));
                (line_end(&self.text, last.spans.value().end), new)
            }
        };
        (at..at, new)
    }

    fn replacement(&self, nodes_along: &[&Node], value: &Node) -> (Range<usize>, String) {
        let (old, flow) = (nodes_along[nodes_along.len() - 1], write::flow(value, self.syntax()));
        let parent = nodes_along.iter().nth_back(1);
        if !parent.is_some_and(|parent| parent.is_map()) {
            return (old.spans.value(), flow);
        }
        let whole = old.spans.key().end..old.spans.value().end;
        let is_section = nodes_along.len() == 2 && value.text().is_none();
        if parent.is_some_and(|parent| !parent.spans.is_flow())
            && (is_section || self.text[old.spans.value()].starts_with('|'))
        {
            (whole, write::after_key(value, self.column(old.spans.key().start), is_section.into()))
        } else if old.text().is_some() {
            (old.spans.value(), flow)
        } else {
            (whole, format!(" {flow}"))
        }
    }

    /// What goes between the item at `start` of a flow list or map and a new one.
    fn separator(&self, start: usize) -> String {
        indentation(&self.text, start).map_or(", ".into(), |indent| format!(",\n{indent}"))
    }

    /// Where the dash of an item of a block list is.
    fn dash(&self, item: &Node) -> usize {
        let mut end = item.spans.value().start;
        loop {
            let start = line_start(&self.text, end);
            let line = self.text[start..end].trim_start();
            if line.starts_with('-') || start == 0 {
                return end - line.len();
            }
            end = start - 1;
        }
    }

    fn column(&self, offset: usize) -> usize {
        offset - line_start(&self.text, offset)
    }

    fn syntax(&self) -> Syntax {
        let is_quoted = |(_, value): &(String, Node)| self.text[value.spans.key()].starts_with('"');
        if self.root.spans.is_flow() && self.root.entries().first().is_none_or(is_quoted) {
            Syntax::Json
        } else {
            Syntax::Yaml
        }
    }

    fn splice(&mut self, range: Range<usize>, new: &str) -> Result {
        *self = Self::parse(spliced(&self.text, range, new))?;
        Ok(())
    }
}

fn shared<T>(key: &str) -> Result<T> {
    refuse(format!(
        "`{key}` is written with a YAML anchor or alias, so a change would show elsewhere too. Make it in the text."
    ))
}
