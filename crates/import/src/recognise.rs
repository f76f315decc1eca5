//! Recognises a document's form by its content, and hands it to the reader of that form.

use yarnscope_formats::document::Document;
use yarnscope_formats::findings::{Findings, quote, suggestion};
use yarnscope_formats::scenario::schema::SCENARIO;
use yarnscope_formats::yaml::Node;
use yarnscope_formats::{Location, xml, yaml};

use super::{
    ReadResult, cloudera, diagnostics, documents, json, log, node_list, rest, settings_forms, synth, traces,
    unsupported, xml_reply,
};
use crate::inputs::Inputs;

/// `None` leaves the document to the readers of Hadoop's XML files and of scenarios.
pub(crate) fn recognise(document: &Document, inputs: &mut Inputs, report: &mut Findings) -> Option<ReadResult> {
    let text = document.text.trim_start();
    if is_scenario(text) {
        None
    } else if yarnscope_log::is_stored(text.as_bytes()) {
        Some(log::read(text, &mut inputs.facts).map_err(|message| (Location::whole(&document.start.file), message)))
    } else if let Some(problem) = unsupported::lookalike(document) {
        Some(Err(problem))
    } else if text.starts_with('<') {
        // What is not well-formed is left to be reported as such.
        xml::root_name(text).filter(|name| xml_reply::is_root(name))?;
        from_json(&[xml_reply::as_json(xml::parse(document, &mut Findings::default())?)], inputs, report)
    } else if starts_as_json(text) {
        match documents::count_first(document).map(|()| json::parse(document)) {
            Ok(Ok(values)) => from_json(&values, inputs, report),
            Ok(Err((_, cause))) if cause.starts_with(json::INVALID) && is_flow_scenario(document) => None,
            Ok(Err(problem)) | Err(problem) => Some(Err(problem)),
        }
    } else {
        from_text(document, inputs, report)
    }
}

fn from_text(document: &Document, inputs: &mut Inputs, report: &mut Findings) -> Option<ReadResult> {
    let text = document.text.trim_start();
    let refuse = |message: String| Some(Err((Location::whole(&document.start.file), message)));
    if node_list::is_one(text) {
        node_list::as_reply(document).map_or_else(
            |problem| Some(Err(problem)),
            |nodes| {
                let outcome = reply(&nodes, inputs, report)?;
                Some(outcome.map(|description| description.replace("REST reply", "output of `yarn node -list`")))
            },
        )
    } else if let Some(preamble) = unsupported::after_a_preamble(text) {
        refuse(unsupported::of_another_tool(text).unwrap_or(preamble))
    } else if let Some(outcome) = message(document, inputs) {
        Some(outcome)
    } else if let Some(message) = unsupported::log(text).or_else(|| unsupported::of_another_tool(text)) {
        refuse(message)
    } else if let Some(outcome) = settings_forms::from_lines(document, &mut inputs.files, report) {
        Some(outcome)
    } else if is_misspelt_scenario(text) {
        None
    } else {
        refuse(unsupported::anything_else(text))
    }
}

/// Something that Hadoop has said about an application or a refresh.
fn message(document: &Document, inputs: &mut Inputs) -> Option<ReadResult> {
    diagnostics::is_diagnostic(&document.text).then(|| diagnostics::read(document, &mut inputs.facts))
}

/// One of the ResourceManager's replies.
fn reply(value: &Node, inputs: &mut Inputs, report: &mut Findings) -> Option<ReadResult> {
    // A reply wraps its list in an object, or is null when empty. A scenario has a plain list.
    let is_reply =
        |key: &str| matches!(value.entries(), [(only, list)] if only == key && (list.is_map() || list.is_null()));
    let facts = &mut inputs.facts;
    if let Some(info) = super::at(value, &["scheduler", "schedulerInfo"]) {
        Some(rest::scheduler(info, facts, report))
    } else if is_reply("nodes") || is_reply("node") {
        Some(rest::nodes(value.get("nodes").unwrap_or(value), facts))
    } else if is_reply("apps") || is_reply("app") {
        Some(rest::apps(value.get("apps").unwrap_or(value), facts))
    } else if let Some(info) = value.get("clusterInfo") {
        facts.hadoop = info.get("resourceManagerVersion").or(info.get("hadoopVersion")).cloned();
        Some(Ok(format!("Hadoop {}", facts.hadoop.as_ref()?.text()?)))
    } else if value.get("clusterMetrics").is_some() {
        Some(Ok("REST reply: the cluster's metrics, which the other replies imply".into()))
    } else if value.get("nodeLabelInfo").is_some() {
        Some(rest::labels(value, facts))
    } else {
        rest::activities(value, facts)
    }
}

fn from_json(values: &[Node], inputs: &mut Inputs, report: &mut Findings) -> Option<ReadResult> {
    let objects: Vec<&Node> = values.iter().flat_map(|value| super::each(value, &[])).collect();
    let any_has = |key: &str| objects.iter().any(|object| object.get(key).is_some());
    let read_trace = if any_has("job.tasks") || any_has("job.start.ms") {
        traces::sls_jobs
    } else if any_has("rack") && any_has("nodes") {
        traces::sls_nodes
    } else if any_has("jobID") && any_has("submitTime") {
        traces::rumen
    } else if any_has("workloads") && any_has("num_jobs") {
        |objects: &[&Node], facts: &mut super::Facts| synth::read(objects[0], facts)
    } else if let [only] = values {
        return one_value(only, inputs, report);
    } else {
        return Some(several_values(values, inputs, report));
    };
    Some(values.iter().try_for_each(traces::check_values).and_then(|()| read_trace(&objects, &mut inputs.facts)))
}

/// `None` for a scenario.
fn one_value(value: &Node, inputs: &mut Inputs, report: &mut Findings) -> Option<ReadResult> {
    if let Some(outcome) = reply(value, inputs, report) {
        return Some(outcome);
    } else if ["nodes", "apps", "generate"].iter().any(|key| value.get(key).is_some()) {
        return None;
    }
    let files = &mut inputs.files;
    if let Some(description) =
        cloudera::read(value, files, report).or_else(|| settings_forms::from_json(value, files, report))
    {
        return Some(Ok(description));
    } else if value.is_map() && value.entries().iter().all(|(key, _)| SCENARIO.key(key).is_some()) {
        return None;
    }
    // Livy, and the ResourceManager's errors, carry Hadoop's words in their strings.
    let mut text = String::new();
    strings(value, &mut text);
    message(&Document { text, start: value.location.clone() }, inputs).or_else(|| {
        let problem = match value.get("RemoteException").map(|error| error.text_of("message").unwrap_or_default()) {
            Some(cause) => format!("this is an error from the ResourceManager, not a reply: {}", quote(cause)),
            None => format!("this JSON holds no YARN settings, nodes or applications. {}", unsupported::what_to_give()),
        };
        Some(Err((value.location.clone(), problem)))
    })
}

fn several_values(values: &[Node], inputs: &mut Inputs, report: &mut Findings) -> ReadResult {
    // A list without members is `{}` or `null`, as is the reply on labels where there are none.
    let values = values.iter().filter(|value| !value.entries().is_empty() || !value.items().is_empty());
    let describe = |value: &Node| {
        let alone = || Err((value.location.clone(), "a scenario needs a file of its own".to_owned()));
        one_value(value, inputs, report).unwrap_or_else(alone)
    };
    let descriptions: Vec<String> = values.map(describe).collect::<Result<_, _>>()?;
    Ok(descriptions.join("; "))
}

fn strings(node: &Node, text: &mut String) {
    text.extend(node.text().into_iter().flat_map(|own| [own, "\n"]));
    node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).for_each(|child| strings(child, text));
}

/// The keys of the lines that are not indented, if the text were YAML.
fn top_keys(text: &str) -> impl Iterator<Item = &str> {
    let keys = text.lines().take(10_000).filter_map(|line| Some(line.split_once(':')?.0.trim_end()));
    keys.filter(|key| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || "-$".contains(c)))
}

/// Whether the text set out to be a scenario, even if it is not valid YAML. Other tools have `version` and `labels`
/// too.
pub(super) fn is_scenario(text: &str) -> bool {
    let (own, others): (Vec<&str>, Vec<&str>) = top_keys(text).partition(|key| SCENARIO.key(key).is_some());
    !text.trim_start().starts_with('<')
        && (own.len() > others.len() || own.iter().any(|key| matches!(*key, "nodes" | "apps" | "generate" | "queues")))
}

fn is_misspelt_scenario(text: &str) -> bool {
    let is_near = |key: &str| !suggestion(key, SCENARIO.keys.iter().map(|known| known.name)).is_empty();
    let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with(['#', '-']));
    lines.next().and_then(|first| top_keys(first).next()).is_some_and(is_near)
}

/// A log line or a diagnostic may start with a bracket too, around its date.
fn starts_as_json(text: &str) -> bool {
    text.starts_with('{') || text.strip_prefix('[').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// YAML's `{nodes: […]}`, which starts as JSON does.
fn is_flow_scenario(document: &Document) -> bool {
    yaml::parse(document, &mut Findings::default())
        .is_some_and(|root| root.get("generate").or(root.get("nodes").and(root.get("apps"))).is_some())
}
