//! A cluster that is too large to draw node by node.

use yarnscope_core::Name;

use super::{Millis, ResourceKind};

data! {
    /// Every node at one moment.
    pub struct Heat {
        pub time_ms: Millis,
        pub resource: ResourceKind,
        pub vitals: Vitals,
        pub groups: Vec<Group>,
        /// What the lit cells have in common, such as "holding containers of J1". Without it, all are lit.
        pub highlight: Option<String>,
        /// The node that is shown in full.
        pub zoom: Option<u32>,
    }

    /// A rack, or the nodes of one label.
    pub struct Group {
        pub name: Name,
        pub cells: Vec<Cell>,
    }

    pub struct Cell {
        pub node: u32,
        pub name: Name,
        pub warmth: Warmth,
        pub lit: bool,
    }

    #[derive(Copy, Default)]
    pub struct Warmth {
        /// In per cent of the node. Only an empty node has 0, and only a full one 100.
        pub booked: u8,
        pub sign: Sign,
    }

    #[derive(Copy, Default)]
    pub struct Vitals {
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
    #[derive(Default)]
    pub struct Lens {
        pub grouping: Grouping,
        /// The node to show in full.
        pub node: Option<u32>,
        /// Lights this queue's nodes, and lists only its applications.
        pub queue: Option<u32>,
        /// The queues that are not as they started. A long tree starts folded, and a short one unfolded.
        pub toggled: Vec<u32>,
        pub listing: Listing,
    }
}

names! {
    /// What matters more about a node than how full it is.
    #[derive(Default)]
    pub enum Sign {
        #[default]
        None = "",
        Reserved = "reserved",
        Preempting = "preempting",
        Overcommitted = "overcommitted",
        Down = "down",
        Absent = "yet to join",
    }

    #[derive(Default)]
    pub enum Grouping {
        #[default]
        Rack = "rack",
        Label = "label",
    }

    /// Which applications are listed. A search looks among those that have ended too.
    #[derive(Default)]
    pub enum Listing {
        #[default]
        Live = "live",
        Waiting = "waiting",
        All = "all",
    }
}

impl Heat {
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.groups.iter().flat_map(|group| &group.cells)
    }

    pub fn find(&self, node: u32) -> Option<(&Group, &Cell)> {
        self.groups.iter().find_map(|group| Some((group, group.cells.iter().find(|cell| cell.node == node)?)))
    }
}
