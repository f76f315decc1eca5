//! Makes a scenario of an operator's files.

use yarnscope_formats::{LoadError, Options, Source};
use yarnscope_import::{is_configuration, load, load_replacing};
use yarnscope_player::Run;
use yarnscope_view::{Failure, File};

use crate::{DRAFT_NAME, Draft, Result, Review, Verdict, check_refresh};

/// The most steps that are simulated to compare finished applications with their reports.
const WORK: u64 = 2_000_000;

pub fn sources(files: &[File]) -> Vec<Source> {
    files.iter().map(|file| Source::from_text(&file.name, file.text.as_str())).collect()
}

/// The text of one scenario that holds all that the story and the files say.
pub fn open(story: Option<&str>, files: &[File]) -> Result<String> {
    let story = story.map(yarnscope_player::story).transpose()?;
    let sources: Vec<Source> = story.into_iter().chain(sources(files)).collect();
    Ok(load(&sources, &Options::default())?.text)
}

/// The draft with what the files say in place of its own. If they include a scenario, nothing of the draft stays.
/// A snapshot gets the files through a refresh at time zero.
pub fn reconfigure(draft: &Draft, files: &[File]) -> Result<String> {
    let mut sources = sources(files);
    if yarnscope_import::check(&sources).has_scenario {
        return open(None, files);
    }
    let running = draft.load()?;
    if running.scenario.is_snapshot()
        && sources.iter().all(is_configuration)
        && let Some(text) = check_refresh(&running, &sources, &[]).apply(draft, &running)?
    {
        return Ok(text);
    }
    sources.insert(0, Source::new(DRAFT_NAME, draft.text.as_str()));
    Ok(load_replacing(&sources, &Options::default())?.text)
}

/// What the draft's ResourceManager would say to these files at a refresh.
pub fn try_refresh(draft: &Draft, files: &[File]) -> Result<Verdict> {
    let refresh = check_refresh(&draft.load()?, &sources(files), &[]);
    let problems = Failure::from(LoadError { diagnostics: refresh.proposal.checked.diagnostics }).problems;
    Ok(Verdict { summary: format!("{}.", refresh.verdict), problems })
}

pub fn review(files: &[File]) -> Review {
    let sources = sources(files);
    let checked = yarnscope_import::check(&sources);
    let mut diagnostics = checked.diagnostics;
    let (mut assumptions, mut figures) = (Vec::new(), Vec::new());
    if let Ok(mut run) =
        yarnscope_import::load(&sources, &Options::default()).map(|loaded| Run::new(loaded, Options::default()))
    {
        // A run warns of some things that the check has called errors.
        let is_new =
            |found: &&yarnscope_formats::Diagnostic| diagnostics.iter().all(|known| known.location != found.location);
        let further: Vec<_> = run.loaded().diagnostics.iter().filter(is_new).cloned().collect();
        diagnostics.extend(further);
        if !run.loaded().reported.is_empty() {
            run.advance(WORK);
        }
        (assumptions, figures) = (run.assumptions(), run.reconcile());
    }
    Review {
        readings: checked.readings.into_iter().map(|reading| (reading.file, reading.description)).collect(),
        problems: Failure::from(LoadError { diagnostics }).problems,
        assumptions,
        figures,
    }
}
