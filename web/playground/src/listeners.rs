//! What the page hears from the window as a whole: its address, drops, pastes, and keys that nothing has claimed.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, Element};
use yarnscope_viewer::{Command, Handle};
use yew::prelude::*;

use crate::page::Input;
use crate::state::{Act, Message};
use crate::{files, folder};

const FIELDS: &str = "input, textarea, .cm-editor *";

pub fn listen(send: &Callback<Input>, handle: &Handle) -> Vec<EventListener> {
    let on = |name: &'static str, react: fn(&Event, &Callback<Input>, &Handle)| {
        let (send, handle) = (send.clone(), handle.clone());
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), name, options, move |event| react(event, &send, &handle))
    };
    vec![
        on("hashchange", |_, send, _| send.emit(Input::AddressChanged)),
        on("dragleave", |_, send, _| send.emit(Input::Dragging(false))),
        on("dragover", |event, send, _| {
            if dragged_files(event).is_some() {
                event.prevent_default();
                send.emit(Input::Dragging(true));
            }
        }),
        on("drop", |event, send, _| {
            if let Some(transfer) = dragged_files(event) {
                send.emit(Input::Dragging(false));
                // A dialog's own field takes the files that are dropped on it.
                if folder::open(&transfer, &send.reform(Input::State)) {
                    event.prevent_default();
                } else if !is_aimed_at(event, "input[type=file]") {
                    event.prevent_default();
                    files::open(
                        transfer.files(),
                        send.reform(|files| Message::Open(files).into()),
                        send.reform(Input::State),
                    );
                }
            }
        }),
        on("paste", |event, send, _| paste(event, &send.reform(Input::State))),
        on("keydown", press),
        on("keydown", |event, send, _| undo(event, &send.reform(Input::State))),
    ]
}

fn dragged_files(event: &Event) -> Option<DataTransfer> {
    event.dyn_ref::<DragEvent>()?.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
}

fn is_aimed_at(event: &Event, selector: &str) -> bool {
    event.target_dyn_into::<Element>().is_some_and(|target| target.matches(selector) == Ok(true))
}

fn paste(event: &Event, send: &Callback<Message>) {
    let transfer = event.dyn_ref::<ClipboardEvent>().and_then(ClipboardEvent::clipboard_data);
    let Some(transfer) = transfer.filter(|_| !is_aimed_at(event, FIELDS)) else { return };
    match transfer.get_data("text/plain") {
        _ if transfer.files().is_some_and(|files| files.length() > 0) => {
            files::open(transfer.files(), send.reform(Message::Open), send.clone())
        }
        Ok(text) if !text.trim().is_empty() => send.emit(Message::Open(Ok(vec![files::pasted(text)]))),
        _ => {}
    }
}

/// A text field has an undo of its own.
fn undo(event: &Event, send: &Callback<Message>) {
    let is_free = !is_aimed_at(event, "input:not([type=range], [type=checkbox]), textarea, .cm-editor *, dialog *");
    if let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(|key| is_free && (key.ctrl_key() || key.meta_key()))
        && key.key().eq_ignore_ascii_case("z")
    {
        event.prevent_default();
        send.emit(Message::Act(if key.shift_key() { Act::Redo } else { Act::Undo }));
    }
}

/// The viewer takes keys only when it has the focus. On this page it also gets those that nothing else wants.
fn press(event: &Event, send: &Callback<Input>, handle: &Handle) {
    let claimed = "body:has(.gallery), body:has(.gallery) *, dialog *, .viewer *, .viewer, .workbench *, select";
    let is_free = |key: &&KeyboardEvent| !(key.alt_key() || key.meta_key() || is_aimed_at(event, claimed));
    let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(is_free) else { return };
    match key.key().as_str() {
        "ArrowRight" => handle.send(Command::Step),
        "ArrowLeft" => handle.send(Command::Back),
        " " if !is_aimed_at(event, "button, summary") => send.emit(Message::TogglePlay.into()),
        _ => return,
    }
    event.prevent_default();
}
