//! Finished applications, as a workload to replay.

use yarnscope_core::Millis;
use yarnscope_formats::findings::counted;
use yarnscope_formats::yaml::{Map, Node};

use super::label;
use crate::diagnostics::{self, PastedDiagnostic};
use crate::{AppEntry, Facts, Size, Start, TaskGroupEntry, amount, millis, number};

/// `apps` are in order of submission, and each has an id and a queue.
pub(super) fn read(apps: &[&Node], facts: &mut Facts) {
    let ran: Vec<_> = apps.iter().filter(|app| millis(app, "memorySeconds") != Some(0)).collect();
    let first_start = ran.iter().filter_map(|app| millis(app, "startedTime")).min().unwrap_or(0);
    for app in &ran {
        let [id, queue, user] = ["id", "queue", "user"].map(|key| app.text_of(key).unwrap_or(key));
        let mut job = AppEntry::new(id, queue, user, Start::At(0));
        job.location = app.location.clone();
        job.priority = amount(app, "priority").filter(|&priority| priority > 0);
        job.label = label(app, "appNodeLabelExpression");
        replay(app, first_start, &mut job, facts);
        facts.jobs.push(job);
    }
    let refused = apps.iter().filter(|_| ran.is_empty()).rev().find_map(|app| {
        let text = app.text_of("diagnostics")?;
        Some(PastedDiagnostic::new(diagnostics::parse(text).filter(|diagnostic| diagnostic.reason.is_refusal())?, text))
    });
    if refused.is_some() {
        facts.pasted = refused;
    } else if ran.len() < apps.len() {
        // With nothing to replay, no workload is to be made up either.
        facts.replies.apps = facts.replies.apps.take().or(ran.is_empty().then(Vec::new));
        let idle = counted(apps.len() - ran.len(), "application");
        facts.assume(format!("Left out, because they ended without ever holding a container: {idle}."));
    }
}

fn replay(app: &Node, first_start: Millis, job: &mut AppEntry, facts: &mut Facts) {
    let started = millis(app, "startedTime").unwrap_or(first_start);
    let launched = millis(app, "launchTime").filter(|&launched| launched > started).unwrap_or(started);
    let duration = millis(app, "finishedTime").unwrap_or(0).saturating_sub(launched).max(1000);
    let average = |key| number(app, key).unwrap_or(0.0).max(0.0) * 1000.0 / duration as f64;
    let (memory, containers) = (average("memorySeconds"), average("vcoreSeconds").max(1.0));
    let each_mb = ((memory / containers / 1024.0).round().clamp(1.0, 1024.0)) as i64 * 1024;
    let count = (((memory - 1024.0) / each_mb as f64).round() as i64).clamp(1, yarnscope_formats::limits::TASKS.into());
    job.start = Start::At(started - first_start);
    job.groups = vec![TaskGroupEntry {
        count,
        size: Size::new(each_mb, 1),
        duration: Some(duration),
        ..TaskGroupEntry::default()
    }];
    let report = Map::new().with("app", &job.name).with("submitted_ms", started - first_start);
    facts.reported.push(report.with("finished_ms", launched + duration - first_start).node());
    facts.assume(
        "Finished applications are replayed from their start and finish times. Each holds its average memory throughout \
         (memory-seconds over running time): a 1 GB AM, and containers of one vcore each.",
    );
}
