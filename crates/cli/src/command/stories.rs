//! `yarnscope stories`.

use std::io::Write;

use serde::Serialize;
use yarnscope_formats::Options;

use crate::Exit;
use crate::output::{json, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the list as JSON
    #[arg(long, conflicts_with = "show")]
    json: bool,
    /// Print one story's YAML, to start a scenario of your own from
    #[arg(long, value_name = "ID")]
    show: Option<String>,
}

#[derive(Serialize)]
struct Story {
    id: &'static str,
    title: String,
    variants: Vec<String>,
}

pub fn stories(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    if let Some(id) = arguments.show {
        return Ok(out.write_all(&yarnscope_player::story(&id)?.bytes)?);
    }
    let stories = yarnscope_stories::listed().map(|story| describe(story.id)).collect::<Result<Vec<_>, _>>()?;
    if arguments.json {
        return Ok(json(out, &stories)?);
    }
    let rows = stories.into_iter().map(|story| vec![story.id.into(), story.title, story.variants.join(", ")]);
    let heading = ["Story", "Title", "Variants"].map(String::from).to_vec();
    Ok(table(out, &[heading].into_iter().chain(rows).collect::<Vec<_>>())?)
}

fn describe(id: &'static str) -> Result<Story, Exit> {
    let loaded = yarnscope_import::load(&[yarnscope_player::story(id)?], &Options::default())
        .map_err(|error| Exit::bad_input(&error.to_string()))?;
    let variants = loaded.variants.into_iter().map(|variant| variant.name).collect();
    Ok(Story { id, title: loaded.title.unwrap_or_default(), variants })
}
