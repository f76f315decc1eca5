//! SLS's SYNTH format, which describes jobs by distributions.

use fastrand::Rng;
use yarnscope_formats::limits;
use yarnscope_formats::report::counted;
use yarnscope_formats::yaml::Node;

use super::traces::{self, TaskKind, Tasks};
use super::{Facts, Job, Outcome, Size, Start, amount, number};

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
        let Some(mean) = number(sample, "val") else {
            let values = Some(sample.items_of("discrete")).filter(|values| !values.is_empty())?;
            return Some(Self::Discrete { values, weights: sample.items_of("weights") });
        };
        Some(Self::around(mean, number(sample, "std"), sample.text_of("dist") == Some("NORM")))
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
}

/// One kind of task of a class of jobs.
struct Definition<'a> {
    is_reduce: bool,
    priority: i64,
    count: Sample<'a>,
    time: Sample<'a>,
    memory: Option<Sample<'a>>,
    vcores: Option<Sample<'a>>,
}

fn definitions(class: &Node) -> Option<Vec<Definition<'_>>> {
    if class.get("tasks").is_none() {
        let phase = |(phase, letter, priority): (&str, char, i64)| {
            Some(Definition {
                is_reduce: phase == "reduce",
                priority,
                count: Sample::flat(class, &format!("{letter}tasks"))?,
                time: Sample::flat(class, &format!("{letter}time"))?,
                memory: Sample::flat(class, &format!("{phase}_max_memory")),
                vcores: Sample::flat(class, &format!("{phase}_max_vcores")),
            })
        };
        return Some([("map", 'm', 20), ("reduce", 'r', 10)].into_iter().filter_map(phase).collect());
    }
    let task = |task| {
        Some(Definition {
            count: Sample::of(task, "count")?,
            time: Sample::of(task, "time")?,
            memory: Sample::of(task, "max_memory"),
            vcores: Sample::of(task, "max_vcores"),
            is_reduce: task.text_of("type") == Some("reduce"),
            priority: amount(task, "priority").unwrap_or(20),
        })
    };
    class.items_of("tasks").iter().map(task).collect()
}

struct Dice {
    rng: Rng,
    /// Milliseconds in one unit of a task's time.
    unit: f64,
    tasks_drawn: usize,
}

impl Dice {
    fn uniform(&mut self) -> f64 {
        self.rng.f64()
    }

    fn pick(&mut self, weights: impl Iterator<Item = Option<f64>> + Clone) -> Option<usize> {
        let mut weights = weights.map(|weight| weight.unwrap_or(1.0).max(0.0));
        let mut left = self.uniform() * weights.clone().sum::<f64>();
        weights.position(|weight| {
            left -= weight;
            left < 0.0
        })
    }

    fn choose(&mut self, choices: &[Node], weight_key: &str) -> Option<usize> {
        self.pick(choices.iter().map(|choice| number(choice, weight_key)))
    }

    fn draw(&mut self, sample: &Sample) -> Option<f64> {
        match *sample {
            Sample::Constant(value) => Some(value),
            Sample::Spread { mean, deviation, is_normal } => {
                // A sum of twelve uniform draws is close to normal.
                let normal = (0..12).map(|_| self.uniform()).sum::<f64>() - 6.0;
                let variance = (deviation / mean).powi(2).ln_1p();
                Some(if is_normal {
                    mean + deviation * normal
                } else {
                    mean * (variance.sqrt() * normal - variance / 2.0).exp()
                })
            }
            Sample::Discrete { values, weights } => {
                values[self.pick((0..values.len()).map(|index| weights.get(index)?.integer()))?].integer()
            }
        }
    }

    /// `SynthJob`: one count and one size for the kind, and a time for each task.
    fn add_tasks(&mut self, definition: &Definition, stream: Option<f64>, tasks: &mut Tasks) -> Option<()> {
        let whole = |value: f64, least: i64| (value.round() as i64).clamp(least, limits::AMOUNT);
        let count = whole(self.draw(&definition.count)?, 0);
        let [memory, vcores] = [&definition.memory, &definition.vcores].map(|sample| self.draw(sample.as_ref()?));
        let size = Size::new(whole(memory.unwrap_or(0.0), 1024), whole(vcores.unwrap_or(0.0), 1));
        let &Definition { is_reduce, priority, .. } = definition;
        let are_alike = stream.is_some() || matches!(definition.time, Sample::Constant(_));
        let (draws, each) = if are_alike { (count.min(1), count) } else { (count, 1) };
        self.tasks_drawn = self.tasks_drawn.saturating_add(draws as usize);
        for _ in (0..draws).take(if self.tasks_drawn > limits::PARTS { 0 } else { usize::MAX }) {
            let duration = whole(stream.or_else(|| Some(self.draw(&definition.time)? * self.unit))?, 1) as u64;
            tasks.add(TaskKind { is_reduce, priority, size: size.clone(), delay: 0, duration }, each);
        }
        Some(())
    }
}

pub(super) fn read(trace: &Node, facts: &mut Facts) -> Outcome {
    let (jobs, nodes) = (amount(trace, "num_jobs").unwrap_or(0), amount(trace, "num_nodes").unwrap_or(0));
    let refuse = |key, message: String| Err((trace.location_of(key).clone(), message));
    if jobs > limits::APPS as i64 {
        return refuse("num_jobs", format!("the limit is {} applications", limits::APPS));
    }
    traces::add_racks(nodes, amount(trace, "nodes_per_rack").unwrap_or(nodes), facts);
    let classes = trace.items_of("workloads").iter().flat_map(|workload| workload.items_of("job_classes"));
    let is_in_seconds = classes.filter_map(definitions).flatten().all(|definition| definition.time.scale() < 1000.0);
    let rng = Rng::with_seed(amount(trace, "rand_seed").unwrap_or(0) as u64);
    let mut dice = Dice { rng, unit: if is_in_seconds { 1000.0 } else { 1.0 }, tasks_drawn: 0 };
    let mut drawn = Vec::new();
    for _ in 0..jobs {
        let job = job(trace, &mut dice, facts);
        if dice.tasks_drawn > limits::PARTS {
            return refuse("num_jobs", format!("the limit is {} tasks with times of their own", limits::PARTS));
        }
        let incomplete = "each workload needs a weight, `job_classes` with `tasks`, and a `time_distribution`";
        let Some(job) = job else { return refuse("workloads", incomplete.into()) };
        drawn.push(job);
    }
    drawn.sort_by_key(|job| job.start);
    facts
        .jobs
        .extend(drawn.into_iter().zip(1..).map(|(job, number)| Job { name: format!("{}-{number}", job.name), ..job }));
    facts.assume(
        "Jobs are drawn from the SYNTH distributions, with other random numbers than SLS would use. Deadlines and \
         reservations are left out.",
    );
    if is_in_seconds {
        facts.assume("Every task time in the file is below 1000, so all are read as seconds. SLS itself takes them as milliseconds.");
    }
    Ok(format!("SYNTH workload: {} on {}", counted(jobs as usize, "job"), counted(nodes as usize, "node")))
}

fn job(trace: &Node, dice: &mut Dice, facts: &mut Facts) -> Option<Job> {
    let workloads = trace.items_of("workloads");
    let workload = &workloads[dice.choose(workloads, "workload_weight")?];
    let (classes, periods) = (workload.items_of("job_classes"), workload.items_of("time_distribution"));
    let class = &classes[dice.choose(classes, "class_weight")?];
    let period = dice.choose(periods, "weight")?;
    let from = number(&periods[period], "time")?;
    let to = periods.get(period + 1).and_then(|next| number(next, "time")).unwrap_or(from);
    let at = (from + dice.uniform() * (to - from)).clamp(0.0, 1e9) as u64 * 1000;

    let mut stream = None;
    if class.text_of("type") == Some("stream") {
        stream = Some(dice.draw(&Sample::of(class, "duration")?)? * 1000.0);
        facts.assume(traces::STREAMS);
    }
    let mut tasks = Tasks::default();
    for definition in definitions(class).filter(|definitions| !definitions.is_empty())? {
        dice.add_tasks(&definition, stream, &mut tasks)?;
    }
    let text = |holder: &Node, key, default: &str| holder.text_of(key).unwrap_or(default).to_owned();
    let job = Job::new(
        &text(class, "class_name", "job"),
        &text(workload, "queue_name", "default"),
        &text(class, "user_name", "user"),
        Start::At(at),
    );
    Some(Job { groups: tasks.into_groups(facts), location: workload.location.clone(), ..job })
}
