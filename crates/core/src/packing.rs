//! [`Pack`] for the types that do not derive it.

use yarnscope_pack::{Pack, Packer, Unpacker, pack_by_copy};

use crate::config::{Acl, FairQueueSettings, FairSettings, LabelCapacity, SchedulingPolicy, StarvationSettings};
use crate::{AppId, AttemptId, ContainerId, NodeId};

pack_by_copy!(Acl, FairQueueSettings, FairSettings, LabelCapacity, SchedulingPolicy, StarvationSettings);

impl Pack for NodeId {
    #[inline]
    fn pack(&self, to: &mut Packer) {
        to.node(self.0);
    }

    #[inline]
    fn unpack(from: &mut Unpacker) -> Self {
        Self(from.node())
    }
}

impl Pack for AttemptId {
    #[inline]
    fn pack(&self, to: &mut Packer) {
        (self.app, self.number).pack(to);
        to.predictor.note_attempt_of(self.app.0);
    }

    #[inline]
    fn unpack(from: &mut Unpacker) -> Self {
        let (app, number): (AppId, _) = Pack::unpack(from);
        from.predictor.note_attempt_of(app.0);
        Self { app, number }
    }
}

/// What follows a container's application is compared with that application's last container.
impl Pack for ContainerId {
    #[inline]
    fn pack(&self, to: &mut Packer) {
        self.app().pack(to);
        to.predictor.use_slots_of(self.app().0);
        (self.attempt.number, self.serial).pack(to);
    }

    #[inline]
    fn unpack(from: &mut Unpacker) -> Self {
        let app = AppId::unpack(from);
        from.predictor.use_slots_of(app.0);
        let (number, serial) = Pack::unpack(from);
        Self { attempt: AttemptId { app, number }, serial }
    }
}
