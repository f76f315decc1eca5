//! The timeline: each queue's use over the run, with key moments and violations.

use yarnscope_view::units::{MAX_TIME, clock, duration};
use yarnscope_view::{Millis, Overview, Severity};

use super::blocks::owner;
use super::{Action, Item, Layer, Rect, Scene, portion, text, tone};

const MARGIN: i32 = 8;
const LABELS: i32 = 24;

/// Maps time to pixels. A long stretch in which nothing happens is shortened, so that the rest can be told apart.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeScale {
    /// Times with their positions, both rising.
    knots: Vec<(Millis, i32)>,
    /// A stretch beyond this length is drawn no longer.
    longest: Millis,
}

impl TimeScale {
    /// For runs that are shown on one clock, from `from` to `to`.
    pub fn new(runs: &[&Overview], from: Millis, to: Millis, width: i32) -> Self {
        let to = to.max(from + 1);
        if runs.iter().any(|run| run.runs_evenly()) {
            return Self { knots: vec![(from, MARGIN), (to, (width - MARGIN).max(MARGIN + 1))], longest: Millis::MAX };
        }
        let moments = runs
            .iter()
            .flat_map(|run| run.times_ms.iter().copied().chain(run.key_moments.iter().map(|moment| moment.time_ms)));
        let mut times: Vec<_> = moments.filter(|time| (from..to).contains(time)).chain([from, to]).collect();
        times.sort();
        times.dedup();
        let mut gaps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort();
        let longest = gaps[(gaps.len() - 1) / 2].saturating_mul(15);
        let mut reach = vec![0];
        for pair in times.windows(2) {
            reach.push(reach[reach.len() - 1] + (pair[1] - pair[0]).min(longest) as i64);
        }
        let (total, length) = (reach[reach.len() - 1], (width - 2 * MARGIN).max(1));
        Self {
            longest,
            knots: times
                .into_iter()
                .zip(reach)
                .map(|(time, reach)| (time, MARGIN + portion(reach, total, length)))
                .collect(),
        }
    }

    pub fn x(&self, time: Millis) -> i32 {
        let [(start, left), (end, right)] = self.around(|&(knot, _)| knot <= time);
        left + portion(time.saturating_sub(start) as i64, (end - start) as i64, right - left)
    }

    /// The time at `x`. It snaps to a moment at which something happens, if one is near.
    pub fn time(&self, x: i32) -> Millis {
        const SNAP: i32 = 4;
        match self.around(|&(_, knot)| knot <= x) {
            [_, (end, right)] if right - x <= SNAP => end,
            [(start, left), _] if x - left <= SNAP => start,
            [(start, left), (end, right)] => {
                let time = start + (end - start) * (x - left) as u64 / (right - left) as u64;
                (time / 100 * 100).max(start)
            }
        }
    }

    fn around(&self, is_before: impl Fn(&(Millis, i32)) -> bool) -> [(Millis, i32); 2] {
        let next = self.knots.partition_point(is_before).clamp(1, self.knots.len() - 1);
        [self.knots[next - 1], self.knots[next]]
    }

    fn covers(&self, time: Millis) -> bool {
        (self.knots[0].0..=self.knots[self.knots.len() - 1].0).contains(&time)
    }
}

pub fn chart(run: &Overview, scale: &TimeScale, width: i32, height: i32) -> Scene {
    let mut scene = Scene::new(width, height);
    let plot = Rect::new(MARGIN, 4, width - 2 * MARGIN, height - LABELS - 4);
    scene.add(Item::new("plot", plot, Layer::Panel).body(4, "page"));
    add_series(&mut scene, run, scale, plot);
    add_breaks(&mut scene, scale, plot);
    add_moments(&mut scene, run, scale, plot);
    if run.runs_evenly() {
        add_ticks(&mut scene, scale, plot);
    }
    let mut last_x = i32::MIN;
    for violation in run.violations.iter().filter(|violation| scale.covers(violation.time_ms)) {
        let x = scale.x(violation.time_ms);
        if x >= last_x.saturating_add(20) {
            let colour = if violation.severity == Severity::Error { "is-bad" } else { "is-warn" };
            let item = Item::new(format!("violation:{x}"), Rect::new(x - 9, plot.bottom() - 9, 18, 18), Layer::Mark)
                .coloured(colour);
            let item = item.body(5, "bubble").path("knockout", "M9 5v4.5M9 12.8v.2".to_owned());
            scene.add(
                item.titled(format!("{}: {}", clock(violation.time_ms), violation.message))
                    .offering(Action::GoToStep(violation.step)),
            );
            last_x = x;
        }
    }
    scene
}

/// Stacked areas, each named where it is thickest.
fn add_series(scene: &mut Scene, run: &Overview, scale: &TimeScale, plot: Rect) {
    let ends = run.times_ms.iter().skip(1).copied().chain([run.progress.time_ms]);
    let spans: Vec<_> = run.times_ms.iter().zip(ends).map(|(&start, end)| (scale.x(start), scale.x(end))).collect();
    let y = |value: i64| plot.bottom() - portion(value, run.total, plot.height);
    let mut floor = vec![0; spans.len()];
    for (number, series) in (0..).zip(&run.series) {
        let mut columns: Vec<Rect> = Vec::new();
        for ((&(left, right), &used), floor) in spans.iter().zip(&series.used).zip(&mut floor) {
            let column = Rect::new(left, y(*floor + used), right - left, y(*floor) - y(*floor + used));
            *floor += used;
            match columns.last_mut() {
                Some(last) if (last.y, last.height, last.right()) == (column.y, column.height, left) => {
                    last.width += column.width
                }
                _ if column.width > 0 && column.height > 0 => columns.push(column),
                _ => {}
            }
        }
        // A queue takes the colour of its first application, so that the chart matches the bars.
        let first_app = run.spans.iter().find(|span| span.queue == series.path && !run.large);
        let first_app = first_app.map_or(number, |span| span.app);
        let data =
            columns.iter().map(|Rect { x, y, width, height }| format!("M{x} {y}h{width}v{height}H{x}z")).collect();
        let mut item = Item::new(format!("series:{number}"), Rect::default(), Layer::Card)
            .coloured(owner(first_app))
            .path("filled", data);
        let roomy = |column: &&Rect| {
            column.height >= 13
                && column.y + column.height / 2 + 11 <= plot.bottom()
                && column.width >= text::width(&series.path, 11) + 12
        };
        if let Some(column) = columns.iter().filter(roomy).max_by_key(|column| column.width * column.height) {
            item = item.text(column.x + 8, column.y + column.height / 2 + 4, "small strong", &series.path);
        }
        scene.add(item.titled(format!("Use of {}", series.path)));
    }
}

/// Says how long each stretch is that was shortened much.
fn add_breaks(scene: &mut Scene, scale: &TimeScale, plot: Rect) {
    for (&(start, left), &(end, right)) in scale.knots.iter().zip(&scale.knots[1..]) {
        let label = format!("{} pass", duration(end - start));
        let size = Rect::new(0, 0, text::width(&label, 11) + 14, 16);
        if (end - start) / 2 > scale.longest && size.width < right - left {
            let rect = size.centred_on(Rect { x: left, width: right - left, ..plot });
            let item = Item::new(format!("break:{left}"), rect, Layer::Detail).body(8, "tint");
            scene.add(item.text(rect.width / 2, 12, "small muted middle", label));
        }
    }
}

fn add_ticks(scene: &mut Scene, scale: &TimeScale, plot: Rect) {
    const ROUND_SECONDS: [u64; 13] = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400];
    let (from, to) = (scale.knots[0].0, scale.knots[scale.knots.len() - 1].0);
    let least = (to - from) / (plot.width / 90).max(1) as u64;
    let round = ROUND_SECONDS.into_iter().map(|seconds| seconds * 1000).find(|&gap| gap >= least);
    let gap = round.unwrap_or(least.next_multiple_of(86_400_000));
    let mut item = Item::new("ticks", Rect::default(), Layer::Detail);
    for time in (from.div_ceil(gap)..=to / gap).map(|count| count * gap) {
        let x = scale.x(time);
        let label = if gap >= 3_600_000 && time <= MAX_TIME { format!("{} h", time / 3_600_000) } else { clock(time) };
        let class = match x {
            _ if x < plot.x + 20 => "small muted",
            _ if x > plot.right() - 20 => "small muted end",
            _ => "small muted middle",
        };
        item = item.path("wire", format!("M{x} {}v4", plot.bottom())).text(x, plot.bottom() + 19, class, label);
    }
    scene.add(item);
}

fn add_moments(scene: &mut Scene, run: &Overview, scale: &TimeScale, plot: Rect) {
    let (mut last_x, mut label_end) = (i32::MIN, MARGIN - 10);
    for moment in run.key_moments.iter().filter(|moment| scale.covers(moment.time_ms)) {
        let x = scale.x(moment.time_ms);
        if x < last_x.saturating_add(12) {
            continue;
        }
        last_x = x;
        let rect = Rect::new(x - 6, plot.bottom() - 6, 12, 12);
        let mut item = Item::new(format!("moment:{}", moment.step), rect, Layer::Mark)
            .coloured(tone(moment.kind))
            .body(6, "bubble");
        let width = text::width(&moment.label, 11);
        let left = (x - width / 2).min(scene.width - width).max(label_end + 8);
        if left <= x && left + width <= scene.width && !run.runs_evenly() {
            item = item.text(left - rect.x, 25, "small muted", &moment.label);
            label_end = left + width;
        }
        scene.add(
            item.titled(format!("{}: {}", clock(moment.time_ms), moment.label)).offering(Action::GoToStep(moment.step)),
        );
    }
    let end = clock(scale.time(scene.width));
    if label_end + 8 + text::width(&end, 11) <= plot.right() && !run.runs_evenly() {
        scene.add(Item::new("end", plot, Layer::Detail).text(plot.width, plot.height + 19, "small muted end", end));
    }
}
