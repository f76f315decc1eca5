//! Nodes, and the scan over them.

use yarnscope_core::{Container, ContainerInfo, Event, Input, NodeId, Resource, Rule, Trace};
use yarnscope_sim::{Process, ProcessState};
use yarnscope_view::{Block, BlockState, Candidate, NodeRow, NodeState, Page, Turn, Verdict};

use super::{FrameBuilder, has_heat_map, is_found, page};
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
            let due_ms = process.exit_at.filter(|_| state == BlockState::Exiting);
            Block { due_ms, ..self.block(&process.container, state) }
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
            reservation: reservation.map(|reserved| Block {
                renewals: describer.renewals(&reserved.info),
                ..self.block(&reserved.info, BlockState::Reserved)
            }),
            turn: None,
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
        let due_ms = container.kill_at.filter(|_| state == BlockState::ToBePreempted);
        Block { due_ms, ..self.block(&container.info, state) }
    }

    pub(super) fn block(&self, container: &ContainerInfo, state: BlockState) -> Block {
        Block {
            id: self.describer.container_id(container.id),
            app: container.id.app().0,
            app_name: self.describer.app(container.id.app()).into(),
            is_am: container.is_am,
            size: self.amount(container.size),
            state,
            due_ms: None,
            renewals: 0,
        }
    }

    /// The candidates of the first search for the step's application, if it had several.
    fn candidates(&self) -> Option<Vec<NodeId>> {
        let subject = self.content.subjects().0?;
        traces(self.content.step()?).find_map(|trace| match trace {
            Trace::Candidates { app, nodes, .. } if *app == subject => Some(nodes.clone()),
            _ => None,
        })
    }

    /// What a node held before this step's containers were placed.
    pub(super) fn held_before(&self, node: NodeId) -> Resource {
        let placed = self.placed().filter(|container| container.node == node).map(|container| container.size).sum();
        self.describer.rm.node(node).map_or(Resource::ZERO, |node| node.allocated.saturating_sub(placed))
    }

    pub(super) fn placed(&self) -> impl Iterator<Item = &ContainerInfo> {
        let events = self.content.step().into_iter().flat_map(|step| &step.events);
        events.filter_map(|event| if let Event::Allocated { container, .. } = event { Some(container) } else { None })
    }

    /// Ranks the nodes as this step's search tried them, or else as the next one would. Gives whether that order is stale.
    pub(super) fn add_turns(&self, rows: &mut [NodeRow]) -> bool {
        let (describer, searched) = (self.describer, self.candidates().unwrap_or_default());
        let mut is_stale = false;
        for partition in describer.partitions().filter(|_| !has_heat_map(describer.scenario)) {
            let sorted = describer.rm.node_order(partition);
            let is_searched = searched.first().is_some_and(|first| sorted.contains(first));
            let order = if is_searched { &searched } else { &sorted };
            let mut last = Resource::ZERO;
            for (rank, &node) in (1..).zip(order) {
                let Some(present) = describer.rm.node(node) else { continue };
                let held = if is_searched { self.held_before(node) } else { present.allocated };
                is_stale |= held < std::mem::replace(&mut last, held);
                let verb = if held == present.allocated { "holds" } else { "held" };
                let turn = Turn { rank, sort_key: format!("{verb} {}", describer.size(held)) };
                rows.iter_mut().find(|row| row.id == node.0).into_iter().for_each(|row| row.turn = Some(turn.clone()));
            }
        }
        is_stale
    }

    /// The first search for the step's application. Without multi-node placement it has one candidate.
    pub(super) fn scan(&self) -> Vec<Candidate> {
        let (Some(step), (Some(subject), _)) = (self.content.step(), self.content.subjects()) else {
            return Vec::new();
        };
        let candidates = self.candidates();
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
