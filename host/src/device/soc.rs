//! The reference SoC's registers: the loader, the console, and how a program ended.

use super::{Device, DeviceError};
use crate::program::{Program, Segment};
use statsmod_spec::Address;
use statsmod_spec::registers::{soc_reg, soc_status, unit};
use std::collections::BTreeMap;
use std::ops::Range;

/// Why the SoC stopped its CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocEnding {
    /// The program gave this exit status.
    Exited(i32),
    /// The program's trap handler gave this cause. All ones means that the CPU halted itself.
    Faulted(u32),
    /// It ran outside RAM.
    Lost,
    /// It spins on one instruction and no interrupt can come, or it does nothing but trap.
    Stuck,
    /// It never retired an instruction.
    Dead,
}

/// The SoC's state.
#[derive(Clone, Copy, Debug)]
pub struct SocStatus {
    /// The CPU is out of reset.
    pub running: bool,
    /// Why the CPU is no longer running.
    pub ending: Option<SocEnding>,
    /// The last instruction in RAM that trapped. Of several with none retiring between them, it is the first.
    pub trap_pc: Option<Address>,
    /// No instruction has retired since.
    pub trapping: bool,
    /// Its cause, as the CPU numbers them, if the tap knows it.
    pub trap_cause: Option<u32>,
    /// The hart that was lost, or else the one that trapped.
    pub hart: usize,
    /// The first address that was written to and is nothing.
    pub stray: Option<Address>,
}

impl SocStatus {
    pub(super) const SPAN: (u32, usize) = (unit::SOC + soc_reg::STATUS, 6);

    pub(super) fn decode(words: &[u64]) -> Self {
        let has = |bit: u32| words[0] & u64::from(bit) != 0;
        let endings = [
            (soc_status::EXITED, SocEnding::Exited(words[1] as i32)),
            (soc_status::FAULTED, SocEnding::Faulted(words[1] as u32)),
            (soc_status::LOST, SocEnding::Lost),
            (soc_status::STUCK, SocEnding::Stuck),
            (soc_status::DEAD, SocEnding::Dead),
        ];
        Self {
            running: has(soc_status::RUNNING),
            ending: endings.into_iter().find(|(bit, _)| has(*bit)).map(|(_, ending)| ending),
            trap_pc: has(soc_status::TRAPPED).then_some(Address(words[2]).min(Address::TOP)),
            trapping: has(soc_status::TRAPPING),
            trap_cause: (has(soc_status::TRAPPED) && words[5] & 0x80 != 0)
                .then_some((words[5] as u32 & 0x40) << 25 | words[5] as u32 & 0x3f),
            hart: ((words[0] as u32 & soc_status::HART) >> soc_status::HART.trailing_zeros()) as usize,
            stray: has(soc_status::STRAYED).then_some(Address(words[3])),
        }
    }
}

/// What a program printed since the last call.
#[derive(Debug, Default)]
pub struct Console {
    /// Bytes that were overwritten before they could be read. They came before `text`.
    pub dropped: u32,
    /// The bytes that survived.
    pub text: Vec<u8>,
}

impl Device {
    /// Holds the CPU in reset.
    pub async fn hold(&mut self) -> Result<(), DeviceError> {
        Ok(self.registers.write(&[(unit::SOC + soc_reg::RUN, &[0])]).await?)
    }

    /// Releases the CPU at `entry`.
    pub async fn start(&mut self, entry: Address) -> Result<(), DeviceError> {
        let spans: [(u32, &[u32]); 2] =
            [(unit::SOC + soc_reg::ENTRY, &[entry.0 as u32]), (unit::SOC + soc_reg::RUN, &[1])];
        Ok(self.registers.write(&spans).await?)
    }

    /// Releases the CPU at the entry of `program`, and each hart with a program of its own at that one's.
    pub(crate) async fn start_program(&mut self, program: &Program) -> Result<(), DeviceError> {
        if !self.description.own_entries {
            return self.start(program.loaded().entry).await;
        }
        let entries: Vec<u32> =
            (0..self.description.harts).map(|hart| program.of_hart(hart).loaded().entry.0 as u32).collect();
        let spans: [(u32, &[u32]); 2] = [(unit::SOC + soc_reg::HART_ENTRY, &entries), (unit::SOC + soc_reg::RUN, &[1])];
        Ok(self.registers.write(&spans).await?)
    }

    /// Holds the CPU, zeroes the RAM, writes `segments`, which lie in it, and reads them back.
    pub async fn load(&mut self, segments: &[Segment]) -> Result<(), DeviceError> {
        let spans: [(u32, &[u32]); 2] = [(unit::SOC + soc_reg::RUN, &[0]), (unit::SOC + soc_reg::WIPE, &[1])];
        self.registers.write(&spans).await?;
        self.wait_until_clear(unit::SOC + soc_reg::STATUS, soc_status::WIPING).await?;

        let regions = self.description.ram();
        let runs = word_runs(segments, &regions, self.is_big_endian());
        let spans: Vec<(u32, &[u32])> =
            runs.iter().map(|(word, words)| (unit::MEMORY + word, words.as_slice())).collect();
        self.registers.write(&spans).await?;
        let lengths: Vec<(u32, usize)> = spans.iter().map(|(address, words)| (*address, words.len())).collect();
        let written = runs.iter().flat_map(|(first, words)| (*first..).zip(words));
        match written
            .zip(self.registers.read(&lengths).await?)
            .find(|((_, expected), found)| u64::from(**expected) != *found)
        {
            None => Ok(()),
            Some(((word, &expected), found)) => {
                let offset = 4 * u64::from(word);
                let region = placed(&regions).take_while(|(first, _)| *first <= offset).last();
                let address = Address(region.map_or(offset, |(first, ram)| ram.start.0 + offset - first));
                Err(DeviceError::Memory { board: self.name().into(), address, expected, found })
            }
        }
    }

    /// Tells a SoC with `devices.htif` where the program's `tohost` and `fromhost` are.
    pub async fn set_htif(&mut self, tohost: Option<Address>, fromhost: Option<Address>) -> Result<(), DeviceError> {
        let words = [tohost, fromhost].map(|address| address.map_or(0, |address| address.0 as u32 | 1));
        Ok(self.registers.write(&[(unit::SOC + soc_reg::TOHOST, &words)]).await?)
    }

    /// Tells a SoC with RAM at address 0 whether a trap that goes there ends the program.
    pub async fn set_unhandled(&mut self, ends: bool) -> Result<(), DeviceError> {
        Ok(self.registers.write(&[(unit::SOC + soc_reg::UNHANDLED, &[ends.into()])]).await?)
    }

    /// The addresses and the words of up to `count` instructions that retired, each the last one at some moment.
    pub async fn retired(&mut self, count: usize) -> Result<Vec<(Address, u32)>, DeviceError> {
        let pairs = self.registers.read(&vec![(unit::SOC + soc_reg::RETIRED, 1); count]).await?;
        Ok(pairs
            .into_iter()
            .filter(|pair| *pair != 0)
            .map(|pair| (Address(pair & 0xffff_ffff), (pair >> 32) as u32))
            .collect())
    }

    /// The SoC's state now.
    pub async fn soc_status(&mut self) -> Result<SocStatus, DeviceError> {
        Ok(SocStatus::decode(&self.registers.read(&[SocStatus::SPAN]).await?))
    }

    /// The last address that the running program read and that is nothing.
    pub async fn stray_read(&mut self) -> Result<Option<Address>, DeviceError> {
        let words =
            self.registers.read(&[(unit::SOC + soc_reg::STATUS, 1), (unit::SOC + soc_reg::STRAY_READ, 1)]).await?;
        Ok((words[0] as u32 & soc_status::READ_ASTRAY != 0).then_some(Address(words[1])))
    }

    /// Whether it was generated for a simulator.
    pub async fn is_simulated(&mut self) -> Result<bool, DeviceError> {
        if self.description.soc.is_none() {
            return Ok(self.description.simulated);
        }
        Ok(self.registers.read(&[(unit::SOC + soc_reg::SIMULATED, 1)]).await?[0] == 1)
    }

    /// The offset of the next byte that will be printed.
    pub async fn console_end(&mut self) -> Result<u32, DeviceError> {
        Ok(self.registers.read(&[(unit::SOC + soc_reg::CONSOLE_COUNT, 1)]).await?[0] as u32)
    }

    /// Reads the console from `offset`, and moves `offset` past what it gives.
    pub async fn console(&mut self, offset: &mut u32) -> Result<Console, DeviceError> {
        let size = self.description.console_ring().unwrap_or(1);
        let count = (unit::SOC + soc_reg::CONSOLE_COUNT, 1);
        let waiting = (self.registers.read(&[count]).await?[0] as u32).wrapping_sub(*offset);
        if waiting == 0 {
            return Ok(Console::default());
        }
        let skipped = waiting.saturating_sub(size);
        let (start, length) = (offset.wrapping_add(skipped), waiting - skipped);
        let to_the_end = length.min(size - start % size);
        let ring = unit::SOC + soc_reg::CONSOLE;
        let spans = [(ring + start % size, to_the_end as usize), (ring, (length - to_the_end) as usize)];
        let bytes = self.registers.read(&spans).await?;
        // The program may have lapped us in the meantime.
        let ahead = (self.registers.read(&[count]).await?[0] as u32).wrapping_sub(start);
        let spoilt = ahead.saturating_sub(size).min(length);
        *offset = start.wrapping_add(length);
        Ok(Console {
            dropped: skipped + spoilt,
            text: bytes[spoilt as usize..].iter().map(|byte| *byte as u8).collect(),
        })
    }
}

/// Each region with the offset of its first byte in the MEMORY unit.
fn placed(regions: &[Range<Address>]) -> impl Iterator<Item = (u64, &Range<Address>)> {
    regions.iter().scan(0, |next, ram| Some((std::mem::replace(next, *next + ram.end.0 - ram.start.0), ram)))
}

/// Runs of whole words, by their offset in the MEMORY unit. Segments may share a word, and gaps are zero.
pub(super) fn word_runs(segments: &[Segment], regions: &[Range<Address>], big_endian: bool) -> Vec<(u32, Vec<u32>)> {
    let mut by_offset: BTreeMap<usize, Vec<u8>> = BTreeMap::new();
    let offset_of = |address: Address| {
        let region = placed(regions).find(|(_, ram)| ram.contains(&address));
        // The MEMORY unit has nothing there, so such a segment does not read back.
        region.map_or(1 << 29, |(first, ram)| (first + address.0 - ram.start.0) as usize)
    };
    let mut sorted: Vec<(usize, &Segment)> =
        segments.iter().map(|segment| (offset_of(segment.address), segment)).collect();
    sorted.sort_by_key(|(offset, _)| *offset);
    for (offset, segment) in sorted {
        let joined = by_offset.last_key_value().filter(|(start, bytes)| offset <= **start + bytes.len());
        let start = joined.map_or(offset & !3, |(start, _)| *start);
        let bytes = by_offset.entry(start).or_default();
        let end = offset - start + segment.bytes.len();
        bytes.resize(bytes.len().max(end.next_multiple_of(4)), 0);
        bytes[offset - start..end].copy_from_slice(&segment.bytes);
    }
    let word = |bytes: &[u8; 4]| if big_endian { u32::from_be_bytes(*bytes) } else { u32::from_le_bytes(*bytes) };
    by_offset
        .into_iter()
        .map(|(start, bytes)| (start as u32 / 4, bytes.as_chunks().0.iter().map(word).collect()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_that_share_a_word_keep_each_others_bytes() {
        let segment =
            |offset: u64, bytes: &[u8]| Segment { address: Address(0x4000_0000 + offset), bytes: bytes.into() };
        let segments = [segment(6, &[3, 4, 5]), segment(1, &[1, 0, 0, 2]), segment(0x41, &[9])];
        let ram = [Address(0x4000_0000)..Address(0x4000_1000), Address(0)..Address(0x1000)];
        assert_eq!(word_runs(&[Segment { address: Address(8), bytes: vec![1] }], &ram, false), [(0x402, vec![1])]);
        assert_eq!(word_runs(&segments, &ram, false), [(0, vec![0x100, 0x0403_0002, 5]), (0x10, vec![0x900])]);
        assert_eq!(word_runs(&segments, &ram, true)[0].1[1], 0x0200_0304);
    }
}
