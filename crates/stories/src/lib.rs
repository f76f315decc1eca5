//! Internal to yarnscope: the built-in scenarios.
//!
//! A story is one YAML file. Its title, summary, variants and notes are in that file, and no code
//! knows which story is running.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Story {
    pub id: &'static str,
    pub yaml: &'static str,
}

macro_rules! stories {
    ($($id:literal,)*) => {
        &[$(Story { id: $id, yaml: include_str!(concat!("../yaml/", $id, ".yaml")) }),*]
    };
}

/// In the gallery's order.
pub const ALL: &[Story] = stories!["allocation",];

pub fn find(id: &str) -> Option<&'static Story> {
    ALL.iter().find(|story| story.id == id)
}
