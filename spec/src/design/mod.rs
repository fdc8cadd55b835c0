//! The design file: what hardware to generate. `docs/design-file.md` lists the keys.

pub mod board;
mod check;
mod check_cpu;
mod cpu;
mod data;
mod error;
mod ethernet;
mod expression;
mod jtag;
pub mod map;
mod pll;
mod ports;
mod sampler;
mod shape;
mod system;
mod tasks;
mod terms;
mod variant;
mod wiring;

pub use check::limits;
pub use cpu::{Channel, Cpu, CpuKind, MasterBus, Parameter, Source};
pub use data::{Cache, Data, Trail};
pub use error::DesignError;
pub use ethernet::{Ethernet, MacAddress, Phy};
pub use expression::{Expression, Operator};
pub use jtag::{Jtag, ScanCell};
pub use sampler::{Sampler, Sensor, WINDOW_BITS};
pub use system::{Area, Loader, OwnSystem};
pub use tasks::{MOST_LINES, Tasks};
pub use terms::RVFI;
pub use variant::Variant;
#[doc(hidden)]
pub use wiring::CpuSignals as Survey;
pub use wiring::{CpuSignals, Direction, Purpose, Signal, Wiring};

use crate::Address;
use crate::description::{Description, System};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A design. One that comes from [`Design::parse`] can be built.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    /// A name for reports.
    #[serde(default = "default_name")]
    pub name: String,
    /// The clock that the CPU and the core share.
    #[serde(default = "default_clock")]
    pub clock_hz: u64,
    /// Sizes that both engines share.
    #[serde(default)]
    pub core: Core,
    /// The table engine. A design that names neither engine gets this one.
    pub table: Option<Table>,
    /// The pool engine.
    pub pool: Option<Pool>,
    /// The recorder of intervals and dumps.
    pub intervals: Option<Intervals>,
    /// The call tree.
    pub calls: Option<Calls>,
    /// Rows for contexts and modes.
    pub contexts: Option<Contexts>,
    /// A call stack for each task, and the journal of switches and interrupts.
    pub tasks: Option<Tasks>,
    /// The lines of a custom CPU's interrupts, the most urgent first.
    #[serde(default)]
    pub interrupts: IndexMap<String, Expression>,
    /// Rows for variables.
    pub data: Option<Data>,
    /// The record of the order in which code runs.
    pub trail: Option<Trail>,
    /// The CPU's instruction cache. A ready tap knows its own.
    pub icache: Option<Cache>,
    /// Its data cache.
    pub dcache: Option<Cache>,
    /// The program's own counters.
    pub introspection: Option<Introspection>,
    /// The sampler of PCs and power.
    pub sampler: Option<Sampler>,
    /// Its sensor.
    pub sensor: Option<Sensor>,
    /// The serial link. A design with a CPU has one, unless it is in the user's system and has another link.
    pub uart: Option<Uart>,
    /// The link over UDP.
    pub ethernet: Option<Ethernet>,
    /// The link over JTAG.
    pub jtag: Option<Jtag>,
    /// What the station may use of the user's own system.
    pub system: Option<OwnSystem>,
    /// The CPU. Without one the design is a core for the user to wire up.
    pub cpu: Option<Cpu>,
    /// The reference SoC. It is there whenever [`Cpu::has_soc`].
    pub soc: Option<Soc>,
    /// Its regions of RAM. With none it has one, of [`Soc::ram_kib`].
    #[serde(default)]
    pub memory: Vec<map::Memory>,
    /// Its further devices.
    #[serde(default)]
    pub devices: map::Devices,
    /// The user's console, in a design with a link and no SoC.
    pub console: Option<Console>,
    /// The FPGA board, for `statsmod build`.
    pub board: Option<board::Board>,
    /// A custom CPU's own events.
    #[serde(default)]
    pub events: IndexMap<String, Expression>,
    /// The user's own metrics: each one's expression, by name.
    #[serde(default)]
    pub metrics: IndexMap<String, String>,
    /// The file's text, so that a later check can name a line.
    #[serde(skip)]
    pub text: String,
    /// The file's path, if it came from one.
    #[serde(skip)]
    pub path: std::path::PathBuf,
}

fn default_name() -> String {
    "statsmod".into()
}

fn default_clock() -> u64 {
    50_000_000
}

/// The `[core]` section.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Core {
    /// Names for the bits of the `events` port, in a design with no CPU.
    pub events: Option<Vec<String>>,
    /// How many events are counted at once, at most.
    pub lanes: usize,
    /// The width of a count.
    pub counter_bits: usize,
    /// Every PC is a multiple of this. The low bits cost no logic.
    pub pc_align: Option<u64>,
    /// The width of the `context_id` port.
    pub context_bits: Option<usize>,
    /// A slave port for the user's CPU.
    pub bus: Option<SlaveBus>,
    /// Count and time regions of interest.
    pub regions: bool,
    /// How many groups of events can take turns on the lanes.
    pub groups: usize,
    /// 32 or 64, in a design with no CPU.
    pub address_bits: Option<usize>,
    /// How many harts there are, in such a design.
    pub harts: Option<usize>,
    /// And how many instructions each can retire in one clock.
    pub retire_ports: Option<usize>,
}

impl Default for Core {
    fn default() -> Self {
        Self {
            events: None,
            lanes: 16,
            counter_bits: 48,
            pc_align: None,
            context_bits: None,
            bus: None,
            regions: false,
            groups: 1,
            address_bits: None,
            harts: None,
            retire_ports: None,
        }
    }
}

/// The `[table]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    /// How many ranges the address space is cut into.
    pub rows: usize,
    /// Spend one more RAM a lane so that a read never waits for a free clock.
    pub bounded_reads: bool,
}

impl Default for Table {
    fn default() -> Self {
        Self { rows: 1024, bounded_reads: false }
    }
}

impl Table {
    /// The width of the fast part of each count. Its top bit flips at most once in two rounds of
    /// the sweeper, which leaves a whole round for reads and pipeline delay.
    pub fn low_bits(&self, lanes: usize) -> usize {
        ((self.rows * lanes.next_power_of_two()).ilog2() as usize + 2).max(6)
    }
}

/// The `[pool]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pool {
    /// How many ranges, which may overlap.
    pub ranges: usize,
    /// How many counters.
    pub counters: usize,
}

impl Default for Pool {
    fn default() -> Self {
        Self { ranges: 16, counters: 16 }
    }
}

/// The `[intervals]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Intervals {
    /// The size of the ring. A record takes a word for each counter, and two more.
    pub words: usize,
}

impl Default for Intervals {
    fn default() -> Self {
        Self { words: 1024 }
    }
}

/// The `[calls]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calls {
    /// How many different call paths are told apart. Its key is `paths`, and it was `contexts` in the first release.
    #[serde(rename(deserialize = "paths"), alias = "contexts")]
    pub contexts: usize,
    /// How many calls and traps may be nested.
    pub depth: usize,
}

impl Default for Calls {
    fn default() -> Self {
        Self { contexts: 1024, depth: 64 }
    }
}

/// The `[contexts]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contexts {
    /// How many contexts one run tells apart.
    pub slots: usize,
}

impl Default for Contexts {
    fn default() -> Self {
        Self { slots: 16 }
    }
}

impl Contexts {
    /// The table's first rows that it uses: one for each mode, for each slot and for the contexts that find none.
    pub fn rows(self) -> usize {
        4 * (self.slots + 1)
    }
}

/// The `[introspection]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Introspection {
    /// How many counters the program has.
    pub counters: usize,
}

impl Default for Introspection {
    fn default() -> Self {
        Self { counters: 4 }
    }
}

/// The `[uart]` section.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Uart {
    /// Bits a second.
    pub baud: u32,
}

impl Default for Uart {
    fn default() -> Self {
        Self { baud: 1_000_000 }
    }
}

impl Uart {
    /// The length of one bit.
    pub fn clocks_per_bit(&self, clock_hz: u64) -> u64 {
        let baud = u64::from(self.baud.max(1));
        (clock_hz + baud / 2) / baud
    }
}

/// The `[console]` section: the user's own UART, passed through our link.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    /// The speed at which the user's system sends.
    pub baud: u32,
    /// The size of the ring.
    pub bytes: u32,
}

impl Default for Console {
    fn default() -> Self {
        Self { baud: 115_200, bytes: 2048 }
    }
}

/// The buses on which a CPU can reach the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SlaveBus {
    /// AMBA APB, with no wait states.
    Apb,
    /// Classic Wishbone.
    Wishbone,
    /// AMBA AXI4-Lite.
    Axi4Lite,
}

/// The `[soc]` section.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Soc {
    /// The size of the RAM, or of all its regions.
    pub ram_kib: usize,
    /// Clocks added to every word on the bus.
    pub wait_states: usize,
    /// The size of the console's ring.
    pub console_bytes: u32,
}

impl Default for Soc {
    fn default() -> Self {
        Self { ram_kib: 64, wait_states: 0, console_bytes: 2048 }
    }
}

impl Design {
    /// Parses a design file, fills in the defaults and checks every size.
    pub fn parse(text: &str) -> Result<Self, DesignError> {
        let mut design: Self = toml::from_str(text).map_err(|error| DesignError::from_toml(text, &error))?;
        if design.pool.is_none() {
            design.table.get_or_insert_default();
        }
        design.cpu.iter_mut().for_each(Cpu::sort_parameters);
        if design.cpu.as_ref().is_some_and(Cpu::has_soc) {
            design.soc.get_or_insert_default();
        }
        if let Some(soc) = design.soc.as_mut().filter(|_| !design.memory.is_empty()) {
            if soc.ram_kib != Soc::default().ram_kib {
                return Err(DesignError::at_key(text, "soc.ram_kib", "is for a design with no [[memory]]; remove it"));
            }
            soc.ram_kib = design.memory.iter().fold(0, |sum, region| region.kib.saturating_add(sum));
        }
        let needs_no_pins = design.soc.is_none() && (design.jtag.is_some() || design.has_window());
        if (design.cpu.is_some() || design.console.is_some()) && !needs_no_pins {
            design.uart.get_or_insert_default();
        }
        if design.sensor.is_some() {
            design.sampler.get_or_insert_default();
        }
        design.text = text.into();
        check::check(&design).map_err(|(key, message)| DesignError::at_key(text, key, &message))?;
        crate::metrics::check(&design.description())
            .map_err(|(key, message)| DesignError::at_key(text, &key, &message))?;
        Ok(design)
    }

    /// The same CPU, tap and core in a system of the user's own, which has none of the reference SoC.
    pub fn without_soc(&self) -> Self {
        let cpu = self.cpu.clone().map(|cpu| Cpu { own_system: true, bus: None, ..cpu });
        let (memory, devices) = Default::default();
        let jtag = self.jtag.filter(|jtag| jtag.cell.is_some());
        Self { cpu, jtag, soc: None, memory, devices, introspection: None, board: None, ..self.clone() }
    }

    /// Whether its station has the [window](OwnSystem::window).
    pub fn has_window(&self) -> bool {
        self.system.as_ref().is_some_and(|system| system.window)
    }

    /// Whether a host can reach it.
    pub fn has_link(&self) -> bool {
        self.uart.is_some() || self.ethernet.is_some() || self.jtag.is_some() || self.has_window()
    }

    /// Event names, in bit order.
    pub fn events(&self) -> Vec<String> {
        let wires = self.system.iter().flat_map(|system| &system.events);
        match &self.cpu {
            Some(cpu) => cpu.events().into_iter().chain(self.events.keys().chain(wires).cloned()).collect(),
            None => self.core.events.clone().unwrap_or_else(crate::events::shared_names),
        }
    }

    /// What the core built from this design says about itself.
    pub fn description(&self) -> Description {
        let events = self.events();
        let sees_flow = self.cpu.as_ref().is_none_or(Cpu::shows_words);
        let signal = self.cpu.as_ref().filter(|cpu| cpu.context.is_some());
        let usual_context_bits = match signal.and_then(Cpu::ready_context) {
            Some((_, width)) => width,
            None if signal.is_some() || self.contexts.is_some() => 16,
            None => 0,
        };
        let vexriscv = self.cpu.as_ref().filter(|cpu| cpu.kind == CpuKind::Vexriscv).map(|cpu| cpu.variant);
        let has_mmu = vexriscv.is_some_and(Variant::has_mmu) || self.cpu.as_ref().is_some_and(|cpu| cpu.mmu);
        let usual_align = match (&self.cpu, vexriscv) {
            (None, _) => 1,
            (_, Some(Variant::Imac)) => 2,
            _ if self.is_wide() => 2,
            _ => 4,
        };
        let mut description = Description {
            revision: crate::registers::REVISION,
            compressed: self.cpu.as_ref().and_then(Cpu::runs_compressed),
            memory: self.memory.clone(),
            devices: self.devices,
            uncached: vexriscv.filter(|_| self.soc.is_none() || !self.memory.is_empty()).map_or(0, Variant::uncached),
            words: self.cpu.as_ref().is_some_and(Cpu::shows_words),
            regions: self.core.regions,
            calls: self.calls,
            sampler: self.sampler,
            sensor: self.sensor,
            contexts: self.contexts,
            tasks: self.tasks,
            data: self.data,
            data_events: self.data_events(),
            trail: self.trail,
            icache: self.caches().0,
            dcache: self.caches().1,
            interrupts: self.interrupt_lines(),
            masks: self.sees_masks(),
            privileges: self.contexts.is_some() && self.cpu.iter().all(|cpu| cpu.privilege.is_some() || has_mmu),
            flow: (self.core.regions || self.calls.is_some() || self.tasks.is_some())
                && sees_flow
                && events.iter().any(|event| event == "instructions"),
            groups: self.core.groups,
            wide: self.is_wide(),
            own_entries: self.harts() > 1 && self.cpu.as_ref().and_then(Cpu::boot_address).is_some(),
            harts: self.harts(),
            retire_ports: self.retire_ports(),
            cores: 1,
            replays: false,
            loader: self.system.as_ref().and_then(|system| system.loader.clone()),
            simulated: self.system.as_ref().is_some_and(|system| system.simulated),
            intervals: self.intervals,
            name: self.name.clone(),
            clock_hz: self.clock_hz,
            lanes: self.core.lanes.min(events.len()),
            events,
            estimates: match self.cpu.as_ref().map(|cpu| cpu.kind) {
                Some(CpuKind::Leon2) => crate::events::LEON2_ESTIMATES.map(String::from).into(),
                _ => Vec::new(),
            },
            counter_bits: self.core.counter_bits,
            pc_align: self.core.pc_align.unwrap_or(usual_align),
            table: self.table,
            pool: self.pool,
            context_bits: self.core.context_bits.unwrap_or(usual_context_bits),
            cpu: self.cpu.as_ref().map(Cpu::processor),
            soc: self.soc.map(|soc| {
                let ram_bytes = (soc.ram_kib as u64).saturating_mul(1024);
                System { ram_bytes, console_bytes: soc.console_bytes, fixed_entry: None, mmu: has_mmu }
            }),
            console_bytes: self.console.map(|console| console.bytes),
            metrics: self.metrics.clone(),
        };
        let boot = self.cpu.as_ref().and_then(Cpu::boot_address);
        let fixed_entry = boot.filter(|boot| description.is_ram(Address((*boot).into())));
        description.soc = description.soc.map(|soc| System { fixed_entry, ..soc });
        description
    }
}
