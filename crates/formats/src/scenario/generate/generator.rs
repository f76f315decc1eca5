//! Draws a queue tree and a workload. The draws are part of the scenario format: a stored
//! `generate` must go on giving the same applications.

use yarnscope_core::{Millis, Resource};
use yarnscope_sim::{AppSpec, Arrival, TaskGroup};

use crate::limits;
use crate::random::Rng;

const AM: Resource = Resource::new(2048, 1);
const USERS_PER_QUEUE: u32 = 3;
/// Memory in GB, each as likely as any other entry.
const TASK_SIZES: [i64; 10] = [1, 1, 1, 2, 2, 2, 2, 4, 4, 8];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Generator {
    /// The cluster's, in MB.
    pub memory: i64,
    /// Leaves.
    pub queues: u32,
    pub apps: u32,
    pub tasks: u64,
    /// Applications arrive during this time.
    pub over: Millis,
    /// The work that arrives in each equal part of that time, as a percentage of what the cluster can do.
    pub load: Vec<u32>,
    pub seed: u64,
}

/// A queue: its path below root, its weight among its siblings, and its children's names.
pub(super) struct Queue {
    pub path: String,
    pub weight: u32,
    pub children: Vec<String>,
    /// Of the cluster.
    share: f64,
}

impl Generator {
    /// Root first, then each parent before its children. No parent has more than ten.
    pub fn queues(&self) -> Vec<Queue> {
        let mut rng = Rng::with_seed(self.seed);
        let mut queues = Vec::new();
        grow(
            &mut queues,
            Queue { path: "root".into(), weight: 1, children: Vec::new(), share: 1.0 },
            self.queues,
            &mut rng,
        );
        queues
    }

    /// In order of arrival.
    pub fn apps(&self, names: &[String]) -> Vec<AppSpec> {
        let queues = self.queues();
        let mut rng = Rng::with_seed(!self.seed);
        let leaves: Vec<_> = queues.iter().filter(|queue| queue.children.is_empty()).collect();
        // Some queues want several times their share, and others next to nothing.
        let popularity =
            WeightedIndex::new(leaves.iter().map(|leaf| leaf.share * f64::from((1 + rng.u32_below(4)).pow(2))));
        let periods = WeightedIndex::new(self.load.iter().copied().map(f64::from));
        let period = self.over / self.load.len() as Millis;
        let mut arrivals: Vec<_> =
            (0..self.apps).map(|_| periods.draw(&mut rng) as Millis * period + rng.u64_below(period.max(1))).collect();
        arrivals.sort_unstable();

        // Most applications are small, and a few are very large.
        let bulk: Vec<u64> = (0..self.apps).map(|_| (1 << rng.u32_below(6)) * (4 + rng.u64_below(4))).collect();
        let (total_bulk, mut bulk_so_far, mut tasks_so_far) = (bulk.iter().sum::<u64>(), 0, 0);
        let mut apps = Vec::new();
        for ((name, arrival), bulk) in names.iter().zip(arrivals).zip(bulk) {
            bulk_so_far += bulk;
            let tasks = self.tasks * bulk_so_far / total_bulk - tasks_so_far;
            tasks_so_far += tasks;
            let queue = popularity.draw(&mut rng);
            apps.push(AppSpec {
                queue: leaves[queue].path.as_str().into(),
                user: format!("u{}", queue as u32 * USERS_PER_QUEUE + rng.u32_below(USERS_PER_QUEUE) + 1).into(),
                arrival: Arrival::At(arrival),
                am: Some(AM),
                groups: stages(tasks.max(1) as u32, &mut rng),
                ..AppSpec::new(name)
            });
        }
        self.stretch_to_load(&mut apps);
        apps
    }

    /// Scales every duration, so that the work adds up to the load.
    fn stretch_to_load(&self, apps: &mut [AppSpec]) {
        let work = |group: &TaskGroup| {
            group.size.memory() as f64 * f64::from(group.count) * group.duration.unwrap_or(0) as f64
        };
        let drawn: f64 = apps.iter().flat_map(|app| &app.groups).map(work).sum();
        let mean_load = self.load.iter().copied().map(f64::from).sum::<f64>() / 100.0 / self.load.len() as f64;
        let wanted = self.memory as f64 * self.over as f64 * mean_load;
        for group in apps.iter_mut().flat_map(|app| &mut app.groups) {
            group.duration =
                group.duration.map(|duration| ((duration as f64 * wanted / drawn) as Millis).clamp(1, limits::TIME));
        }
    }
}

fn grow(queues: &mut Vec<Queue>, mut queue: Queue, leaves: u32, rng: &mut Rng) {
    let is_leaf = leaves == 1 && !queues.is_empty();
    let fan_out = if is_leaf { 0 } else { leaves.min(10) };
    let weights: Vec<_> = (0..fan_out).map(|_| 1 + rng.u32_below(4)).collect();
    // A short name holds its whole lineage, so that it is unique.
    let stem = queue.path.rsplit_once('.').map_or("q", |(_, name)| name);
    queue.children = (0..fan_out).map(|child| format!("{stem}{child}")).collect();
    let per_weight = queue.share / f64::from(weights.iter().sum::<u32>());
    let child = |(name, weight): (&String, u32)| Queue {
        path: format!("{}.{name}", queue.path),
        weight,
        children: Vec::new(),
        share: per_weight * f64::from(weight),
    };
    let children: Vec<_> = queue.children.iter().zip(weights).map(child).collect();
    queues.push(queue);
    for (index, child) in (0..).zip(children) {
        grow(queues, child, (leaves + index) / fan_out, rng);
    }
}

/// One stage of tasks or, in every other application, a wide stage and then a narrow one.
fn stages(tasks: u32, rng: &mut Rng) -> Vec<TaskGroup> {
    let narrow = if rng.bool() { tasks / 4 } else { 0 };
    let mut stage = |count| {
        let size = Resource::new(1024 * TASK_SIZES[rng.u32_below(TASK_SIZES.len() as u32) as usize], 1);
        TaskGroup { duration: Some(1000 + rng.u64_below(3000)), ..TaskGroup::new(count, size) }
    };
    let wide = stage(tasks - narrow);
    if narrow > 0 { vec![wide, TaskGroup { after: vec![0], ..stage(narrow) }] } else { vec![wide] }
}

/// Draws indices in proportion to their weights.
struct WeightedIndex(Vec<f64>);

impl WeightedIndex {
    fn new(weights: impl Iterator<Item = f64>) -> Self {
        let running_total = |sum: &mut f64, weight| {
            *sum += weight;
            Some(*sum)
        };
        Self(weights.scan(0.0, running_total).collect())
    }

    fn draw(&self, rng: &mut Rng) -> usize {
        let point = rng.fraction() * self.0.last().copied().unwrap_or(0.0);
        self.0.partition_point(|&sum| sum <= point).min(self.0.len() - 1)
    }
}
