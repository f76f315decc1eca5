//! `day`: the story `large-day`, simulated with checkpoints, and then rewound.

use anyhow::{Context, Result};
use yarnscope_core::{Event, Millis, PartitionId, QueueId};
use yarnscope_sim::{Moment, Simulation, Step, Storage, Timeline};

use crate::process::{peak_megabytes, timed};

const MINUTE: Millis = 60_000;
/// Steps between readings of the clock. A slice that ends with a checkpoint counts as that checkpoint's time.
const SLICE: u64 = 2000;
const EVEN_SEEKS: u64 = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Divide the nodes, queues, applications and tasks by this
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
    shrink: u32,
}

/// What shows that the day is as hard as it claims.
#[derive(Default)]
struct Character {
    live: u64,
    most_live: u64,
    reservations: u64,
    next_sample: Millis,
    /// In which 98% of the memory was used or reserved, with applications waiting.
    saturated_minutes: u64,
}

impl Character {
    fn observe(&mut self, step: &Step, sim: &Simulation) {
        for event in &step.events {
            match event {
                Event::Allocated { .. } => self.live += 1,
                Event::Ended { .. } => self.live -= 1,
                Event::Reserved { .. } => self.reservations += 1,
                _ => {}
            }
        }
        self.most_live = self.most_live.max(self.live);
        if step.time >= self.next_sample {
            self.next_sample += MINUTE;
            let root = sim.rm().queue(QueueId::ROOT, PartitionId::DEFAULT);
            let full = (root.used + root.reserved).memory() * 100 >= root.maximum.memory() * 98;
            self.saturated_minutes += u64::from(full && sim.waiting_apps().next().is_some());
        }
    }
}

/// CPU seconds.
#[derive(Default)]
struct Costs {
    simulating: f64,
    checkpointing: f64,
    /// The dearest stretch between two checkpoints, with its last step.
    dearest: (f64, u64),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let scenario = yarnscope_bench::scenario(&shrunk_day(arguments.shrink)?);
    let (nodes, apps) = (scenario.nodes.len(), scenario.apps.len());
    let (mut timeline, mut character) = (Timeline::new(scenario.into(), Storage::PACKED), Character::default());
    let Costs { simulating, checkpointing, dearest } = play(&mut timeline, &mut character)?;
    let (end, totals) = (timeline.frontier(), timeline.frontier().totals());
    println!("{nodes} nodes, {apps} applications, {} steps", end.steps());
    println!(
        "containers:  {} placed, {} live at the peak, {} reservations, {} preempted",
        totals.containers_allocated, character.most_live, character.reservations, totals.containers_preempted
    );
    println!("saturated:   {:.1} hours", character.saturated_minutes as f64 / 60.0);
    println!("simulating:  {simulating:.1} s, {:.0} times real time", end.now() as f64 / 1e3 / simulating);
    let megabytes = timeline.checkpoint_bytes() as f64 / 1e6;
    println!("checkpoints: {} in {megabytes:.0} MB, taking {checkpointing:.1} s", timeline.checkpoint_count());

    let mut cursor = timeline.checkpoint(Moment::Step(0));
    let mut seek = |steps| timed(|| timeline.seek(&mut cursor, Moment::Step(steps), u64::MAX)).map(|(time, _)| time);
    let worst = seek(dearest.1)?;
    let evenly = (0..EVEN_SEEKS).rev().map(|part| seek(end.steps() * (2 * part + 1) / (2 * EVEN_SEEKS)));
    let mean = evenly.sum::<Result<f64>>()? / EVEN_SEEKS as f64;
    let share =
        |seconds: f64| format!("{seconds:.2} s ({:.1}% of the run)", 100.0 * seconds / (simulating + checkpointing));
    println!("seeking:     {} on average, {} at worst", share(mean), share(worst));
    println!("memory:      {:.0} MB at the peak", peak_megabytes()?);
    Ok(())
}

fn play(timeline: &mut Timeline, character: &mut Character) -> Result<Costs> {
    let (mut costs, mut stretch) = (Costs::default(), 0.0);
    loop {
        let (checkpoints, steps) = (timeline.checkpoint_count(), timeline.frontier().steps());
        let (seconds, stopped) = timed(|| timeline.extend(SLICE, |step, sim| character.observe(step, sim)))?;
        if stretch > costs.dearest.0 {
            costs.dearest = (stretch, steps);
        }
        if timeline.checkpoint_count() == checkpoints {
            costs.simulating += seconds;
            stretch += seconds;
        } else {
            costs.checkpointing += seconds;
            stretch = 0.0;
        }
        if stopped {
            return Ok(costs);
        }
    }
}

fn shrunk_day(divisor: u32) -> Result<String> {
    let story = yarnscope_stories::find("large-day").context("the story is gone")?;
    let shrink = |line: &str| match line.split_once(": ") {
        Some((key @ ("  nodes" | "  queues" | "  apps" | "  tasks"), count)) => {
            Ok(format!("{key}: {}\n", count.parse::<u32>()? / divisor))
        }
        _ => Ok(format!("{line}\n")),
    };
    story.yaml.lines().map(shrink).collect()
}
