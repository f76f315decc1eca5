//! What travels between the ResourceManager, the AMs and the nodes in one step.

use yarnscope_core::{EndCause, Event, RequestKey};
use yarnscope_sim::WorldEvent;

use super::Scene;
use crate::happening::{Happening, happenings};
use crate::run::Told;
use crate::view::{Motion, MotionKind, Party};

const MAX_MOTIONS: usize = 24;

impl Scene<'_> {
    pub(super) fn motions(&self) -> Vec<Motion> {
        let Told::Step(step) = self.told else { return Vec::new() };
        happenings(step).filter_map(|happening| self.motion(happening)).take(MAX_MOTIONS).collect()
    }

    fn motion(&self, happening: Happening) -> Option<Motion> {
        use {Happening as H, MotionKind as K};
        let words = self.words;
        let rm = Some(Party::ResourceManager);
        let (app, node) =
            (happening.app().map(|app| Party::App(app.0)), happening.node().map(|node| Party::Node(node.0)));
        let size = || happening.container().map_or(String::new(), |container| words.size(container.size));
        let by_rm = happening.container().is_some_and(|container| container.is_am);
        let (kind, from, to, label) = match happening {
            H::Submitted(id) => (K::Submit, app, rm, words.app(id).into()),
            H::Rm(&Event::AskChanged { key, size, before, count, .. }) if key != RequestKey::AM && before != count => {
                (K::Ask, app, rm, words.sizes(count, size))
            }
            H::Rm(Event::Allocated { .. }) => (K::Allocate, rm, node, size()),
            H::Rm(Event::Reserved { .. }) => (K::Reserve, rm, node, size()),
            H::Rm(Event::Acquired { .. }) if !by_rm => (K::Grant, rm, app, size()),
            H::Rm(Event::DeadContainerDelivered { .. }) => (K::Grant, rm, app, "dead".into()),
            H::Rm(Event::Launched { .. }) => (K::Confirmation, node, rm, "running".into()),
            H::Rm(Event::NodeFreed { .. } | Event::Ended { cause: EndCause::Exited(_), .. }) => {
                (K::Confirmation, node, rm, "exited".into())
            }
            H::Rm(Event::Ended { cause: EndCause::ReleasedByAm, .. }) => (K::Release, app, rm, "release".into()),
            H::Warned(_) => (K::Warning, rm, app, "warning".into()),
            H::World(WorldEvent::KillDelivered { .. }) => (K::KillOrder, rm, node, "kill".into()),
            H::World(WorldEvent::TokenRevoked { .. }) => (K::KillOrder, rm, node, "revoke".into()),
            H::World(
                WorldEvent::Launched { .. } | WorldEvent::LaunchQueued { .. } | WorldEvent::LaunchFailed { .. },
            ) => (K::Launch, if by_rm { rm } else { app }, node, "launch".into()),
            _ => return None,
        };
        let container = happening.container_id().map(|id| words.container_id(id));
        Some(Motion { kind, from: from?, to: to?, app: happening.app().map(|app| app.0), container, label })
    }
}
