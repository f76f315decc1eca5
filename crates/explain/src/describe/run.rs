//! How a run begins and ends, in words.

use yarnscope_core::Resource;
use yarnscope_sim::{Stop, WaitReason};
use yarnscope_view::units::count;

use super::{Caption, Describer, list, reason_phrase};

impl Describer<'_> {
    pub fn start(&self) -> Caption {
        let total: Resource = self.partitions().map(|partition| self.rm.partition_total(partition)).sum();
        let nodes = count(self.rm.nodes().count() as i64, "node");
        let leaves = self.rm.queues().into_iter().filter(|&queue| self.rm.queue(queue, Default::default()).leaf);
        let leaves: Vec<_> = leaves.map(|queue| self.queue(queue)).collect();
        let scheduler = if self.rm.config().fair().is_some() { "FairScheduler" } else { "CapacityScheduler" };
        let detail = match leaves.len() {
            0 => format!("The {scheduler} has no queues yet."),
            1 => format!("The {scheduler} has one queue, {}.", list(leaves)),
            _ => format!("The {scheduler} divides it among queues {}.", list(leaves)),
        };
        let mut caption = Caption::new(format!("The cluster has {nodes}, with {} in all.", self.size(total)), detail);
        let running: Vec<_> = self.rm.apps().map(|app| self.app(app.id).to_string()).collect();
        if !running.is_empty() {
            let is = if running.len() == 1 { "is" } else { "are" };
            caption.add(&format!("{} {is} already there.", list(running)));
        }
        caption
    }

    pub fn end(&self, stop: Stop) -> Caption {
        let headline = match stop {
            Stop::Idle => "Nothing more will happen.",
            Stop::Until => "The run ends here.",
            Stop::Limit => "The run is cut off at its limit on time or work.",
        };
        Caption::new(headline.into(), self.still_waiting())
    }

    pub fn still_waiting(&self) -> String {
        let mut apps: Vec<_> = self.sim.waiting_apps().collect();
        apps.sort();
        // Only the first few are named, and a diagnosis can be dear.
        let waiting = apps.into_iter().enumerate().map(|(place, app)| {
            let why = match (place < 4).then(|| self.sim.wait(app)).flatten().map(|wait| wait.reason()) {
                Some(WaitReason::Turn) if self.starvation(app).is_some() => "beside free room",
                reason => reason.map_or("", reason_phrase),
            };
            format!("{} ({why})", self.app(app))
        });
        match list(waiting) {
            waiting if waiting.is_empty() => "No application is waiting.".into(),
            waiting => format!("Still waiting: {waiting}."),
        }
    }
}
