//! The `yarnscope` command.

mod check;
mod compare;
mod explore;
mod fence;
mod files;
mod fix;
mod input;
mod log;
mod output;
mod record;
mod render;
mod run;
mod seeds;
mod stories;
mod verdict;
mod why;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Simulate Hadoop YARN's scheduling, and explain it.
#[derive(Parser)]
#[command(name = "yarnscope", version, after_help = EXAMPLES)]
enum Command {
    /// Run a scenario, a story or Hadoop's own files, or play a ResourceManager's log
    Run(run::Arguments),
    /// Report all that Hadoop would refuse or ignore in a configuration
    Check(check::Arguments),
    /// Explain an application, container, node or queue at one moment
    Why(why::Arguments),
    /// Find the smallest changes that end an application's wait, and write the changed files
    Fix(fix::Arguments),
    /// Run two variants or configurations, and show where and how they differ
    Compare(compare::Arguments),
    /// Draw one moment, or a stretch that plays by itself, as SVG
    Render(render::Arguments),
    /// Print a scenario with its frames, so that an embed plays it without fetching the simulator
    Record(record::Arguments),
    /// Run many seeds with shifted timing and faults, and shrink what breaks
    Explore(explore::Arguments),
    /// List the built-in stories
    Stories(stories::Arguments),
}

const EXAMPLES: &str = "\
Examples:
  yarnscope run --story yarn-4148 --variant before
  yarnscope check capacity-scheduler.xml yarn-site.xml
  yarnscope why capacity-scheduler.xml jobs.yaml
  yarnscope run resourcemanager.log --since 02:00 --until 03:00
  yarnscope compare --story yarn-2022";

/// Why a command does not exit with 0. The cause has been reported already, except for `Output`.
enum Exit {
    /// An `expect` failed, Hadoop would refuse the configuration, or a search found a violation.
    Failed,
    /// Malformed input or bad usage.
    BadInput,
    Output(io::Error),
}

impl Exit {
    fn bad_input(message: &str) -> Self {
        output::tell(&format!("error: {message}"));
        Self::BadInput
    }
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<yarnscope_view::Failure> for Exit {
    fn from(failure: yarnscope_view::Failure) -> Self {
        Self::bad_input(&failure.message)
    }
}

fn main() -> ExitCode {
    let out = &mut BufWriter::new(io::stdout().lock());
    let result = match Command::parse() {
        Command::Run(arguments) => run::run(arguments, out),
        Command::Check(arguments) => check::check(arguments, out),
        Command::Why(arguments) => why::why(arguments, out),
        Command::Fix(arguments) => fix::fix(arguments, out),
        Command::Compare(arguments) => compare::compare(arguments, out),
        Command::Render(arguments) => render::render(arguments, out),
        Command::Record(arguments) => record::record(arguments, out),
        Command::Explore(arguments) => explore::explore(arguments, out),
        Command::Stories(arguments) => stories::stories(arguments, out),
    };
    let flushed = out.flush();
    ExitCode::from(match result.and(flushed.map_err(Exit::from)) {
        Ok(()) => 0,
        Err(Exit::Failed) => 1,
        Err(Exit::BadInput) => 2,
        // The reader has all that it wants, as with `| head`.
        Err(Exit::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(Exit::Output(error)) => {
            output::tell(&format!("error: cannot write the output: {error}"));
            2
        }
    })
}
