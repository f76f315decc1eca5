//! What travels between the ResourceManager, the AMs and the nodes in one step.

use yarnscope_core::{EndCause, Event, RequestKey};
use yarnscope_sim::WorldEvent;
use yarnscope_view::{Motion, MotionKind, Party};

use super::FrameBuilder;
use crate::StepContent;
use crate::step_event::{StepEvent, step_events};

const MAX_MOTIONS: usize = 24;

impl FrameBuilder<'_> {
    pub(super) fn motions(&self) -> Vec<Motion> {
        let StepContent::Step(step) = self.content else { return Vec::new() };
        step_events(step).filter_map(|step_event| self.motion(step_event)).take(MAX_MOTIONS).collect()
    }

    fn motion(&self, step_event: StepEvent) -> Option<Motion> {
        use MotionKind as K;
        use StepEvent as H;
        let describer = self.describer;
        let rm = Some(Party::ResourceManager);
        let (app, node) =
            (step_event.app().map(|app| Party::App(app.0)), step_event.node().map(|node| Party::Node(node.0)));
        let size = || step_event.container().map_or(String::new(), |container| describer.size(container.size));
        let by_rm = step_event.container().is_some_and(|container| container.is_am);
        let (kind, from, to, label) = match step_event {
            H::Submitted(id) => (K::Submit, app, rm, describer.app(id).into()),
            H::Rm(&Event::AskChanged { key, size, before, count, .. }) if key != RequestKey::AM && before != count => {
                (K::Ask, app, rm, describer.sizes(count, size))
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
        let container = step_event.container_id().map(|id| describer.container_id(id));
        Some(Motion { kind, from: from?, to: to?, app: step_event.app().map(|app| app.0), container, label })
    }
}
