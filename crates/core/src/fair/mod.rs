//! Hadoop's FairScheduler.
//!
//! A heartbeat ([`assign`]) offers its node down the tree in the order of each queue's policy ([`rank`]), within the
//! [`limits`]. A periodic [`update`] recomputes demand and fair [`shares`], and finds applications in [`starvation`],
//! for which [`preemption`] chooses [`victims`].
//!
//! Hadoop recounts and re-sorts everything at each update and for each container. Here the waiting applications stay
//! sorted ([`demand_index`]), an update visits only what changed, and a leaf is checked for starvation only when the
//! answer may differ. The decisions are the same.

#![expect(clippy::result_large_err, reason = "a boxed `Rule` would allocate for each application passed over")]

mod apps;
mod assign;
mod demand_index;
mod diagnose;
mod headroom;
mod limits;
mod locality;
mod placement;
mod preemption;
mod pruning;
mod queues;
mod rank;
mod recovery;
mod reload;
mod rule;
mod running;
mod shares;
mod starvation;
mod tree_set;
mod update;
mod victims;
mod view;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use rule::FairRule;

use yarnscope_pack::Pack;

use self::apps::Apps;
use self::locality::Delays;
use self::preemption::Preemptions;
use self::queues::Queues;
use self::running::UserApps;
use self::starvation::StarvationChecks;
use self::update::Changes;
use crate::asks::DemandChange;
use crate::config::{Allocations, FairConfig, FairSettings};
use crate::java_order::HashTable;
use crate::rm_state::{Context, RmState};
use crate::scheduler::{Placement, RequestPolicy, Scheduler};
use crate::{
    AppId, Calculator, Check, Competitor, Config, Container, Journal, Millis, Name, NodeId, Outstanding, PartitionId,
    QueueId, QueueView, RackId, Recovery, Refusal, Release, Resource, Stage, Submission, Timer, UserId,
};

/// `AllocationFileLoaderService.ALLOC_RELOAD_INTERVAL_MS`.
const ALLOCATION_CHECK_INTERVAL: Millis = 10_000;

#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct FairScheduler {
    settings: FairSettings,
    allocations: Arc<Allocations>,
    queues: Queues,
    apps: Apps,
    users: BTreeMap<UserId, UserApps>,
    /// Each rack's nodes, in order of arrival.
    racks: Vec<Vec<NodeId>>,
    /// The table of Hadoop's map of all nodes.
    node_table: HashTable,
    delays: Delays,
    changes: Changes,
    starvation_checks: StarvationChecks,
    preemptions: Preemptions,
    /// `Some` if Hadoop has recomputed the steady shares since they were stored in the queues. No decision reads them,
    /// so they are worked out only when someone looks.
    newer_steady_shares: Option<Cached<OnceLock<Vec<Resource>>>>,
    /// While nothing changes, no application can use a node that has no more than this free.
    unusable_free: Cached<Option<Resource>>,
}

/// A value that follows from the rest of the state, and so is ignored when states are compared.
#[derive(Clone, Debug, Default)]
struct Cached<T>(T);

yarnscope_pack::pack_by_copy!(Cached<OnceLock<Vec<Resource>>>, Cached<Option<Resource>>);

impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl FairScheduler {
    pub fn new(rm: &RmState, config: &FairConfig) -> Self {
        let mut scheduler = Self {
            settings: config.settings.clone(),
            allocations: config.allocations.clone(),
            queues: Queues::new(&config.allocations),
            apps: Apps::default(),
            users: BTreeMap::new(),
            racks: Vec::new(),
            node_table: HashTable::default(),
            delays: Delays::default(),
            changes: Changes::default(),
            starvation_checks: StarvationChecks::default(),
            preemptions: Preemptions::default(),
            newer_steady_shares: None,
            unusable_free: Cached::default(),
        };
        if rm.config.release == Release::V3_3 {
            let default = scheduler.queues.add(QueueId::ROOT, "root.default".into(), true, &config.allocations, 0);
            scheduler.queues[default].dynamic = false;
        }
        scheduler.adopt_allocations(rm, 0, &mut Journal::default());
        scheduler.queues.apply_all_max_child_resources();
        scheduler.rescale(rm);
        scheduler
    }

    fn rack(&self, rack: RackId) -> &[NodeId] {
        self.racks.get(rack.index()).map_or(&[], Vec::as_slice)
    }

    /// What no queue uses. Containers that were killed and have yet to exit count as gone.
    fn available(&self, rm: &RmState) -> Resource {
        rm.cluster.total - self.queues[QueueId::ROOT].used
    }

    /// The cluster's size or the allocation file changed, and with it any limit, share or rank.
    fn rescale(&mut self, rm: &RmState) {
        self.changes.rescaled = true;
        self.unusable_free = Cached::default();
        self.reindex_below(rm, QueueId::ROOT);
    }
}

impl Scheduler for FairScheduler {
    fn calculator(&self) -> Calculator {
        Calculator::Dominant
    }

    fn normalise(&self, rm: &RmState, size: Resource, maximum: Resource) -> Resource {
        Calculator::Dominant.normalise(size, rm.config.minimum_allocation, maximum, self.settings.increment)
    }

    fn request_policy(&self, _: &RmState, queue: QueueId) -> RequestPolicy {
        RequestPolicy { maximum_allocation: self.queues.max_container_allocation(queue), ..RequestPolicy::default() }
    }

    fn ask_ceiling(&self, rm: &RmState, queue: QueueId) -> Resource {
        let cluster = rm.maximum_allocation();
        self.queues.max_container_allocation(queue).map_or(cluster, |own| own.componentwise_min(cluster))
    }

    fn check_ask(&self, rm: &RmState, queue: QueueId, request: Resource) -> Result<(), Refusal> {
        let maximum = self.queues[queue].maximum(rm.cluster.total);
        let barred = request.0.iter().zip(maximum.0).any(|(&asked, most)| asked > 0 && most == 0);
        if barred { Err(Refusal::ZeroQueueMaximum { queue, request, maximum }) } else { Ok(()) }
    }

    /// No queue may ask for a label, and every queue gets labelled nodes all the same.
    fn may_use(&self, _: QueueId, partition: PartitionId) -> bool {
        partition == PartitionId::DEFAULT
    }

    fn place(&self, _: &RmState, submission: &Submission) -> Result<Placement, Refusal> {
        self.place_by_rules(submission)
    }

    fn add_app(
        &mut self,
        cx: &mut Context,
        submission: &Submission,
        placement: &Placement,
    ) -> Result<QueueId, Refusal> {
        self.accept(cx, submission, &placement.path)
    }

    fn add_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.admit_attempt(cx, app);
    }

    fn remove_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.drop_attempt(cx, app);
    }

    fn remove_app(&mut self, _: &mut Context, _: AppId) {}

    fn demand_changed(&mut self, rm: &RmState, app: AppId, change: DemandChange) {
        self.queues.up_from(self.apps[app].queue, |queue| {
            queue.usage[change.withdrawn.0].pending -= change.withdrawn.1;
            queue.usage[change.added.0].pending += change.added.1;
        });
        self.apps[app].note_keys(&change, rm.apps.attempt(app));
        self.app_changed(rm, app);
    }

    fn container_released(&mut self, cx: &mut Context, container: &Container, partition: PartitionId) {
        let (id, size, leaf) = (container.info.id, container.info.size, container.owner.queue);
        self.preemptions.note_end(cx.rm, container);
        self.queues.up_from(leaf, |queue| {
            queue.used -= size;
            queue.usage[partition].used -= size;
        });
        if let Some(app) = self.apps.current_mut(id.attempt) {
            app.used -= size;
            app.unmark(id, size);
            self.app_changed(cx.rm, id.app());
        } else {
            self.changes.demand.insert(leaf);
            self.reindex_queues(cx.rm, leaf);
        }
    }

    fn places_changed(&mut self, rm: &RmState, app: AppId) {
        self.reindex_if_reserving_changed(rm, app);
    }

    fn reservation_dropped(&mut self, cx: &mut Context, reservation: &Container, partition: PartitionId) {
        self.queues.up_from(reservation.owner.queue, |queue| queue.usage[partition].reserved -= reservation.info.size);
        self.reindex_if_reserving_changed(cx.rm, reservation.info.id.app());
    }

    fn headroom(&mut self, rm: &RmState, app: AppId) -> Resource {
        self.headroom_of(rm, app)
    }

    fn cluster_resized(&mut self, cx: &mut Context, id: NodeId) {
        if let Some(node) = cx.rm.cluster.get(id) {
            self.racks.resize(self.racks.len().max(node.rack.index() + 1), Vec::new());
            let rack = &mut self.racks[node.rack.index()];
            rack.retain(|&other| node.decommissioning.is_none() || other != id);
            rack.push(id);
            self.node_table.grow(cx.rm.cluster.node_count as usize);
            self.note_capacity(node);
        } else {
            self.racks.iter_mut().for_each(|nodes| nodes.retain(|&node| node != id));
            self.preemptions.earmarks.remove(&id);
        }
        self.recompute_steady_shares();
        self.rescale(cx.rm);
    }

    fn schedule(&mut self, cx: &mut Context, node: NodeId) {
        self.offer(cx, node);
    }

    fn timers(&self, _: &Config) -> Vec<(Timer, Millis)> {
        let update = (self.settings.update_interval > 0).then_some((Timer::FairUpdate, self.settings.update_interval));
        let check = self.allocations.text.is_some().then_some((Timer::AllocationCheck, ALLOCATION_CHECK_INTERVAL));
        update.into_iter().chain(check).collect()
    }

    fn next_deadline(&self) -> Option<Millis> {
        self.preemptions.next_kill()
    }

    fn tick(&mut self, cx: &mut Context, timer: Timer) {
        match timer {
            Timer::FairUpdate => {
                self.update(cx.rm);
                let starved = self.find_starved(cx.rm, cx.now);
                self.preempt_for(cx, starved);
            }
            Timer::Deadline => self.kill_due(cx),
            Timer::AllocationCheck => self.remove_empty_queues(cx),
            Timer::SortNodes | Timer::PreemptionMonitor => {}
        }
    }

    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        self.reload(cx, config.fair().ok_or(Refusal::SchedulerChanged)?.allocations.clone());
        Ok(())
    }

    fn restarted(&mut self, cx: &mut Context) {
        if let Some(config) = cx.rm.config.fair() {
            self.settings = config.settings.clone();
        }
        self.restart_starvation_timers(cx.now);
        self.rescale(cx.rm);
    }

    fn recover_app(&mut self, cx: &mut Context, _: AppId, path: &str) -> Result<QueueId, Refusal> {
        self.leaf_for(cx, &placement::from_root(path))
    }

    fn recover_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        self.resume_attempt(cx, app, stage);
    }

    fn recover_container(&mut self, rm: &RmState, container: &Container) {
        self.charge_recovered(rm, container);
    }

    fn finish_recovery(&mut self, cx: &mut Context, _: &Recovery) {
        self.update(cx.rm);
    }

    fn queues(&self) -> Vec<QueueId> {
        self.queues.subtree(QueueId::ROOT)
    }

    fn queue_count(&self) -> usize {
        self.queues.id_count()
    }

    fn queue_path(&self, queue: QueueId) -> &Name {
        &self.queues[queue].path
    }

    fn find_queue(&self, name: &str) -> Option<QueueId> {
        self.queues.find(name).map(|queue| queue.id)
    }

    fn queue(&self, rm: &RmState, queue: QueueId, partition: PartitionId) -> QueueView {
        self.view(rm, queue, partition)
    }

    fn diagnose(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Vec<Check> {
        self.checks(rm, app, ask)
    }

    fn competitor(&self, rm: &RmState, app: AppId, _: PartitionId) -> Option<Competitor> {
        self.first_competitor(rm, app)
    }
}
