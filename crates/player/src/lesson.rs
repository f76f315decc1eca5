//! Judges a challenge, and plots an outcome against a control.

use yarnscope_explain::describe::Describer;
use yarnscope_formats::{self as formats, Claim, Expectation, LoadError, Loaded, Options, Subject, Value};
use yarnscope_sim::{Moment, Simulation};
use yarnscope_view::units::{clock, count, duration};
use yarnscope_view::{Failure, Millis, Plot, PlotMeasure, Positions, quote};

use crate::Run;

/// The steps of each run behind a plot.
const PLOT_STEPS: u64 = 20_000;

impl Run {
    /// The same scenario with other positions of its controls.
    pub(crate) fn moved(&self, controls: Positions) -> Result<(Loaded, Options), LoadError> {
        let name = self.loaded.readings.first().map_or("", |reading| &reading.file);
        let options = Options { controls, ..self.options.clone() };
        Ok((formats::load(&[formats::Source::new(name, self.loaded.text.as_str())], &options)?, options))
    }

    pub(crate) fn judge_challenge(&mut self) {
        let checks = self.loaded.checks.clone();
        for (index, (check, times)) in checks.iter().zip(self.occurrences(&checks)).enumerate() {
            let hint = self
                .judge(check, &times, &mut None)
                .err()
                .map(|failed| self.hint(check, &times, failed.into_message()));
            let judged = &mut self.loaded.lesson.checks[index];
            (judged.holds, judged.hint) = (hint.is_none(), hint);
        }
    }

    /// What `why` says of the application that a check is about, or else what happened.
    fn hint(&self, check: &Expectation, times: &[Millis], mismatch: String) -> (String, String) {
        let end = self.frontier().now();
        let time = check.at.or(times.last().copied()).unwrap_or(end).min(end);
        let sim = self.simulation_at(Moment::Time(time));
        let describer = Describer::new(&sim);
        let name = match &check.claim {
            Claim::State { subject: Subject::App(name), .. } => Some(name),
            Claim::Event { pattern, .. } | Claim::Violation { pattern, .. } if times.is_empty() => {
                pattern.fields.iter().find_map(|field| match field {
                    (key, Value::Text(name)) if key == "app" => Some(name),
                    _ => None,
                })
            }
            _ => None,
        };
        let app = name.and_then(|name| describer.find_app(name));
        // A wait does not explain why it has too many.
        if let (Some(app), Claim::State { fields, .. }) = (app, &check.claim)
            && let [(key, Value::Number(wanted))] = &fields[..]
            && let held = describer.app_json(app).containers
            && key == "containers"
            && f64::from(held) > *wanted
        {
            return (format!("It holds {}.", count(held.into(), "container")), format!("{time}ms"));
        }
        match (app.and_then(|app| Some((app, sim.wait(app)?))), times.len()) {
            (Some((app, wait)), _) => (describer.cause_of(app, &wait).0, format!("{time}ms;app={}", app.0)),
            (None, 0) => (mismatch, format!("{time}ms")),
            (None, 1) => (format!("It happens at {}.", clock(times[0])), format!("{}ms", times[0])),
            (None, seen) => (format!("It happens {}.", count(seen as i64, "time")), format!("{time}ms")),
        }
    }

    pub(crate) fn draw_plots(&mut self) -> Result<(), Failure> {
        let mut controls = self.loaded.lesson.controls.clone();
        for control in &mut controls {
            let Some(mut plot) = control.plot.take() else { continue };
            for position in 0..control.values.len() as u64 {
                let mut positions = self.options.controls.clone();
                control.move_to(position, &mut positions);
                plot.bars.push(bar(&plot, Simulation::new(self.moved(positions)?.0.scenario))?);
            }
            control.plot = Some(plot);
        }
        self.loaded.lesson.controls = controls;
        Ok(())
    }
}

fn bar(Plot { app: name, measure, .. }: &Plot, mut sim: Simulation) -> Result<(u64, String), Failure> {
    while sim.step().is_some() {
        if sim.steps() > PLOT_STEPS {
            return Err(Failure::new("This run is too long to plot. Give it an earlier `until`."));
        }
    }
    let describer = Describer::new(&sim);
    let unknown = || Failure::new(format!("The plot is about {}, but no application has that name.", quote(name)));
    let id = describer.find_app(name).ok_or_else(unknown)?;
    let (app, waited) = (describer.app_json(id), describer.waited(id));
    Ok(match measure {
        PlotMeasure::Waited if app.waiting.is_some() => {
            (waited, format!("{name} still waits after {}", duration(waited)))
        }
        PlotMeasure::Waited => (waited, format!("{name} waits {}", duration(waited))),
        PlotMeasure::Containers => {
            (app.containers.into(), format!("{name} ends up with {}", count(app.containers.into(), "container")))
        }
        PlotMeasure::Preempted => {
            (app.preempted.into(), format!("{name} loses {}", count(app.preempted.into(), "container")))
        }
    })
}
