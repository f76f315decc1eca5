//! The order of a step's animation: the scan, then each kind of message in turn, then the amounts settle.

use yarnscope_view::{Frame, Motion, MotionKind, Party, Verdict};

use super::blocks::owner;
use super::{Item, Layer, Rect, Scene, TimeSpan, text};

const VISIT_MS: u32 = 480;
const MOTION_MS: u32 = 700;
const SETTLE_MS: u32 = 340;
/// Neither the scan nor the messages take longer together, however many they are.
const PHASE_MS: u32 = 2100;
const MOST_MESSAGES: usize = 12;
const MESSAGE_HEIGHT: i32 = 22;

pub(super) struct StepTiming<'a> {
    frame: &'a Frame,
    visit_ms: u32,
    /// One for each motion.
    motions: Vec<TimeSpan>,
    pub settle: TimeSpan,
}

/// Whether the container itself travels, and not a message about it.
fn is_placement(motion: &Motion) -> bool {
    matches!(motion.kind, MotionKind::Allocate | MotionKind::Reserve)
}

impl<'a> StepTiming<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        let visits = frame.scan.iter().filter(|candidate| candidate.verdict != Verdict::NotReached).count() as u32;
        let visit_ms = VISIT_MS.min(PHASE_MS / visits.max(1)).max(1);
        let groups = || frame.motions.chunk_by(|a, b| a.kind == b.kind);
        let motion_ms = MOTION_MS.min(PHASE_MS / groups().count().max(1) as u32).max(1);
        let (mut now, mut motions) = (visits * visit_ms, Vec::new());
        for group in groups() {
            let stagger = 90.min(360 / group.len() as u32);
            motions.extend((0..group.len() as u32).map(|index| TimeSpan::new(now + index * stagger, motion_ms)));
            now += motion_ms + (group.len() as u32 - 1) * stagger;
        }
        let lands = frame.motions.last().is_some_and(is_placement);
        let settle = TimeSpan::new(if lands { now.saturating_sub(SETTLE_MS) } else { now }, SETTLE_MS);
        Self { frame, visit_ms, motions, settle }
    }

    /// When the scan is at its `index`th candidate.
    pub fn visit(&self, index: usize) -> TimeSpan {
        TimeSpan::new((index as u32 * self.visit_ms).min(self.settle.start), self.visit_ms.min(SETTLE_MS))
    }

    /// Sends containers and messages on their way, between parties that are already in the scene.
    pub fn add_motion(&self, scene: &mut Scene) {
        scene.settle = self.settle;
        self.add_probe(scene);
        let mut landed: Vec<Rect> = Vec::new();
        for (index, (motion, &timing)) in self.frame.motions.iter().zip(&self.motions).enumerate() {
            // A message between a node and the rest leaves, or reaches, the process that it is about.
            let process =
                motion.container.as_ref().and_then(|id| scene.item(&format!("run:{id}"))).map(|item| item.rect);
            let process_at = |party| process.filter(|_| matches!(party, Party::Node(_)));
            let from = process_at(motion.from).or_else(|| place_of(scene, motion.from));
            if is_placement(motion) {
                let key = format!("book:{}", motion.container.as_deref().unwrap_or_default());
                if let Some(block) = scene.items.iter_mut().find(|item| item.key == key) {
                    let small = Rect::new(0, 0, block.rect.width * 2 / 3, block.rect.height * 2 / 3);
                    (block.route, block.timing) =
                        (from.map(|from| small.centred_on(from)).into_iter().collect(), Some(timing));
                }
            } else if let Some(to) = place_of(scene, motion.to).filter(|_| landed.len() < MOST_MESSAGES) {
                let label = text::fit(&wording(motion), 11, 190);
                let size = Rect::new(0, 0, text::width(&label, 11) + 22, MESSAGE_HEIGHT);
                let on_process = process_at(motion.to).map(|process| size.centred_on(process));
                let rect = on_process.unwrap_or_else(|| landing(size, motion.to, to, &landed));
                let rect = Rect { x: rect.x.min(scene.width - rect.width), ..rect };
                landed.push(rect);
                let message = Item::new(format!("message:{}:{index}", self.frame.step.number), rect, Layer::Message)
                    .body(MESSAGE_HEIGHT / 2, "bubble")
                    .text(rect.width / 2, 15, "small strong middle inverse", label);
                scene.add(
                    message.coloured(colour(motion)).timed(timing).flying_from(from.map(|from| size.centred_on(from))),
                );
            }
        }
    }

    /// An outline that visits the candidates in order, and stays on the last.
    fn add_probe(&self, scene: &mut Scene) {
        let visited = || self.frame.scan.iter().filter(|candidate| candidate.verdict != Verdict::NotReached);
        let mut route: Vec<_> =
            visited().filter_map(|candidate| place_of(scene, Party::Node(candidate.node))).collect();
        let (Some(rect), Some(last)) = (route.pop(), visited().next_back()) else { return };
        let timing = TimeSpan::new(0, (route.len() as u32 * self.visit_ms).max(self.visit_ms.min(SETTLE_MS)));
        let probe = Item::new(format!("probe:{}", self.frame.step.number), rect, Layer::Message).body(10, "ring");
        scene.add(probe.coloured(verdict_colour(last.verdict)).timed(timing).flying_from(route));
    }
}

pub(super) fn verdict_colour(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allocated => "is-good",
        Verdict::Reserved => "is-warn",
        Verdict::Refused => "is-bad",
        Verdict::Skipped | Verdict::NotReached => "",
    }
}

fn place_of(scene: &Scene, party: Party) -> Option<Rect> {
    let key = match party {
        Party::ResourceManager => "rm".to_owned(),
        Party::App(app) => format!("app:{app}"),
        Party::Node(node) => format!("node:{node}"),
    };
    scene.item(&key).map(|item| item.rect)
}

/// Beside the ResourceManager, or on the top edge of a card, and left of those that came before.
fn landing(size: Rect, party: Party, place: Rect, landed: &[Rect]) -> Rect {
    let (right, y, leftmost) = match party {
        Party::ResourceManager => (place.x - 4, size.centred_on(place).y, place.x - 330),
        _ => (place.right() - 8, place.y - size.height / 2 - 3, place.x),
    };
    let mut rect = Rect { x: (right - size.width).max(0), y, ..size };
    for other in landed.iter().filter(|other| other.y == y) {
        let beside = other.x - size.width - 2;
        if other.x < rect.right() && rect.x < other.right() && beside >= leftmost.max(0) {
            rect.x = beside;
        }
    }
    rect
}

fn wording(motion: &Motion) -> String {
    let verb = match motion.kind {
        MotionKind::Submit => "submit",
        MotionKind::Ask => "ask",
        MotionKind::Grant => "grant",
        MotionKind::Launch => "launch",
        MotionKind::Release => "release",
        MotionKind::Warning => "warning",
        MotionKind::KillOrder => "kill",
        MotionKind::Allocate | MotionKind::Reserve | MotionKind::Confirmation => "",
    };
    match (motion.label.as_str(), &motion.container) {
        (label, Some(container)) if label == verb => format!("{verb} {container}"),
        (label, Some(container)) if verb.is_empty() && !label.contains(' ') => format!("{container} {label}"),
        (label, _) if label.contains(verb) => label.to_owned(),
        (label, _) => format!("{verb} {label}"),
    }
}

fn colour(motion: &Motion) -> &'static str {
    match motion.kind {
        MotionKind::KillOrder | MotionKind::Warning => "is-bad",
        _ => motion.app.map_or("is-ink", owner),
    }
}
