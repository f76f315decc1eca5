//! Hadoop's configuration files, before their properties are merged.

use crate::document::Document;
use crate::findings::{Findings, counted, quote};
use crate::hadoop::conf_file::{self, ConfFile};
use crate::hadoop::properties::PropertyFile;
use crate::hadoop::{AllocationFile, Setup};
use crate::xml::{self, Element};
use crate::{Location, settings};

pub const NOT_CONFIGURATION: &str = "`files` takes Hadoop's configuration files only";
const EMR_AM_LABEL: &str = "yarn.node-labels.am.default-node-label-expression";

#[derive(Clone, Debug, Default)]
pub struct Files {
    pub properties: Vec<PropertyFile>,
    pub allocations: Option<AllocationFile>,
    /// Which of `properties` is the reply of `/scheduler-conf`.
    pub store: Option<usize>,
}

impl Files {
    pub fn apply(&self, setup: &mut Setup, report: &mut Findings) {
        setup.properties.apply(&self.properties, report);
        if self.allocations.is_some() {
            setup.allocations.clone_from(&self.allocations);
        }
    }

    /// Adds an XML file that is written inside a scenario.
    pub fn add_inline(&mut self, document: Document, conf_file: Option<ConfFile>, report: &mut Findings) {
        if document.is_xml() {
            self.add_xml(document, conf_file, report);
        } else if document.has_text(report) {
            report.malformed(&document.start, NOT_CONFIGURATION);
        }
    }

    pub fn count(&self) -> usize {
        self.properties.len() + usize::from(self.allocations.is_some())
    }

    /// Gives a description of the file.
    pub fn add_properties(&mut self, form: &str, mut file: PropertyFile, report: &mut Findings) -> String {
        let given = file.properties.len();
        for property in &mut file.properties {
            property.is_of_file = true;
            if property.name == EMR_AM_LABEL {
                property.name = settings::cluster::AM_LABEL.name.into();
                let message = format!("only Amazon EMR knows `{EMR_AM_LABEL}`; it is read as `{}`", property.name);
                report.note(&property.location, message);
            }
            if settings::is_modelled(&property.name) {
                refuse_undecoded([&property.name, &property.value], &property.location, report);
            }
        }
        conf_file::drop_misplaced(&mut file.properties, report);
        let relevant = file.properties.iter().filter(|property| settings::bears_on_scheduling(&property.name)).count();
        self.properties.push(file);
        format!("{form}: {}, {relevant} about scheduling", counted(given, "property"))
    }

    /// Gives a description of the file, or reports why it was not read.
    pub fn add_xml(
        &mut self,
        document: Document,
        conf_file: Option<ConfFile>,
        report: &mut Findings,
    ) -> Option<String> {
        let root = xml::parse(&document, report)?;
        let mut properties = |form, report: &mut Findings| {
            let file = PropertyFile::from_xml(&root, conf_file, report);
            Some(self.add_properties(form, file, report))
        };
        let problem = match root.name.as_str() {
            "configuration" => return properties("Hadoop configuration", report),
            _ if root.is_snippet() => return properties("<property> snippet", report),
            "allocations" if is_spark_pool_file(&root) => "this seems to be Spark's pool file, which shares out one application's \
                executors and which YARN never reads. Bring the ResourceManager's fair-scheduler.xml or capacity-scheduler.xml"
                .to_owned(),
            "allocations" if self.allocations.is_some() => "this is a second FairScheduler allocation file: give one at a time".to_owned(),
            "allocations" => {
                refuse_undecoded_names(&root, report);
                self.allocations = Some(AllocationFile { document, root });
                return Some("FairScheduler allocation file".into());
            }
            other => format!("this XML starts with {}, where Hadoop's files have <configuration> or <allocations>", quote(other)),
        };
        report.malformed(&root.location, problem);
        None
    }
}

/// Refuses text with bytes that could not be decoded. Such a name would match nothing, or be taken for another.
fn refuse_undecoded<'a>(texts: impl IntoIterator<Item = &'a String>, location: &Location, report: &mut Findings) {
    if let Some(text) = texts.into_iter().find(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
        let advice = "save the file as UTF-8, or name its encoding in the XML declaration";
        report.malformed(
            location,
            format!("{} has bytes that are not text in this file's encoding: {advice}", quote(text)),
        );
    }
}

fn refuse_undecoded_names(element: &Element, report: &mut Findings) {
    refuse_undecoded(element.attributes.iter().map(|attribute| &attribute.value), &element.location, report);
    element.children.iter().for_each(|child| refuse_undecoded_names(child, report));
}

fn is_spark_pool_file(root: &Element) -> bool {
    let mut settings = root.children.iter().flat_map(|pool| &pool.children).map(|setting| setting.name.as_str());
    !root.children.is_empty()
        && root.children.iter().all(|pool| pool.name == "pool")
        && settings.clone().any(|name| name == "minShare")
        && settings.all(|name| matches!(name, "minShare" | "weight" | "schedulingMode"))
}
