//! Writing results and diagnostics.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use yarnscope_formats::{Diagnostic, Location, Source};

use crate::Exit;

/// A longer source line, as in minified JSON, is not shown.
const MAX_SNIPPET: usize = 200;

/// Writes a line to standard error, if anybody still reads it.
pub fn tell(message: &str) {
    _ = line(&mut io::stderr(), message);
}

/// As [`tell`], followed by the line of the source that the message is about.
pub fn tell_at(message: &str, location: &Location, sources: &[Source]) {
    tell(message);
    snippet(location, sources).iter().flat_map(|snippet| snippet.lines().skip(1)).for_each(tell);
}

/// What a terminal would obey, and what breaks a line or turns its direction.
fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, after an empty one if it starts with a line break. Users' names may hold anything, so nothing else
/// that a terminal would obey is let through.
pub fn line(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let (gap, text) = text.split_at(text.starts_with('\n').into());
    writeln!(out, "{gap}{}", text.trim_end().replace(is_command, "\u{fffd}"))
}

pub fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(Escaping(out), value)?;
    writeln!(out)
}

/// serde_json escapes only what JSON obliges it to. It writes whole characters.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte <= b'~') {
            return self.0.write(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if is_command(c) { write!(self.0, "\\u{:04x}", u32::from(c)) } else { write!(self.0, "{c}") }?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Only an error shows its line. A warning is often about a property that we do not know, whose value may be a password.
pub fn report(diagnostic: &Diagnostic, sources: &[Source]) {
    tell_at(&diagnostic.to_string(), &diagnostic.location, if diagnostic.severity.is_error() { sources } else { &[] });
}

/// Writes all the files or none, and overwrites nothing.
pub fn write_new(directory: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Exit> {
    let mut made = Vec::new();
    if let Err((path, error)) = place(directory, files, &mut made) {
        made.iter().for_each(|path| _ = fs::remove_file(path));
        return Err(Exit::bad_input(&match error.kind() {
            io::ErrorKind::AlreadyExists => format!("{} exists already; give another directory", path.display()),
            _ => format!("cannot write {}: {error}", path.display()),
        }));
    }
    files.iter().for_each(|(name, _)| tell(&format!("wrote {}", directory.join(name).display())));
    Ok(())
}

/// A file gets its name only once it is complete, so not even a killed process leaves half of one under that name.
fn place(directory: &Path, files: &[(String, Vec<u8>)], made: &mut Vec<PathBuf>) -> Result<(), (PathBuf, io::Error)> {
    fs::create_dir_all(directory).map_err(|error| (directory.to_owned(), error))?;
    let mut create = |path: &Path| File::create_new(path).inspect(|_| made.push(path.to_owned()));
    let draft = |index: usize| directory.join(format!(".yarnscope-{}-{index}.part", std::process::id()));
    for (index, (name, bytes)) in files.iter().enumerate() {
        let written = create(&draft(index)).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
        written.map_err(|error| (directory.join(name), error))?;
    }
    for (index, (name, _)) in files.iter().enumerate() {
        // Renaming would replace a file, so the name is claimed first.
        let path = directory.join(name);
        create(&path).map(drop).and_then(|()| fs::rename(draft(index), &path)).map_err(|error| (path, error))?;
    }
    Ok(())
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
