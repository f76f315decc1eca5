//! Hadoop's FairScheduler.
//!
//! Hadoop recounts and re-sorts everything at each update and for each container. Here the waiting
//! stay sorted ([`line`]), an update visits only what changed ([`update`]), and a leaf is checked
//! for starvation only when the answer may differ ([`starvation`]). The decisions are the same.

#![expect(clippy::result_large_err, reason = "a boxed `Rule` would allocate for each application passed over")]

mod apps;
mod assign;
mod diagnose;
mod headroom;
mod limits;
mod line;
mod locality;
mod placement;
mod preemption;
mod prospects;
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

use self::apps::Apps;
use self::locality::Delays;
use self::preemption::Preemptions;
use self::queues::Queues;
use self::running::UserApps;
use self::starvation::Watch;
use self::update::Changes;
use crate::asks::DemandChange;
use crate::books::{Books, Context};
use crate::config::{Allocations, FairConfig, FairSettings};
use crate::java_order::HashTable;
use crate::scheduler::{Placement, RequestPolicy, Scheduler};
use crate::{
    AppId, Attention, Calculator, Check, Config, Container, Journal, Millis, NodeId, Outstanding, Pack, PartitionId,
    QueueId, QueueView, RackId, Recovery, Refusal, Resource, Rival, Stage, Submission, Timer, UserId,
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
    racks: BTreeMap<RackId, Vec<NodeId>>,
    /// The table of Hadoop's map of all nodes.
    node_table: HashTable,
    delays: Delays,
    changes: Changes,
    watch: Watch,
    preemptions: Preemptions,
    /// `Some` if Hadoop has recomputed the steady shares since the queues' own were settled.
    /// No decision reads them, so they are worked out only when someone looks.
    newer_steady_shares: Option<Memo<OnceLock<Vec<Resource>>>>,
    /// As things stand, nobody has a use for a node with no more than this free.
    useless_room: Memo<Option<Resource>>,
}

/// Follows from the rest of the state, and so has no say in equality.
#[derive(Clone, Debug, Default)]
struct Memo<T>(T);

crate::pack_by_copy!(Memo<OnceLock<Vec<Resource>>>, Memo<Option<Resource>>);

impl<T> PartialEq for Memo<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl FairScheduler {
    pub fn new(books: &Books, config: &FairConfig) -> Self {
        let mut scheduler = Self {
            settings: config.settings.clone(),
            allocations: config.allocations.clone(),
            queues: Queues::new(&config.allocations),
            apps: Apps::default(),
            users: BTreeMap::new(),
            racks: BTreeMap::new(),
            node_table: HashTable::default(),
            delays: Delays::default(),
            changes: Changes::default(),
            watch: Watch::default(),
            preemptions: Preemptions::default(),
            newer_steady_shares: None,
            useless_room: Memo::default(),
        };
        scheduler.adopt_allocations(books, 0, &mut Journal::default());
        scheduler.rescale(books);
        scheduler
    }

    fn rack(&self, rack: RackId) -> &[NodeId] {
        self.racks.get(&rack).map_or(&[], Vec::as_slice)
    }

    /// What no queue uses. Containers that were killed and have yet to exit count as gone.
    fn available(&self, books: &Books) -> Resource {
        books.cluster.total - self.queues[QueueId::ROOT].used
    }

    /// The cluster's size or the allocation file changed, and with it any limit, share or rank.
    fn rescale(&mut self, books: &Books) {
        self.changes.rescaled = true;
        self.useless_room = Memo::default();
        self.refile_below(books, QueueId::ROOT);
    }
}

impl Scheduler for FairScheduler {
    fn calculator(&self) -> Calculator {
        Calculator::Dominant
    }

    fn normalise(&self, books: &Books, size: Resource, maximum: Resource) -> Resource {
        Calculator::Dominant.normalise(size, books.config.minimum_allocation, maximum, self.settings.increment)
    }

    fn request_policy(&self, _: &Books, queue: QueueId) -> RequestPolicy {
        RequestPolicy { maximum_allocation: self.queues.max_container_allocation(queue), ..RequestPolicy::default() }
    }

    fn ask_ceiling(&self, books: &Books, queue: QueueId) -> Resource {
        let cluster = books.maximum_allocation();
        self.queues.max_container_allocation(queue).map_or(cluster, |own| own.componentwise_min(cluster))
    }

    fn check_ask(&self, books: &Books, queue: QueueId, request: Resource) -> Result<(), Refusal> {
        let maximum = self.queues[queue].maximum(books.cluster.total);
        let barred = request.0.iter().zip(maximum.0).any(|(&asked, most)| asked > 0 && most == 0);
        if barred { Err(Refusal::ZeroQueueMaximum { queue, request, maximum }) } else { Ok(()) }
    }

    /// No queue may ask for a label, and every queue gets labelled nodes all the same.
    fn may_use(&self, _: QueueId, partition: PartitionId) -> bool {
        partition == PartitionId::DEFAULT
    }

    fn place(&self, _: &Books, submission: &Submission) -> Result<Placement, Refusal> {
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
        self.enter(cx, app);
    }

    fn remove_attempt(&mut self, cx: &mut Context, app: AppId) {
        self.leave(cx, app);
    }

    fn remove_app(&mut self, _: &mut Context, _: AppId) {}

    fn demand_changed(&mut self, books: &Books, app: AppId, change: DemandChange) {
        self.queues.up_from(self.apps[app].queue, |queue| {
            queue.usage[change.withdrawn.0].pending -= change.withdrawn.1;
            queue.usage[change.added.0].pending += change.added.1;
        });
        if let Some(key) = change.opened {
            self.apps[app].note_opened(key, books.apps.attempt(app));
        }
        self.app_changed(books, app);
    }

    fn credit(&mut self, cx: &mut Context, container: &Container, partition: PartitionId) {
        let (id, size, leaf) = (container.info.id, container.info.size, container.owner.queue);
        self.preemptions.note_end(cx.books, container);
        self.queues.up_from(leaf, |queue| {
            queue.used -= size;
            queue.usage[partition].used -= size;
        });
        if let Some(app) = self.apps.current_mut(id.attempt) {
            app.used -= size;
            app.unmark(id, size);
            self.app_changed(cx.books, id.app());
        } else {
            self.changes.demand.insert(leaf);
            self.refile_queues(cx.books, leaf);
        }
    }

    fn reservation_dropped(&mut self, _: &mut Context, reservation: &Container, partition: PartitionId) {
        self.queues.up_from(reservation.owner.queue, |queue| queue.usage[partition].reserved -= reservation.info.size);
    }

    fn headroom(&mut self, books: &Books, app: AppId) -> Resource {
        self.headroom_of(books, app)
    }

    fn cluster_resized(&mut self, cx: &mut Context, id: NodeId) {
        if let Some(node) = cx.books.cluster.get(id) {
            self.racks.entry(node.rack).or_default().push(id);
            self.node_table.grow(cx.books.cluster.node_count as usize);
        } else {
            self.racks.values_mut().for_each(|nodes| nodes.retain(|&node| node != id));
            self.preemptions.earmarks.remove(&id);
        }
        self.recompute_steady_shares();
        self.rescale(cx.books);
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
                self.update(cx.books);
                let starved = self.find_starved(cx.books, cx.now);
                self.preempt_for(cx, starved);
            }
            Timer::Deadline => self.kill_due(cx),
            Timer::AllocationCheck => self.tidy_queues(cx),
            Timer::SortNodes | Timer::PreemptionMonitor => {}
        }
    }

    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        self.reload(cx, config.fair().ok_or(Refusal::SchedulerChanged)?.allocations.clone());
        Ok(())
    }

    fn restarted(&mut self, cx: &mut Context) {
        if let Some(config) = cx.books.config.fair() {
            self.settings = config.settings.clone();
        }
        self.restart_starvation_timers(cx.now);
        self.rescale(cx.books);
    }

    fn recover_app(&mut self, cx: &mut Context, _: AppId, path: &str) -> Result<QueueId, Refusal> {
        self.leaf_for(cx, &placement::from_root(path))
    }

    fn recover_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        self.resume_attempt(cx, app, stage);
    }

    fn recover_container(&mut self, books: &Books, container: &Container) {
        self.charge_recovered(books, container);
    }

    fn finish_recovery(&mut self, cx: &mut Context, _: &Recovery) {
        self.update(cx.books);
    }

    fn queues(&self) -> Vec<QueueId> {
        self.queues.subtree(QueueId::ROOT)
    }

    fn find_queue(&self, name: &str) -> Option<QueueId> {
        self.queues.find(name).map(|queue| queue.id)
    }

    fn queue(&self, books: &Books, queue: QueueId, partition: PartitionId) -> QueueView {
        self.view(books, queue, partition)
    }

    fn diagnose(&self, books: &Books, app: AppId, ask: Outstanding) -> Vec<Check> {
        self.checks(books, app, ask)
    }

    fn rival(&self, books: &Books, app: AppId, _: PartitionId) -> Option<Rival> {
        self.first_rival(books, app)
    }

    fn attention_needed(&self, books: &Books) -> Attention {
        self.least_attention(books)
    }

    fn absorb_heartbeat(&mut self, books: &mut Books, node: NodeId) -> bool {
        self.is_idle(books, node)
    }
}
