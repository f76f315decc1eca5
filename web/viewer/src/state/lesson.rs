//! The reader's controls and guess.

use yarnscope_view::{ControlKind, Panel};

use super::{Intent, State};
use crate::Command;

impl State {
    /// Whether a guess, if the scenario has one, is still to be made.
    pub fn hides_future(&self) -> bool {
        self.guessed.is_none() && self.controls.is_empty() && self.props.figure.panels.shows(Panel::Lesson)
    }

    /// The control shows its new value at once, and a drag makes only the runs that there is time for.
    pub(super) fn move_control(&mut self, id: &str, position: u64) {
        let Some(session) = &self.session else { return };
        for control in session.sides[0].overview.lesson.controls.iter().filter(|control| control.id == id) {
            // The instant on screen stays as it was.
            let position = if control.kind == ControlKind::Button { session.time() + 100 } else { position };
            control.move_to(position, &mut self.controls);
            if control.kind == ControlKind::Button {
                self.waiting.push_back(Intent::Command(Command::Play));
            }
        }
        self.rerun_soon();
    }

    pub(super) fn guess(&mut self, option: usize) {
        if self.guessed.is_none() {
            self.guessed = Some(option);
            self.waiting.push_back(Intent::Command(Command::Play));
            self.rerun_soon();
        }
    }

    pub(super) fn rerun_soon(&mut self) {
        self.waiting.retain(|waiting| !matches!(waiting, Intent::Rerun));
        self.waiting.push_front(Intent::Rerun);
    }
}
