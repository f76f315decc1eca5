//! A wait on a real cluster that the model cannot vouch for: what is known, and what would settle it.

use yarnscope_core::{AppId, PartitionId, Resource};
use yarnscope_sim::{Difference, Doubt, Figure, RmDiagnostic, Source, WaitReason};
use yarnscope_view::units::{amount, factor, grouped, memory};

use super::rule::{AM_PERCENT, CAPACITY};
use super::{Describer, reason_phrase};

fn fetch(path: &str) -> String {
    let path = path.replace("apps", "apps?states=RUNNING%2CACCEPTED");
    format!("curl -L -H 'Accept: application/json' 'http://RESOURCEMANAGER:8088/ws/v1/cluster/{path}'")
}

/// Rounded up to two decimals.
fn at_least(number: f64) -> f64 {
    (number * 100.0 - 1e-4).ceil() / 100.0
}

impl Describer<'_> {
    fn diagnostic(&self, app: AppId) -> Option<&RmDiagnostic> {
        self.scenario.apps[app.index()].diagnostic.as_deref()
    }

    fn was_brought(&self, source: Source) -> bool {
        self.scenario.snapshot.as_ref().is_some_and(|snapshot| snapshot.has(source))
    }

    /// The cause in the ResourceManager's own figures.
    pub(super) fn reported_cause(&self, app: AppId, doubt: Doubt) -> (String, Vec<String>) {
        let Some(said) = self.diagnostic(app) else { return Default::default() };
        let (cause, properties) = self.diagnosed(app, said);
        let is_final = said.reason.is_refusal() || matches!(said.reason, WaitReason::AmNotRegistered);
        match doubt {
            Doubt::Lacks(source) if !is_final => (format!("{cause} To try a fix, {}", self.bring(source)), properties),
            _ => (cause, properties),
        }
    }

    pub(super) fn unknown_cause(&self, app: AppId, doubt: Doubt) -> String {
        let activities = || fetch(&format!("scheduler/app-activities/{}", self.app(app)));
        let (known, step) = match doubt {
            Doubt::Lacks(source) => {
                let known = match self.rm.diagnose(app).filter(|_| self.was_brought(Source::SchedulerReply)) {
                    Some(diagnosis) if diagnosis.obstacle().is_none() => "What was brought shows nothing in its way.",
                    _ => "What was brought does not settle it.",
                };
                (known.into(), format!("To settle it, {}", self.bring(source)))
            }
            Doubt::Differs(difference) => self.difference(difference),
            Doubt::NoSuchQueue => (
                format!("It is in queue {}, which these settings do not have.", self.scenario.apps[app.index()].queue),
                format!("Bring the settings that the ResourceManager runs, or only its reply: {}", fetch("scheduler")),
            ),
            Doubt::OtherCause(reason) => (
                format!(
                    "By these files and replies it would wait {}, which is not what the ResourceManager says.",
                    reason_phrase(reason)
                ),
                format!("Fetch the replies again, all at once: {}", fetch("{scheduler,nodes,apps}")),
            ),
            Doubt::NothingInTheWay | Doubt::BeyondTheModel => (
                "The replies show nothing in its way, so it may have been served since. If not, the cause is one that \
                 they do not show, such as a blacklist or a placement constraint."
                    .into(),
                match self.rm.config().fair() {
                    Some(_) => format!(
                        "Fetch the replies again to see whether it still waits: {}",
                        fetch("{scheduler,nodes,apps}")
                    ),
                    None => format!(
                        "The scheduler's activities would settle it. Run this twice, some seconds apart, and bring the second reply: {}",
                        activities()
                    ),
                },
            ),
        };
        let said = self.diagnostic(app).map(|said| self.diagnosed(app, said).0).filter(|said| !said.is_empty());
        [Some(known), said, Some(step)].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn bring(&self, source: Source) -> String {
        let file = if self.rm.config().fair().is_some() { "fair-scheduler.xml" } else { "capacity-scheduler.xml" };
        let replies = [Source::SchedulerReply, Source::NodesReply, Source::AppsReply];
        let lacking: Vec<_> = replies.into_iter().filter(|&reply| !self.was_brought(reply)).map(<&str>::from).collect();
        match (source, &lacking[..]) {
            (Source::Settings, _) | (_, []) => {
                format!("bring {file} and yarn-site.xml from the ResourceManager's /etc/hadoop/conf.")
            }
            (_, [only]) => format!("bring the reply that this fetches: {}", fetch(only)),
            _ => format!("bring the replies that this fetches: {}", fetch(&format!("{{{}}}", lacking.join(",")))),
        }
    }

    fn difference(&self, Difference { queue, partition, figure, reported, modelled }: Difference) -> (String, String) {
        let size: fn(f32) -> String = |mb| memory(mb as i64);
        let ratio: fn(f32) -> String = |value| factor(value.into());
        let (name, show) = match figure {
            Figure::Guarantee => ("guarantee", size),
            Figure::Maximum => ("maximum", size),
            Figure::AmFraction => (AM_PERCENT, ratio),
            Figure::AmLimit => ("AM limit", size),
            Figure::UserLimitFactor => ("user-limit-factor", ratio),
            Figure::Used => ("use", size),
            Figure::AmUsed => ("use by AMs", size),
        };
        let place = if partition == PartitionId::DEFAULT {
            String::new()
        } else {
            format!(" in {}", self.partition(partition))
        };
        let start =
            format!("The ResourceManager gives the {name} of queue {}{place} as {}", self.queue(queue), show(reported));
        match figure.follows_from_settings() {
            true => (
                format!("{start}, but these settings and nodes give {}.", show(modelled)),
                format!(
                    "The files may not be the ones in force. Bring those, or only the replies: {}",
                    fetch("{scheduler,nodes,apps}")
                ),
            ),
            false => (
                format!("{start}, but the applications that were brought add up to {}.", show(modelled)),
                format!(
                    "Fetch all the applications, as an administrator and at the same moment: {}",
                    fetch("{scheduler,nodes,apps}")
                ),
            ),
        }
    }

    /// In full, as the diagnostic has it.
    fn exactly(&self, kind: usize, size: Resource) -> String {
        match kind {
            Resource::MEMORY => format!("{} MB", grouped(size.memory().unsigned_abs())),
            _ => amount(&self.rm.config().resource_types[kind], size[kind]),
        }
    }

    fn diagnosed(&self, app: AppId, said: &RmDiagnostic) -> (String, Vec<String>) {
        let (spec, is_fair) = (&self.scenario.apps[app.index()], self.rm.config().fair().is_some());
        let (path, label) = (self.path_of(app), spec.partition.map_or("", |partition| self.label(partition)));
        let own = |key: &str| if is_fair { format!("{path}.{key}") } else { format!("{CAPACITY}{path}.{key}") };
        let labelled =
            |key: &str| if label.is_empty() { own(key) } else { own(&format!("accessible-node-labels.{label}.{key}")) };
        let its_am = said.request.map_or("its AM".into(), |request| format!("its AM of {}", self.size(request)));
        let (cause, properties) = match said.reason {
            WaitReason::QueueAmLimit | WaitReason::UserAmLimit | WaitReason::QueueMaximum
                if said.limit.is_some_and(|limit| limit.memory() == 0) && !is_fair =>
            {
                let place =
                    if label.is_empty() { "the default partition".into() } else { format!("the label {label}") };
                let or_empty = if said.total.is_some() { "" } else { ", or no node is there" };
                (
                    format!("the queue's limit is 0 MB. The queue has no capacity on {place}{or_empty}."),
                    vec![labelled("capacity")],
                )
            }
            WaitReason::QueueAmLimit if is_fair => (
                format!(
                    "{its_am} would take the queue's AMs past maxAMShare, which by default is 0.5 of the queue's fair share."
                ),
                vec![own("maxAMShare")],
            ),
            WaitReason::QueueAmLimit => (
                format!("the queue is at its AM limit{}", self.am_arithmetic(app, said).unwrap_or(".".into())),
                vec![labelled(AM_PERCENT), format!("{CAPACITY}{AM_PERCENT}")],
            ),
            WaitReason::UserAmLimit => (
                format!(
                    "the user is at the AM limit for one user{}",
                    self.am_arithmetic(app, said).unwrap_or(".".into())
                ),
                vec![own("user-limit-factor"), labelled(AM_PERCENT)],
            ),
            WaitReason::UserLimit => (
                format!("the user already holds as much as the user limit allows.{}", self.queue_use(said)),
                vec![own("user-limit-factor"), own("minimum-user-limit-percent")],
            ),
            WaitReason::QueueMaximum => (
                format!(
                    "too little is left under the maximum of its queue, or of one above it.{}",
                    self.queue_use(said)
                ),
                vec![if is_fair { own("maxResources") } else { labelled("maximum-capacity") }],
            ),
            WaitReason::MaxRunningApps => (
                "its queue or its user already runs as many applications as maxRunningApps allows.".into(),
                vec![own("maxRunningApps"), "user.maxRunningApps".into()],
            ),
            WaitReason::NoNodeFits if said.used.is_some() => {
                (format!("the cluster is full.{}", self.queue_use(said)), Vec::new())
            }
            WaitReason::NoNodeFits => ("the nodes that it was offered lack the room.".into(), Vec::new()),
            WaitReason::NoNodes => (
                "no NodeManager is registered and healthy. `yarn node -list -all` shows their states.".into(),
                Vec::new(),
            ),
            WaitReason::Locality => ("the nodes with room are not among those that it accepts.".into(), Vec::new()),
            WaitReason::AmNotRegistered => return (self.am_not_registered(app), Vec::new()),
            WaitReason::Rejected => (
                "it was submitted to a queue that does not exist, or that has children. Name a leaf queue \
                 (`mapred queue -list` shows them), or add a mapping that leads to one."
                    .into(),
                vec![format!("{CAPACITY}queue-mappings")],
            ),
            WaitReason::AskRefused => self.above_maximum(said),
            _ if said.used.is_some() => {
                let rest = "The diagnostic names no cause: an AM larger than what is left waits at the queue's \
                            maximum-capacity, and a smaller one for a node with room.";
                return (format!("It is past the AM limits.{} {rest}", self.queue_use(said)), Vec::new());
            }
            _ => return Default::default(),
        };
        (format!("The ResourceManager says that {cause}"), properties)
    }

    /// The diagnostic gives what the queue's AMs hold, which for a user's limit is the most that the user's can.
    fn am_arithmetic(&self, app: AppId, said: &RmDiagnostic) -> Option<String> {
        let (request, used, limit) = (said.request?, said.used?, said.limit?);
        let kind = self.tightest_kind(used + request, limit);
        let ratio = (used + request)[kind] as f64 / limit[kind].max(1) as f64;
        let [needed, request, used, limit] =
            [used + request, request, used, limit].map(|size| self.exactly(kind, size));
        let times = format!("{} times the present setting", factor(at_least(ratio)));
        if said.reason == WaitReason::UserAmLimit {
            return Some(format!(
                ", {limit}, and its AM needs {request}. The queue's AMs hold {used}; if all are this user's, the limit must reach {needed}, {times}."
            ));
        }
        let present =
            self.queue_id(app).filter(|_| self.was_brought(Source::Settings) && !self.was_brought(Source::AppsReply));
        let present = present.and_then(|queue| {
            let label = self.scenario.apps[app.index()].partition.map_or("", |partition| self.label(partition));
            Some(f64::from(
                self.rm.config().capacity()?.root.find(&self.path(queue))?.capacities.get(label)?.max_am_fraction,
            ))
        });
        let value = present.map_or(String::new(), |present| {
            format!(": from {} to {}", factor(present), factor(at_least(present * ratio)))
        });
        Some(format!(": {used} + {request} > {limit}. The limit must reach {needed}, {times}{value}."))
    }

    fn queue_use(&self, said: &RmDiagnostic) -> String {
        let Some((used, limit)) = said.used.zip(said.limit) else { return String::new() };
        let kind = self.tightest_kind(used, limit);
        let [left, used, limit] = [limit.saturating_sub(used), used, limit].map(|size| self.exactly(kind, size));
        format!(" The queue holds {used} of its maximum of {limit}, which leaves {left}.")
    }

    fn above_maximum(&self, said: &RmDiagnostic) -> (String, Vec<String>) {
        let Some((request, limit)) = said.request.zip(said.limit) else {
            return (
                "it asks for more in one container than is allowed.".into(),
                self.maximum_allocation_properties(0, false),
            );
        };
        let kind = (0..request.0.len()).find(|&kind| request[kind] > limit[kind]).unwrap_or(0);
        let configured = said.total.filter(|configured| configured[kind] > limit[kind]);
        let why = configured.map_or("Ask for less, or raise the maximum allocation.".into(), |configured| {
            let configured = self.exactly(kind, configured);
            format!("That is the size of the largest node, not the configured {configured}: ask for less, or give the NodeManagers more.")
        });
        let [request, limit] = [request, limit].map(|size| self.exactly(kind, size));
        let properties = self.maximum_allocation_properties(kind, configured.is_some());
        (format!("it asks for {request} in one container, and the most allowed is {limit}. {why}"), properties)
    }
}
