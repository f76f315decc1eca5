//! Reads changed files over a running configuration, as a refresh of the queues would.

use yarnscope_core::Config;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::properties::{Property, Role};
use yarnscope_formats::hadoop::{Setup, Strictness};
use yarnscope_formats::settings::CAPACITY_PREFIX;
use yarnscope_formats::{Checked, Location, RUNNING, ReloadKind, Source, is_refreshable};

use crate::inputs::Inputs;

/// Changed files, read over a running configuration. The configurations mean something only if there is no error.
pub struct Proposal {
    /// What a refresh finds in the settings themselves. The scheduler may still refuse them.
    pub checked: Checked,
    /// The configuration that the files describe.
    pub wanted: Config,
    /// The part of `wanted` that a refresh takes up.
    pub refreshed: Config,
}

/// Whether the source is one of Hadoop's configuration files, in any form.
pub fn is_configuration(source: &Source) -> bool {
    Inputs::gather(std::slice::from_ref(source), &mut Findings::default()).files.count() > 0
}

/// Lays configuration files, and then `set`, over `running`. A whole file replaces the file of its kind.
pub fn propose(running: &Config, sources: &[Source], set: &[(String, String)]) -> Proposal {
    let mut report = Findings::default();
    let inputs = if sources.is_empty() { Default::default() } else { Inputs::gather(sources, &mut report) };
    let location = Location::whole(sources.first().map_or("--change", |source| &source.name));
    if !sources.is_empty() && inputs.files.count() == 0 && !report.has_errors() {
        report.malformed(&location, "this holds no configuration: give the changed capacity-scheduler.xml or the like");
    }
    let mut setup = Setup::of(running, None, &mut report);
    let before = setup.properties.clone();
    for file in &inputs.files.properties {
        let is_site = || file.properties.iter().any(|property| !property.name.starts_with("yarn.resource-types"));
        let is_replaced = |name: &str| match file.role {
            Role::Scheduler => name.starts_with(CAPACITY_PREFIX),
            Role::Site => is_site() && !name.starts_with(CAPACITY_PREFIX) && !name.starts_with("yarn.resource-types"),
            _ => false,
        };
        setup.properties.retain(|property| !(is_replaced(&property.name) && is_refreshable(&property.name)));
    }
    inputs.files.apply(&mut setup, &mut report);
    set.iter().for_each(|(name, value)| setup.properties.set(Property::new(name, value, &Location::whole("--change"))));
    let wanted = setup.resolve(Strictness::AsHadoop, &mut Findings::default()).config;
    let taken =
        setup.resolve_change(&before, running, ReloadKind::Refresh, &location, Strictness::AsHadoop, &mut report);
    let mut diagnostics = report.into_diagnostics();
    diagnostics.retain(|found| found.severity.is_error() || *found.location.file != *RUNNING);
    let checked = Checked { queues: taken.queues, diagnostics, readings: inputs.readings, ..Default::default() };
    Proposal { checked, wanted, refreshed: taken.config }
}
