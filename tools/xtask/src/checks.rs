//! The stages of `cargo xtask test`.

use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result};

use crate::shell::{Run, Shell};
use crate::tools::{self, WASM};
use crate::{axes, dist};

struct Stage {
    name: &'static str,
    about: &'static str,
    run: fn(&Shell) -> Result<()>,
}

const STAGES: &[Stage] = &[
    Stage { name: "fmt", about: "rustfmt", run: format },
    Stage { name: "clippy", about: "clippy, native and wasm32, with warnings denied", run: clippy },
    Stage { name: "native", about: "cargo test", run: native },
    Stage { name: "wasm", about: "wasm-bindgen-test in headless Chromium", run: wasm },
    Stage { name: "dist", about: "build dist/, which the next stages read", run: dist::build },
    Stage { name: "sizes", about: "that what an embed fetches is within its budget", run: sizes },
    Stage { name: "growth", about: "the work at ten times the input, by counting", run: growth },
    Stage { name: "lint", about: "ESLint and tsc", run: lint },
    Stage { name: "browser", about: "Playwright against dist/", run: browser },
    Stage {
        name: "conformance",
        about: "a small batch against real Hadoop, input by input, with --logs and with --live",
        run: against_hadoop,
    },
];

/// The packages that run in a browser.
const WASM_PACKAGES: &str =
    "-p yarnscope-viewer -p yarnscope-playground -p yarnscope-embed -p yarnscope-engine -p yarnscope-api";

pub fn describe() -> String {
    STAGES.iter().map(|stage| format!("  {:<24}{}\n", stage.name, stage.about)).collect()
}

/// Runs the named stages, or all. A failure does not stop the rest, so that one run shows everything to mend.
pub fn run(shell: &Shell, names: &[&str]) -> Result<ExitCode> {
    let stages = select(names)?;
    // Settle on a toolchain first, or the early stages would build with one and the later with another.
    tools::wasm_target(shell)?;
    let mut report = String::new();
    let mut failed = false;
    for stage in stages {
        eprintln!("\n=== {}: {}", stage.name, stage.about);
        let started = Instant::now();
        let result = (stage.run)(shell).inspect_err(|error| eprintln!("error: {error:#}"));
        failed |= result.is_err();
        let verdict = result.map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".to_owned());
        report += &format!("{:<12}{:>5} s  {verdict}\n", stage.name, started.elapsed().as_secs());
    }
    print!("\n{report}");
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn select(names: &[&str]) -> Result<Vec<&'static Stage>> {
    if names.is_empty() {
        return Ok(STAGES.iter().collect());
    }
    let find = |name: &&str| {
        let stage = STAGES.iter().find(|stage| stage.name == *name);
        stage.with_context(|| format!("there is no stage `{name}`. The stages are:\n{}", describe()))
    };
    names.iter().map(find).collect()
}

fn format(shell: &Shell) -> Result<()> {
    tools::rust_component(shell, "fmt", "rustfmt")?;
    shell.line("cargo fmt --all --check").run()
}

fn clippy(shell: &Shell) -> Result<()> {
    tools::rust_component(shell, "clippy", "clippy")?;
    shell.line("cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    shell.line(&format!("cargo clippy --locked {WASM_PACKAGES} --all-targets --target {WASM} -- -D warnings")).run()
}

fn native(shell: &Shell) -> Result<()> {
    shell.line("cargo test --locked --workspace --no-fail-fast").run()
}

fn wasm(shell: &Shell) -> Result<()> {
    tools::wasm(shell)?;
    let browser = tools::browser(shell)?;
    let mut cargo =
        shell.line(&format!("cargo test --locked --package yarnscope-viewer --test browser --target {WASM}"));
    // The limit covers a whole test binary, built without optimisation.
    cargo.env("CHROMEDRIVER", browser.driver).env("WASM_BINDGEN_TEST_TIMEOUT", "300").run()
}

fn lint(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    shell.line("npm run --silent lint").run()
}

fn sizes(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    shell.line("npm test --silent -- --grep @sizes").env("CHROMIUM", tools::browser(shell)?.chromium).run()
}

fn growth(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    tools::WASM_OPT.install(shell)?;
    let (folder, features) = (axes::write(shell)?, dist::WASM_FEATURES);
    // This has the module call an import at each function's entry and each turn of a loop.
    shell
        .line(&format!("wasm-opt --log-execution {features} dist/yarnscope-api_bg.wasm -o"))
        .arg(folder.join("counting.wasm"))
        .run()?;
    shell.line("npm test --silent -- --grep @growth --workers 100%").env("AXES", folder).run()
}

fn browser(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    tools::MDBOOK.install(shell)?;
    // The command, to compare with the wasm. `cargo build` would choose other features, and compile everything again.
    shell.line("cargo test --locked --workspace --no-run --quiet").run()?;
    let mut playwright = shell.line("npm test --silent -- --grep-invert @sizes|@growth");
    playwright.env("FIREFOX", tools::firefox(shell)?).env("DOCUSAURUS_MODULES", tools::docusaurus(shell)?);
    playwright.env("CHROMIUM", tools::browser(shell)?.chromium).env("MKDOCS_PYTHON", tools::mkdocs(shell)?).run()
}

fn against_hadoop(shell: &Shell) -> Result<()> {
    conformance(shell)?.args(["--seeds", "0..12"]).run()?;
    conformance(shell)?.args(["--seeds", "0..8", "--scheduler", "fair"]).run()?;
    conformance(shell)?.args(["--logs", "--seeds", "0..2"]).run()?;
    conformance(shell)?.args(["--live", "--recorded"]).run()?;
    // The browser stage holds the page's export to this file, byte for byte.
    conformance(shell)?.args(["--check", "tests/browser/fixtures/exported.xml"]).run()
}

/// The program that compares the simulator with real Hadoop, ready for its arguments.
pub fn conformance(shell: &Shell) -> Result<Command> {
    tools::java(shell)?;
    let mut cargo = shell.line("cargo run --quiet --manifest-path");
    cargo.arg(shell.root.join("tools/conformance/Cargo.toml")).arg("--");
    Ok(cargo)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_stage_is_refused_before_any_runs() {
        let error = select(&["fmt", "clipy"]).err().unwrap().to_string();
        assert!(error.starts_with("there is no stage `clipy`") && error.contains("clippy"), "{error}");
    }
}
