//! Builds the Java harness, and keeps its JVMs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use yarnscope_core::Name;

use crate::{Script, Timing, Transcript};

const FOR_COMPARING: &[&str] = &[
    // Sets of objects without a hash of their own then iterate in insertion order.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=2",
    // Scenarios are short: the optimising compiler would cost more than it saves.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xmn128m",
    "-Xmx2g",
];

/// Constant identity hashes would slow Hadoop's hash maps, so here its ties may fall differently.
const FOR_TIMING: &[&str] = &["-XX:+UseParallelGC", "-Xms3g", "-Xmx12g"];

/// The release that the harness is compiled against.
pub const RELEASE: &str = "3.4.3";

/// The harness's own libraries, which an older release lacks or has too old, and the timeline service, which stays off.
const OWN_JARS: [&str; 6] = [
    "asm-9",
    "jackson-annotations",
    "jackson-core-2",
    "jackson-databind",
    "commons-lang3",
    "hadoop-yarn-server-timelineservice",
];

/// Hadoop keeps its resource types in static fields, so each set of them has its own JVM.
pub struct Hadoop {
    classpath: String,
    main: &'static str,
    jvms: BTreeMap<Vec<Name>, Jvm>,
    timer: Option<Jvm>,
}

struct Jvm {
    process: Child,
    transcripts: BufReader<ChildStdout>,
}

/// The Maven project.
pub(crate) fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/hadoop")
}

impl Hadoop {
    /// Runs Maven if the harness's source is newer than its jar.
    pub fn build() -> Result<Self> {
        let project = project();
        let source = last_change(&project.join("src"))?.max(last_change(&project.join("pom.xml"))?);
        let stamp = project.join("target/built");
        if last_change(&stamp).map_or(true, |built| built < source) {
            eprintln!("Building the Java harness");
            maven(&["compile"]).context("the Java harness does not build")?;
            fs::write(stamp, "")?;
        }
        let classpath = fs::read_to_string(project.join("target/classpath.txt"))?;
        Ok(Self { classpath, main: "Main", jvms: BTreeMap::new(), timer: None })
    }

    /// The same harness, on the jars of this release.
    pub fn of_release(release: &str) -> Result<Self> {
        let own = Self::build()?;
        if release == RELEASE {
            return Ok(own);
        }
        let list = project().join(format!("target/classpath-{release}.txt"));
        if !list.exists() {
            let [version, output] =
                [format!("-Dhadoop.version={release}"), format!("-Dmdep.outputFile={}", list.display())];
            let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
            maven(&["--file", "release.xml", &version, &output, goal])
                .with_context(|| format!("cannot get Hadoop {release}"))?;
        }
        let is_own = |jar: &PathBuf| {
            OWN_JARS.iter().any(|name| jar.file_name().is_some_and(|own| own.to_string_lossy().starts_with(name)))
        };
        let theirs = fs::read_to_string(list)?;
        let jars = env::split_paths(&own.classpath).filter(is_own).chain(env::split_paths(&theirs));
        Ok(Self { classpath: env::join_paths(jars)?.to_string_lossy().into(), ..own })
    }

    /// With the adapter that reaches back to 2.4.0, and reads only what the tickets' stories tell.
    pub(crate) fn for_tickets(release: &str) -> Result<Self> {
        Ok(Self { main: "Tickets", ..Self::of_release(release)? })
    }

    pub fn replay(&mut self, script: &Script) -> Result<Transcript> {
        let transcript: Transcript = self.ask(&script.types, script)?;
        if transcript.failure.is_some() {
            // The JVM may have had to end itself.
            self.jvms.remove(&script.types);
        }
        Ok(transcript)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, types: &[Name], request: &impl Serialize) -> Result<T> {
        let jvm = match self.jvms.entry(types.into()) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(slot) => slot.insert(Jvm::start(FOR_COMPARING, &self.classpath, self.main)?),
        };
        jvm.ask(request)
    }

    /// Gives each input's least time in `repeats` replays. All timing shares one JVM, whose compiler stays warm.
    pub fn time(&mut self, script: &Script, repeats: usize) -> Result<Timing> {
        let mut script = script.clone();
        script.timed = true;
        let jvm = match &mut self.timer {
            Some(running) => running,
            slot => slot.insert(Jvm::start(FOR_TIMING, &self.classpath, self.main)?),
        };
        let mut best: Timing = jvm.ask(&script)?;
        for _ in 1..repeats {
            if best.failure.is_none() {
                let earlier = std::mem::replace(&mut best, jvm.ask(&script)?);
                best.nanos.iter_mut().zip(earlier.nanos).for_each(|(nanos, earlier)| *nanos = earlier.min(*nanos));
            }
        }
        if let Some(failure) = &best.failure {
            bail!("Hadoop failed: {failure}");
        }
        Ok(best)
    }

    /// The next script gets a new JVM, in which no earlier one can have left anything behind.
    pub fn restart(&mut self) {
        self.jvms.clear();
    }
}

fn maven(arguments: &[&str]) -> Result<()> {
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "--quiet"]).args(arguments).current_dir(project()).stdout(std::io::stderr());
    ensure!(maven.status().context("cannot run mvn: the harness needs Maven and JDK 17")?.success(), "Maven failed");
    Ok(())
}

impl Jvm {
    fn start(flags: &[&str], classpath: &str, main: &str) -> Result<Self> {
        let mut process = Command::new("java")
            .args(flags)
            // Host names in a configuration never reach DNS.
            .arg("-Djdk.net.hosts.file=hosts")
            .arg("-javaagent:target/harness.jar")
            // Hadoop 2 looks up the Kerberos realm there.
            .arg("--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED")
            .arg(format!("yarnscope.harness.{main}"))
            .env("CLASSPATH", classpath)
            .current_dir(project())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run java: the harness needs JDK 17")?;
        let transcripts = BufReader::new(process.stdout.take().context("the JVM has no output")?);
        Ok(Self { process, transcripts })
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        let scripts = self.process.stdin.as_mut().context("the JVM has no input")?;
        scripts.write_all((serde_json::to_string(request)? + "\n").as_bytes()).context("the Java harness ended")?;
        let mut line = String::new();
        ensure!(self.transcripts.read_line(&mut line)? > 0, "the Java harness ended without an answer");
        serde_json::from_str(&line).context("cannot read the Java harness's answer")
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        let _ = self.process.wait();
    }
}

fn last_change(path: &Path) -> std::io::Result<SystemTime> {
    let mut last = path.metadata()?.modified()?;
    if path.is_dir() {
        for entry in path.read_dir()? {
            last = last.max(last_change(&entry?.path())?);
        }
    }
    Ok(last)
}
