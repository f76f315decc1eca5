//! Folders that are dropped on the page.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DataTransfer, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};
use yarnscope_formats::Source;
use yarnscope_import::folder;
use yarnscope_view::{Failure, File};
use yew::prelude::*;

use crate::state::Message;
use crate::{files, log};

/// Opens what was dropped, if there is a folder among it. The entries can be had only while the event lasts.
pub fn open(transfer: &DataTransfer, send: &Callback<Message>) -> bool {
    let items = transfer.items();
    let entries: Vec<FileSystemEntry> =
        (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect();
    let has_folder = entries.iter().any(FileSystemEntry::is_directory);
    let send = send.clone();
    if has_folder {
        spawn_local(async move {
            let mut passed = Vec::new();
            send.emit(Message::Open(read(entries, &mut passed, &send).await));
            if !passed.is_empty() {
                send.emit(Message::PassedOver(format!("Files {}.", folder::passed_over(&passed))));
            }
        });
    }
    has_folder
}

async fn read(
    entries: Vec<FileSystemEntry>,
    passed: &mut Vec<String>,
    send: &Callback<Message>,
) -> Result<Vec<File>, Failure> {
    let (mut opened, mut loose) = (Vec::new(), Vec::new());
    for entry in entries {
        if entry.is_file() {
            loose.push(file(&entry).await?);
            continue;
        }
        let (children, mut sources) = (children(entry.unchecked_ref()).await?, Vec::new());
        for child in children.iter().filter(|child| child.is_file() && folder::may_matter(&child.name())) {
            match source(child).await {
                Ok(source) => sources.push(source),
                Err(failure) if folder::must_matter(&child.name()) => return Err(failure),
                Err(_) => {}
            }
        }
        let sources = folder::of_folder(sources);
        let takes_log = folder::leaves_room_for_log(&sources);
        let (logs, children): (Vec<_>, Vec<_>) =
            children.into_iter().partition(|child| takes_log && child.is_file() && folder::is_log_name(&child.name()));
        for log in &logs {
            loose.push(file(log).await?);
        }
        let others = children.iter().filter(|child| sources.iter().all(|source| source.name != child.name()));
        passed.extend(others.map(|child| child.name() + if child.is_directory() { "/" } else { "" }));
        opened.extend(sources);
    }
    let opened: Vec<File> =
        log::read(&loose, send).await?.into_iter().chain(opened.iter().map(files::decoded)).collect();
    match opened.is_empty() {
        true => Err(Failure::new("This folder holds no scenario, reply or configuration file, such as yarn-site.xml.")),
        false => Ok(opened),
    }
}

/// By name. A browser hands them out in batches, until one is empty.
async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, Failure> {
    let (reader, mut children) = (folder.create_reader(), Vec::<FileSystemEntry>::new());
    loop {
        let ask = |done: Function, fail: Function| _ = reader.read_entries_with_callback_and_callback(&done, &fail);
        let batch: Array = answer(folder, ask).await?.unchecked_into();
        if batch.length() == 0 {
            children.sort_by_key(FileSystemEntry::name);
            return Ok(children);
        }
        children.extend(batch.iter().map(JsCast::unchecked_into));
    }
}

async fn source(entry: &FileSystemEntry) -> Result<Source, Failure> {
    files::source(&file(entry).await?).await
}

async fn file(entry: &FileSystemEntry) -> Result<gloo::file::File, Failure> {
    let ask = |done: Function, fail: Function| {
        entry.unchecked_ref::<FileSystemFileEntry>().file_with_callback_and_callback(&done, &fail)
    };
    Ok(answer(entry, ask).await?.unchecked_into::<web_sys::File>().into())
}

async fn answer(entry: &FileSystemEntry, mut ask: impl FnMut(Function, Function)) -> Result<JsValue, Failure> {
    JsFuture::from(Promise::new(&mut ask)).await.map_err(|_| Failure::new(format!("{} cannot be read.", entry.name())))
}
