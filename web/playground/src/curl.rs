//! The command that fetches a ResourceManager's settings and replies.

use web_sys::HtmlInputElement;
use yarnscope_import::fetch_command;
use yew::prelude::*;

use crate::clipboard::copier;

const EXAMPLE: &str = "http://resourcemanager.example.com:8088";

#[component]
pub fn Curl() -> Html {
    let (address, status) = (use_state(String::new), use_state(String::new));
    let command = fetch_command(if address.trim().is_empty() { EXAMPLE } else { &address });
    let value = String::clone(&address);
    let oninput = move |event: InputEvent| address.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <details class="curl">
            <summary>{"Fetch the cluster's present state with curl"}</summary>
            <p class="sum">{"Run this while the job waits, and open "}<code>{"cluster.json"}</code>{" with "}
                <code>{"capacity-scheduler.xml"}</code>{" or "}<code>{"fair-scheduler.xml"}</code>
                {". With Kerberos, run kinit first. A standby will do, and one error, for scheduler-conf, is usual."}</p>
            <div class="actions">
                <input type="text" {value} {oninput} placeholder={EXAMPLE} aria-label="Address of the ResourceManager" />
                <button type="button" class="button" onclick={copier(command.clone(), status.setter())}>{"Copy"}</button>
            </div>
            <pre>{command}</pre>
            <p class="sum status" role="status">{&*status}</p>
        </details>
    }
}
