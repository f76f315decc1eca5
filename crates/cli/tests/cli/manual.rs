//! Runs every fenced `yarnscope` block of the manual, so that its `expect` lines hold.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Outcome, yarnscope};

fn manual() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/src")
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(manual()).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md"))
}

/// Each block, with the line on which it starts.
fn fences(page: &str) -> Vec<(usize, String)> {
    let starts = page.lines().enumerate().filter(|(_, line)| line.trim() == "```yarnscope");
    let body = |start| page.lines().skip(start + 1).take_while(|line| line.trim() != "```").collect::<Vec<_>>();
    starts.map(|(start, _)| (start + 1, body(start).join("\n"))).collect()
}

fn option<'a>(fence: &'a str, name: &str) -> Option<&'a str> {
    fence.lines().find_map(|line| Some(line.strip_prefix("#| ")?.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn run(fence: &str, variant: Option<&str>) -> Outcome {
    let input = option(fence, "story").map_or("-".to_owned(), |story| format!("--story {story}"));
    let variant = variant.map(|name| format!(" --variant {}", name.trim())).unwrap_or_default();
    yarnscope(&format!("run --json {input}{variant}"), fence)
}

#[test]
fn the_manuals_examples_meet_their_expectations() {
    let mut examples = 0;
    for page in pages() {
        for (line, fence) in fences(&fs::read_to_string(&page).unwrap()) {
            let place = format!("{}:{line}", page.display());
            assert!(option(&fence, "story").is_some() || fence.contains("expect:"), "{place} has no `expect`");
            let shown = option(&fence, "compare").or(option(&fence, "variant"));
            for variant in shown.map_or(vec![None], |names| names.split(',').map(Some).collect()) {
                let outcome = run(&fence, variant);
                assert_eq!(outcome.status, Some(0), "{place}: {}", outcome.err);
            }
            examples += 1;
        }
    }
    assert!(examples > 0, "no example was found");
}

#[test]
fn every_page_is_in_the_contents() {
    let contents = fs::read_to_string(manual().join("SUMMARY.md")).unwrap();
    for page in pages().filter(|page| !page.ends_with("SUMMARY.md")) {
        let name = page.file_name().unwrap().display();
        assert!(contents.contains(&format!("({name})")), "mdBook leaves {name} out: add it to docs/src/SUMMARY.md");
    }
}
