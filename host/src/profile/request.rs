//! What was asked of a run, so that two profiles of different things are not taken for a change in the program.

use crate::request::{Request, flag};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// The keys that only add to a profile, or say how it is made. Any other decides which clocks are counted, or in which row.
const HARMLESS: [&str; 17] = [
    "coverage",
    "trail",
    "realtime",
    "task_name",
    "events",
    "metrics",
    "by",
    "calls",
    "annotate",
    "power",
    "sample",
    "seed",
    "rotate",
    "engine",
    "interval",
    "follow",
    "max_cycles",
];

/// The keys of a [`Request`] that were given. A later version's keys are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredRequest(Map<String, Value>);

impl StoredRequest {
    /// Leaves out the keys that say nothing.
    pub(crate) fn new(request: &Request) -> Self {
        let Ok(Value::Object(mut keys)) = serde_json::to_value(request) else {
            unreachable!("a request is an object of plain values")
        };
        keys.retain(|key, value| match key.as_str() {
            // Context 0 and hart 0 are each one, and an empty list sets no mode apart.
            "context" | "hart" | "trigger_hart" | "apart" => !value.is_null(),
            "by" => *value != "function",
            _ => ![json!(null), json!(false), json!(0), json!([])].contains(value),
        });
        Self(keys)
    }

    /// The value of `key`, if it was given.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// As it would be typed. The order of a list, and where it was split, do not matter.
    fn typed(&self, key: &str, flag: &str) -> Option<String> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
        let words = match self.get(key)? {
            Value::Bool(_) => String::new(),
            Value::Array(items) => {
                let joined = items.iter().map(word).collect::<Vec<_>>().join(",");
                let sorted: BTreeSet<&str> = joined.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
                sorted.into_iter().collect::<Vec<_>>().join(",")
            }
            value => word(value),
        };
        Some(format!("{flag} {words}").trim_end().into())
    }

    /// Each way in which `later` counts something else, in words.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        let difference = |key: &str| {
            let flag = &flag(key);
            let [first, second] = [self, later].map(|it| it.typed(key, flag).unwrap_or(format!("no {flag}")));
            (first != second).then(|| format!("the first profile has {first}, and the second {second}"))
        };
        let keys: IndexSet<&str> = self.0.keys().chain(later.0.keys()).map(String::as_str).collect();
        keys.into_iter().filter(|key| !HARMLESS.contains(key)).filter_map(difference).collect()
    }
}
