//! The JavaScript API. Its names and shapes are public: add to them, but never rename or remove.

mod types;

use std::ops::ControlFlow;

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use yarnscope_player::{Player, Run};
use yarnscope_view::units::parse_time;
use yarnscope_view::{Failure, Granularity, Position, Progress, Subject, View};

use crate::types::{Problem, Scalar, Source, Step, Why};

/// The messages to simulate between two looks at whether that is far enough.
const WORK: u64 = 1000;

type Thrown<T> = Result<T, Exception>;

/// An `Error` with a list of `problems`.
pub struct Exception(Failure);

impl From<Failure> for Exception {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl From<Exception> for JsValue {
    fn from(Exception(failure): Exception) -> Self {
        let error = js_sys::Error::new(&failure.to_string());
        let problems: Vec<_> = failure.problems.into_iter().map(Problem::from).collect();
        _ = js_sys::Reflect::set(&error, &"problems".into(), &to_js(&problems).unwrap_or_default());
        error.into()
    }
}

/// A run, and a place in it.
#[wasm_bindgen]
pub struct Simulation {
    run: Run,
    at: Position,
}

#[wasm_bindgen]
pub fn load(#[wasm_bindgen(unchecked_param_type = "Source")] source: JsValue) -> Thrown<Simulation> {
    Ok(Simulation { run: Source::read(source)?.load()?, at: Position::Step(0) })
}

/// For the build, and no part of the API: each file of the stories' recordings, as its name and its text.
#[wasm_bindgen(js_name = recordStories, unchecked_return_type = "[string, string][]")]
pub fn record_stories() -> Thrown<JsValue> {
    let recordings = Player::new(yarnscope_import::load).record_stories()?;
    to_js(&recordings.into_iter().map(|(name, recording)| (name, recording.to_text())).collect::<Vec<_>>())
}

/// Likewise: each story's id and text.
#[wasm_bindgen(unchecked_return_type = "[string, string][]")]
pub fn stories() -> Thrown<JsValue> {
    to_js(&yarnscope_stories::listed().map(|story| (story.id, story.yaml)).collect::<Vec<_>>())
}

#[wasm_bindgen]
impl Simulation {
    /// Goes one step forward. Gives `undefined` at the end.
    #[wasm_bindgen(unchecked_return_type = "Step | undefined")]
    pub fn step(&mut self) -> Thrown<JsValue> {
        let step = self.number()?;
        self.go_from(step, Position::After { step, by: Granularity::Message })
    }

    /// Goes one step back. Gives `undefined` at the start.
    #[wasm_bindgen(unchecked_return_type = "Step | undefined")]
    pub fn back(&mut self) -> Thrown<JsValue> {
        let step = self.number()?;
        self.go_from(step, Position::Before { step, by: Granularity::Message })
    }

    /// Goes to a time, such as `"18s"` or a number of seconds, or to a note's id.
    #[wasm_bindgen(unchecked_return_type = "Step")]
    pub fn seek(&mut self, #[wasm_bindgen(unchecked_param_type = "string | number")] at: JsValue) -> Thrown<JsValue> {
        let at = serde_wasm_bindgen::from_value(at).map(Scalar::into_text);
        let at = at.map_err(|_| Failure::new("`seek` takes a time or a note's id."))?;
        let position = match parse_time(&at) {
            Ok(time) => {
                self.simulate_until(|progress| progress.time_ms > time);
                Position::Time(time)
            }
            Err(_) => {
                self.run.finish();
                Position::Note(at)
            }
        };
        let step = self.run.frame(&position, &View::default())?.step;
        self.at = position;
        to_js(&Step::from(step))
    }

    /// Goes to the end, and gives the final state.
    #[wasm_bindgen(unchecked_return_type = "State")]
    pub fn run(&mut self) -> Thrown<JsValue> {
        self.run.finish();
        self.at = Position::End;
        self.state()
    }

    /// The current state, as `yarnscope run --json` prints it.
    #[wasm_bindgen(unchecked_return_type = "State")]
    pub fn state(&mut self) -> Thrown<JsValue> {
        to_js(&self.run.state(&self.at)?)
    }

    /// The events up to the end of the current instant, as `yarnscope run --events` prints them.
    #[wasm_bindgen(unchecked_return_type = "Event[]")]
    pub fn events(&mut self) -> Thrown<JsValue> {
        let now = self.run.frame(&self.at, &View::default())?.time_ms;
        self.simulate_until(|progress| progress.time_ms > now);
        let mut events = Vec::new();
        self.run.each_event(0, now, &mut |event| {
            events.push(event);
            ControlFlow::Continue(())
        });
        to_js(&events)
    }

    /// What can be said now of the application, container, node or queue of this name.
    #[wasm_bindgen(unchecked_return_type = "Why")]
    pub fn why(&mut self, #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue) -> Thrown<JsValue> {
        let name = name.as_string().ok_or_else(|| Failure::new("`why` takes a name."))?;
        // An answer tells how a wait ends, and must not depend on how far earlier calls went.
        self.run.finish();
        to_js(&Why::from(self.run.ask(&self.at, &Subject::Named(name))?))
    }

    /// The warnings about the input.
    #[wasm_bindgen(unchecked_return_type = "Problem[]")]
    pub fn problems(&self) -> Thrown<JsValue> {
        to_js(&self.run.overview().problems.into_iter().map(Problem::from).collect::<Vec<_>>())
    }
}

impl Simulation {
    fn number(&mut self) -> Thrown<u64> {
        match self.at {
            Position::Step(number) => Ok(number),
            _ => Ok(self.run.frame(&self.at, &View::default())?.step.number),
        }
    }

    fn go_from(&mut self, number: u64, position: Position) -> Thrown<JsValue> {
        self.simulate_until(|progress| progress.steps > number + 1);
        let step = self.run.frame(&position, &View::default())?.step;
        if step.number == number {
            return Ok(JsValue::UNDEFINED);
        }
        self.at = Position::Step(step.number);
        to_js(&Step::from(step))
    }

    fn simulate_until(&mut self, enough: impl Fn(Progress) -> bool) {
        let mut progress = self.run.progress();
        while progress.stopped.is_none() && !enough(progress) {
            progress = self.run.advance(WORK);
        }
    }
}

/// With plain objects and `null`, so that it equals the parsed JSON of the command line.
fn to_js(value: &impl Serialize) -> Thrown<JsValue> {
    Ok(value.serialize(&Serializer::json_compatible()).map_err(|error| Failure::new(error.to_string()))?)
}
