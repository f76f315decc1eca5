//! SLS's SYNTH format, which describes jobs by distributions.

use fastrand::Rng;

use super::{Facts, Group, Job, Outcome, Size, Start, amount, number, traces};
use crate::limits;
use crate::report::counted;
use crate::tree::Node;

struct Dice(Rng);

impl Dice {
    fn uniform(&mut self) -> f64 {
        self.0.f64()
    }

    /// A sum of twelve uniform draws is close to normal, and the same on every platform.
    fn around(&mut self, (mean, deviation): (f64, f64)) -> f64 {
        mean + deviation * ((0..12).map(|_| self.uniform()).sum::<f64>() - 6.0)
    }

    fn pick(&mut self, choices: &[Node], weight_key: &str) -> Option<usize> {
        let weight = |choice: &Node| number(choice, weight_key).unwrap_or(1.0).max(0.0);
        let mut left = self.uniform() * choices.iter().map(weight).sum::<f64>();
        choices.iter().position(|choice| {
            left -= weight(choice);
            left < 0.0
        })
    }

    /// From `{"val": 5, "std": 1}`, or a weighted choice among `discrete` values.
    fn sample(&mut self, holder: &Node, key: &str) -> Option<f64> {
        let sample = holder.get(key)?;
        let discrete = sample.items_of("discrete");
        if discrete.is_empty() {
            return Some(self.around((number(sample, "val")?, number(sample, "std").unwrap_or(0.0))));
        }
        let weights: Vec<Node> = sample
            .items_of("weights")
            .iter()
            .map(|weight| super::Map::new().with_node("weight", weight.clone()).node())
            .collect();
        let index = self.pick(&weights, "weight").unwrap_or_else(|| (self.uniform() * discrete.len() as f64) as usize);
        discrete.get(index)?.text()?.parse().ok()
    }

    /// From the older `name_avg` and `name_stddev`.
    fn flat(&mut self, class: &Node, name: &str) -> Option<f64> {
        Some(
            self.around((
                number(class, &format!("{name}_avg"))?,
                number(class, &format!("{name}_stddev")).unwrap_or(0.0),
            )),
        )
    }
}

pub(super) fn read(trace: &Node, facts: &mut Facts) -> Outcome {
    let (jobs, nodes) = (amount(trace, "num_jobs").unwrap_or(0), amount(trace, "num_nodes").unwrap_or(0));
    if jobs > limits::APPS as i64 {
        return Err((trace.location_of("num_jobs").clone(), format!("the limit is {} applications", limits::APPS)));
    }
    traces::add_racks(nodes, amount(trace, "nodes_per_rack").unwrap_or(nodes), facts);
    let mut dice = Dice(Rng::with_seed(amount(trace, "rand_seed").unwrap_or(0) as u64));
    let mut drawn = Vec::new();
    for _ in 0..jobs {
        let incomplete = "each workload needs a weight, `job_classes` with `tasks`, and a `time_distribution`";
        drawn.push(job(trace, &mut dice).ok_or((trace.location_of("workloads").clone(), incomplete.to_owned()))?);
    }
    drawn.sort_by_key(|job| job.start);
    facts
        .jobs
        .extend(drawn.into_iter().zip(1..).map(|(job, number)| Job { name: format!("{}-{number}", job.name), ..job }));
    facts.assume(
        "Jobs are drawn from the SYNTH distributions, taken as normal, with other random numbers than SLS would use. \
         A task time below 1000 is read as seconds, and a larger one as milliseconds. Deadlines and reservations are left out.",
    );
    Ok(format!("SYNTH workload: {} on {}", counted(jobs as usize, "job"), counted(nodes as usize, "node")))
}

fn job(trace: &Node, dice: &mut Dice) -> Option<Job> {
    let workloads = trace.items_of("workloads");
    let workload = &workloads[dice.pick(workloads, "workload_weight")?];
    let (classes, periods) = (workload.items_of("job_classes"), workload.items_of("time_distribution"));
    let class = &classes[dice.pick(classes, "class_weight")?];
    let period = dice.pick(periods, "weight")?;
    let from = number(&periods[period], "time")?;
    let to = periods.get(period + 1).and_then(|next| number(next, "time")).unwrap_or(from);
    let at = (from + dice.uniform() * (to - from)).clamp(0.0, 1e9) as u64 * 1000;

    let mut groups = Vec::new();
    for task in class.items_of("tasks") {
        let figures = ["count", "time", "max_memory", "max_vcores"].map(|key| dice.sample(task, key));
        groups.push(group(task.text_of("type").unwrap_or("tasks"), amount(task, "priority"), figures)?);
    }
    for (phase, letter, priority) in
        [("map", 'm', 20), ("reduce", 'r', 10)].into_iter().filter(|_| class.get("tasks").is_none())
    {
        let names = [
            format!("{letter}tasks"),
            format!("{letter}time"),
            format!("{phase}_max_memory"),
            format!("{phase}_max_vcores"),
        ];
        groups.extend(group(phase, Some(priority), names.map(|name| dice.flat(class, &name))));
    }
    let has_maps = groups.iter().any(|group| group.name.as_deref() == Some("map"));
    for reduces in groups.iter_mut().filter(|group| has_maps && group.name.as_deref() == Some("reduce")) {
        reduces.after.push("map".into());
    }
    let text = |holder: &Node, key, default: &str| holder.text_of(key).unwrap_or(default).to_owned();
    let job = Job::new(
        &text(class, "class_name", "job"),
        &text(workload, "queue_name", "default"),
        &text(class, "user_name", "user"),
        Start::At(at),
    );
    (!groups.is_empty()).then(|| Job { groups, location: workload.location.clone(), ..job })
}

fn group(name: &str, priority: Option<i64>, [count, time, memory, vcores]: [Option<f64>; 4]) -> Option<Group> {
    let whole = |value: f64, least: i64| (value.round() as i64).clamp(least, limits::AMOUNT);
    let time = time.map(|time| if time < 1000.0 { time * 1000.0 } else { time })?;
    Some(Group {
        name: Some(name.to_owned()),
        count: whole(count?, 0),
        size: Size::new(whole(memory.unwrap_or(1024.0), 1), whole(vcores.unwrap_or(1.0), 1)),
        priority,
        duration: Some(whole(time, 1) as u64),
        ..Group::default()
    })
}
