//! The `[[memory]]` and `[devices]` sections: where a program on the reference SoC finds things.

use super::Design;
use super::check::{Fault, within};
use crate::Address;
use crate::registers::memory_map;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// RAM ends below this, so that the SoC's own peripherals can always be reached.
pub const RAM_LIMIT: u32 = memory_map::CONSOLE & !0xfff ^ memory_map::ALIAS;
/// The most regions of RAM.
pub const MOST_REGIONS: usize = 8;
/// The most RAM, in all.
pub const MOST_KIB: usize = 262_144;

/// One region of RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Memory {
    /// Its first address.
    pub start: u32,
    /// Its size.
    pub kib: usize,
}

impl Memory {
    /// A region of `kib` KiB.
    pub fn new(start: u32, kib: usize) -> Self {
        Self { start, kib }
    }

    /// Its addresses.
    pub fn range(&self) -> Range<Address> {
        let start = u64::from(self.start);
        Address(start)..Address(start.saturating_add((self.kib as u64).saturating_mul(1024)))
    }
}

/// The addresses of the devices that firmware expects, beside the SoC's own. `docs/firmware.md` says what each does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Devices {
    /// The SoC's own peripherals are on this page too, for a CPU that caches their usual addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peripherals: Option<u32>,
    /// A byte that is written here is printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub console: Option<u32>,
    /// A 16550 UART, with its registers one byte apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uart16550: Option<u32>,
    /// The time and the alarm, of 64 bits each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timer: Option<u32>,
    /// SiFive's core-local interruptor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clint: Option<u32>,
    /// The rate of its time. The default is the clock's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clint_hz: Option<u64>,
    /// What is written here is the exit status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<u32>,
    /// Any write here ends the program as a success.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt: Option<u32>,
    /// SiFive's test finisher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finisher: Option<u32>,
    /// The program's `tohost` and `fromhost` are served.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub htif: bool,
}

impl Devices {
    /// The key and the addresses of each that is there. A device's size is a power of two.
    pub fn spans(&self) -> Vec<(&'static str, Range<Address>)> {
        let all = [
            ("devices.peripherals", self.peripherals, 0x1000),
            ("devices.console", self.console, 4),
            ("devices.uart16550", self.uart16550, 8),
            ("devices.timer", self.timer, 16),
            ("devices.clint", self.clint, 0x1_0000),
            ("devices.exit", self.exit, 4),
            ("devices.halt", self.halt, 4),
            ("devices.finisher", self.finisher, 4),
        ];
        let span = |(key, start, bytes): (&'static str, Option<u32>, u64)| {
            let start = u64::from(start?);
            Some((key, Address(start)..Address(start + bytes)))
        };
        all.into_iter().filter_map(span).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn overlap(a: &Range<Address>, b: &Range<Address>) -> bool {
    a.start < b.end && b.start < a.end
}

pub(super) fn check(design: &Design) -> Result<(), Fault> {
    let is_riscv = design.cpu.as_ref().is_some_and(|cpu| cpu.processor().isa.is_riscv());
    for (key, is_given) in [("memory", !design.memory.is_empty()), ("devices", !design.devices.is_empty())] {
        if is_given && !(is_riscv && design.soc.is_some()) {
            return Err((key, "needs a RISC-V CPU in the reference SoC; remove it".into()));
        }
    }
    if design.memory.len() > MOST_REGIONS {
        return Err(("memory", format!("has {} regions; join some, to leave {MOST_REGIONS}", design.memory.len())));
    }
    for (at, region) in design.memory.iter().enumerate() {
        let (range, fault) = (region.range(), |why: &str| Err(("memory", format!("at {:#x} {why}", region.start))));
        let touches = |other: &Memory| range.start <= other.range().end && other.range().start <= range.end;
        if region.start % 4096 != 0 || region.kib % 4 != 0 || region.kib == 0 {
            return fault("must start at a multiple of 0x1000, and its `kib` must be 4, 8, 12 and so on");
        } else if range.end.0 > RAM_LIMIT.into() {
            return fault(&format!("reaches past {RAM_LIMIT:#x}, where the SoC's own peripherals are"));
        } else if design.memory[..at].iter().any(touches) {
            return fault("overlaps or adjoins an earlier region; join them");
        }
    }
    let kib: usize = design.memory.iter().map(|region| region.kib).sum();
    if kib > MOST_KIB || design.memory.first().is_some_and(|first| first.kib < 8) {
        return Err(("memory", format!("must have at least 8 KiB in its first region, and at most {MOST_KIB} in all")));
    }
    check_devices(design)
}

fn check_devices(design: &Design) -> Result<(), Fault> {
    let own = [0, memory_map::ALIAS].map(|alias| {
        let start = u64::from(memory_map::CONSOLE ^ alias);
        ("the SoC's own peripherals", Address(start)..Address(start + 0xb00))
    });
    let mut taken: Vec<_> = design.description().ram().into_iter().map(|ram| ("RAM", ram)).chain(own).collect();
    for (key, span) in design.devices.spans() {
        let size = span.end.0 - span.start.0;
        if span.start.0 % size != 0 {
            return Err((key, format!("is {}; it must be a multiple of {size:#x}", span.start)));
        }
        if let Some((other, _)) = taken.iter().find(|(_, other)| overlap(&span, other)) {
            return Err((key, format!("is {}, where it overlaps {other}; move one of them", span.start)));
        }
        taken.push((key, span));
    }
    let Some(hz) = design.devices.clint_hz else { return Ok(()) };
    within("devices.clint_hz", hz, 1..=design.clock_hz)?;
    design.devices.clint.map(drop).ok_or(("devices.clint_hz", "needs `clint`; add that".into()))
}
