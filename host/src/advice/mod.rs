//! Turns profiles into lines for a link script: an order of the code that suits the instruction cache, and what to put in a
//! fast memory. It touches no board and no file.

mod fast;
mod model;
mod search;
mod units;

use crate::profile::{By, Profile};
use crate::program::{LinkMap, Program};
use model::Model;
use search::Placed;
use statsmod_spec::design::Cache;
use units::Units;

/// Every script starts with this.
pub const HEADING: &str = "/* From statsmod optimize.";
/// A smaller share of the cycles is within what the bursts can miss.
const LEAST_GAIN: f64 = 0.01;

/// What the profile lacks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdviceError {
    /// Its rows are not functions, or it is not of a whole run.
    #[error("advice needs an exact profile of the cycles of all functions")]
    Unsuitable,
    /// It has no trail.
    #[error("the order needs a record of the jumps; profile with --trail")]
    NoTrail,
    /// Nothing gives the cache's shape.
    #[error("the design does not describe an instruction cache; add [icache] to it, or give --cache")]
    NoCache,
    /// It did not count the event.
    #[error("the gain of a fast memory comes from `icache_stalls` or `dcache_stalls`, and this CPU shows neither")]
    NoStalls,
}

/// How to order the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Method {
    /// Search for the order in which the recorded jumps miss least
    #[default]
    Search,
    /// Put the code with the most instructions first, which needs no record
    Hottest,
}

/// An order of the code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Order {
    /// The lines to `INCLUDE` in the output section.
    pub script: String,
    /// That section's name.
    pub section: String,
    /// How many input sections or groups of them it places.
    pub placed: usize,
    /// It differs from the present one.
    pub is_new: bool,
    /// The instruction misses that a model of the cache expects it to save. A loss is negative.
    pub saved_misses: Option<f64>,
    /// And the cycles, at the present cost of a miss.
    pub saved_cycles: Option<f64>,
}

/// The contents of a fast memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The lines to `INCLUDE` in that memory's output section.
    pub script: String,
    /// The name, the bytes and the stalls of each part, the most stalls first.
    pub parts: Vec<(String, u64, u64)>,
}

/// Gives advice on one program.
pub struct Adviser<'a> {
    profile: std::borrow::Cow<'a, Profile>,
    units: Units,
    /// The positions of the units that go to the fast memory.
    moved: Vec<usize>,
}

impl<'a> Adviser<'a> {
    /// `profile` is of all the functions of `program`, whose map is `map`.
    pub fn new(program: &Program, map: &LinkMap, profile: &'a Profile) -> Result<Self, AdviceError> {
        let has = |event: &str| profile.total.contains_key(event);
        if profile.by() != By::Function || !profile.has_exact_counts() || !has("cycles") || !has("instructions") {
            return Err(AdviceError::Unsuitable);
        }
        let profile = profile.summed();
        Ok(Self { units: Units::new(program, map, &profile), profile, moved: Vec::new() })
    }

    /// What limits the advice, such as functions that can only move together.
    pub fn warnings(&self) -> Vec<String> {
        self.units.warnings.clone()
    }

    /// Picks what saves the most stalls in `bytes` of a memory with no wait states. A later order leaves that out.
    /// `data` is a profile by data of the same run. Without it only code is picked.
    pub fn fill(&mut self, bytes: u64, data: Option<&Profile>) -> Result<Placement, AdviceError> {
        let mut stalls = self.units.sums(&self.profile, "icache_stalls");
        let of_data = data.filter(|data| data.total.contains_key("dcache_stalls"));
        if of_data.is_none() && !self.profile.total.contains_key("icache_stalls") {
            return Err(AdviceError::NoStalls);
        }
        for (sum, more) in stalls.iter_mut().zip(of_data.iter().flat_map(|data| self.units.sums(data, "dcache_stalls")))
        {
            *sum += more;
        }
        let all = &self.units.all;
        let offers =
            all.iter().zip(&stalls).map(|(unit, stalls)| (unit.room(), if unit.may_leave { *stalls } else { 0 }));
        self.moved = fast::best(&offers.collect::<Vec<_>>(), bytes);
        self.moved.sort_by_key(|at| std::cmp::Reverse(stalls[*at]));
        let lines: String = self.moved.iter().map(|at| all[*at].pattern.clone() + "\n").collect();
        Ok(Placement {
            script: format!("{HEADING} INCLUDE it in a section of the fast memory, ahead of all others. */\n{lines}"),
            parts: self.moved.iter().map(|at| (all[*at].name.clone(), all[*at].room(), stalls[*at])).collect(),
        })
    }

    /// `cache` takes the place of the design's.
    pub fn order(&self, method: Method, cache: Option<Cache>) -> Result<Order, AdviceError> {
        let (units, trail) = (&self.units, self.profile.trail.as_ref());
        let cache = cache.or(trail.and_then(|trail| trail.cache)).filter(|cache| cache.is_plausible());
        let model = trail.zip(cache).map(|(trail, cache)| Model::new(units, &self.moved, trail, cache));
        let heat = units.sums(&self.profile, "instructions");
        let present: Vec<usize> = units.movable().filter(|at| !self.moved.contains(at)).collect();
        let mut ran: Vec<usize> = present.iter().copied().filter(|at| heat[*at] > 0).collect();
        ran.sort_by_key(|at| std::cmp::Reverse(heat[*at]));
        let hottest: Vec<Placed> = ran.into_iter().map(|unit| Placed { unit, gap: 0 }).collect();
        let line = cache.map_or(4, |cache| cache.line);
        let mut order = match (method, &model) {
            (Method::Hottest, _) => hottest,
            (_, Some(model)) => search::improve(model, units, hottest, line),
            _ => return Err(if trail.is_none() { AdviceError::NoTrail } else { AdviceError::NoCache }),
        };

        let total = |event: &str| self.profile.total.get(event).map(|count| *count as f64);
        let mut saved_misses = model.as_ref().zip(trail).map(|(model, trail)| {
            let [before, after] =
                [units.addresses_now(), units.addresses_in(&order, line)].map(|it| model.misses(&it) as f64);
            // The bursts are a sample, so the saving is held to what was really missed.
            let scale = self.profile.total["cycles"] as f64 / trail.cycles.max(1) as f64;
            (before - after) * total("icache_misses").map_or(scale, |misses| scale.min(misses / before.max(1.0)))
        });
        let cost = total("icache_stalls").zip(total("icache_misses")).map(|(stalls, misses)| stalls / misses.max(1.0));
        let least = LEAST_GAIN * self.profile.total["cycles"] as f64 / cost.unwrap_or(10.0).max(1.0);
        let is_new =
            method == Method::Hottest || !self.moved.is_empty() || saved_misses.is_some_and(|saved| saved > least);
        if !is_new {
            (order, saved_misses) = (units.order_now(&present), Some(0.0));
        }
        Ok(Order {
            script: units.script(&order, if is_new { line } else { 1 }),
            section: units.section.clone(),
            placed: order.len(),
            is_new,
            saved_misses,
            saved_cycles: saved_misses.zip(cost).map(|(misses, cost)| misses * cost),
        })
    }
}
