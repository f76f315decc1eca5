//! Each node: what the ResourceManager has booked, above what really runs.

use yarnscope_view::units::amount;
use yarnscope_view::{Block, BlockState, Candidate, Frame, NodeRow, NodeState, Verdict};

use super::blocks::{self, owner};
use super::step_timing::{StepTiming, verdict_colour};
use super::{Action, Item, Layer, Rect, Scene, portion, text};

const GAP: i32 = 12;
const PADDING: i32 = 12;
const BOOKS: &str = "What the ResourceManager has charged to this node. It decides by this alone.";
const RUNNING: &str = "The processes that the NodeManager has. The ResourceManager learns of them only at heartbeats.";

/// The heights of a node's parts.
#[derive(Clone, Copy)]
struct Density {
    header: i32,
    containers: i32,
    processes: i32,
    reservation: i32,
}

const DENSITIES: [Density; 7] = [
    Density { header: 46, containers: 76, processes: 44, reservation: 30 },
    Density { header: 42, containers: 58, processes: 32, reservation: 26 },
    Density { header: 40, containers: 48, processes: 28, reservation: 26 },
    Density { header: 36, containers: 42, processes: 24, reservation: 24 },
    Density { header: 34, containers: 34, processes: 20, reservation: 22 },
    Density { header: 32, containers: 28, processes: 16, reservation: 20 },
    Density { header: 26, containers: 20, processes: 8, reservation: 16 },
];

impl Density {
    fn height(self, reserved: bool) -> i32 {
        self.header + self.containers + 4 + self.processes + if reserved { 4 + self.reservation } else { 0 } + 10
    }

    /// The roomiest in which `rows` of nodes fit, with one reservation, so that one coming or going resizes nothing.
    fn fitting(rows: i32, room: i32) -> Self {
        let fits = |density: &Self| (rows - 1) * (density.height(false) + GAP) + density.height(true) <= room;
        DENSITIES
            .into_iter()
            .find(fits)
            .unwrap_or(DENSITIES[DENSITIES.len() - if rows > 4 || room > 0 { 1 } else { 2 }])
    }
}

/// Lays the nodes out from the top of `area`, and gives the height that they take.
pub(super) fn add(scene: &mut Scene, frame: &Frame, step_timing: &StepTiming, area: Rect) -> i32 {
    let nodes = &frame.nodes.items;
    let columns = if nodes.len() > 5 { (area.width / 320).clamp(1, 3) } else { 1 };
    let density = Density::fitting(nodes.len().div_ceil(columns as usize) as i32, area.height);
    let width = (area.width - (columns - 1) * GAP) / columns;
    let longest = nodes.iter().map(|node| node.capacity.max(extent(node))).max().unwrap_or(0);
    let mut y = area.y;
    for row in nodes.chunks(columns as usize) {
        let height = density.height(row.iter().any(|node| node.reservation.is_some()));
        for (column, node) in (0..).zip(row) {
            let rect = Rect::new(area.x + column * (width + GAP), y, width, height);
            // Nodes share one scale, except that a small one is not drawn too small to read.
            let full = longest.min(node.capacity.max(extent(node)).saturating_mul(3));
            let card = Card { frame, node, rect, density, full };
            card.add_header(scene, step_timing);
            card.add_lanes(scene);
        }
        y += height + GAP;
    }
    (y - GAP - area.y).max(0)
}

/// What is booked, and then what runs unbooked.
pub(super) fn occupants(node: &NodeRow) -> impl Iterator<Item = &Block> {
    let unbooked = node.processes.iter().filter(|process| node.containers.iter().all(|block| block.id != process.id));
    node.containers.iter().chain(unbooked)
}

fn extent(node: &NodeRow) -> i64 {
    occupants(node).fold(0, |sum: i64, block| sum.saturating_add(block.size))
}

struct Card<'a> {
    frame: &'a Frame,
    node: &'a NodeRow,
    rect: Rect,
    density: Density,
    /// The amount that a whole lane stands for.
    full: i64,
}

impl Card<'_> {
    fn amount(&self, value: i64) -> String {
        amount(&self.frame.resource.name, value)
    }

    fn key(&self, part: &str) -> String {
        format!("node:{}:{part}", self.node.id)
    }

    fn is_narrow(&self) -> bool {
        self.rect.width < 460
    }

    fn add_header(&self, scene: &mut Scene, step_timing: &StepTiming) {
        let Self { node, rect, .. } = *self;
        let [booked, running, capacity] = [node.booked, node.running, node.capacity].map(|value| self.amount(value));
        let look = if node.state == NodeState::Up { "card" } else { "absent" };
        let card = Item::new(format!("node:{}", node.id), rect, Layer::Card).body(10, look);
        scene.add(card.titled(format!("Node {}: {booked} booked and {running} running, of {capacity}", node.name)));

        let header = Rect::new(rect.x + PADDING, rect.y + self.density.header / 2 - 10, rect.width - 2 * PADDING, 20);
        let name = text::fit(&node.name, 14, header.width / 3);
        let name_end = text::width(&name, 14) + 8;
        let room = Rect { x: header.x + name_end, width: header.width - name_end, ..header };
        let taken = self.add_status(scene, room).max(self.add_verdict(scene, room, step_timing));
        let facts = [capacity.as_str(), &node.partition, node.rack.trim_start_matches('/')];
        let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty() && *fact != "default-rack").collect();
        let facts = text::first_that_fits(&[&facts.join(" · "), &capacity], 12, room.width - taken - 6);
        let title = Item::new(self.key("name"), header, Layer::Detail).text(0, 15, "name", name);
        scene.add(title.text(name_end, 15, "muted", facts));
    }

    /// How the node stands, at the right of `room`. Gives its width.
    fn add_status(&self, scene: &mut Scene, room: Rect) -> i32 {
        let node = self.node;
        let (colour, words) = match node.state {
            NodeState::Lost => ("is-bad", "lost".to_owned()),
            NodeState::Silent => ("is-warn", "down, and not missed yet".to_owned()),
            NodeState::Up if node.overflow > 0 => {
                ("is-bad", format!("overcommitted by {}", self.amount(node.overflow)))
            }
            NodeState::Up => ("", format!("{} free", self.amount((node.capacity - node.booked).max(0)))),
        };
        let words = text::fit(&words, 12, room.width - 8);
        let width = text::width(&words, 12) + 8;
        let class = if colour.is_empty() { "own end" } else { "own end strong" };
        let item = Item::new(self.key("status"), room, Layer::Detail).coloured(colour);
        scene.add(item.text(room.width - 4, 15, class, words));
        width
    }

    /// The scan's verdict, which covers the status. Gives its width.
    fn add_verdict(&self, scene: &mut Scene, room: Rect, step_timing: &StepTiming) -> i32 {
        let scan = &self.frame.scan;
        let Some(index) = scan.iter().position(|candidate| candidate.node == self.node.id) else { return 0 };
        let Candidate { verdict, text: reason, .. } = &scan[index];
        let item = |kind: &str, rect, layer| {
            let key = format!("{kind}:{}:{}", self.frame.step.number, self.node.id);
            Item::new(key, rect, layer).coloured(verdict_colour(*verdict)).timed(step_timing.visit(index))
        };
        scene.add(item("glow", self.rect, Layer::Glow).body(10, "card"));

        let outcome = format!("{reason} → {}", verdict.into_str());
        let decided = matches!(verdict, Verdict::Allocated | Verdict::Reserved);
        let spelt_out = decided && text::width(&outcome, 12) <= room.width - 90;
        let words = if spelt_out { outcome } else { text::fit(reason, 12, room.width - 34) };
        let covered = if self.node.overflow > 0 { 170 } else { 90 };
        let width = (text::width(&words, 12) + 32).max(covered).min(room.width);
        let pill = item("verdict", Rect { x: room.right() - width, width, ..room }, Layer::Message);
        let pill = pill.body(10, "tint").boxed(Rect::new(2, 2, 16, 16), 8, "solid");
        let pill = match (scan.len(), verdict) {
            (2.., _) => pill.text(10, 14, "small strong middle inverse", (index + 1).to_string()),
            (_, Verdict::Allocated) => pill.path("knockout", "M6 10l2.5 3 5-6".to_owned()),
            (_, Verdict::Reserved) => pill.path("knockout", "M8 7v6m4-6v6".to_owned()),
            _ => pill.path("knockout", "M7 7l6 6m0-6l-6 6".to_owned()),
        };
        scene.add(pill.text(25, 14, "own strong", words).titled(format!("{}: {reason}", self.node.name)));
        width
    }

    /// The stretch of a lane from `start`, for `size`.
    fn span(&self, lane: Rect, start: i64, size: i64) -> Rect {
        let [left, right] = [start, start.saturating_add(size)].map(|value| portion(value, self.full, lane.width));
        Rect { x: lane.x + left, width: (right - left - 2).max(1), ..lane }
    }

    /// Draws a lane's label, and gives its whole length.
    fn lane(&self, scene: &mut Scene, y: i32, height: i32, [long, short]: [&str; 2], meaning: &'static str) -> Rect {
        let (label, indent) = if self.is_narrow() { (short, 66) } else { (long, 104) };
        let lane = Rect::new(self.rect.x + indent, y, self.rect.width - indent - PADDING + 2, height);
        scene.add(blocks::term(self.key(long), self.rect.x + PADDING, y + height / 2 + 4, label, meaning));
        lane
    }

    fn add_lanes(&self, scene: &mut Scene) {
        let Self { node, density, .. } = *self;
        let containers =
            self.lane(scene, self.rect.y + density.header, density.containers, ["On the books", "Booked"], BOOKS);
        let processes =
            self.lane(scene, containers.bottom() + 4, density.processes, ["Really running", "Running"], RUNNING);
        for (name, lane) in [("books", containers), ("processes", processes)] {
            scene.add(Item::new(self.key(name), self.span(lane, 0, node.capacity), Layer::Detail).body(6, "track"));
        }

        // A process stands under its booking. One without a booking comes after them all, which may be past the end.
        let mut start = 0;
        for (index, block) in occupants(node).enumerate().filter(|(_, block)| block.size > 0) {
            let (above, below) = (self.span(containers, start, block.size), self.span(processes, start, block.size));
            let booked = index < node.containers.len();
            if booked {
                scene.add(self.booking(block, above));
                self.add_victim_rank(scene, block, above);
            }
            if let Some(process) = node.processes.iter().find(|process| process.id == block.id) {
                scene.add(
                    self.process(process, below, booked)
                        .flying_from([Rect { y: above.bottom() - below.height, ..below }]),
                );
            }
            start = start.saturating_add(block.size);
        }

        if node.overflow > 0 {
            let beyond = self.span(containers, node.capacity, node.overflow);
            let rect =
                Rect::new(beyond.x - 1, containers.y - 3, beyond.width + 4, processes.bottom() - containers.y + 6);
            let words =
                text::first_that_fits(&[&format!("{} too many", self.amount(node.overflow)), "over"], 12, rect.width);
            let words = if node.booked > node.capacity { String::new() } else { words };
            let item = Item::new(self.key("overflow"), rect, Layer::Mark).coloured("is-bad").body(7, "overflow");
            scene.add(item.text(rect.width / 2, containers.height / 2 + 7, "own strong middle", words));
        }
        if let Some(block) = &node.reservation {
            let labels = ["Reservation", "Reserved"];
            let lane =
                self.lane(scene, processes.bottom() + 4, density.reservation, labels, blocks::meaning("reservation"));
            scene.add(self.booking(block, self.span(lane, (node.capacity - block.size).max(0), block.size)));
        }
    }

    fn block(&self, lane: &str, block: &Block, rect: Rect, state: BlockState) -> Item {
        let role = if block.is_am { " (AM)" } else { "" };
        let title = format!(
            "{}{role}, {} on {}: {}",
            block.id,
            self.amount(block.size),
            self.node.name,
            blocks::state_name(state)
        );
        let item = Item::new(format!("{lane}:{}", block.id), rect, Layer::Block).coloured(owner(block.app));
        blocks::shaped(item, state).titled(title)
    }

    fn booking(&self, block: &Block, rect: Rect) -> Item {
        let item = self.block("book", block, rect, block.state).offering(Action::SelectContainer(block.id.clone()));
        blocks::labelled(item, block, &self.amount(block.size), self.frame.time_ms)
    }

    fn process(&self, block: &Block, rect: Rect, booked: bool) -> Item {
        // A mark is the ResourceManager's alone: the process knows nothing of it.
        let state = if block.state == BlockState::ToBePreempted { BlockState::Running } else { block.state };
        let item = self.block("run", block, rect, state);
        if booked || rect.height < 16 {
            return item;
        }
        let name = &block.app_name;
        let words = text::first_that_fits(&[&format!("{name}, off the books"), name], 11, rect.width - 10);
        let class = if state == BlockState::Running { "small strong inverse" } else { "small strong" };
        // At the left, clear of the edge that it may overflow.
        item.text(8, rect.height / 2 + 4, class, words)
    }

    fn add_victim_rank(&self, scene: &mut Scene, block: &Block, rect: Rect) {
        let Some(rank) = self.frame.victims.iter().position(|victim| *victim == block.id) else { return };
        let badge = Rect::new(rect.right() - 14, rect.y - 8, 19, 19);
        let item = Item::new(format!("victim:{}", block.id), badge, Layer::Mark).coloured("is-bad").body(10, "bubble");
        let item = item.text(10, 14, "small strong middle inverse", (rank + 1).to_string());
        scene.add(item.titled(format!("Victim {} of this round", rank + 1)));
    }
}
