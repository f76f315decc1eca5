//! `ProportionalCapacityPreemptionPolicy`.
//!
//! Reads `tree` (shares, `leaf.active` after `reorder_apps`, `user_limit`), and acts through
//! `Context::{mark_for_preemption, end_container, drop_reservation, take_reservation,
//! put_reservation}` and `set_killable`.

use super::CapacityScheduler;
use crate::books::Context;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Monitor {}

impl CapacityScheduler {
    pub(super) fn run_monitor(&mut self, _cx: &mut Context) {}
}
