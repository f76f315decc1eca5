//! From arguments to a finished run.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use yarnscope_core::Millis;
use yarnscope_formats::{LoadError, Options, Source, parse_time};
use yarnscope_incident::Incident;
use yarnscope_player::Run;
use yarnscope_view::Position;
use yarnscope_view::units::clock;

use crate::Exit;
use crate::fence::Block;
use crate::files::read_with_log;
use crate::log::Log;
use crate::output::{report, tell};

pub const ERASE_LINE: &str = "\r\x1b[K";

#[derive(clap::Args)]
pub struct Input {
    /// Scenarios, Hadoop's files, a ResourceManager's log, or a folder of them, in any order; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "story")]
    files: Vec<PathBuf>,
    /// Start from a built-in story (see `yarnscope stories`)
    #[arg(long, value_name = "ID")]
    story: Option<String>,
    /// Set a Hadoop property, or a value of the scenario by its path, above all files
    #[arg(long, value_name = "PROPERTY=VALUE", value_parser = property)]
    set: Vec<(String, String)>,
    /// The cluster's release, such as 3.3.6 [default: what its info reply says, or 3.4]
    #[arg(long, value_name = "VERSION")]
    hadoop: Option<String>,
    /// Start a log at this time of its clock, such as 02:30 or "2026-12-27 02:30"
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Stop at this virtual time, such as 90s or 15m, or at this time of a log's clock
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// 0 runs in lock step; other seeds spread heartbeats and delays
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// What the arguments name.
struct Given {
    log: Option<Log>,
    sources: Vec<Source>,
    options: Options,
}

impl Input {
    /// A log becomes its workload. `settings` are the cluster's own, where they are not among the files.
    pub fn read(&self, settings: &[Source]) -> Result<(Vec<Source>, Options), Exit> {
        self.given()?.into_scenario(settings)
    }

    /// The text of a fenced block may name a story and a variant.
    fn given(&self) -> Result<Given, Exit> {
        let (mut log, mut files) = read_with_log(&self.files)?;
        let block = if let [file] = &files[..] { Some(Block::read(file)?) } else { None };
        let option = |name| block.as_ref()?.get(name);
        files.retain(|_| block.as_ref().is_none_or(|block| block.has_scenario));
        let story = self.story.clone().or(option("story")).as_deref().map(yarnscope_player::story).transpose()?;
        let version = self.hadoop.as_deref().map(yarnscope_import::hadoop_version);
        let until = match &mut log {
            Some(log) => log.facts.confine(self.since.as_deref(), self.until.as_deref()).map(|()| None),
            None if self.since.is_some() => Err("--since needs a ResourceManager's log".into()),
            None => self.until.as_deref().map(parse_time).transpose().map_err(|cause| format!("--until: {cause}")),
        };
        let until = until.map_err(|cause| Exit::bad_input(&cause))?;
        let options =
            Options { variant: option("variant"), set: self.set.clone(), until, seed: self.seed, controls: Vec::new() };
        Ok(Given { log, sources: story.into_iter().chain(files).chain(version).collect(), options })
    }
}

impl Given {
    fn into_scenario(mut self, settings: &[Source]) -> Result<(Vec<Source>, Options), Exit> {
        if let Some(log) = self.log {
            let (workload, seed) = log.workload(&[&self.sources, settings].concat())?;
            self.sources.push(workload);
            self.options.seed.get_or_insert(seed);
        }
        Ok((self.sources, self.options))
    }
}

pub enum Opened {
    Log(Box<Incident>),
    Scenario(Vec<Source>, Options),
}

/// The input of a command that runs one variant.
#[derive(clap::Args)]
pub struct OneRun {
    #[command(flatten)]
    input: Input,
    /// Run one of the scenario's variants
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

impl OneRun {
    fn given(&self) -> Result<Given, Exit> {
        let mut given = self.input.given()?;
        given.options.variant = self.variant.clone().or(given.options.variant);
        Ok(given)
    }

    /// A log becomes its workload.
    pub fn read(&self) -> Result<(Vec<Source>, Options), Exit> {
        self.given()?.into_scenario(&[])
    }

    /// A log is played as it is, unless `--set` asks what would have happened otherwise.
    pub fn open(&self) -> Result<Opened, Exit> {
        match self.given()? {
            Given { log: Some(log), sources, options } if options.set.is_empty() => {
                Ok(Opened::Log(log.open(&sources)?.into()))
            }
            given => given.into_scenario(&[]).map(|(sources, options)| Opened::Scenario(sources, options)),
        }
    }
}

pub fn property(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("write PROPERTY=VALUE, such as yarn.scheduler.capacity.maximum-am-resource-percent=0.5".into()),
    }
}

/// A note's id, or else a time.
pub fn position(run: &Run, moment: String) -> Result<Position, Exit> {
    if run.loaded().notes.iter().any(|note| note.id == moment) {
        return Ok(Position::Note(moment));
    }
    let unknown = |_| Exit::bad_input(&format!("\"{moment}\" is neither a time, such as 90s, nor the id of a note"));
    parse_time(&moment).map(Position::Time).map_err(unknown)
}

/// Reports errors only.
pub fn load(sources: &[Source], options: Options) -> Result<Run, Exit> {
    let loaded = yarnscope_import::load(sources, &options).map_err(|error| refusal(&error, sources))?;
    Ok(Run::new(loaded, options))
}

pub fn refusal(error: &LoadError, sources: &[Source]) -> Exit {
    error.diagnostics.iter().for_each(|diagnostic| report(diagnostic, sources));
    if error.is_malformed() { Exit::BadInput } else { Exit::Failed }
}

/// Reports warnings and guesses too.
pub fn open(sources: &[Source], options: Options) -> Result<Run, Exit> {
    let run = load(sources, options)?;
    run.loaded().diagnostics.iter().for_each(|diagnostic| report(diagnostic, sources));
    run.assumptions().iter().for_each(|assumption| tell(&format!("assumed: {assumption}")));
    Ok(run)
}

pub fn simulate(sources: &[Source], options: Options) -> Result<Run, Exit> {
    let mut run = open(sources, options)?;
    finish(&mut run);
    Ok(run)
}

pub fn finish(run: &mut Run) {
    advance_past(run, Millis::MAX);
}

/// Shows progress on a terminal.
pub fn advance_past(run: &mut Run, time: Millis) {
    let (terminal, mut shown_at, mut shown) = (io::stderr().is_terminal(), Instant::now(), false);
    loop {
        let progress = run.advance(20_000);
        if progress.stopped.is_some() || progress.time_ms > time {
            break;
        }
        if terminal && shown_at.elapsed() > Duration::from_millis(250) {
            let [now, horizon] = [progress.time_ms, progress.horizon_ms].map(|time| clock(time / 1000 * 1000));
            _ = write!(io::stderr(), "{ERASE_LINE}simulating: {now} of {horizon}");
            (shown_at, shown) = (Instant::now(), true);
        }
    }
    if shown {
        _ = write!(io::stderr(), "{ERASE_LINE}");
    }
}
