//! Several documents in one file, as `cat` or one call of `curl` leaves them.

use serde::Deserialize;
use serde::de::IgnoredAny;
use yarnscope_formats::document::Document;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::{Location, limits, xml};

use super::xml_reply;

/// Each XML document by itself, and each run of JSON values.
pub(crate) fn split(document: Document) -> Vec<Document> {
    // In one of Hadoop's own files, a second root is a mistake that keeps the ResourceManager from starting.
    if ConfFile::of_file(&document.start.file).is_some() || first_length(&document.text).is_none() {
        return vec![document];
    }
    let (mut parts, mut rest, mut start) = (Vec::new(), document.text.as_str(), document.start.clone());
    while let Some(length) = first_length(rest) {
        let (part, after) = rest.split_at(length);
        parts.push(Document { text: part.to_owned(), start: start.clone() });
        start.line += part.matches('\n').count() as u32;
        rest = after;
    }
    parts.push(Document { text: rest.to_owned(), start });
    parts
}

/// The length of the first document. `None` unless another document follows.
fn first_length(text: &str) -> Option<usize> {
    let length = match text.trim_start().bytes().next()? {
        b'<' if xml::root_name(text)? != "property" => xml::root_end(text)?,
        b'{' if text.contains('<') => {
            let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
            while !text[values.byte_offset()..].trim_start().starts_with('<') {
                values.next()?.ok()?;
            }
            values.byte_offset()
        }
        _ => return None,
    };
    let rest = text[length..].trim_start();
    let is_root = |name| matches!(name, "configuration" | "allocations") || xml_reply::is_root(name);
    (rest.starts_with('{') || rest.starts_with('<') && xml::root_name(rest).is_some_and(is_root)).then_some(length)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lists {
    apps: Option<Items>,
    nodes: Option<Items>,
}

/// A list whose items are only counted, which takes no memory.
#[derive(Deserialize)]
struct Items {
    #[serde(alias = "node")]
    app: Vec<IgnoredAny>,
}

/// Refuses JSON replies that list too much, before anything is built from them.
pub(super) fn count_first(document: &Document) -> Result<(), (Location, String)> {
    let (mut apps, mut nodes) = (0, 0);
    // No list in a shorter text can be too long.
    if document.text.len() > limits::NODES {
        for lists in serde_json::Deserializer::from_str(&document.text).into_iter::<Lists>().map_while(Result::ok) {
            apps += lists.apps.map_or(0, |items| items.app.len());
            nodes += lists.nodes.map_or(0, |items| items.app.len());
        }
    }
    let message = if apps > limits::LISTED_APPS {
        let advice = "Fetch fewer, as with ?states=RUNNING,ACCEPTED or ?queue=NAME";
        format!("this reply lists {apps} applications, and the limit is {}. {advice}", limits::LISTED_APPS)
    } else if nodes > limits::NODES {
        format!("this reply lists {nodes} nodes, and the limit is {}", limits::NODES)
    } else {
        return Ok(());
    };
    Err((Location::whole(&document.start.file), message))
}
