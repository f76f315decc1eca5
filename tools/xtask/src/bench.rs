//! `cargo xtask bench`: builds and runs the benchmarks.

use std::path::Path;

use anyhow::{Result, bail};

use crate::axes;
use crate::shell::{Run, Shell};
use crate::tools::{self, WASM};

const PARTS: [&str; 8] = ["core", "day", "growth", "log", "picture", "replies", "scaling", "tab"];
const CRATE: &str = "--quiet --package yarnscope-bench --profile measure";
/// Beside the packages that it imports.
const SCRIPT: &str = "node_modules/.cache/bench-core.mjs";

pub fn run(shell: &Shell, arguments: &[&str]) -> Result<()> {
    match arguments {
        [] => PARTS.iter().try_for_each(|part| run(shell, &[part])),
        ["core", options @ ..] => core(shell, options),
        ["day" | "scaling" | "--help" | "-h", ..] => native(shell).args(arguments).run(),
        ["growth", axes @ ..] => on_command(shell, "growth", &axes::write(shell)?)?.args(axes).run(),
        ["log"] => {
            on_command(shell, "log", &shell.target.join("bench-log"))?.run().and_then(|()| in_browser(shell, "log"))
        }
        ["replies"] => on_command(shell, "replies", &shell.target.join("bench-replies"))?.run(),
        [part @ ("picture" | "tab")] => in_browser(shell, part),
        _ => bail!("there is no benchmark `{}`. The parts are: {}", arguments.join(" "), PARTS.join(", ")),
    }
}

fn native(shell: &Shell) -> std::process::Command {
    shell.line(&format!("cargo run {CRATE} --"))
}

fn core(shell: &Shell, options: &[&str]) -> Result<()> {
    let mut bench = native(shell);
    bench.arg("core").args(options);
    if !options.contains(&"--no-hadoop") {
        tools::java(shell)?;
    }
    if !options.contains(&"--no-chrome") {
        tools::wasm_target(shell)?;
        shell.line(&format!("cargo rustc {CRATE} --lib --crate-type cdylib --target {WASM}")).run()?;
        tools::node(shell)?;
        // Node.js 20 cannot run TypeScript itself.
        shell.line(&format!("npx esbuild tests/browser/bench/core.ts --log-level=error --outfile={SCRIPT}")).run()?;
        bench.env("BENCH_WASM", shell.target.join(WASM).join("measure/yarnscope_bench.wasm"));
        bench.env("BENCH_SCRIPT", SCRIPT).env("CHROMIUM", tools::browser(shell)?.chromium);
    }
    bench.run()
}

/// A part that times the release build of the command, and has its inputs in this folder.
fn on_command(shell: &Shell, part: &str, inputs: &Path) -> Result<std::process::Command> {
    shell.line("cargo build --quiet --release --package yarnscope").run()?;
    let mut bench = native(shell);
    bench.arg(part).arg(shell.target.join("release/yarnscope")).arg(inputs);
    Ok(bench)
}

fn in_browser(shell: &Shell, part: &str) -> Result<()> {
    crate::dist::build(shell)?;
    let mut playwright = shell.line(&format!("npx playwright test --config tests/browser/bench {part}.bench"));
    playwright.env("CHROMIUM", tools::browser(shell)?.chromium).env("LOG", shell.target.join("bench-log/200.log")).run()
}
