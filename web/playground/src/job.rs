//! The page's work in the background. Each job ends in a message.

use gloo::timers::future::TimeoutFuture;
use gloo::utils::window;
use yarnscope_view::request::GetOverview;
use yarnscope_view::{Failure, File, Link, RunId};
use yarnscope_viewer::Handle;
use yarnscope_workbench::{Draft, Saved};

use crate::services::{ApplyEdits, MakeShareable, Open, WhatIf, WorkbenchClient};
use crate::shareable::shareable;
use crate::state::{Message, TaskKind};

/// Browsers limit how often the address may change.
const ADDRESS_DELAY_MS: u32 = 150;
/// How often the page catches up with a run that is still being simulated.
const CATCH_UP_MS: u32 = 500;

#[derive(Debug, PartialEq)]
pub enum Job {
    DelayAddress,
    /// Works out what an address may hold of this link.
    Publish(Box<Link>),
    CatchUp(RunId),
    Open(Open),
    WhatIf(WhatIf),
    Edit(ApplyEdits),
    /// With what scheduling needs of the work's files, if that is known already.
    Reduce(Saved, Option<File>),
}

impl Job {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::DelayAddress => TaskKind::Address,
            Self::Publish(_) => TaskKind::Publish,
            Self::CatchUp(_) => TaskKind::CatchUp,
            Self::Open(_) | Self::WhatIf(_) | Self::Edit(_) => TaskKind::Edit,
            Self::Reduce(..) => TaskKind::Reduce,
        }
    }

    pub async fn run(self, workbench: WorkbenchClient, viewer: Handle) -> Option<Message> {
        Some(match self {
            Self::DelayAddress => {
                TimeoutFuture::new(ADDRESS_DELAY_MS).await;
                Message::AddressDue
            }
            Self::Publish(link) => {
                let (shared, page) = (shareable(workbench, *link, false).await, window().location().href().ok()?);
                Message::Published(shared.ok().filter(|shared| shared.address(&page).is_some()).map(Box::new))
            }
            Self::CatchUp(run) => {
                let client = viewer.client()?;
                TimeoutFuture::new(CATCH_UP_MS).await;
                Message::CaughtUp(client.call_at_once(GetOverview { run }).await.ok()?.into())
            }
            Self::Open(call) => Message::Edited(workbench.call(call).await),
            Self::WhatIf(call) => Message::Derived(workbench.call(call).await),
            Self::Edit(call) => Message::Edited(workbench.call(call).await),
            Self::Reduce(whole, needed) => Message::Reduced(reduce(workbench, whole, needed).await),
        })
    }
}

/// The files become one scenario, from which an export can still tell what has changed.
async fn reduce(workbench: WorkbenchClient, whole: Saved, needed: Option<File>) -> Result<Saved, Failure> {
    let share = async |draft| workbench.call(MakeShareable { draft, anonymise: false }).await;
    let file = match needed {
        Some(file) => file,
        None => {
            let name = whole.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ");
            let opened = workbench.call(Open { story: None, files: whole.files }).await?;
            File { name, text: share(Draft::new(opened)).await? }
        }
    };
    let draft = Draft { text: share(whole.draft.clone()).await?, ..whole.draft };
    Ok(Saved { draft, files: vec![file], is_whole: false, at: whole.at })
}
