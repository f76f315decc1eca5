//! Internal to yarnscope: the input logs of the core's benchmark, the same natively and in wasm.

mod log;
#[cfg(target_family = "wasm")]
mod wasm;
mod workload;

pub use log::Log;
pub use workload::{Case, MULTI_NODE, Workload, scenario};
