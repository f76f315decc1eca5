//! From arguments to a finished run.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use yarnscope_core::Millis;
use yarnscope_formats::{LoadError, Options, Source, limits, parse_time};
use yarnscope_player::Run;
use yarnscope_view::Position;
use yarnscope_view::units::clock;

use crate::Exit;
use crate::fence::Block;
use crate::output::{report, tell};

pub const ERASE_LINE: &str = "\r\x1b[K";

#[derive(clap::Args)]
pub struct Input {
    /// Scenarios, Hadoop's files or a folder of them, in any order; - is standard input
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
    /// Stop at this virtual time, such as 90s or 15m
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Millis>,
    /// 0 runs in lock step; other seeds spread heartbeats and delays
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Input {
    pub fn sources(&self) -> Result<Vec<Source>, Exit> {
        Ok(self.sources_and_variant()?.0)
    }

    /// The text of a fenced block may name a story and a variant.
    fn sources_and_variant(&self) -> Result<(Vec<Source>, Option<String>), Exit> {
        let mut files = read_all(&self.files)?;
        let block = if let [file] = &files[..] { Some(Block::read(file)?) } else { None };
        let option = |name| block.as_ref()?.get(name);
        files.retain(|_| block.as_ref().is_none_or(|block| block.has_scenario));
        let story = self.story.clone().or(option("story")).as_deref().map(yarnscope_player::story).transpose()?;
        let version = self.hadoop.as_deref().map(yarnscope_import::hadoop_version);
        Ok((story.into_iter().chain(files).chain(version).collect(), option("variant")))
    }

    pub fn options(&self, variant: Option<String>) -> Options {
        Options { variant, set: self.set.clone(), until: self.until, seed: self.seed, controls: Vec::new() }
    }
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
    pub fn read(&self) -> Result<(Vec<Source>, Options), Exit> {
        let (sources, variant) = self.input.sources_and_variant()?;
        Ok((sources, self.input.options(self.variant.clone().or(variant))))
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

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>, Exit> {
    if paths.iter().filter(|path| is_stdin(path)).count() > 1 {
        return Err(Exit::bad_input("standard input (-) can be read only once"));
    }
    let mut sources = Vec::new();
    for path in paths {
        if path.is_dir() { sources.extend(folder(path)?) } else { sources.push(source(path)?) }
    }
    Ok(sources)
}

fn source(path: &Path) -> Result<Source, Exit> {
    let name = if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() };
    let bytes = read(path).map_err(|error| Exit::bad_input(&format!("cannot read {name}: {error}")))?;
    Ok(Source::new(name, bytes))
}

/// The folder's files that bear on scheduling. Its other files and folders are listed in a note.
fn folder(folder: &Path) -> Result<Vec<Source>, Exit> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|error| Exit::bad_input(&format!("cannot read {}: {error}", folder.display())))?;
    paths.sort();
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut files = Vec::new();
    for path in paths.iter().filter(|path| path.is_file() && yarnscope_import::folder::may_matter(&name(path))) {
        match read(path) {
            Ok(bytes) => files.push(Source::new(path.display().to_string(), bytes)),
            // Such as ssl-server.xml, which only the daemons may read.
            Err(_) if !yarnscope_import::folder::must_matter(&name(path)) => {}
            Err(error) => return Err(Exit::bad_input(&format!("cannot read {}: {error}", path.display()))),
        }
    }
    let files = yarnscope_import::folder::of_folder(files);
    let passed = paths.iter().filter(|path| files.iter().all(|file| file.name != path.display().to_string()));
    let passed: Vec<String> = passed.map(|path| name(path) + if path.is_dir() { "/" } else { "" }).collect();
    if !passed.is_empty() {
        tell(&format!("{}: note: {}", folder.display(), yarnscope_import::folder::passed_over(&passed)));
    }
    if files.is_empty() {
        let wanted = "no scenario, reply or configuration file, such as yarn-site.xml";
        return Err(Exit::bad_input(&format!("the folder {} holds {wanted}", folder.display())));
    }
    Ok(files)
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    // One byte over the limit is enough to have the input refused, even if it never ends.
    reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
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
