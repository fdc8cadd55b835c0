//! The registers that narrow a count to a region of interest.

use super::{Device, DeviceError};
use crate::pass::{Bounds, Region};
use statsmod_spec::registers::{core_reg, region_mode, region_reg, region_status};
use statsmod_spec::{Address, Cycles};

/// What the core has seen of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionStatus {
    /// It has run [`Region::times`] times.
    pub done: bool,
    /// A return went astray, so the end of a function may have been missed.
    pub lost: bool,
    /// The program has passed a marker, obeyed or not.
    pub marked: bool,
    /// A reset marker came after something had been counted.
    pub reset_late: bool,
    /// How many reset markers were obeyed.
    pub resets: u32,
    /// How many runs ended.
    pub count: u64,
    /// The clocks of those runs.
    pub clocks: Cycles,
    /// The shortest and the longest of them.
    pub extremes: Option<(Cycles, Cycles)>,
    /// The clocks of a run that has not ended.
    pub unfinished: Cycles,
}

impl RegionStatus {
    pub(super) const WORDS: usize = 7;

    pub(super) fn decode(words: &[u64]) -> Self {
        let word = |register: u32| words[(register - region_reg::STATUS) as usize];
        let has = |bit: u32| word(region_reg::STATUS) & u64::from(bit) != 0;
        let count = word(region_reg::COUNT);
        Self {
            done: has(region_status::DONE),
            lost: has(region_status::LOST),
            marked: has(region_status::MARKED),
            reset_late: has(region_status::RESET_LATE),
            resets: word(region_reg::RESETS) as u32,
            count,
            clocks: Cycles(word(region_reg::CLOCKS).saturating_sub(word(region_reg::UNFINISHED))),
            extremes: (count > 0).then(|| (Cycles(word(region_reg::SHORTEST)), Cycles(word(region_reg::LONGEST)))),
            unfinished: Cycles(word(region_reg::UNFINISHED)),
        }
    }
}

impl Device {
    /// Counts only in `region`, until the next [`Device::clear`].
    pub async fn set_region(&mut self, region: Region) -> Result<(), DeviceError> {
        let (mode, from, until) = match region.bounds {
            Bounds::Between(from, until) => (region_mode::BETWEEN, from, until),
            Bounds::Inside(entry) => (region_mode::INSIDE, entry, entry),
            Bounds::Markers => (region_mode::MARKERS, Address(0), Address(0)),
        };
        let words = [self.key(from), self.key(until), region.skip, region.times.map_or(0, u32::from), mode];
        Ok(self.registers.write(&[(self.base + core_reg::REGION + region_reg::FROM, &words)]).await?)
    }

    /// Lets these addresses open a region [`Bounds::Inside`] too. With `if_counted`, a run opens only in a mode that
    /// is counted. A core before revision 1 does neither.
    pub(crate) async fn set_entries(&mut self, also: &[Address], if_counted: bool) -> Result<(), DeviceError> {
        if self.description.revision == 0 {
            return Ok(());
        }
        let (base, also) =
            (self.base + core_reg::REGION, also.iter().map(|entry| self.key(*entry)).collect::<Vec<_>>());
        let spans: [(u32, &[u32]); 2] =
            [(base + region_reg::OPENS_IF_COUNTED, &[if_counted.into()]), (base + region_reg::ALSO_FROM, &also)];
        Ok(self.registers.write(&spans).await?)
    }
}
