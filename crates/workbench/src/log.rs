//! What leaves a log that is being played: its facts for a link, and its workload as a scenario to change.

use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::{Options, yaml};
use yarnscope_import::{check, decode, is_configuration, load};
use yarnscope_incident::{Incident, NEEDS_SETTINGS, split_log};
use yarnscope_view::{Failure, File, Millis};

use crate::open_files::sources;
use crate::{DRAFT_NAME, Draft, Result, open, refuse, share};

/// The log's facts, and the settings that scheduling needs. Settings name queues and users, so an anonymous log has none.
pub fn share_log(files: &[File], anonymise: bool) -> Result<Vec<File>> {
    let (name, mut facts, others) = split_log(files)?;
    if anonymise {
        facts.anonymise();
        return Ok(vec![File { name: "A log".into(), text: facts.to_text() }]);
    }
    let is_scenario = |file: &File| check(&sources(std::slice::from_ref(file))).has_scenario;
    let mut settings: Vec<File> = others.iter().filter(|file| is_scenario(file)).cloned().collect();
    if settings.is_empty() {
        settings.extend(
            others
                .iter()
                .zip(sources(&others))
                .filter(|(_, source)| is_configuration(source))
                .map(|(file, _)| file.clone()),
        );
        let empty = File { name: DRAFT_NAME.into(), text: "version: 1\nnodes: []\napps: []\n".into() };
        settings.extend((!settings.is_empty()).then_some(empty));
    }
    let shared = (!settings.is_empty()).then(|| share(&Draft::new(open(None, &settings)?), false)).transpose()?;
    Ok([File { name, text: facts.to_text() }]
        .into_iter()
        .chain(shared.map(|text| File { name: DRAFT_NAME.into(), text }))
        .collect())
}

/// The workload from a moment on, or else from the start, if a replay of it comes near to the log.
pub fn what_if(files: &[File], since: Option<Millis>) -> Result<String> {
    let (name, mut facts, mut files) = split_log(files)?;
    since.into_iter().for_each(|since| facts.start_at(since));
    files.push(File { name: name.clone(), text: facts.to_text() });
    let incident = Incident::open(&files)?;
    if !incident.has_settings() {
        return refuse(NEEDS_SETTINGS);
    }
    let loaded = load(&sources(&files), &Options::default())?;
    let fidelity = incident.fidelity(&loaded.scenario);
    if !fidelity.allows_prediction() {
        return refuse(fidelity.to_string());
    }
    let mut findings = Findings::default();
    let document = Document::decode(&yarnscope_formats::Source::new(DRAFT_NAME, loaded.text), decode, &mut findings);
    let mut root = (document.and_then(|document| yaml::parse(&document, &mut findings))).ok_or_else(|| {
        Failure::new(
            "This workload is too large to edit. Choose a later moment, or use the command's --since and --until.",
        )
    })?;
    let assumptions = [fidelity.to_string()].into_iter().chain(loaded.assumptions);
    root.set("title", yaml::scalar(format!("What if: {name}")));
    root.set("assumptions", yaml::list(assumptions.map(yaml::scalar)));
    root.set("seed", yaml::scalar(fidelity.seed));
    Ok(yaml::write::document(&root))
}
