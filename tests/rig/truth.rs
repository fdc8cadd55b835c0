//! Estimates of energy beside what the simulator's load really took.

use super::{Desk, block_on, succeed};
use statsmod::device::Device;
use statsmod::flow::{self, Model};
use statsmod::link;
use statsmod::profile::{Profile, Row};
use statsmod::program::Program;
use statsmod::recipe::Recipe;
use std::collections::BTreeMap;

/// A slow clock makes a conversion 560 clocks long, so that a short program gives many readings.
pub const METERED: &str = "name = 'metered'\nclock_hz = 4_000_000\n[cpu]\nkind = 'vexriscv'\n[soc]\nram_kib = 128\n\
    [core]\nregions = true\n[table]\nrows = 256\n[sampler]\nwords = 4096\n[sensor]\naddress = 0x45\nshunt_microohms = 50_000\n[uart]\nbaud = 500_000\n";

/// The joules at each PC.
pub struct Truth(BTreeMap<u64, f64>);

impl Truth {
    /// Profiles with `arguments`, and asks the simulator for its load's own sums.
    pub fn beside(desk: &Desk, arguments: &str) -> (Profile, Self) {
        let mut command = desk.statsmod(&format!("profile --power --format json {arguments}"));
        let profile =
            Profile::parse("stdout", &succeed(command.env("STATSMOD_TRUE_ENERGY", desk.path("truth")))).unwrap();
        let entry =
            |line: &str| line.split_once(' ').map(|(pc, joules)| (pc.parse().unwrap(), joules.parse().unwrap()));
        (profile, Self(desk.read("truth").lines().filter_map(entry).collect()))
    }

    pub fn of(&self, row: &Row) -> f64 {
        row.ranges.iter().flat_map(|(start, end)| self.0.range(start.0..end.0)).map(|(_, joules)| joules).sum()
    }

    pub fn total(&self) -> f64 {
        self.0.values().sum()
    }

    /// For each row with 5% of the cycles or more: its name, its relative error, and whether its interval holds the truth.
    pub fn errors<'a>(&self, profile: &'a Profile) -> Vec<(&'a str, f64, bool)> {
        let large = profile.rows.iter().filter(|row| 20 * row.counts["cycles"] >= profile.total["cycles"]);
        let judge = |row: &'a Row| {
            let error = row.energy.energy_j.unwrap() - self.of(row);
            (row.name.as_str(), error / self.of(row), error.abs() <= row.energy.energy_margin_j.unwrap())
        };
        large.map(judge).collect()
    }
}

/// One profile for each seed. They share a simulator, so the sensor's noise differs too.
pub fn for_seeds(desk: &Desk, program: &str, design: &str, seeds: u32) -> Vec<Profile> {
    let (program, design) =
        (Program::read(&desk.path(program)).unwrap(), flow::read_design(&desk.path(design)).unwrap());
    block_on(async {
        let model = Model::build(&design, &|_| {}).await.unwrap();
        let mut device = Device::open(link::simulated(&model, &Default::default()).unwrap()).await.unwrap();
        let mut profiles = Vec::new();
        for seed in 0..seeds {
            let recipe = Recipe { power: true, seed, ..Recipe::default() };
            profiles.push(recipe.run(&mut device, &program, &mut |_| {}, &Default::default()).await.unwrap());
        }
        profiles
    })
}
