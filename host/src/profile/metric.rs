//! The figures that a profile works out from its counts.

use super::{Counts, Profile};
use serde::{Deserialize, Serialize};
use statsmod_spec::metrics::{Definition, Formula};

/// A metric's definition, and its value for the whole program. Each row holds its own value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// Its name, and its key in [`Row::metrics`](super::Row::metrics).
    pub name: String,
    /// Arithmetic on event names, numbers and `clock_hz`.
    pub expression: String,
    /// Empty if it has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
    /// Absent if it divides by zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<f64>,
    /// The share of the clocks, from 0 to 1, in which its events were counted together, if they took turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampling_ratio: Option<f64>,
}

impl From<&Definition> for Metric {
    fn from(definition: &Definition) -> Self {
        let Definition { name, expression, unit, .. } = definition.clone();
        Self { name, expression, unit: unit.into(), ..Self::default() }
    }
}

impl Metric {
    /// The names of the events that it needs.
    pub fn events(&self) -> Vec<String> {
        Formula::parse(&self.expression).iter().flat_map(Formula::events).map(String::from).collect()
    }

    /// Its value for `counts`, or `None` if it divides by zero or needs a count or a clock that is not given.
    pub fn evaluate(&self, counts: &Counts, clock_hz: Option<u64>) -> Option<f64> {
        evaluate(&Formula::parse(&self.expression).ok()?, counts, clock_hz)
    }
}

fn evaluate(formula: &Formula, counts: &Counts, clock_hz: Option<u64>) -> Option<f64> {
    formula.evaluate(&|event| counts.get(event).map(|count| *count as f64), clock_hz)
}

impl Profile {
    /// Works out each of [`Profile::metrics`] for the total and for every row, in place of any earlier values.
    pub fn derive_metrics(&mut self) {
        self.rows.iter_mut().for_each(|row| row.metrics.clear());
        let all_hz = self.cycles_a_second();
        for metric in &mut self.metrics {
            let formula = Formula::parse(&metric.expression).ok();
            let value = |counts: &Counts| evaluate(formula.as_ref()?, counts, self.origin.clock_hz);
            metric.total = formula.as_ref().and_then(|formula| evaluate(formula, &self.total, all_hz));
            for row in &mut self.rows {
                row.metrics.extend(value(&row.counts).map(|value| (metric.name.clone(), value)));
            }
        }
    }

    /// A metric's value for what fell in no row. There is none if its events took turns, because
    /// [`Profile::other`] does not say what was counted together.
    pub fn metric_of_other(&self, metric: &Metric) -> Option<f64> {
        metric.evaluate(&self.other, self.origin.clock_hz).filter(|_| metric.sampling_ratio.is_none())
    }
}
