//! The messages of Hadoop 2.10 to 3.4 that are understood. Each method names the class that logs its messages.

use std::collections::HashMap;
use std::hash::Hash;

use yarnscope_core::{Millis, Resource};

use crate::facts::{ContainerId, Facts, Index, Scheduler, Statement};
use crate::scan::Scan;

/// Gives each distinct value its index in a table of [`Facts`].
struct Table<T>(HashMap<T, Index>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Hash + Eq + Copy> Table<T> {
    fn index(&mut self, values: &mut Vec<T>, value: T) -> Index {
        *self.0.entry(value).or_insert_with(|| {
            values.push(value);
            values.len() as Index - 1
        })
    }
}

impl Table<String> {
    fn of_text(&mut self, values: &mut Vec<String>, text: &str) -> Index {
        self.0.get(text).copied().unwrap_or_else(|| {
            values.push(text.to_owned());
            *self.0.entry(text.to_owned()).or_insert(values.len() as Index - 1)
        })
    }
}

#[derive(Default)]
pub(crate) struct Parser {
    pub facts: Facts,
    /// Of the line that is being read.
    time: Millis,
    /// The queue whose settings the following lines list, with its guarantee once that has come.
    listed_queue: Option<(Index, Option<u32>)>,
    users: Table<String>,
    queues: Table<String>,
    hosts: Table<String>,
    labels: Table<String>,
    titles: Table<String>,
    sizes: Table<[i64; 6]>,
    /// Most sizes are written over and over.
    written_sizes: HashMap<String, Index>,
    nodes: Table<(Index, u16)>,
    apps: Table<(u64, u32)>,
    containers: Table<ContainerId>,
}

impl Parser {
    /// Adds the message's statements, and tells whether it has any.
    pub fn message(&mut self, time: Millis, mut text: Scan) -> bool {
        (self.time, self.listed_queue) = (time, None);
        let before = self.facts.statements.len();
        let text = &mut text;
        match text.rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default() {
            "container" => self.container_transition(text),
            "USER" => self.audit(text),
            "application" => self.app_transition(text),
            "appattempt" => self.attempt_transition(text),
            "appId" => self.summary(text),
            "Application" | "Accepted" | "Priority" | "App" => self.scheduled_app(text),
            "Assigned" | "Reserved" | "Container" | "Preempting" | "Non" | "AM" | "Storing" | "Invalid"
            | "Recovering" => self.scheduled_container(text),
            "Added" | "Removed" | "NodeManager" | "Update" | "assignedContainer" => self.scheduled_node(text),
            "Transitioning" | "Loading" | "Using" | "Initializing" | "Initialized" | "Add" | "NM" => {
                self.configuration(text)
            }
            _ => None,
        }
        // A host may have any name.
        .or_else(|| self.node_transition(text));
        self.facts.statements.len() > before
    }

    /// A line without a time of its own. A leaf queue lists its settings in such lines.
    pub fn continuation(&mut self, line: &str) -> bool {
        let Some((queue, guarantee)) = self.listed_queue else { return false };
        let share = |name| {
            let fraction: f32 = line.split_once(name)?.1.split_once(' ')?.0.parse().ok()?;
            Some((fraction.clamp(0.0, 1.0) * 1e6).round() as u32)
        };
        self.listed_queue = Some((queue, guarantee.or_else(|| share("absoluteCapacity = "))));
        let shares = guarantee.zip(share("absoluteMaxCapacity = "));
        shares
            .and_then(|(guarantee, maximum)| self.state(Statement::QueueShares { queue, guarantee, maximum }))
            .is_some()
    }

    fn state(&mut self, statement: Statement) -> Option<()> {
        self.facts.statements.push((self.time, statement));
        Some(())
    }

    /// `RMContainerImpl`.
    fn container_transition(&mut self, text: &mut Scan) -> Option<()> {
        let container = self.container(text)?;
        let from = text.eat(" Container Transitioned from ")?.constant().parse().ok()?;
        let to = text.eat(" to ")?.constant().parse().ok()?;
        self.state(Statement::ContainerState { container, from, to })
    }

    /// `RMAppImpl`. What a new ResourceManager recovers has been stated before.
    fn app_transition(&mut self, text: &mut Scan) -> Option<()> {
        let app = self.app(text)?;
        match transition(text)? {
            ("NEW", "NEW_SAVING") | ("SUBMITTED", "ACCEPTED") => self.state(Statement::Submitted { app }),
            ("NEW", "FINAL_SAVING") => {
                self.state(Statement::Submitted { app }).and(self.state(Statement::Ending { app }))
            }
            ("NEW", _) => None,
            (_, "FINAL_SAVING") => self.state(Statement::Ending { app }),
            (_, state) => self.state(Statement::AppState { app, state: state.parse().ok()? }),
        }
    }

    /// `RMAppAttemptImpl`.
    fn attempt_transition(&mut self, text: &mut Scan) -> Option<()> {
        let (app, attempt) = self.attempt(text)?;
        let (from, to) = transition(text)?;
        let state = to.parse().ok().filter(|_| from != "NEW" || to == "SUBMITTED")?;
        self.state(Statement::AttemptState { app, attempt, state })
    }

    /// `RMNodeImpl`.
    fn node_transition(&mut self, text: &mut Scan) -> Option<()> {
        let (node, change) = text.rest.split_once(' ')?;
        let (_, to) = change.strip_prefix("Node Transitioned from ")?.split_once(" to ")?;
        let departure = Scan { rest: to, ..*text }.constant().parse().ok()?;
        let node = self.node_named(node)?;
        self.state(Statement::NodeLeaves { node, departure })
    }

    /// `RMAuditLogger`.
    fn audit(&mut self, text: &mut Scan) -> Option<()> {
        let user = text.eat("USER=")?.name()?;
        let operation = text.past("OPERATION=")?.take(|byte| byte.is_ascii_alphabetic() || byte == b' ');
        text.past("RESULT=")?.eat("SUCCESS")?;
        let is = |name| operation.starts_with(name);
        if is("refreshQueues") {
            self.state(Statement::Refreshed)
        } else if is("AM Allocated Container") || is("AM Released Container") {
            let container = self.container(text.past("CONTAINERID=")?)?;
            let size = self.size(text.past("RESOURCE=")?)?;
            let (user, queue) = (self.user(user), text.past("QUEUENAME=").and_then(|text| self.queue(text)));
            self.state(Statement::Audited { container, size, user, queue });
            let label = text.past("NODELABEL=")?.name()?;
            let label = self.labels.of_text(&mut self.facts.labels, label);
            self.state(Statement::ContainerLabel { container, label })
        } else if is("Submit Application Request") {
            let (app, user) = (self.app(text.past("APPID=")?)?, self.user(user));
            let queue = text.past("QUEUENAME=").and_then(|text| self.queue(text));
            self.state(Statement::Requested { app, user, queue })
        } else if is("Kill Application Request") {
            let (app, user) = (self.app(text.past("APPID=")?)?, self.user(user));
            self.state(Statement::KillRequested { app, user })
        } else {
            None
        }
    }

    /// `RMAppManager$ApplicationSummary`, which puts a backslash before each comma and backslash of a value.
    fn summary(&mut self, text: &mut Scan) -> Option<()> {
        let app = self.app(text.eat("appId=")?)?;
        let (mut fields, mut characters) = (vec![String::new()], text.eat(",")?.rest.chars());
        while let Some(character) = characters.next() {
            match character {
                ',' => fields.push(String::new()),
                '\\' => fields.last_mut()?.extend(characters.next()),
                _ => fields.last_mut()?.push(character),
            }
        }
        // No comma closes it, so it may be cut.
        fields.pop();
        let field = |name: &str| fields.iter().find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        let number = |name| field(name)?.parse::<u64>().ok();
        let (title, user, queue) = (field("name")?, field("user")?, field("queue")?);
        field("state")?;
        let title = self.titles.of_text(&mut self.facts.titles, title);
        let (user, queue) = (self.user(user), self.queues.of_text(&mut self.facts.queues, queue));
        self.state(Statement::Summary { app, title, user, queue });
        self.state(Statement::Totals {
            app,
            lifetime: (number("finishTime")?.checked_sub(number("startTime")?)? / 100).try_into().ok()?,
            ams_preempted: number("preemptedAMContainers")?.try_into().ok()?,
            tasks_preempted: number("preemptedNonAMContainers")?.try_into().ok()?,
        })
    }

    /// Both schedulers, their leaf queues and their attempts.
    fn scheduled_app(&mut self, text: &mut Scan) -> Option<()> {
        if text.has("Accepted application ") {
            let app = self.app(text)?;
            let user = text.eat(" from user: ")?.until(", in queue: ")?;
            let (user, queue) = (self.user(user), self.queue(text));
            self.state(Statement::Placed { app, user, queue });
            text.eat(", currently num").and_then(|_| self.state(Statement::Scheduler(Scheduler::Fair)))
        } else if text.has("Priority '") {
            let priority = text.number().filter(|&priority| priority != 0)?;
            let app = self.app(text.past(" for application: ")?)?;
            self.state(Statement::Priority { app, priority })
        } else if text.has("App: ") {
            let app = self.app(text)?;
            let queue = self.queue(text.eat(" successfully moved from ")?.past(" to: ")?)?;
            self.state(Statement::Moved { app, queue })
        } else if text.has("Application attempt ") {
            let (app, _) = self.attempt(text)?;
            text.eat(" is not runnable").and_then(|_| self.state(Statement::OverParallelLimit { app }))
        } else {
            let app = self.app(text.eat("Application ")?)?;
            if text.has(" unreserved ") {
                let node = self.described_node(text.past("on node ")?)?;
                return self.state(Statement::Unreserved { app, node });
            }
            let user = text.eat(" from user: ")?.until(" activated in queue: ")?;
            let (user, queue) = (self.user(user), self.queue(text));
            self.state(Statement::Placed { app, user, queue }).and(self.state(Statement::Activated { app }))
        }
    }

    /// The schedulers' nodes, `FSPreemptionThread`, `RMAppAttemptMetrics` and others.
    fn scheduled_container(&mut self, text: &mut Scan) -> Option<()> {
        let is_am = text.has("AM container preempted, ");
        if is_am || text.has("Non-AM container preempted, ") {
            let container = self.container(text.past("containerId=")?)?;
            let size = self.size(text.eat(", resource=")?)?;
            self.state(Statement::Preempted { container, is_am, size })
        } else if text.has("Assigned container ") {
            let container = self.container(text)?;
            let size = self.size(text.eat(" of capacity ")?)?;
            let node = self.node_named(text.eat(" on host ")?.until(", which has ")?)?;
            let used = self.size(text.past(" containers, ")?)?;
            let available = self.size(text.eat(" used and ")?)?;
            self.state_capacity(node, used, available);
            self.state(Statement::Assigned { container, node, size, used })
        } else if text.has("Reserved container=") || text.has("Reserved container ") {
            let container = self.container(text)?;
            let node = self.described_node(text.past(" on node")?)?;
            let size = text.eat(" with resource=").and_then(|text| self.size(text));
            self.state(Statement::Reserved { container, node, size })
        } else if text.has("Storing attempt: ") {
            let container = self.container(text.past("[ContainerId: ")?)?;
            let node = self.node_named(text.past(" NodeId: ")?.until(", ")?)?;
            let size = self.size(text.past(" Resource: ")?)?;
            self.state(Statement::Master { container, node, size })
        } else if text.has("Recovering container [") {
            let container = self.container(text)?;
            let size = self.size(text.past(" State: ")?.eat("RUNNING, Capability: ")?)?;
            self.state(Statement::Recovered { container, size })
        } else if text.has("Preempting container ") {
            let container = self.container(text)?;
            text.eat(" ").and_then(|_| self.state(Statement::Marked { container }))
        } else if text.has("Invalid event ACQUIRED on container ") {
            let container = self.container(text).filter(|_| text.is_whole)?;
            self.state(Statement::AcquiredWhenDead { container })
        } else {
            let container = self.container(text.eat("Container ")?)?;
            text.eat(" completed with event FINISHED").and_then(|_| self.state(Statement::ExitReported { container }))
        }
    }

    /// Both schedulers, and `ResourceTrackerService`.
    fn scheduled_node(&mut self, text: &mut Scan) -> Option<()> {
        let is_added = text.has("Added node ");
        if is_added || text.has("Removed node ") {
            let node = self.node_named(text.until(" cluster")?)?;
            let cluster_size = self.size(text.past(": ")?)?;
            self.state(match is_added {
                true => Statement::NodeAdded { node, cluster_size },
                false => Statement::NodeRemoved { node, cluster_size },
            })
        } else if text.has("Added Application Attempt ") {
            let (app, _) = self.attempt(text)?;
            let user = text.eat(" to scheduler from user ")?.until(" in queue ")?;
            let (user, queue) = (self.user(user), self.queue(text));
            self.state(Statement::Placed { app, user, queue })
                .and(self.state(Statement::Scheduler(Scheduler::Capacity)))
        } else if text.has("NodeManager from node ") {
            let size = self.size(text.past(" registered with capability: ")?)?;
            let node = self.node_named(text.eat(", assigned nodeId ")?.name()?)?;
            self.state(Statement::NodeCapacity { node, size })
        } else if text.has("Update resource on node(") {
            let node = self.node_named(text.until(") with resource(")?)?;
            let size = self.size(text.past("Resource:")?)?;
            self.state(Statement::NodeCapacity { node, size })
        } else {
            let size = self.size(text.eat("assignedContainer application ")?.past(" clusterResource=")?)?;
            self.state(Statement::ClusterSize { size })
        }
    }

    /// `ResourceManager`, `AllocationFileLoaderService`, the CapacityScheduler's queues, and `CommonNodeLabelsManager`.
    fn configuration(&mut self, text: &mut Scan) -> Option<()> {
        if text.has("Transitioning to active state") {
            self.state(Statement::Active)
        } else if text.has("Loading allocation file ") {
            self.state(Statement::Refreshed)
        } else if text.has("Using Scheduler: ") {
            self.state(Statement::Scheduler(text.name()?.rsplit('.').next()?.parse().ok()?))
        } else if text.has("Initialized queue: ") {
            let queue = self.queue(text).filter(|_| text.rest.is_empty())?;
            self.state(Statement::Queue { queue })
        } else if text.rest.starts_with("Initializing root.") {
            self.listed_queue = Some((self.queue(text.eat("Initializing ")?)?, None));
            Some(())
        } else if text.has("NM=") {
            let (host, _) = text.until(", labels=[")?.rsplit_once(':')?;
            let label = Some(text.until("]")?).filter(|label| !label.is_empty());
            let label = label.map(|label| self.labels.of_text(&mut self.facts.labels, label));
            let host = self.hosts.of_text(&mut self.facts.hosts, host);
            self.state(Statement::HostLabel { host, label })
        } else {
            let labels = text.eat("Add labels: ")?.rest.split('<');
            for (label, _) in labels.filter_map(|label| label.split_once(":exclusivity=false>")) {
                let label = self.labels.of_text(&mut self.facts.labels, label);
                self.state(Statement::LabelShared { label });
            }
            Some(())
        }
    }

    fn user(&mut self, name: &str) -> Index {
        self.users.of_text(&mut self.facts.users, name)
    }

    fn queue(&mut self, text: &mut Scan) -> Option<Index> {
        Some(self.queues.of_text(&mut self.facts.queues, text.name()?))
    }

    fn node_named(&mut self, name: &str) -> Option<Index> {
        let (host, port) = name.rsplit_once(':').filter(|(host, _)| !host.is_empty() && !host.contains(' '))?;
        let port = port.parse().ok()?;
        let host = self.hosts.of_text(&mut self.facts.hosts, host);
        Some(self.nodes.index(&mut self.facts.nodes, (host, port)))
    }

    /// `host: n1:8041 #containers=2 available=<…> used=<…>`.
    fn described_node(&mut self, text: &mut Scan) -> Option<Index> {
        let node = self.node_named(text.past("host: ")?.until(" #containers=")?)?;
        let available = self.size(text.past(" available=")?)?;
        let used = self.size(text.eat(" used=")?)?;
        self.state_capacity(node, used, available);
        Some(node)
    }

    fn state_capacity(&mut self, node: Index, used: Index, available: Index) -> Option<()> {
        let capacity = self.facts.size(used)? + self.facts.size(available)?;
        let size = self.sizes.index(&mut self.facts.sizes, capacity.0);
        self.state(Statement::NodeCapacity { node, size })
    }

    /// `1798350763419_0003`.
    fn app_numbers(&mut self, text: &mut Scan) -> Option<Index> {
        let numbers = (text.number()?, text.eat("_")?.number()?);
        // The line may end in the middle of the number.
        (text.is_whole || !text.rest.is_empty()).then(|| self.apps.index(&mut self.facts.apps, numbers))
    }

    fn app(&mut self, text: &mut Scan) -> Option<Index> {
        self.app_numbers(text.eat("application_")?)
    }

    fn attempt(&mut self, text: &mut Scan) -> Option<(Index, u32)> {
        Some((self.app_numbers(text.eat("appattempt_")?)?, text.eat("_")?.number()?))
    }

    fn container(&mut self, text: &mut Scan) -> Option<Index> {
        let epoch = if text.eat("container_")?.has("e") { text.until("_")?.parse().ok()? } else { 0 };
        let app = self.app_numbers(text)?;
        let id = ContainerId { app, epoch, attempt: text.eat("_")?.number()?, number: text.eat("_")?.number()? };
        Some(self.containers.index(&mut self.facts.containers, id))
    }

    /// `<memory:2048, vCores:1, yarn.io/gpu: 2>`.
    fn size(&mut self, text: &mut Scan) -> Option<Index> {
        let written = text.eat("<memory:")?.until(">")?;
        if let Some(&known) = self.written_sizes.get(written) {
            return Some(known);
        }
        let mut parts = Scan { rest: written, ..*text };
        let mut size = Resource::new(amount(&mut parts)?, amount(parts.eat(", vCores:")?)?);
        while parts.has(", ") {
            let (name, amount) = (parts.until(": ")?, amount(&mut parts)?);
            parts.take(|unit| unit.is_ascii_alphabetic());
            let types = &mut self.facts.types;
            let kind = types.iter().position(|known| known == name).unwrap_or(types.len());
            // Types beyond those that the simulator has room for are left out.
            if let Some(slot) = size.0.get_mut(Resource::VCORES + 1 + kind) {
                *slot = amount;
                types.extend((kind == types.len()).then(|| name.to_owned()));
            }
        }
        let index = parts.rest.is_empty().then(|| self.sizes.index(&mut self.facts.sizes, size.0))?;
        self.written_sizes.insert(written.to_owned(), index);
        Some(index)
    }
}

/// Within 32 bits, so that no sum over a cluster overflows.
fn amount(text: &mut Scan) -> Option<i64> {
    text.number::<i32>().map(i64::from)
}

fn transition<'a>(text: &mut Scan<'a>) -> Option<(&'a str, &'a str)> {
    let states = (text.eat(" State change from ")?.constant(), text.eat(" to ")?.constant());
    // `NEW` and `LAUNCHED` are the starts of other states' names.
    (text.is_whole || !text.rest.is_empty()).then_some(states)
}
