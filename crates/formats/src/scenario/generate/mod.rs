//! The `generate` key: a large cluster, its queues and its workload from a few numbers.

mod generator;

use yarnscope_core::Resource;
use yarnscope_sim::NodeSpec;

use self::generator::{Generator, Queue};
use super::{Builder, time};
use crate::document::Document;
use crate::findings::Findings;
use crate::hadoop::Setup;
use crate::hadoop::files::Files;
use crate::hadoop::properties::Property;
use crate::settings::CAPACITY_PREFIX;
use crate::yaml::Node;

const NODE: Resource = Resource::new(64 * 1024, 64);
const NODES_PER_RACK: usize = 40;

fn generator(entry: &Node) -> Generator {
    let apps = entry.integer_of("apps").unwrap_or(1);
    let load: Vec<u32> = entry.items_of("load").iter().filter_map(Node::integer).collect();
    Generator {
        memory: NODE.memory() * entry.integer_of::<i64>("nodes").unwrap_or(1),
        queues: entry.integer_of("queues").unwrap_or(1),
        apps,
        tasks: entry.integer_of("tasks").unwrap_or(100 * u64::from(apps)),
        over: time(entry, "over").unwrap_or(3_600_000),
        load: if load.is_empty() { vec![50] } else { load },
        seed: entry.integer_of("seed").unwrap_or(0),
    }
}

/// Adds the generated queues. They are outranked by the scenario's own `files`, `queues` and `conf`.
pub(super) fn add_queues(entry: &Node, setup: &mut Setup, report: &mut Findings) {
    let queues = generator(entry).queues();
    if entry.text_of("scheduler") == Some("fair") {
        let mut text = String::from("<allocations>");
        write_fair_queue(&mut queues.iter(), &mut text);
        let mut files = Files::default();
        files.add_inline(Document { text: text + "</allocations>", start: entry.location.clone() }, None, report);
        return files.apply(setup, report);
    }
    let mut set = |key: String, value: String| {
        setup.properties.set(Property::new(format!("{CAPACITY_PREFIX}{key}"), value, &entry.location))
    };
    set("maximum-applications".into(), i32::MAX.to_string());
    for Queue { path, weight, children, .. } in &queues {
        if path != "root" {
            set(format!("{path}.capacity"), format!("{weight}w"));
        }
        if children.is_empty() {
            set(format!("{path}.user-limit-factor"), "-1".into());
        } else {
            set(format!("{path}.queues"), children.join(","));
        }
    }
    setup.properties.retain(|property| !property.name.starts_with("yarn.scheduler.capacity.root.default."));
}

/// Writes the next queue, and the ones below it that follow it.
fn write_fair_queue(queues: &mut std::slice::Iter<Queue>, xml: &mut String) {
    let Some(queue) = queues.next() else { return };
    let name = queue.path.rsplit('.').next().unwrap_or_default();
    xml.push_str(&format!("<queue name=\"{name}\"><weight>{}</weight>", queue.weight));
    queue.children.iter().for_each(|_| write_fair_queue(queues, xml));
    xml.push_str("</queue>");
}

impl Builder<'_> {
    pub(super) fn add_generated_nodes(&mut self, entry: &Node) {
        let names = self.nodes.add_counted("n", entry.integer_of("nodes"), "", entry, self.report);
        for (index, name) in names.iter().enumerate() {
            let rack = self.declare_rack(&format!("r{}", index / NODES_PER_RACK + 1));
            self.scenario.nodes.push(NodeSpec { rack, ..NodeSpec::new(name, NODE) });
        }
    }

    pub(super) fn add_generated_apps(&mut self, entry: &Node) {
        let generator = generator(entry);
        let names = self.apps.add_counted("app", Some(generator.apps as usize), "-", entry, self.report);
        self.scenario.apps.extend(generator.apps(&names));
    }
}
