//! The registers for data addresses, and for the trail of jumps.

use super::{Device, DeviceError};
use crate::pass::{Bursts, DataKey};
use crate::profile::Trail;
use statsmod_spec::registers::{core_reg, data_mode, data_reg, trail_reg};
use statsmod_spec::{Address, Cycles};

impl Device {
    /// It lasts until the next [`Device::clear`].
    pub(crate) async fn set_data_key(&mut self, key: &DataKey) -> Result<(), DeviceError> {
        let (mode, code) = match key {
            DataKey::Accesses(code) => (if code.is_empty() { data_mode::ALL } else { data_mode::IN_RANGES }, &code[..]),
            DataKey::Stack => (data_mode::STACK, &[][..]),
        };
        let (count, align) = (self.description.data.map_or(0, |data| data.ranges), self.description.pc_align);
        let bounds = |at: usize| {
            code.get(at).map_or((u32::MAX, 0), |range| {
                (self.key(Address(range.start.0.next_multiple_of(align))), self.key(Address(range.end.0 - 1)))
            })
        };
        let (first, last): (Vec<u32>, Vec<u32>) = (0..count).map(bounds).unzip();
        let base = self.base + core_reg::DATA;
        let spans: [(u32, &[u32]); 3] =
            [(base + data_reg::FIRST, &first), (base + data_reg::LAST, &last), (base + data_reg::MODE, &[mode])];
        Ok(self.registers.write(&spans).await?)
    }

    /// So does this.
    pub(crate) async fn set_trail(&mut self, Bursts { wait, length, pause }: Bursts) -> Result<(), DeviceError> {
        let words = [wait, pause, length].map(|Cycles(clocks)| u32::try_from(clocks.div_ceil(256)).unwrap_or(u32::MAX));
        Ok(self.registers.write(&[(self.base + core_reg::TRAIL + trail_reg::WAIT, &words)]).await?)
    }

    pub(crate) async fn trail(&mut self) -> Result<Trail, DeviceError> {
        let state = self.registers.read(&[(self.base + core_reg::TRAIL + trail_reg::WRITTEN, 2)]).await?;
        if self.description.trail.is_none_or(|ring| state[0] > ring.words as u64) {
            return Err(DeviceError::Garbled(self.name().into()));
        }
        let words = self.registers.read(&[(self.base + core_reg::TRAIL_RECORDS, state[0] as usize)]).await?;
        let run = |word: &u64| (self.address(word & !1), self.address(word >> 32));
        let bursts = words.chunk_by(|_, next| next & 1 == 0).map(|burst| burst.iter().map(run).collect());
        Ok(Trail { cache: self.description.icache, cycles: state[1], bursts: bursts.collect() })
    }
}
