//! Finds each tool, or installs it into the cache. Every function here is quick when there is nothing to do.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{Run, Shell};

pub const WASM: &str = "wasm32-unknown-unknown";

/// The command must be the same release as the crate in Cargo.lock.
const WASM_BINDGEN: &str = "0.2.130";
/// The toolchain taken from conda-forge when rustup cannot add the wasm32 target.
const CONDA_RUST: &str = "1.96.0";
const MKDOCS_MATERIAL: &str = "9.8.*";
const DOCUSAURUS: &str = "3.10.2";
const OLDEST_NODE: u32 = 20;
/// Without a network, rustup waits for many minutes before it gives up.
const RUSTUP_LIMIT: Duration = Duration::from_secs(120);

/// A program that conda-forge has prebuilt and that cargo can otherwise compile.
pub struct Program {
    name: &'static str,
    conda: &'static str,
    cargo: &'static str,
}

pub const TRUNK: Program = Program { name: "trunk", conda: "trunk=0.21.14", cargo: "trunk@0.21.14" };
pub const WASM_OPT: Program = Program { name: "wasm-opt", conda: "binaryen=121", cargo: "wasm-opt@0.116.1" };
pub const MDBOOK: Program = Program { name: "mdbook", conda: "mdbook=0.5.2", cargo: "mdbook@0.5.2" };

/// The directories that go before the user's `PATH`.
pub fn bin_directories(cache: &Path) -> [PathBuf; 3] {
    [wasm_bindgen_root(cache), cache.join("conda"), cache.join("cargo")].map(|root| root.join("bin"))
}

fn wasm_bindgen_root(cache: &Path) -> PathBuf {
    cache.join(format!("wasm-bindgen-{WASM_BINDGEN}"))
}

/// Everything that turns Rust into a wasm module for the browser.
pub fn wasm(shell: &Shell) -> Result<()> {
    wasm_target(shell)?;
    wasm_bindgen(shell)
}

/// The wasm32 standard library. This may change which `cargo` is first on the `PATH`.
pub fn wasm_target(shell: &Shell) -> Result<()> {
    let installed = || {
        let directory = shell.line("rustc --print target-libdir --target").arg(WASM).read();
        directory.is_ok_and(|directory| Path::new(&directory).is_dir())
    };
    if installed() {
        return Ok(());
    }
    if let Err(error) = shell.line("rustup target add").arg(WASM).run_within(RUSTUP_LIMIT) {
        eprintln!("{error:#}; trying conda-forge");
    }
    if !installed() {
        conda(shell, &[&format!("rust={CONDA_RUST}"), &format!("rust-std-{WASM}={CONDA_RUST}")])
            .with_context(|| format!("Rust's {WASM} target is missing: add it with `rustup target add {WASM}`"))?;
    }
    Ok(())
}

/// The standard library's source.
pub fn rust_source(shell: &Shell) -> Result<()> {
    if Path::new(&shell.line("rustc --print sysroot").read()?).join("lib/rustlib/src/rust/library").is_dir() {
        return Ok(());
    }
    shell.line("rustup component add rust-src").run_within(RUSTUP_LIMIT)
}

/// A toolchain component, such as `clippy`, that minimal rustup profiles leave out.
pub fn rust_component(shell: &Shell, subcommand: &str, component: &str) -> Result<()> {
    if shell.command("cargo").args([subcommand, "--version"]).read().is_ok() {
        return Ok(());
    }
    shell.line("rustup component add").arg(component).run_within(RUSTUP_LIMIT)
}

fn wasm_bindgen(shell: &Shell) -> Result<()> {
    let version = shell.line("wasm-bindgen --version").read();
    if version.is_ok_and(|version| version.split_whitespace().nth(1) == Some(WASM_BINDGEN)) {
        return Ok(());
    }
    cargo_install(shell, &format!("wasm-bindgen-cli@{WASM_BINDGEN}"), &wasm_bindgen_root(&shell.cache))
}

impl Program {
    pub fn install_prebuilt(&self, shell: &Shell) -> Result<()> {
        shell.find(self.name).map_or_else(|| conda(shell, &[self.conda]), |_| Ok(()))
    }

    pub fn install(&self, shell: &Shell) -> Result<()> {
        self.install_prebuilt(shell).or_else(|error| {
            eprintln!("{error:#}; compiling {} instead", self.name);
            cargo_install(shell, self.cargo, &shell.cache.join("cargo"))
        })
    }
}

/// Compiles a tool without optimisation: it runs for seconds, and a release build takes many minutes.
fn cargo_install(shell: &Shell, package: &str, root: &Path) -> Result<()> {
    let install = |flags: &[&str]| {
        let mut cargo = shell.line("cargo install --force --root");
        cargo.arg(root).arg(package).args(flags);
        cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
        cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16").run()
    };
    // A mirror may lack a version that the tool's own lock file names.
    install(&["--locked"]).or_else(|_| install(&[]))
}

fn conda(shell: &Shell, packages: &[&str]) -> Result<()> {
    ensure!(shell.find("micromamba").is_some(), "micromamba is not installed");
    let prefix = shell.cache.join("conda");
    let verb = if prefix.join("conda-meta").is_dir() { "install" } else { "create" };
    let mut micromamba = shell.command("micromamba");
    micromamba.args([verb, "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    micromamba.arg(prefix).args(packages).run()
}

/// Installs system packages when that needs no password; otherwise names them, with the command.
fn apt(shell: &Shell, what: &str, packages: &str) -> Result<()> {
    let is_root = shell.line("id -u").read().is_ok_and(|id| id == "0");
    if !is_root || shell.find("apt-get").is_none() {
        bail!("this needs {what}. On Debian: sudo apt-get install {packages}");
    }
    shell.line("apt-get update --quiet").run()?;
    let install = format!("apt-get install --yes --quiet --no-install-recommends {packages}");
    shell.line(&install).env("DEBIAN_FRONTEND", "noninteractive").run()
}

pub struct Browser {
    pub chromium: PathBuf,
    pub driver: PathBuf,
}

/// Chromium or Chrome and its driver: from `$CHROMIUM` and `$CHROMEDRIVER`, else the `PATH`.
pub fn browser(shell: &Shell) -> Result<Browser> {
    let locate = |variable, names: &[&str]| {
        env::var_os(variable).map(PathBuf::from).or_else(|| names.iter().find_map(|name| shell.find(name)))
    };
    let find = || {
        let chromium = locate("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"])?;
        Some(Browser { chromium, driver: locate("CHROMEDRIVER", &["chromedriver"])? })
    };
    if find().is_none() {
        let what = "Chromium and chromedriver, on the PATH or named by $CHROMIUM and $CHROMEDRIVER";
        apt(shell, what, "chromium chromium-driver fonts-dejavu-core")?;
    }
    find().context("Chromium was installed but is not on the PATH")
}

/// Node.js and the packages of package-lock.json.
pub fn node(shell: &Shell) -> Result<()> {
    let version = shell.line("node --version").read().unwrap_or_default();
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
    if major.is_none_or(|major| major < OLDEST_NODE) {
        conda(shell, &[&format!("nodejs>={OLDEST_NODE}")])
            .with_context(|| format!("this needs Node.js {OLDEST_NODE} or later, from nodejs.org"))?;
    }
    let modified = |path| fs::metadata(shell.root.join(path)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        // The package's own `prepare` script calls xtask.
        shell.line("npm ci --ignore-scripts --no-audit --no-fund --loglevel=error").run()?;
    }
    Ok(())
}

/// A JDK and Maven, for the harness that runs real Hadoop.
pub fn java(shell: &Shell) -> Result<()> {
    if shell.find("javac").is_some() && shell.find("mvn").is_some() {
        return Ok(());
    }
    conda(shell, &["openjdk=17", "maven"]).or_else(|_| apt(shell, "JDK 17 and Maven", "default-jdk-headless maven"))
}

/// Firefox, for a smoke test: from `$FIREFOX`, else the `PATH`.
pub fn firefox(shell: &Shell) -> Result<PathBuf> {
    let find = || {
        env::var_os("FIREFOX")
            .map(PathBuf::from)
            .or_else(|| shell.find("firefox-esr"))
            .or_else(|| shell.find("firefox"))
    };
    if find().is_none() {
        apt(shell, "Firefox, on the PATH or named by $FIREFOX", "firefox-esr")?;
    }
    find().context("Firefox was installed but is not on the PATH")
}

/// A `node_modules` folder that holds Docusaurus.
pub fn docusaurus(shell: &Shell) -> Result<PathBuf> {
    let prefix = shell.cache.join(format!("docusaurus-{DOCUSAURUS}"));
    if !prefix.join("node_modules/.package-lock.json").exists() {
        fs::create_dir_all(&prefix)?;
        let packages =
            format!("@docusaurus/core@{DOCUSAURUS} @docusaurus/preset-classic@{DOCUSAURUS} react@19 react-dom@19");
        shell
            .line(&format!("npm install --ignore-scripts --no-audit --no-fund --loglevel=error {packages} --prefix"))
            .arg(&prefix)
            .run()?;
    }
    Ok(prefix.join("node_modules"))
}

/// The Python of a virtual environment that holds MkDocs Material.
pub fn mkdocs(shell: &Shell) -> Result<PathBuf> {
    let environment = shell.cache.join("mkdocs");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if std::process::Command::new(&python).args(["-c", "import material"]).read().is_err() {
        let create = || shell.line("python3 -m venv --clear").arg(&environment).run();
        create().or_else(|_| apt(shell, "Python 3 with venv", "python3-venv").and_then(|()| create()))?;
        let mut pip = std::process::Command::new(&python);
        pip.args(["-m", "pip", "install", "--quiet", &format!("mkdocs-material=={MKDOCS_MATERIAL}")]).run()?;
    }
    Ok(python)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wasm_bindgen_command_matches_the_locked_crate() {
        let lock = include_str!("../../../Cargo.lock");
        let mut entry = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#);
        assert_eq!(entry.nth(1), Some(format!(r#"version = "{WASM_BINDGEN}""#).as_str()));
    }
}
