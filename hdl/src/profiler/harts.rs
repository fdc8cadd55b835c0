//! A core for each hart, behind one register port.

use crate::core::{Awake, Clocks, Core, Cue, Gating, I2cPins, RegisterPort};
use crate::primitives::*;
use crate::tick::Tick;
use statsmod_spec::Description;
use statsmod_spec::registers::{command, core_reg};

/// A core for each hart. All start and stop in the same clock.
#[derive(LogicBlock, Default)]
pub(super) struct Harts {
    tick: Vec<Bundle<INPUT, Tick>>,
    /// Some core is clearing, or counting.
    busy: OutputBit,
    /// They are counting, or waiting for a trigger.
    armed: OutputBit,
    /// The bits of the address from 24 up choose the hart. One that there is not reads as another.
    bus: RegisterPort,
    i2c: Optional<I2cPins>,
    clocks: Bundle<INPUT, Clocks>,
    awake: Bundle<OUTPUT, Awake>,

    cores: Vec<Core>,
    count: Fixed,
    hart: Wire,
    is_for_all: WireBit,
    cue: Bundle<WIRE, Cue>,
}

impl Harts {
    pub fn new(design: &Description) -> Self {
        let (clocks, awake) = Gating::None.ports(design);
        Self {
            tick: Tick::of_harts(design),
            bus: RegisterPort::of_harts(design),
            clocks,
            awake,
            cores: many(design.harts, |_| Core::new(design, Gating::None)),
            count: Fixed::of(design.harts),
            hart: Wire::new(design.hart_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Harts {
    #[hdl_gen]
    fn update(&mut self) {
        self.hart.next = 0.into();
        if self.bus.address.val() >> 24 < self.count.val() {
            self.hart.next = self.bus.address.val() >> 24;
        }
        self.is_for_all.next = self.bus.write.val()
            && self.bus.address.val().get_bits::<24>(0) == core_reg::COMMAND
            && (self.bus.write_data.val().get_bits::<3>(0) == command::ARM
                || self.bus.write_data.val().get_bits::<3>(0) == command::STOP);
        self.bus.read_data.next = self.cores[self.hart.val().index()].bus.read_data.val();
        self.bus.done.next = false;
        self.busy.next = false;
        self.armed.next = false;
        self.cue.starts.next = false;
        self.cue.stops.next = 0.into();
        for i in 0..self.cores.len() {
            Bundles::link(&mut self.cores[i].tick[0], &mut self.tick[i]);
            Bundles::link(&mut self.cores[i].shared, &mut self.cue);
            self.cores[i].bus.start.next = self.bus.start.val() && (self.is_for_all.val() || self.hart.val() == i);
            self.cores[i].bus.write.next = self.bus.write.val();
            self.cores[i].bus.address.low = self.bus.address.val();
            self.cores[i].bus.write_data.next = self.bus.write_data.val();
            self.bus.done.next = self.bus.done.val() || self.cores[i].bus.done.val();
            self.busy.next = self.busy.val() || self.cores[i].busy.val();
            self.armed.next = self.armed.val() || self.cores[i].armed.val();
            self.cue.starts.next = self.cue.starts.val() || self.cores[i].own.starts.val();
            self.cue.stops.next = self.cue.stops.val() | self.cores[i].own.stops.val();
        }
    }
}
