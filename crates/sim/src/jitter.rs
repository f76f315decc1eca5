//! What a seed does to timing.
//!
//! Each draw is a hash of the seed and of whom it concerns, so removing one node or application from a scenario leaves
//! the others' timing as it was.

use yarnscope_core::{ContainerId, Millis};

#[derive(Clone, Copy)]
pub(crate) enum Draw<'a> {
    NodePhase(&'a str),
    AmPhase(&'a str),
    Launch(&'a str, ContainerId),
    Exit(&'a str, ContainerId),
}

/// Less than `span`, and always zero in lock step.
pub(crate) fn jitter(seed: u64, draw: Draw, span: Millis) -> Millis {
    if seed == 0 {
        return 0;
    }
    let number = |id: ContainerId| u64::from(id.attempt.number) << 32 | u64::from(id.serial);
    let (kind, name, number) = match draw {
        Draw::NodePhase(node) => (1, node, 0),
        Draw::AmPhase(app) => (2, app, 0),
        Draw::Launch(app, container) => (3, app, number(container)),
        Draw::Exit(app, container) => (4, app, number(container)),
    };
    [kind, number].into_iter().chain(name.bytes().map(u64::from)).fold(mix(seed), |hash, word| mix(hash ^ word)) % span
}

/// One round of SplitMix64.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
