//! One retire port of any CPU: a channel of RVFI, or the signals that the design file names.
//!
//! If the CPU says where each instruction goes, a clock in which nothing retires belongs to the next one. Otherwise it belongs
//! to `pc` if `pc_valid` says that it may, and else to the last owner, so a wrong path owns nothing.

use super::Seen;
use super::access::RvfiAccess;
use super::class::RiscvClass;
use super::flow::RiscvFlow;
use super::store::MaskedStore;
use super::terms::{Probe, Terms};
use crate::primitives::*;
use crate::tick::Extras;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, Wiring};
use statsmod_spec::events::{CONTENTION, CYCLE_STACK, DUAL, SLEEP};
use statsmod_spec::registers::mode;

/// What a hart's instructions so far leave to the next, in the same clock or a later one.
#[derive(Nets, Default)]
pub(super) struct History {
    /// It is not the program's.
    pub is_booting: Flag,
    /// One has retired in this clock.
    pub has_retired: Flag,
    pub had_trapped: Flag,
    /// The CPU shows a compressed instruction in its long form, as SERV does. Only where it goes then tells its length.
    pub expands: Flag,
    /// Whose a clock is that names no owner.
    pub next_owner: Field,
}

impl History {
    pub fn of<const ROLE: char>(design: &Design) -> Bundle<ROLE, Self> {
        Bundle::new(Self { next_owner: Field::new(design.description().address_bits()), ..Self::default() })
    }
}

/// Its tick is one clock behind the CPU. Port 0 has one in every clock, and any other as an instruction retires there.
#[derive(LogicBlock, Default)]
pub(super) struct Channel {
    pub held: InputBit,
    pub probe: Vec<Input>,
    pub earlier: Bundle<INPUT, History>,
    pub later: Bundle<OUTPUT, History>,
    pub stub_end: Input<32>,
    /// This clock has an owner, so from the next on the ticks are valid.
    pub begins: OutputBit,
    pub running: InputBit,
    pub bus_busy: InputBit,
    pub bus_read: InputBit,
    pub bus_wrote: InputBit,
    /// The hart waits for the shared bus, and does so behind another.
    pub asks: OutputBit,
    pub is_behind: InputBit,
    pub seen: Seen,

    terms: Terms,
    class: Optional<RiscvClass>,
    decoder: Optional<RiscvFlow>,
    is_first: FixedBit,
    has_rvfi: FixedBit,
    shows_next_pc: FixedBit,
    pc_shift: Fixed,
    /// Outside the reference SoC the first address is unknown, so nothing counts before it is seen.
    knows_entry: FixedBit,
    /// Each group's first bit among the events, or 64 if this port lacks it.
    rvfi_bit: Fixed,
    trap_bit: Fixed,
    bus_bit: Fixed,
    dual_bit: Fixed,
    contention_bit: Fixed,
    own_bit: Fixed,
    /// The design's own events of which only the first may happen, and only in a clock in which nothing retires.
    stalls: Fixed,
    /// Its event for sleep, if it also says whether the hart may wake.
    sleep: Fixed,

    pc: Wire,
    target: Wire,
    /// The CPU retires an instruction, be it the program's or not.
    steps: WireBit,
    retires: WireBit,
    traps: WireBit,
    word: Wire<32>,
    /// `trap` has shown an interrupt, which belongs to the next owner.
    handler_due: PipeBit,
    enters_handler: WireBit,
    faults: WireBit,
    /// A store that writes retires.
    stores: WireBit,
    redirects: WireBit,
    two_on: Wire,
    onward: Wire,
    compressed: FixedBit,
    goes_two_on: WireBit,
    names_owner: WireBit,
    fired: Wire,
    stalled: Wire,
    happening: Wire,
    /// RVFI may show a store after its write. That can be told only if each store is one word on the bus, and they are all this port's.
    may_report_late: FixedBit,
    /// Retired stores that have not reached the bus.
    stores_behind: Pipe<4>,
    write_ahead: PipeBit,

    named: PipeBit,
    owner: Pipe,
    happened: Pipe,
    flow: Pipe<5>,
    context1: Pipe,
    /// Machine mode, for a CPU that shows no privilege.
    fixed_privilege: Fixed,
    privilege1: Pipe,
    retired: PipeBit,
    word1: Pipe<32>,
    trapped: PipeBit,
    halted: PipeBit,
    may_wake1: PipeBit,
    store: Optional<MaskedStore>,
    /// The design's own keys give the stores, in place of RVFI.
    has_store_keys: FixedBit,
    sees_masks: FixedBit,
    lines: Wire,
    lines1: Pipe,
    masked1: PipeBit,
    access: Optional<RvfiAccess>,
}

impl Channel {
    pub fn seen(design: &Design) -> Seen {
        let description = design.description();
        Seen {
            privilege: Output::new(2).only_if(design.contexts.is_some()),
            unsettled: OutputBit::default(),
            may_wake: OutputBit::default(),
            is_parked: OutputBit::default(),
            is_booting: OutputBit::default(),
            ..Seen::new(description.events.len(), description.context_bits, false, Extras::of(&description))
        }
    }

    pub fn new(design: &Design, cpu: &Cpu, wiring: &Wiring, hart: usize, port: usize) -> Self {
        let (given, description, address) = (cpu.events(), design.description(), cpu.processor().isa.address_bits());
        let sees_flow = description.flow || design.contexts.is_some() && cpu.shows_words();
        let decoder = || match description.pc_align < 4 {
            true if !cpu.shows_next_pc() => RiscvFlow::by_words_alone().on_rv64(description.wide),
            compressed => RiscvFlow::new(compressed).on_rv64(description.wide),
        };
        let bit = |name: &str| given.iter().position(|event| event == name).unwrap_or(64);
        let of_clock = |name: &str| Fixed::of(if port == 0 { bit(name) } else { 64 });
        let own = |names: &[&str]| {
            names.iter().filter_map(|name| design.events.get_index_of(*name)).map(|at| 1 << at).sum::<u64>()
        };
        Self {
            probe: Probe::all(design, wiring).iter().map(|probe| Input::new(probe.width)).collect(),
            earlier: History::of(design),
            later: History::of(design),
            seen: Self::seen(design),
            terms: Terms::new(design, wiring, hart, port),
            class: Optional::new(cpu.shows_words().then(|| RiscvClass::new(description.wide))),
            decoder: Optional::new(sees_flow.then(decoder)),
            is_first: FixedBit::of(port == 0),
            has_rvfi: FixedBit::of(cpu.rvfi.is_some()),
            may_report_late: FixedBit::of(cpu.rvfi.is_some() && !description.wide && description.ticks() == 1),
            shows_next_pc: FixedBit::of(cpu.shows_next_pc()),
            compressed: FixedBit::of(cpu.rvfi.is_some() && description.pc_align < 4),
            pc_shift: Fixed::of(cpu.pc_shift.unwrap_or(0)),
            knows_entry: FixedBit::of(cpu.has_soc()),
            handler_due: PipeBit::default().only_if(cpu.interrupt.is_some()),
            rvfi_bit: Fixed::of(bit("loads")),
            trap_bit: Fixed::of(bit("traps")),
            dual_bit: Fixed::of(bit(DUAL)),
            bus_bit: of_clock("bus_busy"),
            contention_bit: of_clock(CONTENTION),
            own_bit: Fixed::of(given.len()),
            stalls: Fixed::of(if cpu.exclusive_stalls { own(&CYCLE_STACK) | own(&[SLEEP]) } else { 0 }),
            sleep: Fixed::of(if cpu.may_wake.is_some() { own(&[SLEEP]) << given.len() } else { 0 }),
            pc: Wire::new(address),
            target: Wire::new(address),
            two_on: Wire::new(address),
            onward: Wire::new(address),
            owner: Pipe::new(address),
            fired: Wire::new(design.events.len()),
            stalled: Wire::new(design.events.len()),
            happening: Wire::new(description.events.len()),
            happened: Pipe::new(description.events.len()),
            context1: Pipe::new(description.context_bits),
            fixed_privilege: Fixed::of(if cpu.privilege.is_some() { 0 } else { mode::MACHINE }),
            privilege1: Pipe::new(2).only_if(design.contexts.is_some()),
            store: Optional::new(design.tasks.map(|_| MaskedStore::default())),
            access: Optional::new(design.data.map(|_| RvfiAccess::new(cpu))),
            has_store_keys: FixedBit::of(cpu.store.is_some()),
            sees_masks: FixedBit::of(description.masks),
            lines: Wire::new(design.interrupts.len()),
            lines1: Pipe::new(design.interrupts.len()),
            masked1: PipeBit::default().only_if(description.masks),
            ..Self::default()
        }
    }
}

impl Logic for Channel {
    #[hdl_gen]
    fn update(&mut self) {
        self.terms.held.next = self.held.val();
        for i in 0..self.probe.len() {
            self.terms.probe[i].next = self.probe[i].val();
        }
        self.pc.low = self.terms.rvfi_pc_rdata.val() | self.terms.pc.val() << self.pc_shift.val();
        self.target.low = self.terms.rvfi_pc_wdata.val() | self.terms.next_pc.val() << self.pc_shift.val();
        self.word.next = self.terms.rvfi_insn.val() | self.terms.instruction.val();
        self.steps.next = self.terms.retire.val() || self.terms.rvfi_valid.val() && !self.terms.rvfi_trap.val();
        self.retires.next = self.steps.val() && !self.earlier.is_booting.val();
        self.names_owner.next = !self.earlier.is_booting.val()
            && (self.terms.rvfi_valid.val() || self.terms.retire.val() || self.terms.pc_valid.val());
        self.begins.next =
            self.names_owner.val() || self.knows_entry.val() && self.is_first.val() && !self.earlier.is_booting.val();

        // RVFI marks the first instruction of every handler, also after an exception that it has reported.
        self.enters_handler.next = self.handler_due.val() && self.names_owner.val()
            || self.terms.rvfi_valid.val() && self.terms.rvfi_intr.val() && !self.earlier.had_trapped.val();
        self.faults.next = self.terms.trap.val() && !self.terms.interrupt.val()
            || self.terms.rvfi_valid.val() && self.terms.rvfi_trap.val();
        self.traps.next = self.enters_handler.val() || self.faults.val();
        self.handler_due.next =
            self.terms.trap.val() && self.terms.interrupt.val() || self.handler_due.val() && !self.names_owner.val();
        self.stores.next = self.retires.val() && self.terms.rvfi_mem_wmask.val().any();

        self.two_on.low = self.pc.val() + 2;
        self.goes_two_on.next = self.compressed.val() && self.target.val() == self.two_on.val();
        // A BEQZ, BNEZ, J or JAL by 4 is of use only in its compressed form, where it skips one instruction.
        if self.word.val() & 3 != 3
            || self.terms.compressed.val()
            || self.goes_two_on.val()
            || self.compressed.val()
                && self.earlier.expands.val()
                && (self.word.val() & 0xfffc_6fff_u32 == 0x4_0263 || self.word.val() & 0xffff_ff7f_u32 == 0x40_006f)
        {
            self.onward.next = self.two_on.val();
        } else {
            self.onward.low = self.pc.val() + 4;
        }
        self.redirects.next = self.shows_next_pc.val() && self.target.val() != self.onward.val();
        self.class.word.next = self.word.val();
        self.class.redirects.next = self.redirects.val();
        self.class.read_mask.next = self.terms.rvfi_mem_rmask.val().any();
        self.class.write_mask.next = self.terms.rvfi_mem_wmask.val().any();

        Bundles::link(&mut self.later, &mut self.earlier);
        self.later.is_booting.next =
            self.earlier.is_booting.val() && !(self.steps.val() && self.pc.val() == self.stub_end.val());
        self.later.has_retired.next = self.earlier.has_retired.val() || self.retires.val();
        self.later.expands.next =
            self.earlier.expands.val() || self.retires.val() && self.goes_two_on.val() && self.word.val() & 3 == 3;
        self.owner.next = self.earlier.next_owner.val();
        if self.names_owner.val() {
            self.owner.next = self.pc.val();
            self.later.had_trapped.next = self.terms.rvfi_trap.val();
            // A CPU need not know where a trap or an MRET or SRET goes, and Ibex does not. Rocket does not for SFENCE.VMA.
            if !self.shows_next_pc.val()
                || !self.steps.val()
                || self.word.val() | 0x2000_0000 == 0x3020_0073
                || !self.has_rvfi.val() && self.word.val() & 0xfe00_7fff_u32 == 0x1200_0073
            {
                self.later.next_owner.next = self.pc.val();
            } else {
                self.later.next_owner.next = self.target.val();
            }
        }
        self.named.next = self.names_owner.val();

        self.fired.next = 0.into();
        for i in 0..self.terms.fired.len() {
            self.fired.next = self.fired.val() | self.terms.fired[i].val().to_bits() << i;
        }
        self.stalled.next = 0.into();
        if !self.retires.val() {
            self.stalled.low = self.fired.val() & self.stalls.val() & (!(self.fired.val() & self.stalls.val()) + 1);
        }
        self.asks.next = self.terms.bus_request.val();
        self.happening.next = self.retires.val().to_bits() << 1
            | self.is_first.val()
            | ((self.retires.val() && self.class.jumps.val() && self.shows_next_pc.val()).to_bits() << 2
                | (self.retires.val() && self.class.stores.val()).to_bits() << 1
                | (self.retires.val() && self.class.loads.val()))
                << self.rvfi_bit.val()
            | self.traps.val().to_bits() << self.trap_bit.val()
            | (self.bus_wrote.val().to_bits() << 2 | self.bus_read.val().to_bits() << 1 | self.bus_busy.val())
                << self.bus_bit.val()
            | (self.retires.val() && self.earlier.has_retired.val()).to_bits() << self.dual_bit.val()
            | self.is_behind.val().to_bits() << self.contention_bit.val()
            | (self.fired.val() & !self.stalls.val() | self.stalled.val()) << self.own_bit.val();
        self.happened.next = self.happening.val();
        self.decoder.retires.next = self.retires.val();
        self.decoder.word.next = self.word.val();
        self.decoder.is_short.next = self.terms.compressed.val();
        self.decoder.redirects.next = self.redirects.val();
        self.decoder.exception.next = self.faults.val();
        self.decoder.interrupt.next = self.enters_handler.val() && !self.faults.val();
        self.flow.next = self.decoder.flow.val();
        self.context1.low = self.terms.context_id.val();
        self.privilege1.next = self.terms.privilege.val() | self.fixed_privilege.val();
        self.retired.next = self.retires.val();
        self.word1.next = self.word.val();
        self.trapped.next = self.traps.val();
        self.halted.next = self.terms.rvfi_valid.val() && self.terms.rvfi_halt.val();
        self.may_wake1.next = self.terms.may_wake.val();

        if self.has_store_keys.val() {
            self.store.stores.next = self.terms.store.val();
            self.store.mask.next = self.terms.store_mask.val();
            self.store.address.next = self.terms.store_address.val();
        } else {
            self.store.stores.next = self.retires.val();
            self.store.mask.next = self.terms.rvfi_mem_wmask.val();
            self.store.address.next = self.terms.rvfi_mem_addr.val();
        }
        self.store.data.next = self.terms.store_data.val() | self.terms.rvfi_mem_wdata.val();
        self.lines.next = 0.into();
        for i in 0..self.terms.line.len() {
            self.lines.next = self.lines.val() | self.terms.line[i].val().to_bits() << i;
        }
        self.lines1.next = self.lines.val();
        self.masked1.next = self.sees_masks.val() && !self.terms.interrupts_on.val();

        self.access.retires.next = self.retires.val();
        self.access.accesses.next = self.class.loads.val() || self.class.stores.val();
        self.access.word.next = self.word.val();
        self.access.base.next = self.terms.rvfi_rs1_rdata.val();
        self.access.address.next = self.terms.rvfi_mem_addr.val();
        self.access.mask.next = self.terms.rvfi_mem_rmask.val() | self.terms.rvfi_mem_wmask.val();
        self.access.writes_stack.next = self.terms.rvfi_rd_addr.val() == 2 || self.terms.moves_stack.val();
        self.access.result.next = self.terms.rvfi_rd_wdata.val() | self.terms.stack_pointer.val();
        self.access.given.next = self.terms.data_address.val();

        // Some CPUs report a store only after it has been written.
        if self.terms.rvfi_valid.val() {
            self.write_ahead.next = false;
        }
        if self.stores.val() && !self.bus_wrote.val() && !self.write_ahead.val() {
            self.stores_behind.next = self.stores_behind.val() + 1;
        } else if self.bus_wrote.val() && !self.stores.val() && self.stores_behind.val().any() {
            self.stores_behind.next = self.stores_behind.val() - 1;
        } else if self.bus_wrote.val() && (!self.stores.val() || self.write_ahead.val()) {
            self.write_ahead.next = self.may_report_late.val();
        }
        if self.held.val() {
            self.handler_due.next = false;
            self.stores_behind.next = 0.into();
            self.write_ahead.next = false;
        }

        self.seen.tick.valid.next = self.running.val() && (self.is_first.val() || self.named.val());
        self.seen.tick.pc.low = self.owner.val();
        self.seen.tick.pc_high.next = self.owner.val() >> 32;
        self.seen.tick.context_id.next = self.context1.val();
        self.seen.privilege.next = self.privilege1.val();
        self.seen.tick.flow.next = self.flow.val();
        self.seen.tick.events.next = self.happened.val();
        self.seen.tick.store_size.next = self.store.size.val();
        self.seen.tick.store_address.next = self.store.first_byte.val();
        self.seen.tick.store_data.next = self.store.value.val();
        self.seen.tick.irq_lines.next = self.lines1.val();
        self.seen.tick.irq_taken.next = 0.into();
        self.seen.tick.irq_masked.next = self.masked1.val();
        self.seen.tick.data_address.low = self.access.data_address.val();
        self.seen.tick.data_high.next = self.access.data_address.val() >> 32;
        self.seen.tick.moves_stack.next = self.access.moves_stack.val();
        self.seen.retired.next = self.retired.val();
        self.seen.word.next = self.word1.val();
        self.seen.trapped.next = self.trapped.val();
        self.seen.tick.halt.next = self.running.val() && self.halted.val();
        self.seen.may_wake.next = self.may_wake1.val();
        self.seen.is_parked.next = (self.happened.val() & self.sleep.val()).any() && !self.may_wake1.val();
        self.seen.is_booting.next = self.earlier.is_booting.val();
        self.seen.unsettled.next = self.write_ahead.val()
            || self.may_report_late.val() && self.bus_wrote.val() && !self.stores_behind.val().any();
    }
}
