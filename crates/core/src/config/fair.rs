//! The FairScheduler's settings.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FairConfig {}
