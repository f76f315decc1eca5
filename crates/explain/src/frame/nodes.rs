//! Nodes, and the scan over them.

use yarnscope_core::{Container, ContainerInfo, Event, Input, NodeId, Resource, Rule, Trace};
use yarnscope_sim::{Process, ProcessState};
use yarnscope_view::{Block, BlockState, Candidate, NodeRow, NodeState, Page, Verdict};

use super::{FrameBuilder, is_found, page};
use crate::step_event::{input, traces};

const MAX_CANDIDATES: usize = 64;

impl FrameBuilder<'_> {
    pub(super) fn nodes(&self) -> Page<NodeRow> {
        let (describer, window) = (self.describer, &self.view.nodes);
        if let Some(node) = self.zoom() {
            return Page { first: node.0, total: describer.scenario.nodes.len() as u32, items: vec![self.node(node)] };
        }
        let relevant = self.relevant_nodes();
        let listed = |id: &NodeId| {
            let spec = &describer.scenario.nodes[id.index()];
            let joined = !spec.joins_later || describer.rm.node(*id).is_some();
            joined
                && (is_found(window, &spec.name) || is_found(window, &describer.scenario.racks[spec.rack.index()]))
                && relevant.as_ref().is_none_or(|relevant| relevant.binary_search(id).is_ok())
        };
        let ids = (0..describer.scenario.nodes.len()).map(NodeId::from_index).filter(listed).collect();
        page(window, ids, |id| self.node(id))
    }

    /// When following an application on more nodes than fit: those that it uses, and the nearest to having room.
    fn relevant_nodes(&self) -> Option<Vec<NodeId>> {
        let app = self.follow.filter(|_| self.describer.scenario.nodes.len() > self.view.nodes.count as usize)?;
        let attempt = self.describer.attempt(app);
        let own = attempt
            .into_iter()
            .flat_map(|attempt| attempt.containers().map(|(_, node)| node).chain(attempt.reserved_nodes()));
        let checks = self.describer.rm.diagnose(app).map_or(Vec::new(), |diagnosis| diagnosis.checks);
        let roomiest = checks.iter().filter_map(|check| match check.rule {
            Rule::AnyNodeFits { roomiest, .. } => roomiest.map(|(node, _)| node),
            _ => None,
        });
        let mut nodes: Vec<_> = own.chain(roomiest).chain(self.content.subjects().1).collect();
        nodes.sort();
        Some(nodes)
    }

    fn node(&self, id: NodeId) -> NodeRow {
        let describer = self.describer;
        let (spec, rm_node, manager) =
            (&describer.scenario.nodes[id.index()], describer.rm.node(id), describer.sim.node_manager(id));
        let containers = rm_node.into_iter().flat_map(|node| node.containers.iter());
        let booking = |process: &Process| rm_node?.container(process.container.id);
        let unbooked = manager
            .processes()
            .iter()
            .filter(|process| process.state != ProcessState::Queued && booking(process).is_none());
        let unbooked: Resource = unbooked.map(|process| process.container.size).sum();
        let booked = rm_node.map_or(Resource::ZERO, |node| node.allocated);
        let process = |process: &Process| {
            let state = match process.state {
                ProcessState::Queued => BlockState::NotLaunched,
                ProcessState::Running => BlockState::Running,
                ProcessState::Stopping => BlockState::Exiting,
            };
            self.block(&process.container, state)
        };
        let reservation = rm_node.and_then(|node| node.reservation.as_ref());
        NodeRow {
            id: id.0,
            name: spec.name.to_string(),
            rack: describer.scenario.racks[spec.rack.index()].to_string(),
            partition: describer.label(spec.partition).into(),
            state: match (rm_node, manager.is_up()) {
                (None, false) if describer.sim.steps() > 0 => NodeState::Lost,
                (Some(_), false) => NodeState::Silent,
                _ => NodeState::Up,
            },
            capacity: self.amount(spec.capacity),
            booked: self.amount(booked),
            running: self.amount(manager.running()),
            overflow: self.amount((booked + unbooked).saturating_sub(spec.capacity)),
            containers: containers
                .map(|container| self.booked_block(container, manager.processes().get(container.info.id)))
                .collect(),
            processes: manager.processes().iter().map(process).collect(),
            reservation: reservation.map(|reserved| self.block(&reserved.info, BlockState::Reserved)),
        }
    }

    fn booked_block(&self, container: &Container, process: Option<&Process>) -> Block {
        let state = if container.state.is_final() {
            BlockState::Exiting
        } else if container.kill_at.is_some() || container.killable {
            BlockState::ToBePreempted
        } else if container.seen_running || process.is_some_and(|process| process.state != ProcessState::Queued) {
            BlockState::Running
        } else {
            BlockState::NotLaunched
        };
        let kill_ms = container.kill_at.filter(|_| state == BlockState::ToBePreempted);
        Block { kill_ms, ..self.block(&container.info, state) }
    }

    fn block(&self, container: &ContainerInfo, state: BlockState) -> Block {
        Block {
            id: self.describer.container_id(container.id),
            app: container.id.app().0,
            app_name: self.describer.app(container.id.app()).into(),
            is_am: container.is_am,
            size: self.amount(container.size),
            state,
            kill_ms: None,
        }
    }

    /// The first search for the step's application. Without multi-node placement it has one candidate.
    pub(super) fn scan(&self) -> Vec<Candidate> {
        let (Some(step), (Some(subject), _)) = (self.content.step(), self.content.subjects()) else {
            return Vec::new();
        };
        let candidates = traces(step).find_map(|trace| match trace {
            Trace::Candidates { app, nodes, .. } if *app == subject => Some(nodes.clone()),
            _ => None,
        });
        let heartbeat = if let Some(Input::NodeHeartbeat(beat)) = input(step) { Some(beat.node) } else { None };
        let several = candidates.is_some();
        let mut scan: Vec<_> = candidates
            .unwrap_or_default()
            .into_iter()
            .chain(heartbeat.filter(|_| !several))
            .map(|node| (node, None))
            .collect();
        for event in &step.events {
            let Some((app, node, verdict, text)) = self.verdict(event) else { continue };
            if app != subject {
                continue;
            }
            match scan.iter_mut().find(|(candidate, _)| *candidate == node) {
                Some((_, Some((Verdict::Allocated | Verdict::Reserved, _)))) => {}
                Some((_, slot)) => *slot = Some((verdict, text)),
                None => scan.push((node, Some((verdict, text)))),
            }
        }
        if scan.iter().all(|(_, verdict)| verdict.is_none()) {
            return Vec::new();
        }
        let decisive =
            |verdict: &Option<(Verdict, String)>| matches!(verdict, Some((verdict, _)) if *verdict != Verdict::Skipped);
        let shown =
            scan.into_iter().enumerate().filter(|(place, (_, verdict))| *place < MAX_CANDIDATES || decisive(verdict));
        let candidates = shown.map(|(_, (node, verdict))| {
            let (verdict, text) = verdict.unwrap_or((Verdict::NotReached, "not tried".into()));
            Candidate { node: node.0, verdict, text }
        });
        candidates.collect()
    }

    fn verdict(&self, event: &Event) -> Option<(yarnscope_core::AppId, NodeId, Verdict, String)> {
        let describer = self.describer;
        let on = |container: &ContainerInfo, verdict, text| Some((container.id.app(), container.node, verdict, text));
        let short = |request, free| describer.arithmetic(&Rule::NodeHasRoom { request, free }, false);
        match event {
            Event::Allocated { container, .. } => {
                on(container, Verdict::Allocated, format!("{} fits", describer.size(container.size)))
            }
            Event::Reserved { container } => {
                on(container, Verdict::Reserved, short(container.size, describer.rm.node(container.node)?.free()))
            }
            Event::Trace(trace) => match **trace {
                Trace::Skipped { app, node, ref rule } => {
                    Some((app?, node?, Verdict::Skipped, describer.verdict(rule)))
                }
                Trace::ProposalRefused { app, node, rule: Rule::NodeReserved { node: own, .. }, .. } if own != node => {
                    Some((app, node, Verdict::Refused, format!("only {} will do", describer.node(own))))
                }
                Trace::ProposalRefused { app, node, ref rule, .. } => {
                    Some((app, node, Verdict::Refused, describer.verdict(rule)))
                }
                Trace::ReservationRenewed { ref container, free } => {
                    on(container, Verdict::Reserved, short(container.size, free))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
