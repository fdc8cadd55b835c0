//! The profiler beside a whole system of the user's, which is not edited.

use crate::core::I2cPins;
use crate::cpu::CpuWrapper;
use crate::ethernet::Pins;
use crate::primitives::*;
use crate::profiler::fast_clock;
use crate::station::Station;
use crate::tap::AnyTap;
use crate::tap::terms::Probe;
use crate::{Target, emit};
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, Wiring};

/// Only power-up resets it, so the counts and the host's lease outlast a reset of the system.
#[derive(LogicBlock, Default)]
pub(crate) struct Attach {
    /// The system's reset.
    held: InputBit,
    probe: Vec<Input>,
    fast_clk: InputBit,
    uart_rx: InputBit,
    uart_tx: OutputBit,
    console_rx: InputBit,
    eth: Optional<Pins>,
    i2c: Optional<I2cPins>,

    tap: AnyTap,
    station: Station,
}

impl Attach {
    pub const MODULE: &str = "statsmod_attach";

    /// The block, and the top module that holds it and the system.
    pub fn new(design: &Design, cpu: &Cpu, wiring: &Wiring, target: Target) -> (Self, CpuWrapper) {
        let probes = Probe::all(design, wiring);
        let block = Self {
            probe: probes.iter().map(|probe| Input::new(probe.width)).collect(),
            uart_rx: InputBit::default().only_if(design.uart.is_some()),
            uart_tx: OutputBit::default().only_if(design.uart.is_some()),
            console_rx: InputBit::default().only_if(design.console.is_some()),
            fast_clk: fast_clock(&design.description()),
            eth: Pins::of(design),
            i2c: I2cPins::of(design.sensor),
            tap: AnyTap::for_station(design, cpu, wiring),
            station: Station::new(design, target),
            ..Self::default()
        };
        let pins: Vec<_> = emit::ports(&block)
            .into_iter()
            .filter(|port| ["uart_", "eth_", "i2c_", "fast_"].iter().any(|kind| port.name.starts_with(kind)))
            .collect();
        (block, CpuWrapper::around_system(wiring, Self::MODULE, &probes, &pins).of_custom(cpu, &probes))
    }
}

impl Logic for Attach {
    #[hdl_gen]
    fn update(&mut self) {
        self.tap.held.next = self.held.val();
        for i in 0..self.tap.probe.len() {
            self.tap.probe[i].next = self.probe[i].val();
        }
        for i in 0..self.tap.tick.len() {
            Bundles::link(&mut self.station.tick[i], &mut self.tap.tick[i]);
        }
        self.station.fast_clk.next = self.fast_clk.val();
        self.station.retired.next = self.tap.retired.val();
        self.station.word.next = self.tap.word.val();
        self.station.uart_rx.next = self.uart_rx.val();
        self.station.console_rx.next = self.console_rx.val();
        Bundles::join(&mut self.eth, &mut self.station.eth);
        Bundles::join(&mut self.i2c, &mut self.station.i2c);
        self.uart_tx.next = self.station.uart_tx.val();
    }
}
