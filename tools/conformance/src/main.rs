//! `cargo xtask conformance`.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;
use yarnscope_conformance::corpus::Verdicts;
use yarnscope_conformance::generate::{Recipe, Scheduler};
use yarnscope_conformance::recording::{self, Recording};
use yarnscope_conformance::{Case, Coverage, Hadoop, InputLog, Script, compare, is_todays, live, logs, tickets};
use yarnscope_core::Millis;

/// Runs scenarios through the core and through real Hadoop, and compares them after every input.
///
/// Exits with 0 if all agree, 1 if any differs, and 2 if the comparison cannot be made.
#[derive(Parser)]
#[command(name = "conformance", bin_name = "cargo xtask conformance", arg_required_else_help = true)]
struct Arguments {
    /// Scenario files
    files: Vec<PathBuf>,
    /// The files' variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Generated scenarios: one seed, or a range without its end
    #[arg(long, value_name = "A..B", value_parser = parse_seeds)]
    seeds: Option<Range<u64>>,
    #[command(flatten)]
    recipe: Recipe,
    /// Every story, in each variant that has Hadoop 3.4's behaviour
    #[arg(long)]
    stories: bool,
    /// The tickets' stories, on the releases before and after each fix
    #[arg(long, conflicts_with_all = ["files", "seeds", "stories", "recorded", "release", "live"])]
    tickets: bool,
    /// The inputs of the release's committed recordings, to record them again
    #[arg(long)]
    recorded: bool,
    /// Stop each run at this time
    #[arg(long, value_name = "TIME", value_parser = yarnscope_formats::parse_time)]
    until: Option<Millis>,
    /// The files are Hadoop's XML: compare `yarnscope check` with the ResourceManager's start-up
    #[arg(long, requires = "files")]
    check: bool,
    /// Judge `yarnscope why` and `yarnscope fix` on Hadoop's own replies, for --seeds or --recorded
    #[arg(long, conflicts_with_all = ["files", "variant", "scheduler", "stories", "until", "release", "large", "print", "hadoop_log", "ignore"])]
    live: bool,
    /// Have Hadoop write its log, and hold what is read from that against its state after every input
    #[arg(long, conflicts_with_all = ["live", "check", "tickets", "recorded", "large", "print", "hadoop_log", "ignore"])]
    logs: bool,
    /// With --logs: predict a change of settings from each log, until so many runs have been held against Hadoop
    #[arg(long, value_name = "RUNS", requires = "logs", conflicts_with = "record")]
    what_if: Option<usize>,
    /// With --live: the yarnscope program to judge [default: this workspace's]
    #[arg(long, value_name = "PATH", requires = "live")]
    command: Option<PathBuf>,
    /// With --live: leave each seed's files in a new directory under this one
    #[arg(long, value_name = "DIR", requires = "live")]
    keep: Option<PathBuf>,
    /// Print the scenarios instead of running them
    #[arg(long)]
    print: bool,
    /// Write Hadoop's answers to tests/hadoop/recordings, or to its live, logs or tickets
    #[arg(long)]
    record: bool,
    /// Start a new JVM for each scenario or file
    #[arg(long)]
    fresh_jvm: bool,
    /// Show Hadoop's debug log for the first input that differs
    #[arg(long)]
    hadoop_log: bool,
    /// Fields to leave out while debugging, such as headroom or am-limit
    #[arg(long, value_delimiter = ',', value_name = "FIELDS")]
    ignore: Vec<String>,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let seeds = match text.split_once("..") {
        Some((start, end)) => start.parse()?..end.parse()?,
        None => text.parse::<u64>().map(|seed| seed..seed.saturating_add(1))?,
    };
    ensure!(!seeds.is_empty(), "the range is empty; it excludes its end");
    Ok(seeds)
}

#[derive(Default)]
struct Tally {
    agree: usize,
    differ: usize,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let differences = if arguments.live { judge_answers(&arguments) } else { run(&arguments) };
    match differences {
        Ok(differences) => ExitCode::from(u8::from(differences > 0)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> Result<usize> {
    if arguments.check {
        return check_files(arguments).map(Tally::report);
    } else if arguments.tickets {
        return check_tickets(arguments.record).map(Tally::report);
    } else if let Some(runs) = arguments.what_if {
        return check_predictions(arguments, runs);
    } else if arguments.logs {
        return check_logs(arguments).map(Tally::report);
    }
    let cases = cases(arguments)?;
    if arguments.print {
        cases.for_each(|case| print!("{}", case.text));
        return Ok(0);
    }
    let hadoop = Hadoop::of_release(arguments.recipe.release())?;
    let mut session = Session { arguments, hadoop, coverage: Coverage::default(), tally: Tally::default() };
    for path in if arguments.recorded { recording::paths()? } else { Vec::new() } {
        let recording = Recording::read(&path)?;
        let log = recording.log()?;
        if arguments.recipe.release().starts_with(<&str>::from(log.config.release)) {
            let agrees = session.compare_log(&recording.case, &log)?;
            session.tally.count(agrees);
        }
    }
    for case in cases {
        // A panic in the core is a difference too, and the other cases still run.
        let agrees = catch_unwind(AssertUnwindSafe(|| session.compare(&case))).unwrap_or_else(|_| {
            println!("{}: our side panicked", case.name);
            Ok(false)
        });
        session.tally.count(agrees.map_err(|error| error.context(case.name))?);
    }
    print!("{}", session.coverage);
    if !arguments.ignore.is_empty() {
        println!("Not compared: {}", arguments.ignore.join(", "));
    }
    Ok(session.tally.report())
}

fn judge_answers(arguments: &Arguments) -> Result<usize> {
    let recorded = if arguments.recorded { live::Recording::all()? } else { Vec::new() };
    ensure!(arguments.recorded || arguments.seeds.is_some(), "nothing to judge: give --seeds or --recorded");
    if let Some(feature) = arguments.recipe.with.iter().find(|feature| live::LEFT_OUT.contains(feature)) {
        bail!("--live has no scenarios with {feature:?}");
    }
    let command = arguments.command.clone().map_or_else(live::build_command, Ok)?;
    let mut judge = live::Judge { hadoop: Hadoop::build()?, command, recipe: arguments.recipe.clone() };
    let mut tally = live::Tally::default();
    for seed in recorded.iter().map(|recording| recording.seed).chain(arguments.seeds.clone().unwrap_or_default()) {
        if arguments.fresh_jvm {
            judge.hadoop.restart();
        }
        let scratch = tempfile::tempdir()?;
        let directory = arguments.keep.as_deref().unwrap_or(scratch.path()).join(format!("seed-{seed}"));
        ensure!(!directory.exists(), "{} exists already; give --keep another directory", directory.display());
        let trial = judge.try_seed(seed, &directory).with_context(|| format!("seed {seed}"))?;
        match &trial.verdict {
            live::Verdict::Agree => {}
            live::Verdict::Differ(words) => println!("seed {seed} differs: {words}"),
            live::Verdict::Unknown(words) => println!("seed {seed} is unknown: {words}"),
        }
        trial.recording.iter().filter(|_| arguments.record).try_for_each(live::Recording::write)?;
        tally.add(&trial);
    }
    print!("{tally}");
    Ok(tally.differ)
}

fn cases(arguments: &Arguments) -> Result<impl Iterator<Item = Case>> {
    let files = arguments.files.iter().map(|path| Case::from_file(path, arguments.variant.clone()));
    let mut cases = files.collect::<Result<Vec<_>>>()?;
    if arguments.stories {
        cases.extend(Case::stories()?);
    }
    if let Some(release) = &arguments.recipe.release {
        cases.iter_mut().for_each(|case| case.text += &format!("\nhadoop: {release}\n"));
    }
    ensure!(
        !cases.is_empty() || arguments.recorded || arguments.seeds.is_some(),
        "nothing to compare: give files, --seeds or --stories"
    );
    Ok(cases.into_iter().chain(Case::generated(arguments.seeds.clone().unwrap_or_default(), &arguments.recipe)))
}

fn check_tickets(record: bool) -> Result<Tally> {
    let (mut releases, mut tally) = (tickets::Releases::default(), Tally::default());
    for check in tickets::checks()? {
        let recording = check.run(&mut releases)?;
        let verdict = check.judge(&check.told()?, &recording);
        tally.count(verdict.is_ok());
        println!("{check}  {}", verdict.map_or_else(|error| format!("differs: {error}"), |()| "agrees".into()));
        if record {
            check.record(&recording)?;
        }
    }
    Ok(tally)
}

fn check_logs(arguments: &Arguments) -> Result<Tally> {
    let (mut hadoop, mut tally) = (Hadoop::of_release(arguments.recipe.release())?, Tally::default());
    for (case, level) in cases(arguments)?.zip([logs::Level::Info, logs::Level::WithFairNodes].into_iter().cycle()) {
        let scenario = Arc::unwrap_or_clone(case.load(arguments.until).map_err(|error| anyhow!(error))?.scenario);
        let Some(run) = logs::LoggedRun::of(&mut hadoop, &case, scenario, level)? else {
            println!("{}: Hadoop does not survive it", case.name);
            continue;
        };
        if arguments.record {
            let name = Path::new(&case.name).file_stem().unwrap_or_default().to_string_lossy().replace(' ', "-");
            run.record(&arguments.recipe.release.iter().fold(name, |name, release| format!("{name}-{release}")))?;
        }
        tally.count(run.judge().inspect_err(|difference| println!("{}: {difference:#}", case.name)).is_ok());
    }
    Ok(tally)
}

/// Gives 1 if the median error is 10% or more.
fn check_predictions(arguments: &Arguments, runs: usize) -> Result<usize> {
    let (mut hadoop, mut predictions) = (Hadoop::of_release(arguments.recipe.release())?, logs::Predictions::default());
    for (turn, case) in cases(arguments)?.enumerate() {
        if predictions.runs() < runs {
            logs::what_if(&mut hadoop, &case, turn, &mut predictions).with_context(|| case.name.clone())?;
        }
    }
    print!("{predictions}");
    ensure!(predictions.runs() == runs, "in too few of these seeds does a change matter");
    Ok(usize::from(predictions.median_error() >= 0.1))
}

fn check_files(arguments: &Arguments) -> Result<Tally> {
    let mut hadoop = Hadoop::build()?;
    let mut tally = Tally::default();
    ensure!(arguments.recipe.release.is_none(), "--check runs only on Hadoop {}", yarnscope_conformance::RELEASE);
    for path in &arguments.files {
        if arguments.fresh_jvm {
            hadoop.restart();
        }
        let verdicts = Verdicts::of(path, arguments.recipe.scheduler == Scheduler::Fair, &mut hadoop)?;
        println!("{}: {verdicts}", path.display());
        tally.count(verdicts.agree());
    }
    Ok(tally)
}

impl Tally {
    /// Gives the number that differ.
    fn report(self) -> usize {
        println!("{} agree, {} differ", self.agree, self.differ);
        self.differ
    }

    fn count(&mut self, agrees: bool) {
        *(if agrees { &mut self.agree } else { &mut self.differ }) += 1;
    }
}

struct Session<'a> {
    arguments: &'a Arguments,
    hadoop: Hadoop,
    coverage: Coverage,
    tally: Tally,
}

impl Session<'_> {
    fn compare(&mut self, case: &Case) -> Result<bool> {
        let scenario = match case.load(self.arguments.until) {
            Ok(loaded) => Arc::unwrap_or_clone(loaded.scenario),
            Err(error) if self.arguments.seeds.is_some() => {
                println!("{error}");
                return Ok(false);
            }
            Err(error) => return Err(anyhow!(error)),
        };
        ensure!(
            is_todays(&scenario.config) || self.arguments.recipe.release.is_some(),
            "its `behaviour` or `hadoop` is not Hadoop 3.4's"
        );
        self.compare_log(case, &InputLog::of(scenario)?)
    }

    fn compare_log(&mut self, case: &Case, log: &InputLog) -> Result<bool> {
        let mut script = Script::of(log);
        script.xml = case.xml();
        if self.arguments.fresh_jvm {
            self.hadoop.restart();
        }
        let transcript = self.hadoop.replay(&script)?;
        let outcome = compare(log, &transcript, &self.arguments.ignore);
        if self.arguments.record {
            Recording { case: case.clone(), script: script.clone(), transcript }.write()?;
        }
        let Err(divergence) = outcome else {
            self.coverage.add(log);
            return Ok(true);
        };
        println!("{}: {}", case.name, divergence.summary());
        if self.tally.differ == 0 {
            println!("{divergence}");
            if self.arguments.hadoop_log {
                self.hadoop.replay(&script.logging(divergence.step))?;
            }
        }
        Ok(false)
    }
}
