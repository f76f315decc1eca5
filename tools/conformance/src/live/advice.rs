//! Runs the command as a user would, and reads what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cluster::Wait;
use super::{Files, Promise, Remedy, Verdict, site};

pub(super) struct Advice {
    why: Why,
    fixes: Fixes,
    given: Files,
    /// Where `fix` wrote the first one.
    written: PathBuf,
}

#[derive(Deserialize)]
struct Why {
    waiting: Option<Cause>,
}

#[derive(Deserialize)]
struct Cause {
    reason: String,
    message: String,
}

#[derive(Deserialize)]
struct Fixes {
    summary: String,
    cause: Option<Cause>,
    fixes: Vec<Fix>,
}

#[derive(Deserialize)]
struct Fix {
    takes: String,
    changes: Vec<Change>,
    ends_wait: Option<bool>,
    by_ms: Option<u64>,
    after: Outcome,
}

#[derive(Deserialize)]
struct Change {
    name: String,
    to: String,
    /// The value that is written, if there is one.
    with_margin: Option<String>,
    takes: String,
}

#[derive(Deserialize)]
struct Outcome {
    containers: u32,
}

impl Advice {
    /// Works in `directory`. The inner error is for a command that gives no answer.
    pub fn ask(command: &Path, files: &Files, app: &str, directory: &Path) -> Result<Result<Self, Verdict>> {
        let given = directory.join("given");
        site::write(files, &given)?;
        let run = |name: &str, options: &[&str]| {
            let mut command = Command::new(std::path::absolute(command)?);
            command.arg(name).args(files.keys()).arg("--json").args(options).current_dir(&given);
            let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
            fs::write(directory.join(format!("{name}.json")), &output.stdout)?;
            anyhow::Ok(output)
        };
        let (why, fix) = (run("why", &["--about", app])?, run("fix", &["--app", app, "--write", "../fix"])?);
        let written = directory.join("fix");
        Ok(read("why", &why).and_then(|why| Ok(Self { why, fixes: read("fix", &fix)?, given: files.clone(), written })))
    }

    /// The first fix, if the cause is a true one and the fix claims to end the wait.
    pub fn offer(&self, wait: &Wait) -> Result<(Remedy, Promise), Verdict> {
        let reason = judge_cause("why", self.why.waiting.as_ref(), wait)?;
        judge_cause("fix", self.fixes.cause.as_ref(), wait)?;
        let Some(fix) = self.fixes.fixes.first().filter(|fix| fix.ends_wait != Some(false)) else {
            return Err(Verdict::Unknown(format!("{reason} is true, but no fix ends it: {}", self.fixes.summary)));
        };
        let written =
            |Change { name, to, with_margin, .. }: &Change| format!("{name} = {}", with_margin.as_ref().unwrap_or(to));
        let changes: Vec<_> = fix.changes.iter().map(written).collect();
        let words = format!("{reason}, {} ({})", fix.takes, changes.join(", "));
        if fix.after.containers <= wait.holds {
            let (holds, after) = (wait.holds, fix.after.containers);
            return Err(Verdict::Differ(format!("{words} promises {after} containers, and it holds {holds} already")));
        }
        let means: Vec<&str> = fix.changes.iter().map(|change| &*change.takes).chain([&*fix.takes]).collect();
        let remedy = Remedy::read(&self.written, &means, &self.given)
            .map_err(|error| Verdict::Differ(format!("{words} cannot be carried out: {error:#}")))?;
        let preempts = if words.contains("reemption") { ", with preemption" } else { "" };
        let hidden = if wait.causes.contains_key(reason) { "" } else { ", behind another" };
        let covers = vec![("cause", format!("{reason}{hidden}")), ("fix", format!("{}{preempts}", fix.takes))];
        Ok((remedy, Promise::new(words, fix.after.containers, fix.by_ms, covers)))
    }
}

fn read<T: DeserializeOwned>(name: &str, output: &std::process::Output) -> Result<T, Verdict> {
    // `fix` exits with 1 where it finds none.
    let answer = serde_json::from_slice(&output.stdout).ok().filter(|_| matches!(output.status.code(), Some(0 | 1)));
    answer.ok_or_else(|| {
        let errors = String::from_utf8_lossy(&output.stderr);
        let error = errors.lines().find(|line| line.contains("error") || line.contains("panicked"));
        Verdict::Differ(format!("`{name}` gives no answer ({}): {}", output.status, error.unwrap_or_default()))
    })
}

fn judge_cause<'a>(name: &str, cause: Option<&'a Cause>, wait: &Wait) -> Result<&'a str, Verdict> {
    let truth: Vec<_> = wait.causes.iter().map(|(reason, evidence)| format!("{reason} ({evidence})")).collect();
    let truth = truth.join(" or ");
    match cause {
        Some(Cause { reason, .. }) if wait.causes.contains_key(reason) || wait.further.contains_key(reason) => {
            Ok(reason)
        }
        Some(Cause { reason, message }) => {
            let words = format!("`{name}` says {reason} ({message}), and Hadoop {truth}");
            Err(if reason == "unknown" { Verdict::Unknown(words) } else { Verdict::Differ(words) })
        }
        None => Err(Verdict::Differ(format!("`{name}` says that it does not wait, and Hadoop {truth}"))),
    }
}
