//! Builds the static site in `dist/`: the playground, the element and API beside it, and the manual in `docs/`.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::shell::{Run, Shell};
use crate::tools::{self, WASM};

/// Each package with the name of its wasm module in `dist/`.
const MODULES: [(&str, &str); 3] = [
    ("yarnscope-embed", "yarnscope-viewer"),
    ("yarnscope-engine", "yarnscope-engine"),
    ("yarnscope-api", "yarnscope-api"),
];
const ESBUILD: &str = "npx esbuild --format=esm --log-level=warning";
/// wasm-bindgen's output, where tsconfig.json looks for it.
const BINDINGS: &str = "target/bindings";
/// What rustc may emit for wasm32, which wasm-opt must be told of.
pub const WASM_FEATURES: &str = "--enable-bulk-memory --enable-multivalue --enable-mutable-globals \
    --enable-nontrapping-float-to-int --enable-reference-types --enable-sign-ext";
/// Inlining, merging and ordering by use make the file smaller, but the download larger. Ordering by name puts like
/// code together. The lowest kilobyte is the far end of the stack, so additions to addresses may become offsets.
const SHRINK: &str = "--one-caller-inline-max-function-size 30 --skip-pass=reorder-functions \
    --skip-pass=merge-similar-functions --skip-pass=local-cse --zero-filled-memory --low-memory-unused \
    -Oz --flatten --rereloop -Oz --gufa -Oz --reorder-functions-by-name --strip-debug --strip-producers";
/// A standard library built for size, without the text and formatting of panics, saves an eighth of each download.
/// These flags are not stable yet.
const SMALL_STD: &str = "-Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size";
const SMALL_STD_RUSTFLAGS: &str = "-Zunstable-options -Cpanic=immediate-abort -Zinline-mir=no";

pub fn build(shell: &Shell) -> Result<()> {
    tools::node(shell)?;
    tools::MDBOOK.install(shell)?;
    tools::WASM_OPT.install(shell)?;
    // First, because Trunk empties dist/.
    trunk(shell, "build --release")?.run()?;
    embed(shell)
}

/// Trunk, held to the tools on the `PATH`.
pub fn trunk(shell: &Shell, arguments: &str) -> Result<Command> {
    tools::wasm(shell)?;
    tools::TRUNK.install(shell)?;
    // `--offline` stops Trunk's own downloads of tools, but puts cargo offline too.
    shell.line("cargo fetch --quiet").run()?;
    Ok(shell.line(&format!("trunk {arguments} --offline")))
}

/// The playground's YAML editor and the manual. It runs without them, so only a release must have them.
pub fn beside_playground(shell: &Shell) -> Result<()> {
    let folder = PathBuf::from(env::var_os("TRUNK_STAGING_DIR").context("only Trunk runs this")?);
    let editor = || {
        tools::node(shell)?;
        let mut esbuild = shell.line(&format!("{ESBUILD} --minify --bundle web/editor/yarnscope-editor.ts"));
        esbuild.arg(format!("--outdir={}", folder.display())).run()
    };
    let manual = || tools::MDBOOK.install_prebuilt(shell).and_then(|()| manual(shell, &folder));
    match editor().and(manual()) {
        Err(error) if env::var("TRUNK_PROFILE").is_ok_and(|profile| profile == "debug") => {
            eprintln!("note: the YAML editor or the manual is left out: {error:#}");
            Ok(())
        }
        result => result,
    }
}

/// The element with its recordings, the JavaScript API and the package's command.
pub fn embed(shell: &Shell) -> Result<()> {
    tools::wasm(shell)?;
    tools::WASM_OPT.install(shell)?;
    tools::node(shell)?;
    let dist = shell.root.join("dist");
    fs::create_dir_all(dist.join("types"))?;
    modules(shell)?;
    scripts(shell)?;
    record_stories(shell, &dist)?;
    copy(&shell.root.join(BINDINGS).join("yarnscope-api.d.ts"), &dist.join("types"))?;
    copy(&shell.root.join("LICENSE"), &dist)?;
    fs::read_dir(shell.root.join("web/embed/static"))?.try_for_each(|file| copy(&file?.path(), &dist))
}

fn modules(shell: &Shell) -> Result<()> {
    let packages = MODULES.map(|(package, _)| format!("--package={package}"));
    let cargo = || shell.line(&format!("cargo build --profile small --target {WASM} {}", packages.join(" ")));
    let small = tools::rust_source(shell).and_then(|()| {
        cargo().args(SMALL_STD.split(' ')).env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", SMALL_STD_RUSTFLAGS).run()
    });
    small.or_else(|error| {
        eprintln!("note: {error:#}; using the prebuilt standard library, which makes embeds larger");
        cargo().env("RUSTFLAGS", "").run()
    })?;
    std::thread::scope(|scope| {
        let threads = MODULES.map(|(package, name)| scope.spawn(move || bind_and_shrink(shell, package, name)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("running a tool does not panic"))
    })
}

fn bind_and_shrink(shell: &Shell, package: &str, name: &str) -> Result<()> {
    let options = "--target web --omit-default-module-path --remove-producers-section";
    let mut bind = shell.line(&format!("wasm-bindgen {options} --out-dir {BINDINGS} --out-name {name}"));
    bind.arg(shell.target.join(format!("{WASM}/small/{}.wasm", package.replace('-', "_")))).run()?;
    number_imports(&shell.root.join(BINDINGS), name)?;
    shell.line(&format!("wasm-opt {SHRINK} {WASM_FEATURES} -o dist/{name}_bg.wasm {BINDINGS}/{name}_bg.wasm")).run()
}

/// wasm-bindgen gives each import a long name and a hash, which compress badly. A count of the same length does as well.
fn number_imports(bindings: &Path, name: &str) -> Result<()> {
    const PREFIX: &str = "__wbg_";
    let files = [format!("{name}.js"), format!("{name}_bg.wasm")].map(|file| bindings.join(file));
    let script = fs::read_to_string(&files[0])?;
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|digit| digit.is_ascii_hexdigit());
    let words =
        script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter_map(|word| word.strip_prefix(PREFIX));
    let imports: Vec<_> = words.filter(|word| word.rsplit('_').next().is_some_and(is_hash)).collect();
    for file in &files {
        let mut bytes = fs::read(file)?;
        for start in PREFIX.len()..bytes.len() {
            let (before, rest) = bytes.split_at_mut(start);
            if before.ends_with(PREFIX.as_bytes())
                && let Some(number) = imports.iter().position(|import| rest.starts_with(import.as_bytes()))
            {
                let length = imports[number].len();
                rest[..length].copy_from_slice(format!("{number:0length$}").as_bytes());
            }
        }
        fs::write(file, bytes)?;
    }
    Ok(())
}

fn scripts(shell: &Shell) -> Result<()> {
    let esbuild = |arguments: &str| shell.line(&format!("{ESBUILD} --outdir=dist {arguments}")).run();
    let each_module = |text: fn(&str) -> String| MODULES.map(|(_, name)| text(name)).join(" ");
    let styles = "web/embed/js/element.css web/embed/js/viewer.css";
    shell.line(&format!("npx esbuild --log-level=warning --minify --bundle --outdir={BINDINGS} {styles}")).run()?;
    // Bundled apart from the loader, so that a page pays for them only when it needs them.
    esbuild(&format!("--minify {BINDINGS}/yarnscope-engine.js {BINDINGS}/yarnscope-api.js"))?;
    esbuild("--minify --bundle --loader:.css=text web/embed/js/yarnscope-viewer.ts")?;
    let separate = each_module(|name| format!("--external:./{name}.js"))
        + " --external:./yarnscope.js --external:./yarnscope-stories.js";
    esbuild(&format!(
        "--minify --bundle --loader:.css=text {separate} web/embed/js/yarnscope.ts web/embed/js/embed.ts"
    ))?;
    esbuild(&format!(
        "--bundle --platform=node {separate} web/embed/js/yarnscope-playground.ts web/embed/js/record-stories.ts"
    ))?;
    shell.line("npx tsc --project web/embed/tsconfig.types.json").run()
}

fn record_stories(shell: &Shell, dist: &Path) -> Result<()> {
    shell.line("node dist/record-stories.js").run()?;
    Ok(fs::remove_file(dist.join("record-stories.js"))?)
}

pub fn manual(shell: &Shell, site: &Path) -> Result<()> {
    tools::MDBOOK.install(shell)?;
    shell.line("mdbook build docs --dest-dir").arg(site.join("docs")).run()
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
