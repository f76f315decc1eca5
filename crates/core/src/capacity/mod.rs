//! The CapacityScheduler.
//!
//! A heartbeat ([`heartbeat`]) walks down the queue tree ([`search`]) to an application, which
//! proposes a container or a reservation ([`allocator`]). The proposal is then checked again and
//! entered in the books ([`commit`]).

mod activation;
mod admission;
mod allocator;
mod auto_create;
mod commit;
mod diagnose;
mod heartbeat;
mod lazy;
mod leaf;
mod lull;
mod mapping;
mod parallel_apps;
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

use self::lazy::Killable;
use self::leaf::Entrant;
use self::parallel_apps::ParallelApps;
use self::preemption::Monitor;
use self::tree::QueueTree;
use crate::asks::DemandChange;
use crate::books::{Books, Context};
use crate::config::CapacityConfig;
use crate::java_order::HashTable;
use crate::per_partition::PerPartition;
use crate::scheduler::{Placement, RequestPolicy, Scheduler};
use crate::{
    AppId, Attention, Calculator, Check, Config, Container, ContainerId, Millis, Name, NodeId, Outstanding, Pack,
    PartitionId, QueueId, QueueView, Recovery, Refusal, Resource, Rival, Stage, Submission, Timer, UserId,
};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct CapacityScheduler {
    config: Arc<CapacityConfig>,
    tree: QueueTree,
    /// By application.
    entrants: Vec<Entrant>,
    /// By application, side by side for quick scans: its user, once a search has found that it neither asks for
    /// nor reserves anything.
    bystanders: Vec<Option<UserId>>,
    parallel_apps: ParallelApps,
    /// By partition, as of the sorting policy's last run.
    sorted_nodes: Vec<Vec<NodeId>>,
    /// What lazy preemption may kill.
    killable: Vec<Killable>,
    /// Hadoop's map of each node's killable containers, in order of entry. Some may have left the node since.
    killable_by_node: BTreeMap<NodeId, (Vec<ContainerId>, HashTable)>,
    /// The end of a held-back application can make Hadoop forget a user who still has others. Their
    /// headroom then counts the usage of that moment, until a pass finds the user enrolled again.
    last_seen_usage: BTreeMap<AppId, PerPartition<Resource>>,
    monitor: Monitor,
    /// When nodes joined that the queues' shares have yet to count.
    shares_due: Option<Millis>,
    /// Running queues that a refused refresh has left in Hadoop's index, but not in its tree.
    orphans: Vec<Name>,
    /// Whether Hadoop would have hung by now.
    stuck: bool,
}

/// Hadoop's `SchedulingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
enum Mode {
    /// Serves the asks for the node's own partition.
    Own,
    /// Lends a node of a non-exclusive partition to unlabelled asks.
    Lend,
}

impl Mode {
    /// The asks that may be served on a node of this partition.
    fn asks_for(self, partition: PartitionId) -> PartitionId {
        match self {
            Self::Own => partition,
            Self::Lend => PartitionId::DEFAULT,
        }
    }
}

/// A calculator, together with the total against which it compares.
#[derive(Clone, Copy)]
struct Measure {
    calculator: Calculator,
    total: Resource,
}

impl Measure {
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
    pub fn new(books: &Books, config: &CapacityConfig) -> Self {
        let mut scheduler = Self {
            config: Arc::new(config.clone()),
            tree: QueueTree::new(&books.config, &config.root),
            entrants: Vec::new(),
            bystanders: Vec::new(),
            parallel_apps: ParallelApps::default(),
            sorted_nodes: Vec::new(),
            killable: Vec::new(),
            killable_by_node: BTreeMap::new(),
            last_seen_usage: BTreeMap::new(),
            monitor: Monitor::default(),
            shares_due: None,
            orphans: Vec::new(),
            stuck: false,
        };
        scheduler.compute_shares(books, QueueId::ROOT);
        scheduler
    }

    /// Most of Hadoop's comparisons are against the whole cluster, even within one partition.
    #[inline]
    fn measure(&self, books: &Books) -> Measure {
        Measure { calculator: self.config.calculator, total: books.cluster.total }
    }

    #[inline]
    fn partition_measure(&self, books: &Books, partition: PartitionId) -> Measure {
        Measure { calculator: self.config.calculator, total: books.cluster.partitions[partition].total }
    }
}

impl Scheduler for CapacityScheduler {
    fn calculator(&self) -> Calculator {
        self.config.calculator
    }

    fn normalise(&self, books: &Books, size: Resource, maximum: Resource) -> Resource {
        let step = books.config.minimum_allocation;
        self.config.calculator.normalise(size, step, maximum, step)
    }

    fn request_policy(&self, books: &Books, queue: QueueId) -> RequestPolicy {
        let config = &self.tree[queue].config;
        RequestPolicy {
            maximum_allocation: config.maximum_allocation,
            default_partition: config.default_label.as_ref().and_then(|label| books.config.partition(label)),
            default_priority: config.default_application_priority,
        }
    }

    fn may_use(&self, queue: QueueId, partition: PartitionId) -> bool {
        self.tree.may_use(queue, partition)
    }

    fn place(&self, _books: &Books, submission: &Submission) -> Result<Placement, Refusal> {
        mapping::place(&self.config, &self.tree, submission)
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
        self.end_lulls(self.entrants[app.index()].queue);
        self.attempt_arrived(cx, app);
    }

    fn remove_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.end_lulls(self.entrants[app.index()].queue);
        self.bystanders[app.index()] = None;
        self.attempt_left(cx, app);
    }

    fn remove_app(&mut self, cx: &mut Context, app: AppId) {
        self.end_lulls(self.entrants[app.index()].queue);
        self.app_left(cx.books, app);
    }

    fn demand_changed(&mut self, books: &Books, app: AppId, change: DemandChange) {
        let owner = books.apps.attempt(app).owner;
        self.end_lulls(owner.queue);
        self.bystanders[app.index()] = None;
        self.tree.change_demand(owner.queue, &change);
        let (users, entrant) = (&mut self.tree[owner.queue].leaf.users, &mut self.entrants[app.index()]);
        if change.opened.is_some() && !entrant.demanding {
            entrant.demanding = users.add_demand(owner.user);
        } else if change.satisfied && std::mem::take(&mut entrant.demanding) {
            users.remove_demand(owner.user);
        }
    }

    fn asks_replaced(&mut self, app: AppId) {
        let id = self.entrants[app.index()].queue;
        self.end_lulls(id);
        let queue = &mut self.tree[id];
        queue.leaf.demand_moved(queue.config.app_ordering, app);
    }

    fn credit(&mut self, cx: &mut Context, container: &Container, partition: PartitionId) {
        if container.borrows && container.requested_partition != PartitionId::DEFAULT {
            self.tree[container.owner.queue].leaf.stale_borrowers.push(container.clone());
        }
        if container.killable_in_queue {
            self.forget_killable(container.info, container.owner.queue, partition);
        }
        self.charge(
            cx.books,
            container.info.id.app(),
            container.owner,
            partition,
            Resource::ZERO - container.info.size,
        );
    }

    fn reservation_dropped(&mut self, cx: &mut Context, reservation: &Container, partition: PartitionId) {
        self.tree
            .for_ancestry(reservation.owner.queue, |queue| queue.shares[partition].reserved -= reservation.info.size);
        self.credit(cx, reservation, partition);
    }

    fn headroom(&mut self, books: &Books, app: AppId) -> Resource {
        self.app_headroom(books, app)
    }

    fn cluster_resized(&mut self, cx: &mut Context, _node: NodeId) {
        self.queues_reshaped();
        self.shares_due = Some(cx.now);
        // With no application to notice, a large cluster's start-up need not divide it anew for each node.
        if cx.books.cluster.node_count <= 256 || cx.books.apps.submissions > 0 {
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
        let sorts = self.config.multi_node_placement && self.config.node_sorting_interval > 0;
        let sorting = sorts.then_some((Timer::SortNodes, self.config.node_sorting_interval));
        let monitor =
            self.config.preemption.as_ref().map(|policy| (Timer::PreemptionMonitor, policy.monitoring_interval));
        sorting.into_iter().chain(monitor).collect()
    }

    fn tick(&mut self, cx: &mut Context, timer: Timer) {
        match timer {
            Timer::SortNodes => self.sort_nodes(cx.books),
            Timer::PreemptionMonitor => self.run_monitor(cx),
            Timer::Deadline => self.catch_up_shares(cx),
            Timer::FairUpdate | Timer::AllocationCheck => {}
        }
    }

    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        self.queues_reshaped();
        self.refresh_queues(cx, config)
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

    fn recover_container(&mut self, books: &Books, container: &Container) {
        self.charge_recovered(books, container);
    }

    fn finish_recovery(&mut self, cx: &mut Context, recovery: &Recovery) {
        self.restore_am_limits(cx, recovery);
    }

    fn queues(&self) -> Vec<QueueId> {
        self.tree.subtree(QueueId::ROOT)
    }

    fn find_queue(&self, name: &str) -> Option<QueueId> {
        self.tree.find(name).ok()
    }

    fn queue(&self, books: &Books, id: QueueId, partition: PartitionId) -> QueueView {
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
            maximum: share.maximum.componentwise_min(books.cluster.partitions[partition].total),
            am_used: share.am_used,
            am_limit: queue.is_leaf.then_some(share.am_limit),
            active_apps: queue.leaf.active_count() as u32,
            pending_apps: (queue.leaf.pending.len() + queue.leaf.held_back.len()) as u32,
            fair: None,
        }
    }

    fn diagnose(&self, books: &Books, app: AppId, ask: Outstanding) -> Vec<Check> {
        self.checks(books, app, ask)
    }

    fn rival(&self, books: &Books, app: AppId, partition: PartitionId) -> Option<Rival> {
        self.first_rival(books, app, partition)
    }

    fn blacklist_changed(&mut self, app: AppId) {
        self.end_lulls(self.entrants[app.index()].queue);
    }

    fn attention_needed(&self, books: &Books) -> Attention {
        self.least_attention(books)
    }

    fn absorb_heartbeat(&mut self, books: &mut Books, node: NodeId) -> bool {
        self.absorb(books, node)
    }

    fn least_useful_memory(&self, books: &Books) -> i64 {
        self.least_wanted_memory(books)
    }

    fn absorb_open_heartbeats(&mut self, count: u32) {
        self.tree[QueueId::ROOT].lulls[PartitionId::DEFAULT].stand_in_for(count);
    }

    fn headroom_is_settled(&self, books: &Books, app: AppId) -> bool {
        self.has_cached_headroom(books, app)
    }
}
