//! The core as a model of its own, which a simulator feeds with the ticks of another.

use crate::core::{Awake, Clocks, Gating, I2cPins, RegisterPort};
use crate::link::RegisterMaster;
use crate::primitives::*;
use crate::profiler::Profiler;
use crate::tick::Tick;
use statsmod_spec::Description;

/// What a model that has no core shows of it. Bits 27:24 of the address choose one of several.
#[derive(Nets, Default)]
pub(crate) struct Remote {
    pub tick: Vec<Bundle<OUTPUT, Tick>>,
    pub bus: RegisterMaster<28>,
    /// The first core's. It matters only in a clock that has `asks`.
    pub armed: InputBit,
    pub asks: OutputBit,
}

impl Remote {
    pub fn new(design: &Description) -> Self {
        Self { tick: Tick::whole(design), ..Self::default() }
    }
}

/// Holds an access. With a clock of its own, it spares the simulator the decoding of addresses between accesses.
#[derive(LogicBlock, Default)]
struct Held {
    early: RegisterPort,
    late: RegisterMaster<24>,

    start: RegBit,
    write: PipeBit,
    address: Pipe<24>,
    write_data: Pipe<32>,
}

impl Held {
    fn new(design: &Description) -> Self {
        let late = RegisterMaster { address: Output::default().widened(design.hart_bits()), ..Default::default() };
        let address = Pipe::default().widened(design.hart_bits());
        Self { early: RegisterPort::of_harts(design), late, address, ..Self::default() }
    }
}

impl Logic for Held {
    #[hdl_gen]
    fn update(&mut self) {
        self.start.next = self.early.start.val();
        self.write.next = self.early.write.val();
        self.address.next = self.early.address.val();
        self.write_data.next = self.early.write_data.val();
        self.late.start.next = self.start.val();
        self.late.write.next = self.write.val();
        self.late.address.next = self.address.val();
        self.late.write_data.next = self.write_data.val();
        self.early.done.next = self.late.done.val();
        self.early.read_data.next = self.late.read_data.val();
    }
}

/// The core behind registers, which stand for those that drive it in the other model. So it is given that model's
/// outputs after their edge, and then makes the same edge. Verilator would work out logic behind a bare input twice a clock.
#[derive(LogicBlock, Default)]
pub(crate) struct Listener {
    tick: Vec<Bundle<INPUT, Tick>>,
    bus: RegisterPort,
    /// It must have every edge of `clk` from an access's start to its end.
    held_clk: InputBit,
    clocks: Bundle<INPUT, Clocks>,
    awake: Bundle<OUTPUT, Awake>,
    busy: OutputBit,
    armed: OutputBit,
    i2c: Optional<I2cPins>,

    tick1: Vec<Bundle<PIPE, Tick>>,
    held: Held,
    profiler: Optional<Profiler>,
}

impl Listener {
    pub const MODULE: &str = "statsmod_listener";

    pub fn new(design: &Description) -> Self {
        Self {
            tick: Tick::whole(design),
            clocks: Bundle::flat(Clocks::default()),
            awake: Bundle::flat(Awake::default()),
            i2c: I2cPins::of(design.sensor),
            bus: RegisterPort::of_harts(design),
            tick1: Tick::whole(design),
            held: Held::new(design),
            profiler: Profiler::of(design, Gating::All),
            ..Self::default()
        }
    }
}

impl Logic for Listener {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.tick.len() {
            Bundles::link(&mut self.tick1[i], &mut self.tick[i]);
            Bundles::link(&mut self.profiler.tick[i], &mut self.tick1[i]);
        }
        Bundles::join(&mut self.bus, &mut self.held.early);
        Bundles::join(&mut self.held.late, &mut self.profiler.bus);
        Bundles::link(&mut self.profiler.clocks, &mut self.clocks);
        Bundles::link(&mut self.awake, &mut self.profiler.awake);
        Bundles::join(&mut self.i2c, &mut self.profiler.i2c);
        self.busy.next = self.profiler.busy.val();
        self.armed.next = self.profiler.armed.val();
    }
}
