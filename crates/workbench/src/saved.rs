//! Work that is kept in the browser, or in a file.

use serde::{Deserialize, Serialize};
use yarnscope_view::{File, Link};

use crate::Draft;

const VERSION: u32 = 1;
/// Starts the first line of a scenario that was saved in place of a link. The rest of the line is a link's fragment.
const HEADING: &str = "# yarnscope link: ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved {
    pub draft: Draft,
    /// What was opened, for [`export`](crate::export).
    pub files: Vec<File>,
    /// The draft and the files are as the user has them. Otherwise they hold only what may be [shared](crate::share).
    pub is_whole: bool,
    /// A time or a note's id.
    pub at: Option<String>,
}

/// The stored form. Every later release must read it, so it has a type of its own. Unknown fields are ignored.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    scenario: String,
    variant: Option<String>,
    #[serde(default)]
    files: Vec<(String, String)>,
    #[serde(default)]
    reduced: bool,
    at: Option<String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Saved {
    pub fn to_json(&self) -> String {
        let Self { draft: Draft { text: scenario, variant }, files, is_whole, at } = self.clone();
        let files = files.into_iter().map(|file| (file.name, file.text)).collect();
        serde_json::to_string(&Record { version: VERSION, scenario, variant, files, reduced: !is_whole, at })
            .unwrap_or_default()
    }

    /// On an error, the caller should leave the stored text alone.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let damaged = |error| format!("The saved work is damaged: {error}.");
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(format!("The saved work has version {version}, which needs a newer yarnscope."));
        }
        let Record { scenario, variant, files, reduced, at, .. } = serde_json::from_str(text).map_err(damaged)?;
        let files = files.into_iter().map(|(name, text)| File { name, text }).collect();
        Ok(Self { draft: Draft { text: scenario, variant }, files, is_whole: !reduced, at })
    }
}

/// The scenario of a link that has only one file, with all else that the link says in a comment.
pub fn link_to_file(link: &Link) -> String {
    let scenario = link.files.first().map_or("", |file| &file.text);
    format!("{HEADING}{}\n{scenario}", Link { files: Vec::new(), ..link.clone() }.fragment())
}

/// `None` for any other file.
pub fn link_from_file(file: &File) -> Option<Result<Link, String>> {
    let (fragment, scenario) = file.text.strip_prefix(HEADING)?.split_once('\n')?;
    let files = vec![File { name: file.name.clone(), text: scenario.to_owned() }];
    Some(Link::parse(fragment.trim()).map(|link| Link { files, ..link }))
}
