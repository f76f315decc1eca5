//! What could be changed to lift the limit that binds.

use yarnscope_core::{Diagnosis, QueueId, Resource, Rule};
use yarnscope_explain::units::{factor, memory};

use super::trial::Trial;
use crate::edit::{Editor, Section};
use crate::setting::{CAPACITY, FAIR_PREEMPTION, LABELS, MONITOR, PREEMPTION};
use crate::{Edit, Nodes, Takes};

#[derive(Clone)]
pub struct Knob {
    pub name: String,
    pub from: String,
    /// Each value in words and as an edit, from the smallest change to the largest.
    pub rungs: Vec<(String, Edit)>,
    /// `None` for a setting.
    pub takes: Option<Takes>,
    /// It takes from other queues, shrinks the job or needs machines.
    pub is_costly: bool,
}

/// Sets of knobs, each of which may be enough.
pub fn candidates(editor: &Editor, trial: &Trial) -> Vec<Vec<Knob>> {
    let (Some(diagnosis), Some(limit)) = (trial.sim.rm().diagnose(trial.app), trial.limit()) else { return Vec::new() };
    let case = Case { editor, trial, diagnosis: &diagnosis };
    let mut candidates: Vec<_> = limit.properties.iter().map(|name| vec![case.setting(name)]).collect();
    // A cluster-wide default comes after the queue's own setting, which does the same for fewer.
    let key = |knobs: &[Knob]| knobs[0].name.rsplit('.').next().map(String::from);
    candidates.dedup_by(|later, earlier| key(later) == key(earlier));
    match diagnosis.obstacle() {
        Some(Rule::HasNodes { .. }) => candidates.push(vec![case.nodes()]),
        Some(Rule::QueueAmLimit { .. } | Rule::UserAmLimit { .. }) => {
            candidates.extend([vec![case.share()], case.smaller().into_iter().collect()]);
        }
        Some(
            Rule::AnyNodeFits { .. }
            | Rule::QueueMaximum { queue: QueueId::ROOT, .. }
            | Rule::QueueRoom { .. }
            | Rule::RoomWithheld { .. },
        )
        | None => {
            candidates = [case.turns(), case.preemption()].concat();
            candidates.extend([case.smaller().into_iter().collect(), vec![case.nodes()]]);
        }
        Some(_) => {}
    }
    candidates
}

struct Case<'a> {
    editor: &'a Editor,
    trial: &'a Trial,
    diagnosis: &'a Diagnosis,
}

impl Case<'_> {
    fn label(&self) -> &str {
        &self.trial.sim.rm().config().partitions[self.diagnosis.partition.index()].name
    }

    fn queue(&self) -> String {
        let rm = self.trial.sim.rm();
        let queue = rm.app(self.trial.app).and_then(|app| app.queue).unwrap_or(QueueId::ROOT);
        rm.queue(queue, self.diagnosis.partition).path.to_string()
    }

    /// No rungs if there is nothing to gain from this setting.
    fn setting(&self, name: &str) -> Knob {
        let user = &self.trial.sim.scenario().apps[self.trial.app.index()].user;
        let name = match name {
            "user.maxRunningApps" => format!("user.{user}.maxRunningApps"),
            "yarn.scheduler.capacity.user.max-parallel-apps" => format!("{CAPACITY}user.{user}.max-parallel-apps"),
            _ => name.to_owned(),
        };
        self.knob(&name, self.values(&name, name.rsplit('.').next().unwrap_or_default()))
    }

    fn knob(&self, name: &str, values: Vec<String>) -> Knob {
        let rung = |value: String| (value.clone(), Edit::Set { property: name.into(), value: Some(value) });
        Knob {
            name: name.into(),
            from: self.editor.settings.in_force(name).into(),
            rungs: values.into_iter().map(rung).collect(),
            takes: None,
            is_costly: name.ends_with(".capacity") || name.ends_with(".weight"),
        }
    }

    fn values(&self, name: &str, key: &str) -> Vec<String> {
        let (text, now) = (self.editor.settings.in_force(name), self.editor.settings.number(name));
        // Each stretch is in hundredths: its step, and its end. A negative value means no limit already.
        let rising = |stretches: &[(u32, u32)]| -> Vec<String> {
            let starts = [0].into_iter().chain(stretches.iter().map(|&(_, end)| end));
            let values =
                starts.zip(stretches).flat_map(|(start, &(step, end))| (start + step..=end).step_by(step as usize));
            let values = values.map(|value| f64::from(value) / 100.0);
            values.filter(|&value| now.is_some_and(|now| now >= 0.0 && value > now)).map(factor).collect()
        };
        let falling = |values: &[f64]| {
            values.iter().copied().filter(|&value| now.is_none_or(|now| value < now)).map(factor).collect()
        };
        match key {
            "maximum-am-resource-percent" => rising(&[(1, 100)]),
            "maxAMShare" => rising(&[(1, 100)]).into_iter().chain((text != "-1").then(|| "-1".into())).collect(),
            "user-limit-factor" | "weight" => rising(&[(1, 200), (10, 1000), (100, 100_000)]),
            "capacity" if text.ends_with('w') => {
                (1..=60).map(|step| scaled(text, 1.0 + f64::from(step) / 4.0)).collect()
            }
            "capacity" => rising(&[(100, 9500)]),
            "maximum-capacity" | "minimum-user-limit-percent" if now.is_some() => rising(&[(100, 10_000)]),
            "maximum-capacity" | "maxResources" => self.larger_maximums(text),
            "max-parallel-apps" | "maxRunningApps" => {
                let apps = self.trial.sim.scenario().apps.len() as u64;
                now.map_or(Vec::new(), |now| {
                    (now as u64 + 1..=apps.max(now as u64 + 1)).map(|limit| limit.to_string()).collect()
                })
            }
            // Hadoop forgets a mark after twice the ordinary wait, so balancing with a longer one never kills.
            "max-wait-before-kill" => falling(&[
                2.0 * self.editor.settings.number(&format!("{PREEMPTION}max_wait_before_kill")).unwrap_or(0.0)
            ]),
            "node-locality-delay" => falling(&[30.0, 20.0, 10.0, 5.0, 2.0, 1.0, 0.0]),
            "cluster-utilization-threshold" => falling(&[0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0]),
            "fairSharePreemptionTimeout" => falling(&[600.0, 300.0, 120.0, 60.0, 30.0, 15.0]),
            "fairSharePreemptionThreshold" if text != "1" => vec!["1".into()],
            "disable_preemption" | "observe_only" if text.eq_ignore_ascii_case("true") => vec!["false".into()],
            "enable" | "enabled" | "preemption" | "select_based_on_reserved_containers"
                if !text.eq_ignore_ascii_case("true") =>
            {
                vec!["true".into()]
            }
            _ => Vec::new(),
        }
    }

    /// A maximum that is written as amounts, grown by one such container after another.
    fn larger_maximums(&self, text: &str) -> Vec<String> {
        let Some(&Rule::QueueMaximum { maximum, request, .. }) = self.diagnosis.obstacle() else { return Vec::new() };
        let total = self.trial.sim.rm().partition_total(self.diagnosis.partition).memory();
        let (most, step) = (maximum.memory().max(1), request.memory().max(total / 1000).max(1));
        let steps = 1..=((total - most) / step + 1).max(1);
        steps
            .map(|steps| scaled(text, (most + steps * step) as f64 / most as f64))
            .filter(|value| value != text)
            .collect()
    }

    fn share(&self) -> Knob {
        let queue = self.queue();
        self.setting(&match self.label() {
            _ if self.editor.is_fair => format!("{queue}.weight"),
            "" => format!("{CAPACITY}{queue}.capacity"),
            label => format!("{CAPACITY}{queue}{LABELS}{label}.capacity"),
        })
    }

    /// In a first-come queue, whoever is ahead takes all the room that comes free.
    fn turns(&self) -> Vec<Vec<Knob>> {
        if self.editor.is_fair {
            return Vec::new();
        }
        let [policy, least] =
            ["ordering-policy", "minimum-user-limit-percent"].map(|key| format!("{CAPACITY}{}.{key}", self.queue()));
        let lower = [50.0, 33.0, 25.0, 20.0, 10.0]
            .into_iter()
            .filter(|&value| Some(value) < self.editor.settings.number(&least));
        let fair = (self.editor.settings.in_force(&policy) != "fair").then(|| "fair".into());
        vec![vec![self.knob(&least, lower.map(factor).collect())], vec![self.knob(&policy, fair.into_iter().collect())]]
    }

    /// Preemption needs several settings at once. Those that turn out to be needless are turned back.
    fn preemption(&self) -> Vec<Vec<Knob>> {
        let queue = self.queue();
        let (basics, extras): (Vec<String>, Vec<Vec<String>>) = if self.editor.is_fair {
            let threshold = format!("{FAIR_PREEMPTION}.cluster-utilization-threshold");
            let basics = vec![FAIR_PREEMPTION.into(), format!("{queue}.fairSharePreemptionTimeout"), threshold];
            (basics, vec![vec![format!("{queue}.fairSharePreemptionThreshold")]])
        } else {
            let balance = |key| format!("{PREEMPTION}preemption-to-balance-queue-after-satisfied.{key}");
            let extras = vec![
                vec![balance("enabled"), balance("max-wait-before-kill")],
                vec![format!("{PREEMPTION}select_based_on_reserved_containers")],
                vec![format!("{PREEMPTION}intra-queue-preemption.enabled")],
            ];
            let basics = vec![
                MONITOR.into(),
                format!("{PREEMPTION}observe_only"),
                format!("{CAPACITY}{queue}.user-limit-factor"),
            ];
            (basics, extras)
        };
        let with = |extra: &[String]| basics.iter().chain(extra).map(|name| self.setting(name)).collect::<Vec<_>>();
        let larger_share = with(&[]).into_iter().chain([self.share()]).collect();
        [with(&[])].into_iter().chain(extras.iter().map(|extra| with(extra))).chain([larger_share]).collect()
    }

    /// The container that it waits for, down to half its memory.
    fn smaller(&self) -> Option<Knob> {
        let (rm, size) = (self.trial.sim.rm(), self.diagnosis.size);
        let app = &self.trial.sim.scenario().apps[self.trial.app.index()];
        let entries = || self.editor.entries(Section::Apps).map(|entry| Section::Apps.name_of(entry));
        let entry =
            entries().filter(|entry| Section::Apps.includes(entry, &app.name)).max_by_key(|entry| entry.len())?;
        let group = match self.diagnosis.for_am {
            true => None,
            false => Some(app.groups.iter().position(|group| rm.normalise(group.size) == size)?),
        };
        let step = rm.config().fair().map_or(rm.config().minimum_allocation, |fair| fair.settings.increment).memory();
        let step = step.max(size.memory() / 256).max(1);
        let sizes = (1..=size.memory() / 2 / step).map(|steps| size.memory() - steps * step);
        let part = group.map_or("AM", |group| app.groups[group].name.as_deref().unwrap_or("task"));
        Some(Knob {
            name: format!("{entry}: {part} memory, with overhead"),
            from: memory(size.memory()),
            rungs: sizes
                .map(|memory_mb| (memory(memory_mb), Edit::Resize { name: entry.into(), group, memory_mb }))
                .collect(),
            takes: Some(Takes::Resubmission),
            is_costly: true,
        })
    }

    /// More nodes like the largest, up to twice as many.
    fn nodes(&self) -> Knob {
        let (scenario, label) = (self.trial.sim.scenario(), self.label());
        let name = self.editor.clone().free_name(Section::Nodes, "added");
        let own = scenario
            .nodes
            .iter()
            .filter(|node| node.partition == self.diagnosis.partition && !node.name.starts_with(&name));
        let largest = own.clone().map(|node| node.capacity).max_by_key(|capacity| capacity.memory());
        let size = largest.unwrap_or(Resource::new(8192, 8)).componentwise_max(self.diagnosis.size);
        let present = own.count();
        let rung = |number: u32| {
            let label = (!label.is_empty()).then(|| label.into());
            let nodes =
                Nodes { name: name.clone(), count: number, memory_mb: size.memory(), vcores: size.vcores(), label };
            (format!("{} ({number} more, of {})", present + number as usize, memory(size.memory())), Edit::Nodes(nodes))
        };
        Knob {
            name: "nodes".into(),
            from: present.to_string(),
            rungs: (1..=present.clamp(4, 256) as u32).map(rung).collect(),
            takes: Some(Takes::Hardware),
            is_costly: true,
        }
    }
}

/// Each number in `text` multiplied and rounded up, but no percentage beyond 100.
fn scaled(text: &str, by: f64) -> String {
    let is_digit = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let parts: Vec<_> =
        text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b)).map(String::from_utf8_lossy).collect();
    let part = |(index, part): (usize, &std::borrow::Cow<str>)| {
        let most =
            if parts.get(index + 1).is_some_and(|unit| unit.trim_start().starts_with('%')) { 100.0 } else { f64::MAX };
        let number = part.parse::<f64>().ok().filter(|_| part.as_bytes().first().is_some_and(is_digit));
        number.map_or(part.to_string(), |number| factor((number * by - 1e-6).ceil().clamp(0.0, most)))
    };
    parts.iter().enumerate().map(part).collect()
}
