//! What may leave the reader's browser in a link or a snippet.

use yarnscope_explain::Link;
use yarnscope_explain::view::{Failure, File};
use yarnscope_workbench::{Draft, open, share};

pub const WHAT_IS_SHARED: &str =
    "It holds your queues, nodes and applications. Properties that do not bear on scheduling are left out.";

/// The same moment, with the reader's files made into one scenario that has no hosts or keytab paths from them.
pub fn shareable(link: &Link) -> Result<Link, Failure> {
    if link.files.is_empty() {
        return Ok(link.clone());
    }
    let draft = Draft { text: open(link.story.as_deref(), &link.files)?, variant: link.variant.clone() };
    let file = File { name: "scenario.yaml".to_owned(), text: share(&draft, false)? };
    Ok(Link { story: None, files: vec![file], ..link.clone() })
}
