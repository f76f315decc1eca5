//! The faults that a search may inject.

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};
use yarnscope_core::{Config, ExitStatus, NodeId};
use yarnscope_sim::{Action, Role, Scenario, TimedEvent};

use crate::pick;
use crate::windows::Window;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    KillApp,
    LoseNode,
    LoseRack,
    PauseAm,
    FailContainer,
    DropCompletion,
    ShrinkQueue,
}

impl Fault {
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// Aims the fault at the window's application or node. `None` if the scenario gives it no target.
    pub(crate) fn event_in(
        self,
        window: &Window,
        scenario: &Scenario,
        shrunk: &[Arc<Config>],
        rng: &mut Rng,
    ) -> Option<TimedEvent> {
        let (app, node) = (window.container.id.app(), window.container.node);
        let action = match self {
            Self::KillApp => Action::KillApp(app),
            Self::LoseNode | Self::LoseRack => {
                let rack = scenario.nodes[node.index()].rack;
                let lost =
                    |id: &NodeId| *id == node || (self == Self::LoseRack && scenario.nodes[id.index()].rack == rack);
                let nodes: Vec<_> = (0..scenario.nodes.len()).map(NodeId::from_index).filter(lost).collect();
                // Nothing is learnt from a cluster without nodes.
                if nodes.len() == scenario.nodes.len() {
                    return None;
                }
                Action::LoseNodes { nodes, at_once: rng.u32(..4) > 0 }
            }
            // Up to twice the default wait between a preemption warning and the kill.
            Self::PauseAm => Action::PauseAm { app, duration: Some(1000 * rng.u64(2..=30)) },
            Self::FailContainer => {
                let role = if window.container.is_am { Role::Am } else { Role::AnyTask };
                Action::EndContainers { app, role, node: Some(node), count: 1, status: ExitStatus::Failed }
            }
            Self::DropCompletion => Action::DropCompletion { app: None, node: Some(node) },
            Self::ShrinkQueue => Action::Refresh(pick(rng, shrunk)?.clone()),
        };
        Some(TimedEvent { at: window.moment(rng), action })
    }
}
