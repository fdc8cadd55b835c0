//! Everything that a finished count leaves, fetched in one burst so that the line stays busy.

use super::{CoreStatus, Device, DeviceError, RegionStatus, SocStatus};
use statsmod_spec::registers::{COUNT_STARVED, command, core_reg, region_reg};
use std::ops::Range;

/// The counters to read.
#[derive(Clone, Debug)]
pub enum Counters {
    /// These rows of the table.
    Table(Range<usize>),
    /// This many of the pool's first counters.
    Pool(usize),
}

/// A stopped core's state and counts.
#[derive(Clone, Debug)]
pub struct ReadOut {
    /// The core's state.
    pub status: CoreStatus,
    /// The SoC's state, if there is one.
    pub soc: Option<SocStatus>,
    /// What it has seen of a region. It is all zeros if the design counts none.
    pub region: RegionStatus,
    /// By lane.
    pub totals: Vec<u64>,
    /// By counter for the pool. For the table, each row's lanes in turn.
    pub counts: Vec<u64>,
}

impl Device {
    /// Reads a core that has [stopped](Device::stop).
    pub async fn read_out(&mut self, counters: Counters) -> Result<ReadOut, DeviceError> {
        let (stride, lanes) = (self.description.stride(), self.description.lanes);
        let counts = match &counters {
            Counters::Table(rows) => (core_reg::TABLE_COUNT + (rows.start * stride) as u32, rows.len() * stride),
            Counters::Pool(count) => {
                self.command(command::SNAPSHOT).await?;
                (core_reg::POOL_COUNT, *count)
            }
        };
        let soc = (SocStatus::SPAN.0, self.description.soc.map_or(0, |_| SocStatus::SPAN.1));
        let region = (
            self.base + core_reg::REGION + region_reg::STATUS,
            if self.description.regions { RegionStatus::WORDS } else { 0 },
        );
        let status = (self.base + core_reg::STATUS, CoreStatus::WORDS);
        // The long replies go first, so that the later requests travel while they come back.
        let spans = [(self.base + counts.0, counts.1), (self.base + core_reg::TOTAL, lanes), region, soc, status];
        let words = self.registers.read(&spans).await?;
        let (counts, rest) = words.split_at(counts.1);
        let (totals, rest) = rest.split_at(lanes);
        let (region, rest) = rest.split_at(region.1);
        let (soc, status) = rest.split_at(soc.1);
        let counts: Vec<u64> = match counters {
            Counters::Table(_) => counts.chunks(stride).flat_map(|row| &row[..lanes]).copied().collect(),
            Counters::Pool(_) => counts.into(),
        };
        if counts.iter().any(|count| count & COUNT_STARVED != 0) {
            return Err(DeviceError::Starved(self.name().into()));
        }
        let soc = (!soc.is_empty()).then(|| SocStatus::decode(soc));
        let region = if region.is_empty() { RegionStatus::default() } else { RegionStatus::decode(region) };
        Ok(ReadOut { status: CoreStatus::decode(self, status), soc, region, totals: totals.into(), counts })
    }
}
