//! What a ResourceManager says about an application that does not start, in its diagnostic or in a client's log.

use yarnscope_core::Stage;
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::quote;
use yarnscope_formats::yaml::{Map, Node};
use yarnscope_formats::{Location, limits};
use yarnscope_sim::WaitReason::{self, *};

use super::{AppEntry, Facts, ReadResult, Size, Snapshot, Start};

/// Hadoop's words, what they mean, how far the AM has come, and whether they are the FairScheduler's. The first that
/// occurs counts.
const PATTERNS: [(&str, WaitReason, Option<Stage>, Option<bool>); 19] = [
    ("waiting for AM container to Register", AmNotRegistered, Some(Stage::Launched), None),
    ("assigned a container for AM", AmNotRegistered, Some(Stage::Launched), None),
    ("cluster resource is empty", NoNodes, Some(Stage::Inactive), Some(false)),
    ("Queue's AM resource limit exceeded", QueueAmLimit, Some(Stage::Inactive), Some(false)),
    ("User's AM resource limit exceeded", UserAmLimit, Some(Stage::Inactive), Some(false)),
    ("User capacity has reached its maximum limit", UserLimit, Some(Stage::Activated), Some(false)),
    ("Application is Activated", Unknown, Some(Stage::Activated), Some(false)),
    ("exceeds maximum AM resource allowed", QueueAmLimit, Some(Stage::Activated), Some(true)),
    ("parents maximum resource allowed", QueueMaximum, Some(Stage::Activated), Some(true)),
    ("exceeds the available resources of the node", NoNodeFits, Some(Stage::Activated), Some(true)),
    ("maximum limit of runnable applications", MaxRunningApps, Some(Stage::Submitted), Some(true)),
    ("Queue Resource Limit for AM", QueueAmLimit, Some(Stage::Inactive), Some(false)),
    ("Application is added to the scheduler", Unknown, Some(Stage::Submitted), None),
    ("greater than maximum allowed allocation", AskRefused, None, None),
    ("is above the max threshold", AskRefused, None, None),
    ("> max configured", AskRefused, None, None),
    ("to unknown queue", Rejected, None, None),
    ("to non-leaf queue", Rejected, None, None),
    ("cluster with 0 NodeManagers", NoNodes, Some(Stage::Submitted), None),
];

/// Parts of the refusals of `yarn rmadmin -refreshQueues`, and the next step after each.
const REFUSED_REFRESHES: [(&str, &str); 5] = [
    (
        "stopped state",
        "Only a stopped, empty queue can be removed or given children. Set its state to STOPPED, refresh, wait for its applications to end, and then make the change",
    ),
    (
        "is deleted from the new capacity scheduler",
        "Only a stopped, empty queue can be removed. Set its state to STOPPED, refresh, wait for its applications to end, and then remove it",
    ),
    ("Trying to reinitialize", "A refresh can raise a queue's maximum allocation, but only a restart can lower it"),
    (
        "Scheduler configuration is mutable",
        "This cluster keeps its queues in a store: PUT the change to /ws/v1/cluster/scheduler-conf",
    ),
    ("Failed to re-init queues", "`yarnscope check NEW --from OLD` gives the line of the file and the rule"),
];

#[derive(Clone, Debug)]
pub(super) struct AppDiagnostic {
    pub reason: WaitReason,
    /// `None` if the application was refused.
    pub stage: Option<Stage>,
    pub is_fair: Option<bool>,
    /// The figures show the DominantResourceCalculator.
    pub counts_vcores: bool,
    pub request: Option<Size>,
    /// What counts against `limit` already.
    pub used: Option<Size>,
    limit: Option<Size>,
    /// The partition's size or, for a refused ask, the configured maximum.
    total: Option<Size>,
    pub queue_am_limit: Option<Size>,
}

impl AppDiagnostic {
    pub fn new(reason: WaitReason) -> Self {
        let (request, used, limit, total, queue_am_limit) = Default::default();
        Self { reason, stage: None, is_fair: None, counts_vcores: false, request, used, limit, total, queue_am_limit }
    }

    pub fn node(&self) -> Node {
        let figures =
            [("request", &self.request), ("used", &self.used), ("limit", &self.limit), ("total", &self.total)];
        let figures = figures.into_iter().filter_map(|(key, size)| Some((key, size.as_ref()?.write(Map::new(), 1))));
        figures
            .fold(Map::new().with("reason", self.reason.into_str()), |map, (key, size)| {
                map.with_nonempty(key, size.node())
            })
            .node()
    }
}

/// A message that was pasted alone.
pub(super) struct PastedDiagnostic {
    diagnostic: AppDiagnostic,
    pub queue: Option<String>,
    pub label: Option<String>,
    user: Option<String>,
}

/// Copying from a web page wraps lines anywhere, and leaves entities and no-break spaces behind.
fn normalise(text: &str) -> String {
    let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&#39;", "'").replace('\u{2019}', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn is_diagnostic(text: &str) -> bool {
    let text = normalise(text);
    PATTERNS.iter().any(|(words, ..)| text.contains(words)) || refused_refresh(&text).is_some()
}

fn refused_refresh(text: &str) -> Option<&'static str> {
    let is_about_refresh = text.contains("Failed to re-init queues") || text.contains("refreshQueues");
    REFUSED_REFRESHES.iter().find(|(words, _)| is_about_refresh && text.contains(words)).map(|&(_, step)| step)
}

/// What follows `label =` or `label:`, wherever that stands.
fn values<'a>(text: &'a str, label: &str) -> impl Iterator<Item = &'a str> {
    let rests = text.match_indices(label).map(move |(start, label)| text[start + label.len()..].trim_start());
    rests.filter_map(|rest| rest.strip_prefix(['=', ':'])).map(str::trim_start)
}

/// Java writes a small number with an exponent.
fn number(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !".E-".contains(c)).unwrap_or(text.len());
    text[..end].parse().ok().map(|number: f64| number.clamp(0.0, limits::AMOUNT as f64))
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let mut words = values(text, label).filter_map(|value| value.split([' ', ';', ',']).next());
    words.find(|word| !word.is_empty() && !word.starts_with(['<', '&']))
}

/// From `label = <memory:2048, vCores:1, yarn.io/gpu: 1>`. Hadoop 2.10 has `max memory:8192` among them.
fn size_after(text: &str, label: &str) -> Option<Size> {
    let (resource, _) = values(text, label).next()?.strip_prefix('<')?.split_once('>')?;
    let (mut memory, mut size) = (None, Size::new(0, 1));
    for (name, amount) in resource.split(',').filter_map(|entry| entry.rsplit_once(':')) {
        let amount = number(amount.trim())? as i64;
        match name.trim() {
            "memory" => memory = Some(amount),
            "vCores" => size.vcores = amount,
            name if amount > 0 && !name.starts_with("max ") => size.further.push((name.to_owned(), amount)),
            _ => {}
        }
    }
    Some(Size { memory: memory?, ..size })
}

fn megabytes_between(text: &str, start: &str, end: &str) -> Option<Size> {
    let terms = text.split_once(start)?.1.split_once(end)?.0.split(|c: char| !c.is_ascii_digit());
    let terms = terms.filter_map(number).map(|term| term as i64);
    terms.reduce(|sum, term| (sum + term).min(limits::AMOUNT)).map(|memory| Size::new(memory, 1))
}

pub(super) fn parse(text: &str) -> Option<AppDiagnostic> {
    let text = &normalise(text);
    let &(_, reason, stage, is_fair) = PATTERNS.iter().find(|(words, ..)| text.contains(words))?;
    let size = |label| size_after(text, label);
    let request = ["AM Resource Request", "Resource request", "Requested resource"].into_iter().find_map(size);
    let request = request.or_else(|| megabytes_between(text, "Will allocate AM container, with", "MB"));
    let mut diagnostic = AppDiagnostic { stage, is_fair, request, ..AppDiagnostic::new(reason) };
    match (reason, is_fair) {
        (QueueAmLimit | UserAmLimit, Some(false)) => {
            (diagnostic.used, diagnostic.queue_am_limit) =
                (size("Queue AM Resource Usage"), size("Queue Resource Limit for AM"));
            let of_user = size("User AM Resource Limit of the queue").filter(|_| reason == UserAmLimit);
            diagnostic.limit = of_user.or(diagnostic.queue_am_limit.clone());
            diagnostic.counts_vcores = diagnostic.limit.as_ref().is_some_and(|limit| limit.vcores > 1);
        }
        (Unknown | UserLimit, Some(false)) => read_use(text, &mut diagnostic),
        (QueueMaximum, _) => diagnostic.limit = size("Max share of queue"),
        (AskRefused, _) => {
            // Spark checks the same limit before it asks.
            diagnostic.request =
                megabytes_between(text, "Required ", "is above the max threshold").or(diagnostic.request);
            diagnostic.limit =
                size(", maximum allowed allocation").or_else(|| megabytes_between(text, "max threshold (", "MB"));
            diagnostic.total = size("configured maximum allocation");
        }
        _ => {}
    }
    Some(diagnostic)
}

/// An activated application's diagnostic gives its queue's use, and names no cause but the user limit.
fn read_use(text: &str, diagnostic: &mut AppDiagnostic) {
    let Some(total) = size_after(text, "Partition Resource") else { return };
    let percent = |kind: &str| number(values(text, &format!("Absolute {kind} capacity")).next()?);
    let amounts = |kind: &str| {
        let by_percent = |percent: f64| {
            let part = |whole: i64| (whole as f64 * percent.min(100.0) / 100.0).round() as i64;
            Size::new(part(total.memory), part(total.vcores))
        };
        size_after(text, &format!("{kind} capacity (absolute resource)")).or(percent(kind).map(by_percent))
    };
    (diagnostic.used, diagnostic.limit) = (amounts("used"), amounts("max"));
    if let (Some(used), Some(limit)) = (&diagnostic.used, &diagnostic.limit) {
        let of_memory = used.memory as f64 * 100.0 / total.memory.max(1) as f64;
        diagnostic.counts_vcores = percent("used").is_some_and(|percent| percent > of_memory + 0.5);
        let (request, left) = (diagnostic.request.clone().unwrap_or(Size::new(1, 1)), limit.minus(used));
        let is_spent = request.memory > left.memory || (diagnostic.counts_vcores && request.vcores > left.vcores);
        diagnostic.reason = match diagnostic.reason {
            Unknown if total.memory == 0 => NoNodes,
            Unknown if is_spent && limit.memory < total.memory => QueueMaximum,
            Unknown if is_spent => NoNodeFits,
            reason => reason,
        };
    }
    diagnostic.total = Some(total);
}

pub(super) fn read(document: &Document, facts: &mut Facts) -> ReadResult {
    let text = normalise(&document.text);
    let refuse = |message: String| Err((Location::whole(&document.start.file), message));
    if let Some(step) = refused_refresh(&text) {
        let cause = text.rsplit_once("re-init queues :").map_or(text.as_str(), |(_, cause)| cause.trim());
        return refuse(format!("Hadoop refused this refresh, and keeps the old queues: {}. {step}", quote(cause)));
    }
    let has_figures = |diagnostic: &AppDiagnostic| {
        diagnostic.is_fair != Some(false)
            || diagnostic.limit.is_some()
            || matches!(diagnostic.reason, NoNodes | UserLimit)
    };
    let Some(diagnostic) = parse(&text)
        .filter(|diagnostic| has_figures(diagnostic) && (diagnostic.reason, diagnostic.is_fair) != (Unknown, None))
    else {
        return refuse("this diagnostic is cut short: paste all of it, with the figures after `Details :`".into());
    };
    facts.replies.is_fair = facts.replies.is_fair.or(diagnostic.is_fair);
    facts.pasted = Some(PastedDiagnostic::new(diagnostic, &text));
    Ok("message about an application that does not start".into())
}

impl PastedDiagnostic {
    /// A client's log or report may name the queue and the user beside the diagnostic.
    pub fn new(diagnostic: AppDiagnostic, text: &str) -> Self {
        let name = |quoted: &str, labels: [&str; 2]| {
            let quoted = text.split_once(quoted).and_then(|(_, rest)| rest.split_once('"')).map(|(name, _)| name);
            let name = quoted.or_else(|| labels.iter().find_map(|label| word_after(text, label)));
            name.filter(|name| name.split('.').all(|part| !part.is_empty())).map(str::to_owned)
        };
        let (queue, user) = (name("The queue \"", [" Queue", " queue"]), name("The user \"", [" User", " user"]));
        Self { diagnostic, queue, label: word_after(text, "AM Partition").map(str::to_owned), user }
    }

    /// The one application that is known. No nodes or other applications are made up.
    pub fn add_to(self, queue: &str, facts: &mut Facts) {
        let Self { diagnostic, label, user, .. } = self;
        let stage = diagnostic.stage.unwrap_or(Stage::Submitted).min(Stage::Activated);
        let mut job = AppEntry::new("yours", queue, user.as_deref().unwrap_or("you"), Start::Present(stage));
        job.am = diagnostic.request.clone().or(job.am);
        facts.snapshot =
            Some(Snapshot { counts_vcores: diagnostic.counts_vcores, memory_step: 1024, ..Snapshot::default() });
        facts.jobs.push(AppEntry { label, diagnostic: Some(diagnostic), ..job });
        (facts.node_entries, facts.lists_nodes) = (Vec::new(), true);
        facts.assume(
            "Only the message is known, so there is no cluster to play: the answer is in the message's own figures.",
        );
    }
}
