//! Recovers the applications and containers of a running cluster, without applying limits to them.

use super::FairScheduler;
use super::apps::FairApp;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Container, ContainerState, Stage};

impl FairScheduler {
    pub(super) fn resume_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        if stage >= Stage::Activated {
            self.apps.insert(FairApp::new(cx.rm.apps.attempt(app)));
            self.make_runnable(cx, app);
        } else {
            self.admit_attempt(cx, app);
        }
    }

    pub(super) fn charge_recovered(&mut self, rm: &RmState, container: &Container) {
        let (info, partition) = (container.info, rm.cluster[container.info.node].partition);
        if container.state == ContainerState::Reserved {
            self.queues.up_from(container.owner.queue, |queue| queue.usage[partition].reserved += info.size);
        } else {
            self.charge(info.id.app(), partition, info.size, info.is_am);
            self.app_changed(rm, info.id.app());
        }
    }
}
