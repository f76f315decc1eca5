//! What things are called, and finding them by name.

use yarnscope_core::{Millis, Resource};
use yarnscope_log::calendar::{date, date_and_time};
use yarnscope_log::history::{Container, Step, WaitKind};
use yarnscope_view::ResourceKind;
use yarnscope_view::units::{amount, clock, duration, resource_label, rough_amount};

use crate::Incident;

const LONGEST_TITLE: usize = 40;

/// What a log of these files is called.
pub fn title_of(files: &[String]) -> String {
    let names = files.iter().map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
    let shortest = names.min_by_key(|name| (name.len(), *name)).unwrap_or_default();
    if files.len() > 1 { format!("{shortest} and {} more", files.len() - 1) } else { shortest.into() }
}

pub(crate) fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// To the second, unless it is shorter.
pub(crate) fn length(length: Millis) -> String {
    duration(if length < 1000 { length } else { (length + 500) / 1000 * 1000 })
}

/// As the JSON output has it.
pub(crate) fn reason(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::OverParallelLimit => "max-running-apps",
        WaitKind::NotActivated => "not-activated",
        WaitKind::ForAm => "no-am-container",
        WaitKind::Reserved => "reserved",
    }
}

/// Completes "It waited for 2 min …".
pub(crate) fn waited_for(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::OverParallelLimit => "behind the limit on parallel applications",
        WaitKind::NotActivated => "to be activated",
        WaitKind::ForAm => "for its AM's container",
        WaitKind::Reserved => "with a node reserved",
    }
}

impl Incident {
    /// Such as `0003`.
    pub(crate) fn app_number(&self, app: u32) -> &str {
        self.history.app(app).id.rsplit('_').next().unwrap_or_default()
    }

    /// Such as "nightly-1 0003" or, until the log has its name, "application 0003".
    pub(crate) fn app_name(&self, app: u32) -> String {
        let title =
            self.history.app(app).title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or("application");
        let shown: String = title.chars().take(LONGEST_TITLE).map(|c| if c.is_control() { ' ' } else { c }).collect();
        format!("{shown}{} {}", if shown.len() < title.len() { "…" } else { "" }, self.app_number(app))
    }

    /// With its user and queue, as far as they are known.
    pub(crate) fn app_and_owner(&self, number: u32, step: Step) -> String {
        let app = self.history.app(number);
        let known: Vec<&str> = self.history.user_of(app).into_iter().chain(self.history.queue_of(app, step)).collect();
        if known.is_empty() {
            self.app_name(number)
        } else {
            format!("{} ({})", self.app_name(number), known.join(", "))
        }
    }

    /// By its id, its number or the name that its user gave it. Of several with one name, the one that waited longest.
    pub fn find_app(&self, name: &str) -> Option<u32> {
        let apps = || self.history.shown_apps();
        let has_number = |app| name.parse::<u32>().is_ok_and(|wanted| self.app_number(app).parse() == Ok(wanted));
        let named = apps().filter(|&(number, app)| {
            app.title.as_deref() == Some(name)
                || has_number(number)
                || name.ends_with(self.app_number(number)) && self.app_name(number) == name
        });
        let by_id = apps().find(|(_, app)| app.id == name);
        by_id.or_else(|| named.max_by_key(|(_, app)| self.waited(app, Step::MAX))).map(|(number, _)| number)
    }

    pub(crate) fn container_id(&self, container: &Container) -> String {
        self.history.container_id(container.app, container.name)
    }

    pub(crate) fn find_container(&self, id: &str) -> Option<&Container> {
        let (number, attempt, app) = match id.rsplitn(4, '_').collect::<Vec<_>>()[..] {
            [number, attempt, app, _] => (number.parse().ok()?, attempt.parse().ok()?, app),
            _ => return None,
        };
        let apps = (0..).zip(&self.history.apps).filter(|&(number, _)| self.app_number(number) == app);
        let mut containers = apps.flat_map(|(_, app)| self.history.containers_of(app));
        containers.find(|own| (own.name.number, own.name.attempt) == (number, attempt) && self.container_id(own) == id)
    }

    pub(crate) fn node_name(&self, node: u32) -> &str {
        &self.history.nodes[node as usize].name
    }

    /// " on n3", or nothing.
    pub(crate) fn on_node(&self, node: Option<u32>) -> String {
        node.map_or(String::new(), |node| format!(" on {}", self.node_name(node)))
    }

    pub(crate) fn resource_kind(&self, kind: usize) -> ResourceKind {
        let name = &self.history.resource_types[kind];
        ResourceKind { index: kind as u8, name: name.clone(), label: resource_label(name).into() }
    }

    pub(crate) fn amount(&self, kind: usize, value: i64) -> String {
        (if self.large { rough_amount } else { amount })(&self.history.resource_types[kind], value)
    }

    /// A part of the cluster is seldom a round amount.
    pub(crate) fn rough(&self, kind: usize, value: i64) -> String {
        rough_amount(&self.history.resource_types[kind], value)
    }

    /// In the type of resource that matters.
    pub(crate) fn size(&self, size: Resource) -> String {
        self.amount(self.resource, size[self.resource])
    }

    /// "2 GB", or else "a container".
    pub(crate) fn size_of(&self, container: &Container) -> String {
        self.history.size(container).map_or("a container".into(), |size| self.size(size))
    }

    /// To the second, and with the date if the log has several.
    pub fn moment_name(&self, time: Millis) -> String {
        if date(self.history.start()) == date(self.history.end()) {
            clock(time - time % 1000)
        } else {
            date_and_time(time)
        }
    }

    pub(crate) fn when(&self, step: Step) -> String {
        self.moment_name(self.history.time(step))
    }

    /// The part of the time between two steps that lies in the stretch.
    pub(crate) fn between(&self, from: Step, to: Step) -> Millis {
        self.history.time(to).saturating_sub(self.history.time(from.max(self.history.first)))
    }
}
