//! The rows of the applications.

use yarnscope_core::{AppId, Attempt, QueueId, Resource};
use yarnscope_sim::{Breach, GroupKind};
use yarnscope_view::units::count;
use yarnscope_view::{AppRow, AskRow, Countdown, Listing, NodeRow, Page};

use super::figures::{AppFigures, AskFigures};
use super::{FrameBuilder, is_found, page};

impl FrameBuilder<'_> {
    pub(super) fn apps(&self, nodes: &[NodeRow]) -> Page<AppRow> {
        let mut rows = self.app_rows(&mut self.describer.rm.apps().map(|app| AppFigures::of(app, self.kind)), nodes);
        for row in &mut rows.items {
            row.asks = self.describer.attempt(AppId(row.id)).map_or(Vec::new(), |attempt| self.asks(attempt));
            row.hang = self.hang(AppId(row.id));
        }
        rows
    }

    /// The rows that the view lists, as far as the figures tell.
    pub(super) fn app_rows(&self, apps: &mut dyn Iterator<Item = AppFigures>, nodes: &[NodeRow]) -> Page<AppRow> {
        let (describer, window) = (self.describer, &self.view.apps);
        // Those that ended give way if more will come than fit.
        let crowded = window.search.is_empty() && describer.scenario.apps.len() > window.count as usize;
        let subject = self.content.subjects().0;
        let mut on_stage: Vec<_> = nodes.iter().flat_map(|node| &node.containers).map(|block| block.app).collect();
        on_stage.sort();
        let subtree = self.subtree();
        let listed = |app: &AppFigures| {
            let (id, queue) = (AppId(app.id), app.queue.map(QueueId));
            let named = || is_found(window, describer.app(id)) || is_found(window, self.user(id));
            if self.large && self.follow.is_none() {
                let kind = match self.view.filter.listing {
                    Listing::Live | Listing::LongestWaits => !app.has_ended || !window.search.is_empty(),
                    Listing::Waiting => app.first_ask.is_some(),
                    Listing::All => true,
                };
                return kind && subtree.as_ref().is_none_or(|(_, within)| within(queue)) && named();
            }
            let competes = |followed| describer.queue_id(followed) == queue || on_stage.binary_search(&app.id).is_ok();
            let relevant = !(crowded && app.has_ended) && self.follow.is_none_or(competes);
            named() && (relevant || [subject, self.follow].contains(&Some(id)))
        };
        page(window, apps.filter(listed).collect(), |app| self.app(&app))
    }

    fn user(&self, app: AppId) -> &str {
        self.describer.rm.app(app).map_or("", |app| &app.user)
    }

    fn app(&self, app: &AppFigures) -> AppRow {
        let wanted = app.first_ask.map(|ask| match ask.is_am {
            true => "waiting for its AM".into(),
            false => format!("waiting for {}", self.describer.sizes(ask.count, Resource(ask.size))),
        });
        let parts = [
            (app.containers > 0 || wanted.is_none()).then(|| count(app.containers.into(), "container")),
            wanted.or_else(|| (app.used > 0).then(|| self.text(app.used))),
            (app.preempted > 0).then(|| format!("{} preempted", app.preempted)),
        ];
        AppRow {
            id: app.id,
            name: self.describer.app(AppId(app.id)).into(),
            user: self.user(AppId(app.id)).into(),
            queue: app.queue,
            state: app.state,
            summary: parts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            containers: app.containers,
            used: app.used,
            reserved: app.reserved,
            preempted: app.preempted,
            asks: app.first_ask.map_or(Vec::new(), |ask| vec![self.ask(ask, None)]),
            hang: None,
        }
    }

    fn ask(&self, AskFigures { priority, is_am, count, size }: AskFigures, client: Option<u32>) -> AskRow {
        let size_text = self.describer.size(Resource(size));
        AskRow { priority, is_am, size: size[self.kind], size_text, outstanding: count, client, needed: None }
    }

    fn hang(&self, app: AppId) -> Option<Countdown> {
        let describer = self.describer;
        describer.sim.violations().iter().rev().take(100).find_map(|violation| {
            let (label, fires_ms) = match violation.breach {
                Breach::DeadContainerDelivered { container } if container.id.app() == app => (
                    format!("hangs on dead {}", describer.container(&container)),
                    describer.sim.master(app)?.gives_up_at(container.id),
                ),
                Breach::RequestLost { container } if container.id.app() == app => ("a request is lost".into(), None),
                Breach::StarvedDespiteRoom { app: starved, threshold, .. } if starved == app => {
                    let since_ms = violation.time.saturating_sub(threshold);
                    let starving = Countdown { label: "starves beside room".into(), since_ms, fires_ms: None };
                    return describer.sim.is_ongoing(violation).then_some(starving);
                }
                _ => return None,
            };
            describer.sim.is_ongoing(violation).then_some(Countdown { label, since_ms: violation.time, fires_ms })
        })
    }

    fn asks(&self, attempt: &Attempt) -> Vec<AskRow> {
        let describer = self.describer;
        let row = |key, size, outstanding, client| self.ask(AskFigures::new(key, outstanding, size), client);
        let Some(master) = describer.sim.master(attempt.id.app) else {
            return attempt.outstanding().map(|ask| row(ask.key, ask.size, ask.count, None)).collect();
        };
        let groups = master.rows().zip(&describer.scenario.apps[attempt.id.app.index()].groups);
        let rows = groups.filter_map(|(client, group)| {
            let outstanding = attempt.outstanding().find(|ask| ask.key == client.key).map_or(0, |ask| ask.count);
            let size = describer.rm.normalise(group.size);
            let needed = (group.kind == GroupKind::Service).then_some(client.needed);
            (outstanding > 0 || client.requested > 0 || needed.is_some())
                .then(|| AskRow { needed, ..row(client.key, size, outstanding, Some(client.requested)) })
        });
        rows.collect()
    }
}
