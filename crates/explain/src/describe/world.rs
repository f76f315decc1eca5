//! What NodeManagers and AMs do, in words.

use yarnscope_core::{ContainerInfo, ExitStatus, Resource};
use yarnscope_sim::{LaunchFailure, ReleaseReason, WorldEvent};
use yarnscope_view::units::{clock, count, duration};

use super::caption::EventGroup;
use super::{Caption, Describer};

impl Describer<'_> {
    pub(super) fn world_event(&self, event: &WorldEvent, group: &EventGroup) -> Caption {
        let (who, nodes) = (self.members(group), self.nodes_of(group));
        let name = group.members[0].app().map_or("", |app| self.app(app));
        let retrying = |retry| if retry { "It will ask for a replacement." } else { "It does not ask again." };
        let (headline, detail): (String, String) = match *event {
            WorldEvent::Launched { .. } => {
                (format!("{nodes} starts {who}."), "The RM will hear of it at the node's next heartbeat.".into())
            }
            WorldEvent::LaunchQueued { ref container, free } => {
                (format!("{who} has to queue on {nodes}."), self.shortage(container, free))
            }
            WorldEvent::LaunchFailed { ref container, cause } => {
                let detail = match cause {
                    LaunchFailure::NoDevices { free } => self.shortage(container, free),
                    LaunchFailure::TokenRevoked => "Its token was revoked.".into(),
                    LaunchFailure::NodeDown => "The node is down.".into(),
                };
                (format!("{who} cannot be launched on {nodes}."), detail)
            }
            WorldEvent::OutOfMemory { running, .. } => (
                format!("{nodes} runs out of memory, and its kernel kills {who}."),
                format!("Its processes need {}. The largest one dies, whoever is to blame.", self.size(running)),
            ),
            WorldEvent::KillDelivered { exit_at, .. } => (
                format!("{nodes} receives the order to kill {who}."),
                format!("The process holds its resources until it exits, at {}.", clock(exit_at)),
            ),
            WorldEvent::TokenRevoked { .. } => (
                format!("{nodes} learns that the token of {who} is void."),
                "It will refuse a launch from now on.".into(),
            ),
            WorldEvent::Exited { status, ran, .. } => {
                let verb = match status {
                    ExitStatus::Success => group.agree("finishes", "finish"),
                    ExitStatus::Failed => group.agree("crashes", "crash"),
                    _ => group.agree("exits", "exit"),
                };
                let detail = format!("It ran for {}. The node tells the RM at once.", duration(ran));
                (format!("{who} {verb} on {nodes}."), detail)
            }
            WorldEvent::CompletionDropped { .. } => (
                format!("{nodes} fails to report the exit of {who}."),
                "The container is simply missing from the node's heartbeats from now on.".into(),
            ),
            WorldEvent::NodeDown { ref containers, .. } => (
                format!("{nodes} goes down, with {} on it.", count(containers.len() as i64, "container")),
                "The RM goes on counting its room until it gives the node up.".into(),
            ),
            WorldEvent::TaskFinished { .. } => (format!("{name}'s AM learns that {who} finished."), String::new()),
            WorldEvent::TaskLost { status, retry, .. } => {
                let how = match status {
                    ExitStatus::Preempted => " to preemption",
                    ExitStatus::Failed => " to a failure",
                    _ => "",
                };
                (format!("{name}'s AM learns that it lost {who}{how}."), retrying(retry).into())
            }
            WorldEvent::TaskTimedOut { silent, retry, .. } => (
                format!("{name}'s AM gives {who} up, after {} without a word.", duration(silent)),
                retrying(retry).into(),
            ),
            WorldEvent::Releasing { reason, .. } => {
                let why = match reason {
                    ReleaseReason::Surplus => "it got more than it needs",
                    ReleaseReason::Idle => "there are no tasks left to run",
                    ReleaseReason::FlexedDown => "it was told to shrink",
                };
                (format!("{name}'s AM will hand back {who}: {why}."), String::new())
            }
            WorldEvent::BatchArrived { tasks, .. } => {
                (format!("{name} has {} to run.", count(tasks.into(), "new task")), String::new())
            }
            WorldEvent::Flexed { from, to, .. } => {
                (format!("{name} is flexed from {from} to {}.", count(to.into(), "container")), String::new())
            }
            WorldEvent::AmPaused { until, .. } => (
                format!(
                    "{name}'s AM falls silent{}.",
                    until.map_or(String::new(), |time| format!(" until {}", clock(time)))
                ),
                "The RM still serves its asks, but nobody collects the containers.".into(),
            ),
            WorldEvent::AmResumed { .. } => (format!("{name}'s AM is back."), String::new()),
            WorldEvent::ChildSubmitted { .. } => {
                (format!("Its launcher, {name}, keeps its containers until it ends."), String::new())
            }
            WorldEvent::EventMissed { event } => {
                (format!("The scenario's event number {} finds nothing to act on.", event + 1), String::new())
            }
            WorldEvent::AskSent { .. } => Default::default(),
        };
        Caption::new(headline, detail)
    }

    fn shortage(&self, container: &ContainerInfo, free: Resource) -> String {
        let devices = Resource::VCORES + 1..self.rm.config().resource_types.len();
        let kind = devices.into_iter().find(|&kind| container.size[kind] > free[kind]).unwrap_or(Resource::MEMORY);
        let (need, free) = (self.amount(kind, container.size[kind]), self.amount(kind, free[kind].max(0)));
        format!("It needs {need}, and what really runs there leaves {free}.")
    }
}
