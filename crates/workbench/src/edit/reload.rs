//! Changes the settings of a running ResourceManager, with events.

use yarnscope_core::Millis;
use yarnscope_formats::yaml::{self, Map, Node};
use yarnscope_formats::{ReloadKind, format_time, parse_time};

use super::Editor;
use crate::Result;
use crate::setting::Reload;

impl Editor {
    pub fn add_event(&mut self, at: Millis, action: Vec<(&str, Node)>) -> Result {
        self.end_notes(at)?;
        let event = Map::new().with("at", format_time(at));
        let event = action.into_iter().fold(event, |event, (key, value)| event.with_node(key, value));
        self.document.push(&self.place_of("events"), event)
    }

    pub fn add_reload(&mut self, at: Millis, Reload { reload_kind, set, allocations }: Reload) -> Result {
        let restart = (reload_kind == ReloadKind::Restart).then(|| ("restart", yaml::scalar(true)));
        let set = set.into_iter().map(|(name, value)| (name, value.map_or(yaml::null(), yaml::scalar)));
        let action = match allocations {
            Some(text) => {
                ("refresh", Map::new().with_node("files", Map::new().with("fair-scheduler.xml", text)).node())
            }
            None => ("set", Map(set.collect()).node()),
        };
        self.add_event(at, restart.into_iter().chain([action]).collect())
    }

    /// On a snapshot, makes the events at time zero lead from the settings that it runs with to `self.settings`.
    pub fn reload_at_start(&mut self) -> Result {
        let is_reload = |event: &Node| {
            event.text_of("at").is_none_or(|at| parse_time(at) == Ok(0))
                && ["set", "refresh", "restart"].iter().any(|key| event.get(key).is_some())
        };
        self.remove_events(is_reload)?;
        let (Some(mut running), wanted) = (self.running.take(), self.settings.clone()) else { return Ok(()) };
        // What no event can change, such as the calculator, is made part of the start.
        for (name, value) in running.clone().changes_to(&wanted) {
            if !ReloadKind::Restart.applies(name) {
                self.write(name, value)?;
                running.record(name, value);
            }
        }
        let reloads = self.running.insert(running).reloads_to(&wanted).into_iter();
        let changes: Vec<_> = reloads.filter(|reload| !reload.set.is_empty() || reload.allocations.is_some()).collect();
        changes.into_iter().try_for_each(|reload| self.add_reload(0, reload))
    }
}
