//! Loads and checks sources of any kind.

use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::properties::Properties;
use yarnscope_formats::hadoop::{Setup, Strictness, Version};
use yarnscope_formats::yaml::Node;
use yarnscope_formats::{Checked, LoadError, Loaded, Options, Severity, Source, scenario};

use crate::compose;
use crate::inputs::{Inputs, context};

/// Reads sources of any kind, in any order, into one scenario.
pub fn load(sources: &[Source], options: &Options) -> Result<Loaded, LoadError> {
    let mut report = Findings::default();
    let inputs = Inputs::gather(yarnscope_formats::amended(sources).as_ref().map_or(sources, |one| one), &mut report);
    load_inputs(inputs, options, report)
}

/// As [`load`], but queues, settings, nodes and applications from the other sources replace the scenario's own.
pub fn load_replacing(sources: &[Source], options: &Options) -> Result<Loaded, LoadError> {
    let mut report = Findings::default();
    let mut inputs = Inputs::gather(sources, &mut report);
    compose::drop_overridden_sections(&mut inputs);
    load_inputs(inputs, options, report)
}

pub(crate) fn load_inputs(mut inputs: Inputs, options: &Options, mut report: Findings) -> Result<Loaded, LoadError> {
    if inputs.facts.log.is_some() {
        compose::drop_overridden_sections(&mut inputs);
    }
    let loaded = scenario_of(&mut inputs, &mut report).and_then(|(root, text)| {
        let (loaded, _) = scenario::read(&root, context(&inputs.files, options), Strictness::Lenient, &mut report)?;
        let loaded = Loaded { app_names: inputs.facts.app_names, ..loaded };
        Some(Loaded { text, readings: inputs.readings, is_workload_made_up: inputs.is_workload_made_up, ..loaded })
    });
    report.into_result(loaded)
}

/// Reports all that Hadoop would refuse or ignore in the sources, and in each variant of a scenario.
pub fn check(sources: &[Source]) -> Checked {
    let mut report = Findings::default();
    let mut inputs = Inputs::gather(sources, &mut report);
    let mut queues = Vec::new();
    let has_scenario = inputs.scenario.is_some();
    let named = inputs.facts.hadoop.as_ref().or(inputs.scenario.as_ref().and_then(|(_, root)| root.get("hadoop")));
    let version = named.and_then(|version| Version::read(version, &mut report)).unwrap_or_default();
    if has_scenario {
        if let Some((root, _)) = scenario_of(&mut inputs, &mut report) {
            queues = scenario::check(&root, context(&inputs.files, &Options::default()), &mut report);
        }
    } else {
        compose::complete_files(&mut inputs);
        if inputs.files.count() > 0 {
            let mut setup = Setup { properties: Properties::stock(), version: version.clone(), ..Setup::default() };
            inputs.files.apply(&mut setup, &mut report);
            queues = setup.resolve(Strictness::AsHadoop, &mut report).queues;
        }
    }
    Checked { queues, diagnostics: report.into_diagnostics(), readings: inputs.readings, version, has_scenario }
}

/// The scenario to read beside `inputs.files`, and the text of one that includes those.
fn scenario_of(inputs: &mut Inputs, report: &mut Findings) -> Option<(Node, String)> {
    if report.has(Severity::Malformed) {
        return None;
    }
    if inputs.readings.len() > 1 || inputs.scenario.is_none() {
        return Some(compose::compose(inputs, report));
    }
    inputs.scenario.take().map(|(document, root)| (root, document.text))
}
