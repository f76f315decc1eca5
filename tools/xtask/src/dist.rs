//! Builds the static site in `dist/`: the playground, the element and API beside it, and the manual in `docs/`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::pack;
use crate::shell::{Run, Shell};
use crate::tools::{self, WASM};

/// Each package with the name of its wasm module in `dist/`.
const MODULES: [(&str, &str); 2] = [("yarnscope-embed", "yarnscope-viewer"), ("yarnscope-api", "yarnscope-api")];
/// wasm-bindgen's output, where tsconfig.json looks for it.
const BINDINGS: &str = "target/bindings";
/// What rustc may emit for wasm32, which wasm-opt must be told of.
const WASM_FEATURES: &str = "--enable-bulk-memory --enable-multivalue --enable-mutable-globals \
    --enable-nontrapping-float-to-int --enable-reference-types --enable-sign-ext";
/// Inlining, merging and reordering make the file smaller, but the download larger.
const SHRINK: &str = "-Oz --strip-debug --strip-producers --one-caller-inline-max-function-size 30 \
    --skip-pass=reorder-functions --skip-pass=merge-similar-functions";

pub fn build(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    // First, because Trunk empties dist/.
    trunk(shell, "build")?.run()?;
    embed(shell)?;
    manual(shell)
}

/// Trunk in release mode, held to the tools on the `PATH`.
pub fn trunk(shell: &Shell, verb: &str) -> Result<Command> {
    tools::wasm(shell)?;
    tools::TRUNK.install(shell)?;
    // `--offline` stops Trunk's own downloads of tools, but puts cargo offline too.
    shell.line("cargo fetch --quiet").run()?;
    Ok(shell.line(&format!("trunk {verb} --release --offline")))
}

/// The element, the JavaScript API and the package's command.
pub fn embed(shell: &Shell) -> Result<()> {
    tools::wasm(shell)?;
    tools::node(shell)?;
    let dist = shell.root.join("dist");
    fs::create_dir_all(dist.join("types"))?;
    modules(shell)?;
    scripts(shell)?;
    copy(&shell.root.join(BINDINGS).join("yarnscope-api.d.ts"), &dist.join("types"))?;
    copy(&shell.root.join("LICENSE"), &dist)?;
    fs::read_dir(shell.root.join("web/embed/static"))?.try_for_each(|file| copy(&file?.path(), &dist))
}

fn modules(shell: &Shell) -> Result<()> {
    for (package, name) in MODULES {
        let options = "--target web --omit-default-module-path --remove-name-section --remove-producers-section";
        let mut bind = shell.line(&format!("wasm-bindgen {options} --out-dir {BINDINGS} --out-name {name}"));
        bind.arg(build_small(shell, package)?).run()?;
        shrink(shell, &shell.root.join(format!("{BINDINGS}/{name}_bg.wasm")), &format!("dist/{name}_bg.wasm"))?;
    }
    let unpacker = shrink(shell, &build_small(shell, "yarnscope-unpack")?, &format!("{BINDINGS}/unpack.wasm"))?;
    let viewer = shell.root.join("dist/yarnscope-viewer_bg.wasm");
    Ok(fs::write(&viewer, pack::self_extracting(fs::read(unpacker)?, &fs::read(&viewer)?)?)?)
}

/// One package at a time, or cargo would give the element the importers that only the API asks for.
fn build_small(shell: &Shell, package: &str) -> Result<PathBuf> {
    shell.line(&format!("cargo build --package {package} --profile small --target {WASM}")).run()?;
    Ok(shell.target.join(format!("{WASM}/small/{}.wasm", package.replace('-', "_"))))
}

fn shrink(shell: &Shell, module: &Path, output: &str) -> Result<PathBuf> {
    shell.line(&format!("wasm-opt {SHRINK} {WASM_FEATURES} -o {output}")).arg(module).run()?;
    Ok(shell.root.join(output))
}

fn scripts(shell: &Shell) -> Result<()> {
    let esbuild = |arguments: &str| {
        shell.line(&format!("npx esbuild --format=esm --outdir=dist --log-level=warning {arguments}")).run()
    };
    // Bundled apart from the loader, so that a page pays for them only when it needs them.
    esbuild(&format!("--minify {BINDINGS}/yarnscope-viewer.js {BINDINGS}/yarnscope-api.js"))?;
    let pages = "web/embed/js/yarnscope.ts web/embed/js/embed.ts";
    let separate = ["yarnscope", "yarnscope-viewer", "yarnscope-api"].map(|name| format!("--external:./{name}.js"));
    esbuild(&format!("--minify --bundle --loader:.css=text {} {pages}", separate.join(" ")))?;
    esbuild("--minify --bundle web/editor/yarnscope-editor.ts")?;
    esbuild("--bundle --platform=node web/embed/js/yarnscope-playground.ts")?;
    shell.line("npx tsc --project web/embed/tsconfig.types.json").run()
}

pub fn manual(shell: &Shell) -> Result<()> {
    tools::MDBOOK.install(shell)?;
    shell.line("mdbook build docs").run()
}

fn copy(file: &Path, directory: &Path) -> Result<()> {
    let name = file.file_name().unwrap_or_default();
    fs::copy(file, directory.join(name)).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(())
}

/// Packs `dist/` as a folder named `yarnscope`, to unpack into any static site.
pub fn archive(shell: &Shell) -> Result<PathBuf> {
    let path = shell.root.join(concat!("target/yarnscope-", env!("CARGO_PKG_VERSION"), ".tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::best()));
    archive.append_dir_all("yarnscope", shell.root.join("dist"))?;
    archive.into_inner()?.finish()?;
    Ok(path)
}
