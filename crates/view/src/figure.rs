//! How a run is shown: the options of `<yarn-scope>`, which the page and `yarnscope check` read alike.

use std::str::FromStr;

use strum::{EnumString, VariantNames};

use crate::units::parse_time;
use crate::{Frame, Granularity, Page};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Panel {
    Variants,
    Caption,
    Notes,
    Queues,
    Shares,
    Nodes,
    Victims,
    Key,
    Sequence,
    Alarms,
    Why,
    Invariants,
    Asks,
    States,
    Outcomes,
    Controls,
    Play,
    Timeline,
    Inputs,
    Lesson,
}

/// Parses from names, separated by commas or spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panels(u32);

impl Panels {
    pub fn shows(self, panel: Panel) -> bool {
        self.0 & (1 << panel as u32) != 0
    }

    pub fn without(self, panels: &[Panel]) -> Self {
        Self(panels.iter().fold(self.0, |shown, &panel| shown & !(1 << panel as u32)))
    }
}

impl FromStr for Panels {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        list(names).try_fold(Self(0), |Self(shown), name| match name.parse::<Panel>() {
            Ok(panel) => Ok(Self(shown | 1 << panel as u32)),
            Err(_) => Err(format!("There is no panel `{name}`. The panels are {}.", Panel::VARIANTS.join(", "))),
        })
    }
}

fn list(names: &str) -> impl Iterator<Item = &str> {
    names.split([',', ' ']).filter(|name| !name.is_empty())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub panels: Panels,
    /// It is as high as its tallest step. Otherwise it fills its place, and scrolls inside.
    pub fits: bool,
    pub is_frameless: bool,
    /// The nodes and queues to show. If it names none of a kind, all of those show.
    pub only: Vec<String>,
    /// In per cent.
    pub speed: u32,
    pub step_by: Granularity,
}

impl Default for Figure {
    fn default() -> Self {
        let panels = Panels(u32::MAX).without(&[Panel::Notes, Panel::Shares, Panel::Sequence, Panel::Play]);
        Self { panels, fits: false, is_frameless: false, only: Vec::new(), speed: 100, step_by: Granularity::Message }
    }
}

/// Gives an option's text by its name. Each error is a sentence for the page's author.
#[derive(Clone, Copy)]
pub struct FigureOptions<'a>(pub &'a dyn Fn(&str) -> Option<String>);

impl FigureOptions<'_> {
    /// Fences and older React write a flag that is off as `false`.
    pub fn flag(self, name: &str) -> Result<bool, String> {
        match self.0(name).as_deref() {
            None | Some("false") => Ok(false),
            Some(value) if ["", "true", name].contains(&value) => Ok(true),
            Some(value) => Err(format!("`{name}` stands alone, or takes `true` or `false`, not `{value}`.")),
        }
    }

    pub fn compare(self) -> Result<Option<(String, String)>, String> {
        let Some(names) = self.0("compare") else { return Ok(None) };
        match names.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [left, right] => Ok(Some((left.to_owned(), right.to_owned()))),
            _ => Err(format!("`compare` takes two variants, such as `before,after`, not `{names}`.")),
        }
    }

    pub fn is_dark(self) -> Result<bool, String> {
        match self.0("theme").as_deref() {
            None | Some("light" | "auto") => Ok(false),
            Some("dark") => Ok(true),
            Some(other) => Err(format!("There is no theme `{other}`. The themes are light, dark and auto.")),
        }
    }

    pub fn figure(self, fits: bool) -> Result<Figure, String> {
        let usual = Figure::default();
        // A number of seconds is read to three places, and so is this.
        let speed = |text: String| match parse_time(&text) {
            Ok(thousandths @ 100..=10_000) if text.ends_with(|c: char| c.is_ascii_digit()) => {
                Ok(thousandths as u32 / 10)
            }
            _ => Err(format!("`speed` takes a number from 0.1 to 10, not `{text}`.")),
        };
        let step_by = |text: String| {
            let all = [Granularity::Message, Granularity::Decision, Granularity::KeyMoment];
            let found = all.into_iter().find(|by| by.into_str() == text);
            found.ok_or_else(|| format!("`step-by` takes message, decision or key-moment, not `{text}`."))
        };
        Ok(Figure {
            panels: match self.0("panels") {
                Some(names) => names.parse()?,
                None if fits => usual.panels.without(&[Panel::Why, Panel::Invariants, Panel::Asks, Panel::States]),
                None => usual.panels,
            },
            fits,
            is_frameless: self.flag("frameless")?,
            only: list(&self.0("only").unwrap_or_default()).map(String::from).collect(),
            speed: self.0("speed").map_or(Ok(usual.speed), speed)?,
            step_by: self.0("step-by").map_or(Ok(usual.step_by), step_by)?,
        })
    }
}

/// Whether `name` is the end of `path`, in whole parts.
pub fn is_path_of(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

impl Figure {
    /// The frame without the nodes and queues that are not to be shown.
    pub fn crop(&self, frame: &Frame) -> Frame {
        let mut frame = frame.clone();
        self.keep(&mut frame.nodes, |node, name| node.name == name);
        self.keep(&mut frame.queues, |queue, name| is_path_of(&queue.path, name));
        let is_shown = |id: u32| self.only.is_empty() || frame.queues.items.iter().any(|queue| queue.id == id);
        frame.apps.items.retain(|app| app.queue.is_none_or(is_shown));
        frame
    }

    fn keep<T>(&self, page: &mut Page<T>, is_named: fn(&T, &str) -> bool) {
        let is_chosen = |item: &T| self.only.iter().any(|name| is_named(item, name));
        if page.items.iter().any(is_chosen) {
            page.items.retain(is_chosen);
            page.total = page.items.len() as u32;
        }
    }

    /// `last` is the run's last frame.
    pub fn check_names(&self, last: &Frame) -> Result<(), String> {
        let is_known = |name: &&String| {
            last.nodes.items.iter().any(|node| node.name == **name)
                || last.queues.items.iter().any(|queue| is_path_of(&queue.path, name))
        };
        let unknown = self.only.iter().find(|name| !is_known(name));
        unknown.map_or(Ok(()), |name| Err(format!("`only` names `{name}`, which is neither a node nor a queue here.")))
    }
}
