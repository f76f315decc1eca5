//! Writing results and diagnostics.

use std::io::{self, Write};

use serde::Serialize;
use yarnscope_formats::{Diagnostic, Location, Source};

/// A longer source line, as in minified JSON, is not shown.
const MAX_SNIPPET: usize = 200;

/// Writes a line to standard error, if anybody still reads it.
pub fn tell(message: &str) {
    _ = line(&mut io::stderr(), message);
}

/// Users' names may hold anything, so nothing that a terminal would obey is let through.
pub fn line(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}").trim_end())
}

pub fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

pub fn report(diagnostic: &Diagnostic, sources: &[Source]) {
    tell(&format!("{diagnostic}{}", snippet(&diagnostic.location, sources).unwrap_or_default()));
}

/// The line that a message is about, to be put after the message.
pub fn snippet(location: &Location, sources: &[Source]) -> Option<String> {
    let source = sources.iter().find(|source| *source.name == *location.file)?;
    let text = str::from_utf8(&source.bytes).ok()?.lines().nth((location.line as usize).checked_sub(1)?)?;
    if text.len() > MAX_SNIPPET || text.contains('\0') {
        return None;
    }
    let mut snippet = format!("\n{:>5} | {}", location.line, text.trim_start_matches('\u{feff}').replace('\t', " "));
    if location.column > 0 {
        snippet += &format!("\n{:>5} | {:>column$}", "", "^", column = (location.column as usize).min(MAX_SNIPPET));
    }
    Some(snippet)
}

/// Pads each column to its widest cell.
pub fn table(out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    rows.iter().try_for_each(|row| {
        let padded =
            |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width - cell.chars().count() + 2));
        line(out, &row.iter().zip(&widths).map(padded).collect::<String>())
    })
}
