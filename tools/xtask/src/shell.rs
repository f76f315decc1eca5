//! Runs programs from the repository's root, with the tool cache on their `PATH`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::tools;

pub struct Shell {
    pub root: PathBuf,
    /// Cargo's build directory.
    pub target: PathBuf,
    /// Where installed tools live: outside the checkout, so that all clones share them.
    pub cache: PathBuf,
    path: OsString,
}

impl Shell {
    pub fn new() -> Result<Self> {
        // Read at run time: a binary in a shared target directory may have been built from another checkout.
        let manifest = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
        let root = Path::new(&manifest).ancestors().nth(2).context("xtask is not in tools/")?.to_owned();
        let cache = std::path::absolute(cache_directory()?)?;
        let target = std::path::absolute(variable("CARGO_TARGET_DIR").unwrap_or_else(|| root.join("target")))?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(tools::bin_directories(&cache).into_iter().chain(env::split_paths(&inherited)))?;
        Ok(Self { root, target, cache, path })
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(&self.path), &self.root).ok()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        command.current_dir(&self.root).env("PATH", &self.path).env("CARGO_TARGET_DIR", &self.target);
        // The cargo that started us may not be the one that can build wasm; its children must not call it back.
        command.env_remove("CARGO");
        command
    }

    /// A command from a line of words that holds no path or other text with spaces.
    pub fn line(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.command(words.next().unwrap_or_default());
        command.args(words);
        command
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn cache_directory() -> Result<PathBuf> {
    if let Some(directory) = variable("YARNSCOPE_CACHE") {
        return Ok(directory);
    }
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(caches.context("there is no home directory: set YARNSCOPE_CACHE to a directory for tools")?.join("yarnscope"))
}

/// Ways to run a command whose errors name it.
pub trait Run {
    fn run(&mut self) -> Result<()>;
    /// Like [`Run::run`], but kills a command that outlasts `limit`.
    fn run_within(&mut self, limit: Duration) -> Result<()>;
    /// The trimmed standard output.
    fn read(&mut self) -> Result<String>;
    /// The command's exit status, to pass on as our own.
    fn exit_code(&mut self) -> Result<ExitCode>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let name = announce(self);
        let status = self.status().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(status.success(), "`{name}` failed ({status})");
        Ok(())
    }

    fn run_within(&mut self, limit: Duration) -> Result<()> {
        let name = announce(self);
        let mut child = self.spawn().with_context(|| format!("cannot start `{name}`"))?;
        let started = Instant::now();
        while started.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                ensure!(status.success(), "`{name}` failed ({status})");
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        child.kill()?;
        child.wait()?;
        bail!("`{name}` did not finish within {limit:?}")
    }

    fn read(&mut self) -> Result<String> {
        let name = display(self);
        let output = self.stdin(Stdio::null()).output().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(output.status.success(), "`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn exit_code(&mut self) -> Result<ExitCode> {
        let name = announce(self);
        let status = self.status().with_context(|| format!("cannot start `{name}`"))?;
        Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}

fn announce(command: &Command) -> String {
    let name = display(command);
    eprintln!("$ {name}");
    name
}

fn display(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = std::iter::once(program).chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_hangs_is_stopped_at_its_limit() {
        let error = Command::new("sleep").arg("600").run_within(Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.to_string(), "`sleep 600` did not finish within 50ms");
    }

    #[test]
    fn a_failure_names_the_command() {
        let error = Command::new("sh").args(["-c", "exit 3"]).run().unwrap_err();
        assert_eq!(error.to_string(), "`sh -c exit 3` failed (exit status: 3)");
    }
}
