//! The native side of `cargo xtask bench`. docs/src/performance.md explains the figures.

mod day;
mod growth;
mod log;
mod process;
mod replay;
mod replies;
mod scaling;

use anyhow::Result;
use clap::Parser;

/// As in the `yarnscope` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures speed and memory. `cargo xtask bench tab` measures the page, and without a part all run.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Part {
    /// The core against Hadoop on the same inputs, natively and in Chrome
    Core(replay::Arguments),
    /// The generated day against real time, with its checkpoints and seeks
    Day(day::Arguments),
    /// Time and memory at ten times the input, along one axis at a time
    Growth(growth::Arguments),
    /// Reading a ResourceManager's log, natively and in a tab
    Log(log::Arguments),
    /// `why` and `fix` on a large cluster's replies, against reading them
    Replies(replies::Arguments),
    /// Time and memory at ten times the nodes and the work
    Scaling,
    /// One run of `scaling`, in a process of its own
    #[command(hide = true)]
    Simulate(scaling::Run),
    /// One run of `growth`
    #[command(hide = true)]
    Usage {
        #[arg(required = true)]
        command: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Part::parse() {
        Part::Core(arguments) => replay::run(&arguments),
        Part::Day(arguments) => day::run(&arguments),
        Part::Growth(arguments) => growth::run(&arguments),
        Part::Log(arguments) => log::run(&arguments),
        Part::Replies(arguments) => replies::run(&arguments),
        Part::Usage { command } => growth::print_usage(&command),
        Part::Scaling => scaling::run(),
        Part::Simulate(run) => scaling::simulate(&run),
    }
}
