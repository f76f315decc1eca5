//! Every variant of every story, and of every file in `tests/scenarios`.

use std::fs;

use yarnscope_formats::{Options, Source};
use yarnscope_import::load;
use yarnscope_player::Run;
use yarnscope_view::{Position, View};

use crate::run_with;

/// Enough to reach every kind of step in a story.
const MAX_FRAMES: u64 = 400;

fn assert_all_hold(scenarios: impl Iterator<Item = (String, String)>) {
    let (mut faults, mut passed) = (Vec::new(), 0);
    for (name, yaml) in scenarios {
        let variants = load(&[Source::new(&*name, &*yaml)], &Options::default()).unwrap().variants;
        let mut expectations = 0;
        for variant in [None].into_iter().chain(variants.into_iter().map(|variant| Some(variant.name))) {
            let label = format!("{name} ({})", variant.as_deref().unwrap_or("base"));
            let mut run = run_with(&yaml, Options { variant, ..Options::default() });
            let tally = run.expectations();
            expectations += tally.passed;
            let failed = tally.failed.iter().map(|failed| format!("line {}: {}", failed.location.line, failed.message));
            faults.extend(failed.chain(flaws(&mut run)).map(|fault| format!("{label}: {fault}")));
        }
        faults.extend((expectations == 0).then(|| format!("{name} expects nothing")));
        passed += expectations;
    }
    assert!(faults.is_empty() && passed > 0, "{}", faults.join("\n"));
}

/// Notes that never show, and steps that say nothing.
fn flaws(run: &mut Run) -> Vec<String> {
    let overview = run.overview();
    let unplaced = run.loaded().notes.iter().filter(|note| overview.notes.iter().all(|placed| placed.id != note.id));
    let mut flaws: Vec<_> = unplaced.map(|note| format!("the note {} never shows", note.id)).collect();
    for number in 0..=overview.progress.steps.min(MAX_FRAMES) {
        let step = run.frame(&Position::Step(number), &View::default()).unwrap().step;
        let text = format!("{} {}", step.headline, step.detail);
        if !step.headline.ends_with('.') || step.headline.starts_with(' ') || text.contains("  ") || text.contains(" .")
        {
            flaws.push(format!("step {number} has a gap: {text}"));
        }
    }
    flaws
}

#[test]
fn stories_hold() {
    assert_all_hold(
        yarnscope_stories::listed()
            .filter(|story| story.id != "large-day")
            .map(|story| (story.id.into(), story.yaml.into())),
    );
}

#[test]
fn scenario_files_hold() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/scenarios")).unwrap();
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "yaml"));
    assert_all_hold(
        paths.map(|path| (path.file_name().unwrap().display().to_string(), fs::read_to_string(path).unwrap())),
    );
}
