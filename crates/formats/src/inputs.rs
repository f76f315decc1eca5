//! Recognises each source by its content.

use crate::document::Document;
use crate::hadoop::properties::PropertyFile;
use crate::hadoop::{AllocationFile, Setup};
use crate::report::{Report, counted, quote};
use crate::tree::Node;
use crate::xml::{self, Element};
use crate::{Location, Reading, Source, settings, yaml};

/// Hadoop's configuration files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    pub properties: Vec<PropertyFile>,
    pub allocations: Option<AllocationFile>,
}

impl Files {
    pub fn apply(&self, setup: &mut Setup, report: &mut Report) {
        setup.properties.apply(&self.properties, report);
        if self.allocations.is_some() {
            setup.allocations.clone_from(&self.allocations);
        }
    }

    /// A file inside a scenario.
    pub fn add_inline(&mut self, document: Document, report: &mut Report) {
        let (start, mut inputs) = (document.start.clone(), Inputs { files: std::mem::take(self), ..Inputs::default() });
        let before = inputs.files.count();
        if inputs.add(document, report).is_some() && inputs.files.count() == before {
            report.malformed(&start, "`files` takes Hadoop's configuration files only");
        }
        *self = inputs.files;
    }

    pub fn count(&self) -> usize {
        self.properties.len() + usize::from(self.allocations.is_some())
    }

    /// Gives a description of the file.
    pub fn add_properties(&mut self, form: &str, file: PropertyFile) -> String {
        let relevant = file.properties.iter().filter(|property| settings::bears_on_scheduling(&property.name)).count();
        let description =
            format!("{form}: {}, {relevant} about scheduling", counted(file.properties.len(), "property"));
        self.properties.push(file);
        description
    }

    fn add_xml(&mut self, document: Document, report: &mut Report) -> Option<String> {
        let root = xml::parse(&document, report)?;
        let problem = match root.name.as_str() {
            "configuration" => return Some(self.add_properties("Hadoop configuration", PropertyFile::from_xml(&root, report))),
            xml::SNIPPET => return Some(self.add_properties("<property> snippet", PropertyFile::from_xml(&root, report))),
            "allocations" if is_spark_pool_file(&root) => "this seems to be Spark's pool file, which shares out one application's \
                executors and which YARN never reads. Bring the ResourceManager's fair-scheduler.xml or capacity-scheduler.xml"
                .to_owned(),
            "allocations" if self.allocations.is_some() => "this is a second FairScheduler allocation file: give one at a time".to_owned(),
            "allocations" => {
                self.allocations = Some(AllocationFile { document, root });
                return Some("FairScheduler allocation file".into());
            }
            "scheduler" | "nodes" | "apps" | "app" => {
                "this seems to be a REST reply in XML. Fetch it again with `curl -H 'Accept: application/json'`".to_owned()
            }
            other => format!("this XML starts with {}, where Hadoop's files have <configuration> or <allocations>", quote(other)),
        };
        report.malformed(&root.location, problem);
        None
    }
}

fn is_spark_pool_file(root: &Element) -> bool {
    let mut settings = root.children.iter().flat_map(|pool| &pool.children).map(|setting| setting.name.as_str());
    !root.children.is_empty()
        && root.children.iter().all(|pool| pool.name == "pool")
        && settings.clone().any(|name| name == "minShare")
        && settings.all(|name| matches!(name, "minShare" | "weight" | "schedulingMode"))
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub scenario: Option<(Document, Node)>,
    pub files: Files,
    #[cfg(feature = "import")]
    pub facts: crate::import::Facts,
    pub readings: Vec<Reading>,
    pub is_workload_made_up: bool,
}

impl Inputs {
    pub fn gather(sources: &[Source], report: &mut Report) -> Self {
        let mut inputs = Self::default();
        if sources.is_empty() {
            report.malformed(&Location::default(), "there is nothing to read: give a scenario or Hadoop's files");
        }
        for source in sources {
            if let Some(description) =
                Document::decode(source, report).and_then(|document| inputs.add(document, report))
            {
                inputs.readings.push(Reading { file: source.name.clone(), description });
            }
        }
        inputs
    }

    /// Gives a description of what was read, or reports why nothing was.
    fn add(&mut self, document: Document, report: &mut Report) -> Option<String> {
        let whole = Location::whole(&document.start.file);
        let text = document.text.trim_start();
        if text.is_empty() {
            report.malformed(&whole, "the file is empty");
            return None;
        }
        let is_xml = text.starts_with('<');
        #[cfg(feature = "import")]
        if !has_scenario_key(text)
            && let Some(outcome) = crate::import::recognise(&document, self, report)
        {
            return outcome.map_err(|(location, message)| report.malformed(&location, message)).ok();
        }
        if is_xml {
            return self.files.add_xml(document, report);
        }
        let root = yaml::parse(&document, report)?;
        if self.scenario.is_some() {
            report.malformed(&whole, "this is a second scenario: give one at a time");
            return None;
        }
        self.scenario = Some((document, root));
        Some("scenario".into())
    }
}

/// Whether a line starts as only a scenario's does, even if the rest is not valid YAML.
#[cfg(feature = "import")]
fn has_scenario_key(text: &str) -> bool {
    use crate::scenario::schema::SCENARIO;
    !text.starts_with('<')
        && text
            .lines()
            .take(10_000)
            .any(|line| line.split_once(':').is_some_and(|(key, _)| SCENARIO.key(key).is_some()))
}
