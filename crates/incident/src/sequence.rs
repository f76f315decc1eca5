//! The steps before a moment, as a sequence diagram.

use std::collections::BTreeMap;

use yarnscope_log::history::{AppChange, Change, ContainerChange, Ending, NodeChange, Step};
use yarnscope_view::{Failure, Party, Position, RowKind, Sequence, SequenceRow};

use crate::Incident;

const MOST_STEPS: u32 = 200;

impl Incident {
    pub(crate) fn sequence(&self, at: &Position, steps: u32) -> Result<Sequence, Failure> {
        let (last, _) = self.locate(at, None)?;
        let first = (last + 1).saturating_sub(steps.min(MOST_STEPS)).max(self.history.first + 1);
        let rows: Vec<SequenceRow> = (first..=last).filter_map(|step| self.row(step)).collect();
        let name = |party| match party {
            Party::App(app) => self.app_name(app),
            Party::ResourceManager => "RM".into(),
            Party::Node(node) => {
                self.history.nodes.get(node as usize).map_or("a node".into(), |node| node.name.clone())
            }
        };
        let parties = rows.iter().flat_map(|row| row.kind.parties()).chain([Party::ResourceManager]);
        let lanes: BTreeMap<Party, String> = parties.map(|party| (party, name(party))).collect();
        Ok(Sequence { lanes: lanes.into_iter().collect(), rows })
    }

    fn row(&self, step: Step) -> Option<SequenceRow> {
        let ((app, node), rm) = (self.subjects(step), Party::ResourceManager);
        let own = |label: &str| (RowKind::Act(rm), label.to_owned());
        let short_id = |container| {
            let container = self.history.container(container);
            format!("{}#{}", self.app_number(container.app), container.name.number)
        };
        let (kind, label) = match (self.change(step), self.motion(step)) {
            (Change::Start | Change::End, _) => return None,
            (Change::Restart, _) => own("starts anew"),
            (Change::Refresh, _) => own("refreshes the queues"),
            (Change::Node(node, NodeChange::Added), _) => {
                (RowKind::Message { from: Party::Node(node), to: rm }, "register".into())
            }
            (Change::Node(node, NodeChange::Resized), _) => own(&format!("resizes {}", self.node_name(node))),
            (Change::Node(node, NodeChange::Decommissioning), _) => {
                own(&format!("decommissions {}", self.node_name(node)))
            }
            (Change::Node(node, NodeChange::Removed), _) => own(&format!("removes {}", self.node_name(node))),
            (Change::App(app, AppChange::Submitted), _) => {
                (RowKind::Message { from: Party::App(app), to: rm }, "submit".into())
            }
            (Change::App(app, AppChange::Activated), _) => own(&format!("activates {}", self.app_number(app))),
            (Change::App(app, AppChange::Moved), _) => own(&format!("moves {}", self.app_number(app))),
            (Change::App(app, AppChange::AttemptFailed), _) => (RowKind::Act(Party::App(app)), "attempt fails".into()),
            (Change::App(app, AppChange::State(state)), _) => (RowKind::Act(Party::App(app)), state.to_string()),
            (Change::Reserved(_), _) => own(&format!("reserves{} for {}", self.on_node(node), self.app_number(app?))),
            (Change::Unreserved(_), _) => own(&format!("unreserves{}", self.on_node(node))),
            (Change::Container(container, ContainerChange::Allocated), _) => {
                own(&format!("allocates {}", short_id(container)))
            }
            (Change::Container(container, ContainerChange::Marked), _) => {
                own(&format!("marks {}", short_id(container)))
            }
            (Change::Container(container, _), Some(motion)) => (
                RowKind::Message { from: motion.from, to: motion.to },
                format!("{}: {}", short_id(container), motion.label),
            ),
            (Change::Container(container, _), None) => {
                let verb =
                    if self.history.container(container).ending == Ending::Preempted { "preempts" } else { "kills" };
                own(&format!("{verb} {}", short_id(container)))
            }
        };
        let (time_ms, about) = (self.history.time(step), self.kind(step));
        Some(SequenceRow { step: self.number(step), time_ms, kind, label, about, app, awaits_exit: false })
    }
}
