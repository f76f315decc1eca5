//! Everything that the sources hold, sorted by kind.

use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::hadoop::files::{Files, NOT_CONFIGURATION};
use yarnscope_formats::scenario::Context;
use yarnscope_formats::yaml::Node;
use yarnscope_formats::{Location, Options, Reading, Source, yaml};

use crate::recognise::recognise;
use crate::{Facts, decode, documents, folder, unread_files};

#[derive(Default)]
pub(crate) struct Inputs {
    pub scenario: Option<(Document, Node)>,
    pub files: Files,
    pub facts: Facts,
    pub readings: Vec<Reading>,
    pub is_workload_made_up: bool,
}

impl Inputs {
    pub fn gather(sources: &[Source], report: &mut Findings) -> Self {
        let mut inputs = Self::default();
        if sources.is_empty() {
            report.malformed(&Location::default(), "there is nothing to read: give a scenario or Hadoop's files");
        }
        for source in folder::without_unrelated(sources, report) {
            let Some(document) = Document::decode(source, decode, report) else { continue };
            let descriptions: Vec<String> = documents::split(document)
                .into_iter()
                .filter_map(|part| inputs.add(part, ConfFile::of_file(&source.name), report))
                .collect();
            if !descriptions.is_empty() {
                inputs.readings.push(Reading { file: source.name.clone(), description: descriptions.join("; ") });
            }
        }
        unread_files::drop_unread_files(&mut inputs, report);
        inputs
    }

    /// Gives a description of what was read, or reports why nothing was.
    fn add(&mut self, document: Document, conf_file: Option<ConfFile>, report: &mut Findings) -> Option<String> {
        if !document.has_text(report) {
            return None;
        }
        if let Some(outcome) = recognise(&document, self, report) {
            return outcome.map_err(|(location, message)| report.malformed(&location, message)).ok();
        }
        if document.is_xml() {
            return self.files.add_xml(document, conf_file, report);
        }
        let root = yaml::parse(&document, report)?;
        if self.scenario.is_some() {
            report.malformed(&Location::whole(&document.start.file), "this is a second scenario: give one at a time");
            return None;
        }
        self.scenario = Some((document, root));
        Some("scenario".into())
    }
}

/// Lets a scenario's `files` hold configuration in any form that a source may have.
pub(crate) fn context<'a>(beside: &'a Files, options: &'a Options) -> Context<'a> {
    Context { beside, options, read_file }
}

fn read_file(files: &mut Files, document: Document, conf_file: Option<ConfFile>, report: &mut Findings) {
    let (start, before) = (document.start.clone(), files.count());
    let mut inputs = Inputs { files: std::mem::take(files), ..Inputs::default() };
    if inputs.add(document, conf_file, report).is_some() && inputs.files.count() == before {
        report.malformed(&start, NOT_CONFIGURATION);
    }
    *files = inputs.files;
}
