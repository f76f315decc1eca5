//! A scenario's text, changed one value at a time.

use std::ops::Range;

use super::tree::{Item, Kind};
use super::value::{Value, quoted_key};
use super::{indentation, line_end, line_start, spliced};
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
    pub root: Item,
}

impl Document {
    pub fn parse(text: String) -> Result<Self> {
        match Item::parse(&text) {
            Some(root) => Ok(Self { text, root }),
            None => {
                refuse("This change cannot be made to the way in which the scenario is written. Make it in the text.")
            }
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Item> {
        path.0.iter().try_fold(&self.root, |item, key| item.get(key))
    }

    /// Adds the maps on the way that are missing.
    pub fn set(&mut self, path: &Path, value: Value) -> Result {
        let trail = self.trail(path)?;
        let found = trail.len() - 1;
        let nest =
            |from: usize| path.0[from..].iter().rfold(value.clone(), |inner, key| Value::map().with_value(key, inner));
        let (range, new) = match (trail[found], path.0.get(found)) {
            (map @ Item { kind: Kind::Map(entries), .. }, Some(key)) if !entries.is_empty() || found == 0 => {
                self.new_entry(map, key, &nest(found + 1), found == 0)
            }
            _ => self.replacement(&trail, &nest(found)),
        };
        self.splice(range, &new)
    }

    /// Adds the list too, if it is missing.
    pub fn push(&mut self, path: &Path, value: Value) -> Result {
        let Some(last) = self.get(path).and_then(|list| list.items().last()) else {
            return self.set(path, Value::List(vec![value]));
        };
        let flow = value.flow(self.is_json());
        let (at, new) = if self.trail(path)?.last().is_some_and(|list| list.is_flow) {
            (last.span.end, format!("{}{flow}", self.separator(last.span.start)))
        } else {
            let indent = indentation(&self.text, self.dash(last)).unwrap_or_default();
            (line_end(&self.text, last.span.end), format!("\n{indent}- {flow}"))
        };
        self.splice(at..at, &new)
    }

    pub fn remove(&mut self, path: &Path) -> Result {
        let Some((key, parent_path)) = path.0.split_last().filter(|_| self.get(path).is_some()) else { return Ok(()) };
        let trail = self.trail(path)?;
        let Some(parent) = trail.get(parent_path.len()).filter(|_| trail.len() > path.0.len()) else {
            return shared(key);
        };
        let (spans, index, empty): (Vec<Range<usize>>, _, _) = match &parent.kind {
            Kind::List(items) => {
                let span = |item: &Item| if parent.is_flow { item.span.start } else { self.dash(item) }..item.span.end;
                (items.iter().map(span).collect(), key.parse().ok(), Value::List(Vec::new()))
            }
            _ => (
                parent.entries().iter().map(|entry| entry.start..entry.value.span.end).collect(),
                parent.entries().iter().position(|entry| entry.key == *key),
                Value::map(),
            ),
        };
        let Some(index) = index.filter(|_| spans.len() > 1) else {
            return self.set(&Path(parent_path.to_vec()), empty);
        };
        let own = &spans[index];
        let range = match (indentation(&self.text, own.start).filter(|_| !parent.is_flow), spans.get(index + 1)) {
            (Some(indent), _) => own.start - indent.len()..self.text.len().min(line_end(&self.text, own.end) + 1),
            (None, Some(next)) => own.start..next.start,
            (None, None) => spans[index - 1].end..own.end,
        };
        self.splice(range, "")
    }

    /// The root, and as much of the path as is written.
    fn trail(&self, path: &Path) -> Result<Vec<&Item>> {
        let mut trail = vec![&self.root];
        for key in &path.0 {
            let parent = trail[trail.len() - 1];
            let own = parent.entries().iter().find(|entry| entry.key == *key).map(|entry| &entry.value);
            match own.or(parent.get(key)) {
                Some(item) if item.is_shared => return shared(key),
                // A scalar that `<<` merges in can be overridden by a key of the map's own.
                Some(item) if own.is_none() && parent.items().is_empty() => match item.text() {
                    Some(_) => break,
                    None => return shared(key),
                },
                Some(item) => trail.push(item),
                None => break,
            }
        }
        Ok(trail)
    }

    fn new_entry(&self, map: &Item, key: &str, value: &Value, is_section: bool) -> (Range<usize>, String) {
        let key = quoted_key(key, self.is_json());
        let (at, new) = match map.entries().last() {
            None => (map.span.start + 1, format!("{key}: {}", value.flow(self.is_json()))),
            Some(last) if map.is_flow => {
                (last.value.span.end, format!("{}{key}: {}", self.separator(last.start), value.flow(self.is_json())))
            }
            Some(last) => {
                let indent = self.column(last.start);
                let new = format!("\n{:indent$}{key}:{}", "", value.block(indent, is_section.into()));
                (line_end(&self.text, last.value.span.end), new)
            }
        };
        (at..at, new)
    }

    fn replacement(&self, trail: &[&Item], value: &Value) -> (Range<usize>, String) {
        let (old, flow) = (trail[trail.len() - 1], value.flow(self.is_json()));
        let parent = trail.iter().nth_back(1);
        let entry = parent.and_then(|parent| parent.entries().iter().find(|entry| std::ptr::eq(&entry.value, old)));
        let Some(entry) = entry else { return (old.span.clone(), flow) };
        let whole = entry.after_colon..old.span.end;
        let is_section = trail.len() == 2 && !matches!(value, Value::Text(_));
        if parent.is_some_and(|parent| !parent.is_flow) && (is_section || self.text[old.span.clone()].starts_with('|'))
        {
            (whole, value.block(self.column(entry.start), is_section.into()))
        } else if old.text().is_some() {
            (old.span.clone(), flow)
        } else {
            (whole, format!(" {flow}"))
        }
    }

    /// What goes between the item at `start` of a flow list or map and a new one.
    fn separator(&self, start: usize) -> String {
        indentation(&self.text, start).map_or(", ".into(), |indent| format!(",\n{indent}"))
    }

    /// Where the dash of an item of a block list is.
    fn dash(&self, item: &Item) -> usize {
        let mut end = item.span.start;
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

    fn is_json(&self) -> bool {
        self.root.is_flow && self.root.entries().first().is_none_or(|entry| self.text[entry.start..].starts_with('"'))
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
