//! A finding is made to be passed on, so its configuration holds only what scheduling needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use yarnscope_core::Config;
use yarnscope_core::config::SchedulerConfig;
use yarnscope_import::{needed_allocations, needed_value};
use yarnscope_sim::{Action, Scenario};

/// For writing down: only the properties and the allocation file's text change.
pub(crate) fn only(scenario: &Scenario) -> Scenario {
    let people: BTreeSet<&str> =
        scenario.apps.iter().flat_map(|app| app.user_groups.iter().chain([&app.user])).map(|name| &**name).collect();
    let strip = |config: &mut Arc<Config>| {
        let config = Arc::make_mut(config);
        config.properties.retain(|name, value| needed_value(name, value).map(|needed| *value = needed).is_some());
        if let SchedulerConfig::Fair(fair) = &mut config.scheduler {
            let text = &mut Arc::make_mut(&mut fair.allocations).text;
            *text = text.as_deref().and_then(|text| needed_allocations(text, &people)).map(Into::into);
        }
    };
    let mut stripped = scenario.clone();
    strip(&mut stripped.config);
    for event in &mut stripped.events {
        if let Action::Refresh(config) = &mut event.action {
            strip(config);
        }
    }
    stripped
}
