//! `yarnscope record`.

use std::io::Write;
use std::path::PathBuf;

use yarnscope_formats::Options;
use yarnscope_player::Player;
use yarnscope_view::Recording;
use yarnscope_workbench::{Draft, share};

use crate::Exit;
use crate::files::read_all;
use crate::input::load;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario, or any files that `run` reads
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

pub fn record(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let run = load(&read_all(&arguments.files)?, Options::default())?;
    // The output is made to be published, so it holds what a link would.
    let scenario = share(&Draft::new(Recording::split(&run.loaded().text).0), false)?;
    Ok(out.write_all(Player::new(yarnscope_formats::load).record_scenario(scenario)?.to_text().as_bytes())?)
}
