//! Whether a running ResourceManager would accept a change.

use std::sync::Arc;

use yarnscope_core::{Config, Input, Journal, Reply};
use yarnscope_explain::json::refusal_of;
use yarnscope_formats::{Diagnostic, Loaded, Location, REFUSED_CHANGE, Severity, Source, is_refreshable};
use yarnscope_import::{Proposal, needed_value, propose};
use yarnscope_sim::{Scenario, Simulation};
use yarnscope_view::Failure;

use crate::edit::Editor;
use crate::setting::{Settings, is_element, reloads};
use crate::{Draft, Result, refuse};

/// What [`check_refresh`] finds.
pub struct RefreshCheck {
    /// The proposal's diagnostics include the scheduler's refusal.
    pub proposal: Proposal,
    /// One sentence, without a full stop.
    pub verdict: &'static str,
}

/// Lays configuration files, and then `set`, over what `running` starts with. Only a snapshot has applications then.
pub fn check_refresh(running: &Loaded, files: &[Source], set: &[(String, String)]) -> RefreshCheck {
    let scenario = &running.scenario;
    let mut proposal = propose(&scenario.config, files, set);
    if !proposal.checked.worst_severity().is_some_and(Severity::is_error)
        && let Some(message) = refusal(scenario, [&proposal.refreshed])
    {
        let location = Location::whole(files.first().map_or("", |file| &file.name));
        proposal.checked.diagnostics.insert(0, Diagnostic { severity: Severity::Refused, location, message });
    }
    let (before, after) = (Settings::of(&scenario.config), Settings::of(&proposal.wanted));
    let verdict = match proposal.checked.worst_severity() {
        Some(Severity::Malformed) => "This cannot be read",
        Some(Severity::Refused) => "A running ResourceManager would refuse this change, and keep its queues",
        _ if before.changes_to(&after).iter().any(|(name, _)| !is_refreshable(name)) => {
            "A running ResourceManager would accept this change, but take up a part of it only at a restart"
        }
        _ if before.is_mutable() => {
            "A running ResourceManager would accept this change as a PUT; its mutable store allows no refresh"
        }
        _ => "A running ResourceManager would accept this change at a refresh",
    };
    RefreshCheck { proposal, verdict }
}

/// Why the scheduler refuses one of these configurations, given one after the other at time zero.
fn refusal<'a>(scenario: &Scenario, configs: impl IntoIterator<Item = &'a Config>) -> Option<String> {
    let idle = || Scenario { config: scenario.config.clone(), ..Scenario::default() };
    let sim = Simulation::new(Arc::new(if scenario.is_snapshot() { scenario.clone() } else { idle() }));
    let mut rm = sim.rm().clone();
    configs.into_iter().find_map(|config| {
        match rm.handle(0, &Input::Refresh(Arc::new(config.clone())), &mut Journal::default()) {
            Reply::Refused(refusal) => Some(refusal_of(&sim, &refusal)),
            _ => None,
        }
    })
}

/// Fails if the scheduler would refuse the settings of a snapshot's events at time zero.
pub(crate) fn check_start(Loaded { scenario, diagnostics, .. }: &Loaded) -> Result {
    if let Some(found) =
        diagnostics.iter().find(|found| scenario.is_snapshot() && found.message.starts_with(REFUSED_CHANGE))
    {
        return refuse(format!("{}.", found.message));
    }
    let mut configs = reloads(scenario).filter(|&(at, _)| at == 0 && scenario.is_snapshot()).peekable();
    match configs.peek().is_some().then(|| refusal(scenario, configs.map(|(_, config)| config))).flatten() {
        Some(reason) => refuse(format!("The running ResourceManager would refuse this change: {reason}.")),
        None => Ok(()),
    }
}

impl RefreshCheck {
    /// The snapshot's text, with the change made at time zero. `None` for a change of scheduler, which no running
    /// ResourceManager can be given. `running` is the loaded draft.
    pub fn apply(&self, draft: &Draft, running: &Loaded) -> Result<Option<String>> {
        let (mut editor, wanted) = (Editor::open(draft, running)?, Settings::of(&self.proposal.wanted));
        if wanted.is_fair() != editor.is_fair {
            return Ok(None);
        }
        let errors = self.proposal.checked.diagnostics.iter().filter(|found| found.severity.is_error());
        let diagnostics: Vec<_> = errors.cloned().collect();
        if !diagnostics.is_empty() {
            let failure = Failure::from(yarnscope_formats::LoadError { diagnostics });
            return Err(Failure { message: format!("{}.", self.verdict), ..failure });
        }
        // What scheduling does not need, such as an ACL, stays out of the text.
        let before = Settings::of(&running.scenario.config);
        editor.settings = wanted.clone();
        for (name, value) in before.changes_to(&wanted).into_iter().filter(|(name, _)| !is_element(name)) {
            let needed = value.map(|value| needed_value(name, value));
            editor.settings.record(name, needed.as_ref().and_then(|needed| needed.as_deref().or(before.written(name))));
        }
        editor.reload_at_start()?;
        Ok(Some(editor.document.text))
    }
}
