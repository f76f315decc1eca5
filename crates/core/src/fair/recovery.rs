//! Takes in applications and containers that were admitted and placed elsewhere.

use super::FairScheduler;
use super::apps::FairApp;
use crate::books::{Books, Context};
use crate::{AppId, Container, ContainerState, Stage};

impl FairScheduler {
    pub(super) fn resume_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        if stage >= Stage::Activated {
            self.apps.insert(FairApp::new(cx.books.apps.attempt(app)));
            self.make_runnable(cx, app);
        } else {
            self.enter(cx, app);
        }
    }

    pub(super) fn charge_recovered(&mut self, books: &Books, container: &Container) {
        let (info, partition) = (container.info, books.cluster[container.info.node].partition);
        if container.state == ContainerState::Reserved {
            self.queues.up_from(container.owner.queue, |queue| queue.usage[partition].reserved += info.size);
        } else {
            self.charge(info.id.app(), partition, info.size, info.is_am);
            self.app_changed(books, info.id.app());
        }
    }
}
