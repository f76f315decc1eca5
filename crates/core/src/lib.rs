//! Internal to yarnscope: the ResourceManager as a pure state machine.
//!
//! [`ResourceManager::handle`] takes the time and one [`Input`], and gives a [`Reply`] and [`Event`]s. There is no
//! clock, I/O, randomness or English text here, so the same inputs can be replayed into real Hadoop and must give the
//! same decisions.
//!
//! To follow a container, read `rm.rs` (inputs), `lifecycle/` (what both schedulers share), and then `capacity/` or
//! `fair/`, whose `mod.rs` give the way through.

pub mod behaviour;
pub mod config;

mod app;
mod asks;
mod audit;
mod calculator;
mod capacity;
mod cluster;
mod container;
mod container_map;
mod event;
mod fair;
mod ids;
mod java_order;
mod lifecycle;
mod node;
mod node_fit;
mod packing;
mod per_partition;
mod protocol;
mod queue;
mod recovery;
mod resource;
mod rm;
mod rm_state;
mod rule;
mod scheduler;
mod serial_map;
mod skipping;

pub use app::*;
pub use audit::{Account, Imbalance};
pub use behaviour::{Behaviour, Release};
pub use calculator::Calculator;
pub use config::Config;
pub use container::*;
pub use container_map::{ContainerMap, ContainerRecord};
pub use event::*;
pub use fair::FairRule;
pub use ids::*;
pub use node::*;
pub use protocol::*;
pub use queue::*;
pub use recovery::*;
pub use resource::Resource;
pub use rm::ResourceManager;
pub use rule::*;
pub use serial_map::SerialMap;
pub use skipping::{HeartbeatNeed, HeartbeatSkipper};
