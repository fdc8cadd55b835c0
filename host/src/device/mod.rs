//! A board whose lease we hold, as typed operations on its core and its SoC.

mod calls;
mod contexts;
mod core;
mod data;
mod loader;
mod read_out;
mod recorder;
mod region;
mod ring;
mod sampler;
mod soc;
mod tasks;

pub use self::core::{CoreStatus, Stop};
#[doc(hidden)]
pub use crate::pass::{Binding, Bounds, ModeSettings as Sorting, Region, Sampling, Triggers};
pub use calls::{CallNode, CallReading, Via};
pub use contexts::ModeCounts;
#[doc(hidden)]
pub use contexts::ModeCounts as ScopeCounts;
pub use read_out::{Counters, ReadOut};
#[doc(hidden)]
pub use recorder::RecordCursor as Tape;
pub use recorder::{Record, RecordCursor};
pub use region::RegionStatus;
pub use sampler::{Reading, Sample};
pub use soc::{Console, SocEnding, SocStatus};
pub(crate) use tasks::{RunLengths, TaskReading};

use crate::link::{Link, LinkError, Registers, Session};
use crate::wave::{Player, Playing};
use crate::windows::Windows;
use ring::Ring;
use statsmod_spec::registers::{CORE_STRIDE, FORMAT_VERSION, IDENTITY, core_reg, unit};
use statsmod_spec::{Address, Description};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// Far above the description of 64 events with the longest names.
const LONGEST_DESCRIPTION: u64 = 1 << 16;
/// Clearing takes milliseconds on a board, and zeroing the largest RAM a minute in a simulator.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A core answers only while clocks come, and a waveform may have a long stretch with none.
const LONGEST_READ: Duration = Duration::from_secs(600);

/// Why a board could not do what was asked. A `String` names the board.
#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    /// It could not be reached.
    #[error(transparent)]
    Link(#[from] LinkError),
    /// Its registers are another version's.
    #[error(
        "{0} has register format {1}, and this statsmod reads format {FORMAT_VERSION}; rebuild the bitstream with this statsmod"
    )]
    Version(String, u32),
    /// It answers, but does not describe itself.
    #[error("{0} answers, but has no statsmod core that describes itself; check the bitstream")]
    NoCore(String),
    /// Its RAM does not hold what was written.
    #[error(
        "the RAM of {board} reads {found:#010x} at {address} after {expected:#010x} was written; check the design's timing"
    )]
    Memory {
        /// The board.
        board: String,
        /// The first word that differs.
        address: Address,
        /// What was written.
        expected: u32,
        /// What was read.
        found: u64,
    },
    /// The ROM of the user's own system differs from the program, first at this address.
    #[error(
        "the ROM of {0} does not hold this program, from {1} on; give the very build that is in its bitstream or flash"
    )]
    Rom(String, Address),
    /// The RAM of the user's own system does not hold what was written.
    #[error(
        "the RAM of {board} reads {found:#04x} at {address} after {expected:#04x} was written; \
        let its boot code set the SDRAM up first, and check that nothing else writes there"
    )]
    Unready {
        /// The board.
        board: String,
        /// The first byte that differs.
        address: Address,
        /// What was written.
        expected: u8,
        /// What was read.
        found: u8,
    },
    /// The CPU changes row too often to leave a clock for a read.
    #[error("the table of {0} has no free clock for a read; stop the count first, or set table.bounded_reads")]
    Starved(String),
    /// Its recorder or its call tree is in a state that it cannot reach.
    #[error("the core of {0} contradicts itself; check the design's timing, and that no program writes to the core")]
    Garbled(String),
    /// It never finished clearing.
    #[error("{0} stays busy; check its clock and reset")]
    Busy(String),
}

/// One core of a board whose lease we hold, with its SoC if it has one.
pub struct Device {
    registers: Box<dyn Registers>,
    /// The address of the first core's first register.
    first_base: u32,
    /// That of the core in use.
    base: u32,
    /// Its number, and the windows of each.
    core: usize,
    windows: Vec<Windows>,
    description: Description,
    player: Option<Player>,
}

impl Device {
    /// Opens the board at the other end of `link`.
    pub async fn open(link: Box<dyn Link>) -> Result<Self, DeviceError> {
        Self::at(Box::new(Session::new(link)), unit::CORE).await
    }

    /// Reads the description of the core whose first register is at `base`, and takes the lease.
    pub async fn at(mut registers: Box<dyn Registers>, base: u32) -> Result<Self, DeviceError> {
        let name = registers.name().to_owned();
        let greeting = registers.peek(base + core_reg::IDENTITY, 2).await?;
        let (identity, length) = (greeting[0], greeting[1]);
        if identity >> 16 == u64::from(IDENTITY >> 16) && identity != u64::from(IDENTITY) {
            return Err(DeviceError::Version(name, identity as u32 & 0xffff));
        }
        if identity != u64::from(IDENTITY) || length > LONGEST_DESCRIPTION {
            return Err(DeviceError::NoCore(name));
        }
        let words = registers.peek(base + core_reg::DESCRIPTION, length.div_ceil(8) as usize).await?;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take(length as usize).collect();
        let description = serde_json::from_slice(&bytes).ok().filter(Description::is_plausible);
        let description = description.ok_or(DeviceError::NoCore(name))?;
        registers.claim().await?;
        let windows = vec![Windows::default(); description.cores * description.harts];
        Ok(Self { registers, first_base: base, base, core: 0, windows, description, player: None })
    }

    /// Opens the core that a waveform is played into.
    pub async fn playing(mut player: Player) -> Result<Self, DeviceError> {
        let child = player.child.take().expect("only this takes it");
        let mut device = Self::open(crate::link::piped(player.name(), LONGEST_READ, child)).await?;
        device.description.clock_hz = player.description.clock_hz;
        Ok(Self { player: Some(player), ..device })
    }

    /// Starts its waveform, if it has one.
    pub(crate) fn play(&self) -> Option<Playing> {
        self.player.as_ref().map(Player::play)
    }

    /// What the board says about itself.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Turns to another of the [`Description::cores`]. The first is in use at the start. With several harts, each of those is
    /// a core for every hart in turn, and they are numbered through.
    pub fn select(&mut self, core: usize) {
        assert!(core < self.windows.len(), "the board has that core");
        let harts = self.description.harts;
        let number = (core / harts) << self.description.hart_bits() | (core % harts);
        (self.core, self.base) = (core, self.first_base + number as u32 * CORE_STRIDE);
    }

    /// Sets the windows of a core with 64-bit addresses. Set them before any address.
    pub async fn set_windows(&mut self, windows: Windows) -> Result<(), DeviceError> {
        self.windows[self.core] = windows;
        let words: Vec<u32> = windows.ranges().flat_map(|it| [it.start.0 as u32, (it.start.0 >> 32) as u32]).collect();
        Ok(self.registers.write(&[(self.base + core_reg::WINDOW, &words)]).await?)
    }

    /// What the core's registers take for `address`.
    fn key(&self, address: Address) -> u32 {
        self.windows[self.core].key(address)
    }

    /// The address that the low half of a register stands for.
    fn address(&self, word: u64) -> Address {
        if self.description.wide { self.windows[self.core].address(word as u32) } else { Address(word & 0xffff_ffff) }
    }

    /// The board, for messages.
    pub fn name(&self) -> &str {
        self.registers.name()
    }

    /// Whether the link's traffic takes clocks from the CPU.
    pub fn shares_bus(&self) -> bool {
        self.registers.shares_bus()
    }

    /// How many frames have been sent again since it was opened.
    pub fn repeated_frames(&self) -> u64 {
        self.registers.repeated_frames()
    }

    /// Gives the lease up. A device that is only dropped makes the next host wait two seconds.
    pub async fn close(mut self) -> Result<(), DeviceError> {
        Ok(self.registers.release().await?)
    }

    /// Waits until none of `bits` is set at `address`.
    async fn wait_until_clear(&mut self, address: u32, bits: u32) -> Result<(), DeviceError> {
        let deadline = Instant::now() + LONGEST_WAIT;
        while self.registers.read(&[(address, 1)]).await?[0] & u64::from(bits) != 0 {
            if Instant::now() > deadline {
                return Err(DeviceError::Busy(self.name().into()));
            }
            sleep(Duration::from_millis(1)).await;
        }
        Ok(())
    }
}
