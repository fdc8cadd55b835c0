//! The core for a system that the user builds and loads: with its own link, a slave port for the
//! user's CPU, or both.

use crate::Target;
use crate::bus::{Apb, Axi, Shared, Slave, Wishbone};
use crate::core::{Gating, I2cPins};
use crate::ethernet::Pins;
use crate::link::{Link, PassThrough, WindowPort};
use crate::loader::{Loader, LoaderPort};
use crate::primitives::*;
use crate::profiler::{Profiler, fast_clock};
use crate::tick::Tick;
use crate::witness::Witness;
use statsmod_spec::Design;
use statsmod_spec::design::SlaveBus;
use statsmod_spec::registers::unit;

/// The core, with its link, its bus slave or both. The ports for the CPU are those of the core.
/// A port that the design does not ask for is left out.
#[derive(LogicBlock, Default)]
pub(crate) struct Station {
    pub tick: Vec<Bundle<INPUT, Tick>>,
    /// It has an edge with each of `clk`, and in all one for each retire port.
    pub fast_clk: InputBit,
    /// The instruction at the first `pc` retires, and this is its word.
    pub retired: InputBit,
    pub word: Input<32>,
    pub uart_rx: InputBit,
    pub uart_tx: OutputBit,
    /// The line on which the user's own UART sends.
    pub console_rx: InputBit,
    pub eth: Optional<Pins>,
    pub i2c: Optional<I2cPins>,
    pub apb: Optional<Apb>,
    pub wb: Optional<Wishbone>,
    pub axi: Optional<Axi>,
    pub window: Optional<WindowPort>,
    pub load: Optional<LoaderPort>,

    profiler: Optional<Profiler>,
    link: Optional<Link>,
    console: Optional<PassThrough>,
    witness: Optional<Witness>,
    loader: Optional<Loader>,
    slave: Optional<Slave>,
    shared: Shared,
    /// The address bits below those that choose the cores.
    core_span: Fixed,
    for_core: WireBit,
    answered: RegBit,
}

impl Station {
    pub fn new(design: &Design, target: Target) -> Self {
        let (description, bus) = (design.description(), design.core.bus);
        Self {
            window: Optional::new(design.has_window().then(WindowPort::default)),
            load: Optional::new(description.loader.is_some().then(LoaderPort::default)),
            loader: Optional::new(description.loader.as_ref().map(|loader| Loader::new(loader.boot))),
            tick: Tick::all(&description),
            fast_clk: fast_clock(&description),
            core_span: Fixed::of(24 + description.hart_bits()),
            retired: InputBit::default().only_if(description.words),
            word: Input::default().only_if(description.words),
            witness: Witness::of(&description),
            uart_rx: InputBit::default().only_if(design.uart.is_some()),
            uart_tx: OutputBit::default().only_if(design.uart.is_some()),
            console_rx: InputBit::default().only_if(design.console.is_some()),
            eth: Pins::of(design),
            i2c: I2cPins::of(design.sensor),
            apb: Optional::new((bus == Some(SlaveBus::Apb)).then(Apb::default)),
            wb: Optional::new((bus == Some(SlaveBus::Wishbone)).then(Wishbone::default)),
            axi: Optional::new((bus == Some(SlaveBus::Axi4Lite)).then(Axi::default)),
            profiler: Profiler::of(&description, Gating::None),
            link: Optional::new(design.has_link().then(|| Link::new(design, target, false))),
            console: Optional::new(design.console.map(|console| PassThrough::new(console, design.clock_hz))),
            slave: Optional::new(bus.map(Slave::new)),
            ..Self::default()
        }
    }
}

impl Logic for Station {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.tick.len() {
            Bundles::link(&mut self.profiler.tick[i], &mut self.tick[i]);
        }
        self.profiler.tick[0].mark.next = self.tick[0].mark.val() | self.slave.mark.val();
        self.profiler.clocks.fast_clk.next = self.fast_clk.val();
        self.link.uart_rx.next = self.uart_rx.val();
        self.uart_tx.next = self.link.uart_tx.val();
        Bundles::join(&mut self.eth, &mut self.link.eth);
        Bundles::join(&mut self.i2c, &mut self.profiler.i2c);
        Bundles::join(&mut self.apb, &mut self.slave.apb);
        Bundles::join(&mut self.wb, &mut self.slave.wb);
        Bundles::join(&mut self.axi, &mut self.slave.axi);
        Bundles::join(&mut self.window, &mut self.link.window);
        Bundles::join(&mut self.load, &mut self.loader.port);

        Bundles::join(&mut self.profiler.bus, &mut self.shared.core);
        self.profiler.bus.address.low = self.link.bus.address.val() >> 24 << 24 | self.shared.core.address.val();
        Bundles::join(&mut self.shared.cpu, &mut self.slave.bus);
        self.shared.host.write.next = self.link.bus.write.val();
        self.shared.host.address.low = self.link.bus.address.val();
        self.shared.host.write_data.next = self.link.bus.write_data.val();
        self.for_core.next = (self.link.bus.address.val() ^ unit::CORE) >> self.core_span.val() == 0;
        self.shared.host.start.next = self.link.bus.start.val() && self.for_core.val();
        self.answered.next = self.link.bus.start.val() && !self.for_core.val() && !self.loader.is_for_the_bus.val();
        self.link.bus.done.next = self.answered.val() || self.shared.host.done.val() || self.loader.done.val();
        self.loader.start.next = self.link.bus.start.val();
        self.loader.write.next = self.link.bus.write.val();
        self.loader.address.next = self.link.bus.address.val();
        self.loader.write_data.next = self.link.bus.write_data.val();
        self.console.line.next = self.console_rx.val();
        self.console.start.next = self.link.bus.start.val();
        self.console.address.next = self.link.bus.address.val();
        self.witness.retired.next = self.tick[0].valid.val() && self.retired.val() && !self.tick[0].pc_high.val().any();
        self.witness.pc.next = self.tick[0].pc.val();
        self.witness.word.next = self.word.val();
        self.witness.address.next = self.link.bus.address.val();
        if self.for_core.val() {
            self.link.bus.read_data.next = self.shared.host.read_data.val();
        } else {
            self.link.bus.read_data.next =
                self.console.read_data.val() | self.witness.read_data.val() | self.loader.read_data.val();
        }
    }
}
