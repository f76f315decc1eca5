//! Builds the static site in `dist/`.

use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, Shell};
use crate::tools;

pub fn build(shell: &Shell) -> Result<()> {
    trunk(shell, "build")?.run()?;
    if shell.root.join("docs/book.toml").exists() {
        tools::MDBOOK.install(shell)?;
    }
    Ok(())
}

/// Trunk in release mode, held to the tools on the `PATH`.
pub fn trunk(shell: &Shell, verb: &str) -> Result<Command> {
    tools::wasm(shell)?;
    tools::TRUNK.install(shell)?;
    // `--offline` stops Trunk's own downloads of tools, but puts cargo offline too.
    shell.line("cargo fetch --quiet").run()?;
    Ok(shell.line(&format!("trunk {verb} --release --offline")))
}
