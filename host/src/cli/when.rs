//! The flags that say when to count.

use statsmod::profile::Mode;
use statsmod::recipe::Recipe;
use statsmod::{Cycles, run};
use std::num::NonZeroU32;

#[derive(clap::Args)]
#[command(next_help_heading = "When to count")]
#[command(group = clap::ArgGroup::new("region").args(["inside", "until"]).multiple(true))]
#[command(group = clap::ArgGroup::new("opening").args(["inside", "from"]).multiple(true))]
#[command(group = clap::ArgGroup::new("repeats").args(["every", "skip", "times"]).multiple(true))]
#[command(mut_group("repeats", |group| group.requires_all(["region", "opening"]).conflicts_with("markers")))]
#[command(group = clap::ArgGroup::new("records").args(["interval", "markers"]))]
pub struct When {
    /// Start counting with this instruction: a symbol or an address
    #[arg(long, value_name = "WHERE")]
    from: Option<String>,
    /// Stop counting before this instruction
    #[arg(long, value_name = "WHERE")]
    until: Option<String>,
    /// Count and time each call of this function, with all that it calls
    #[arg(long, value_name = "FUNCTION", conflicts_with = "markers")]
    inside: Option<String>,
    /// Count and time every run from --from to --until, not just the first
    #[arg(long, conflicts_with = "times")]
    every: bool,
    /// Leave out the first N runs of the region
    #[arg(long, value_name = "N", value_parser = |text: &str| whole(text, 0, u32::MAX.into()).map(|n| n as u32))]
    skip: Option<u32>,
    /// Stop after N runs of the region
    #[arg(long, value_name = "N", value_parser = positive)]
    times: Option<NonZeroU32>,
    /// Obey the program's statsmod_start(), _stop(), _reset(), _dump() and _dump_reset()
    #[arg(long)]
    markers: bool,
    /// Also give the counts for each N clocks
    #[arg(long, value_name = "N", value_parser = positive)]
    interval: Option<NonZeroU32>,
    /// The functions to follow through intervals or dumps [default: the hottest]
    #[arg(long, value_name = "A,B*", requires = "records")]
    follow: Vec<String>,
    /// Stop once the CPU has run for this many clocks [default with no loader: one second's worth]
    #[arg(long, value_name = "N", value_parser = cycles, conflicts_with = "max_cycles")]
    cycles: Option<Cycles>,
    /// Fail if the program is still running after this many clocks [default: 200000000]
    #[arg(long, value_name = "N", value_parser = cycles)]
    max_cycles: Option<Cycles>,
    /// Count only while this context runs
    #[arg(long, value_name = "N")]
    context: Option<u32>,
    /// Count only in these modes
    #[arg(long = "mode", value_name = "A,B", value_enum, value_delimiter = ',', ignore_case = true)]
    modes: Vec<Mode>,
    /// Give each of these modes one row, whatever code it runs [default: with --context, those that are not the program's]
    #[arg(long, value_name = "A,B", value_enum, value_delimiter = ',', ignore_case = true, num_args = 0..=1)]
    apart: Option<Vec<Mode>>,
}

/// It may be written as `5_000_000` or `5e6`.
fn whole(text: &str, least: u64, most: u64) -> Result<u64, String> {
    let value = text.replace('_', "").parse::<f64>().ok();
    let value = value.filter(|value| value.fract() == 0.0 && (least as f64..=most as f64).contains(value));
    value.map(|value| value as u64).ok_or(format!("write a whole number from {least} to {most}"))
}

pub fn cycles(text: &str) -> Result<Cycles, String> {
    whole(text, 1, run::MOST_CYCLES.0).map(Cycles)
}

fn positive(text: &str) -> Result<NonZeroU32, String> {
    whole(text, 1, u32::MAX.into()).map(|value| NonZeroU32::new(value as u32).expect("it is at least 1"))
}

impl When {
    /// A recipe of these flags alone.
    pub fn into_recipe(self) -> Recipe {
        let Self { from, until, inside, every, skip, times, markers, interval, follow, cycles, max_cycles, .. } = self;
        let counted = Recipe { from, until, inside, every, skip, times, markers, ..Recipe::default() };
        let Self { context, modes, apart, .. } = self;
        Recipe { interval, follow, cycles, max_cycles, context, modes, apart, ..counted }
    }
}
