//! The line from which the preemption monitor takes its victims.

use yarnscope_core::{ContainerInfo, PreemptionRound};
use yarnscope_view::{BlockState, Fate, Victim};

use super::FrameBuilder;
use crate::step_event::preemption_round;

impl FrameBuilder<'_> {
    pub(super) fn round(&self) -> Option<&PreemptionRound> {
        self.content.step().and_then(preemption_round).or(self.standing_round)
    }

    pub(super) fn victims(&self) -> Vec<Victim> {
        let Some(round) = self.round().filter(|round| !round.victims.is_empty()) else { return Vec::new() };
        let victim =
            |container: &ContainerInfo, fate| Victim { block: self.block(container, BlockState::Running), fate };
        let mut line = Vec::new();
        for &id in &round.victims {
            let in_line = round.line.iter().map(|(container, _)| container).find(|container| container.id == id);
            line.extend(
                in_line.or_else(|| Some(&self.describer.booked(id)?.info)).map(|found| victim(found, Fate::Chosen)),
            );
        }
        for wanted in [false, true] {
            for (container, _) in
                round.line.iter().filter(|(own, protected)| *protected == wanted && !round.victims.contains(&own.id))
            {
                let fate = match wanted {
                    true if round.spared.iter().any(|&(id, _)| id == container.id) => Fate::Spared,
                    true => Fate::Protected,
                    false => Fate::NotNeeded,
                };
                line.push(victim(container, fate));
            }
        }
        line
    }
}
