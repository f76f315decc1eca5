//! The lifecycles of nodes, applications, attempts and containers, under either scheduler.

mod am;
mod apps;
mod containers;
mod decommissioning;
mod nodes;
mod recovery;

use yarnscope_pack::Pack;

use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{AppId, AppState, AttemptId, NodeId, Resource, UnreserveCause};

/// Work that Hadoop's dispatcher reaches only after the scheduler has finished with the input.
/// When one input ends several attempts, each stage runs for all of them before the next.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) enum FollowUp {
    CollectAm(AttemptId),
    /// A decommissioning node's capacity becomes this.
    Resize(NodeId, Resource),
    /// A resized node registers its labels anew, for which the CapacityScheduler drops its reservation.
    Relabel(NodeId),
    /// `then` is the application's next state: `Accepted` for another attempt.
    RemoveAttempt {
        attempt: AttemptId,
        then: AppState,
    },
    AddAttempt(AttemptId),
    AskForAm(AttemptId),
    RemoveApp(AppId),
}

impl FollowUp {
    /// Ranks by how many of Hadoop's events lie between the input and this work.
    fn distance(self) -> u8 {
        match self {
            Self::CollectAm(_) => 0,
            Self::Resize(..) | Self::RemoveAttempt { then: AppState::Finished, .. } => 1,
            Self::Relabel(_) => 2,
            _ => 3,
        }
    }
}

impl Context<'_> {
    fn defer(&mut self, work: FollowUp) {
        let at = self.rm.follow_ups.partition_point(|other| other.distance() <= work.distance());
        self.rm.follow_ups.insert(at, work);
    }

    pub fn follow_up(&mut self, scheduler: &mut dyn Scheduler) {
        while let Some(next) = self.rm.follow_ups.pop_front() {
            match next {
                FollowUp::CollectAm(attempt) => self.collect_am(scheduler, attempt),
                FollowUp::Resize(node, capacity) => self.resize_node(scheduler, node, capacity),
                FollowUp::Relabel(node) => {
                    self.drop_reservation(scheduler, node, UnreserveCause::NodeResized);
                    scheduler.cluster_resized(self, node);
                }
                FollowUp::RemoveAttempt { attempt, then } => self.remove_attempt(scheduler, attempt, then),
                FollowUp::AddAttempt(attempt) => self.add_attempt(scheduler, attempt),
                FollowUp::AskForAm(attempt) => self.ask_for_am(scheduler, attempt.app),
                FollowUp::RemoveApp(app) => scheduler.remove_app(self, app),
            }
        }
    }
}
