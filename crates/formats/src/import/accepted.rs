//! The diagnostic of an application in ACCEPTED, as `FiCaSchedulerApp` writes it.

use super::emit::Map;
use super::rest::figures;
use super::{Facts, Group, Job, Outcome, Size, Start};
use crate::document::Document;
use crate::{Location, limits};

pub(super) struct Accepted {
    /// Where the pasted text goes beyond the diagnostic and names it.
    pub queue: Option<String>,
    pub label: Option<String>,
    request: Size,
    cause: Cause,
}

enum Cause {
    NoNodes,
    AmLimit {
        of_user: bool,
        queue_limit: i64,
        user_limit: i64,
        used: i64,
    },
    /// Percentages of the partition.
    NoRoom {
        total: Size,
        guarantee: f64,
        used: f64,
        maximum: f64,
    },
}

/// Copying from a web page wraps lines anywhere, and leaves entities and no-break spaces behind.
pub(super) fn normalise(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn is_diagnostic(text: &str) -> bool {
    let text = normalise(text);
    [
        "Application is added to the scheduler",
        "Application is Activated",
        "AM Resource Request",
        "maximum AM resource allowed",
    ]
    .iter()
    .any(|phrase| text.contains(phrase))
}

fn after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    Some(text.split_once(label)?.1.trim_start().strip_prefix(['=', ':'])?.trim_start())
}

fn number_after(text: &str, label: &str) -> Option<f64> {
    let rest = after(text, label)?;
    let number: f64 =
        rest[..rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len())].parse().ok()?;
    Some(number.min(limits::AMOUNT as f64))
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    after(text, label)?.split([' ', ';', ',']).next().filter(|word| !word.is_empty() && !word.starts_with(['<', '&']))
}

/// From `label = <memory:2048, vCores:1>`.
pub(super) fn size_after(text: &str, label: &str) -> Option<Size> {
    let resource = after(text, label)?.split('>').next()?;
    Some(Size::new(number_after(resource, "memory")? as i64, number_after(resource, "vCores").unwrap_or(1.0) as i64))
}

pub(super) fn read(document: &Document, facts: &mut Facts) -> Outcome {
    let text = normalise(&document.text);
    let memory = |label| size_after(&text, label).map(|size| size.memory);
    let percent =
        |kind: &str| number_after(&text, &format!("Absolute {kind}capacity")).map(|percent| percent.min(100.0));
    let am_limit = || {
        let (queue_limit, user_limit) =
            (memory("Queue Resource Limit for AM")?, memory("User AM Resource Limit of the queue")?);
        let of_user = text.contains("User's AM resource limit");
        Some(Cause::AmLimit { of_user, queue_limit, user_limit, used: memory("Queue AM Resource Usage")? })
    };
    let no_room = || {
        let total = size_after(&text, "Partition Resource")?;
        Some(Cause::NoRoom { total, guarantee: percent("")?, used: percent("used ")?, maximum: percent("max ")? })
    };
    let no_nodes = text.contains("cluster resource is empty") || memory("Partition Resource") == Some(0);
    let Some(cause) = no_nodes.then_some(Cause::NoNodes).or_else(am_limit).or_else(no_room) else {
        let message = if text.contains("resource allowed") {
            "this is the FairScheduler's diagnostic, which gives too few figures. Bring fair-scheduler.xml and the REST replies \
             /ws/v1/cluster/nodes and /apps"
        } else {
            "this diagnostic is cut short: paste all of it, with the figures after `Details :`"
        };
        return Err((Location::whole(&document.start.file), message.into()));
    };
    let request = size_after(&text, "AM Resource Request");
    if request.is_none() {
        facts.assume("The diagnostic does not give the size of the AM, so it is taken to be 1 GB.");
    }
    facts.accepted = Some(Accepted {
        queue: word_after(&text, " Queue").map(str::to_owned),
        label: word_after(&text, "AM Partition").map(str::to_owned),
        request: request.unwrap_or(Size::new(1024, 1)),
        cause,
    });
    Ok("diagnostic of an application in ACCEPTED".into())
}

impl Accepted {
    /// Where no source configures the queues: the guarantee and maximum of the application's own,
    /// as percentages, and its user-limit factor.
    pub fn implied_queue(&self) -> (f64, f64, i32) {
        match self.cause {
            Cause::AmLimit { of_user: true, queue_limit, user_limit, .. } if user_limit < queue_limit => {
                (user_limit as f64 * 100.0 / queue_limit as f64, 100.0, 1)
            }
            Cause::NoRoom { guarantee, maximum, .. } => (guarantee, maximum, -1),
            _ => (100.0, 100.0, 1),
        }
    }

    /// Adds applications and a cluster that give these figures. `am_share` is the fraction of the
    /// partition that the queue's AMs, or one user's, may hold; `neighbour` is another leaf.
    pub fn reconstruct(&self, queue: &str, neighbour: Option<&str>, am_share: impl Fn(bool) -> f64, facts: &mut Facts) {
        let job = |name: &str, queue: &str, user: &str, start| Job {
            label: self.label.clone(),
            ..Job::new(name, queue, user, start)
        };
        let mut report = Map::new().with("queue", queue);
        let total = match self.cause {
            Cause::NoNodes => {
                facts.lists_nodes = true;
                None
            }
            Cause::AmLimit { of_user, queue_limit, user_limit, used } => {
                let alike = if self.request.memory > 0 && used % self.request.memory == 0 {
                    used / self.request.memory
                } else {
                    1
                };
                let holders = job("running", queue, if of_user { "you" } else { "others" }, Start::Running);
                facts.jobs.extend((used > 0).then(|| Job {
                    count: Some(alike),
                    am: Some(Size::new(used / alike, 1)),
                    ..holders
                }));
                for (name, memory) in [("am_limit", queue_limit), ("user_am_limit", user_limit), ("am_used", used)] {
                    report = report.with_node(name, Map::new().with("memory-mb", memory).node());
                }
                facts.assume("The AMs already in the queue are stood in for by applications without tasks, and the cluster's size is worked back from the AM limit.");
                let limit = if of_user { user_limit } else { queue_limit };
                Some(Size::new(((limit as f64 / am_share(of_user).max(1e-6)).round() as i64).min(limits::AMOUNT), 0))
            }
            Cause::NoRoom { ref total, used, maximum, .. } => {
                let held = (total.memory as f64 * used / 100.0 / 1024.0).round() as i64;
                let elsewhere = neighbour
                    .filter(|_| used < maximum - 1.0)
                    .map(|neighbour| ("elsewhere", neighbour, total.memory / 1024 - held));
                for (name, queue, gigabytes) in
                    [("running", queue, held)].into_iter().chain(elsewhere).filter(|&(.., gigabytes)| gigabytes > 0)
                {
                    let groups = Group::holding(&Size::new((gigabytes - 1) * 1024, 0), gigabytes - 1);
                    facts.jobs.push(Job { groups, ..job(name, queue, "others", Start::Running) });
                }
                report = report.with_node("used", figures(&Size::new(held * 1024, held)));
                facts.assume("One application stands in for what the queue holds. If that is below its maximum, other queues are taken to hold the rest of the cluster.");
                Some(total.clone())
            }
        };
        facts.totals.extend(total.map(|total| (self.label.clone().unwrap_or_default(), total)));
        facts.reported.push(report.node());
        facts.jobs.push(Job { am: Some(self.request.clone()), ..job("yours", queue, "you", Start::At(0)) });
    }
}
