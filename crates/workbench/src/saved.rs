//! Work that is kept in the browser.

use serde::{Deserialize, Serialize};
use yarnscope_explain::view::File;

use crate::Draft;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved {
    pub draft: Draft,
    /// As they were opened, for [`export`](crate::export).
    pub files: Vec<File>,
    /// A time or a note's id.
    pub at: Option<String>,
}

/// Every later release must read this, so it has a type of its own. Unknown fields are ignored.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    scenario: String,
    variant: Option<String>,
    #[serde(default)]
    files: Vec<(String, String)>,
    at: Option<String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Saved {
    pub fn to_json(&self) -> String {
        let Self { draft: Draft { text: scenario, variant }, files, at } = self.clone();
        let files = files.into_iter().map(|file| (file.name, file.text)).collect();
        serde_json::to_string(&Record { version: VERSION, scenario, variant, files, at }).unwrap_or_default()
    }

    /// On an error, the caller should leave the stored text alone.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let damaged = |error| format!("The saved work is damaged: {error}.");
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(format!("The saved work has version {version}, which needs a newer yarnscope."));
        }
        let Record { scenario, variant, files, at, .. } = serde_json::from_str(text).map_err(damaged)?;
        let files = files.into_iter().map(|(name, text)| File { name, text }).collect();
        Ok(Self { draft: Draft { text: scenario, variant }, files, at })
    }
}
