//! Reads the files and folders that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use yarnscope_formats::{Source, limits};
use yarnscope_import::log::is_log;
use yarnscope_import::{decode, folder};
use yarnscope_log::{Facts, HEAD_BYTES, Reader, WHAT_IS_PLAYED, is_stored};

use crate::Exit;
use crate::log::{Log, stream};
use crate::output::tell;

/// For a command that takes no log.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>, Exit> {
    only_one_stdin(paths)?;
    let mut sources = Vec::new();
    for path in paths {
        if path.is_dir() {
            sources.extend(read_folder(path, false)?.0)
        } else {
            sources.push(source(path, open(path)?)?)
        }
    }
    Ok(sources)
}

/// The files of a ResourceManager's log, as one, and all the others.
pub fn read_with_log(paths: &[PathBuf]) -> Result<(Option<Log>, Vec<Source>), Exit> {
    only_one_stdin(paths)?;
    let (mut reader, mut sources, mut logs) = (Reader::default(), Vec::new(), Vec::new());
    for path in paths {
        let (settings, files) = if path.is_dir() { read_folder(path, true)? } else { (Vec::new(), vec![path.clone()]) };
        sources.extend(settings);
        for path in files {
            let (mut file, mut head) = (open(&path)?, Vec::new());
            // Standard input cannot be read again, should it turn out to be another program's log.
            let length = if is_stdin(&path) { limits::FILE_BYTES + 1 } else { HEAD_BYTES };
            file.by_ref().take(length as u64).read_to_end(&mut head).map_err(|error| unreadable(&path, &error))?;
            if is_log(&head) {
                stream(&mut reader, &name(&path), &head, file, path.metadata().map_or(0, |file| file.len()))?;
                logs.push((path, head));
            } else {
                sources.push(source(&path, head.chain(file))?);
            }
        }
    }
    if let Some(facts) = reader.finish() {
        let names: Vec<_> = logs.iter().map(|(path, _)| name(path)).collect();
        return Ok((Some(Log { name: yarnscope_incident::title_of(&names), facts }), sources));
    }
    // Another program's log may quote a diagnostic.
    for (path, head) in logs {
        let source = if is_stdin(&path) { Source::new(name(&path), head) } else { source(&path, open(&path)?)? };
        if source.bytes.len() > limits::FILE_BYTES || decode(&source.bytes).contains('\0') {
            return Err(Exit::bad_input(&format!(
                "{} says nothing of applications or nodes. {WHAT_IS_PLAYED}.",
                source.name
            )));
        }
        sources.push(source);
    }
    let stored = sources.extract_if(.., |source| is_stored(&source.bytes)).next();
    let log = stored.map(|source| match Facts::from_text(&decode(&source.bytes)) {
        Ok(facts) => Ok(Log { name: source.name, facts }),
        Err(cause) => Err(Exit::bad_input(&format!("{}: {cause}", source.name))),
    });
    Ok((log.transpose()?, sources))
}

fn only_one_stdin(paths: &[PathBuf]) -> Result<(), Exit> {
    match paths.iter().filter(|path| is_stdin(path)).count() {
        ..=1 => Ok(()),
        _ => Err(Exit::bad_input("standard input (-) can be read only once")),
    }
}

/// The folder's files that bear on scheduling, and the paths of its log. The rest are listed in a note.
fn read_folder(directory: &Path, takes_log: bool) -> Result<(Vec<Source>, Vec<PathBuf>), Exit> {
    let entries = directory.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| unreadable(directory, &error))?;
    paths.sort();
    let base = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut files = Vec::new();
    for path in paths.iter().filter(|path| path.is_file() && folder::may_matter(&base(path))) {
        match File::open(path).and_then(bytes) {
            Ok(bytes) => files.push(Source::new(name(path), bytes)),
            // Such as ssl-server.xml, which only the daemons may read.
            Err(_) if !folder::must_matter(&base(path)) => {}
            Err(error) => return Err(unreadable(path, &error)),
        }
    }
    let files = folder::of_folder(files);
    let takes_log = takes_log && folder::leaves_room_for_log(&files);
    let logs: Vec<_> =
        paths.extract_if(.., |path| takes_log && path.is_file() && folder::is_log_name(&base(path))).collect();
    let passed = paths.iter().filter(|path| files.iter().all(|file| file.name != name(path)));
    let passed: Vec<String> = passed.map(|path| base(path) + if path.is_dir() { "/" } else { "" }).collect();
    if !passed.is_empty() {
        tell(&format!("{}: note: {}", directory.display(), folder::passed_over(&passed)));
    }
    if files.is_empty() && logs.is_empty() {
        let wanted = "no scenario, reply or configuration file, such as yarn-site.xml";
        return Err(Exit::bad_input(&format!("the folder {} holds {wanted}", directory.display())));
    }
    Ok((files, logs))
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() }
}

fn unreadable(path: &Path, error: &io::Error) -> Exit {
    Exit::bad_input(&format!("cannot read {}: {error}", name(path)))
}

fn open(path: &Path) -> Result<Box<dyn Read>, Exit> {
    Ok(if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| unreadable(path, &error))?)
    })
}

fn source(path: &Path, file: impl Read) -> Result<Source, Exit> {
    Ok(Source::new(name(path), bytes(file).map_err(|error| unreadable(path, &error))?))
}

fn bytes(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte over the limit is enough to have the input refused, even if it never ends.
    file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
