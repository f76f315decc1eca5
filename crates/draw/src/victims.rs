//! The line from which preemption takes: those chosen, the cut, the rest, and the AMs that were moved to the end.

use yarnscope_view::{BlockState, Fate, Victim};

use super::blocks::{self, owner};
use super::{Item, Layer, Rect, Scene, text};

pub(super) const HEIGHT: i32 = 44;
const GAP: i32 = 3;
/// What a count of those left out takes, with the space after its group.
const ELISION: i32 = 30;

pub(super) fn add(scene: &mut Scene, line: &[Victim], area: Rect) {
    let is_last = |victim: &Victim| matches!(victim.fate, Fate::Spared | Fate::Protected);
    let chosen = line.iter().take_while(|victim| victim.fate == Fate::Chosen).count();
    let (front, last) = line.split_at(line.iter().position(is_last).unwrap_or(line.len()));
    let (chosen, rest) = front.split_at(chosen);
    let width = |victim: &Victim| text::width(&blocks::names(&victim.block)[0], 12).min(110) + 18;
    let needs = |group: &[Victim]| group.iter().map(|victim| width(victim) + GAP).sum::<i32>();
    // The ends of the line matter most.
    let first_room = (needs(chosen) + ELISION).max(110).min(area.width * 2 / 5);
    let last_room = if last.is_empty() { 0 } else { (needs(last) + ELISION).max(110).min(area.width * 2 / 5) };
    let groups = [
        (chosen, area.x, first_room, "is-bad", ["Victims, in order", "Victims"]),
        (rest, area.x + first_room, area.width - first_room - last_room, "", ["Next in line, and not needed", "Next"]),
        (last, area.right() - last_room, last_room, "is-good", ["AMs, moved to the end", "AMs go last"]),
    ];
    for (group, left, room, colour, headings) in groups.into_iter().filter(|(group, ..)| !group.is_empty()) {
        let mut heading =
            Item::new(format!("line:{}", headings[1]), Rect::new(left, area.y, room, HEIGHT), Layer::Detail);
        heading = heading.text(0, 11, "small strong own", text::first_that_fits(&headings, 11, room - 8));
        let mut x = 0;
        for (index, victim) in group.iter().enumerate() {
            let rect = Rect::new(left + x, area.y + 17, width(victim), 24);
            if x + rect.width > room - if index + 1 < group.len() { ELISION } else { 8 } {
                heading = heading.text(x, 33, "small muted", format!("+{}", group.len() - index));
                break;
            }
            let state = if victim.fate == Fate::Chosen { BlockState::ToBePreempted } else { BlockState::Running };
            let chip =
                Item::new(format!("line:{}", victim.block.id), rect, Layer::Block).coloured(owner(victim.block.app));
            scene.add(blocks::labelled(blocks::shaped(chip, state), &victim.block, &[], false));
            x += rect.width + GAP;
        }
        if colour == "is-bad" {
            heading = heading.path("stroke", format!("M{} 0v{HEIGHT}", room - 6));
        }
        scene.add(heading.coloured(colour));
    }
}
