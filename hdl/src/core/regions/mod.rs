//! Regions of interest: narrows the trigger's count to a stretch of the program that comes again and again.

mod histogram;
mod nest;
mod stopwatch;

use super::pc_bits;
use super::stage::{Footstep, Stage, Switch};
use crate::core::port::{Access, Window};
use crate::primitives::*;
use crate::tick::Sharing;
use histogram::Histogram;
use nest::Nest;
use statsmod_spec::Description;
use statsmod_spec::registers::{REGION_ENTRIES, core_reg, marker, region_mode, region_reg, region_status};
use stopwatch::Stopwatch;

/// Clocks from a tick's way in to its way out.
pub(super) const LATENCY: usize = 2;

/// Opens and closes the region of interest, and times its runs. Only ticks that are `live` move it on.
#[derive(LogicBlock, Default)]
pub(super) struct Regions {
    pub access: Bundle<INPUT, Access>,
    pub early: Bundle<INPUT, Stage>,
    /// These four are for the return stack, and come as the trigger takes a tick in. `page` is the rest of the PC.
    pub watching: InputBit,
    pub footstep: Packed<INPUT, Footstep>,
    pub switch: Packed<INPUT, Switch>,
    pub page: Input,
    pub clear: InputBit,
    /// The tick's mode is left out of the count.
    pub unwanted: InputBit,

    registers: Window,
    pub late: Bundle<OUTPUT, Stage>,
    /// The last region that was asked for has ended.
    pub finished: OutputBit,
    /// A register, in the clock after its read, and otherwise 0.
    pub value: Output<48>,
    /// A simulator may stop the first while the second is low.
    pub nest_clk: InputBit,
    pub is_inside: OutputBit,

    nest: Optional<Nest>,
    stopwatch: Stopwatch,
    histogram: Optional<Histogram>,
    dropped_bits: Fixed,
    proof_of_running: Fixed,

    mode: Reg<2>,
    from_pc: Pipe,
    also_from: Vec<Pipe>,
    also_used: Vec<RegBit>,
    opens_if_counted: RegBit,
    until_pc: Pipe,
    skips: Pipe<32>,
    skipping: RegBit,
    /// It stays at 0 if there is no limit.
    times: Reg<32>,

    live1: PipeBit,
    pc1: Pipe,
    events1: Pipe,
    unwanted1: PipeBit,
    mark1: Pipe<3>,
    sharing1: Packed<PIPE, Sharing>,
    at_from: PipeBit,
    at_until: PipeBit,
    at_entry: WireBit,

    open: RegBit,
    ran: RegBit,
    moved: RegBit,
    entering: RegBit,
    leaving: RegBit,
    steered: RegBit,
    done: RegBit,
    resets: WireBit,
    closes: WireBit,
    opens: WireBit,
    is_open: WireBit,
    skipped: WireBit,
    ends_last: WireBit,

    live2: PipeBit,
    counted2: RegBit,
    closed2: RegBit,
    pc2: Pipe,
    events2: Pipe,
    mark2: Reg<3>,
    sharing2: Packed<PIPE, Sharing>,
    any_counted: RegBit,
    flags: Reg<4>,
    is_shared: RegBit,
    reset_count: Reg<32>,
    answer: Reg<48>,
}

impl Regions {
    pub fn new(design: &Description, gated: bool) -> Self {
        let (pc, events) = (pc_bits(design), design.events.len());
        let further_entries = if design.flow { REGION_ENTRIES - 1 } else { 0 };
        Self {
            registers: Window::new(core_reg::REGION, 20, 5),
            early: Stage::of(design),
            late: Stage::of(design),
            sharing1: Sharing::of(design),
            sharing2: Sharing::of(design),
            stopwatch: Stopwatch::new(design),
            nest_clk: InputBit::default().only_if(gated),
            page: Input::new(pc - 16),
            switch: Switch::of(design),
            histogram: Optional::new(design.tasks.map(|_| Histogram::new())),
            is_shared: RegBit::default().only_if(design.tasks.is_some()),
            nest: Optional::new(design.flow.then(|| Nest::new(design))),
            also_from: many(further_entries, |_| Pipe::new(pc)),
            also_used: many(further_entries, |_| RegBit::default()),
            dropped_bits: Fixed::of(32 - pc),
            proof_of_running: Fixed::of(super::proof_of_running(design)),
            from_pc: Pipe::new(pc),
            until_pc: Pipe::new(pc),
            pc1: Pipe::new(pc),
            pc2: Pipe::new(pc),
            events1: Pipe::new(events),
            events2: Pipe::new(events),
            ..Self::default()
        }
    }
}

impl Logic for Regions {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        self.late.live.next = self.live2.val();
        self.late.counted.next = self.counted2.val();
        self.late.pc.next = self.pc2.val();
        self.late.events.next = self.events2.val();
        self.late.mark.next = self.mark2.val();
        self.late.sharing.next = self.sharing2.val();
        self.finished.next = self.done.val();
        self.value.next = self.answer.val() | self.histogram.value.val();

        // What this clock does to the region.
        self.resets.next = self.mark1.val() == marker::RESET || self.mark1.val() == marker::DUMP_RESET;
        if self.mode.val() == region_mode::BETWEEN {
            self.closes.next = self.open.val() && self.at_until.val() && (self.moved.val() || !self.at_from.val());
            self.opens.next = self.at_from.val();
        } else if self.mode.val() == region_mode::INSIDE {
            self.closes.next = self.nest.left.val();
            self.opens.next =
                self.at_from.val() && self.nest.follows.val() && !(self.opens_if_counted.val() && self.unwanted1.val());
        } else {
            self.closes.next = self.open.val() && self.leaving.val();
            self.opens.next = self.entering.val();
        }
        self.is_open.next = self.opens.val() || self.open.val() && !self.closes.val();
        self.skipped.next = self.skipping.val()
            && !(self.closes.val() && self.skips.val() == 1 && self.mode.val() != region_mode::MARKERS);
        self.ends_last.next = self.closes.val() && !self.skipping.val() && self.times.val() == 1;

        self.is_inside.next = self.mode.val() == region_mode::INSIDE;
        self.nest.live.next = self.watching.val() && self.is_inside.val();
        self.nest.footstep.next = self.footstep.val();
        self.nest.switch.next = self.switch.val();
        self.nest.page.next = self.page.val();
        self.nest.open.next = self.open.val() && (self.live1.val() || !self.nest.follows.val()) && !self.done.val();
        self.nest.clear.next = self.clear.val();
        self.stopwatch.clear.next = self.clear.val();
        self.stopwatch.awake.next = self.mode.val().any();
        self.stopwatch.counted.next = self.counted2.val() && !self.sharing2.follows.val();
        self.stopwatch.shares.next = self.counted2.val() && self.sharing2.follows.val();
        self.stopwatch.closed.next = self.closed2.val();

        Bundles::link(&mut self.histogram.access, &mut self.access);
        self.histogram.clear.next = self.clear.val();
        self.histogram.counted.next = self.counted2.val() && self.mode.val().any();
        self.histogram.closed.next = self.closed2.val();
        self.histogram.length.next = self.stopwatch.running.val();
        self.histogram.is_longest.next = self.stopwatch.is_longest.val();

        // The stages stand last first, which spares a simulator a copy of each register.
        self.answer.next = 0.into();
        if self.registers.read.val() {
            if self.registers.index.val() == region_reg::STATUS {
                self.answer.next = self.is_shared.val().to_bits() << 4
                    | self.flags.val()
                    | self.nest.lost.val().to_bits() << 1
                    | self.done.val();
            } else if self.registers.index.val() == region_reg::COUNT {
                self.answer.next = self.stopwatch.laps.val();
            } else if self.registers.index.val() == region_reg::CLOCKS {
                self.answer.next = self.stopwatch.clocks.val();
            } else if self.registers.index.val() == region_reg::SHORTEST {
                self.answer.next = self.stopwatch.shortest.val();
            } else if self.registers.index.val() == region_reg::LONGEST {
                self.answer.next = self.stopwatch.longest.val();
            } else if self.registers.index.val() == region_reg::UNFINISHED {
                self.answer.next = self.stopwatch.running.val();
            } else if self.registers.index.val() == region_reg::RESETS {
                self.answer.next = self.reset_count.val();
            } else if self.registers.index.val() == region_reg::LONGEST_RUN {
                self.answer.next = self.histogram.longest_run.val();
            }
        }
        self.live2.next = self.live1.val() && !self.done.val() && !self.ends_last.val();
        self.pc2.next = self.pc1.val();
        self.events2.next = self.events1.val();
        self.sharing2.next = self.sharing1.val();
        self.counted2.next = self.live1.val();
        self.closed2.next = false;
        self.mark2.next = 0.into();
        if self.live1.val() && self.mark1.val().any() {
            self.flags.next = self.flags.val() | region_status::MARKED;
        }
        if self.live1.val() && self.mode.val().any() {
            self.counted2.next = self.is_open.val()
                && !self.nest.away.val()
                && !self.unwanted1.val()
                && !self.skipped.val()
                && !self.ends_last.val()
                && !self.done.val();
            self.closed2.next = self.closes.val() && !self.skipping.val() && !self.done.val();
            self.any_counted.next = self.any_counted.val() || self.is_open.val();
            self.open.next = self.is_open.val();
            self.is_shared.next = self.is_shared.val() || self.opens.val() && self.nest.away.val();
            self.done.next = self.done.val() || self.ends_last.val();
            if self.closes.val() && !self.skipping.val() && self.times.val().any() {
                self.times.next = self.times.val() - 1;
            }
            if self.skipping.val()
                && (self.mode.val() == region_mode::MARKERS && self.resets.val()
                    || self.mode.val() != region_mode::MARKERS && self.closes.val())
            {
                self.skips.next = self.skips.val() - 1;
                self.skipping.next = self.skips.val() != 1;
            }

            // FROM must run and be left before the same address can close the region.
            self.ran.next = self.ran.val() && !self.closes.val()
                || self.at_from.val()
                    && ((self.events1.val() & self.proof_of_running.val()).any() || !self.proof_of_running.val().any());
            self.moved.next = !self.closes.val() && (self.moved.val() || self.ran.val() && !self.at_from.val());

            if self.mode.val() == region_mode::MARKERS {
                self.mark2.next = self.mark1.val();
                self.entering.next = self.mark1.val() == marker::START || self.resets.val() && !self.steered.val();
                self.leaving.next = self.mark1.val() == marker::STOP;
                if self.mark1.val() == marker::START || self.mark1.val() == marker::STOP {
                    self.steered.next = true;
                }
                if self.resets.val() {
                    self.reset_count.next = self.reset_count.val() + 1;
                    if self.any_counted.val() || self.is_open.val() {
                        self.flags.next = self.flags.val() | region_status::MARKED | region_status::RESET_LATE;
                    }
                }
            }
        }
        self.at_entry.next = self.early.pc.val() == self.from_pc.val();
        for i in 0..self.also_from.len() {
            self.at_entry.next =
                self.at_entry.val() || self.also_used[i].val() && self.early.pc.val() == self.also_from[i].val();
        }
        if self.early.live.val() && self.mode.val().any() {
            self.at_from.next = self.at_entry.val();
            self.at_until.next = self.early.pc.val() == self.until_pc.val();
            self.unwanted1.next = self.unwanted.val();
        }
        self.live1.next = self.early.live.val();
        if self.early.live.val() {
            self.pc1.next = self.early.pc.val();
        }
        self.events1.next = self.early.events.val();
        self.mark1.next = self.early.mark.val();
        self.sharing1.next = self.early.sharing.val();

        if self.registers.write.val() {
            if self.registers.index.val() == region_reg::MODE {
                self.mode.low = self.registers.data.val();
            } else if self.registers.index.val() == region_reg::FROM {
                self.from_pc.next = self.registers.data.val() >> self.dropped_bits.val();
            } else if self.registers.index.val() == region_reg::UNTIL {
                self.until_pc.next = self.registers.data.val() >> self.dropped_bits.val();
            } else if self.registers.index.val() == region_reg::SKIP {
                self.skips.next = self.registers.data.val();
                self.skipping.next = self.registers.data.val().any();
            } else if self.registers.index.val() == region_reg::TIMES {
                self.times.next = self.registers.data.val();
            } else if self.registers.index.val() == region_reg::OPENS_IF_COUNTED {
                self.opens_if_counted.next = self.registers.data.val().get_bit(0);
            }
            for i in 0..self.also_from.len() {
                if self.registers.index.val() ^ region_reg::ALSO_FROM == i {
                    self.also_from[i].next = self.registers.data.val() >> self.dropped_bits.val();
                    self.also_used[i].next = true;
                }
            }
        }
        if self.clear.val() {
            self.mode.next = 0.into();
            self.opens_if_counted.next = false;
            for i in 0..self.also_used.len() {
                self.also_used[i].next = false;
            }
            self.skipping.next = false;
            self.times.next = 0.into();
            self.open.next = false;
            self.ran.next = false;
            self.moved.next = false;
            self.entering.next = false;
            self.leaving.next = false;
            self.steered.next = false;
            self.done.next = false;
            self.any_counted.next = false;
            self.flags.next = 0.into();
            self.is_shared.next = false;
            self.reset_count.next = 0.into();
        }
    }
}
