//! The FairScheduler's reply for `/ws/v1/cluster/scheduler`.

use std::collections::BTreeMap;
use std::fmt::Write;

use yarnscope_formats::Location;
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::{Findings, counted};
use yarnscope_formats::hadoop::AllocationFile;
use yarnscope_formats::xml::{self, escape};
use yarnscope_formats::yaml::Node;

use super::{LiveQueue, LiveUser, Share, Usage, size, tidy};
use crate::compose::short_name;
use crate::{Facts, Size, amount, each};

pub(super) fn read(root: &Node, facts: &mut Facts, report: &mut Findings) -> String {
    let total = size(root, "clusterResources").unwrap_or_default();
    let free = total.minus(&size(root, "usedResources").unwrap_or_default());
    let mut tree = Tree { total: &total, free, text: "<allocations>\n".to_owned(), queues: Vec::new() };
    tree.queue(root, 1);
    let document = Document { text: tree.text + "</allocations>\n", start: Location::whole(&root.location.file) };
    facts.reported_allocations = xml::parse(&document, report).map(|root| AllocationFile { document, root });
    let leaves = tree.queues.iter().filter(|queue| queue.is_leaf).count();
    facts.replies.queues = tree.queues;
    facts.totals.extend((total.memory > 0).then(|| (String::new(), total)));
    format!("REST reply of the FairScheduler, with {}", counted(leaves, "leaf queue"))
}

struct Tree<'a> {
    total: &'a Size,
    free: Size,
    /// The allocation file that the reply implies.
    text: String,
    queues: Vec<LiveQueue>,
}

fn amounts(size: Size) -> String {
    let further: String = size.further.iter().map(|(name, amount)| format!(", {}={amount}", escape(name))).collect();
    match further.as_str() {
        "" => format!("{} mb, {} vcores", size.memory, size.vcores),
        _ => format!("memory-mb={}, vcores={}{further}", size.memory, size.vcores),
    }
}

impl Tree<'_> {
    fn queue(&mut self, queue: &Node, depth: usize) {
        let children = Some(each(queue, &["childQueues", "queue"]))
            .filter(|list| !list.is_empty())
            .unwrap_or(queue.items_of("childQueues"));
        let (path, indent) = (queue.text_of("queueName").unwrap_or("root"), "  ".repeat(depth));
        let share = size(queue, "steadyFairResources").filter(|share| share.memory > 0 && depth > 1);
        let percent = |share: Size| tidy(share.memory as f64 * 100.0 / self.total.memory.max(1) as f64).to_string();
        let most_apps = amount(queue, "maxApps").filter(|&limit| limit < i32::MAX.into());
        let _ = writeln!(self.text, "{indent}<queue name=\"{}\">", escape(short_name(path)));
        for (element, value) in [
            ("weight", share.map(percent)),
            ("minResources", size(queue, "minResources").filter(|size| size.memory > 0).map(amounts)),
            ("maxResources", size(queue, "maxResources").filter(|size| !self.total.fits_in(size)).map(amounts)),
            ("maxAMShare", self.am_share(queue).filter(|_| children.is_empty()).map(|share| share.to_string())),
            ("maxRunningApps", most_apps.map(|limit| limit.to_string())),
            ("schedulingPolicy", queue.text_of("schedulingPolicy").map(|policy| escape(&policy.to_ascii_lowercase()))),
        ] {
            self.text.extend(value.map(|value| format!("{indent}  <{element}>{value}</{element}>\n")));
        }
        self.queues.push(live_queue(queue, path, children.is_empty()));
        children.iter().for_each(|child| self.queue(child, depth + 1));
        let _ = writeln!(self.text, "{indent}</queue>");
    }

    /// The `maxAMShare` with the fewest digits that gives the reported limit. A queue that has AMs and reports none has
    /// no limit.
    fn am_share(&self, queue: &Node) -> Option<f64> {
        let limit = size(queue, "amMaxResources")?.memory;
        let without_share =
            size(queue, "maxResources").map_or(self.free.memory, |most| most.memory.min(self.free.memory));
        let base = size(queue, "fairResources")?.memory;
        let base = if base > 0 { base } else { without_share } as f64;
        if limit == 0 {
            return (base > 0.0 && size(queue, "amUsedResources")?.memory > 0).then_some(-1.0);
        }
        let exact = limit as f64 / base;
        let mut rounded = [10.0, 100.0, 1e3, 1e4].into_iter().map(|scale| (exact * scale).round() / scale);
        Some(rounded.find(|share| (share * base - limit as f64).abs() <= 1.5).unwrap_or(exact))
            .filter(|&share| share <= 1.0)
    }
}

fn live_queue(queue: &Node, path: &str, is_leaf: bool) -> LiveQueue {
    let [used, reserved, demand, am_used] =
        ["usedResources", "reservedResources", "demandResources", "amUsedResources"]
            .map(|key| size(queue, key).unwrap_or_default());
    let usage = Usage { pending: demand.minus(&used), used, reserved, am_used };
    let [active, pending] = ["numActiveApps", "numPendingApps"].map(|key| amount(queue, key).unwrap_or(0));
    let by_label = BTreeMap::from([(String::new(), usage.clone())]);
    let everybody = LiveUser { name: "user".into(), active, pending, asks_for_more: true, usage: by_label };
    let share = Share { usage, maximum: size(queue, "maxResources").map(|most| most.memory), ..Share::default() };
    LiveQueue {
        path: path.to_owned(),
        is_leaf,
        is_dynamic: false,
        shares: BTreeMap::from([(String::new(), share)]),
        pending_containers: amount(queue, "pendingContainers"),
        user_limit_factor: None,
        users: Vec::from_iter(is_leaf.then_some(everybody)),
    }
}
