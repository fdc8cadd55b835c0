//! The signals that a design's tap wants from its CPU, in a waveform or in the user's own system.

use super::AnyTap;
use crate::emit;
use crate::tap::terms::Probe;
use crate::tap::{leon2, vexriscv_signals};
use crate::tick::Extras;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, Expression, Wiring};

/// It stands among the events that a signal serves for all that follows calls and returns.
pub const CALLS: &str = "call paths";

/// And this for all that follows tasks and records interrupts.
pub const TASKS: &str = "tasks";

/// And this for the rows of variables.
pub const DATA: &str = "data rows";

/// What a signal is for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// The CPU's clock.
    Clock,
    /// Its reset, and whether that is active low.
    Reset(bool),
    /// Every event needs it, because it helps to decide who owns a clock.
    Needed,
    /// Only these events need it.
    Serves(Vec<String>),
    /// Some builds of the CPU leave it undriven, and it is then low.
    MayFloat,
}

/// A signal of the CPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// Its path from the CPU's own scope.
    pub path: String,
    /// The indices of the bits to take, if not all.
    pub bits: Option<(u64, u64)>,
    /// How many bits that must be, where the design cannot say otherwise.
    pub width: Option<usize>,
    /// What it is for.
    pub role: Role,
    /// It is the word of the instruction that retires.
    pub is_the_word: bool,
    /// It helps to say whether one does.
    pub shows_retiring: bool,
}

type Bits = Option<(u64, u64)>;

/// Where LEON2's `proc` has the tap's signals.
const LEON2: [(&str, &str, Bits); 20] = [
    ("advances", "iuo.debug.holdn", None),
    ("pc", "iuo.debug.wr.pc", Some((31, 2))),
    ("instruction", "iuo.debug.wr.inst", None),
    ("pc_valid", "iuo.debug.wr.pv", None),
    ("annulled", "iuo.debug.wr.annul", None),
    ("faulted", "iuo.debug.wr.trap", None),
    ("fault", "iuo.debug.wr.tt", None),
    ("trapping", "iuo.debug.trap", None),
    ("debugging", "iuo.debug.vdmode", None),
    ("caches", "apbo.prdata", Some((3, 0))),
    ("hbusreq", "ahbo.hbusreq", None),
    ("htrans", "ahbo.htrans", None),
    ("hwrite", "ahbo.hwrite", None),
    ("hprot", "ahbo.hprot", None),
    ("hgrant", "ahbi.hgrant", None),
    ("hready", "ahbi.hready", None),
    ("hresp", "ahbi.hresp", None),
    ("store_address", "ahbo.haddr", None),
    ("store_size", "ahbo.hsize", None),
    ("store_data", "ahbo.hwdata", None),
];

const WISHBONE: [(&str, &str); 7] = [
    ("fetch_cycle", "iBusWishbone_CYC"),
    ("fetch_strobe", "iBusWishbone_STB"),
    ("fetch_ack", "iBusWishbone_ACK"),
    ("data_cycle", "dBusWishbone_CYC"),
    ("data_strobe", "dBusWishbone_STB"),
    ("data_ack", "dBusWishbone_ACK"),
    ("data_write", "dBusWishbone_WE"),
];

const FOR_TASKS: [&str; 5] = ["vexriscv_store_", "vexriscv_irq_", "leon2_store_", "cpu.store", "interrupts."];

/// `port` is a ready tap's, or a design's key.
fn role_of(port: &str) -> Role {
    let events = match port {
        "vexriscv_execute_taken" => "branches_taken",
        "vexriscv_last_accesses" | "vexriscv_last_stores" | "cpu.rvfi.mem_rmask" | "cpu.rvfi.mem_wmask" => {
            "loads,stores"
        }
        "vexriscv_refilling" => "dcache_misses,dcache_stalls,hazard_stalls",
        "vexriscv_execute_cache_halts" => "dcache_stalls,hazard_stalls",
        "vexriscv_execute_waits" | "vexriscv_execute_wakes" => "sleep_cycles,dcache_stalls,hazard_stalls",
        _ if port.starts_with("wishbone_") => "bus_busy,bus_reads,bus_writes",
        "cpu.rvfi.mem_addr" => &format!("{TASKS},{DATA}"),
        "vexriscv_last_result"
        | "cpu.data_address"
        | "cpu.moves_stack"
        | "cpu.stack_pointer"
        | "cpu.rvfi.rs1_rdata"
        | "cpu.rvfi.rd_addr"
        | "cpu.rvfi.rd_wdata" => DATA,
        "cpu.rvfi.mem_wdata" | "cpu.interrupts_on" => TASKS,
        _ if FOR_TASKS.iter().any(|start| port.starts_with(start)) => TASKS,
        "leon2_debugging" | "cpu.rvfi.halt" | "cpu.may_wake" => return Role::MayFloat,
        "leon2_caches" => "icache_misses,dcache_misses",
        _ if port.starts_with("leon2_h") => {
            "icache_misses,dcache_misses,icache_stalls,dcache_stalls,cache_stalls,hazard_stalls,bus_busy,bus_reads,bus_writes"
        }
        "cpu.rvfi.insn" => &format!("loads,stores,branches_taken,{CALLS}"),
        "cpu.instruction" => &format!("loads,stores,{CALLS}"),
        "cpu.compressed" => CALLS,
        "cpu.bus_request" => statsmod_spec::events::CONTENTION,
        "cpu.rvfi.intr" => &format!("traps,{CALLS}"),
        "cpu.trap" | "cpu.interrupt" => &format!("traps,{CALLS}"),
        _ => match port.strip_prefix("events.") {
            Some(event) => event,
            None => return Role::Needed,
        },
    };
    Role::Serves(events.split(',').map(String::from).collect())
}

/// Each port of a ready tap, or each key of a custom CPU, with a signal that it reads.
pub(crate) fn uses(design: &Design, cpu: &Cpu) -> Vec<(String, String, Bits)> {
    match cpu.kind {
        CpuKind::Leon2 => (LEON2.into_iter().filter(|(field, ..)| leon2::is_wanted(field, design.tasks.is_some())))
            .map(|(field, path, bits)| (format!("leon2_{field}"), path.into(), bits))
            .collect(),
        CpuKind::Vexriscv => {
            let inner =
                vexriscv_signals::wanted(&Cpu { own_system: true, ..cpu.clone() }, Extras::of(&design.description()))
                    .into_iter();
            (inner.map(|(field, path)| (format!("vexriscv_{field}"), path)))
                .chain(WISHBONE.map(|(field, path)| (format!("wishbone_{field}"), path)))
                .chain([("entry".into(), "externalResetVector")])
                .chain(cpu.ready_context().map(|(path, _)| ("context_signal".into(), path)))
                .map(|(port, path)| (port, path.into(), None))
                .collect()
        }
        CpuKind::Custom => (design.expressions().iter())
            .flat_map(|(key, value)| value.signals().into_iter().map(|(path, bits)| (key.clone(), path.into(), bits)))
            .collect(),
    }
}

/// All the signals of the design's CPU. The clock comes first, and one that has several uses comes once for each.
pub fn signals(design: &Design) -> Vec<Signal> {
    let Some(cpu) = &design.cpu else { return Vec::new() };
    let (clock, reset, ports) = match cpu.kind {
        CpuKind::Custom => (cpu.clock.as_deref().unwrap_or("clk"), cpu.reset.as_deref().map(str::trim), Vec::new()),
        kind => {
            let ports = emit::ports(&AnyTap::for_player(design, cpu, &Wiring::default(), &design.description()));
            ("clk", Some(if kind == CpuKind::Leon2 { "!rst" } else { "reset" }), ports)
        }
    };
    let bit = |path: &str, role: Role| {
        let path = path.trim_start_matches(['!', ' ']).into();
        Signal { path, bits: None, width: Some(1), role, is_the_word: false, shows_retiring: false }
    };
    // A word that is delayed is not that of the clock in which the file shows it.
    let is_plain = cpu.instruction.as_ref().is_none_or(|word| matches!(word, Expression::Signal(..)));
    let used = uses(design, cpu).into_iter().map(|(port, path, bits)| Signal {
        path,
        bits,
        width: ports.iter().find(|known| known.name == port).map(|known| known.width),
        role: role_of(&port),
        is_the_word: is_plain
            && ["vexriscv_last_word", "leon2_instruction", "cpu.rvfi.insn", "cpu.instruction"].contains(&port.as_str()),
        shows_retiring: ["vexriscv_last_fires", "leon2_annulled", "cpu.rvfi.valid", "cpu.retire"]
            .contains(&port.as_str()),
    });
    let reset = reset.map(|reset| bit(reset, Role::Reset(reset.starts_with('!'))));
    [bit(clock, Role::Clock)].into_iter().chain(reset).chain(used).collect()
}

/// Each input of [`TAP`](crate::player::TAP) whose signal `wiring` has: its name, the signal's path, and the position and count
/// of its bits.
pub fn ports(design: &Design, wiring: &Wiring) -> Vec<(String, String, (usize, usize))> {
    let Some(cpu) = design.cpu.as_ref().filter(|cpu| cpu.kind != CpuKind::Custom) else {
        let probes = Probe::all(design, wiring).into_iter().enumerate();
        return probes.map(|(at, probe)| (format!("probe_{at}"), probe.path, (probe.lowest, probe.width))).collect();
    };
    let placed = |(port, path, bits): (String, String, Bits)| {
        Some((port, path.clone(), wiring.survey.get(&path)?.select(bits)?))
    };
    uses(design, cpu).into_iter().filter_map(placed).collect()
}
