//! What was asked of a run, so that two profiles of different things are not taken for a change in the program.

use crate::program::names_in;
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

/// Of a list that has more characters, a message gives only an example.
const LONGEST_LIST: usize = 200;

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

    /// The words that follow the flag of `key`. The order of a list, and where it was split, do not matter.
    fn words(&self, key: &str) -> Option<BTreeSet<String>> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
        Some(match self.get(key)? {
            Value::Bool(_) => BTreeSet::new(),
            Value::Array(items) => {
                let lists: Vec<String> = items.iter().map(word).collect();
                lists.iter().flat_map(|list| names_in(list)).map(String::from).collect()
            }
            value => [word(value)].into(),
        })
    }

    /// Each way in which `later` counts something else, in words.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        let difference = |key: &str| {
            let (flag, old, new) = (flag(key), self.words(key), later.words(key));
            let typed = |own: &Option<BTreeSet<String>>, other: &Option<BTreeSet<String>>| {
                let Some(own) = own else { return format!("no {flag}") };
                let all = own.iter().map(String::as_str).collect::<Vec<_>>().join(",");
                match own.iter().find(|word| other.as_ref().is_none_or(|other| !other.contains(*word))) {
                    _ if own.len() < 2 || all.len() <= LONGEST_LIST => format!("{flag} {all}").trim_end().into(),
                    Some(word) => format!("{flag} with `{word}` among {}", own.len()),
                    None => format!("{flag} with only {}", own.len()),
                }
            };
            let (first, second) = (typed(&old, &new), typed(&new, &old));
            (old != new).then(|| format!("the first profile has {first}, and the second {second}"))
        };
        let keys: IndexSet<&str> = self.0.keys().chain(later.0.keys()).map(String::as_str).collect();
        keys.into_iter().filter(|key| !HARMLESS.contains(key)).filter_map(difference).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differences(first: &[&str], second: &[&str]) -> Vec<String> {
        let of = |names: &[&str]| StoredRequest(Map::from_iter([("functions".into(), json!(names))]));
        of(first).differences(&of(second))
    }

    #[test]
    fn a_list_is_split_only_between_names_and_a_long_one_is_told_by_an_example() {
        assert!(differences(&["b, f<1, 2>(int, int)", "a"], &["a,b", "f<1, 2>(int, int)"]).is_empty());
        assert_eq!(differences(&["f<16, 1>", "f<32, 2>"], &["f<16, 2>", "f<32, 1>"]).len(), 1);
        let long = "x".repeat(LONGEST_LIST);
        assert_eq!(
            differences(&[&long, "a", "b"], &[&long, "a"]),
            ["the first profile has --functions with `b` among 3, and the second --functions with only 2"]
        );
    }
}
