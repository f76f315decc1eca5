//! A story with a writer's own words.

use crate::Source;

/// What a writer may give a story without making it another scenario.
const OWN_KEYS: [&str; 9] = ["title", "summary", "until", "notes", "controls", "guess", "challenge", "next", "expect"];

/// The key that starts a section of the top level.
fn key_of(line: &str) -> Option<&str> {
    line.split_once(':').map(|(key, _)| key).filter(|_| !line.starts_with([' ', '\t', '#', '-']))
}

/// The two sources as one, if the first is a story and the second has only keys that replace the story's. Those come
/// first, so that a mistake in them keeps its line.
pub fn amended(sources: &[Source]) -> Option<[Source; 1]> {
    let [story, own] = sources else { return None };
    let (story_text, own_text) = (str::from_utf8(&story.bytes).ok()?, str::from_utf8(&own.bytes).ok()?);
    let keys: Vec<_> = own_text.lines().filter_map(key_of).collect();
    if !story_text.starts_with("version: ") || keys.is_empty() || !keys.iter().all(|key| OWN_KEYS.contains(key)) {
        return None;
    }
    let (mut text, mut is_kept) = (format!("{own_text}\n"), true);
    for line in story_text.split_inclusive('\n') {
        // The story's expectations are about its own length, controls and challenge.
        is_kept = key_of(line).map_or(is_kept, |key| !keys.contains(&key) && key != "expect");
        text.extend(is_kept.then_some(line));
    }
    Some([Source::new(own.name.clone(), text)])
}
