//! Internal to yarnscope: the viewer, which shows the frames of one scenario in a browser.
//!
//! It knows no simulator and no parser: its host gives it a [`Connection`] to a source of frames. What it does is
//! decided in [`state`], which needs no browser. [`Viewer`] carries out those decisions, and draws.

pub mod state;
pub mod widgets;

mod api;
mod body;
mod caption;
mod client;
mod compare;
mod connection;
mod controls;
mod extras;
mod inspector;
mod job;
mod large_cluster;
mod lesson;
mod messages;
mod moves;
mod render;
mod scene;
mod session;
mod size;
mod task;
mod timeline;
mod tooltip;
mod viewer;

pub use api::{Command, Connect, Handle, Theme, ViewerEvent, ViewerProps};
pub use client::Client;
pub use compare::side_names;
pub use connection::{Connection, OnPage};
pub use extras::Extras;
pub use large_cluster::{HeatCanvas, LargeCluster, long_name};
pub use scene::{Animation, SceneView};
use state::Intent;
pub use task::{Task, Tasks};
pub use viewer::Viewer;
use yarnscope_view::Panel;
