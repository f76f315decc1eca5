//! Weighs what an embed fetches.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::shell::Shell;

/// In gzipped bytes.
struct Budget {
    what: &'static str,
    files: &'static [&'static str],
    target: usize,
    /// Where the check fails. It lies above a target that is not met, only to stop growth: lower it with every saving.
    ceiling: usize,
}

const BUDGETS: [Budget; 2] = [
    Budget { what: "the loader", files: &["yarnscope.js"], target: 5_000, ceiling: 5_000 },
    Budget {
        what: "all that an embed fetches",
        files: &["yarnscope.js", "yarnscope-viewer.js", "yarnscope-viewer_bg.wasm"],
        target: 400_000,
        ceiling: 670_000,
    },
];

pub fn check(shell: &Shell) -> Result<()> {
    let dist = shell.root.join("dist");
    for Budget { what, files, target, ceiling } in BUDGETS {
        let size = files.iter().map(|file| gzipped_size(&dist.join(file))).sum::<Result<usize>>()?;
        let verdict = if size <= target { "within" } else { "NOT WITHIN" };
        println!("{what}: {size} bytes gzipped, {verdict} its target of {target}");
        ensure!(size <= ceiling, "{what} is {} bytes over its ceiling of {ceiling}", size - ceiling);
    }
    Ok(())
}

/// At gzip's default level, which is what most servers use.
fn gzipped_size(file: &Path) -> Result<usize> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}: run `cargo xtask dist`", file.display()))?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&bytes)?;
    Ok(encoder.finish()?.len())
}
