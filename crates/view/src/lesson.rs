//! What a scenario offers its reader and asks of them: controls, a guess and a challenge.

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use crate::Millis;

/// The controls that the reader has moved, by id: each with the index of its value or, for a button, when it was pressed.
pub type Positions = Vec<(String, u64)>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub controls: Vec<Control>,
    pub guess: Option<Guess>,
    /// Empty without a challenge.
    pub goal: String,
    pub checks: Vec<Check>,
    /// The stories that it leads on to, each after the words of its link.
    pub next: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub id: String,
    pub label: String,
    pub kind: ControlKind,
    /// As the reader sees them.
    pub values: Vec<String>,
    /// The index of the value that the scenario has.
    pub start: u64,
    pub plot: Option<Plot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ControlKind {
    Slider,
    Switch,
    Choice,
    Button,
}

/// How an application fares at each of a control's values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub app: String,
    pub measure: PlotMeasure,
    /// Each height, with what it stands for.
    pub bars: Vec<(u64, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PlotMeasure {
    Waited,
    Containers,
    Preempted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    /// What comes later is hidden until the reader has guessed.
    pub time_ms: Millis,
    pub question: String,
    pub options: Vec<String>,
    pub answer: usize,
    pub because: String,
}

/// One condition of a challenge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub text: String,
    /// False until the run has ended.
    pub holds: bool,
    /// Why it does not hold, and the address at which that shows.
    pub hint: Option<(String, String)>,
}

impl Lesson {
    pub fn is_solved(&self) -> bool {
        !self.checks.is_empty() && self.checks.iter().all(|check| check.holds)
    }
}

impl Control {
    pub fn position(&self, positions: &Positions) -> u64 {
        positions.iter().find(|(id, _)| *id == self.id).map_or(self.start, |&(_, position)| position)
    }

    /// A control at its start is left out, so that the run is again the one that was written and recorded.
    pub fn move_to(&self, position: u64, positions: &mut Positions) {
        let is_button = self.kind == ControlKind::Button;
        positions.retain(|(id, _)| is_button || *id != self.id);
        positions.extend((is_button || position != self.start).then(|| (self.id.clone(), position)));
    }
}
