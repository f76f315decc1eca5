//! `yarnscope render`.

use std::io::Write;

use yarnscope_core::Millis;
use yarnscope_draw::report::Report;
use yarnscope_draw::svg::{self, Theme};
use yarnscope_view::{Failure, Frame, Granularity, Overview, Position, View};

use crate::Exit;
use crate::input::{OneRun, Opened, advance_past, open, position};
use crate::log;

/// A longer film is too heavy for a page, and too long to watch.
const MAX_FRAMES: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// Draw one still picture, at this time or note
    #[arg(long, value_name = "MOMENT", conflicts_with_all = ["from", "to"])]
    at: Option<String>,
    /// Start the film at this time or note
    #[arg(long, value_name = "MOMENT")]
    from: Option<String>,
    /// End the film at this time or note
    #[arg(long, value_name = "MOMENT")]
    to: Option<String>,
    /// In pixels
    #[arg(long, default_value_t = 960, value_parser = clap::value_parser!(u32).range(320..=4000))]
    width: u32,
    /// Use the dark theme
    #[arg(long)]
    dark: bool,
}

type Moments = [Option<Result<Position, Exit>>; 3];

pub fn render(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let theme = if arguments.dark { Theme::Dark } else { Theme::Light };
    let (options, view) = (svg::Options { width: arguments.width, theme }, View::default());
    let moments = [arguments.at, arguments.from, arguments.to];
    match arguments.input.open()? {
        Opened::Log(incident) => {
            let moments = moments.map(|moment| moment.map(|text| log::position(&incident, text)));
            draw(&incident.overview(), |at| incident.frame(&at, &view), moments, options, out)
        }
        Opened::Scenario(sources, run_options) => {
            let mut run = open(&sources, run_options)?;
            let moments = moments.map(|moment| moment.map(|text| position(&run, text)));
            let last = moments[0].as_ref().or(moments[2].as_ref());
            advance_past(&mut run, if let Some(&Ok(Position::Time(time))) = last { time } else { Millis::MAX });
            draw(&run.overview(), |at| run.frame(&at, &view), moments, options, out)
        }
    }
}

fn draw(
    overview: &Overview,
    mut frame: impl FnMut(Position) -> Result<Frame, Failure>,
    [at, from, to]: Moments,
    options: svg::Options,
    out: &mut dyn Write,
) -> Result<(), Exit> {
    let report = |frame| Report::new([(overview, frame)], None);
    if let Some(at) = at {
        return Ok(writeln!(out, "{}", svg::picture(&report(frame(at?)?), options))?);
    }
    let last = frame(to.unwrap_or(Ok(Position::End))?)?.step.number;
    let first = frame(from.unwrap_or(Ok(Position::Step(0)))?)?;
    let mut step = first.step.number;
    if step > last {
        return Err(Exit::bad_input("--from is after --to"));
    }
    let mut frames = vec![first];
    while step < last {
        if frames.len() == MAX_FRAMES {
            return Err(Exit::bad_input(&format!(
                "a film has at most {MAX_FRAMES} steps; narrow it with --from and --to"
            )));
        }
        let next = frame(Position::After { step, by: Granularity::Decision })?;
        step = next.step.number.min(last);
        frames.push(if next.step.number > last { frame(Position::Step(last))? } else { next });
    }
    Ok(writeln!(out, "{}", svg::animated(&frames.into_iter().map(report).collect::<Vec<_>>(), options))?)
}
