//! What may leave the reader's browser in an address, a link or a snippet.

use web_sys::HtmlInputElement;
use yarnscope_view::{ComparedScenario, Failure, File, Link, address};
use yarnscope_workbench::{DRAFT_NAME, Draft};
use yew::prelude::*;

use crate::latest::use_latest;
use crate::log;
use crate::services::{MakeShareable, Open, ShareLog, WorkbenchClient};

pub fn is_private(link: &Link) -> bool {
    !link.files.is_empty() || link.compared.is_some()
}

/// The same moment, with the reader's files made into one scenario that has no hosts or keytab paths from them.
pub async fn shareable(workbench: WorkbenchClient, mut link: Link, anonymise: bool) -> Result<Link, Failure> {
    let share = async |text, variant| workbench.call(MakeShareable { draft: Draft { text, variant }, anonymise }).await;
    if log::is_among(&link.files) {
        link.files = workbench.call(ShareLog { files: link.files, anonymise }).await?;
    } else if !link.files.is_empty() {
        let text = workbench.call(Open { story: link.story.take(), files: link.files }).await?;
        link.files = vec![File { name: DRAFT_NAME.to_owned(), text: share(text, link.variant.clone()).await? }];
    }
    if let Some(compared) = link.compared {
        let name = if anonymise { "Other".to_owned() } else { compared.file.name };
        let file = File { name, text: share(compared.file.text, compared.variant.clone()).await? };
        link.compared = Some(ComparedScenario { file, ..compared });
    }
    Ok(link)
}

/// The shareable form of a link once it is ready, and the choice whether to anonymise it.
#[hook]
pub fn use_shareable(workbench: &WorkbenchClient, link: &Link) -> (Option<Result<Link, Failure>>, Html) {
    let anonymise = use_state(|| false);
    let workbench = workbench.clone();
    let timeless = Link { at: None, ..link.clone() };
    let latest = use_latest((timeless, *anonymise), |(link, anonymise)| shareable(workbench, link, anonymise));
    let at = link.at.as_deref().map(|at| if *anonymise { address::without_names(at) } else { at }.to_owned());
    let shared = match is_private(link) {
        true => latest.value.filter(|_| latest.is_fresh).map(|shared| Result::clone(&shared)),
        false => Some(Ok(link.clone())),
    };
    let checked = *anonymise;
    let onchange = move |event: Event| anonymise.set(event.target_unchecked_into::<HtmlInputElement>().checked());
    let choice = html! {
        if is_private(link) {
            <div>
                <label class="tick"><input type="checkbox" {checked} {onchange} />{"Anonymise the names of queues, users, nodes and applications"}</label>
                if log::is_among(&link.files) {
                    <p class="sum">{"No line of the log is shared, only its times, sizes, states and names. An anonymous one has no settings beside it."}</p>
                }
                <p class="sum">{"Only the settings that scheduling needs are shared. Addresses, passwords, access lists and comments are always left out."}</p>
            </div>
        }
    };
    (shared.map(|shared| shared.map(|shared| Link { at, ..shared })), choice)
}
