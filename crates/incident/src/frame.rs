//! The frame at a position.

use yarnscope_explain::frame::{LONG_TREE, is_found, page};
use yarnscope_log::calendar::date;
use yarnscope_log::history::{App, Change, Container, Moment, Presence, Step, Use};
use yarnscope_log::{self as log, Scheduler};
use yarnscope_view::units::{count, listed_amount};
use yarnscope_view::{
    AppRow, AppState, Block, BlockState, ContainerState, Countdown, Failure, Frame, Lifecycle, Listing, Millis,
    NodeRow, NodeState, Page, Position, QueueRow, Share, View, Window,
};

use crate::Incident;
use crate::names::waited_for;

/// More blocks than this cannot be told apart on one node.
const MOST_BLOCKS: usize = 400;

pub(crate) struct FrameBuilder<'a> {
    pub incident: &'a Incident,
    pub moment: Moment<'a>,
    pub view: &'a View,
    pub selected: Option<u32>,
    /// The type of resource shown.
    pub kind: usize,
    pub large: bool,
}

impl Incident {
    pub fn frame(&self, at: &Position, view: &View) -> Result<Frame, Failure> {
        let known = |app: Option<u32>| app.filter(|&app| (app as usize) < self.history.apps.len());
        let (step, time_ms) = self.locate(at, known(view.follow))?;
        let builder = self.builder(step, view, known(view.selected).or(known(view.follow)));
        let (apps, moment) = (builder.apps(), &builder.moment);
        let waiting = builder.selected.or_else(|| moment.longest_waiting());
        Ok(Frame {
            step: self.step(step),
            time_ms,
            last: step == self.history.last(),
            is_logged: true,
            resource: self.resource_kind(builder.kind),
            activity: date(time_ms),
            queues: builder.queues(&apps.items),
            apps,
            nodes: builder.nodes(),
            heat: (builder.large && self.has_heat_map()).then(|| builder.heat(time_ms).into()),
            multi_node: (self.history.scheduler != Some(Scheduler::Fair)).then_some(false),
            reserves: !self.history.reservations.is_empty(),
            motions: self.motion(step).into_iter().collect(),
            lifecycle: builder.lifecycle(),
            // Naming the limit means setting the whole cluster up.
            wait: waiting.and_then(|app| self.wait(moment, app, time_ms, !self.large || builder.selected.is_some())),
            ..Frame::default()
        })
    }

    /// The heat map and the lists, which need no reason for any wait.
    pub(crate) fn preview(&self, time_ms: Millis, view: &View) -> Frame {
        let builder = self.builder(self.history.step_at(time_ms), view, None);
        Frame {
            time_ms,
            is_logged: true,
            resource: self.resource_kind(builder.kind),
            queues: builder.queues(&[]),
            apps: builder.apps(),
            heat: Some(builder.heat(time_ms).into()),
            ..Frame::default()
        }
    }

    pub(crate) fn builder<'a>(&'a self, step: Step, view: &'a View, selected: Option<u32>) -> FrameBuilder<'a> {
        let kind = view.resource.map(usize::from).filter(|&kind| kind < self.history.resource_types.len());
        let (moment, large) = (self.history.moment(step), self.large && !view.paged);
        FrameBuilder { incident: self, moment, view, selected, kind: kind.unwrap_or(self.resource), large }
    }

    pub(crate) fn has_heat_map(&self) -> bool {
        self.history.nodes.len() > Window::ROWS as usize
    }

    /// A queue's guarantee and maximum as parts of the cluster: by the log, or else by the settings beside it.
    pub(crate) fn shares(&self, queue: u32, step: Step) -> Option<[f64; 2]> {
        // The log's are parts of the default partition.
        let logged = self.history.queues[queue as usize].shares.at(step).filter(|_| self.history.labels.is_empty());
        logged.copied().or_else(|| self.settings.as_ref()?.shares[queue as usize])
    }
}

impl FrameBuilder<'_> {
    pub fn total(&self) -> i64 {
        self.moment.total.unwrap_or(self.incident.peak)[self.kind].max(self.moment.used.size[self.kind])
    }

    /// Whether the application is in the chosen queue, or below it.
    pub fn is_in_chosen_queue(&self, app: &App) -> bool {
        let mut lineage = app.queue.at(self.moment.step).into_iter().flat_map(|&own| self.moment.history.lineage(own));
        self.view.filter.queue.is_none_or(|chosen| lineage.any(|queue| queue == chosen))
    }

    fn queues(&self, apps: &[AppRow]) -> Page<QueueRow> {
        let (history, window) = (self.moment.history, &self.view.queues);
        let folds = self.large && window.search.is_empty();
        let is_folded = |queue: u32| {
            let starts_folded = history.queues.len() > LONG_TREE;
            folds
                && !history.queues[queue as usize].is_leaf
                && starts_folded != self.view.filter.toggled.contains(&queue)
        };
        let listed = (0..)
            .zip(&history.queues)
            .filter(|&(id, queue)| is_found(window, &queue.path) && !history.lineage(id).skip(1).any(is_folded));
        page(window, listed.collect(), |(id, queue)| {
            let (held, total) = (self.moment.queues[id as usize], self.total());
            let shares = self.incident.shares(id, self.moment.step).filter(|_| self.moment.total.is_some());
            let [guarantee, maximum] =
                shares.map_or([0, total], |shares| shares.map(|share| (share * total as f64).round() as i64));
            let used = held.size[self.kind];
            let over = (shares.is_some() && used > guarantee).then(|| format!("{} over", self.text(used - guarantee)));
            let reservations = (held.reservations > 0).then(|| count(held.reservations.into(), "reservation"));
            let own = apps.iter().filter(|app| app.queue == Some(id) && app.used > 0);
            QueueRow {
                id,
                path: queue.path.clone(),
                depth: history.lineage(id).count() as u32 - 1,
                leaf: queue.is_leaf,
                folded: is_folded(id),
                summary: [self.held(&held)].into_iter().chain(over).chain(reservations).collect::<Vec<_>>().join(" · "),
                total,
                used,
                used_by: own.map(|app| Share { app: app.id, amount: app.used }).collect(),
                reserved: held.reserved[self.kind],
                guarantee,
                maximum,
                are_limits_unknown: shares.is_none(),
                ..QueueRow::default()
            }
        })
    }

    fn text(&self, amount: i64) -> String {
        match self.large {
            true => listed_amount(&self.incident.resource_kind(self.kind).name, amount),
            false => self.incident.amount(self.kind, amount),
        }
    }

    fn held(&self, held: &Use) -> String {
        format!("{}{}", if held.unsized_containers > 0 { "at least " } else { "" }, self.text(held.size[self.kind]))
    }

    fn apps(&self) -> Page<AppRow> {
        let (incident, window, step) = (self.incident, &self.view.apps, self.moment.step);
        let history = self.moment.history;
        let lists_ended = !window.search.is_empty() || self.large && self.view.filter.listing == Listing::All;
        let candidates: Vec<u32> = match lists_ended {
            true => history.shown_apps().filter(|(_, app)| app.appeared <= step).map(|(number, _)| number).collect(),
            false => {
                let named = incident
                    .subjects(step)
                    .0
                    .into_iter()
                    .chain(self.selected)
                    .filter(|&app| history.app(app).appeared <= step);
                let mut apps: Vec<u32> = self.moment.apps.iter().map(|&(app, _)| app).chain(named).collect();
                apps.sort_unstable();
                apps.dedup();
                apps
            }
        };
        let is_listed = |&number: &u32| {
            let app = history.app(number);
            let mut names = [Some(&*app.id), app.title.as_deref(), history.user_of(app)].into_iter().flatten();
            let is_of_kind = !self.large || self.view.filter.listing != Listing::Waiting || app.wait_at(step).is_some();
            is_of_kind && self.is_in_chosen_queue(app) && names.any(|name| is_found(window, name))
        };
        page(window, candidates.into_iter().filter(is_listed).collect(), |number| {
            let (app, held) = (history.app(number), self.moment.use_of(number));
            let (state, wait) = (app_state(app.state_at(step)), app.wait_at(step));
            let preempted = incident.preempted(app, step).iter().sum::<u32>();
            let parts = [
                // On a stage, its countdown says so.
                wait.filter(|_| self.large).map_or(Some(count(held.containers.into(), "container")), |wait| {
                    Some(format!("waiting {}", waited_for(wait.kind)))
                }),
                (held.containers > 0).then(|| self.held(&held)),
                (preempted > 0).then(|| format!("{preempted} preempted")),
                (state == AppState::Running && wait.is_none()).then(|| "asks unknown".into()),
            ];
            let label = |wait: &log::history::Wait| format!("waits {}", waited_for(wait.kind));
            AppRow {
                id: number,
                name: incident.app_name(number),
                user: history.user_of(app).unwrap_or("unknown").into(),
                queue: app.queue.at(step).copied(),
                state,
                summary: parts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
                containers: held.containers,
                used: held.size[self.kind],
                reserved: held.reserved[self.kind],
                preempted,
                asks: Vec::new(),
                hang: wait.map(|wait| Countdown {
                    label: label(wait),
                    since_ms: history.time(wait.from),
                    fires_ms: None,
                }),
            }
        })
    }

    fn nodes(&self) -> Page<NodeRow> {
        let (history, window) = (self.moment.history, &self.view.nodes);
        if let Some(node) = self.zoom() {
            return Page { first: node, total: history.nodes.len() as u32, items: vec![self.node(node)] };
        }
        let is_listed = |&node: &u32| {
            self.moment.nodes[node as usize].presence.is_some() && is_found(window, self.incident.node_name(node))
        };
        let unnamed = self.incident.unnamed_node();
        let listed =
            history.has_unplaced_containers().then_some(unnamed).into_iter().chain((0..unnamed).filter(is_listed));
        page(window, listed.collect(), |node| if node == unnamed { self.unnamed_node() } else { self.node(node) })
    }

    pub fn zoom(&self) -> Option<u32> {
        self.view.filter.node.filter(|&node| node < self.incident.unnamed_node())
    }

    fn node(&self, id: u32) -> NodeRow {
        let (history, own) = (self.moment.history, &self.moment.nodes[id as usize]);
        let containers = self.blocks(own.containers.iter().copied());
        let booked =
            own.booked.map_or_else(|| containers.iter().map(|block| block.size).sum(), |booked| booked[self.kind]);
        let reservation = own.reservation.map(|reservation| Block {
            id: reservation
                .name
                .map_or_else(|| format!("reservation_{id}"), |name| history.container_id(reservation.app, name)),
            ..self.block(reservation.app, history.reserved_size(reservation), BlockState::Reserved)
        });
        NodeRow {
            id,
            name: self.incident.node_name(id).into(),
            partition: history.nodes[id as usize]
                .label
                .map_or(String::new(), |label| history.labels[label as usize].name.clone()),
            state: match (own.presence, own.booked.and(own.capacity)) {
                (Some(Presence::Removed(_)), _) => NodeState::Lost,
                (_, None) => NodeState::Unknown,
                (_, Some(_)) => NodeState::Up,
            },
            capacity: own.capacity.map_or(0, |capacity| capacity[self.kind]),
            booked,
            containers,
            reservation,
            ..NodeRow::default()
        }
    }

    /// Holds the containers whose nodes the log does not name: under the FairScheduler, all but the AMs.
    fn unnamed_node(&self) -> NodeRow {
        let containers =
            self.blocks(self.moment.containers.iter().copied().filter(|container| container.node.is_none()));
        NodeRow {
            id: self.incident.unnamed_node(),
            name: "Node not logged".into(),
            state: NodeState::Unknown,
            booked: containers.iter().map(|block| block.size).sum(),
            containers,
            ..NodeRow::default()
        }
    }

    fn blocks<'c>(&self, containers: impl Iterator<Item = &'c Container>) -> Vec<Block> {
        let (history, step) = (self.moment.history, self.moment.step);
        let block = |container: &Container| {
            let state = match container {
                _ if container.ended <= step => BlockState::Exiting,
                _ if container.marked <= step => BlockState::ToBePreempted,
                _ if container.running <= step => BlockState::Running,
                _ => BlockState::NotLaunched,
            };
            let (id, is_am) = (self.incident.container_id(container), container.is_am);
            Block { id, is_am, ..self.block(container.app, history.size(container), state) }
        };
        containers.take(MOST_BLOCKS).map(block).collect()
    }

    fn block(&self, app: u32, size: Option<yarnscope_core::Resource>, state: BlockState) -> Block {
        let (app_name, size) = (self.incident.app_number(app).into(), size.map_or(0, |size| size[self.kind]));
        Block { id: String::new(), app, app_name, is_am: false, size, state, due_ms: None, renewals: 0 }
    }

    fn lifecycle(&self) -> Option<Lifecycle> {
        let (incident, step) = (self.incident, self.moment.step);
        let container =
            match (self.view.container.as_deref().and_then(|id| incident.find_container(id)), incident.change(step)) {
                (Some(chosen), _) => chosen,
                (None, Change::Container(container, _)) => incident.history.container(container),
                _ => return None,
            };
        let [before, state] = [step.saturating_sub(1), step].map(|step| container_state(container.state_at(step)));
        let from = Some(before).filter(|&before| before != state);
        Some(Lifecycle {
            container: incident.container_id(container),
            app: container.app,
            state,
            from,
            invalid_event: None,
        })
    }
}

pub(crate) fn app_state(state: Option<log::AppState>) -> AppState {
    match state {
        None => AppState::Unknown,
        Some(log::AppState::Accepted) => AppState::Accepted,
        Some(log::AppState::Running) => AppState::Running,
        Some(log::AppState::Finishing) => AppState::Finishing,
        Some(log::AppState::Finished) => AppState::Finished,
        Some(log::AppState::Failed) => AppState::Failed,
        Some(log::AppState::Killed) => AppState::Killed,
    }
}

fn container_state(state: log::ContainerState) -> ContainerState {
    match state {
        log::ContainerState::New => ContainerState::New,
        log::ContainerState::Reserved => ContainerState::Reserved,
        log::ContainerState::Allocated => ContainerState::Allocated,
        log::ContainerState::Acquired => ContainerState::Acquired,
        log::ContainerState::Running => ContainerState::Running,
        log::ContainerState::Completed => ContainerState::Completed,
        log::ContainerState::Released => ContainerState::Released,
        log::ContainerState::Killed => ContainerState::Killed,
        log::ContainerState::Expired => ContainerState::Expired,
    }
}
