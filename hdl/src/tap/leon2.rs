//! The tap for LEON2, which listens to the ports of the entity `proc`.
//!
//! A clock is judged at the write stage. LEON2 stalls in two ways: a cache holds all five stages at
//! once, or decode sends an empty slot down the pipeline. The ports name the cause of neither, so
//! the tap works out the first from the bus and the second from the slots that came before.

use super::flow::SparcFlow;
use super::{Seen, listens_to};
use crate::primitives::*;
use crate::tick::Extras;
use statsmod_spec::events::leon2;

// The inner names are where a netlist of the wrapper has these signals.
listens_to! {
    advances: bool[1] = "profiler.cpu_advances",
    pc: Word[30] = "profiler.cpu_pc",
    instruction: Word[32] = "profiler.cpu_instruction",
    pc_valid: bool[1] = "profiler.cpu_pc_valid",
    annulled: bool[1] = "profiler.cpu_annulled",
    faulted: bool[1] = "profiler.cpu_faulted",
    fault: Word[6] = "profiler.cpu_fault",
    trapping: bool[1] = "profiler.cpu_trapping",
    debugging: bool[1] = "profiler.cpu_debugging",
    caches: Word[4] = "profiler.cpu_caches",
    hbusreq: bool[1] = "profiler.cpu_hbusreq",
    htrans: Word[2] = "profiler.cpu_htrans",
    hwrite: bool[1] = "profiler.cpu_hwrite",
    hprot: Word[4] = "profiler.cpu_hprot",
    hgrant: bool[1] = "profiler.cpu_hgrant",
    hready: bool[1] = "profiler.cpu_hready",
    hresp: Word[2] = "profiler.cpu_hresp",
    store_address: Word[32] = "profiler.cpu_store_address",
    store_size: Word[3] = "profiler.cpu_store_size",
    store_data: Word[32] = "profiler.cpu_store_data",
}

/// Whether the tap reads that field of [`Signals`].
pub(crate) fn is_wanted(field: &str, with_tasks: bool) -> bool {
    with_tasks || !field.starts_with("store_")
}

impl<const ROLE: char> Signals<ROLE> {
    pub fn of(with_tasks: bool) -> Self {
        Self::only(|field| is_wanted(field, with_tasks))
    }
}

/// Follows the CPU's AHB master through wait states, lost grants, retries and splits.
#[derive(LogicBlock, Default)]
struct BusWatch {
    cpu: Signals<{ role::INPUT }>,
    /// The master shows a transfer's address, and the bus takes it.
    takes_address: OutputBit,
    busy: OutputBit,
    /// The bus is busy, or was a clock ago. A cache takes that clock to go back to its tags.
    recently_busy: OutputBit,
    /// What the transfer in progress is, or else the one that waits, or else the last.
    serves_load: OutputBit,
    serves_store: OutputBit,
    /// The master shows a fetch's address. A data transfer's would hide it.
    fetch_waits: OutputBit,
    /// The write buffer is seen to be in use, and will be in the next clock.
    keeps_writing: OutputBit,
    read: OutputBit,
    wrote: OutputBit,
    fetch_missed: OutputBit,
    load_missed: OutputBit,

    granted: RegBit,
    /// A transfer is in its data phase.
    active: RegBit,
    is_data: PipeBit,
    is_write: PipeBit,
    was_busy: RegBit,
    /// A burst has begun and not ended. If it is cut short, its restart is not another miss.
    fetch_open: RegBit,
    data_open: RegBit,
    asks_data: WireBit,
    accepted: WireBit,
    completes: WireBit,
    may_miss: WireBit,
}

impl Logic for BusWatch {
    #[hdl_gen]
    fn update(&mut self) {
        self.asks_data.next = self.cpu.hprot.val().get_bit(0);
        self.accepted.next = self.cpu.hready.val() && self.granted.val() && self.cpu.htrans.val().get_bit(1);
        self.takes_address.next = self.accepted.val();
        // RETRY and SPLIT have bit 1 set.
        self.completes.next = self.cpu.hready.val() && self.active.val() && !self.cpu.hresp.val().get_bit(1);
        if self.cpu.hready.val() {
            self.granted.next = self.cpu.hgrant.val();
            self.active.next = self.accepted.val();
        }
        if self.accepted.val() {
            self.is_data.next = self.asks_data.val();
            self.is_write.next = self.cpu.hwrite.val();
        }

        // A burst goes on if the master offers a SEQ transfer as a word completes.
        if self.completes.val() && self.cpu.htrans.val() != 0b11 {
            if self.is_data.val() {
                self.data_open.next = false;
            } else {
                self.fetch_open.next = false;
            }
        }
        if self.accepted.val() {
            if self.asks_data.val() {
                self.data_open.next = true;
            } else {
                self.fetch_open.next = true;
            }
        }
        // Bit 3 of `hprot` marks a cacheable address, and bits 0 and 2 of `caches` a cache that is on.
        self.may_miss.next = self.accepted.val() && !self.cpu.hwrite.val() && self.cpu.hprot.val().get_bit(3);
        self.fetch_missed.next =
            self.may_miss.val() && !self.asks_data.val() && !self.fetch_open.val() && self.cpu.caches.val().get_bit(0);
        self.load_missed.next =
            self.may_miss.val() && self.asks_data.val() && !self.data_open.val() && self.cpu.caches.val().get_bit(2);

        self.busy.next = self.cpu.hbusreq.val() || self.active.val();
        self.was_busy.next = self.busy.val();
        self.recently_busy.next = self.busy.val() || self.was_busy.val();
        if self.cpu.hbusreq.val() && !self.active.val() {
            self.serves_load.next = self.asks_data.val() && !self.cpu.hwrite.val();
            self.serves_store.next = self.cpu.hwrite.val();
        } else {
            self.serves_load.next = self.is_data.val() && !self.is_write.val();
            self.serves_store.next = self.is_write.val();
        }
        self.fetch_waits.next = self.cpu.hbusreq.val() && !self.asks_data.val();
        self.keeps_writing.next = self.cpu.hbusreq.val() && self.cpu.hwrite.val()
            || self.active.val() && self.is_write.val() && !self.completes.val();
        self.read.next = self.completes.val() && !self.is_write.val();
        self.wrote.next = self.completes.val() && self.is_write.val();
    }
}

/// What a clock was spent on.
#[derive(LogicState, Clone, Copy, Debug, PartialEq)]
enum Spent {
    Retiring,
    Icache,
    Dcache,
    Hazard,
    Muldiv,
    Flush,
}

impl Narrow for Spent {}

/// Its output is one clock behind the CPU. Its reset must be the CPU's.
#[derive(LogicBlock, Default)]
pub(crate) struct Leon2Tap {
    pub cpu: Signals<{ role::INPUT }>,
    pub seen: Seen,

    bus: BusWatch,
    /// The format and the opcode of the instruction in the write stage.
    op: Wire<2>,
    op3: Wire<6>,
    accesses: WireBit,
    stores: WireBit,
    /// The write buffer was in use when this slot came to the write stage.
    found_buffer_full: PipeBit,
    behind_store: WireBit,
    /// A reset, a trap or the debugger has emptied the pipeline, and nothing has come through since.
    drained: RegBit,
    was_trapping: RegBit,
    interrupted: WireBit,
    /// An interrupt is counted at its handler's first instruction, which has yet to come.
    handler_due: RegBit,
    /// That instruction has owned a clock, in which `flow` showed the interrupt.
    announced: RegBit,
    /// The last slot was `jmpl` or `rett`.
    jumped: RegBit,
    /// The last slot was their delay slot. If this one is empty, it is the fetch that they wasted.
    jump_wastes: RegBit,
    jump_pc: Pipe<30>,
    /// A miss is found with its instruction in decode, bit 0, and counted when that reaches bit 3.
    missed: Reg<4>,

    slot: WireOf<Spent>,
    spent: WireOf<Spent>,
    retires: WireBit,
    traps: WireBit,
    annuls: WireBit,
    jumps: WireBit,
    in_error_mode: WireBit,
    halted: RegBit,
    running: RegBit,
    owner: Reg<30>,
    happened: Pipe,
    progressed: PipeBit,
    word: Pipe<32>,
    decoder: SparcFlow,
    flow: Pipe<5>,
    /// The data cache writes through, so every store shows on the bus. These are the transfer's in its data phase.
    bus_address: Pipe,
    bus_size: Pipe,
    store_size: Pipe,
    store_address: Pipe,
    store_data: Pipe,
}

impl Leon2Tap {
    /// The ports that its output needs.
    pub fn seen(with_tasks: bool) -> Seen {
        Seen {
            unsettled: OutputBit::default(),
            ..Seen::new(leon2::GROUP.constants.len(), 0, false, Extras { tasks: with_tasks, ..Extras::default() })
        }
    }

    pub fn new(with_tasks: bool) -> Self {
        let for_tasks = |width: usize| Pipe::new(width).only_if(with_tasks);
        Self {
            cpu: Signals::of(with_tasks),
            seen: Self::seen(with_tasks),
            bus: BusWatch { cpu: Signals::of(false), ..BusWatch::default() },
            happened: Pipe::new(leon2::GROUP.constants.len()),
            drained: RegBit::of(true),
            bus_address: for_tasks(32),
            bus_size: for_tasks(2),
            store_size: for_tasks(2),
            store_address: for_tasks(32),
            store_data: for_tasks(32),
            ..Self::default()
        }
    }
}

impl Logic for Leon2Tap {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::join(&mut self.bus.cpu, &mut self.cpu);
        self.op.next = self.cpu.instruction.val() >> 30;
        self.op3.low = self.cpu.instruction.val() >> 19;
        self.accesses.next = !self.cpu.annulled.val() && self.op.val() == 3;
        self.stores.next = self.accesses.val() && self.op3.val().get_bit(2);

        // What the slot in the write stage is, and who owns it. Unless assigned, the owner stays.
        self.annuls.next = false;
        self.interrupted.next = !self.cpu.annulled.val() && self.cpu.faulted.val() && self.cpu.fault.val() >> 4 == 1;
        if self.interrupted.val() {
            // The instruction has not run, so it must not start or end a count.
            self.slot.next = Spent::Flush;
        } else if !self.cpu.annulled.val() {
            self.owner.next = self.cpu.pc.val();
            if self.cpu.trapping.val() || self.cpu.faulted.val() {
                self.slot.next = Spent::Flush;
            } else if self.cpu.pc_valid.val() {
                self.slot.next = Spent::Retiring;
            } else if self.accesses.val() {
                // A later clock of an instruction that takes several.
                self.slot.next = Spent::Dcache;
            } else if self.op3.val().get_bit(5) {
                self.slot.next = Spent::Hazard;
            } else {
                self.slot.next = Spent::Muldiv;
            }
        } else if self.drained.val() {
            self.slot.next = Spent::Flush;
        } else if self.cpu.pc_valid.val() {
            self.slot.next = Spent::Flush;
            self.annuls.next = self.cpu.advances.val();
        } else if self.jump_wastes.val() {
            self.slot.next = Spent::Flush;
            self.owner.next = self.jump_pc.val();
        } else {
            // An interlock's empty slot has the address of the instruction that waits.
            self.slot.next = Spent::Hazard;
            self.owner.next = self.cpu.pc.val();
        }

        // The data cache holds the pipeline only with its load or store in the write stage: for a
        // read, or behind an earlier store. A store's own write holds nothing. A hold that needs no
        // bus is the FPU's, a diagnostic access's, or power-down.
        self.behind_store.next = self.bus.serves_store.val()
            && !self.bus.fetch_waits.val()
            && (self.found_buffer_full.val() || !self.stores.val());
        if self.cpu.advances.val() {
            self.spent.next = self.slot.val();
        } else if !self.bus.recently_busy.val() {
            self.spent.next = Spent::Hazard;
        } else if self.accesses.val() && (self.bus.serves_load.val() || self.behind_store.val()) {
            self.spent.next = Spent::Dcache;
        } else {
            self.spent.next = Spent::Icache;
        }
        self.retires.next = self.spent.val() == Spent::Retiring;
        self.traps.next = self.cpu.advances.val()
            && (self.cpu.trapping.val() && !self.interrupted.val()
                || self.handler_due.val() && !self.cpu.annulled.val());

        self.decoder.retires.next = self.retires.val();
        self.decoder.word.next = self.cpu.instruction.val();
        self.decoder.exception.next = self.cpu.advances.val() && self.cpu.trapping.val() && !self.interrupted.val();
        self.decoder.interrupt.next = self.handler_due.val() && !self.cpu.annulled.val() && !self.announced.val();
        self.announced.next = self.handler_due.val() && !self.cpu.annulled.val();
        self.flow.next = self.decoder.flow.val();

        // `jmpl` is 0x38 and `rett` 0x39. One in the other's delay slot wastes no fetch of its own.
        self.jumps.next = self.retires.val() && self.op.val() == 2 && self.op3.val() >> 1 == 0x1c && !self.jumped.val();
        if self.jumps.val() {
            self.jump_pc.next = self.cpu.pc.val();
        }
        if self.cpu.advances.val() {
            self.jumped.next = self.jumps.val();
            self.found_buffer_full.next = self.bus.keeps_writing.val();
            self.jump_wastes.next = self.jumped.val() && self.retires.val();
            self.handler_due.next =
                self.cpu.trapping.val() && self.interrupted.val() || self.handler_due.val() && self.cpu.annulled.val();
            self.was_trapping.next = self.cpu.trapping.val();
            self.drained.next =
                self.cpu.trapping.val() || self.cpu.debugging.val() || self.drained.val() && self.cpu.annulled.val();
            self.missed.low = self.missed.val() << 1 | self.bus.fetch_missed.val();
        } else {
            self.missed.next = self.missed.val() | self.bus.fetch_missed.val();
        }

        // A trap that lasts for a second slot is error mode, in which the CPU has halted.
        self.in_error_mode.next = self.cpu.trapping.val() && self.was_trapping.val();
        self.halted.next = self.in_error_mode.val();
        self.running.next = !self.cpu.debugging.val() && !self.in_error_mode.val();
        self.happened.next = true.to_bits() << leon2::CYCLES
            | self.retires.val().to_bits() << leon2::INSTRUCTIONS
            | (self.retires.val() && self.accesses.val() && !self.stores.val()).to_bits() << leon2::LOADS
            | (self.retires.val() && self.stores.val()).to_bits() << leon2::STORES
            | self.traps.val().to_bits() << leon2::TRAPS
            | (self.cpu.advances.val() && self.missed.val().get_bit(3)).to_bits() << leon2::ICACHE_MISSES
            | self.bus.load_missed.val().to_bits() << leon2::DCACHE_MISSES
            | (self.spent.val() == Spent::Icache).to_bits() << leon2::ICACHE_STALLS
            | (self.spent.val() == Spent::Dcache).to_bits() << leon2::DCACHE_STALLS
            | (self.spent.val() == Spent::Hazard).to_bits() << leon2::HAZARD_STALLS
            | (self.spent.val() == Spent::Muldiv).to_bits() << leon2::MULDIV_STALLS
            | (self.spent.val() == Spent::Flush).to_bits() << leon2::FLUSH_CYCLES
            | self.bus.busy.val().to_bits() << leon2::BUS_BUSY
            | self.bus.read.val().to_bits() << leon2::BUS_READS
            | self.bus.wrote.val().to_bits() << leon2::BUS_WRITES
            | (self.spent.val() == Spent::Icache || self.spent.val() == Spent::Dcache).to_bits() << leon2::CACHE_STALLS
            | self.annuls.val().to_bits() << leon2::ANNULLED
            | (self.traps.val() && self.cpu.faulted.val() && self.cpu.fault.val() == 5).to_bits()
                << leon2::WINDOW_OVERFLOWS
            | (self.traps.val() && self.cpu.faulted.val() && self.cpu.fault.val() == 6).to_bits()
                << leon2::WINDOW_UNDERFLOWS;
        // Without its `nop`, a branch to itself looks to the SoC like the spin that it is.
        self.progressed.next = self.retires.val() && self.cpu.instruction.val() != 0x0100_0000;

        if self.bus.takes_address.val() {
            self.bus_address.next = self.cpu.store_address.val();
            self.bus_size.low = self.cpu.store_size.val() + 1;
        }
        self.store_size.next = 0.into();
        if self.bus.wrote.val() {
            self.store_size.next = self.bus_size.val();
        }
        // It puts a byte or a half on every lane.
        self.store_data.next = self.cpu.store_data.val();
        self.store_address.next = self.bus_address.val();

        self.seen.tick.store_size.next = self.store_size.val();
        self.seen.tick.store_address.next = self.store_address.val();
        self.seen.tick.store_data.next = self.store_data.val();
        self.seen.tick.irq_lines.next = 0.into();
        self.seen.tick.irq_taken.next = 0.into();
        self.seen.tick.irq_masked.next = false;
        self.seen.tick.valid.next = self.running.val();
        self.seen.tick.pc.next = self.owner.val() << 2;
        self.seen.tick.flow.next = self.flow.val();
        self.seen.tick.events.next = self.happened.val();
        self.seen.retired.next = self.progressed.val();
        self.word.next = self.cpu.instruction.val();
        self.seen.word.next = self.word.val();
        self.seen.trapped.next = self.happened.val().get_bit(leon2::TRAPS);
        self.seen.tick.halt.next = self.halted.val();
        // A store's write can finish while an instruction miss holds the store in the write stage.
        self.seen.unsettled.next = self.slot.val() == Spent::Retiring && !self.cpu.advances.val() && self.stores.val();
    }
}
