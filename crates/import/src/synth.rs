//! SLS's SYNTH format, which describes jobs by distributions.
//!
//! A trace's `rand_seed` must keep its meaning. So the order of the draws is fixed: for each job its workload, class,
//! period and arrival, and for each kind of task its count, time, memory and vcores. Anything further is drawn from a
//! second generator.

use yarnscope_formats::findings::counted;
use yarnscope_formats::limits;
use yarnscope_formats::random::Rng;
use yarnscope_formats::yaml::Node;

use super::traces::{self, TaskKind, Tasks};
use super::{AppEntry, Facts, ReadResult, Size, Start, amount, number};

/// `SynthTraceJobProducer.Sample`.
enum Sample<'a> {
    Constant(f64),
    Spread { mean: f64, deviation: f64, is_normal: bool },
    Discrete { values: &'a [Node], weights: &'a [Node] },
}

impl<'a> Sample<'a> {
    /// From `{"val": 5, "std": 1}` or `{"discrete": […], "weights": […]}`.
    fn of(holder: &'a Node, key: &str) -> Option<Self> {
        let sample = holder.get(key)?;
        Some(match sample.items_of("discrete") {
            [] => Self::around(number(sample, "val")?, number(sample, "std"), sample.text_of("dist") == Some("NORM")),
            values => Self::Discrete { values, weights: sample.items_of("weights") },
        })
    }

    /// From the older `name_avg` and `name_stddev`.
    fn flat(class: &Node, name: &str) -> Option<Self> {
        Some(Self::around(number(class, &format!("{name}_avg"))?, number(class, &format!("{name}_stddev")), false))
    }

    /// `SynthUtils` takes a deviation of zero for a sixth of the mean.
    fn around(mean: f64, deviation: Option<f64>, is_normal: bool) -> Self {
        match deviation.filter(|_| mean > 0.0) {
            Some(given) => Self::Spread { mean, deviation: if given == 0.0 { mean / 6.0 } else { given }, is_normal },
            None => Self::Constant(mean),
        }
    }

    /// The mean, or the largest choice.
    fn scale(&self) -> f64 {
        match *self {
            Self::Constant(mean) | Self::Spread { mean, .. } => mean,
            Self::Discrete { values, .. } => values.iter().filter_map(Node::integer).fold(0.0, f64::max),
        }
    }

    fn draw(&self, rng: &mut Rng) -> Option<f64> {
        // A sum of twelve uniform draws is close to normal.
        let normal = |rng: &mut Rng| (0..12).map(|_| rng.fraction()).sum::<f64>() - 6.0;
        match *self {
            Self::Constant(value) => {
                // A constant takes its draws too, so that later ones do not move.
                normal(rng);
                Some(value)
            }
            Self::Spread { mean, deviation, is_normal: true } => Some(mean + deviation * normal(rng)),
            Self::Spread { mean, deviation, is_normal: false } => {
                let variance = libm::log1p((deviation / mean).powi(2));
                Some(mean * libm::exp(variance.sqrt() * normal(rng) - variance / 2.0))
            }
            Self::Discrete { values, weights } => {
                let weighted = pick(rng, weights.iter().map(Node::integer));
                values.get(weighted.unwrap_or_else(|| (rng.fraction() * values.len() as f64) as usize))?.integer()
            }
        }
    }
}

/// An index, in proportion to the weights. A missing weight is 1.
fn pick(rng: &mut Rng, weights: impl Iterator<Item = Option<f64>> + Clone) -> Option<usize> {
    let mut weights = weights.map(|weight| weight.unwrap_or(1.0).max(0.0));
    let mut left = rng.fraction() * weights.clone().sum::<f64>();
    weights.position(|weight| {
        left -= weight;
        left < 0.0
    })
}

/// One kind of task of a class of jobs.
struct TaskDefinition<'a> {
    is_reduce: bool,
    priority: i64,
    /// Count, time, memory and vcores.
    samples: [Option<Sample<'a>>; 4],
}

impl TaskDefinition<'_> {
    /// `None` unless there is a count too. In the older form, such a phase has no tasks.
    fn time(&self) -> Option<&Sample<'_>> {
        self.samples[0].as_ref().and(self.samples[1].as_ref())
    }
}

fn definitions(class: &Node) -> Option<Vec<TaskDefinition<'_>>> {
    if class.get("tasks").is_none() {
        let phase = |(phase, letter, priority, is_reduce)| {
            let names = [
                format!("{letter}tasks"),
                format!("{letter}time"),
                format!("{phase}_max_memory"),
                format!("{phase}_max_vcores"),
            ];
            TaskDefinition { is_reduce, priority, samples: names.map(|name| Sample::flat(class, &name)) }
        };
        return Some([("map", 'm', 20, false), ("reduce", 'r', 10, true)].map(phase).into());
    }
    let task = |task| {
        let definition = TaskDefinition {
            samples: ["count", "time", "max_memory", "max_vcores"].map(|key| Sample::of(task, key)),
            is_reduce: task.text_of("type") == Some("reduce"),
            priority: amount(task, "priority").unwrap_or(20),
        };
        definition.time().is_some().then_some(definition)
    };
    class.items_of("tasks").iter().map(task).collect()
}

struct Sampler {
    rng: Rng,
    /// For the durations of streams, and of each task after the first of its kind.
    durations: Rng,
    /// Milliseconds in one unit of a task's time.
    unit: f64,
    tasks_drawn: usize,
}

impl Sampler {
    fn choose(&mut self, choices: &[Node], weight_key: &str) -> Option<usize> {
        pick(&mut self.rng, choices.iter().map(|choice| number(choice, weight_key)))
    }

    /// `SynthJob`: one count and one size for the kind, and a time for each task.
    fn add_tasks(&mut self, definition: &TaskDefinition, stream: Option<f64>, tasks: &mut Tasks) -> Option<()> {
        let whole = |value: f64, least: i64| (value.round() as i64).clamp(least, limits::AMOUNT);
        let [count, mut first_time, memory, vcores] =
            definition.samples.each_ref().map(|sample| sample.as_ref()?.draw(&mut self.rng));
        let Some(time) = definition.time() else { return Some(()) };
        let count = whole(count?, 0);
        let size = Size::new(whole(memory.unwrap_or(0.0), 1024), whole(vcores.unwrap_or(0.0), 1));
        let &TaskDefinition { is_reduce, priority, .. } = definition;
        let are_alike = stream.is_some() || matches!(time, Sample::Constant(_));
        let (draws, each) = if are_alike { (count.min(1), count) } else { (count, 1) };
        self.tasks_drawn = self.tasks_drawn.saturating_add(draws as usize);
        for _ in (0..draws).take(if self.tasks_drawn > limits::PARTS { 0 } else { usize::MAX }) {
            let drawn = || Some(first_time.take().or_else(|| time.draw(&mut self.durations))? * self.unit);
            let duration = whole(stream.or_else(drawn)?, 1) as u64;
            tasks.add(TaskKind { is_reduce, priority, size: size.clone(), delay: 0, duration }, each);
        }
        Some(())
    }
}

pub(super) fn read(trace: &Node, facts: &mut Facts) -> ReadResult {
    let (jobs, nodes) = (amount(trace, "num_jobs").unwrap_or(0), amount(trace, "num_nodes").unwrap_or(0));
    let refuse = |key, message: String| Err((trace.location_of(key).clone(), message));
    if jobs > limits::APPS as i64 {
        return refuse("num_jobs", format!("the limit is {} applications", limits::APPS));
    }
    traces::add_racks(nodes, amount(trace, "nodes_per_rack").unwrap_or(nodes), facts);
    let classes = trace.items_of("workloads").iter().flat_map(|workload| workload.items_of("job_classes"));
    let is_in_seconds = classes
        .filter_map(definitions)
        .flatten()
        .all(|definition| definition.time().is_none_or(|time| time.scale() < 1000.0));
    let seed = amount(trace, "rand_seed").unwrap_or(0) as u64;
    let (rng, durations) = (Rng::with_seed(seed), Rng::with_seed(!seed));
    let mut sampler = Sampler { rng, durations, unit: if is_in_seconds { 1000.0 } else { 1.0 }, tasks_drawn: 0 };
    let mut drawn = Vec::new();
    for _ in 0..jobs {
        let job = job(trace, &mut sampler, facts);
        if sampler.tasks_drawn > limits::PARTS {
            return refuse("num_jobs", format!("the limit is {} tasks with times of their own", limits::PARTS));
        }
        let incomplete = "each workload needs a weight, `job_classes` with `tasks`, and a `time_distribution`";
        let Some(job) = job else { return refuse("workloads", incomplete.into()) };
        drawn.push(job);
    }
    drawn.sort_by_key(|job| job.start);
    facts.jobs.extend(
        drawn.into_iter().zip(1..).map(|(job, number)| AppEntry { name: format!("{}-{number}", job.name), ..job }),
    );
    facts.assume(
        "Jobs are drawn from the SYNTH distributions, with other random numbers than SLS would use. Deadlines and \
         reservations are left out.",
    );
    if is_in_seconds {
        facts.assume("Every task time in the file is below 1000, so all are read as seconds. SLS itself takes them as milliseconds.");
    }
    Ok(format!("SYNTH workload: {} on {}", counted(jobs as usize, "job"), counted(nodes as usize, "node")))
}

fn job(trace: &Node, sampler: &mut Sampler, facts: &mut Facts) -> Option<AppEntry> {
    let workloads = trace.items_of("workloads");
    let workload = &workloads[sampler.choose(workloads, "workload_weight")?];
    let (classes, periods) = (workload.items_of("job_classes"), workload.items_of("time_distribution"));
    let class = &classes[sampler.choose(classes, "class_weight")?];
    let period = sampler.choose(periods, "weight")?;
    let from = number(&periods[period], "time")?;
    let to = periods.get(period + 1).and_then(|next| number(next, "time")).unwrap_or(from);
    let at = (from + sampler.rng.fraction() * (to - from)).clamp(0.0, 1e9) as u64 * 1000;

    let mut stream = None;
    if class.text_of("type") == Some("stream") {
        stream = Some(Sample::of(class, "duration")?.draw(&mut sampler.durations)? * 1000.0);
        facts.assume(traces::STREAMS);
    }
    let mut tasks = Tasks::default();
    for definition in definitions(class).filter(|all| all.iter().any(|definition| definition.time().is_some()))? {
        sampler.add_tasks(&definition, stream, &mut tasks)?;
    }
    let text = |holder: &Node, key, default: &str| holder.text_of(key).unwrap_or(default).to_owned();
    let job = AppEntry::new(
        &text(class, "class_name", "job"),
        &text(workload, "queue_name", "default"),
        &text(class, "user_name", "user"),
        Start::At(at),
    );
    Some(AppEntry { groups: tasks.into_groups(facts), location: workload.location.clone(), ..job })
}
