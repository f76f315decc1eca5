//! Each queue's use against what it is promised and allowed, with its applications beneath.

use yarnscope_view::units::{amount, duration, rough_amount};
use yarnscope_view::{AppRow, AppState, BlockState, Countdown, FairRow, Frame, QueueRow};

use super::blocks::{self, owner};
use super::{Action, Item, Layer, Rect, Scene, StageOptions, handles, portion, text};

pub(super) const BAR_HEIGHT: i32 = 16;
const LINE: i32 = 16;
const INDENT: i32 = 10;

/// Lays the queues out from the top of `area`, and gives the height that they take.
pub(super) fn add(scene: &mut Scene, frame: &Frame, options: StageOptions, area: Rect) -> i32 {
    let selected = options.selected.or(frame.wait.as_ref().map(|wait| wait.app));
    let roomy = frame.queues.items.len() as i32 * 84 + frame.apps.items.len() as i32 * 54 <= area.height;
    let mut column =
        Column { scene, frame, selected, roomy, has_handles: options.handles, area: Rect { height: 0, ..area } };
    let mut homeless: Vec<_> = frame.apps.items.iter().filter(|_| options.apps).collect();
    for queue in &frame.queues.items {
        let indent = INDENT * queue.depth.min(4) as i32;
        (column.area.x, column.area.width) = (area.x + indent, area.width - indent);
        column.add_queue(&QueueRow { total: full_scale(queue), ..queue.clone() });
        homeless.extract_if(.., |app| app.queue == Some(queue.id)).for_each(|app| column.add_app(app));
        column.take(if roomy { 14 } else { 6 });
    }
    (column.area.x, column.area.width) = (area.x, area.width);
    homeless.into_iter().for_each(|app| column.add_app(app));
    column.area.height
}

/// What a whole bar stands for: the partition, unless the queue would be too small a part of it to see.
pub(super) fn full_scale(queue: &QueueRow) -> i64 {
    let is_small = (1..queue.total / 4).contains(&queue.maximum);
    if is_small { (queue.maximum * 2).max(queue.used + queue.reserved) } else { queue.total }
}

pub(super) fn key(queue: &QueueRow) -> String {
    format!("queue:{}:{}", queue.id, queue.partition)
}

struct Column<'a> {
    scene: &'a mut Scene,
    frame: &'a Frame,
    selected: Option<u32>,
    roomy: bool,
    has_handles: bool,
    /// What is taken so far.
    area: Rect,
}

impl Column<'_> {
    fn take(&mut self, height: i32) -> Rect {
        let row = Rect { y: self.area.bottom(), height, ..self.area };
        self.area.height += height;
        row
    }

    fn amount(&self, value: i64) -> String {
        amount(&self.frame.resource.name, value)
    }

    fn add_queue(&mut self, queue: &QueueRow) {
        let key = key(queue);
        let whole = self.take(if self.has_handles { 28 } else { 22 });
        let button = if self.has_handles && queue.leaf { handles::JOB_WIDTH } else { 0 };
        let row =
            Rect { y: whole.bottom() - 22 - (whole.height - 22) / 2, width: whole.width - button, height: 22, ..whole };
        let label = if queue.partition.is_empty() { String::new() } else { format!(" [{}]", queue.partition) };
        let leaf_name = format!("{}{label}", queue.path.rsplit('.').next().unwrap_or_default());
        let path = format!("{}{label}", queue.path.trim_start_matches("root."));
        let name = if text::width(&path, 14) <= (row.width / 2).min(row.width - text::width(&queue.summary, 12) - 6) {
            path.clone()
        } else {
            text::fit(&leaf_name, 14, row.width * 3 / 5)
        };
        let room = row.width - text::width(&name, 14) - 6;
        let summary = text::abridge(&queue.summary, 12, room);
        self.scene.add(
            Item::new(&key, row, Layer::Detail).text(0, 14, "name", name).titled(format!("{path}: {}", queue.summary)),
        );
        self.scene.add(Item::new(format!("{key}:summary"), row, Layer::Detail).text(
            row.width,
            14,
            "muted end",
            summary,
        ));

        let bar = self.take(if queue.leaf { BAR_HEIGHT } else { BAR_HEIGHT / 2 });
        self.add_bar(&key, queue, bar);
        self.add_limits(&key, queue, bar);
        // The line is kept free between rounds, so that nothing below it moves.
        if self.frame.preempts && queue.leaf && queue.fair.is_none() {
            let row = self.take(LINE - 2);
            queue.ideal.into_iter().for_each(|ideal| self.add_ideal(&key, queue, ideal, bar, row));
        }
        if let Some(fair) = &queue.fair {
            self.add_fair(&key, queue, fair);
        }
        self.take(3);
    }

    fn add_ideal(&mut self, key: &str, queue: &QueueRow, ideal: i64, bar: Rect, row: Rect) {
        self.add_marker(&format!("{key}:ideal"), bar, portion(ideal, queue.total, bar.width), "is-bad");
        let over = queue.used + queue.reserved - ideal;
        let (share, gap) = (self.amount(ideal), self.amount(over.abs()));
        let [long, short] = if over > 0 { ["must give back", "owes"] } else { ["is owed"; 2] };
        let choices = [
            &*format!("ideal share {share} · {long} {gap}"),
            &format!("ideal {share} · {short} {gap}"),
            &format!("ideal share {share}"),
        ];
        // A queue that has just given back more than was asked of it is not owed the difference.
        let is_settled = over == 0 || over < 0 && queue.used + queue.reserved >= queue.guarantee;
        // Bold letters are as wide as plain ones of the next size.
        let label = text::first_that_fits(&choices[if is_settled { 2 } else { 0 }..], 12, row.width);
        let x = centred(portion(ideal, queue.total, bar.width), text::width(&label, 12), row.width);
        let item = Item::new(format!("{key}:ideal-label"), row, Layer::Detail).coloured("is-bad");
        self.scene.add(item.text(x, 10, "small strong own", label));
    }

    fn add_bar(&mut self, key: &str, queue: &QueueRow, bar: Rect) {
        let span = |start: i64, size: i64| {
            let [left, right] = [start, start.saturating_add(size)].map(|value| portion(value, queue.total, bar.width));
            Rect { x: bar.x + left, width: (right - left - 1).max(1), ..bar }
        };
        let mut add = |part: &str, rect: Rect, layer: Layer, look: &dyn Fn(Item) -> Item| {
            self.scene.add(look(Item::new(format!("{key}:{part}"), rect, layer)));
        };
        add("bar", bar, Layer::Card, &|item| if queue.maximum < queue.total { item.body(4, "absent") } else { item });
        add("track", span(0, queue.maximum), Layer::Detail, &|item| item.body(4, "track"));
        let mut start = 0;
        for share in queue.used_by.iter().filter(|share| share.amount > 0) {
            let look = |item: Item| item.coloured(owner(share.app)).body(4, "solid");
            add(&format!("app:{}", share.app), span(start, share.amount), Layer::Block, &look);
            start += share.amount;
        }
        if queue.used > start {
            add("others", span(start, queue.used - start), Layer::Block, &|item| item.body(4, "solid"));
        }
        let first_app = |wanted: fn(&AppRow) -> bool| {
            let mut apps = self.frame.apps.items.iter();
            apps.find(|app| app.queue == Some(queue.id) && wanted(app)).map_or("", |app| owner(app.id))
        };
        if queue.reserved > 0 {
            let look =
                |item: Item| blocks::shaped(item.coloured(first_app(|app| app.reserved > 0)), BlockState::Reserved);
            add("reserved", span(queue.used, queue.reserved), Layer::Block, &look);
        }
        // A reserved container is still asked for.
        let (held, wanted) = (queue.used + queue.reserved, queue.pending - queue.reserved);
        if wanted > 0 && held < queue.total && queue.leaf {
            let colour = first_app(|app| app.asks.iter().any(|ask| ask.outstanding > 0));
            add("pending", span(held, wanted).inset(1), Layer::Block, &|item| item.coloured(colour).body(4, "dotted"));
        }
    }

    fn add_marker(&mut self, key: &str, bar: Rect, offset: i32, colour: &'static str) {
        let rect = Rect::new(bar.x + offset - 3, bar.y - 4, 6, bar.height + 8);
        self.scene.add(Item::new(key, rect, Layer::Mark).coloured(colour).boxed(rect.local().inset(1), 2, "bubble"));
    }

    fn add_limits(&mut self, key: &str, queue: &QueueRow, bar: Rect) {
        let row = self.take(LINE + 4);
        if queue.are_limits_unknown {
            let item = Item::new(format!("{key}:maximum"), row, Layer::Card);
            return self.scene.add(item.text(row.width, 15, "small muted end", "limits unknown"));
        }
        let (term, promised) =
            queue.fair.as_ref().map_or(("guarantee", queue.guarantee), |fair| ("fair share", fair.instantaneous));
        let offset = portion(promised, queue.total, bar.width);
        self.add_marker(&format!("{key}:promise"), bar, offset, "is-ink");
        // A percentage of the cluster is seldom a round amount.
        let rounded = |value| match value % 256 {
            0 => self.amount(value),
            _ => rough_amount(&self.frame.resource.name, value),
        };
        let label = format!("{term} {}", rounded(promised));
        let maximum = format!("max {}", rounded(queue.maximum.min(queue.total)));
        let (width, maximum_width) = (text::width(&label, 11), text::width(&maximum, 11));
        let x = centred(offset, width, row.width - maximum_width - 8);
        self.scene.add(blocks::term(
            format!("{key}:promise-label"),
            row.x + x,
            row.y + 15,
            &label,
            blocks::meaning(term),
        ));
        let end = portion(queue.maximum, queue.total, bar.width).max(x + width + 8 + maximum_width).min(row.width);
        self.scene.add(Item::new(format!("{key}:maximum"), row, Layer::Card).text(end, 15, "small muted end", maximum));
    }

    fn add_fair(&mut self, key: &str, queue: &QueueRow, fair: &FairRow) {
        let row = self.take(LINE);
        let mut facts = format!("demand {} · steady {}", self.amount(fair.demand), self.amount(fair.steady));
        if queue.guarantee > 0 {
            facts = format!("min {} · {facts}", self.amount(queue.guarantee));
        }
        let item = Item::new(format!("{key}:fair"), row, Layer::Detail).text(
            0,
            10,
            "small muted",
            text::fit(&facts, 11, row.width),
        );
        self.scene.add(item.titled(facts));
        for timer in &fair.timers {
            let row = self.take(LINE + 9);
            self.scene.add(countdown(format!("{key}:{}", timer.label), row, timer, self.frame.time_ms));
        }
    }

    fn add_app(&mut self, app: &AppRow) {
        let tall = self.roomy && !app.state.is_final();
        let table = app.asks.iter().find_map(|ask| Some([ask.client?, ask.outstanding, ask.needed?]));
        let extra = if table.is_some() { LINE + 2 } else { 0 } + if app.hang.is_some() { LINE + 10 } else { 0 };
        let row = self.take(if tall { 54 } else { 34 } + extra);
        let rect = Rect { y: row.y + 3, height: row.height - 6, ..row };
        let key = format!("app:{}", app.id);
        let look = if self.selected == Some(app.id) {
            "lit"
        } else if app.state.is_final() {
            "absent"
        } else {
            "card"
        };
        let name = text::fit_name(&app.name, 13, rect.width * 2 / 5);
        let name_end = 26 + text::width(&name, 13) + 10;
        let card = Item::new(&key, rect, Layer::Card).coloured(owner(app.id)).body(8, "hit").body(8, look);
        let card = card.boxed(Rect::new(10, 9, 10, 10), 3, "solid").text(26, 19, "prose strong", name);
        let title = format!("{}, {}, user {}: {}", app.name, app.state, app.user, app.summary);
        self.scene.add(card.titled(title).offering(Action::SelectApp(app.id)));

        let state_width = text::width(app.state.into(), 10) + 22;
        let colour = match app.state {
            AppState::Accepted => "is-warn",
            AppState::Failed | AppState::Killed => "is-bad",
            _ => "",
        };
        let state = Item::new(format!("{key}:state"), rect, Layer::Detail).coloured(colour);
        self.scene.add(state.text(rect.width - 10, 18, "tiny own end", app.state.into_str()));
        if tall {
            let summary = text::abridge(&app.summary, 12, rect.width - 14);
            self.scene.add(Item::new(format!("{key}:summary"), rect, Layer::Detail).text(10, 39, "muted", summary));
        }

        let mut below = Rect::new(rect.x + 10, rect.bottom() - extra - 2, rect.width - 20, LINE + 2);
        if let Some([kept, counted, needed]) = table {
            let choices = [
                &*format!("its table asks {kept} · the RM counts {counted} · it needs {needed}"),
                &format!("table {kept} · RM {counted} · needs {needed}"),
            ];
            let (colour, class) = if kept > needed { ("is-bad", "small strong own") } else { ("", "small own") };
            let item = Item::new(format!("{key}:table"), below, Layer::Detail).coloured(colour).titled(choices[0]);
            self.scene.add(item.text(0, 11, class, text::first_that_fits(&choices, 11, below.width)));
            below.y += below.height;
        }
        if let Some(hang) = &app.hang {
            self.scene.add(countdown(format!("{key}:hang"), below, hang, self.frame.time_ms).coloured("is-bad"));
        }

        let asks: Vec<_> = app.asks.iter().filter(|ask| ask.outstanding > 0).collect();
        let Some(first) = asks.first() else { return };
        let count = asks.iter().map(|ask| u64::from(ask.outstanding)).sum::<u64>();
        let all: Vec<_> = asks.iter().map(|ask| format!("{} × {}", ask.outstanding, self.amount(ask.size))).collect();
        let all = if first.is_am { "AM".to_owned() } else { all.join(", ") };
        let label = text::first_that_fits(&[&all, &format!("+{count}")], 11, rect.width - name_end - state_width - 12);
        if !label.is_empty() {
            let chip = Rect::new(rect.x + name_end, rect.y + 5, text::width(&label, 11) + 12, 18);
            let item = Item::new(format!("{key}:ask"), chip, Layer::Block).coloured(owner(app.id)).body(6, "dotted");
            self.scene.add(
                item.text(chip.width / 2, 13, "small middle", label).titled(format!("{} asks for {all}", app.name)),
            );
        }
    }
}

/// The left end of something of this width that is centred on `at`, as far as the room allows.
fn centred(at: i32, width: i32, room: i32) -> i32 {
    (at - width / 2).min(room - width).max(0)
}

/// A timer, which fills up until it fires.
fn countdown(key: String, row: Rect, timer: &Countdown, now: u64) -> Item {
    let elapsed = now.saturating_sub(timer.since_ms);
    let roughly = |length: u64| duration(length - length % if length < 120_000 { 1000 } else { 60_000 });
    let (colour, words) = match timer.fires_ms {
        Some(fires) if fires <= now => ("is-bad", "timed out".to_owned()),
        Some(fires) => ("is-warn", format!("{} of {}", roughly(elapsed), roughly(fires - timer.since_ms))),
        None => ("", format!("for {}", roughly(elapsed))),
    };
    let item = Item::new(key, row, Layer::Detail)
        .coloured(colour)
        .text(0, 10, "small own", text::fit(&timer.label, 11, row.width - text::width(&words, 11) - 8))
        .text(row.width, 10, "small strong own end", words);
    let Some(fires) = timer.fires_ms else { return item };
    let length = portion(elapsed as i64, fires.saturating_sub(timer.since_ms) as i64, row.width);
    item.boxed(Rect::new(0, 15, row.width, 4), 2, "track").boxed(Rect::new(0, 15, length, 4), 2, "solid")
}
