//! The core's state as a line of `field=value` pairs for each subject. The Java harness's `Facts`
//! writes the same lines for Hadoop.

use std::collections::BTreeMap;
use std::fmt::Debug;

use yarnscope_core::config::LivenessConfig;
use yarnscope_core::{
    App, Container, ContainerId, ContainerState, Event, Input, Node, PartitionId, QueueView, Reply, RequestKey,
    Resource, ResourceManager,
};

use yarnscope_sim::Exchange;

use crate::wire::exit_code;

pub(crate) type Facts = BTreeMap<String, String>;

/// Reads the core after each input.
#[derive(Default)]
pub(crate) struct Observer {
    /// The containers that were charged to a node after the last input.
    booked: BTreeMap<ContainerId, ContainerState>,
}

/// What the harness is compared with.
pub(crate) trait Observe {
    /// Called after every input. The facts may lack all but the reply, unless `with_state`.
    fn observe(&mut self, rm: &ResourceManager, exchange: &Exchange, events: &[Event], with_state: bool) -> Facts;
}

impl Observe for Observer {
    fn observe(&mut self, rm: &ResourceManager, exchange: &Exchange, events: &[Event], with_state: bool) -> Facts {
        let writer = Writer { rm };
        let mut facts = Facts::from([("reply".into(), writer.reply(&exchange.input, &exchange.reply))]);
        for event in events {
            if let Event::Ended { container, cause, .. } = event {
                self.booked.entry(container.id).and_modify(|state| *state = cause.state());
            }
        }
        if !with_state {
            return facts;
        }
        facts.insert("timers".into(), writer.timers());
        // Those that this input took off their nodes are reported once more, with their final state.
        for (id, state) in std::mem::take(&mut self.booked) {
            facts.insert(format!("container {}", writer.id(id)), format!("state={}", upper(state)));
        }
        for node in rm.nodes() {
            facts.insert(format!("node {}", node.host), writer.node(node));
            for container in node.containers.iter() {
                self.booked.insert(container.info.id, container.state);
                facts.insert(format!("container {}", writer.id(container.info.id)), writer.container(container, node));
            }
        }
        facts.extend(rm.apps().map(|app| (format!("app {}", app.sequence), writer.app(app))));
        writer.add_queues(&mut facts);
        facts
    }
}

struct Writer<'a> {
    rm: &'a ResourceManager,
}

impl Writer<'_> {
    fn reply(&self, input: &Input, reply: &Reply) -> String {
        match reply {
            Reply::Refused(_) if can_be_refused(input) => "refused=true".into(),
            Reply::Refused(_) | Reply::Done => String::new(),
            Reply::Heartbeat(reply) => format!("kill={}", set(reply.kill.iter().map(|&id| self.id(id)))),
            Reply::Allocate(reply) => format!(
                "allocated={} completed={} warned={} headroom={}",
                list(reply.allocated.iter().map(|container| self.id(container.id))),
                set(reply.completed.iter().map(|&(id, status)| format!("{}:{}", self.id(id), exit_code(status)))),
                set(reply.preemption_warnings.iter().map(|&id| self.id(id))),
                self.size(reply.headroom),
            ),
        }
    }

    fn timers(&self) -> String {
        let LivenessConfig { node_heartbeat_interval, node_expiry, am_expiry, container_allocation_expiry, .. } =
            self.rm.config().liveness;
        let threads: String =
            self.rm.timers().iter().map(|(timer, interval)| format!(" {timer:?}={interval}")).collect();
        let next = self.rm.next_deadline().map_or(String::new(), |time| time.to_string());
        format!(
            "heartbeat={node_heartbeat_interval} node-expiry={node_expiry} am-expiry={am_expiry} \
             container-expiry={container_allocation_expiry}{threads}{}",
            self.rm.config().fair().map_or(String::new(), |_| format!(" next-kill={next}"))
        )
    }

    fn node(&self, node: &Node) -> String {
        let reservation = node.reservation.as_deref().map_or(String::new(), |Container { info, .. }| {
            format!("{}:{}:{}", self.id(info.id), key(info.key), self.size(info.size))
        });
        format!("capacity={} booked={} reservation={reservation}", self.size(node.capacity), self.size(node.allocated))
    }

    fn container(&self, container: &Container, node: &Node) -> String {
        let Container { info, state, .. } = container;
        let mut fields =
            format!("state={} node={} ask={} size={}", upper(state), node.host, key(info.key), self.size(info.size));
        if !state.is_final() {
            fields += &format!(" marked={} killable={}", container.kill_at.is_some(), container.killable);
        }
        fields
    }

    fn app(&self, app: &App) -> String {
        let (Some(attempt), Some(queue)) = (&app.attempt, app.queue) else {
            return format!("state={}", upper(app.state));
        };
        format!(
            "state={} queue={} priority={} attempt={}:{} active={} used={} reserved={} asks={}",
            upper(app.state),
            self.rm.queue(queue, PartitionId::DEFAULT).path,
            app.priority,
            attempt.id.number,
            upper(attempt.state),
            attempt.active,
            self.size(attempt.used()),
            self.size(attempt.reserved()),
            list(attempt.outstanding().map(|ask| format!("{}:{}x{}", key(ask.key), ask.count, self.size(ask.size)))),
        )
    }

    fn add_queues(&self, facts: &mut Facts) {
        for queue in self.rm.queues() {
            for (index, partition) in self.rm.config().partitions.iter().enumerate() {
                let view = self.rm.queue(queue, PartitionId::from_index(index));
                let label = if index == 0 { String::new() } else { format!(" in {}", partition.name) };
                facts.insert(format!("queue {}{label}", view.path), self.queue(&view));
            }
        }
    }

    fn queue(&self, view: &QueueView) -> String {
        let mut fields = Vec::new();
        let mut amounts = Vec::new();
        if view.fair.is_none() {
            fields.push(format!("state={}", upper(view.state)));
        }
        if view.leaf {
            fields.push(format!("active-apps={}", view.active_apps));
            amounts.push(("am-used", view.am_used));
        }
        let limits = [("guarantee", view.guarantee), ("maximum", view.maximum)];
        if let Some(fair) = view.fair {
            amounts.push(("used", view.used));
            amounts.extend(limits);
            amounts.extend([
                ("demand", fair.demand),
                ("fair-share", fair.instantaneous),
                ("steady-share", fair.steady),
            ]);
        } else {
            amounts.extend(view.am_limit.map(|limit| ("am-limit", limit)));
            // The CapacityScheduler counts reservations as use.
            amounts.push(("used", view.used + view.reserved));
            amounts.extend(limits);
            amounts.extend([("reserved", view.reserved), ("pending", view.pending)]);
        }
        fields.extend(amounts.into_iter().map(|(name, amount)| format!("{name}={}", self.size(amount))));
        fields.join(" ")
    }

    fn id(&self, id: ContainerId) -> String {
        format!("{}_{}_{}", self.rm.app(id.app()).map_or(0, |app| app.sequence), id.attempt.number, id.serial)
    }

    fn size(&self, size: Resource) -> String {
        let mut text = format!("{}/{}", size.memory(), size.vcores());
        for kind in 2..self.rm.config().resource_types.len() {
            text += &format!("/{}", size[kind]);
        }
        text
    }
}

/// The others are events inside Hadoop, or calls that it always answers with success.
fn can_be_refused(input: &Input) -> bool {
    !matches!(
        input,
        Input::NodeSilent(_)
            | Input::ExpireNode(_)
            | Input::KillApp(_)
            | Input::ExpireAttempt(_)
            | Input::ExpireContainer(_)
            | Input::Tick(_)
    )
}

fn key(key: RequestKey) -> String {
    format!("p{}#{}", key.priority, key.request_id)
}

/// The core's states have Hadoop's names.
pub(crate) fn upper(state: impl Debug) -> String {
    format!("{state:?}").to_ascii_uppercase()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

/// For lists whose order within one input is arbitrary in Hadoop.
pub(crate) fn set(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.join(",")
}
