//! What is on screen, for a ticket or a document: as data to draw, and as Markdown, Jira's markup and Mermaid.

use yarnscope_view::units::clock;
use yarnscope_view::{Comparison, Frame, Measure, Outcome, Overview, Party, RowKind, Sequence};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The ticket and the story.
    pub title: String,
    /// One, or two in a comparison, each under the name of its variant and release.
    pub sides: Vec<(String, Frame)>,
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Jira,
}

impl Report {
    pub fn new<'a>(sides: impl IntoIterator<Item = (&'a Overview, Frame)>, comparison: Option<Comparison>) -> Self {
        let mut report = Self { comparison, ..Self::default() };
        for (run, frame) in sides {
            let parts: Vec<_> = run.ticket().into_iter().chain([&*run.title]).filter(|part| !part.is_empty()).collect();
            report.title = parts.join(" · ");
            let variant = run.variants.iter().find(|variant| Some(&variant.name) == run.variant.as_ref());
            report.sides.push((variant.map_or(run.status.clone(), |variant| variant.label()), frame));
        }
        report
    }

    /// The table of outcomes, with its heading first. The side that does better has a tick.
    pub(crate) fn table(&self) -> Vec<[String; 3]> {
        let (Some(comparison), [(left, _), (right, _)]) = (&self.comparison, &self.sides[..]) else {
            return Vec::new();
        };
        let cell = |row: &Outcome, side, measure: &Measure| {
            format!("{}{}", if row.better == Some(side) { "✓ " } else { "" }, measure.text)
        };
        let rows = comparison.telling_first().filter(|row| row.left != row.right);
        let rows = rows.map(|row| [row.label.clone(), cell(row, 0, &row.left), cell(row, 1, &row.right)]);
        [[comparison.heading(), left.clone(), right.clone()]].into_iter().chain(rows).collect()
    }

    pub fn text(&self, markup: Markup, link: Option<&str>) -> String {
        let is_jira = markup == Markup::Jira;
        let plain = |text: &str| {
            escape(text, |c| {
                "\\`*_{}[]<>|!~^&"
                    .contains(c)
                    .then(|| if is_jira { format!("&#{};", c as u32) } else { format!("\\{c}") })
            })
        };
        let (heading, bold, bullet) = if is_jira { ("h3.", "*", "*") } else { ("###", "**", "-") };
        let mut blocks = Vec::from_iter((!self.title.is_empty()).then(|| format!("{heading} {}", plain(&self.title))));
        for (name, frame) in &self.sides {
            let step = &frame.step;
            let told = plain(format!("{} {}", step.headline, step.detail).trim_end());
            blocks.push(format!("{bold}{}{bold}, at {}: {told}", plain(name), clock(frame.time_ms)));
            let alarms = frame.invariants.iter().filter_map(|row| row.broken.clone());
            let waits = frame.wait.iter().map(|wait| format!("{} waits. {}", wait.app_name, wait.message));
            let lines = step.notes.iter().map(|note| note.text.clone()).chain(alarms).chain(waits);
            blocks.push(lines.map(|line| format!("{bullet} {}", plain(&line))).collect::<Vec<_>>().join("\n"));
        }
        let rows = self.table().into_iter().enumerate().map(|(index, cells)| {
            let bar = if is_jira && index == 0 { "||" } else { "|" };
            let rule = if !is_jira && index == 0 { "\n|---|--:|--:|" } else { "" };
            format!("{bar} {} {bar}{rule}", cells.map(|cell| plain(&cell)).join(&format!(" {bar} ")))
        });
        blocks.push(rows.collect::<Vec<_>>().join("\n"));
        let is_logged = self.sides.iter().any(|(_, frame)| frame.is_logged);
        let words = if is_logged { "Read from a log by yarnscope" } else { "Simulated by yarnscope" };
        blocks.push(match link {
            Some(link) if is_jira => format!("[{words}|{link}]"),
            Some(link) => format!("[{words}](<{link}>)"),
            None => format!("{words}."),
        });
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }
}

pub fn mermaid(sequence: &Sequence) -> String {
    let plain = |text: &str| escape(text, |c| ";#<>&%`\"{}$".contains(c).then(|| format!("#{};", c as u32)));
    let id = |party| match party {
        Party::App(app) => format!("A{app}"),
        Party::ResourceManager => "RM".into(),
        Party::Node(node) => format!("N{node}"),
    };
    let mut lines = vec!["sequenceDiagram".to_owned()];
    lines.extend(sequence.lanes.iter().map(|(party, name)| format!("participant {} as {}", id(*party), plain(name))));
    for row in &sequence.rows {
        let label = format!("{} {}", clock(row.time_ms), plain(&row.label));
        match &row.kind {
            &RowKind::Message { from, to } => lines.push(format!("{}->>{}: {label}", id(from), id(to))),
            &RowKind::Act(party) => lines.push(format!("Note over {}: {label}", id(party))),
            RowKind::IdleHeartbeats(nodes) => lines.extend(nodes.iter().map(|node| format!("N{node}-->>RM: {label}"))),
            RowKind::Fold => lines.push(format!("Note over RM: {label}")),
        }
    }
    lines.join("\n    ") + "\n"
}

/// Keeps users' text on one line, and from being read as markup.
fn escape(text: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    text.chars().map(|c| replacement(c).unwrap_or_else(|| if c.is_control() { ' ' } else { c }.into())).collect()
}
