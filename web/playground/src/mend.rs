//! Files that cannot be run, to be mended where they are.

use web_sys::HtmlTextAreaElement;
use yarnscope_import::encode;
use yarnscope_view::{Failure, File, Problem, Severity};
use yarnscope_viewer::widgets::{choice, problem_list};
use yew::prelude::*;

use crate::dialog::Modal;
use crate::download::download;

/// A text area with more than this freezes the page.
const MOST_BYTES: usize = 4 << 20;

#[derive(PartialEq, Properties)]
pub struct MendProps {
    pub files: Vec<File>,
    pub failure: Failure,
    pub on_run: Callback<Vec<File>>,
    pub on_close: Callback<()>,
}

#[component]
pub fn Mend(props: &MendProps) -> Html {
    let errors: Vec<Problem> =
        props.failure.problems.iter().filter(|problem| problem.severity == Severity::Error).cloned().collect();
    let first_error = |file: &File| errors.iter().find(|error| error.file.as_ref() == Some(&file.name));
    let files = use_state(|| props.files.clone());
    let chosen = use_state(|| props.files.iter().position(|file| first_error(file).is_some()).unwrap_or(0));
    let area = use_node_ref();
    let line = files.get(*chosen).and_then(first_error).and_then(|error| error.line);
    use_effect_with((area.clone(), *chosen, line), |(area, _, line)| {
        area.cast().zip(*line).iter().for_each(|(area, line)| select_line(area, *line));
    });
    let Some(file) = files.get(*chosen).cloned() else { return Html::default() };

    let with = |change: fn(&mut Vec<File>, usize, String)| {
        let (files, index) = (files.clone(), *chosen);
        move |text| {
            let mut changed = Vec::clone(&files);
            change(&mut changed, index, text);
            files.set(changed);
        }
    };
    let (retype, remove) =
        (with(|files, index, text| files[index].text = text), with(|files, index, _| drop(files.remove(index))));
    let oninput = move |event: InputEvent| retype(event.target_unchecked_into::<HtmlTextAreaElement>().value());
    let (choose, choose_first) = (chosen.setter(), chosen.setter());
    let leave_out = move |_| {
        remove(String::new());
        choose_first.set(0);
    };
    let (all, own) = (Vec::clone(&files), file.clone());
    let names = files.iter().map(|file| file.name.clone()).collect();
    html! {
        <Modal title="Mend the files" on_close={&props.on_close}>
            <div class="mend" role="status">{problem_list(&errors)}</div>
            if files.len() > 1 { {choice("File", names, *chosen, Callback::from(move |index| choose.set(index)))} }
            if file.text.len() > MOST_BYTES {
                <p>{format!("{} is too large to edit here.", file.name)}</p>
            } else {
                <textarea ref={area} rows="16" wrap="off" spellcheck="false" aria-label={format!("Text of {}", file.name)} value={file.text} {oninput} />
            }
            <div class="actions">
                <button type="button" class="button primary" onclick={props.on_run.reform(move |_| all.clone())}>{"Run"}</button>
                <button type="button" class="button" onclick={move |_| drop(download(&own.name, &encode(&own.text)))}>{"Save this file"}</button>
                if files.len() > 1 { <button type="button" class="button" onclick={leave_out}>{"Leave this file out"}</button> }
            </div>
        </Modal>
    }
}

fn select_line(area: &HtmlTextAreaElement, line: u32) {
    let (text, before) = (area.value(), line.saturating_sub(1) as usize);
    let lengths: Vec<u32> = text.split('\n').map(|line| line.encode_utf16().count() as u32 + 1).collect();
    let start: u32 = lengths.iter().take(before).sum();
    let _ = area.set_selection_range(start, start + lengths.get(before).map_or(0, |length| length - 1));
    area.set_scroll_top(
        (f64::from(area.scroll_height()) * before as f64 / lengths.len() as f64) as i32 - area.client_height() / 2,
    );
}
