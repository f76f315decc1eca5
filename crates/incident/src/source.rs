//! Serves an incident to a viewer.

use yarnscope_formats::Source;
use yarnscope_log::{Facts, History, is_stored};
use yarnscope_view::request::{Advance, Ask, GetFrame, GetOverview, GetPreview, GetRecent, GetSteps, Load};
use yarnscope_view::{Failure, File, FrameSource, Recent, Reply, Request};

use crate::Incident;

/// Holds one run, so it cannot compare.
#[derive(Default)]
pub struct IncidentPlayer(Option<Incident>);

/// The name and the facts of the log among the files, and the other files.
pub fn split_log(files: &[File]) -> Result<(String, Facts, Vec<File>), Failure> {
    let (logs, others): (Vec<&File>, Vec<&File>) = files.iter().partition(|file| is_stored(file.text.as_bytes()));
    let [log] = logs[..] else { return Err(Failure::new("Open all the files of one log together.")) };
    let facts = Facts::from_text(&log.text).map_err(|cause| Failure::new(format!("{}: {cause}.", log.name)))?;
    Ok((log.name.clone(), facts, others.into_iter().cloned().collect()))
}

impl Incident {
    /// One of the files holds a log's stored facts. Any others configure the cluster.
    pub fn open(files: &[File]) -> Result<Self, Failure> {
        let (name, facts, others) = split_log(files)?;
        let sources = others.into_iter().map(|file| Source::from_text(file.name, file.text)).collect();
        Ok(Self::new(name, History::of(&facts), sources)?)
    }
}

impl IncidentPlayer {
    fn incident(&self) -> Result<&Incident, Failure> {
        self.0.as_ref().ok_or_else(|| Failure::new("Nothing is loaded."))
    }
}

impl FrameSource for IncidentPlayer {
    fn can_answer(&self, request: &Request) -> bool {
        !matches!(request, Request::Compare(_))
    }

    fn answer(&mut self, request: Request) -> Reply {
        match request {
            Request::Load(call) => {
                Reply::to(call, |Load { source, .. }| Ok(self.0.insert(Incident::open(&source.files)?).overview()))
            }
            Request::Advance(call) => Reply::to(call, |Advance { .. }| Ok(self.incident()?.progress())),
            Request::GetOverview(call) => Reply::to(call, |GetOverview { .. }| Ok(self.incident()?.overview())),
            Request::GetFrame(call) => Reply::to(call, |GetFrame { at, view, .. }| self.incident()?.frame(&at, &view)),
            Request::GetPreview(call) => {
                Reply::to(call, |GetPreview { time, view, .. }| Ok(self.incident()?.preview(time, &view)))
            }
            Request::GetSteps(call) => Reply::to(call, |GetSteps { from, count, by, .. }| {
                Ok(self.incident()?.steps(from, by, None).take(count as usize).collect())
            }),
            Request::GetRecent(call) => Reply::to(call, |GetRecent { at, steps, .. }| {
                Ok(Recent { sequence: self.incident()?.sequence(&at, steps)?, decision: None })
            }),
            Request::Ask(call) => Reply::to(call, |Ask { at, subject, .. }| self.incident()?.ask(&at, &subject)),
            Request::Compare(_) => {
                Reply::Failed(Failure::new("A log cannot be compared. Its workload can: use \"What if\"."))
            }
        }
    }
}
