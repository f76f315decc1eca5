//! The ways in.

use crate::hadoop::properties::Properties;
use crate::hadoop::{Setup, Strictness};
use crate::inputs::Inputs;
use crate::report::Report;
use crate::tree::Node;
use crate::{Checked, LoadError, Loaded, Options, Severity, Source, scenario};

/// Reads sources of any kind, in any order, into one scenario.
pub fn load(sources: &[Source], options: &Options) -> Result<Loaded, LoadError> {
    let mut report = Report::default();
    let inputs = Inputs::gather(sources, &mut report);
    load_inputs(inputs, options, report)
}

/// As [`load`], but what the other sources say replaces what the scenario says of the same things.
#[cfg(feature = "import")]
pub fn load_replacing(sources: &[Source], options: &Options) -> Result<Loaded, LoadError> {
    let mut report = Report::default();
    let mut inputs = Inputs::gather(sources, &mut report);
    crate::import::make_way(&mut inputs);
    load_inputs(inputs, options, report)
}

fn load_inputs(mut inputs: Inputs, options: &Options, mut report: Report) -> Result<Loaded, LoadError> {
    let loaded = compose(&mut inputs, &mut report).and_then(|(root, text)| {
        let (loaded, _) = scenario::read(&root, &inputs.files, options, Strictness::Forgiving, &mut report)?;
        #[cfg(feature = "import")]
        let loaded = Loaded { app_names: inputs.facts.app_names, ..loaded };
        Some(Loaded { text, readings: inputs.readings, is_workload_made_up: inputs.is_workload_made_up, ..loaded })
    });
    match loaded.filter(|_| !report.has_errors()) {
        Some(loaded) => Ok(Loaded { diagnostics: report.into_diagnostics(), ..loaded }),
        None => Err(LoadError { diagnostics: report.into_diagnostics() }),
    }
}

/// Reports all that Hadoop would refuse or ignore in the sources, and in each variant of a scenario.
pub fn check(sources: &[Source]) -> Checked {
    let mut report = Report::default();
    let mut inputs = Inputs::gather(sources, &mut report);
    let mut queues = Vec::new();
    let has_scenario = inputs.scenario.is_some();
    if has_scenario {
        if let Some((root, _)) = compose(&mut inputs, &mut report) {
            let variants = root.entries_of("variants").iter().map(|(name, _)| Some(name.clone()));
            for variant in variants.chain([None]) {
                let (options, mut findings) = (Options { variant, ..Options::default() }, Report::default());
                let read = scenario::read(&root, &inputs.files, &options, Strictness::AsHadoop, &mut findings);
                queues = read.map(|(_, queues)| queues).unwrap_or_default();
                report.extend(findings);
            }
        }
    } else {
        #[cfg(feature = "import")]
        crate::import::complete_files(&mut inputs);
        if inputs.files.count() > 0 {
            let mut setup = Setup { properties: Properties::stock(), ..Setup::default() };
            inputs.files.apply(&mut setup, &mut report);
            queues = setup.resolve(Strictness::AsHadoop, &mut report).queues;
        }
    }
    Checked { queues, diagnostics: report.into_diagnostics(), readings: inputs.readings, has_scenario }
}

/// The scenario to read beside `inputs.files`, and the text of one that includes those.
fn compose(inputs: &mut Inputs, report: &mut Report) -> Option<(Node, String)> {
    if report.has(Severity::Malformed) {
        return None;
    }
    #[cfg(feature = "import")]
    if inputs.readings.len() > 1 || inputs.scenario.is_none() {
        return Some(crate::import::compose(inputs, report));
    }
    if inputs.scenario.is_none() {
        let message = "this build runs scenarios only: put the file under `files`, beside `nodes` and `apps`";
        report.malformed(&crate::Location::default(), message);
    }
    inputs.scenario.take().map(|(document, root)| (root, document.text))
}
