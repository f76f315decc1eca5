//! A history as a whole.

use yarnscope_core::{Millis, Resource};
use yarnscope_log::calendar::date_and_time;
use yarnscope_log::history::{App, Edge, Ending, Step, edges};
use yarnscope_log::{History, Scheduler};
use yarnscope_view::units::grouped;
use yarnscope_view::{AppSpan, KeyMoment, Overview, Progress, QueueSeries, Stopped};

use crate::Incident;
use crate::frame::app_state;

const SAMPLES: Millis = 600;
const MOST_SERIES: usize = 12;
const MOST_SPANS: usize = 200;
const MOST_KEY_MOMENTS: usize = 200;

/// The most that is held, and the most applications that exist, at one time.
pub(crate) fn peaks(history: &History) -> (Resource, usize) {
    let (mut used, mut peak) = (Resource::ZERO, Resource::ZERO);
    for edge in container_edges(history) {
        let size = history.size(history.container(edge.index)).unwrap_or_default();
        used = if edge.is_start { used + size } else { used - size };
        peak = peak.componentwise_max(used);
    }
    let apps = edges(history.shown_apps().map(|(_, app)| app.appeared..app.ended)).into_iter();
    let crowds = apps.scan(0, |live: &mut usize, edge| {
        *live = if edge.is_start { *live + 1 } else { *live - 1 };
        Some(*live)
    });
    (peak, crowds.max().unwrap_or(0))
}

fn container_edges(history: &History) -> Vec<Edge> {
    edges(history.containers.iter().map(|container| container.allocated..container.ended))
}

impl Incident {
    pub fn progress(&self) -> Progress {
        let end = self.history.end();
        Progress { time_ms: end, horizon_ms: end, steps: self.number(Step::MAX), stopped: Some(Stopped::Until) }
    }

    /// How much of the log was understood, and what was wrong with its files.
    pub fn remarks(&self) -> Vec<String> {
        let history = &self.history;
        let [understood, lines] = [history.understood, history.lines].map(grouped);
        let mut remarks =
            vec![format!("{understood} of {lines} lines were understood. The others say nothing that is shown.")];
        if history.scheduler == Some(Scheduler::Fair) && history.has_unplaced_containers() {
            remarks.push(
                "At level INFO the FairScheduler names the nodes of AMs and reservations only. With DEBUG for its logger \
                 FSSchedulerNode it names them all."
                    .into(),
            );
        }
        if history.apps.iter().any(|app| app.appeared == 0) {
            remarks.push(
                "The log starts while the cluster is at work. What it never mentions is missing from the queues."
                    .into(),
            );
        }
        remarks.extend(history.remarks.iter().cloned());
        remarks
    }

    pub fn overview(&self) -> Overview {
        let history = &self.history;
        let (times_ms, series) = self.series();
        let totals = [history.first, history.last()].map(|step| history.moment(step).total.unwrap_or_default());
        let of_findings = self.findings.iter().map(|finding| (finding.step, finding.label.to_owned()));
        let of_kinds = (history.first..history.last()).filter_map(|step| Some((step, self.key_label(step)?)));
        let mut key_moments: Vec<KeyMoment> = (of_findings.chain(of_kinds).take(MOST_KEY_MOMENTS))
            .map(|(step, label)| KeyMoment {
                step: self.number(step),
                time_ms: history.time(step),
                kind: self.kind(step),
                label,
            })
            .collect();
        key_moments.sort_by_key(|moment| moment.step);
        Overview {
            title: self.title.clone(),
            summary: format!(
                "What a ResourceManager logged from {} to {}. A log does not say what AMs ask for, nor what really runs on the nodes.",
                date_and_time(history.start()),
                self.moment_name(history.end())
            ),
            status: history.scheduler.map_or("From a log".into(), |scheduler| format!("From the {scheduler}'s log")),
            start_ms: history.start(),
            progress: self.progress(),
            resources: (0..history.resource_types.len()).map(|kind| self.resource_kind(kind)).collect(),
            resource: self.resource_kind(self.resource),
            total: totals.into_iter().fold(self.peak, Resource::componentwise_max)[self.resource],
            node_count: history.nodes.len() as u32,
            app_count: history.shown_apps().count() as u32,
            large: self.large,
            notes: self.findings.iter().map(|finding| self.note(finding)).collect(),
            key_moments,
            times_ms,
            series,
            spans: self.spans(),
            longest_wait: self.most_in_need().map(|app| (app, self.telling_time(app))),
            readings: self.remarks(),
            ..Overview::default()
        }
    }

    /// The time that it is known to have waited, up to a step.
    pub(crate) fn waited(&self, app: &App, step: Step) -> Millis {
        app.waits.iter().map(|wait| self.between(wait.from, wait.to.min(step))).sum()
    }

    /// Its AMs and its tasks that have been preempted by a step.
    pub(crate) fn preempted(&self, app: &App, step: Step) -> [u32; 2] {
        let lost =
            || self.history.containers_of(app).filter(|own| own.ending == Ending::Preempted && own.ended <= step);
        let counted = [true, false].map(|is_am| lost().filter(|container| container.is_am == is_am).count() as u32);
        // Some may have been preempted before the log began.
        let reported = app.reported_preemptions.filter(|_| app.appeared == 0 && step >= app.ended).unwrap_or_default();
        [counted[0].max(reported[0]), counted[1].max(reported[1])]
    }

    fn spans(&self) -> Vec<AppSpan> {
        let history = &self.history;
        let mut apps: Vec<_> =
            history.shown_apps().map(|(number, app)| (self.waited(app, Step::MAX), number, app)).collect();
        let most_in_need = self.most_in_need();
        apps.sort_by_key(|&(waited, number, _)| (Some(number) != most_in_need, Millis::MAX - waited));
        apps.truncate(MOST_SPANS);
        apps.sort_by_key(|&(_, number, _)| number);
        let span = |(waited_ms, number, app): (Millis, u32, &App)| AppSpan {
            app: number,
            name: self.app_name(number),
            queue: history.queue_of(app, Step::MAX).unwrap_or_default().into(),
            state: app_state(app.state_at(Step::MAX)),
            submitted_ms: history.time(app.appeared.max(history.first)),
            started_ms: app.started().map(|step| history.time(step)),
            finished_ms: app.finished_at,
            waited_ms,
            waits_at_ms: app
                .waits
                .iter()
                .max_by_key(|wait| self.between(wait.from, wait.to))
                .map(|wait| self.middle(wait)),
        };
        apps.into_iter().map(span).collect()
    }

    /// The use of the leaves or, if they are many, of the busiest queues at the top.
    fn series(&self) -> (Vec<Millis>, Vec<QueueSeries>) {
        let history = &self.history;
        let by_leaf = history.queues.iter().filter(|queue| queue.is_leaf).count() <= MOST_SERIES;
        let charted = (0..)
            .zip(&history.queues)
            .filter(|(_, queue)| if by_leaf { queue.is_leaf } else { queue.parent.is_none() });
        let mut series: Vec<_> = charted
            .map(|(id, queue)| QueueSeries {
                queue: id,
                path: queue.path.clone(),
                used: Vec::new(),
                pending: Vec::new(),
            })
            .collect();
        let (mut times, mut used) = (Vec::<Millis>::new(), vec![0; history.queues.len()]);
        let gap = (history.end() - history.start()) / SAMPLES + 1;
        let mut edges = container_edges(history).into_iter().peekable();
        let mut time = history.start();
        loop {
            while let Some(edge) = edges.next_if(|edge| history.time(edge.step) < time + gap) {
                let container = history.container(edge.index);
                let size = history.size(container).map_or(0, |size| size[self.resource]);
                let queue = history.app(container.app).queue.at(container.allocated);
                for queue in queue.into_iter().flat_map(|&queue| history.lineage(queue)) {
                    used[queue as usize] += if edge.is_start { size } else { -size };
                }
            }
            times.push(time);
            series.iter_mut().for_each(|own| own.used.push(used[own.queue as usize]));
            let Some(next) = edges.peek() else { break };
            time = history.time(next.step);
        }
        if series.len() > 4 * MOST_SERIES {
            series.sort_by_cached_key(|own| -own.used.iter().sum::<i64>());
            series.truncate(4 * MOST_SERIES);
        }
        (times, series)
    }
}
