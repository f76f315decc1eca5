//! Finds the first input after which the core and Hadoop differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use yarnscope_core::{Event, HeartbeatReply, Input, Journal, Millis, NodeHeartbeat, Reply, ResourceManager};
use yarnscope_sim::Exchange;

use crate::facts::{Facts, Observe, Observer};
use crate::{InputLog, Transcript};

/// Both sides, just after the first input on which they differ.
#[derive(Debug)]
pub struct Divergence {
    pub step: usize,
    pub time: Millis,
    pub differences: Vec<String>,
    input: Input,
    reply: Reply,
    events: Vec<Event>,
    /// The core's ids of the applications and nodes that the facts name.
    legend: Vec<String>,
    ours: Facts,
    hadoops: Facts,
    hadoops_words: Option<String>,
}

/// Replays the log into a new core, as users run it: without explaining, and skipping every heartbeat that it may.
/// Fields named in `ignored` are left out.
pub fn compare(log: &InputLog, transcript: &Transcript, ignored: &[String]) -> Result<(), Box<Divergence>> {
    compare_by(&mut Observer::default(), log, transcript, ignored)
}

pub(crate) fn compare_by(
    observer: &mut dyn Observe,
    log: &InputLog,
    transcript: &Transcript,
    ignored: &[String],
) -> Result<(), Box<Divergence>> {
    let mut rm = ResourceManager::new(log.config.clone());
    let (mut hadoops, stride) = (Facts::new(), log.stride());
    for (step, (time, input)) in log.inputs.iter().enumerate() {
        let mut journal = Journal::default();
        let reply = skip(&mut rm, input).unwrap_or_else(|| rm.handle(*time, input, &mut journal));
        let (exchange, with_state) = (Exchange { input: input.clone(), reply }, step % stride == 0);
        let ours = observer.observe(&rm, &exchange, &journal.events, with_state);
        let stuck = journal.events.iter().any(|event| matches!(event, Event::SchedulerStuck { .. }));
        let (differences, hadoops_words) = match transcript.answers.get(step) {
            Some(answer) if stuck => (vec!["ours says that Hadoop never returns, but it does".into()], &answer.remark),
            // Hadoop has no state to compare from here on.
            None if stuck && transcript.hung => return Ok(()),
            Some(answer) => {
                apply(&mut hadoops, &answer.changes);
                let reply = || hadoops.get_key_value("reply").map(|(key, line)| (key.clone(), line.clone()));
                let alone = (!with_state).then(|| Facts::from_iter(reply()));
                (differences(&ours, alone.as_ref().unwrap_or(&hadoops), ignored), &answer.remark)
            }
            None => {
                let failure = transcript.failure.as_deref().and_then(|failure| failure.lines().next());
                (vec![format!("Hadoop failed: {}", failure.unwrap_or("no answer"))], &transcript.failure)
            }
        };
        if !differences.is_empty() {
            return Err(Box::new(Divergence {
                step,
                time: *time,
                differences,
                input: exchange.input,
                reply: exchange.reply,
                events: explain(log, step),
                legend: legend(&rm),
                ours,
                hadoops,
                hadoops_words: hadoops_words.clone(),
            }));
        }
    }
    Ok(())
}

/// The reply to a heartbeat that the simulator would not send.
fn skip(rm: &mut ResourceManager, input: &Input) -> Option<Reply> {
    let Input::NodeHeartbeat(beat) = input else { return None };
    let is_plain = *beat == NodeHeartbeat { node: rm.node(beat.node)?.id, ..NodeHeartbeat::default() };
    let mut skipper = rm.heartbeat_skipper();
    let need = skipper.need(beat.node);
    let is_skipped = is_plain && (need < skipper.threshold() || skipper.try_skip(beat.node, need));
    is_skipped.then(|| Reply::Heartbeat(HeartbeatReply::default()))
}

/// The events of one input, with their traces.
fn explain(log: &InputLog, step: usize) -> Vec<Event> {
    let (mut rm, mut journal) = (ResourceManager::new(log.config.clone()), Journal::explaining());
    for (time, input) in &log.inputs[..=step] {
        journal.events.clear();
        rm.handle(*time, input, &mut journal);
    }
    journal.events
}

fn apply(facts: &mut Facts, changes: &BTreeMap<String, Option<String>>) {
    for (subject, fields) in changes {
        match fields {
            Some(fields) => facts.insert(subject.clone(), fields.clone()),
            None => facts.remove(subject),
        };
    }
}

fn differences(ours: &Facts, hadoops: &Facts, ignored: &[String]) -> Vec<String> {
    if ours == hadoops {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (subject, our_line, hadoops_line) in side_by_side(ours, hadoops) {
        let (Some(our_line), Some(hadoops_line)) = (our_line, hadoops_line) else {
            found.push(format!("{subject}: only in {}", if our_line.is_some() { "ours" } else { "Hadoop" }));
            continue;
        };
        for (field, our_value, hadoops_value) in side_by_side(&fields(our_line), &fields(hadoops_line)) {
            if our_value != hadoops_value && !ignored.iter().any(|name| name == field) {
                found.push(format!("{subject} {field}: ours {}, Hadoop {}", shown(our_value), shown(hadoops_value)));
            }
        }
    }
    found
}

fn fields(line: &str) -> BTreeMap<&str, &str> {
    line.split(' ').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "?"))).collect()
}

fn side_by_side<'a, K: Ord, V>(
    left: &'a BTreeMap<K, V>,
    right: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<_> = left.keys().chain(right.keys()).collect();
    keys.into_iter().map(|key| (key, left.get(key), right.get(key)))
}

fn shown(value: Option<&impl AsRef<str>>) -> &str {
    value.map(AsRef::as_ref).filter(|value| !value.is_empty()).unwrap_or("none")
}

fn legend(rm: &ResourceManager) -> Vec<String> {
    let apps = rm.apps().map(|app| format!("app {} is {:?} of {}", app.sequence, app.id, app.user));
    apps.chain(rm.nodes().map(|node| format!("{} is {:?}", node.host, node.id))).collect()
}

impl Divergence {
    /// One line.
    pub fn summary(&self) -> String {
        let input = format!("{:?}", self.input);
        let kind = if matches!(self.input, Input::Tick(_)) { &input } else { input.split('(').next().unwrap_or("") };
        let shown = &self.differences[..self.differences.len().min(3)];
        format!("input {} at {} ms, {kind}: {}", self.step, self.time, shown.join("; "))
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.input {
            Input::Refresh(_) => writeln!(f, "Input: Refresh")?,
            input => writeln!(f, "Input: {input:?}")?,
        }
        writeln!(f, "Ids: {}", self.legend.join("; "))?;
        writeln!(f, "Differences:")?;
        self.differences.iter().try_for_each(|difference| writeln!(f, "  {difference}"))?;
        if let Some(words) = &self.hadoops_words {
            writeln!(f, "Hadoop said: {words}")?;
        }
        writeln!(f, "Our reply: {:?}\nOur events:", self.reply)?;
        self.events.iter().try_for_each(|event| writeln!(f, "  {event:?}"))?;
        writeln!(f, "State after the input:")?;
        for (subject, ours, hadoops) in side_by_side(&self.ours, &self.hadoops) {
            if ours == hadoops {
                writeln!(f, "  both    {subject}: {}", shown(ours))?;
            } else {
                writeln!(f, "> ours    {subject}: {}\n> Hadoop  {subject}: {}", shown(ours), shown(hadoops))?;
            }
        }
        Ok(())
    }
}
