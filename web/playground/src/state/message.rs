//! What the page's state is told, and what it has the page do.

use std::rc::Rc;

use yarnscope_view::{Failure, File, Link, Overview};
use yarnscope_viewer::{Command, ViewerEvent};
use yarnscope_workbench::Saved;

use super::{Act, Address, Dialog, Kept};
use crate::job::Job;
use crate::storage::Stored;

pub enum Message {
    Navigate(Box<Address>),
    /// It is time for the address to follow what is on screen.
    AddressDue,
    /// What the address may hold of the reader's files, if anything fits.
    Published(Option<Box<Link>>),
    /// More of the run has been simulated.
    CaughtUp(Rc<Overview>),
    Act(Act),
    /// The workbench has opened or edited the scenario's text.
    Edited(Result<String, Failure>),
    /// What the browser may keep of the work.
    Reduced(Result<Saved, Failure>),
    /// What the browser was asked to keep, and where it could.
    Stored(Kept, Stored),
    /// Says which files of a dropped folder were not read.
    PassedOver(String),
    Viewer(ViewerEvent),
    Open(Result<Vec<File>, Failure>),
    /// So much of a log has been read, in per cent.
    Reading(u8),
    /// Makes a scenario of the log: from the moment on screen, or from its start.
    WhatIf {
        from_here: bool,
    },
    /// That scenario's text.
    Derived(Result<String, Failure>),
    /// Files that could not be run, as the reader has changed them.
    Mended(Vec<File>),
    Variant(String),
    /// Starts or ends a comparison of two variants.
    CompareVariants,
    TogglePlay,
    Dialog(Option<Dialog>),
    Dismiss,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Command(Command),
    /// To be sent once the viewer has been given what is now wanted.
    CommandAfterRender(Command),
    /// In place of the last job of its kind.
    Run(Job),
    Cancel(TaskKind),
    SetTitle(String),
    /// So that Back leads to what was open before.
    PushHistory,
    /// With the id of the saved work that the address leads back to.
    WriteAddress(Box<Link>, Option<String>),
    Store(String, Saved, Kept),
    Forget,
    /// The challenge of the story with this id has been met.
    KeepSolved(String),
    FocusEditButton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    Address,
    Publish,
    CatchUp,
    Edit,
    Reduce,
}
