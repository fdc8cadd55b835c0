//! The statistics core: a sample in every clock, and a register port.

mod crossbar;
mod pairs;
mod pick;
mod pool;
mod table;
mod totals;
mod trigger;

pub(crate) use pairs::Pairs;
pub(crate) use pool::Pool;
pub(crate) use table::Table;

use crate::primitives::*;
use crossbar::Crossbar;
use statsmod_spec::Description;
use statsmod_spec::registers::{self, command, core_reg, status};
use totals::Totals;
use trigger::Trigger;

/// The register port. The master raises `start` for one clock and holds the rest until `done`,
/// which is high for one clock and comes with `read_data`.
#[derive(LogicBlock, Default)]
pub(crate) struct RegisterPort {
    pub start: InputBit,
    pub write: InputBit,
    pub address: Input<24>,
    pub write_data: Input<32>,
    pub done: OutputBit,
    pub read_data: Output<64>,
}
bundle!(RegisterPort);

/// It only listens: no output depends on a sample in a way that could hold up a CPU.
#[derive(LogicBlock, Default)]
pub(crate) struct Core {
    /// The CPU is running, so `pc` and `events` describe this clock.
    pub valid: InputBit,
    pub pc: Input<32>,
    pub context_id: Input,
    pub events: Input,
    /// Stops the count before this clock.
    pub halt: InputBit,
    /// Clearing, or counting.
    pub busy: OutputBit,
    /// Counting, or waiting for the trigger.
    pub armed: OutputBit,
    pub bus: RegisterPort,

    trigger: Trigger,
    crossbar: Crossbar,
    totals: Totals,
    table: Optional<Table>,
    pool: Optional<Pool>,

    identity: Fixed,
    /// It ends with a word of 0, at `no_text`.
    description: Vec<Fixed>,
    no_text: Fixed,
    description_bytes: Fixed,
    has_table: FixedBit,
    dropped_bits: Fixed,

    /// The address is a block's base plus an index.
    base: Wire<24>,
    index: Wire<20>,
    writing: WireBit,
    table_access: WireBit,
    started: RegBit,
    done: RegBit,
    read_data: Pipe<64>,

    /// The first clock of an access decodes its address into these, and the second acts on them.
    sets_trigger: RegBit,
    sets_lane: RegBit,
    sets_range: RegBit,
    sets_binding: RegBit,
    snapshot: RegBit,
    /// The single registers are `near`, in the first 16 words.
    near: PipeBit,
    register: Pipe<4>,
    from_elapsed: PipeBit,
    from_last_pc: PipeBit,
    text_index: Pipe,
    /// These and the engines' counts are 0 unless they are being read, so an OR makes the answer.
    short: Wire<64>,
    elapsed_part: Wire<64>,
    last_pc_part: Wire<64>,
}

impl Core {
    pub fn new(design: &Description) -> Self {
        let text = design.to_bytes();
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let words = text.len().div_ceil(8);
        Self {
            events: Input::new(design.events.len()),
            context_id: Input::new(design.context_bits),
            trigger: Trigger::new(design),
            crossbar: Crossbar::new(design),
            totals: Totals::new(design),
            table: Optional::new(design.table.map(|table| Table::new(design, table))),
            pool: Optional::new(design.pool.map(|pool| Pool::new(design, pool))),
            identity: Fixed::of(registers::IDENTITY),
            description: text.chunks(8).map(word).chain([0]).map(Fixed::of).collect(),
            no_text: Fixed::of(words),
            text_index: Pipe::new(index_bits(words + 1)),
            description_bytes: Fixed::of(text.len()),
            has_table: FixedBit::of(design.table.is_some()),
            dropped_bits: Fixed::of(design.pc_align.ilog2()),
            ..Self::default()
        }
    }
}

/// The width of a PC without its low bits, which are always 0.
fn pc_bits(design: &Description) -> usize {
    32 - design.pc_align.ilog2() as usize
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        self.base.next = self.bus.address.val() >> 20 << 20;
        self.index.next = self.bus.address.val();
        self.writing.next = self.bus.start.val() && self.bus.write.val();
        self.table_access.next =
            self.has_table.val() && self.base.val() == core_reg::TABLE_COUNT && !self.bus.write.val();
        self.armed.next = (self.trigger.status.val() & status::ARMED).any();
        self.busy.next = self.trigger.busy.val();

        self.trigger.valid.next = self.valid.val();
        self.trigger.pc.next = self.pc.val() >> self.dropped_bits.val();
        self.trigger.context_id.next = self.context_id.val();
        self.trigger.events.next = self.events.val();
        self.trigger.halt.next = self.halt.val();
        self.trigger.table_clearing.next = self.table.clearing.val();
        self.trigger.write.next = self.sets_trigger.val();
        self.trigger.index.next = self.register.val();
        self.trigger.data.next = self.bus.write_data.val();

        self.crossbar.counted.next = self.trigger.counted.val();
        self.crossbar.events.next = self.trigger.late_events.val();
        self.crossbar.write.next = self.sets_lane.val();
        self.crossbar.index.next = self.index.val();
        self.crossbar.data.next = self.bus.write_data.val();

        self.totals.clear.next = self.trigger.clear.val();
        self.totals.lanes.next = self.crossbar.lanes.val();
        self.totals.read.next = self.bus.start.val();
        self.totals.addressed.next = self.base.val() == core_reg::TOTAL;
        self.totals.index.next = self.index.val();

        self.table.clear.next = self.trigger.clear.val();
        self.table.pc.next = self.trigger.late_pc.val();
        self.table.counted.next = self.crossbar.late_counted.val();
        self.table.lanes.next = self.crossbar.lanes.val();
        self.table.write.next = self.writing.val() && self.base.val() == core_reg::TABLE_START;
        self.table.read.next = self.bus.start.val() && self.table_access.val();
        self.table.index.next = self.index.val();
        self.table.start.next = self.bus.write_data.val() >> self.dropped_bits.val();

        self.pool.clear.next = self.trigger.clear.val();
        self.pool.counted.next = self.trigger.counted.val();
        self.pool.pc.next = self.trigger.late_pc.val();
        self.pool.events.next = self.trigger.late_events.val();
        self.pool.write_range.next = self.sets_range.val();
        self.pool.write_binding.next = self.sets_binding.val();
        self.pool.snapshot.next = self.snapshot.val();
        self.pool.addressed.next = self.base.val() == core_reg::POOL_COUNT;
        self.pool.read.next = self.bus.start.val();
        self.pool.index.next = self.index.val();
        self.pool.data.next = self.bus.write_data.val();

        self.bus.done.next = self.done.val();
        self.bus.read_data.next = self.read_data.val();
        self.started.next = self.bus.start.val() && !self.table_access.val();
        self.done.next = self.started.val() || self.table.read_done.val();

        self.sets_trigger.next = self.writing.val() && self.bus.address.val() >> 4 == 0;
        self.sets_lane.next = self.writing.val() && self.bus.address.val() >> 8 << 8 == core_reg::LANE_EVENT;
        self.sets_range.next = self.writing.val() && self.bus.address.val() >> 8 << 8 == core_reg::POOL_RANGE;
        self.sets_binding.next = self.writing.val() && self.bus.address.val() >> 8 << 8 == core_reg::POOL_BINDING;
        self.snapshot.next = self.writing.val()
            && self.bus.address.val() == core_reg::COMMAND
            && self.bus.write_data.val().get_bits::<3>(0) == command::SNAPSHOT;
        if self.bus.start.val() {
            self.near.next = self.bus.address.val() >> 4 == 0;
            self.register.next = self.bus.address.val();
            self.from_elapsed.next = self.bus.address.val() == core_reg::ELAPSED;
            self.from_last_pc.next = self.bus.address.val() == core_reg::LAST_PC;
            if self.base.val() == core_reg::DESCRIPTION {
                self.text_index.next = self.index.val();
            } else {
                self.text_index.next = self.no_text.val();
            }
        }
        if !self.near.val() {
            self.short.next = 0.into();
        } else if self.register.val() == core_reg::IDENTITY {
            self.short.next = self.identity.val();
        } else if self.register.val() == core_reg::DESCRIPTION_BYTES {
            self.short.next = self.description_bytes.val();
        } else if self.register.val() == core_reg::STATUS {
            self.short.next = self.trigger.status.val();
        } else if self.register.val() == core_reg::OVERFLOW {
            self.short.next = self.totals.overflow.val();
        } else {
            self.short.next = 0.into();
        }
        self.elapsed_part.next = 0.into();
        self.last_pc_part.next = 0.into();
        if self.from_elapsed.val() {
            self.elapsed_part.next = self.trigger.elapsed.val();
        }
        if self.from_last_pc.val() {
            self.last_pc_part.next = self.trigger.last_pc.val() << self.dropped_bits.val();
        }
        if self.started.val() || self.table.read_done.val() {
            self.read_data.next = self.description[self.text_index.val().index()].val()
                | self.totals.count.val()
                | self.short.val()
                | self.table.count.val()
                | self.pool.count.val()
                | self.elapsed_part.val()
                | self.last_pc_part.val();
        }
    }
}
