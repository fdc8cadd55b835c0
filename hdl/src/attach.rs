//! The profiler beside a whole system of the user's, which is not edited.

use crate::cpu::Hookup;
use crate::ethernet::Pins;
use crate::primitives::*;
use crate::station::Station;
use crate::tap::Scope;
use crate::tap::custom::CustomTap;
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
    uart_rx: InputBit,
    uart_tx: OutputBit,
    console_rx: InputBit,
    eth: Optional<Pins>,

    tap: CustomTap,
    has_scope: FixedBit,
    scope: Optional<Scope>,
    station: Station,
}

impl Attach {
    pub const MODULE: &str = "statsmod_attach";

    /// The block, and the top module that holds it and the system.
    pub fn new(design: &Design, cpu: &Cpu, wiring: &Wiring, target: Target) -> (Self, Hookup) {
        let probes = Probe::all(design, wiring);
        let block = Self {
            probe: probes.iter().map(|probe| Input::new(probe.width)).collect(),
            console_rx: InputBit::default().only_if(design.console.is_some()),
            eth: Pins::of(design),
            tap: CustomTap::new(design, cpu, wiring, 0),
            has_scope: FixedBit::of(design.contexts.is_some()),
            scope: Scope::of(&design.description()),
            station: Station::new(design, target),
            ..Self::default()
        };
        let pins: Vec<_> = emit::ports(&block).into_iter().filter(|port| port.name.starts_with("eth_")).collect();
        (block, Hookup::around_system(wiring, Self::MODULE, &probes, &pins).of_custom(cpu, &probes))
    }
}

impl Logic for Attach {
    #[hdl_gen]
    fn update(&mut self) {
        self.tap.held.next = self.held.val();
        self.tap.entry.next = 0.into();
        self.tap.bus_busy.next = false;
        self.tap.bus_read.next = false;
        self.tap.bus_wrote.next = false;
        for i in 0..self.tap.probe.len() {
            self.tap.probe[i].next = self.probe[i].val();
        }
        self.station.valid.next = self.tap.sample.valid.val();
        self.station.pc.next = self.tap.sample.pc.val();
        self.scope.valid.next = self.tap.sample.valid.val();
        self.scope.pc.next = self.tap.sample.pc.val();
        self.scope.retired.next = self.tap.sample.retired.val();
        self.scope.flow.next = self.tap.sample.flow.val();
        self.scope.cpu_context.next = self.tap.sample.context_id.val();
        self.scope.privilege.next = self.tap.sample.privilege.val();
        if self.has_scope.val() {
            self.station.context_id.next = self.scope.context_id.val();
        } else {
            self.station.context_id.next = self.tap.sample.context_id.val();
        }
        self.station.mode.next = self.scope.mode.val();
        self.station.events.next = self.tap.sample.events.val();
        self.station.flow.next = self.tap.sample.flow.val();
        self.station.mark.next = 0.into();
        self.station.halt.next = false;
        self.station.uart_rx.next = self.uart_rx.val();
        self.station.console_rx.next = self.console_rx.val();
        Bundles::join(&mut self.eth, &mut self.station.eth);
        self.uart_tx.next = self.station.uart_tx.val();
    }
}
