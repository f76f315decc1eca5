//! Serves runs to a page or a command.

use crate::view::{Failure, Reply, Request};

#[derive(Default)]
pub struct Player {}

impl Player {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn handle(&mut self, _request: Request) -> Reply {
        Reply::Failed(Failure { message: "Nothing is loaded.".into(), problems: Vec::new() })
    }
}
