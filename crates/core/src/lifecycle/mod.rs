//! The lifecycles of nodes, applications, attempts and containers, under either scheduler.

mod am;
mod apps;
mod containers;
mod nodes;
mod recovery;

use yarnscope_pack::Pack;

use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{AppId, AppState, AttemptId};

/// Work that Hadoop's dispatcher reaches only after the scheduler has finished with the input.
/// When one input ends several attempts, each stage runs for all of them before the next.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) enum FollowUp {
    CollectAm(AttemptId),
    /// `then` is the application's next state: `Accepted` for another attempt.
    RemoveAttempt {
        attempt: AttemptId,
        then: AppState,
    },
    AddAttempt(AttemptId),
    AskForAm(AttemptId),
    RemoveApp(AppId),
}

impl Context<'_> {
    pub fn follow_up(&mut self, scheduler: &mut dyn Scheduler) {
        while let Some(next) = self.rm.follow_ups.pop_front() {
            match next {
                FollowUp::CollectAm(attempt) => self.collect_am(scheduler, attempt),
                FollowUp::RemoveAttempt { attempt, then } => self.remove_attempt(scheduler, attempt, then),
                FollowUp::AddAttempt(attempt) => self.add_attempt(scheduler, attempt),
                FollowUp::AskForAm(attempt) => self.ask_for_am(scheduler, attempt.app),
                FollowUp::RemoveApp(app) => scheduler.remove_app(self, app),
            }
        }
    }
}
