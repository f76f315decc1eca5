//! Loads a scenario that stands alone.

use crate::document::Document;
use crate::findings::Findings;
use crate::hadoop::Strictness;
use crate::hadoop::files::Files;
use crate::scenario::{self, Context};
use crate::{LoadError, Loaded, Location, Options, Reading, Source, amended, yaml};

/// Reads one scenario in UTF-8, with Hadoop's XML files inside it.
pub fn load(sources: &[Source], options: &Options) -> Result<Loaded, LoadError> {
    let mut report = Findings::default();
    let loaded = read(amended(sources).as_ref().map_or(sources, |one| one), options, &mut report);
    report.into_result(loaded)
}

fn read(sources: &[Source], options: &Options, report: &mut Findings) -> Option<Loaded> {
    const SCENARIOS_ONLY: &str =
        "this build runs scenarios only: put the file under `files`, beside `nodes` and `apps`";
    let [source] = sources else {
        report.malformed(
            &Location::default(),
            if sources.is_empty() { "there is nothing to read" } else { SCENARIOS_ONLY },
        );
        return None;
    };
    let document =
        Document::decode(source, String::from_utf8_lossy, report).filter(|document| document.has_text(report))?;
    if document.is_xml() {
        report.malformed(&Location::default(), SCENARIOS_ONLY);
        return None;
    }
    let root = yaml::parse(&document, report)?;
    let context = Context { beside: &Files::default(), options, read_file: Files::add_inline };
    let (loaded, _) = scenario::read(&root, context, Strictness::Lenient, report)?;
    let readings = vec![Reading { file: source.name.clone(), description: "scenario".into() }];
    Some(Loaded { text: document.text, readings, ..loaded })
}
