//! Hadoop's properties in XML, or as `name=value` lines.

use std::ops::Range;

use yarnscope_formats::splice::{line_break, spliced, trimmed, without};
use yarnscope_formats::xml::{self, Element, escape};

pub struct PropertyFile<'a> {
    text: &'a str,
    /// `None` for lines.
    root: Option<Element>,
}

/// A line's property, and where the line and the value are.
struct Line {
    name: String,
    span: Range<usize>,
    value: Range<usize>,
}

impl<'a> PropertyFile<'a> {
    /// `None` for any other kind of file.
    pub fn parse(text: &'a str) -> Option<Self> {
        let file = Self { text, root: xml::parse_for_editing(text) };
        let is_one = match &file.root {
            Some(root) => root.name == "configuration" || root.is_snippet(),
            None => {
                let is_json = text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']);
                !is_json && !is_scenario(text) && file.names().iter().any(|name| name.starts_with("yarn."))
            }
        };
        is_one.then_some(file)
    }

    pub fn names(&self) -> Vec<String> {
        match self.root {
            Some(_) => self.elements().into_iter().map(|(name, _)| name.to_owned()).collect(),
            None => self.lines().map(|line| line.name).collect(),
        }
    }

    /// Changes the value that Hadoop reads: the first that is final, or else the last. `None` removes every one.
    pub fn with(&self, name: &str, value: Option<&str>) -> String {
        let Some(value) = value else { return self.retaining(|other| other != name) };
        let Some(root) = &self.root else { return self.with_line(name, value) };
        let own: Vec<_> = self.elements().into_iter().filter(|(own, _)| *own == name).map(|(_, own)| own).collect();
        let Some(property) = own.iter().find(|property| part(property, "final") == Some("true")).or(own.last()) else {
            return root.with_child(self.text, &property_lines(name, value));
        };
        match (property.child("value"), property.attributes.iter().find(|own| &*own.name == "value")) {
            (Some(element), _) => element.with_text(self.text, value),
            (None, Some(attribute)) => spliced(self.text, attribute.span(), &escape(value)),
            (None, None) => property.with_child(self.text, &[format!("<value>{}</value>", escape(value))]),
        }
    }

    fn retaining(&self, keep: impl Fn(&str) -> bool) -> String {
        let spans: Vec<Range<usize>> = match self.root {
            Some(_) => self.elements().into_iter().filter(|(name, _)| !keep(name)).map(|(_, own)| own.span()).collect(),
            None => self.lines().filter(|line| !keep(&line.name)).map(|line| line.span).collect(),
        };
        spans.into_iter().rfold(self.text.to_owned(), |text, span| without(&text, span))
    }

    /// A file of the same meaning with nothing but the properties for which `change` gives a name and a value.
    pub fn rewritten(&self, mut change: impl FnMut(&str, &str) -> Option<(String, String)>) -> String {
        let Some(root) = &self.root else {
            let kept = self.lines().filter_map(|line| change(&line.name, &self.text[line.value]));
            return kept.map(|(name, value)| format!("{name}={value}\n")).collect();
        };
        let mut properties = String::new();
        for (name, property) in self.elements() {
            if let Some((name, value)) = change(name, part(property, "value").unwrap_or_default()) {
                let is_final = if part(property, "final") == Some("true") { "<final>true</final>" } else { "" };
                let (name, value) = (escape(&name), escape(&value));
                properties += &format!("<property><name>{name}</name><value>{value}</value>{is_final}</property>\n");
            }
        }
        let is_snippet = root.is_snippet() && !properties.is_empty();
        if is_snippet { properties } else { format!("<configuration>\n{properties}</configuration>\n") }
    }

    fn elements(&self) -> Vec<(&str, &Element)> {
        let properties = self.root.iter().flat_map(Element::descendants).filter(|element| element.name == "property");
        properties.filter_map(|property| Some((part(property, "name")?.trim(), property))).collect()
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = Line> + '_ {
        self.text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter_map(|line| {
                let start = line.as_ptr().addr() - self.text.as_ptr().addr();
                let span = trimmed(self.text, start..start + line.len());
                let (name, value) = yarnscope_import::name_and_value(line.trim_start())?;
                let value_start = value.as_ptr().addr() - self.text.as_ptr().addr();
                let span = span.start..span.end.max(value_start + value.len());
                Some(Line { name, span, value: value_start..value_start + value.len() })
            })
            .filter(|line| !self.text[line.span.clone()].starts_with(['#', '!']))
    }

    fn with_line(&self, name: &str, value: &str) -> String {
        if let Some(line) = self.lines().rfind(|line| line.name == name) {
            return spliced(self.text, line.value, value);
        }
        // In an environment file, a name says which of Hadoop's files it is for, and how.
        let family = |name: &str| name.starts_with(crate::setting::CAPACITY);
        let like = self.lines().rfind(|line| family(&line.name) == family(name));
        let written = like.map(|line| (&self.text[line.span.start..line.value.start], line.name));
        let key = match written {
            Some((start, _)) if let Some((file, _)) = start.split_once("_CONF_") => {
                format!("{file}_CONF_{}", name.replace('_', "__").replace('-', "___").replace('.', "_"))
            }
            Some((start, other)) => format!("{}{name}", start.split(&other).next().unwrap_or_default()),
            None => name.to_owned(),
        };
        let newline = line_break(self.text);
        let gap = if self.text.ends_with('\n') { "" } else { newline };
        format!("{}{gap}{key}={value}{newline}", self.text)
    }
}

fn is_scenario(text: &str) -> bool {
    let is_key = |key| yarnscope_formats::schema::SCENARIO.key(key).is_some();
    text.lines().any(|line| line.split_once(':').is_some_and(|(key, _)| is_key(key)))
}

/// Hadoop takes an attribute in place of an element.
fn part<'a>(property: &'a Element, name: &str) -> Option<&'a str> {
    property.child(name).map(|child| child.text.as_str()).or(property.attribute(name))
}

pub fn property_lines(name: &str, value: &str) -> [String; 4] {
    let (name, value) = (format!("  <name>{}</name>", escape(name)), format!("  <value>{}</value>", escape(value)));
    ["<property>".into(), name, value, "</property>".into()]
}
