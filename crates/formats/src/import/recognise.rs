//! Tells the forms apart, and names those that are not read.

use super::{Outcome, accepted, json, rest, rest_scheduler, settings_forms, synth, traces};
use crate::document::Document;
use crate::inputs::Inputs;
use crate::report::Report;
use crate::scenario::schema::SCENARIO;
use crate::tree::Node;
use crate::{Location, yaml};

const BRING: &str = "Bring capacity-scheduler.xml or fair-scheduler.xml, yarn-site.xml, or the ResourceManager's REST replies \
                     (/ws/v1/cluster/scheduler, /nodes and /apps)";

/// `None` leaves the document to the readers of XML and of scenarios.
pub(crate) fn recognise(document: &Document, inputs: &mut Inputs, report: &mut Report) -> Option<Outcome> {
    let text = document.text.trim_start();
    let refuse = |message: String| Some(Err((Location::whole(&document.start.file), message)));
    if let Some(location) = template_marker(document) {
        return Some(Err((
            location,
            "this seems to be a template. Bring the file as it is deployed on the ResourceManager".into(),
        )));
    } else if text.get(..15).is_some_and(|start| start.to_ascii_lowercase().contains("html")) && text.starts_with('<') {
        return refuse(format!("this seems to be a web page, perhaps a login or an error page. {BRING}"));
    } else if text.starts_with('<') {
        return None;
    } else if starts_as_json(text) {
        return match json::parse(document) {
            Ok(values) => from_json(&values, inputs, report),
            Err(_) if is_flow_scenario(document) => None,
            Err(problem) => Some(Err(problem)),
        };
    } else if let Some(lines) = text
        .lines()
        .take(40)
        .position(|line| line.starts_with("{\"") || line.starts_with("[{") || matches!(line.trim_end(), "{" | "["))
        .filter(|_| !text.starts_with('#'))
    {
        return refuse(format!("remove the {} before the JSON", crate::report::counted(lines, "line")));
    } else if accepted::is_diagnostic(text) {
        return Some(accepted::read(document, &mut inputs.facts));
    } else if text.lines().take(50).any(is_log_line) {
        return refuse(format!("this seems to be a log, which does not say enough about queues and requests. {BRING}"));
    } else if let Some(outcome) = settings_forms::from_lines(document, &mut inputs.files, report) {
        return Some(outcome);
    }
    let columns = |line: &str| line.split(['\t', ',', ';']).count();
    let first = text.lines().next().unwrap_or_default();
    if columns(first) > 2 && !first.contains(": ") && text.lines().take(20).all(|line| columns(line) == columns(first))
    {
        return refuse(
            "this seems to be a table, such as a SWIM trace, which names no queues or container sizes. For a workload, \
             bring the REST reply /ws/v1/cluster/apps, or an SLS, SYNTH or Rumen trace"
                .into(),
        );
    } else if first.contains(':') || first.starts_with(['#', '-']) {
        return None;
    }
    refuse(format!("this is neither a scenario nor a Hadoop file that yarnscope knows. {BRING}"))
}

fn from_json(values: &[Node], inputs: &mut Inputs, report: &mut Report) -> Option<Outcome> {
    let first = values.first()?;
    let objects: Vec<&Node> = values.iter().flat_map(|value| super::each(value, &[])).collect();
    let any_has = |key: &str| objects.iter().any(|object| object.get(key).is_some());
    // A reply wraps its list in an object, or is null when empty. A scenario has a plain list.
    let is_reply =
        |key: &str| matches!(first.entries(), [(only, value)] if only == key && (value.is_map() || value.is_null()));
    let facts = &mut inputs.facts;
    Some(if let Some(info) = super::at(first, &["scheduler", "schedulerInfo"]) {
        rest_scheduler::read(info, facts, report)
    } else if is_reply("nodes") || is_reply("node") {
        rest::nodes(first.get("nodes").unwrap_or(first), facts)
    } else if is_reply("apps") || is_reply("app") {
        rest::apps(first.get("apps").unwrap_or(first), facts)
    } else if any_has("job.tasks") || any_has("job.start.ms") {
        traces::sls_jobs(&objects, facts)
    } else if any_has("rack") && any_has("nodes") {
        traces::sls_nodes(&objects, facts)
    } else if any_has("jobID") && any_has("submitTime") {
        traces::rumen(&objects, facts)
    } else if any_has("workloads") && any_has("num_jobs") {
        synth::read(first, facts)
    } else if ["nodes", "apps", "generate"].iter().any(|key| first.get(key).is_some()) {
        return None;
    } else if let Some(description) = settings_forms::from_json(values, &mut inputs.files) {
        Ok(description)
    } else if first.entries().iter().all(|(key, _)| SCENARIO.key(key).is_some()) && first.is_map() {
        return None;
    } else if let Some(error) = first.get("RemoteException") {
        let cause = crate::report::quote(error.text_of("message").unwrap_or_default());
        Err((error.location.clone(), format!("this is an error from the ResourceManager, not a reply: {cause}")))
    } else {
        Err((first.location.clone(), format!("this JSON holds no YARN settings, nodes or applications. {BRING}")))
    })
}

/// A log line or a diagnostic may start with a bracket too, around its date.
fn starts_as_json(text: &str) -> bool {
    text.starts_with('{') || text.strip_prefix('[').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// YAML's `{nodes: […]}`, which starts as JSON does.
fn is_flow_scenario(document: &Document) -> bool {
    yaml::parse(document, &mut Report::default())
        .is_some_and(|root| root.get("generate").or(root.get("nodes").and(root.get("apps"))).is_some())
}

/// A marker of Jinja or ERB that controls the text. One inside a value is reported where it is read.
fn template_marker(document: &Document) -> Option<Location> {
    let is_marker =
        |line: &str| ["{%", "<%", "{{-", "{{ range", "{{#"].iter().any(|marker| line.trim_start().starts_with(marker));
    document.text.lines().position(is_marker).map(|index| document.location(index + 1, 0))
}

fn is_log_line(line: &str) -> bool {
    let start: String = line.chars().take(60).collect();
    start.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit())
        && [" INFO ", " WARN ", " ERROR ", " DEBUG "].iter().any(|level| start.contains(level))
}
