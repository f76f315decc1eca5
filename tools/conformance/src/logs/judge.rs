//! Whether a history says what the ResourceManager held, after every input.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, ensure};
use yarnscope_core::Resource;
use yarnscope_incident::Incident;
use yarnscope_log::History;
use yarnscope_log::history::{Moment, Presence};

use super::{ListedApp, LoggedRun, START};

const LIFETIME_MS: u64 = 2000;

type State<'a> = BTreeMap<&'a str, &'a str>;

impl LoggedRun {
    /// The error is the first difference.
    pub fn judge(&self) -> Result<()> {
        let history = History::of(&self.facts()?);
        let (mut state, mut step) = (State::new(), 0);
        for input in &self.truth.steps {
            for (subject, fields) in &input.changes {
                state.remove(&**subject);
                state.extend(fields.as_deref().map(|fields| (&**subject, fields)));
            }
            step = u64::try_from(input.at).map_or(step, |at| history.step_at(START + at));
            let moment = history.moment(step);
            let judged =
                judge_containers(&moment, &state).and_then(|()| judge_nodes(&moment, &state, self.truth.names_nodes));
            judged.with_context(|| format!("{} ms into the log", history.time(step) - START))?;
        }
        let incident = Incident::new(String::new(), history, Vec::new()).map_err(|error| anyhow!(error))?;
        let apps = incident.state().apps;
        ensure!(
            apps.len() == self.truth.apps.len(),
            "{} applications, and Hadoop lists {}",
            apps.len(),
            self.truth.apps.len()
        );
        for listed in &self.truth.apps {
            let app =
                apps.iter().find(|app| app.name == listed.id).with_context(|| format!("{} is missing", listed.id))?;
            let ListedApp { queue, user, state, preempted, lifetime, .. } = listed;
            // Hadoop lists a queue by the name that it was given, which may be short.
            let is_queue = app.queue.as_ref().is_some_and(|own| own == queue || own.ends_with(&format!(".{queue}")));
            let ours = app.submitted_ms.zip(app.finished_ms).map(|(from, to)| to - from);
            let has_ended = matches!(&**state, "FINISHED" | "FAILED" | "KILLED");
            ensure!(
                is_queue
                    && (app.user.as_ref(), app.state.as_ref(), app.preempted) == (Some(user), Some(state), *preempted)
                    && ours.map_or(!has_ended, |ours| ours.abs_diff(lifetime.unsigned_abs()) <= LIFETIME_MS),
                "Hadoop lists {listed:?}, and the log gives {}",
                serde_json::to_string(app)?
            );
        }
        Ok(())
    }
}

fn field<'a>(fields: &'a str, name: &str) -> Option<&'a str> {
    fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

/// As the harness writes one, without the types at the end of which there is none.
fn amounts(size: Resource) -> String {
    without_zeros(&size.0.map(|amount| amount.to_string()).join("/")).into()
}

fn without_zeros(mut amounts: &str) -> &str {
    while let Some(shorter) = amounts.strip_suffix("/0") {
        amounts = shorter;
    }
    amounts
}

fn app_number(moment: &Moment, app: u32) -> u32 {
    moment.history.app(app).id.rsplit('_').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

fn judge_containers(moment: &Moment, state: &State) -> Result<()> {
    let ours: BTreeSet<String> = (moment.live())
        .map(|own| {
            let (app, size) = (app_number(moment, own.app), moment.history.size(own).map(amounts).unwrap_or_default());
            format!("container {app}_{}_{} {} {size}", own.name.attempt, own.name.number, own.state_at(moment.step))
        })
        .collect();
    let live = state.iter().filter(|(subject, fields)| subject.starts_with("container ") && fields.contains("marked="));
    let theirs: BTreeSet<String> = live
        .filter_map(|(subject, fields)| {
            Some(format!("{subject} {} {}", field(fields, "state")?, without_zeros(field(fields, "size")?)))
        })
        .collect();
    let only = |one: &BTreeSet<String>, other| one.difference(other).cloned().collect::<Vec<_>>();
    ensure!(ours == theirs, "the log has {:?}, and Hadoop {:?}", only(&ours, &theirs), only(&theirs, &ours));
    Ok(())
}

fn judge_nodes(moment: &Moment, state: &State, names_nodes: bool) -> Result<()> {
    let mut reservations = Vec::new();
    for (node, own) in moment.history.nodes.iter().zip(&moment.nodes) {
        let (name, theirs) = (&node.name, state.get(&*format!("node {}", node.name)));
        ensure!(
            theirs.is_some() == (own.presence == Some(Presence::Registered)),
            "{name} is {:?}, and {theirs:?}",
            own.presence
        );
        let Some(theirs) = theirs else { continue };
        let (ours, booked) = (own.booked.map(amounts), field(theirs, "booked").map(without_zeros));
        ensure!(
            ours.as_deref() == booked || ours.is_none() && !names_nodes,
            "{name} has {ours:?} booked, and {theirs}"
        );
        let holder = field(theirs, "reservation").and_then(|id| id.split('_').next()?.parse::<u32>().ok());
        let ours = own.reservation.map(|reservation| app_number(moment, reservation.app));
        ensure!(ours.is_none() || ours == holder, "{name} is reserved for {ours:?}, and {theirs}");
        reservations.extend(holder);
    }
    let mut ours: Vec<_> = moment.reservations.iter().map(|reservation| app_number(moment, reservation.app)).collect();
    ours.sort_unstable();
    reservations.sort_unstable();
    ensure!(ours == reservations, "the reservations are those of {ours:?}, and in Hadoop of {reservations:?}");
    let registered = state.keys().filter(|subject| subject.starts_with("node ")).count();
    ensure!(registered <= moment.nodes.len(), "Hadoop has {registered} nodes");
    Ok(())
}
