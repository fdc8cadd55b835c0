//! Decides which clocks are counted.

use super::pc_bits;
use super::stage::Stage;
use crate::core::port::{Access, Window};
use crate::primitives::*;
use crate::tick::{Sharing, Tick};
use statsmod_spec::Description;
use statsmod_spec::registers::{command, core_reg, status, triggers};

/// Clocks from a tick's way in to its way out.
pub(super) const LATENCY: usize = 2;

/// What the triggers of several harts tell each other, within a clock.
#[derive(Nets, Default)]
pub(crate) struct Cue {
    /// FROM is reached.
    pub starts: Flag,
    /// The status bit of a reason to stop.
    pub stops: Field<8>,
}

impl Cue {
    pub fn of<const ROLE: char>(design: &Description) -> Bundle<ROLE, Self> {
        Bundle::new(Self::default()).only_if(design.harts > 1)
    }
}

/// Starts and stops the count, and says of each tick whether it counts.
#[derive(LogicBlock, Default)]
pub(super) struct Trigger {
    pub access: Bundle<INPUT, Access>,
    pub tick: Bundle<INPUT, Tick>,
    pub table_clearing: InputBit,
    /// The recorder or the sampler has a record in hand.
    pub storing: InputBit,
    /// Of this hart, and of any.
    pub own: Bundle<OUTPUT, Cue>,
    pub shared: Bundle<INPUT, Cue>,

    registers: Window,
    /// The tick that goes in is valid and of the wanted context, and the core is armed. It has no delay.
    pub watching: OutputBit,
    pub late: Bundle<OUTPUT, Stage>,
    /// The tick that comes out is one of ELAPSED.
    pub ticking: OutputBit,
    /// It is past FROM, whatever its context.
    pub is_past_from: OutputBit,
    /// High until every tick in flight has drained, after CLEAR and after reset.
    pub clear: OutputBit,
    pub busy: OutputBit,
    pub status: Output<8>,
    pub elapsed: Output<48>,
    pub last_pc: Output,

    marks: Optional<Delay>,
    dropped_bits: Fixed,
    in_use: Reg<4>,
    wanted_context: Pipe,
    in_context: WireBit,
    elsewhere1: PipeBit,
    elsewhere2: PipeBit,
    from_pc: Pipe,
    until_pc: Pipe,
    limit_low: Pipe<32>,
    limit_high: Pipe<16>,

    valid1: PipeBit,
    /// Valid, and not halted.
    running2: PipeBit,
    halt1: PipeBit,
    halt2: PipeBit,
    pc1: Pipe,
    pc2: Pipe,
    events1: Pipe,
    events2: Pipe,
    at_from: PipeBit,
    at_until: PipeBit,
    at_limit: RegBit,
    sharing1: Packed<PIPE, Sharing>,
    sharing2: Packed<PIPE, Sharing>,
    /// A clock may have several ticks, so the limit waits for the first of the next.
    is_geared: FixedBit,
    limit_reached: WireBit,
    /// Another hart has reached FROM.
    cued: RegBit,
    has_begun: WireBit,

    armed: RegBit,
    started: RegBit,
    /// The events that show an instruction to have run, if the design has them.
    proof_of_running: Fixed,
    ran: RegBit,
    /// FROM has run and the PC has left it, so FROM and UNTIL may be the same address.
    moved: RegBit,
    reason: Reg<8>,
    until_reached: WireBit,
    stopping: Wire<8>,
    counted3: RegBit,
    clocks: Pipe<48>,
    owner: Pipe,
    clearing: RegBit,
    /// Runs out when the deepest table's pipeline has drained.
    draining: Reg<6>,
}

impl Trigger {
    pub fn new(design: &Description) -> Self {
        let (pc, events) = (pc_bits(design), design.events.len());
        Self {
            registers: Window::new(0, 4, 4),
            tick: Tick::of(design),
            own: Cue::of(design),
            shared: Cue::of(design),
            in_use: Reg::default().widened(usize::from(design.harts > 1)),
            cued: RegBit::default().only_if(design.harts > 1),
            sharing1: Sharing::of(design),
            sharing2: Sharing::of(design),
            is_geared: FixedBit::of(design.retire_ports > 1),
            late: Stage::of(design),
            marks: Optional::new(design.regions.then(|| Delay::new(3, LATENCY))),
            storing: InputBit::default().only_if(design.intervals.is_some() || design.sampler.is_some()),
            wanted_context: Pipe::new(design.context_bits),
            elsewhere1: PipeBit::default().only_if(design.context_bits > 0),
            elsewhere2: PipeBit::default().only_if(design.context_bits > 0),
            last_pc: Output::new(pc),
            dropped_bits: Fixed::of(32 - pc),
            proof_of_running: Fixed::of(super::proof_of_running(design)),
            from_pc: Pipe::new(pc),
            until_pc: Pipe::new(pc),
            pc1: Pipe::new(pc),
            pc2: Pipe::new(pc),
            events1: Pipe::new(events),
            events2: Pipe::new(events),
            owner: Pipe::new(pc),
            clearing: RegBit::of(true),
            draining: Reg::of(63),
            ..Self::default()
        }
    }
}

impl Logic for Trigger {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        self.in_context.next = !(self.in_use.val() & triggers::USE_CONTEXT).any()
            || self.tick.context_id.val() == self.wanted_context.val();
        self.watching.next = self.tick.valid.val() && self.armed.val() && self.in_context.val();
        self.valid1.next = self.tick.valid.val();
        self.running2.next = self.valid1.val() && !self.halt1.val();
        self.halt1.next = self.tick.halt.val();
        self.halt2.next = self.halt1.val();
        self.pc1.next = self.tick.pc.val() >> self.dropped_bits.val();
        self.pc2.next = self.pc1.val();
        self.events1.next = self.tick.events.val();
        self.events2.next = self.events1.val();
        self.sharing1.next = self.tick.sharing.val();
        self.sharing2.next = self.sharing1.val();
        self.elsewhere1.next = !self.in_context.val();
        self.elsewhere2.next = self.elsewhere1.val();
        self.at_from.next = (self.in_use.val() & triggers::USE_FROM).any() && self.pc1.val() == self.from_pc.val();
        self.at_until.next = (self.in_use.val() & triggers::USE_UNTIL).any() && self.pc1.val() == self.until_pc.val();

        self.until_reached.next = !self.elsewhere2.val()
            && self.at_until.val()
            && (self.moved.val() || self.started.val() && !self.at_from.val());
        self.limit_reached.next =
            self.at_limit.val() && (!self.is_geared.val() || self.running2.val() && !self.sharing2.follows.val());
        if self.halt2.val() {
            self.stopping.next = status::HALTED.into();
        } else if self.running2.val() && self.until_reached.val() {
            self.stopping.next = status::AT_UNTIL.into();
        } else if self.limit_reached.val() {
            self.stopping.next = status::AT_LIMIT.into();
        } else {
            self.stopping.next = 0.into();
        }
        self.own.starts.next = self.armed.val() && self.running2.val() && self.at_from.val() && !self.elsewhere2.val();
        self.own.stops.next = 0.into();
        if self.armed.val() {
            self.own.stops.next = self.stopping.val();
        }
        self.cued.next = self.armed.val() && (self.cued.val() || self.shared.starts.val());
        self.has_begun.next = self.started.val() || self.moved.val() || self.cued.val() || self.shared.starts.val();
        self.ticking.next = self.armed.val()
            && self.running2.val()
            && !self.limit_reached.val()
            && !self.until_reached.val()
            && !self.shared.stops.val().any();
        self.late.counted.next =
            self.ticking.val() && !self.elsewhere2.val() && (self.has_begun.val() || self.at_from.val());

        self.is_past_from.next = self.has_begun.val() || self.at_from.val() && !self.elsewhere2.val();

        self.at_limit.next = self.is_geared.val() && self.armed.val() && self.at_limit.val();
        if self.ticking.val() {
            self.owner.next = self.pc2.val();
        }
        if self.ticking.val() && !self.sharing2.follows.val() {
            self.clocks.next = self.clocks.val() + 1;
            self.at_limit.next = (self.in_use.val() & triggers::USE_LIMIT).any()
                && self.clocks.val() == self.limit_high.val() << 32 | self.limit_low.val();
        }
        if self.draining.val().any() {
            self.draining.next = self.draining.val() - 1;
        } else {
            self.clearing.next = false;
        }
        self.counted3.next = self.late.counted.val();
        if self.counted3.val() {
            self.draining.next = 63.into();
        }
        if self.late.counted.val() {
            self.started.next = true;
            if !self.at_from.val() && self.ran.val() {
                self.moved.next = true;
            }
            if self.at_from.val()
                && ((self.events2.val() & self.proof_of_running.val()).any() || !self.proof_of_running.val().any())
            {
                self.ran.next = true;
            }
        }
        if self.armed.val() && (self.stopping.val() | self.shared.stops.val()).any() {
            self.armed.next = false;
            self.reason.next = self.stopping.val() | self.shared.stops.val();
        }
        if self.clearing.val() {
            self.clocks.next = 0.into();
            self.owner.next = 0.into();
            self.started.next = false;
            self.reason.next = 0.into();
        }

        if self.registers.write.val() {
            if self.registers.index.val() == core_reg::TRIGGERS {
                self.in_use.low = self.registers.data.val();
            }
            if self.registers.index.val() == core_reg::FROM {
                self.from_pc.next = self.registers.data.val() >> self.dropped_bits.val();
            }
            if self.registers.index.val() == core_reg::UNTIL {
                self.until_pc.next = self.registers.data.val() >> self.dropped_bits.val();
            }
            if self.registers.index.val() == core_reg::LIMIT_LOW {
                self.limit_low.next = self.registers.data.val();
            }
            if self.registers.index.val() == core_reg::LIMIT_HIGH {
                self.limit_high.low = self.registers.data.val();
            }
            if self.registers.index.val() == core_reg::CONTEXT {
                self.wanted_context.low = self.registers.data.val();
            }
            if self.registers.index.val() == core_reg::COMMAND {
                if self.registers.data.val().get_bits::<3>(0) == command::CLEAR {
                    self.armed.next = false;
                    self.clearing.next = true;
                    self.draining.next = 63.into();
                } else if self.registers.data.val().get_bits::<3>(0) == command::STOP {
                    self.armed.next = false;
                } else if self.registers.data.val().get_bits::<3>(0) == command::ARM
                    && !(self.armed.val() || self.clearing.val() || self.table_clearing.val())
                {
                    self.armed.next = true;
                    self.started.next = false;
                    self.ran.next = false;
                    self.moved.next = !(self.in_use.val() & (triggers::USE_FROM | triggers::FOLLOW)).any();
                    self.reason.next = 0.into();
                }
            }
        }

        self.marks.early.next = self.tick.mark.val();
        self.late.mark.next = self.marks.late.val();
        self.late.live.next = self.late.counted.val();
        self.late.sharing.next = self.sharing2.val();
        self.late.pc.next = self.pc2.val();
        self.late.events.next = self.events2.val();
        self.clear.next = self.clearing.val();
        self.busy.next = self.clearing.val()
            || self.table_clearing.val()
            || self.storing.val()
            || self.counted3.val()
            || self.draining.val().any();
        self.elapsed.next = self.clocks.val();
        self.last_pc.next = self.owner.val();
        self.status.next = self.reason.val();
        if self.armed.val() {
            self.status.next = self.status.val() | status::ARMED;
        }
        if self.started.val() {
            self.status.next = self.status.val() | status::STARTED;
        }
        if self.busy.val() {
            self.status.next = self.status.val() | status::BUSY;
        }
    }
}
