//! Each node's containers. One splits in two where the ResourceManager's view and the machine's differ.

use yarnscope_view::units::amount;
use yarnscope_view::{Block, BlockState, Candidate, Fate, Frame, NodeRow, NodeState, Verdict};

use super::blocks::{self, owner};
use super::step_timing::{StepTiming, verdict_colour};
use super::{Action, Item, Layer, Rect, Scene, handles, portion, text};

const GAP: i32 = 10;
const PADDING: i32 = 12;
const BOOKS: &str = "What the ResourceManager has charged to this node. It decides by this alone.";
const RUNNING: &str = "The processes that the NodeManager has. The ResourceManager learns of them only at heartbeats.";
const AGREED: &str = "What the ResourceManager has charged to this node is what runs there.";

/// The heights of a node's parts.
#[derive(Clone, Copy)]
struct Density {
    header: i32,
    containers: i32,
    /// With the space above it.
    reservation: i32,
}

impl Density {
    /// Shares out a node's part of the room. No node needs the `reservation` strip if the run never `reserves`.
    fn fitting(height: i32, reserves: bool) -> Self {
        let header = (height / 4).clamp(28, 44);
        let reservation = if reserves { (height / 5).clamp(20, 34) } else { 0 };
        Self { header, containers: (height - header - reservation - 8).clamp(32, 150), reservation }
    }

    fn height(self) -> i32 {
        self.header + self.containers + self.reservation + 8
    }
}

/// Lays the nodes out from the top of `area`, and gives the height that they take.
pub(super) fn add(scene: &mut Scene, frame: &Frame, step_timing: &StepTiming, area: Rect, has_handles: bool) -> i32 {
    let nodes = &frame.nodes.items;
    let columns = if nodes.len() > 5 { (area.width / 320).clamp(1, 3) } else { 1 };
    let rows = nodes.len().div_ceil(columns as usize).max(1) as i32;
    // Without a height to fill, few nodes can still afford two lines on a container.
    let room = if area.height > 0 { (area.height + GAP) / rows - GAP } else { 150 - 25 * rows };
    let density = Density::fitting(room, frame.reserves || nodes.iter().any(|node| node.reservation.is_some()));
    let width = (area.width - (columns - 1) * GAP) / columns;
    let longest = nodes.iter().filter(|node| node.capacity > 0).map(|node| node.capacity.max(extent(node))).max();
    let pitch = density.height() + GAP;
    for (index, node) in (0..).zip(nodes) {
        let (x, y) = (area.x + index % columns * (width + GAP), area.y + index / columns * pitch);
        // Nodes share one scale, except that a small one is not drawn too small to read.
        let own = node.capacity.max(extent(node));
        let full = longest.unwrap_or(own).clamp(own, own.saturating_mul(3));
        let card = Card { frame, node, rect: Rect::new(x, y, width, density.height()), density, full };
        card.add_header(scene, step_timing, has_handles);
        card.add_lanes(scene);
    }
    rows * pitch - GAP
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

    fn size_of(&self, block: &Block) -> String {
        if block.size == 0 && self.frame.is_logged { "size unknown".into() } else { self.amount(block.size) }
    }

    fn key(&self, part: &str) -> String {
        format!("node:{}:{part}", self.node.id)
    }

    fn is_narrow(&self) -> bool {
        self.rect.width < 460
    }

    fn add_header(&self, scene: &mut Scene, step_timing: &StepTiming, has_handles: bool) {
        let Self { node, rect, .. } = *self;
        let [booked, running, capacity] = [node.booked, node.running, node.capacity].map(|value| self.amount(value));
        let look = if matches!(node.state, NodeState::Up | NodeState::Unknown) { "card" } else { "absent" };
        let card = Item::new(format!("node:{}", node.id), rect, Layer::Card).body(10, look);
        let figures = format!(": {booked} booked and {running} running, of {capacity}");
        scene.add(card.titled(format!("Node {}{}", node.name, if self.frame.is_logged { "" } else { &figures })));
        let capacity = if node.capacity == 0 && self.frame.is_logged { String::new() } else { capacity };

        let width = rect.width - 2 * PADDING - if has_handles { handles::FAIL_WIDTH } else { 0 };
        let mut header = Rect::new(rect.x + PADDING, rect.y + self.density.header / 2 - 10, width, 20);
        if let Some(turn) = &node.turn {
            let badge = Item::new(self.key("turn"), Rect { width: 20, ..header }, Layer::Detail).coloured("is-ink");
            let badge = badge.body(10, "solid").text(10, 14, "small strong middle inverse", turn.rank.to_string());
            scene.add(
                badge.titled(format!("Candidate {}: it {}", turn.rank, turn.sort_key)).timed(step_timing.visit(0)),
            );
            (header.x, header.width) = (header.x + 26, header.width - 26);
        }
        let name = text::fit(&node.name, 14, header.width / 3);
        let name_end = text::width(&name, 14) + 8;
        let room = Rect { x: header.x + name_end, width: header.width - name_end, ..header };
        let taken = self.add_verdict(scene, room, step_timing).unwrap_or_else(|| self.add_status(scene, room));
        let sort_key = node.turn.as_ref().map(|turn| format!("{} of {capacity}", turn.sort_key));
        let facts = [sort_key.as_ref().unwrap_or(&capacity), &node.partition, node.rack.trim_start_matches('/')];
        let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty() && *fact != "default-rack").collect();
        let shortest = node.turn.as_ref().map_or(&capacity, |turn| &turn.sort_key);
        let facts = text::first_that_fits(&[&facts.join(" · "), shortest], 12, room.width - taken - 6);
        let mut item = Item::new(self.key("name"), header, Layer::Detail);
        // It makes room for a verdict before that comes.
        item.timing = self.frame.scan.iter().any(|it| it.node == node.id).then(|| step_timing.visit(0));
        scene.add(item.text(0, 15, "name", name).text(name_end, 15, "muted", facts));
    }

    /// How the node stands, at the right of `room`. Gives its width.
    fn add_status(&self, scene: &mut Scene, room: Rect) -> i32 {
        let node = self.node;
        let (colour, words) = match node.state {
            NodeState::Lost => ("is-bad", "lost".to_owned()),
            NodeState::Silent => ("is-warn", "down, and not missed yet".to_owned()),
            NodeState::Unknown if node.capacity == 0 => ("", format!("{} known", self.amount(node.booked))),
            NodeState::Unknown => ("", "free room unknown".to_owned()),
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

    /// The scan's verdict, in place of the status. Gives its width.
    fn add_verdict(&self, scene: &mut Scene, room: Rect, step_timing: &StepTiming) -> Option<i32> {
        let scan = &self.frame.scan;
        let index = scan.iter().position(|candidate| candidate.node == self.node.id)?;
        let Candidate { verdict, text: reason, .. } = &scan[index];
        let item = |kind: &str, rect, layer| {
            let key = format!("{kind}:{}:{}", self.frame.step.number, self.node.id);
            Item::new(key, rect, layer).coloured(verdict_colour(*verdict)).timed(step_timing.visit(index))
        };
        scene.add(item("glow", self.rect, Layer::Glow).body(10, "card"));

        let outcome = format!("{reason} → {}", verdict.into_str());
        let decided = matches!(verdict, Verdict::Allocated | Verdict::Reserved);
        let spelt_out = decided && text::width(&outcome, 12) <= room.width - 160;
        // The sort key beside it matters more than what is needed, which the caption says.
        let is_tight = self.node.turn.is_some() && text::width(reason, 12) > room.width - 120;
        let short = reason.split(',').next().filter(|_| is_tight).unwrap_or(reason);
        let words = if spelt_out { outcome } else { text::fit(short, 12, room.width - 34) };
        // It is wide enough to hide the status that it replaces.
        let width = (text::width(&words, 12) * 21 / 20 + 32).max(90).min(room.width);
        let mark = match verdict {
            Verdict::Allocated => "M6 10l2.5 3 5-6",
            Verdict::Reserved => "M8 7v6m4-6v6",
            Verdict::NotReached => "M7 10h6",
            Verdict::Skipped | Verdict::Refused => "M7 7l6 6m0-6l-6 6",
        };
        let pill = item("verdict", Rect { x: room.right() - width, width, ..room }, Layer::Verdict);
        let pill = pill.body(10, "tint").boxed(Rect::new(2, 2, 16, 16), 8, "solid").path("knockout", mark.to_owned());
        scene.add(pill.text(25, 14, "own strong", words).titled(format!("{}: {reason}", self.node.name)));
        Some(width)
    }

    /// The stretch of a lane from `start`, for `size`.
    fn span(&self, lane: Rect, start: i64, size: i64) -> Rect {
        let [left, right] = [start, start.saturating_add(size)].map(|value| portion(value, self.full, lane.width));
        Rect { x: lane.x + left, width: (right - left - 2).max(1), ..lane }
    }

    fn add_label(&self, scene: &mut Scene, lane: Rect, [long, short]: [&str; 2], meaning: &'static str) {
        let label = if self.is_narrow() { short } else { long };
        scene.add(blocks::term(self.key(long), self.rect.x + PADDING, lane.y + lane.height / 2 + 4, label, meaning));
    }

    fn process_of(&self, block: &Block) -> Option<&Block> {
        self.node.processes.iter().find(|process| process.id == block.id)
    }

    /// Whether the machine's view of a booked container is the ResourceManager's.
    fn agrees(&self, booking: &Block) -> bool {
        match self.process_of(booking) {
            Some(process) => process.state == BlockState::Running && booking.state != BlockState::Exiting,
            None => booking.state == BlockState::NotLaunched || self.frame.is_logged,
        }
    }

    fn add_lanes(&self, scene: &mut Scene) {
        let Self { node, density, rect, .. } = *self;
        let indent = if self.is_narrow() { 66 } else { 104 };
        let whole =
            Rect::new(rect.x + indent, rect.y + density.header, rect.width - indent - PADDING + 2, density.containers);
        let books = Rect { height: whole.height / 2 - 1, ..whole };
        let machine = Rect { y: whole.bottom() - books.height, ..books };
        let is_split =
            occupants(node).count() > node.containers.len() || !node.containers.iter().all(|block| self.agrees(block));
        let lanes: &[_] = match is_split {
            true => &[(books, ["The RM's view", "RM"], BOOKS), (machine, ["On the machine", "Machine"], RUNNING)],
            false if self.frame.is_logged => &[(whole, ["Booked"; 2], BOOKS)],
            false => &[(whole, ["Containers", "In use"], AGREED)],
        };
        for (&(lane, labels, meaning), key) in lanes.iter().zip(["books", "processes"]) {
            self.add_label(scene, lane, labels, meaning);
            let look = if node.state == NodeState::Unknown { "absent" } else { "track" };
            scene.add(Item::new(self.key(key), self.span(lane, 0, node.capacity), Layer::Detail).body(6, look));
        }

        // A process stands under its booking. One without a booking comes after them all, which may be past the end.
        let mut start = 0;
        for (index, block) in occupants(node).enumerate().filter(|(_, block)| block.size > 0) {
            let (is_booked, span) = (index < node.containers.len(), |lane| self.span(lane, start, block.size));
            let is_whole = is_booked && self.agrees(block);
            if is_booked {
                scene.add(self.booking(block, span(if is_whole { whole } else { books })));
            }
            if let Some(process) = self.process_of(block).filter(|_| !is_whole) {
                scene.add(self.process(process, span(machine), is_booked));
            }
            start = start.saturating_add(block.size);
        }

        if node.overflow > 0 {
            let rect = self.span(whole, node.capacity, node.overflow).inset(-3);
            let words =
                text::first_that_fits(&[&format!("{} too many", self.amount(node.overflow)), "over"], 12, rect.width);
            let words = if node.booked > node.capacity { String::new() } else { words };
            let item = Item::new(self.key("overflow"), rect, Layer::Detail).coloured("is-bad").body(7, "overflow");
            scene.add(item.text(rect.width / 2, books.height / 2 + 7, "own strong middle", words));
        }
        if let Some(block) = &node.reservation {
            let lane = Rect { y: whole.bottom() + 4, height: density.reservation - 4, ..whole };
            self.add_label(scene, lane, ["Reservation", "Reserved"], blocks::meaning("reservation"));
            let size = if block.size == 0 && self.frame.is_logged { self.full } else { block.size };
            scene.add(self.booking(block, self.span(lane, (node.capacity - size).max(0), size)));
        }
    }

    fn block(&self, lane: &str, block: &Block, rect: Rect) -> Item {
        let role = if block.is_am { " (AM)" } else { "" };
        let (size, state) = (self.size_of(block), blocks::state_name(block.state));
        let item = Item::new(format!("{lane}:{}", block.id), rect, Layer::Block).coloured(owner(block.app));
        blocks::shaped(item, block.state).titled(format!("{}{role}, {size} on {}: {state}", block.id, self.node.name))
    }

    fn seconds_left(&self, block: &Block) -> String {
        format!("in {} s", block.due_ms.unwrap_or(0).saturating_sub(self.frame.time_ms).div_ceil(1000))
    }

    fn booking(&self, block: &Block, rect: Rect) -> Item {
        let mut item = self.block("book", block, rect).offering(Action::SelectContainer(block.id.clone()));
        let (size, left, renewed) =
            (self.size_of(block), self.seconds_left(block), format!("renewed {}×", block.renewals));
        let is_spared =
            self.frame.victims.iter().any(|victim| victim.fate == Fate::Spared && victim.block.id == block.id);
        let remarks: &[&str] = match block.state {
            BlockState::Reserved if block.renewals > 0 => &[&format!("{size} · {renewed}"), &renewed, &renewed[8..]],
            BlockState::Reserved => &[&format!("reserved, {size}"), &size],
            BlockState::ToBePreempted if block.due_ms > Some(self.frame.time_ms) => {
                &[&format!("killed {left}"), &left, &left[3..]]
            }
            BlockState::ToBePreempted if block.due_ms.is_none() && self.frame.is_logged => &["marked"],
            BlockState::ToBePreempted => &["due"],
            BlockState::Exiting => &["killed, but still charged", "killed"],
            _ if is_spared => &["spared: AMs go last", "spared"],
            _ => &[&size],
        };
        if is_spared {
            item = item.boxed(rect.local().inset(2), 5, "shield");
        }
        let matter = is_spared || !matches!(block.state, BlockState::Running | BlockState::NotLaunched);
        blocks::labelled(item, block, remarks, matter)
    }

    fn process(&self, block: &Block, rect: Rect, is_booked: bool) -> Item {
        let left = self.seconds_left(block);
        let remarks: &[&str] = match block.state {
            BlockState::Exiting => &[&format!("told to stop, exits {left}"), &format!("exits {left}"), &left[3..]],
            BlockState::NotLaunched => &["queued"],
            _ if is_booked => &["not told yet", "runs"],
            _ => &["runs, and the RM does not count it", "not counted"],
        };
        blocks::labelled(self.block("run", block, rect), block, remarks, true)
    }
}
