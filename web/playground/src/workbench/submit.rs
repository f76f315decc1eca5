//! The form that submits a job, with what the job really costs.

use std::rc::Rc;

use yarnscope_formats::{format_size, format_time, parse_size};
use yarnscope_view::Millis;
use yarnscope_view::units::{clock, memory};
use yarnscope_viewer::widgets::choice;
use yarnscope_workbench::{Cost, Edit, Form, Job, Template};
use yew::prelude::*;

use super::Tools;
use super::entry::{field, optional_time, whole_number};
use crate::latest::use_latest;
use crate::services::GetCost;
use crate::state::Act;

/// One text field of the form.
struct Part {
    label: fn(Template) -> String,
    show: fn(&Job) -> String,
    read: fn(&mut Job, &str) -> Result<(), String>,
}

const PARTS: [Part; 9] = [
    Part {
        label: |_| "Name".into(),
        show: |job| job.name.clone(),
        read: |job, text| name(text).map(|name| job.name = name),
    },
    Part {
        label: |_| "User".into(),
        show: |job| job.user.clone(),
        read: |job, text| name(text).map(|user| job.user = user),
    },
    Part {
        label: |_| "Copies".into(),
        show: |job| job.copies.to_string(),
        read: |job, text| whole_number(text).map(|copies| job.copies = copies),
    },
    Part {
        label: |template| format!("{} memory", template.roles().0),
        show: |job| format_size(job.am_memory_mb),
        read: |job, text| parse_size(text).map(|size| job.am_memory_mb = size),
    },
    Part {
        label: |template| format!("{}s", template.roles().1),
        show: |job| job.workers.to_string(),
        read: |job, text| whole_number(text).map(|workers| job.workers = workers),
    },
    Part {
        label: |_| "Memory each".into(),
        show: |job| format_size(job.worker_memory_mb),
        read: |job, text| parse_size(text).map(|size| job.worker_memory_mb = size),
    },
    Part {
        label: |_| "Vcores each".into(),
        show: |job| job.worker_vcores.to_string(),
        read: |job, text| whole_number(text).map(|vcores| job.worker_vcores = vcores),
    },
    Part {
        label: |_| "GPUs each".into(),
        show: |job| job.worker_gpus.to_string(),
        read: |job, text| whole_number(text).map(|gpus| job.worker_gpus = gpus),
    },
    Part {
        label: |_| "Each runs for".into(),
        show: |job| job.duration_ms.map(format_time).unwrap_or_default(),
        read: |job, text| optional_time(text).map(|time| job.duration_ms = time),
    },
];

fn name(text: &str) -> Result<String, String> {
    Some(text.trim().to_owned()).filter(|name| !name.is_empty()).ok_or_else(|| "it is empty".to_owned())
}

#[derive(PartialEq, Properties)]
pub struct SubmitProps {
    pub tools: Tools,
    pub form: Rc<Form>,
    pub time_ms: Millis,
}

#[component]
pub fn Submit(SubmitProps { tools, form, time_ms }: &SubmitProps) -> Html {
    let (template, queue) = (use_state(|| Template::Spark), use_state(String::new));
    // What has not been typed follows the template.
    let typed = use_state(<[Option<String>; PARTS.len()]>::default);
    let leaves: Vec<_> = form.queues.iter().filter(|queue| queue.leaf).map(|queue| queue.path.clone()).collect();
    let chosen = leaves.iter().position(|leaf| *leaf == *queue).unwrap_or(0);
    let blank = Job::new(*template);
    let blank = Job { queue: leaves.get(chosen).unwrap_or(&blank.queue).clone(), ..blank };
    let job = PARTS.iter().zip(&*typed).try_fold(blank.clone(), |mut job, (part, text)| {
        let read = text.as_ref().map_or(Ok(()), |text| (part.read)(&mut job, text));
        read.map(|()| job).map_err(|cause| format!("{}: {cause}.", (part.label)(*template)))
    });
    let workbench = tools.workbench.clone();
    let cost = use_latest((tools.draft.clone(), job.clone()), |(draft, job)| async move {
        workbench
            .call(GetCost { draft: Rc::unwrap_or_clone(draft), job: job? })
            .await
            .map_err(|failure| failure.message)
    });

    let part = |(index, part): (usize, &Part)| {
        let text = typed[index].clone().unwrap_or_else(|| (part.show)(&blank));
        let typed = typed.clone();
        let on_input = Callback::from(move |text| {
            let mut all = (*typed).clone();
            all[index] = Some(text);
            typed.set(all);
        });
        field(&(part.label)(*template), &text, on_input)
    };
    let submission = job.ok().map(|job| Act::Edit(vec![Edit::Submit(Job { at_ms: *time_ms, ..job })]));
    let (disabled, act) = (submission.is_none(), tools.act.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        submission.iter().for_each(|submission| act.emit(submission.clone()));
    };
    let (kinds, kind) = (Template::ALL.map(|own| own.label().to_owned()).to_vec(), *template as usize);
    let (set_template, set_queue, paths) = (template.setter(), queue.setter(), leaves.clone());
    html! {
        <form class="submit" {onsubmit}>
            <div class="fields">
                <label class="wide"><span>{"Kind"}</span>{choice("Kind", kinds, kind, Callback::from(move |index: usize| set_template.set(Template::ALL[index])))}</label>
                <label class="wide"><span>{"Queue"}</span>{choice("Queue", leaves, chosen, Callback::from(move |index: usize| set_queue.set(paths[index].clone())))}</label>
                {for PARTS.iter().enumerate().map(part)}
            </div>
            <div class="cost" aria-live="polite">
                {for cost.value.as_deref().map(|cost| cost.as_ref().map_or_else(|cause| html! { <p class="invalid">{cause}</p> }, bill))}
            </div>
            <button type="submit" class="button primary" {disabled}>{format!("Submit at {}", clock(*time_ms))}</button>
        </form>
    }
}

fn bill(cost: &Cost) -> Html {
    let headline = match cost.granted_mb == cost.asked_mb {
        true => format!("It takes {}", memory(cost.granted_mb)),
        false => format!("It asks for {}, and really takes {}", memory(cost.asked_mb), memory(cost.granted_mb)),
    };
    html! {
        <>
            <b>{headline}</b>
            {for cost.parts.iter().map(|part| html! { <p class="sum">{format!("{} × {}: {}", part.count, part.role, part.arithmetic)}</p> })}
            {for cost.remarks.iter().map(|remark| html! { <p class="remark">{remark}</p> })}
        </>
    }
}
