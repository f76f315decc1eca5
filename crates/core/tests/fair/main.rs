//! The FairScheduler, driven through the ResourceManager's inputs.

mod assignment;
mod fixture;
mod limits;
mod placement;
mod preemption;
mod reload;
mod shares;
mod short_cuts;
