//! The core with its own link, for a system that the user builds and loads.

use crate::core::Core;
use crate::link::Link;
use crate::primitives::*;
use statsmod_spec::Design;
use statsmod_spec::registers::unit;

/// The sample ports are those of [`Core`].
#[derive(LogicBlock, Default)]
pub(crate) struct SerialCore {
    valid: InputBit,
    pc: Input<32>,
    events: Input,
    halt: InputBit,
    uart_rx: InputBit,
    uart_tx: OutputBit,

    profiler: Core,
    link: Link,
    for_core: WireBit,
    answered: RegBit,
}

impl SerialCore {
    pub fn new(design: &Design) -> Self {
        let description = design.description();
        Self {
            events: Input::new(description.events.len()),
            profiler: Core::new(&description),
            link: Link::new(design, false),
            ..Self::default()
        }
    }
}

impl Logic for SerialCore {
    #[hdl_gen]
    fn update(&mut self) {
        self.profiler.valid.next = self.valid.val();
        self.profiler.pc.next = self.pc.val();
        self.profiler.events.next = self.events.val();
        self.profiler.halt.next = self.halt.val();
        self.link.uart_rx.next = self.uart_rx.val();
        self.uart_tx.next = self.link.uart_tx.val();

        self.for_core.next = self.link.bus.address.val() >> 24 == unit::CORE >> 24;
        Bundles::join(&mut self.profiler.bus, &mut self.link.bus);
        self.profiler.bus.start.next = self.link.bus.start.val() && self.for_core.val();
        self.answered.next = self.link.bus.start.val() && !self.for_core.val();
        self.link.bus.done.next = self.answered.val() || self.profiler.bus.done.val();
        if !self.for_core.val() {
            self.link.bus.read_data.next = 0.into();
        }
    }
}
