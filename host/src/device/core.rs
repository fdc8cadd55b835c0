//! The core's registers.

use super::{Device, DeviceError};
use crate::pass::{Binding, Triggers};
use statsmod_spec::registers::{COUNT_STARVED, binding, command, core_reg, rotor_reg, status, triggers};
use statsmod_spec::{Address, Cycles, EventId};
use std::ops::Range;

/// How often a read of the table is tried while it finds no free clock.
const READ_ATTEMPTS: usize = 8;

/// Why a core stopped by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It reached [`Triggers::until`].
    Until,
    /// It reached [`Triggers::limit`].
    Limit,
    /// Its `halt` input rose. On the reference SoC the program has ended.
    Halted,
}

/// A core's state.
#[derive(Clone, Copy, Debug)]
pub struct CoreStatus {
    /// It is counting, or waiting to.
    pub armed: bool,
    /// It has counted at least one clock.
    pub started: bool,
    /// Why it stopped, unless the host stopped it.
    pub stop: Option<Stop>,
    /// Bit n says that lane n has wrapped.
    pub overflow: u64,
    /// Clocks that the CPU ran while the core was armed.
    pub elapsed: Cycles,
    /// The owner of the last of them.
    pub last_pc: Address,
}

impl CoreStatus {
    pub(super) const WORDS: usize = 4;

    pub(super) fn decode(device: &Device, words: &[u64]) -> Self {
        let has = |bit: u32| words[0] & u64::from(bit) != 0;
        let stops = [(status::AT_UNTIL, Stop::Until), (status::AT_LIMIT, Stop::Limit), (status::HALTED, Stop::Halted)];
        Self {
            armed: has(status::ARMED),
            started: has(status::STARTED),
            stop: stops.into_iter().find(|(bit, _)| has(*bit)).map(|(_, stop)| stop),
            overflow: words[1],
            elapsed: Cycles(words[2]),
            last_pc: device.address(words[3]),
        }
    }
}

impl Device {
    pub(super) async fn command(&mut self, command: u32) -> Result<(), DeviceError> {
        Ok(self.registers.write(&[(self.base + core_reg::COMMAND, &[command])]).await?)
    }

    /// Stops the count and zeroes every counter.
    pub async fn clear(&mut self) -> Result<(), DeviceError> {
        self.command(command::CLEAR).await?;
        self.wait_until_clear(self.base + core_reg::STATUS, status::BUSY).await
    }

    /// Starts to count, or to wait for the trigger. Any other harts start too, with the triggers that they have.
    pub async fn arm(&mut self, when: Triggers) -> Result<(), DeviceError> {
        self.set_triggers(when, false, true).await
    }

    /// With `follows` another hart starts the count, and with `arms` all are then armed.
    pub(crate) async fn set_triggers(&mut self, when: Triggers, follows: bool, arms: bool) -> Result<(), DeviceError> {
        let bit = |used: bool, bit: u32| if used { bit } else { 0 };
        let used = bit(when.from.is_some(), triggers::USE_FROM)
            | bit(when.until.is_some(), triggers::USE_UNTIL)
            | bit(when.limit.is_some(), triggers::USE_LIMIT)
            | bit(when.context.is_some(), triggers::USE_CONTEXT)
            | bit(follows, triggers::FOLLOW);
        let [from, until] = [when.from, when.until].map(|address| self.key(address.unwrap_or_default()));
        let last = when.limit.unwrap_or_default().0.saturating_sub(1);
        let spans: [(u32, &[u32]); 2] = [
            (
                self.base + core_reg::TRIGGERS,
                &[used, from, until, last as u32, (last >> 32) as u32, when.context.unwrap_or(0)],
            ),
            (self.base + core_reg::COMMAND, &[command::ARM]),
        ];
        Ok(self.registers.write(&spans[..1 + usize::from(arms)]).await?)
    }

    /// Stops the count, and waits until every counted clock has reached its counter.
    pub async fn stop(&mut self) -> Result<(), DeviceError> {
        self.command(command::STOP).await?;
        self.wait_until_clear(self.base + core_reg::STATUS, status::BUSY).await
    }

    /// The core's state now.
    pub async fn core_status(&mut self) -> Result<CoreStatus, DeviceError> {
        let words = self.registers.read(&[(self.base + core_reg::STATUS, CoreStatus::WORDS)]).await?;
        Ok(CoreStatus::decode(self, &words))
    }

    /// Puts `events` on the first lanes. It changes nothing on a core where every event has a lane.
    pub async fn set_lanes(&mut self, events: &[EventId]) -> Result<(), DeviceError> {
        let words: Vec<u32> = events.iter().map(|event| event.0 as u32).collect();
        Ok(self.registers.write(&[(self.base + core_reg::LANE_EVENT, &words)]).await?)
    }

    /// Each lane's count over all addresses.
    pub async fn totals(&mut self) -> Result<Vec<u64>, DeviceError> {
        Ok(self.registers.read(&[(self.base + core_reg::TOTAL, self.description.lanes)]).await?)
    }

    /// Cuts the address space at `starts`, which ascend and are fewer than the table's rows. Gives
    /// the rows that hold the pieces, the first of which is everything below the first start.
    pub async fn set_table(&mut self, starts: &[Address]) -> Result<Range<usize>, DeviceError> {
        let rows = self.description.table.map_or(0, |table| table.rows);
        // Spare rows go first and start at 0, since no start can lie above every address.
        let first = rows.checked_sub(starts.len() + 1).expect("the starts fit the table");
        let words: Vec<u32> =
            std::iter::repeat_n(0, first).chain(starts.iter().map(|start| self.key(*start))).collect();
        self.registers.write(&[(self.base + core_reg::TABLE_START + 1, &words)]).await?;
        Ok(first..rows)
    }

    /// As [`Device::set_table`], with a copy of the rows for each of `groups`, which then take turns on the lanes.
    /// The lanes must have been set to the first.
    pub async fn set_rotation(
        &mut self,
        starts: &[Address],
        groups: &[Vec<EventId>],
    ) -> Result<Range<usize>, DeviceError> {
        let (rows, each) = (self.description.table.map_or(0, |table| table.rows), starts.len() + 1);
        let first = rows.checked_sub(groups.len() * each).expect("the copies fit the table");
        let mut writes = Vec::new();
        for (group, events) in groups.iter().enumerate() {
            // The first group has the spare rows, but not row 0, whose start is fixed.
            let (row, zeros) = if group == 0 { (1, first) } else { (first + group * each, 1) };
            let words = std::iter::repeat_n(0, zeros).chain(starts.iter().map(|start| self.key(*start)));
            writes.push((core_reg::ROTOR + rotor_reg::TABLE_GROUP, vec![group as u32]));
            writes.push((core_reg::TABLE_START + row as u32, words.collect()));
            let place = |lane: usize| core_reg::GROUP_EVENT + (8 * lane + group) as u32;
            writes.extend(events.iter().enumerate().map(|(lane, event)| (place(lane), vec![event.0 as u32])));
        }
        writes.push((core_reg::ROTOR + rotor_reg::LAST_GROUP, vec![groups.len() as u32 - 1]));
        let spans: Vec<(u32, &[u32])> = writes.iter().map(|(at, words)| (self.base + at, words.as_slice())).collect();
        self.registers.write(&spans).await?;
        Ok(first..rows)
    }

    /// The counts of `rows`, by row and lane. While the core counts, each is a value that its
    /// counter held during the call.
    pub async fn table_counts(&mut self, rows: Range<usize>) -> Result<Vec<Vec<u64>>, DeviceError> {
        let (stride, lanes) = (self.description.stride(), self.description.lanes);
        let base = self.base + core_reg::TABLE_COUNT + (rows.start * stride) as u32;
        let mut words = self.registers.read(&[(base, rows.len() * stride)]).await?;
        for _ in 0..READ_ATTEMPTS {
            let starved: Vec<usize> = (0..words.len()).filter(|at| words[*at] & COUNT_STARVED != 0).collect();
            if starved.is_empty() {
                return Ok(words.chunks(stride).map(|row| row[..lanes].to_vec()).collect());
            }
            let spans: Vec<(u32, usize)> = starved.iter().map(|at| (base + *at as u32, 1)).collect();
            for (at, word) in starved.into_iter().zip(self.registers.read(&spans).await?) {
                words[at] = word;
            }
        }
        Err(DeviceError::Starved(self.name().into()))
    }

    /// Loads the pool's ranges, which may overlap and are not empty, and binds its first counters.
    /// The other ranges and counters are switched off.
    pub async fn set_pool(&mut self, ranges: &[Range<Address>], bindings: &[Binding]) -> Result<(), DeviceError> {
        let pool = self.description.pool.expect("the design has a pool");
        let bounds = |at: usize| ranges.get(at).map_or([u32::MAX, 0], |range| self.windows[self.core].bounds(range));
        let word = |bound: &Binding| {
            let place = bound.range.map_or(binding::OUTSIDE, |range| (range as u32) << binding::RANGE.trailing_zeros());
            binding::ENABLE | place | bound.event.0 as u32
        };
        let bounds: Vec<u32> = (0..pool.ranges).flat_map(bounds).collect();
        let words: Vec<u32> = (0..pool.counters).map(|at| bindings.get(at).map_or(0, word)).collect();
        let spans: [(u32, &[u32]); 2] =
            [(self.base + core_reg::POOL_RANGE, &bounds), (self.base + core_reg::POOL_BINDING, &words)];
        Ok(self.registers.write(&spans).await?)
    }

    /// The first `count` pool counters, all from the same clock.
    pub async fn pool_counts(&mut self, count: usize) -> Result<Vec<u64>, DeviceError> {
        self.command(command::SNAPSHOT).await?;
        Ok(self.registers.read(&[(self.base + core_reg::POOL_COUNT, count)]).await?)
    }
}
