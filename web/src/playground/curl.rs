//! The commands that fetch a ResourceManager's replies.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::clipboard::copier;

const EXAMPLE: &str = "http://resourcemanager.example.com:8088";
const REPLIES: [&str; 4] = ["scheduler", "scheduler-conf", "nodes", "apps?states=RUNNING,ACCEPTED"];

#[component]
pub fn Curl() -> Html {
    let (address, status) = (use_state(String::new), use_state(String::new));
    let manager = Some(address.trim().trim_end_matches('/')).filter(|typed| !typed.is_empty()).unwrap_or(EXAMPLE);
    let fetch = |reply: &str| {
        let name = reply.split('?').next().unwrap_or_default();
        format!("curl -fH 'Accept: application/json' \"$RM/{reply}\" -o {name}.json\n")
    };
    let commands = format!("RM='{}/ws/v1/cluster'\n{}", manager.replace('\'', "%27"), REPLIES.map(fetch).concat());
    let value = String::clone(&address);
    let oninput = move |event: InputEvent| address.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <details class="curl">
            <summary>{"Fetch the cluster's present state with curl"}</summary>
            <p class="sum">{"Run these while the job waits, and open the files with "}<code>{"yarn-site.xml"}</code>
                {". If scheduler-conf fails, bring the scheduler's XML file too. With Kerberos, add "}<code>{"--negotiate -u :"}</code></p>
            <div class="actions">
                <input type="text" {value} {oninput} placeholder={EXAMPLE} aria-label="Address of the ResourceManager" />
                <button type="button" class="button" onclick={copier(commands.clone(), status.setter())}>{"Copy"}</button>
            </div>
            <pre tabindex="0">{commands}</pre>
            <p class="sum status" role="status">{&*status}</p>
        </details>
    }
}
