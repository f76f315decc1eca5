//! A ResourceManager's log among the reader's files: reading it down to its facts, and saying what stands out.

use gloo::file::futures::read_as_bytes;
use yarnscope_import::log::is_log;
use yarnscope_incident::title_of;
use yarnscope_log::{HEAD_BYTES, Reader, WHAT_IS_PLAYED, is_stored};
use yarnscope_view::{Failure, File, Note, Overview};
use yarnscope_viewer::{Command, Handle};
use yew::prelude::*;

use crate::files::{self, MOST_BYTES};
use crate::state::Message;

/// Short enough for the page to stay alive between two, even if they unpack to twenty times as much.
const SLICE_BYTES: u64 = 1 << 20;
const SAMPLE: &[u8] = include_bytes!("../../../tests/hadoop/logs/sample.log.gz");
const SAMPLE_SETTINGS: [(&str, &str); 2] = [
    ("capacity-scheduler.xml", include_str!("../../../tests/hadoop/logs/sample.xml")),
    ("yarn-site.xml", include_str!("../../../tests/hadoop/logs/sample-site.xml")),
];

pub fn is_among(files: &[File]) -> bool {
    files.iter().any(|file| is_stored(file.text.as_bytes()))
}

/// The files, with the facts of a log in place of all its own.
pub async fn read(list: &[gloo::file::File], send: &Callback<Message>) -> Result<Vec<File>, Failure> {
    let (mut reader, mut opened, mut logs) = (Reader::default(), Vec::new(), Vec::new());
    let (total, mut done) = (list.iter().map(|file| file.size()).sum::<u64>(), 0);
    for file in list {
        let slice = async |start: u64, length: u64| {
            let bytes = read_as_bytes(&file.slice(start, file.size().min(start + length))).await;
            bytes.map_err(|cause| Failure::new(format!("{} cannot be read: {cause}", file.name())))
        };
        let head = slice(0, HEAD_BYTES as u64).await?;
        if is_log(&head) {
            let mut stream = reader.open(&file.name(), &head);
            for start in (0..file.size()).step_by(SLICE_BYTES as usize) {
                send.emit(Message::Reading((100 * (done + start) / total) as u8));
                if !stream
                    .push(&slice(start, SLICE_BYTES).await?)
                    .map_err(|cause| Failure::new(format!("{}: {cause}.", file.name())))?
                {
                    break;
                }
            }
            stream.close();
            logs.push(file);
        } else {
            opened.push(files::decoded(&files::source(file).await?));
        }
        done += file.size();
    }
    if let Some(facts) = reader.finish() {
        let names: Vec<_> = logs.iter().map(|file| file.name()).collect();
        return Ok([File { name: title_of(&names), text: facts.to_text() }].into_iter().chain(opened).collect());
    }
    // Another program's log may quote a diagnostic.
    for file in logs {
        let unusable =
            || Failure::new(format!("{} says nothing of applications or nodes. {WHAT_IS_PLAYED}.", file.name()));
        let source = if file.size() > MOST_BYTES { Err(unusable()) } else { files::source(file).await }?;
        opened.push(Some(files::decoded(&source)).filter(|file| !file.text.contains('\0')).ok_or_else(unusable)?);
    }
    Ok(opened)
}

/// `None` unless it is a ResourceManager's log.
pub fn facts_of(name: &str, bytes: &[u8]) -> Option<File> {
    let mut reader = Reader::default();
    let mut stream = is_log(bytes).then(|| reader.open(name, bytes))?;
    stream.push(bytes).ok()?;
    stream.close();
    Some(File { name: name.into(), text: reader.finish()?.to_text() })
}

pub fn sample() -> Vec<File> {
    let settings = SAMPLE_SETTINGS.map(|(name, text)| File { name: name.into(), text: text.into() });
    facts_of("resourcemanager.log", SAMPLE).into_iter().chain(settings).collect()
}

pub fn progress(per_cent: u8) -> Html {
    html! { <label class="reading">{"Reading the log"}<progress max="100" value={per_cent.to_string()} />{format!("{per_cent}%")}</label> }
}

/// What stands out, each with the way to it, and how much of the log was understood.
pub fn findings(overview: &Overview, handle: &Handle) -> Html {
    let finding = |note: &Note| {
        let (handle, id) = (handle.clone(), note.id.clone());
        let onclick = move |_| handle.send(Command::Seek(id.clone()));
        html! { <li><button type="button" class="link" {onclick}>{"Show"}</button>{&note.text}</li> }
    };
    let heading = match overview.notes.len() {
        0 => "Nothing stands out".to_owned(),
        1 => "1 thing stands out".to_owned(),
        count => format!("{count} things stand out"),
    };
    let first = overview.notes.first().map(|note| &note.text).or(overview.readings.first());
    html! {
        <details class="remarks findings">
            <summary><b>{heading}</b><span class="sum">{first.cloned()}</span></summary>
            <ul class="moments">{for overview.notes.iter().map(finding)}</ul>
            <ul class="assumptions">{for overview.readings.iter().map(|line| html! { <li>{line}</li> })}</ul>
        </details>
    }
}
