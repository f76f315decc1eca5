//! The player and the workbench, as services that work off the page's thread.

use std::rc::Rc;

use yarnscope_fix::{Advice, Goal, ReportFormat};
use yarnscope_incident::IncidentPlayer;
use yarnscope_player::Player;
use yarnscope_view::request::Advance;
use yarnscope_view::{File, FrameSource, Millis, Problem, Reply, Request};
use yarnscope_viewer::Connection;
use yarnscope_workbench as workbench;
use yarnscope_workbench::{Cost, Draft, Exported, Form, Job, ResultsFormat, Review, Verdict};

use crate::log;
use crate::worker::{Service, Worker};

/// A run's first steps come back at once, for those who want no more.
const FIRST_STEPS: u64 = 2000;

pub struct PlayerService {
    player: Player,
    /// Takes the player's place while a log is shown.
    incident: Option<IncidentPlayer>,
}

impl Default for PlayerService {
    fn default() -> Self {
        Self { player: Player::new(yarnscope_import::load), incident: None }
    }
}

impl Service for PlayerService {
    const NAME: &str = "player";
    type Request = Request;

    fn answer(&mut self, request: Request) -> Reply {
        if let Request::Load(call) = &request {
            self.incident = log::is_among(&call.source.files).then(IncidentPlayer::default);
        }
        match &mut self.incident {
            Some(incident) => incident.answer(request),
            None => self.player.answer(request),
        }
    }

    fn has_more_to_do(request: &Request, reply: &Reply) -> bool {
        let Request::Advance(_) = request else { return *reply == Reply::Unfinished };
        matches!(reply.output::<Advance>(), Ok(Some(progress)) if progress.stopped.is_none() && progress.steps > FIRST_STEPS)
    }
}

pub fn connect_to_player() -> Rc<dyn Connection<Request>> {
    Rc::new(Worker::<PlayerService>::default())
}

yarnscope_view::calls! {
    pub enum WorkbenchRequest;

    /// Any files of an operator, or a story with files laid over it, as one scenario.
    Open { story: Option<String>, files: Vec<File> } -> String;
    /// What was made of an operator's files.
    ReviewFiles { files: Vec<File> } -> Review;
    /// The draft with what `files` say in place of its own, or another scenario whole.
    Reconfigure { draft: Draft, files: Vec<File> } -> String;
    /// Whether the draft's ResourceManager would accept these files at a refresh.
    TryRefresh { draft: Draft, files: Vec<File> } -> Verdict;
    GetForm { draft: Draft } -> Form;
    /// All of the edits or none.
    ApplyEdits { draft: Draft, edits: Vec<workbench::Edit> } -> String;
    GetCost { draft: Draft, job: Job } -> Cost;
    /// Errors, warnings and notes, with lines and columns of the text.
    Check { draft: Draft } -> Vec<Problem>;
    FindFixes { draft: Draft, goal: Goal } -> Advice;
    /// The `files` that were opened, with the settings that the draft has changed since.
    Export { files: Vec<File>, draft: Draft } -> Vec<Exported>;
    /// One page on `advice.fixes[fix]`.
    Report { advice: Box<Advice>, fix: usize, format: ReportFormat } -> String;
    /// The scenario without what does not bear on scheduling.
    MakeShareable { draft: Draft, anonymise: bool } -> String;
    /// A log's facts, and the settings beside it, as they may be shared.
    ShareLog { files: Vec<File>, anonymise: bool } -> Vec<File>;
    /// A log's workload as a scenario.
    WhatIf { files: Vec<File>, since: Option<Millis> } -> String;
    /// The state at the end of the run.
    Results { draft: Draft, format: ResultsFormat } -> String;
}

#[derive(Default)]
pub struct WorkbenchService;

/// Answers calls in order. Long work gets a client of its own, which holds nothing else up and can be cancelled.
pub type WorkbenchClient = Worker<WorkbenchService>;

impl Service for WorkbenchService {
    const NAME: &str = "workbench";
    type Request = WorkbenchRequest;

    fn answer(&mut self, request: WorkbenchRequest) -> Reply {
        use WorkbenchRequest as R;
        match request {
            R::Open(call) => Reply::to(call, |call| workbench::open(call.story.as_deref(), &call.files)),
            R::ReviewFiles(call) => Reply::to(call, |call| Ok(workbench::review(&call.files))),
            R::Reconfigure(call) => Reply::to(call, |call| workbench::reconfigure(&call.draft, &call.files)),
            R::TryRefresh(call) => Reply::to(call, |call| workbench::try_refresh(&call.draft, &call.files)),
            R::GetForm(call) => Reply::to(call, |call| workbench::form(&call.draft)),
            R::ApplyEdits(call) => Reply::to(call, |call| workbench::edit(&call.draft, &call.edits)),
            R::GetCost(call) => Reply::to(call, |call| workbench::cost(&call.draft, &call.job)),
            R::Check(call) => Reply::to(call, |call| Ok(workbench::check(&call.draft))),
            R::FindFixes(call) => Reply::to(call, |call| yarnscope_fix::advise(&call.draft, &call.goal)),
            R::Export(call) => Reply::to(call, |call| workbench::export(&call.files, &call.draft)),
            R::Report(call) => Reply::to(call, |call| yarnscope_fix::report(&call.advice, call.fix, call.format)),
            R::MakeShareable(call) => Reply::to(call, |call| workbench::share(&call.draft, call.anonymise)),
            R::ShareLog(call) => Reply::to(call, |call| workbench::share_log(&call.files, call.anonymise)),
            R::WhatIf(call) => Reply::to(call, |call| workbench::what_if(&call.files, call.since)),
            R::Results(call) => Reply::to(call, |call| workbench::results(&call.draft, call.format)),
        }
    }
}
