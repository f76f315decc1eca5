//! What the lifecycles need from a scheduler.

use crate::asks::DemandChange;
use crate::rm_state::{Context, RmState};
use crate::skipping::Skipping;
use crate::{
    AppId, Calculator, Check, Competitor, Config, Container, Millis, Name, Node, NodeId, Outstanding, PartitionId,
    QueueId, QueueView, Recovery, Refusal, Resource, Stage, Submission, Timer,
};

/// Where the placement rules send a submission.
pub(crate) struct Placement {
    pub path: Name,
    /// `None` if the queue has yet to be created.
    pub queue: Option<QueueId>,
    /// Whether a rule chose it, not the submission.
    pub by_rule: bool,
}

/// What a queue imposes on, and supplies to, the requests of its applications.
#[derive(Default)]
pub(crate) struct RequestPolicy {
    pub maximum_allocation: Option<Resource>,
    pub default_partition: Option<PartitionId>,
    pub default_priority: i32,
}

/// Hadoop's `YarnScheduler`. [`RmState`] is already up to date when a scheduler is told of a change.
pub(crate) trait Scheduler: Skipping {
    /// How requests are fitted to nodes.
    fn calculator(&self) -> Calculator;
    fn normalise(&self, rm: &RmState, size: Resource, maximum: Resource) -> Resource;
    fn request_policy(&self, rm: &RmState, queue: QueueId) -> RequestPolicy;
    /// The most that normalisation may round an ask up to.
    fn ask_ceiling(&self, rm: &RmState, _queue: QueueId) -> Resource {
        rm.maximum_allocation()
    }
    /// The scheduler's own objection to an ask that the ResourceManager has found valid.
    fn check_ask(&self, _rm: &RmState, _queue: QueueId, _size: Resource) -> Result<(), Refusal> {
        Ok(())
    }
    fn may_use(&self, queue: QueueId, partition: PartitionId) -> bool;

    fn place(&self, rm: &RmState, submission: &Submission) -> Result<Placement, Refusal>;
    fn add_app(&mut self, cx: &mut Context, submission: &Submission, placement: &Placement)
    -> Result<QueueId, Refusal>;
    fn add_attempt(&mut self, cx: &mut Context, app: AppId);
    /// Called when the attempt's containers, reservations and asks are gone, before the attempt itself is removed.
    fn remove_attempt(&mut self, cx: &mut Context, app: AppId);
    fn remove_app(&mut self, cx: &mut Context, app: AppId);

    fn demand_changed(&mut self, rm: &RmState, app: AppId, change: DemandChange);
    /// A running AM has replaced at least one total.
    fn asks_replaced(&mut self, _app: AppId) {}
    /// An AM has changed its blacklist, or its asks for nodes and racks.
    fn places_changed(&mut self, rm: &RmState, app: AppId);
    /// Gives an ended container back to its queue and user.
    fn container_released(&mut self, cx: &mut Context, container: &Container, partition: PartitionId);
    /// A reservation was dropped unfulfilled.
    fn reservation_dropped(&mut self, cx: &mut Context, reservation: &Container, partition: PartitionId);
    fn headroom(&mut self, rm: &RmState, app: AppId) -> Resource;

    /// Comes before [`cluster_resized`](Self::cluster_resized).
    fn node_removed(&mut self, _node: Node) {}
    /// The node has joined, left or been resized.
    fn cluster_resized(&mut self, cx: &mut Context, node: NodeId);
    /// Offers a node to the queues, after the completions in its heartbeat.
    fn schedule(&mut self, cx: &mut Context, node: NodeId);
    fn timers(&self, config: &Config) -> Vec<(Timer, Millis)>;
    fn next_deadline(&self) -> Option<Millis> {
        None
    }
    fn tick(&mut self, cx: &mut Context, timer: Timer);
    /// `config` is for this kind of scheduler. The caller adopts it unless it is refused.
    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal>;

    /// Follows the refresh of a restart.
    fn restarted(&mut self, _cx: &mut Context) {}

    /// Creates a leaf again that was created on demand, if that still gives it a share.
    fn recover_queue(&mut self, _cx: &mut Context, _path: &str) {}
    /// As [`add_app`](Self::add_app), for an application that was admitted long ago.
    fn recover_app(&mut self, cx: &mut Context, app: AppId, path: &str) -> Result<QueueId, Refusal>;
    fn recover_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage);
    /// Charges a container or a reservation to its queue and user.
    fn recover_container(&mut self, rm: &RmState, container: &Container);
    fn finish_recovery(&mut self, cx: &mut Context, recovery: &Recovery);

    fn queues(&self) -> Vec<QueueId>;
    /// How many there have been, removed ones included.
    fn queue_count(&self) -> usize;
    fn queue_path(&self, queue: QueueId) -> &Name;
    fn find_queue(&self, name: &str) -> Option<QueueId>;
    fn queue(&self, rm: &RmState, queue: QueueId, partition: PartitionId) -> QueueView;
    /// The rules that bear on this ask, in order of precedence.
    fn diagnose(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Vec<Check>;
    /// The first other application, in scheduling order, that a node of this partition could serve.
    fn competitor(&self, rm: &RmState, app: AppId, partition: PartitionId) -> Option<Competitor>;
}
