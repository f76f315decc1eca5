//! `cargo xtask`: installs the tools that a chore needs, then does the chore.

mod axes;
mod bench;
mod checks;
mod dist;
mod shell;
mod tools;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::shell::{Run, Shell};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve [--port N]        serve the playground on loopback, and rebuild it on every change
  test [STAGE]...         run every check, or only the named stages
  dist [embed | manual]   write the static site to dist/, or only one part of it
  archive                 pack the static site as target/yarnscope-VERSION.tar.gz
  conformance [ARG]...    compare the simulator with real Hadoop
  bench [PART] [ARG]...   measure speed and memory: core, day, growth, picture, replies, scaling, tab, or all

Missing tools are installed into $YARNSCOPE_CACHE (default: ~/.cache/yarnscope).";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    run(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(arguments: &[&str]) -> Result<ExitCode> {
    let shell = Shell::new()?;
    match arguments {
        ["serve", options @ ..] => dist::trunk(&shell, "serve")?.args(options).run()?,
        // Trunk's hook, which is told the folder.
        ["beside-playground"] => dist::beside_playground(&shell)?,
        ["test", stages @ ..] => return checks::run(&shell, stages),
        ["dist"] => dist::build(&shell)?,
        ["dist", "embed"] => dist::embed(&shell)?,
        ["dist", "manual"] => dist::manual(&shell, &shell.root.join("dist"))?,
        ["archive"] => {
            dist::build(&shell)?;
            println!("{}", dist::archive(&shell)?.display());
        }
        ["conformance", arguments @ ..] => {
            // The caller's directory, so that relative file names mean what they typed.
            return checks::conformance(&shell)?.args(arguments).current_dir(std::env::current_dir()?).exit_code();
        }
        ["bench", arguments @ ..] => bench::run(&shell, arguments)?,
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}\n\nStages:\n{}", checks::describe()),
        _ => bail!("`{}` is not a command\n\n{USAGE}", arguments.join(" ")),
    }
    Ok(ExitCode::SUCCESS)
}
