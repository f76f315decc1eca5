//! The reader's own files: reading them, and saying what was assumed about them.

use gloo::file::futures::read_as_bytes;
use web_sys::{FileList, HtmlInputElement, HtmlTextAreaElement};
use yarnscope_formats::Source;
use yarnscope_view::units::count;
use yarnscope_view::{Failure, File, Overview, Severity};
use yarnscope_viewer::widgets::{icon, icons, problem_list};
use yew::prelude::*;

use crate::curl::Curl;
use crate::dialog::Modal;
use crate::log;
use crate::state::{Act, Message};
use crate::workbench::Tab;

pub const MOST_BYTES: u64 = yarnscope_formats::limits::FILE_BYTES as u64;
const SAMPLES: [(&str, &str); 2] = [
    ("capacity-scheduler.xml", include_str!("../samples/capacity-scheduler.xml")),
    ("workload.yaml", include_str!("../samples/workload.yaml")),
];

type Opened = Result<Vec<File>, Failure>;

pub fn pasted(text: String) -> File {
    const NAME: &str = "pasted text";
    log::facts_of(NAME, text.as_bytes()).unwrap_or(File { name: NAME.to_owned(), text })
}

pub fn typed_in(area: &NodeRef) -> File {
    pasted(area.cast::<HtmlTextAreaElement>().map(|area| area.value()).unwrap_or_default())
}

pub fn read(list: Option<FileList>, done: Callback<Opened>) {
    let Some(list) = list.map(gloo::file::FileList::from).filter(|list| !list.is_empty()) else { return };
    wasm_bindgen_futures::spawn_local(async move { done.emit(read_all(&list).await) });
}

/// As [`read`], for files among which there may be a log.
pub fn open(list: Option<FileList>, done: Callback<Opened>, send: Callback<Message>) {
    let Some(list) = list.map(gloo::file::FileList::from).filter(|list| !list.is_empty()) else { return };
    wasm_bindgen_futures::spawn_local(async move { done.emit(log::read(&list, &send).await) });
}

async fn read_all(list: &[gloo::file::File]) -> Opened {
    let mut files = Vec::new();
    for file in list {
        files.push(decoded(&source(file).await?));
    }
    Ok(files)
}

pub async fn source(file: &gloo::file::File) -> Result<Source, Failure> {
    let name = file.name();
    if file.size() > MOST_BYTES {
        return Err(Failure::new(format!("{name} is larger than the limit of {} MB.", MOST_BYTES >> 20)));
    }
    let bytes = read_as_bytes(file).await.map_err(|cause| Failure::new(format!("{name} cannot be read: {cause}")))?;
    Ok(Source::new(name, bytes))
}

pub fn decoded(source: &Source) -> File {
    File { name: source.name.clone(), text: yarnscope_import::decode(&source.bytes).into_owned() }
}

#[derive(PartialEq, Properties)]
pub struct OpenFilesProps {
    /// Those on screen.
    pub open: Vec<File>,
    /// How much of a log has been read, in per cent.
    pub reading: Option<u8>,
    pub send: Callback<Message>,
    pub on_close: Callback<()>,
}

#[component]
pub fn OpenFiles(props: &OpenFilesProps) -> Html {
    let (text, keep) = (use_node_ref(), use_node_ref());
    let (send, on_open) = (props.send.clone(), props.send.reform(Message::Open));
    let add = {
        let (open, keep) = (props.open.clone(), keep.clone());
        on_open.reform(move |opened: Opened| {
            let new = opened?;
            let keeping = keep.cast::<HtmlInputElement>().is_some_and(|keep| keep.checked());
            let kept = open.iter().filter(|old| keeping && new.iter().all(|file| file.name != old.name));
            Ok(kept.chain(&new).cloned().collect())
        })
    };
    let run_text = {
        let text = text.clone();
        add.reform(move |_| Ok(vec![typed_in(&text)]))
    };
    let pick =
        move |event: Event| open(event.target_unchecked_into::<HtmlInputElement>().files(), add.clone(), send.clone());
    let samples =
        on_open.reform(|_| Ok(SAMPLES.map(|(name, text)| File { name: name.into(), text: text.into() }).into()));
    let names: Vec<_> = props.open.iter().map(|file| file.name.as_str()).collect();
    html! {
        <Modal title="Why is my job waiting?" on_close={&props.on_close}>
            <p>
                {"Open "}<code>{"capacity-scheduler.xml"}</code>{" or "}<code>{"fair-scheduler.xml"}</code>{", with "}
                <code>{"yarn-site.xml"}</code>{" if you have it. The ResourceManager's REST replies, a pasted \
                diagnostic, a trace or a scenario work too. What they leave out is generated, and stated. \
                Your files stay in this browser."}
            </p>
            <p>{"For what has happened already, open the ResourceManager's log, gzipped or not, with those files beside it."}</p>
            {for props.reading.map(log::progress)}
            <label class="drop">
                <b>{"Choose files"}</b><span class="sum">{"or drop them, or a folder such as /etc/hadoop/conf, anywhere on the page"}</span>
                <input type="file" multiple=true onchange={pick} />
            </label>
            if !names.is_empty() {
                <label><input ref={keep} type="checkbox" />{format!(" Add to {}", names.join(", "))}</label>
            }
            <textarea ref={text} rows="5" spellcheck="false" aria-label="Text of a file" placeholder="Or paste a file's text here" />
            <Curl />
            <div class="actions">
                <button type="button" class="button" onclick={samples}>{"Use the samples"}</button>
                <button type="button" class="button" onclick={on_open.reform(|_| Ok(log::sample()))}>{"Play a sample log"}</button>
                <button type="button" class="button primary" onclick={run_text}>{"Run the text"}</button>
            </div>
        </Modal>
    }
}

/// What each file was taken for, what was assumed, and what was not understood.
pub fn remarks(overview: &Overview, act: &Callback<Act>) -> Html {
    let Overview { assumptions, problems, readings, .. } = overview;
    let warnings = problems.iter().filter(|problem| problem.severity != Severity::Note).count();
    let counts = [(assumptions.len(), "assumption"), (warnings, "warning"), (problems.len() - warnings, "note")];
    let counts: Vec<_> =
        counts.iter().filter(|(number, _)| *number > 0).map(|&(number, noun)| count(number as i64, noun)).collect();
    html! {
        if !counts.is_empty() {
            <details class="remarks">
                <summary><b>{counts.join(", ")}</b><span class="sum">{assumptions.join(" ")}</span></summary>
                <ul class="assumptions">{for readings.iter().chain(assumptions).map(|line| html! { <li>{line}</li> })}</ul>
                {problem_list(problems)}
                <button type="button" class="link" onclick={act.reform(|_| Act::Show(Some(Tab::Files)))}>{"Review your files"}{icon(icons::ARROW)}</button>
            </details>
        }
    }
}
