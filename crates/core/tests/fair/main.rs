//! The FairScheduler, through the ResourceManager's one door.

mod assignment;
mod bench;
mod limits;
mod placement;
mod preemption;
mod reload;
mod shares;
mod short_cuts;
