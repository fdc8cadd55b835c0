//! Turns the names that a user gives into the events to count and the metrics to report.

use super::RunError;
use crate::grouping::EventSet;
use crate::profile::{Metric, Profile};
use statsmod_spec::metrics::{self, Definition};
use statsmod_spec::{Description, EventId, suggest};

/// What a run counts, and what it works out from that.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Each once: the events that were named, then those that the named metrics need.
    pub events: Vec<EventId>,
    /// Each metric, with no values yet, and the events that it needs.
    pub metrics: Vec<(Metric, EventSet)>,
}

/// With no names at all, every exact event is counted. With no metrics named, the metrics are all
/// those whose events are counted.
pub fn choose(board: &Description, event_names: &[String], metric_names: &[String]) -> Result<Choice, RunError> {
    let known = metrics::of(board);
    let needs = |metric: &Definition| -> Vec<EventId> {
        metric.formula.events().into_iter().filter_map(|name| board.event(name)).collect()
    };
    let mut chosen: Vec<&Definition> =
        distinct(given(metric_names).map(|name| metric(board, &known, name)).collect::<Result<_, _>>()?);
    let mut events: Vec<EventId> = given(event_names).map(|name| event(board, name)).collect::<Result<_, _>>()?;
    events.extend(chosen.iter().flat_map(|metric| needs(metric)));
    if events.is_empty() {
        events.extend((0..board.events.len()).filter(|at| !board.estimates.contains(&board.events[*at])).map(EventId));
    }
    if chosen.is_empty() {
        chosen.extend(known.iter().filter(|metric| needs(metric).iter().all(|event| events.contains(event))));
    }
    let metrics = chosen.into_iter().map(|metric| (metric.into(), needs(metric).into_iter().collect())).collect();
    Ok(Choice { events: distinct(events), metrics })
}

impl Choice {
    /// Gives `profile` these metrics and their values. A run that was cut short may lack the events of some.
    pub fn add_metrics_to(&self, profile: &mut Profile) {
        let counted = |metric: &&Metric| metric.events().iter().all(|event| profile.events.contains(event));
        profile.metrics = self.metrics.iter().map(|(metric, _)| metric).filter(counted).cloned().collect();
        profile.derive_metrics();
    }
}

fn given(names: &[String]) -> impl Iterator<Item = &str> {
    names.iter().map(|name| name.trim()).filter(|name| !name.is_empty())
}

fn distinct<T: PartialEq + Copy>(items: Vec<T>) -> Vec<T> {
    items.iter().enumerate().filter(|(at, item)| !items[..*at].contains(item)).map(|(_, item)| *item).collect()
}

fn event(board: &Description, name: &str) -> Result<EventId, RunError> {
    board.event(name).ok_or_else(|| {
        let hint = if metrics::of(board).iter().any(|metric| metric.name.eq_ignore_ascii_case(name)) {
            " (it is a metric, for --metrics)".into()
        } else {
            suggest::hint(name, board.events.iter().map(String::as_str))
        };
        RunError::UnknownEvent(name.into(), hint, board.events.join(", "))
    })
}

fn metric<'a>(board: &Description, known: &'a [Definition], name: &str) -> Result<&'a Definition, RunError> {
    known.iter().find(|metric| metric.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|metric| metric.name.as_str()).collect();
        let hint = match metrics::ready(name) {
            _ if board.event(name).is_some() => " (it is an event, for --events)".into(),
            Some(expression) => format!(", because it lacks an event of `{expression}`"),
            None => suggest::hint(name, names.iter().copied()),
        };
        let rest = if names.is_empty() { "none, so add [metrics] to its file".into() } else { names.join(", ") };
        RunError::Impossible(format!("this design has no metric `{name}`{hint}; it has {rest}"))
    })
}
