//! The CapacityScheduler.
//!
//! A heartbeat ([`heartbeat`]) walks down the queue tree ([`search`]), least served queue first ([`queue_order`]), to
//! an application whose user is within the user limit ([`user_limit`]). That proposes a container or a reservation
//! ([`allocator`]), which is checked again and applied ([`commit`]).
//!
//! An application takes part once it has passed [`admission`], [`parallel_apps`] and the AM limits ([`activation`]).
//! [`shares`] turns configured capacities into amounts, and [`preemption`] takes containers back. [`failed_search`]
//! only saves time, and can be left for last.

mod activation;
mod admission;
mod allocator;
mod auto_create;
mod commit;
mod diagnose;
mod failed_search;
mod heartbeat;
mod lazy;
mod leaf;
mod mapping;
mod parallel_apps;
mod pending;
mod preemption;
mod queue_order;
mod recovery;
mod refresh;
mod search;
mod shares;
mod tree;
mod user_limit;
mod users;
mod vectors;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use yarnscope_pack::Pack;

use self::lazy::Killable;
use self::leaf::CapacityApp;
use self::parallel_apps::ParallelApps;
use self::preemption::Monitor;
use self::tree::QueueTree;
use crate::asks::DemandChange;
use crate::config::CapacityConfig;
use crate::java_order::HashTable;
use crate::per_partition::PerPartition;
use crate::rm_state::{Context, RmState};
use crate::scheduler::{Placement, RequestPolicy, Scheduler};
use crate::{
    AppId, Calculator, Check, Competitor, Config, Container, ContainerId, Millis, Name, Node, NodeId, Outstanding,
    PartitionId, QueueId, QueueView, Recovery, Refusal, Release, Resource, Stage, Submission, Timer, UserId,
};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct CapacityScheduler {
    config: Arc<CapacityConfig>,
    tree: QueueTree,
    /// The scheduler's record of each application, by id.
    apps: Vec<CapacityApp>,
    /// By application, in one array for quick scans: its user, once a search has found that it neither asks for nor
    /// reserves anything.
    idle_app_users: Vec<Option<UserId>>,
    parallel_apps: ParallelApps,
    /// Each partition's nodes, as the multi-node sorting policy last ordered them.
    sorted_nodes: Vec<Vec<NodeId>>,
    /// They look empty and draw proposals, which are refused.
    removed_since_sort: Vec<Node>,
    /// What lazy preemption may kill.
    killable: Vec<Killable>,
    /// Hadoop's map of each node's killable containers, in order of entry. Some may have left the node since.
    killable_by_node: BTreeMap<NodeId, (Vec<ContainerId>, HashTable)>,
    /// The end of a held-back application can make Hadoop forget a user who still has others. Their headroom then
    /// counts the usage of that moment, until a pass finds the user in the queue again.
    last_seen_usage: BTreeMap<AppId, PerPartition<Resource>>,
    monitor: Monitor,
    /// The time at which nodes joined, while the queues' shares have yet to count them.
    shares_due: Option<Millis>,
    /// Running queues that a refused refresh has left in Hadoop's index, but not in its tree.
    orphans: Vec<Name>,
    /// Whether Hadoop would have hung by now.
    stuck: bool,
}

/// Hadoop's `SchedulingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
enum SchedulingMode {
    /// Serves the asks for the node's own partition.
    RespectExclusivity,
    /// Lends a node of a non-exclusive partition to unlabelled asks.
    IgnoreExclusivity,
}

impl SchedulingMode {
    /// The asks that may be served on a node of this partition.
    fn asks_for(self, partition: PartitionId) -> PartitionId {
        match self {
            Self::RespectExclusivity => partition,
            Self::IgnoreExclusivity => PartitionId::DEFAULT,
        }
    }
}

/// A calculator, together with the total against which it compares.
#[derive(Clone, Copy)]
struct ResourceComparator {
    calculator: Calculator,
    total: Resource,
}

impl ResourceComparator {
    #[inline]
    fn compare(&self, a: Resource, b: Resource) -> Ordering {
        self.calculator.compare(self.total, a, b)
    }

    #[inline]
    fn greater(&self, a: Resource, b: Resource) -> bool {
        self.compare(a, b).is_gt()
    }

    #[inline]
    fn less(&self, a: Resource, b: Resource) -> bool {
        self.compare(a, b).is_lt()
    }

    #[inline]
    fn positive(&self, amount: Resource) -> bool {
        self.greater(amount, Resource::ZERO)
    }

    #[inline]
    fn min(&self, a: Resource, b: Resource) -> Resource {
        self.calculator.min(self.total, a, b)
    }

    #[inline]
    fn max(&self, a: Resource, b: Resource) -> Resource {
        self.calculator.max(self.total, a, b)
    }

    #[inline]
    fn divide(&self, a: Resource, b: Resource) -> f32 {
        self.calculator.divide(self.total, a, b)
    }
}

impl CapacityScheduler {
    pub fn new(rm: &RmState, config: &CapacityConfig) -> Self {
        let mut scheduler = Self {
            config: Arc::new(config.clone()),
            tree: QueueTree::new(&rm.config, &config.root),
            apps: Vec::new(),
            idle_app_users: Vec::new(),
            parallel_apps: ParallelApps::default(),
            sorted_nodes: Vec::new(),
            removed_since_sort: Vec::new(),
            killable: Vec::new(),
            killable_by_node: BTreeMap::new(),
            last_seen_usage: BTreeMap::new(),
            monitor: Monitor::default(),
            shares_due: None,
            orphans: Vec::new(),
            stuck: false,
        };
        scheduler.compute_shares(rm, QueueId::ROOT);
        scheduler
    }

    /// Most of Hadoop's comparisons are against the whole cluster, even within one partition.
    #[inline]
    fn comparator(&self, rm: &RmState) -> ResourceComparator {
        ResourceComparator { calculator: self.config.calculator, total: rm.cluster.total }
    }

    #[inline]
    fn partition_comparator(&self, rm: &RmState, partition: PartitionId) -> ResourceComparator {
        ResourceComparator { calculator: self.config.calculator, total: rm.cluster.partitions[partition].total }
    }
}

impl Scheduler for CapacityScheduler {
    fn calculator(&self) -> Calculator {
        self.config.calculator
    }

    fn normalise(&self, rm: &RmState, size: Resource, maximum: Resource) -> Resource {
        let step = rm.config.minimum_allocation;
        self.config.calculator.normalise(size, step, maximum, step)
    }

    fn request_policy(&self, rm: &RmState, queue: QueueId) -> RequestPolicy {
        let config = &self.tree[queue].config;
        RequestPolicy {
            maximum_allocation: config.maximum_allocation,
            default_partition: config.default_label.as_ref().and_then(|label| rm.config.partition(label)),
            default_priority: config.default_application_priority,
        }
    }

    fn may_use(&self, queue: QueueId, partition: PartitionId) -> bool {
        self.tree.may_use(queue, partition)
    }

    fn place(&self, rm: &RmState, submission: &Submission) -> Result<Placement, Refusal> {
        match rm.config.release {
            Release::V3_3 => Ok(mapping::place_by_first_match(&self.config, &self.tree, submission)),
            Release::V3_4 => mapping::place(&self.config, &self.tree, submission),
        }
    }

    fn add_app(
        &mut self,
        cx: &mut Context,
        submission: &Submission,
        placement: &Placement,
    ) -> Result<QueueId, Refusal> {
        self.catch_up_shares(cx);
        self.admit(cx, submission.app, placement)
    }

    fn add_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.attempt_arrived(cx, app);
    }

    fn remove_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.attempt_left(cx, app);
    }

    fn remove_app(&mut self, cx: &mut Context, app: AppId) {
        self.app_left(cx.rm, app);
    }

    fn demand_changed(&mut self, rm: &RmState, app: AppId, change: DemandChange) {
        let owner = rm.apps.attempt(app).owner;
        self.end_idleness(rm, owner.queue, app);
        let partitions = [change.withdrawn.0, change.added.0];
        let asks = |this: &Self| {
            partitions.map(|own| this.comparator(rm).positive(this.tree[owner.queue].shares[own].pending))
        };
        let asked = asks(self);
        self.tree.edit_ancestry(owner.queue, |queue| {
            queue.shares[change.withdrawn.0].pending -= change.withdrawn.1;
            queue.shares[change.added.0].pending += change.added.1;
        });
        if asks(self) != asked {
            self.reorder_queues(rm, owner.queue, partitions[0]);
            if partitions[1] != partitions[0] {
                self.reorder_queues(rm, owner.queue, partitions[1]);
            }
        }
        let (users, capacity_app) = (&mut self.tree.edit(owner.queue).leaf.users, &mut self.apps[app.index()]);
        if change.opened.is_some() && !capacity_app.demanding {
            capacity_app.demanding = users.add_demand(owner.user);
        } else if change.satisfied && std::mem::take(&mut capacity_app.demanding) {
            users.remove_demand(owner.user);
        }
    }

    fn asks_replaced(&mut self, app: AppId) {
        let id = self.apps[app.index()].queue;
        let queue = self.tree.edit(id);
        queue.leaf.demand_moved(queue.config.app_ordering, app);
    }

    fn container_released(&mut self, cx: &mut Context, container: &Container, partition: PartitionId) {
        if container.borrows && container.requested_partition != PartitionId::DEFAULT {
            self.tree.edit(container.owner.queue).leaf.stale_borrowers.push(container.clone());
        }
        if container.killable_in_queue {
            self.forget_killable(container.info, container.owner.queue, partition);
        }
        self.charge(cx.rm, container.info.id.app(), container.owner, partition, Resource::ZERO - container.info.size);
    }

    fn reservation_dropped(&mut self, cx: &mut Context, reservation: &Container, partition: PartitionId) {
        self.tree
            .edit_ancestry(reservation.owner.queue, |queue| queue.shares[partition].reserved -= reservation.info.size);
        self.container_released(cx, reservation, partition);
    }

    fn headroom(&mut self, rm: &RmState, app: AppId) -> Resource {
        self.app_headroom(rm, app)
    }

    fn node_removed(&mut self, node: Node) {
        if self.sorted_nodes.get(node.partition.index()).is_some_and(|sorted| sorted.contains(&node.id)) {
            self.removed_since_sort.push(node);
        }
    }

    fn cluster_resized(&mut self, cx: &mut Context, node: NodeId) {
        // After `nodePartitionUpdated`, Hadoop never credits an AM that borrows its node to the AM limit it was charged to.
        for node in cx.rm.cluster.get(node).into_iter().filter(|node| node.decommissioning.is_some()) {
            for am in node.containers.iter().filter(|held| held.info.is_am && !held.state.is_final()) {
                let app = &mut self.apps[am.info.id.app().index()];
                if app.am_partition != node.partition {
                    app.am_size = Resource::ZERO;
                }
            }
        }
        self.shares_due = Some(cx.now);
        // With no application to notice, a large cluster's start-up need not divide it anew for each node.
        let is_small = cx.rm.cluster.node_count <= 256 && cx.rm.config.partitions.len() <= 16;
        if is_small || cx.rm.apps.submissions > 0 {
            self.catch_up_shares(cx);
        }
    }

    fn next_deadline(&self) -> Option<Millis> {
        self.shares_due
    }

    fn schedule(&mut self, cx: &mut Context, node: NodeId) {
        self.serve_heartbeat(cx, node);
    }

    fn timers(&self, _config: &Config) -> Vec<(Timer, Millis)> {
        let sorting = self.config.node_sorting_interval.filter(|&every| self.config.multi_node_placement && every > 0);
        let sorting = sorting.map(|interval| (Timer::SortNodes, interval));
        let monitor =
            self.config.preemption.as_ref().map(|policy| (Timer::PreemptionMonitor, policy.monitoring_interval));
        sorting.into_iter().chain(monitor).collect()
    }

    fn tick(&mut self, cx: &mut Context, timer: Timer) {
        match timer {
            Timer::SortNodes => self.sort_nodes(cx.rm),
            Timer::PreemptionMonitor => self.run_monitor(cx),
            Timer::Deadline => self.catch_up_shares(cx),
            Timer::FairUpdate | Timer::AllocationCheck => {}
        }
    }

    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        self.refresh_queues(cx, config)
    }

    fn restarted(&mut self, cx: &mut Context) {
        self.reread_node_placement(cx.rm);
    }

    fn recover_queue(&mut self, cx: &mut Context, path: &str) {
        self.catch_up_shares(cx);
        if self.tree.find(path).is_err() {
            // The settings may be newer than the queue. Its applications, if any, are refused in their turn.
            _ = self.create_queue(cx, path);
        }
    }

    fn recover_app(&mut self, cx: &mut Context, app: AppId, path: &str) -> Result<QueueId, Refusal> {
        self.catch_up_shares(cx);
        self.readmit(cx, app, path)
    }

    fn recover_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        self.resume_attempt(cx, app, stage);
    }

    fn recover_container(&mut self, rm: &RmState, container: &Container) {
        self.charge_recovered(rm, container);
    }

    fn finish_recovery(&mut self, cx: &mut Context, recovery: &Recovery) {
        self.restore_am_limits(cx, recovery);
    }

    fn queues(&self) -> Vec<QueueId> {
        self.tree.subtree(QueueId::ROOT)
    }

    fn queue_count(&self) -> usize {
        self.tree.ids().len()
    }

    fn queue_path(&self, queue: QueueId) -> &Name {
        &self.tree[queue].path
    }

    fn find_queue(&self, name: &str) -> Option<QueueId> {
        self.tree.find(name).ok()
    }

    fn queue(&self, rm: &RmState, id: QueueId, partition: PartitionId) -> QueueView {
        let queue = &self.tree[id];
        let share = &queue.shares[partition];
        QueueView {
            id,
            path: queue.path.clone(),
            parent: queue.parent,
            leaf: queue.is_leaf,
            state: queue.state,
            used: share.used - share.reserved,
            reserved: share.reserved,
            pending: share.pending,
            guarantee: share.guarantee,
            maximum: share.maximum.componentwise_min(rm.cluster.partitions[partition].total),
            am_used: share.am_used,
            am_limit: queue.is_leaf.then_some(share.am_limit),
            active_apps: queue.leaf.active_count() as u32,
            pending_apps: (queue.leaf.pending.apps().len() + queue.leaf.held_back.len()) as u32,
            fair: None,
        }
    }

    fn diagnose(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Vec<Check> {
        self.checks(rm, app, ask)
    }

    fn competitor(&self, rm: &RmState, app: AppId, partition: PartitionId) -> Option<Competitor> {
        self.first_competitor(rm, app, partition)
    }

    fn places_changed(&mut self, _: &RmState, app: AppId) {
        self.tree.invalidate(self.apps[app.index()].queue);
    }
}
