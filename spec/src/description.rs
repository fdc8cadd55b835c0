//! What a board says about itself, so that the host needs no design file.

use crate::design::map::{self, Devices, Memory};
use crate::design::{Cache, Calls, Contexts, Data, Intervals, Loader, Pool, Sampler, Sensor, Table, Tasks, Trail};
use crate::registers::memory_map;
use crate::{Address, EventId};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isa {
    /// 32-bit little-endian RISC-V.
    Rv32,
    /// 32-bit big-endian SPARC V8.
    Sparc,
    /// 64-bit little-endian RISC-V.
    Rv64,
}

impl Isa {
    /// Whether it is RV32 or RV64.
    pub fn is_riscv(self) -> bool {
        self != Self::Sparc
    }

    /// The width of an address.
    pub fn address_bits(self) -> usize {
        if self == Self::Rv64 { 64 } else { 32 }
    }

    /// One past its last address.
    pub fn end(self) -> Address {
        Address::end(self.address_bits())
    }
}

impl std::fmt::Display for Isa {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Rv32 => "32-bit RISC-V",
            Self::Sparc => "SPARC V8",
            Self::Rv64 => "64-bit RISC-V",
        })
    }
}

/// The CPU that a core listens to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Processor {
    /// Its name, for reports.
    pub name: String,
    /// The programs that it runs.
    pub isa: Isa,
}

/// The reference SoC around the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct System {
    /// The size of the RAM.
    pub ram_bytes: u64,
    /// The size of the console's ring.
    pub console_bytes: u32,
    /// Where the CPU starts, if it cannot be told and that is in RAM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixed_entry: Option<u32>,
    /// The CPU translates addresses, so a program may run at any.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mmu: bool,
}

impl System {
    /// The addresses of the RAM in a design with no `[[memory]]`. [`Description::ram`] has them for any.
    pub fn ram(&self) -> Range<Address> {
        let start = u64::from(memory_map::RAM);
        Address(start)..Address(start.saturating_add(self.ram_bytes))
    }
}

/// A design as its own core describes it, in JSON. A reader ignores keys that it does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// The design's name.
    pub name: String,
    /// See [`REVISION`](crate::registers::REVISION).
    #[serde(default)]
    pub revision: u32,
    /// The CPU's clock.
    pub clock_hz: u64,
    /// Event names, in bit order.
    pub events: Vec<String>,
    /// The events that the tap can only infer. They are counted only on request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub estimates: Vec<String>,
    /// How many events are counted at once.
    pub lanes: usize,
    /// The width of a count.
    pub counter_bits: usize,
    /// Every PC is a multiple of this.
    pub pc_align: u64,
    /// Addresses have 64 bits, and the core sees those in its [windows](crate::registers::WINDOWS).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wide: bool,
    /// How many harts there are. Each has a core of its own.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub harts: usize,
    /// How many instructions a hart can retire in one clock.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub retire_ports: usize,
    /// The width of a context, or 0 if the core sees none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub context_bits: usize,
    /// The table engine, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
    /// The pool engine, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<Pool>,
    /// It can narrow a count to a region of interest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub regions: bool,
    /// It is told of calls, returns and traps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flow: bool,
    /// How many groups of events can take turns on the lanes.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub groups: usize,
    /// How many such cores listen to the same hart. Each can count another pass of one run.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub cores: usize,
    /// The ring for the pool's snapshots, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Intervals>,
    /// The call tree, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Calls>,
    /// The rows for contexts and modes, if it sees modes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contexts: Option<Contexts>,
    /// The part that follows tasks and records interrupts, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Tasks>,
    /// The names of the interrupts' lines that this part sees, in bit order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interrupts: Vec<String>,
    /// It sees when interrupts are off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub masks: bool,
    /// The part that makes a data address the table's key, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Data>,
    /// The events that come with their data address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data_events: Vec<String>,
    /// The record of jumps, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trail: Option<Trail>,
    /// The CPU's instruction cache, if the design knows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icache: Option<Cache>,
    /// And its data cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dcache: Option<Cache>,
    /// Its modes come from the CPU's privilege levels. Otherwise the kernel is the handlers of exceptions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub privileges: bool,
    /// The ring for samples, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampler: Option<Sampler>,
    /// The sensor that the sampler expects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sensor: Option<Sensor>,
    /// The CPU, if the design knows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Processor>,
    /// Whether that CPU runs RISC-V's compressed instructions, if the design knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compressed: Option<bool>,
    /// The reference SoC, if the link can load and start programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soc: Option<System>,
    /// It can start each hart at an address of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_entries: bool,
    /// Its regions of RAM, if it has not just the usual one. See [`Description::ram`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Memory>,
    /// Its further devices.
    #[serde(default, skip_serializing_if = "Devices::is_empty")]
    pub devices: Devices,
    /// Bit n says that data bypasses the CPU's cache at the addresses whose first hexadecimal digit is n.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub uncached: u16,
    /// It has the register [`RETIRED`](crate::registers::soc_reg::RETIRED).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub words: bool,
    /// It can hold, load and start the CPU of the user's own system.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loader: Option<Loader>,
    /// That system is in a simulator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// It plays a waveform, from its start for each pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replays: bool,
    /// The size of the ring for the user's own console, in a design with no SoC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub console_bytes: Option<u32>,
    /// The design's own metrics: each one's expression, by name. See [`metrics::of`](crate::metrics::of).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub metrics: IndexMap<String, String>,
}

fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

impl Description {
    /// The bytes that the core stores.
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a description holds only strings and numbers")
    }

    /// The event with this name, in any letter case.
    pub fn event(&self, name: &str) -> Option<EventId> {
        self.events.iter().position(|known| known.eq_ignore_ascii_case(name)).map(EventId)
    }

    /// The width of an address.
    pub fn address_bits(&self) -> usize {
        if self.wide { 64 } else { 32 }
    }

    /// One past the last address.
    pub fn end(&self) -> Address {
        if self.wide { Address::TOP } else { Address::END }
    }

    /// How many bits of a core's number choose its hart. They are the lowest.
    pub fn hart_bits(&self) -> usize {
        self.harts.next_power_of_two().ilog2() as usize
    }

    /// The most [`Description::cores`] that one link can reach.
    pub fn most_cores(&self) -> usize {
        crate::registers::MOST_CORES >> self.hart_bits()
    }

    /// How many instructions all harts together can retire in one clock.
    pub fn ticks(&self) -> usize {
        self.harts * self.retire_ports
    }

    /// The reference SoC's regions of RAM, in the order that the MEMORY unit has them.
    pub fn ram(&self) -> Vec<Range<Address>> {
        match self.soc {
            Some(soc) if self.memory.is_empty() => vec![soc.ram()],
            _ => self.memory.iter().map(Memory::range).collect(),
        }
    }

    /// Whether `address` is in one of them.
    pub fn is_ram(&self, address: Address) -> bool {
        self.ram().iter().any(|region| region.contains(&address))
    }

    /// An address at which any CPU in the reference SoC can start a program of a few thousand bytes. With a
    /// [`Description::loader`], that of the system's own boot code.
    pub fn usual_entry(&self) -> Address {
        let own = self.loader.as_ref().map(|loader| loader.boot);
        let fixed = self.soc.and_then(|soc| soc.fixed_entry).or(own).map(|entry| Address(entry.into()));
        fixed.or(self.ram().first().map(|region| region.start)).unwrap_or(Address(memory_map::RAM.into()))
    }

    /// Where a program finds `register`, which is a peripheral of [`memory_map`]. RAM may hide its usual address.
    pub fn peripheral(&self, register: u32) -> u32 {
        match self.devices.peripherals {
            Some(page) => page | register & 0xfff,
            None if self.is_ram(Address(register.into())) => register ^ memory_map::ALIAS,
            None => register,
        }
    }

    /// Whether the link can load a program and start it.
    pub fn can_load(&self) -> bool {
        self.soc.is_some() || self.loader.is_some()
    }

    /// The size of the console's ring, if there is one.
    pub fn console_ring(&self) -> Option<u32> {
        self.soc.map(|soc| soc.console_bytes).or(self.console_bytes)
    }

    /// Whether lanes choose their events. Otherwise lane n counts event n.
    pub fn has_crossbar(&self) -> bool {
        self.events.len() > self.lanes
    }

    /// The distance between two rows in `TABLE_COUNT`.
    pub fn stride(&self) -> usize {
        self.lanes.next_power_of_two()
    }

    /// The words in one of the sampler's records.
    pub fn sample_words(&self) -> usize {
        self.sensor.map_or(2, |_| 3 + self.events.len().div_ceil(3))
    }

    /// `count` modulo the width of a counter.
    pub fn wrap(&self, count: u64) -> u64 {
        count & ((1 << self.counter_bits) - 1)
    }

    /// Whether every size is one that the generator could have built.
    pub fn is_plausible(&self) -> bool {
        use crate::design::limits;
        limits::EVENTS.contains(&self.events.len())
            && (1..=self.events.len()).contains(&self.lanes)
            && limits::COUNTER_BITS.contains(&self.counter_bits)
            && matches!(self.pc_align, 1 | 2 | 4)
            && (self.table.is_some() || self.pool.is_some())
            && self.table.is_none_or(|table| limits::ROWS.contains(&table.rows))
            && self.pool.is_none_or(|pool| {
                limits::POOL_RANGES.contains(&pool.ranges) && limits::POOL_COUNTERS.contains(&pool.counters)
            })
            && self.console_ring().is_none_or(u32::is_power_of_two)
            && self.events.iter().any(|event| !self.estimates.contains(event))
            && self.context_bits <= 32
            && self.tasks.is_none_or(|tasks| tasks.check().is_ok())
            && self.data.is_none_or(|data| data.check().is_ok() && self.table.is_some())
            && self.trail.is_none_or(|trail| trail.check().is_ok())
            && self.icache.into_iter().chain(self.dcache).all(Cache::is_plausible)
            && self.interrupts.len() <= crate::design::MOST_LINES
            && self.loader.as_ref().is_none_or(Loader::is_plausible)
            && self.memory.len() <= map::MOST_REGIONS
            && self.memory.iter().all(|region| region.kib <= map::MOST_KIB && region.range().end <= Address::END)
            && self.calls.is_none_or(|calls| self.table.is_some() && limits::CONTEXTS.contains(&calls.contexts))
            && self.contexts.is_none_or(|contexts| {
                limits::SLOTS.contains(&contexts.slots) && self.table.is_some_and(|table| contexts.rows() < table.rows)
            })
            && self.sampler.is_none_or(|ring| ring.words.is_power_of_two() && limits::RING_WORDS.contains(&ring.words))
            && self.sensor.is_none_or(|sensor| self.sampler.is_some() && sensor.is_plausible(self.clock_hz))
            && limits::HARTS.contains(&self.harts)
            && limits::RETIRE_PORTS.contains(&self.retire_ports)
            && (1..=self.most_cores()).contains(&self.cores)
            && limits::GROUPS.contains(&self.groups)
            && (self.groups == 1 || self.table.is_some() && self.lanes > 1)
            && self.intervals.is_none_or(|ring| {
                self.pool.is_some() && ring.words.is_power_of_two() && limits::RING_WORDS.contains(&ring.words)
            })
    }
}
