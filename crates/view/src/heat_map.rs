//! A cluster that is too large to draw node by node.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Millis, ResourceKind};

/// Every node at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    pub time_ms: Millis,
    pub resource: ResourceKind,
    pub totals: ClusterTotals,
    pub groups: Vec<Group>,
    /// What the lit cells have in common, such as "holding containers of J1". Without it, all are lit.
    pub highlight: Option<String>,
    /// The node that is shown in full.
    pub zoom: Option<u32>,
}

/// A rack, or the nodes of one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: Arc<str>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub node: u32,
    pub name: Arc<str>,
    pub load: NodeLoad,
    pub lit: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeLoad {
    /// In per cent of the node. Only an empty node has 0, and only a full one 100.
    pub booked: u8,
    pub flag: NodeFlag,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterTotals {
    pub booked: i64,
    pub total: i64,
    pub containers: u32,
    /// Applications whose AM has registered.
    pub running: u32,
    /// Applications with an ask outstanding.
    pub waiting: u32,
    pub reserved_nodes: u32,
    /// Containers that are marked for preemption.
    pub marked: u32,
}

/// What part of a large run is looked at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub grouping: Grouping,
    /// The node to show in full.
    pub node: Option<u32>,
    /// Lights this queue's nodes, and lists only its applications.
    pub queue: Option<u32>,
    /// The queues that are not as they started. A long tree starts folded, and a short one unfolded.
    pub toggled: Vec<u32>,
    pub listing: Listing,
}

/// What matters more about a node than how full it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum NodeFlag {
    #[default]
    None,
    Reserved,
    Preempting,
    Overcommitted,
    Down,
    #[strum(serialize = "yet to join")]
    Absent,
    /// A log does not settle what it holds.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Grouping {
    #[default]
    Rack,
    Label,
}

/// Which applications are listed. A search looks among those that have ended too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Listing {
    #[default]
    Live,
    Waiting,
    All,
    /// Of the whole run, so the viewer takes them from its [`Overview`](crate::Overview).
    LongestWaits,
}

impl HeatMap {
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.groups.iter().flat_map(|group| &group.cells)
    }

    pub fn find(&self, node: u32) -> Option<(&Group, &Cell)> {
        self.groups.iter().find_map(|group| Some((group, group.cells.iter().find(|cell| cell.node == node)?)))
    }
}
