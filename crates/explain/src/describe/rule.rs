//! Each scheduling rule in words: its arithmetic, and the settings behind it.

use yarnscope_core::{Locality, PartitionId, QueueId, Resource, Rule, UserLimitBasis, UserLimitBound};
use yarnscope_sim::WaitReason;
use yarnscope_view::CheckRow;
use yarnscope_view::units::{count, factor};

use super::Describer;

pub const CAPACITY: &str = "yarn.scheduler.capacity.";

/// Completes "waited 5 s …".
pub fn reason_phrase(reason: WaitReason) -> &'static str {
    match reason {
        WaitReason::NoNodes => "for a node to exist",
        WaitReason::MaxRunningApps => "at the limit on running applications",
        WaitReason::QueueAmLimit => "at the queue's AM limit",
        WaitReason::UserAmLimit => "at the user's AM limit",
        WaitReason::NoNodeFits => "for a node with room",
        WaitReason::QueueMaximum => "at the queue's maximum",
        WaitReason::UserLimit => "at the user limit",
        WaitReason::AwaitingActivation => "for Hadoop to apply the AM limits again",
        WaitReason::LabelAccess => "for access to a label",
        WaitReason::RoomWithheld => "behind a needier queue",
        WaitReason::Locality => "for a node near its data",
        WaitReason::BorrowingDelay => "for a labelled node to lend its room",
        WaitReason::Turn => "for a heartbeat or its turn",
        WaitReason::NodesUnavailable => "for nodes that are out of service",
        WaitReason::AmNotRegistered => "for its AM to register",
        WaitReason::Rejected => "rejected",
        WaitReason::AskRefused => "with its ask refused",
        WaitReason::Unknown => "for a reason that the input does not settle",
    }
}

impl Describer<'_> {
    /// `partition` is the one asked for, which has settings of its own.
    pub fn check(&self, rule: &Rule, passed: bool, partition: PartitionId) -> CheckRow {
        CheckRow {
            passed,
            title: self.rule_title(rule, passed),
            arithmetic: self.arithmetic(rule, passed),
            properties: self.properties(rule, partition),
        }
    }

    /// Whether a check that passed would only clutter the list.
    pub fn goes_without_saying(&self, rule: &Rule) -> bool {
        match *rule {
            Rule::MaxRunningApps { limit, .. } => limit >= i32::MAX as u32,
            Rule::QueueMaximum { queue, .. } => queue == QueueId::ROOT,
            Rule::PartitionAccess { partition, .. } => partition == PartitionId::DEFAULT,
            Rule::HasNodes { .. }
            | Rule::AwaitingActivation { .. }
            | Rule::QueueRoom { .. }
            | Rule::RoomWithheld { .. } => true,
            _ => *rule == Rule::Fair(yarnscope_core::FairRule::DemandCounted),
        }
    }

    /// A sentence on a rule that failed.
    pub fn obstacle(&self, rule: &Rule) -> String {
        format!("{}: {}.", self.rule_title(rule, false), self.arithmetic(rule, false))
    }

    pub fn rule_title(&self, rule: &Rule, passed: bool) -> String {
        let either = |yes: &str, no: String| if passed { yes.into() } else { no };
        let plain = |yes: &str, no: &str| either(yes, no.into());
        match *rule {
            Rule::HasNodes { partition: PartitionId::DEFAULT, .. } => plain("There are nodes", "There are no nodes"),
            Rule::HasNodes { .. } => plain("The label has nodes", "The label has no nodes"),
            Rule::MaxRunningApps { queue, .. } => {
                let who = queue.map_or("The user".into(), |queue| format!("Queue {}", self.queue(queue)));
                format!(
                    "{who} {}",
                    if passed { "may run another application" } else { "runs all the applications it may" }
                )
            }
            Rule::QueueAmLimit { queue, .. } => {
                either("Within the queue's AM limit", format!("Queue {} is at its AM limit", self.queue(queue)))
            }
            Rule::UserAmLimit { .. } => plain("Within the user's AM limit", "The user is at the AM limit for one user"),
            Rule::AwaitingActivation { .. } => plain("Application is active", "The application is not active yet"),
            Rule::PartitionAccess { .. } => plain("Queue may use the label", "The queue may not use the label"),
            Rule::AnyNodeFits { reserved: 1.., .. } if !passed => "The nodes with room are reserved".into(),
            Rule::NamedPlacesFit => {
                plain("A place that it names has room", "None of the places that it insists on has room")
            }
            Rule::ClusterRoom { .. } => plain("The cluster has room", "The cluster is full"),
            Rule::AskAhead { app, .. } => format!("{} is ahead of it in the queue, and is stuck", self.app(app)),
            Rule::AnyNodeFits { request, roomiest, .. } => {
                let [request] = self.tightest([request], request, roomiest.map_or(request, |(_, free)| free));
                format!("{} node has {request} free", if passed { "A" } else { "No" })
            }
            Rule::QueueMaximum { queue, .. } => {
                format!("Queue {} {}", self.queue(queue), if passed { "has room" } else { "would pass its maximum" })
            }
            Rule::QueueRoom { queue, .. } => {
                either("Its parent has room", format!("Too little is left for queue {}", self.queue(queue)))
            }
            Rule::RoomWithheld { by, .. } => {
                either("No room is withheld", format!("Room is withheld for queue {}", self.queue(by)))
            }
            Rule::UserLimit { .. } => plain("User is within the limit", "The user holds too much"),
            Rule::NodeHasRoom { .. } => plain("The node has room", "The node lacks the room"),
            Rule::NodeLargeEnough { .. } => plain("The node is large enough", "The node is too small"),
            Rule::NodeReserved { node, .. } => {
                either("The node is not reserved", format!("{} is taken", self.node(node)))
            }
            Rule::NodeDecommissioning => plain("The node is in service", "The node is ruled out"),
            Rule::NodeBlacklisted => plain("The node is not blacklisted", "The node is ruled out"),
            Rule::PartitionMatches { .. } => plain("The node has the label", "The node is in another partition"),
            Rule::LocalityDelay { .. } => plain("Locality allows the node", "It holds out for a node near its data"),
            Rule::StrictLocality => plain("The ask allows the node", "The ask rules the node out"),
            Rule::BorrowingDelay { .. } => {
                plain("It may borrow a labelled node", "It may not borrow a labelled node yet")
            }
            Rule::EnoughReservations { .. } => plain("It may reserve", "It has enough reservations"),
            Rule::ReservationToTrade { .. } => plain("It can trade a reservation", "It has no reservation to trade"),
            Rule::Fair(ref rule) => super::fair::title(rule, passed).into(),
        }
    }

    pub fn arithmetic(&self, rule: &Rule, passed: bool) -> String {
        let sum = |used: Resource, more: Resource, name: &str, limit: Resource| {
            let [used, more, limit] = self.tightest([used, more, limit], used + more, limit);
            format!("{used} + {more} {} {name} {limit}", if passed { "≤" } else { ">" })
        };
        // Hadoop's CapacityScheduler waives the AM limits for a queue's first AM.
        let waived = |used: Resource, am, limit| passed && !self.rm.calculator().fits(used + am, limit);
        match *rule {
            Rule::HasNodes { partition, nodes } => {
                format!("{} registered in {}", count(nodes.into(), "NodeManager"), self.partition(partition))
            }
            Rule::MaxRunningApps { running, limit, .. } => format!("{running} running, limit {limit}"),
            Rule::QueueAmLimit { used, am, limit, .. } | Rule::UserAmLimit { used, am, limit, .. }
                if waived(used, am, limit) =>
            {
                "a queue's first AM always starts".into()
            }
            Rule::QueueAmLimit { am, used, limit, base, .. }
                if self.rm.config().fair().is_some() && base[self.tightest_kind(used + am, limit)] == 0 =>
            {
                let kind = &self.rm.config().resource_types[self.tightest_kind(used + am, limit)];
                format!("it has no fair share of {kind}, so the limit is a part of what is free, and nothing is free")
            }
            Rule::QueueAmLimit { am, used, limit, base, fraction, .. } => {
                let origin = self.product(base, &[("", fraction)], used + am, limit);
                let first = self.rm.config().capacity().is_some() && self.exceeds(used, limit);
                let excuse = if first { "; only a queue's first AM may pass it" } else { "" };
                format!("{} ({origin}{excuse})", sum(used, am, "AM limit", limit))
            }
            Rule::UserAmLimit { am, used, limit, guarantee, fraction, user_share, factor, .. } => {
                let factors = [("AM share ", fraction), ("user's part ", user_share), ("factor ", factor.abs())];
                let origin = self.product(guarantee, &factors, used + am, limit);
                format!("{} (guarantee {origin})", sum(used, am, "limit", limit))
            }
            Rule::AwaitingActivation { .. } => "its AM would fit now, but Hadoop looks again only when an application \
                arrives or leaves, the cluster changes size, or the queues are refreshed"
                .into(),
            Rule::PartitionAccess { queue, partition } => {
                format!("{} asks for {}", self.queue(queue), self.partition(partition))
            }
            Rule::AnyNodeFits { reserved, first_reserved: Some(id), .. } if !passed => {
                let node = self.rm.node(id);
                let holder =
                    node.and_then(|node| node.reservation.as_ref()).map_or("", |held| self.app(held.info.id.app()));
                let free = self.size(node.map_or(Resource::ZERO, |node| node.free()));
                let others = if reserved > 1 { format!(" (and {} more like it)", reserved - 1) } else { String::new() };
                format!("{} has {free} free, held for {holder}{others}", self.node(id))
            }
            Rule::ClusterRoom { used, reserved, request, total } => {
                let [held, reserved, request, total] =
                    self.tightest([used - reserved, reserved, request, total], used + request, total);
                format!("{held} held + {reserved} reserved + {request} > {total}")
            }
            Rule::AskAhead { ref limit, .. } => {
                let why = self.obstacle(limit);
                format!("nothing behind its ask is tried. {}", why.trim_end_matches('.'))
            }
            Rule::AnyNodeFits { request, roomiest: Some((node, free)), .. } => {
                let kind = self.tightest_kind(request, free);
                match free[kind] {
                    ..=0 if kind == Resource::MEMORY => "every node open to it is full".into(),
                    // The check stops at the first node that will do.
                    amount if passed => format!("{} has {}", self.node(node), self.amount(kind, amount)),
                    amount => format!("the roomiest, {}, has {}", self.node(node), self.amount(kind, amount.max(0))),
                }
            }
            Rule::AnyNodeFits { roomiest: None, .. } => "none is open to it".into(),
            Rule::QueueMaximum { used, request, maximum, .. } => sum(used, request, "maximum", maximum),
            Rule::QueueRoom { used, request, limit, .. } => sum(used, request, "current limit", limit),
            Rule::RoomWithheld { withheld, .. } => format!("{} is kept until its larger ask fits", self.size(withheld)),
            Rule::UserLimit { used, limit, basis, .. } => {
                let origin = self.user_limit_origin(basis, used, limit);
                let [used, limit] = self.tightest([used, limit], used, limit);
                format!("{used} {} limit {limit} ({origin})", if passed { "≤" } else { ">" })
            }
            Rule::NodeHasRoom { request, free } => {
                let [free, request] = self.tightest([free, request], request, free);
                format!("{free} free, needs {request}")
            }
            Rule::NodeLargeEnough { request, capacity } => {
                let [capacity, request] = self.tightest([capacity, request], request, capacity);
                format!("{capacity} in all, needs {request}")
            }
            Rule::NodeReserved { holder, .. } => format!("reserved for {}", self.app(holder)),
            Rule::NodeDecommissioning => "being decommissioned".into(),
            Rule::NodeBlacklisted => "blacklisted by the application".into(),
            Rule::PartitionMatches { requested } => format!("asks for {}", self.partition(requested)),
            Rule::LocalityDelay { level, missed, needed } => {
                let place = if level == Locality::OffSwitch { "any node" } else { "the same rack" };
                format!("{} missed, {place} is allowed after {needed}", count(missed.into(), "offer"))
            }
            Rule::StrictLocality => "only the named places will do".into(),
            Rule::NamedPlacesFit => "other nodes have the room, but the ask does not relax its locality".into(),
            Rule::BorrowingDelay { missed, needed } => {
                format!("passed over {missed} of {needed} times, once for each node")
            }
            Rule::EnoughReservations { reserved, outstanding } => {
                format!("{reserved} reserved for {outstanding} asked")
            }
            Rule::ReservationToTrade { needed } => {
                format!("at a limit, it must give up {} reserved", self.size(needed))
            }
            Rule::Fair(ref rule) => self.fair_arithmetic(rule, passed),
        }
    }

    /// "24 GB × 0.1, rounded up", in the type in which `need` is tightest against `limit`.
    fn product(&self, base: Resource, factors: &[(&str, f32)], need: Resource, limit: Resource) -> String {
        let kind = self.tightest_kind(need, limit);
        let exact = factors.iter().fold(base[kind] as f64, |product, &(_, factor)| product * f64::from(factor));
        let terms: String = factors.iter().map(|&(name, value)| format!(" × {name}{}", factor(value.into()))).collect();
        let adjusted = match (limit[kind] as f64 - exact).round() as i64 {
            0 => "",
            1.. => ", rounded up",
            _ => ", capped",
        };
        format!("{}{terms}{adjusted}", self.amount(kind, base[kind]))
    }

    fn user_limit_origin(&self, basis: UserLimitBasis, used: Resource, limit: Resource) -> String {
        let origin = match basis.bound {
            UserLimitBound::Factor if basis.weight == 1.0 => {
                format!("guarantee {}", self.product(basis.guarantee, &[("factor ", basis.factor)], used, limit))
            }
            UserLimitBound::Factor => format!("guarantee × {}", factor(basis.factor.into())),
            UserLimitBound::QueueMaximum => "the queue's maximum".into(),
            UserLimitBound::EqualShare if basis.active_users <= 1 => "the queue's only active user".into(),
            UserLimitBound::EqualShare => format!("an equal share among {} active users", basis.active_users),
            UserLimitBound::MinimumPercent => format!("{}% of the queue", factor(basis.minimum_percent.into())),
        };
        if basis.weight == 1.0 { origin } else { format!("{origin}, at weight {}", factor(basis.weight.into())) }
    }

    /// The settings that bind, the one most worth changing first.
    pub fn properties(&self, rule: &Rule, partition: PartitionId) -> Vec<String> {
        if self.rm.config().fair().is_some() {
            return self.fair_properties(rule);
        }
        let own = |queue, key| self.queue_property(queue, PartitionId::DEFAULT, key);
        let labelled = |queue, key| self.queue_property(queue, partition, key);
        let global = |key| format!("{CAPACITY}{key}");
        // A queue that does not set the property itself is bound by the global one too.
        let with_default = |name: String, key| {
            let inherited = !self.rm.config().properties.contains_key(&name);
            [name].into_iter().chain(inherited.then(|| global(key))).collect::<Vec<_>>()
        };
        let am_percent = |queue| with_default(labelled(queue, AM_PERCENT), AM_PERCENT);
        match *rule {
            Rule::MaxRunningApps { queue: Some(queue), .. } => with_default(own(queue, PARALLEL), PARALLEL),
            Rule::MaxRunningApps { queue: None, .. } => vec![global("user.max-parallel-apps")],
            Rule::QueueAmLimit { queue, .. } => am_percent(queue),
            Rule::UserAmLimit { queue, user_share, .. } => {
                let mut names = vec![own(queue, "user-limit-factor")];
                names.extend(am_percent(queue));
                names.extend((user_share < 1.0).then(|| own(queue, "minimum-user-limit-percent")));
                names
            }
            Rule::PartitionAccess { queue, .. } => vec![own(queue, "accessible-node-labels")],
            Rule::AskAhead { app, ref limit } => {
                let ordering = self.queue_id(app).map(|queue| own(queue, "ordering-policy"));
                self.properties(limit, partition).into_iter().chain(ordering).collect()
            }
            Rule::QueueMaximum { queue: QueueId::ROOT, .. } => Vec::new(),
            Rule::QueueMaximum { queue, maximum, .. } if maximum.is_zero() => {
                vec![labelled(queue, "capacity"), labelled(queue, "maximum-capacity")]
            }
            Rule::QueueMaximum { queue, .. } => vec![labelled(queue, "maximum-capacity")],
            Rule::UserLimit { queue, basis, .. } => match basis.bound {
                UserLimitBound::Factor => vec![own(queue, "user-limit-factor"), labelled(queue, "capacity")],
                UserLimitBound::QueueMaximum => vec![labelled(queue, "maximum-capacity")],
                _ => vec![own(queue, "minimum-user-limit-percent")],
            },
            Rule::NodeReserved { .. } if self.rm.config().capacity().is_some_and(|c| c.multi_node_placement) => {
                vec![global("skip-allocate-on-nodes-with-reserved-containers")]
            }
            Rule::LocalityDelay { level: Locality::OffSwitch, .. } => {
                vec![global("node-locality-delay"), global("rack-locality-additional-delay")]
            }
            Rule::LocalityDelay { .. } => vec![global("node-locality-delay")],
            _ => Vec::new(),
        }
    }

    /// Elements of the allocation file are named `QUEUE.ELEMENT`.
    fn fair_properties(&self, rule: &Rule) -> Vec<String> {
        let element = |queue, name| vec![format!("{}.{name}", self.path(queue))];
        match *rule {
            Rule::MaxRunningApps { queue: Some(queue), .. } => element(queue, "maxRunningApps"),
            Rule::MaxRunningApps { queue: None, .. } => vec!["user.maxRunningApps".into(), "userMaxAppsDefault".into()],
            Rule::QueueAmLimit { queue, .. } => element(queue, "maxAMShare"),
            Rule::QueueMaximum { queue, .. } => element(queue, "maxResources"),
            Rule::LocalityDelay { level, .. } => {
                let level = if level == Locality::OffSwitch { "rack" } else { "node" };
                vec![format!("yarn.scheduler.fair.locality.threshold.{level}")]
            }
            Rule::Fair(ref rule) => self.fair_rule_properties(rule),
            _ => Vec::new(),
        }
    }

    pub fn queue_property(&self, queue: QueueId, partition: PartitionId, key: &str) -> String {
        let path = self.path(queue);
        match self.label(partition) {
            "" => format!("{CAPACITY}{path}.{key}"),
            label => format!("{CAPACITY}{path}.accessible-node-labels.{label}.{key}"),
        }
    }
}

pub(super) const AM_PERCENT: &str = "maximum-am-resource-percent";
const PARALLEL: &str = "max-parallel-apps";
