//! What the module `statsmod` is: one core, or one for each hart, behind a gearbox if a hart has several retire ports.
//!
//! ```text
//! ticks -> Gearbox -> Pacer -> Harts -> Core, Core, ...
//! ```

mod gearbox;
mod harts;
mod pacer;

use crate::core::{Awake, Clocks, Core, Gating, I2cPins, RegisterPort};
use crate::primitives::*;
use crate::tick::Tick;
use statsmod_spec::Description;

/// The ports that each of them has. Those that one lacks have no bits.
#[derive(Nets, Default)]
pub(crate) struct Profiler {
    pub tick: Vec<Bundle<INPUT, Tick>>,
    pub busy: OutputBit,
    pub armed: OutputBit,
    pub bus: RegisterPort,
    pub i2c: Optional<I2cPins>,
    pub clocks: Bundle<INPUT, Clocks>,
    pub awake: Bundle<OUTPUT, Awake>,
}

impl Profiler {
    /// It takes [`Tick::all`].
    pub fn block(design: &Description, gating: Gating) -> Box<dyn Block> {
        if design.retire_ports > 1 { Box::new(gearbox::Gearbox::new(design)) } else { Self::of_harts(design, gating) }
    }

    /// It takes one tick for each hart.
    fn of_harts(design: &Description, gating: Gating) -> Box<dyn Block> {
        if design.harts > 1 { Box::new(harts::Harts::new(design)) } else { Box::new(Core::new(design, gating)) }
    }

    /// For a block that holds it.
    pub fn of(design: &Description, gating: Gating) -> Optional<Self> {
        Optional::standing_for(Some(Self::block(design, gating)))
    }

    /// For a block that does not.
    pub fn absent(design: &Description) -> Optional<Self> {
        Optional::absent(Self { tick: Tick::all(design), ..Self::default() })
    }
}

/// The port for the clock of the gearbox, if `design` has one.
pub(crate) fn fast_clock(design: &Description) -> InputBit {
    InputBit::default().only_if(design.retire_ports > 1)
}
