//! The preemption monitor, driven through the ResourceManager's inputs.

mod cluster;
mod incidents;
mod rounds;
mod selectors;
