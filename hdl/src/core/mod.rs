//! The statistics core: a sample in every clock, and a register port.

mod crossbar;
mod pool;
mod table;
mod totals;
mod trigger;

pub(crate) use table::Table;

use crate::primitives::*;
use crossbar::Crossbar;
use pool::Pool;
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
    description: Vec<Fixed>,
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
}

impl Core {
    pub fn new(design: &Description) -> Self {
        let text = design.to_bytes();
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        Self {
            events: Input::new(design.events.len()),
            context_id: Input::new(design.context_bits),
            trigger: Trigger::new(design),
            crossbar: Crossbar::new(design),
            totals: Totals::new(design),
            table: Optional::new(design.table.map(|table| Table::new(design, table))),
            pool: Optional::new(design.pool.map(|pool| Pool::new(design, pool))),
            identity: Fixed::of(registers::IDENTITY),
            description: text.chunks(8).map(|bytes| Fixed::of(word(bytes))).collect(),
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
        self.trigger.write.next = self.writing.val() && self.base.val() == 0;
        self.trigger.index.next = self.index.val();
        self.trigger.data.next = self.bus.write_data.val();

        self.crossbar.counted.next = self.trigger.counted.val();
        self.crossbar.events.next = self.trigger.late_events.val();
        self.crossbar.write.next = self.writing.val() && self.base.val() == core_reg::LANE_EVENT;
        self.crossbar.index.next = self.index.val();
        self.crossbar.data.next = self.bus.write_data.val();

        self.totals.clear.next = self.trigger.clear.val();
        self.totals.lanes.next = self.crossbar.lanes.val();
        self.totals.read.next = self.bus.start.val();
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
        self.pool.write_range.next = self.writing.val() && self.base.val() == core_reg::POOL_RANGE;
        self.pool.write_binding.next = self.writing.val() && self.base.val() == core_reg::POOL_BINDING;
        self.pool.snapshot.next = self.writing.val()
            && self.bus.address.val() == core_reg::COMMAND
            && self.bus.write_data.val().get_bits::<3>(0) == command::SNAPSHOT;
        self.pool.read.next = self.bus.start.val();
        self.pool.index.next = self.index.val();
        self.pool.data.next = self.bus.write_data.val();

        self.bus.done.next = self.done.val();
        self.bus.read_data.next = self.read_data.val();
        self.started.next = self.bus.start.val() && !self.table_access.val();
        self.done.next = self.started.val() || self.table.read_done.val();
        if self.table.read_done.val() {
            self.read_data.next = self.table.count.val();
        } else if self.started.val() {
            if self.base.val() == core_reg::TOTAL {
                self.read_data.next = self.totals.count.val();
            } else if self.base.val() == core_reg::POOL_COUNT {
                self.read_data.next = self.pool.count.val();
            } else if self.base.val() == core_reg::DESCRIPTION {
                self.read_data.next = self.description[self.index.val().index()].val();
            } else if self.bus.address.val() == core_reg::IDENTITY {
                self.read_data.next = self.identity.val();
            } else if self.bus.address.val() == core_reg::DESCRIPTION_BYTES {
                self.read_data.next = self.description_bytes.val();
            } else if self.bus.address.val() == core_reg::STATUS {
                self.read_data.next = self.trigger.status.val();
            } else if self.bus.address.val() == core_reg::OVERFLOW {
                self.read_data.next = self.totals.overflow.val();
            } else if self.bus.address.val() == core_reg::ELAPSED {
                self.read_data.next = self.trigger.elapsed.val();
            } else if self.bus.address.val() == core_reg::LAST_PC {
                self.read_data.next = self.trigger.last_pc.val() << self.dropped_bits.val();
            } else {
                self.read_data.next = 0.into();
            }
        }
    }
}
