//! Turns `legacy-queue-mode` off, and mixes the kinds of capacity.

use super::Draft;
use super::capacity::PREFIX;

pub(super) fn mix(draft: &mut Draft) {
    draft.set(&format!("{PREFIX}legacy-queue-mode.enabled"), false);
    // A parent that creates queues must keep the kind of its template.
    let is_capacity = |name: &&String| name.ends_with(".capacity") && !name.contains(".users.");
    for name in draft.conf.keys().filter(is_capacity).cloned().collect::<Vec<_>>() {
        let memory = draft.dice.pick(&["2048", "6000", "20000", "10%", "33.3%", "50%", "1w", "0.5w"]);
        let vcores = draft.dice.pick(&["1", "5", "25%", "50%", "1w", "2w"]);
        let vector = format!("[memory={memory},vcores={vcores}]");
        draft.vary(60, &name, &[&*vector, &*vector, "3w", "20", "[memory=4096,vcores=3]"]);
    }
}
