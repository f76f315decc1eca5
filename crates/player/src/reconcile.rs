//! The model's figures beside those that a real ResourceManager reported.

use serde_json::Value as Json;
use yarnscope_explain::describe::Describer;
use yarnscope_formats::Value;
use yarnscope_sim::Moment;

use super::expect::{part, shown};
use super::matching::matches;
use crate::Run;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Reconciliation {
    pub subject: String,
    /// A field of the JSON state, such as `used.memory-mb`.
    pub field: String,
    pub reported: String,
    pub modelled: String,
    pub agrees: bool,
}

impl Run {
    /// Figures are compared at time zero. An application that had ended is compared at the end.
    pub fn reconcile(&self) -> Vec<Reconciliation> {
        let mut rows = Vec::new();
        if self.loaded().reported.is_empty() {
            return rows;
        }
        let start = self.simulation_at(Moment::Time(0));
        for reported in &self.loaded().reported {
            let ended = reported.fields.iter().any(|(key, value)| key == "finished_ms" && *value != Value::Null);
            let Ok((name, ours)) =
                part(Describer::new(if ended { self.frontier() } else { &start }), &reported.subject)
            else {
                continue;
            };
            let mut add = |field: String, theirs: &Value, ours: Option<&Json>| {
                rows.extend(ours.map(|ours| Reconciliation {
                    subject: name.into(),
                    reported: shown(theirs),
                    modelled: ours.to_string(),
                    agrees: matches(&field, theirs, ours),
                    field,
                }));
            };
            for (key, theirs) in &reported.fields {
                match theirs {
                    Value::Object(amounts) => {
                        amounts
                            .iter()
                            .for_each(|(kind, amount)| add(format!("{key}.{kind}"), amount, ours[key].get(kind)));
                    }
                    _ => add(key.clone(), theirs, ours.get(key)),
                }
            }
        }
        rows
    }
}
