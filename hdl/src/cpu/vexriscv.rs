//! VexRiscv with its two Wishbone masters on one bus.

use super::{BusMaster, CpuWrapper};
use crate::primitives::*;
use crate::tap::Seen;
use crate::tap::vexriscv::VexriscvTap;
use crate::tap::vexriscv_signals::{Signals, wanted};
use crate::tick::Extras;
use statsmod_spec::Description;
use statsmod_spec::design::Cpu;

/// The CPU's own Verilog.
#[derive(LogicBlock, Default)]
struct Foreign {
    held: InputBit,
    entry: Input<32>,
    timer_interrupt: InputBit,
    software_interrupt: InputBit,
    fetch_cycle: OutputBit,
    fetch_strobe: OutputBit,
    fetch_address: Output<30>,
    fetch_kind: Output<3>,
    fetch_ack: InputBit,
    data: BusMaster,
    data_strobe: OutputBit,
    data_kind: Output<3>,
    inner: Signals<{ role::OUTPUT }>,
    context_signal: Output,
}

impl Logic for Foreign {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        CpuWrapper::black_box()
    }
}

pub(super) fn build(design: &Description, cpu: &Cpu) -> (Vexriscv, CpuWrapper) {
    let bits = cpu.ready_context().map_or(0, |(_, width)| width);
    let inner = Signals::of(cpu, Extras::of(design));
    let foreign = Foreign { context_signal: Output::new(bits), inner, ..Foreign::default() };
    let wrapper = wrapper(&foreign, cpu, Extras::of(design));
    (
        Vexriscv {
            entry: vec![Input::default()],
            seen: vec![VexriscvTap::seen(design)],
            tap: VexriscvTap::new(design, cpu),
            cpu: foreign,
            ..Vexriscv::default()
        },
        wrapper,
    )
}

fn wrapper(foreign: &Foreign, cpu: &Cpu, extras: Extras) -> CpuWrapper {
    let connections = [
        ("clk", "clk"),
        ("reset", "held"),
        ("externalResetVector", "entry"),
        ("timerInterrupt", "timer_interrupt"),
        ("softwareInterrupt", "software_interrupt"),
        ("externalInterruptArray", "32'd0"),
        ("iBusWishbone_CYC", "fetch_cycle"),
        ("iBusWishbone_STB", "fetch_strobe"),
        ("iBusWishbone_ADR", "fetch_address"),
        ("iBusWishbone_CTI", "fetch_kind"),
        ("iBusWishbone_ACK", "fetch_ack"),
        ("iBusWishbone_DAT_MISO", "data_read_data"),
        ("iBusWishbone_ERR", "1'b0"),
        ("dBusWishbone_CYC", "data_request"),
        ("dBusWishbone_STB", "data_strobe"),
        ("dBusWishbone_WE", "data_write"),
        ("dBusWishbone_ADR", "data_address"),
        ("dBusWishbone_SEL", "data_select"),
        ("dBusWishbone_CTI", "data_kind"),
        ("dBusWishbone_DAT_MOSI", "data_write_data"),
        ("dBusWishbone_ACK", "data_ack"),
        ("dBusWishbone_DAT_MISO", "data_read_data"),
        ("dBusWishbone_ERR", "1'b0"),
    ];
    let probes = wanted(cpu, extras).into_iter().map(|(field, path)| (format!("inner_{field}"), path.into()));
    let probes = probes.chain(cpu.ready_context().map(|(path, _)| ("context_signal".into(), path.into()))).collect();
    CpuWrapper::new("VexRiscv", foreign, connections.map(|(port, net)| (port.into(), net.into())).into(), probes)
}

/// Data goes first when both masters ask at once. A master keeps the bus to the end of its burst.
#[derive(LogicBlock, Default)]
pub(super) struct Vexriscv {
    held: InputBit,
    entry: Vec<Input<32>>,
    timer_interrupt: InputBit,
    software_interrupt: InputBit,
    bus: BusMaster,
    seen: Vec<Seen>,

    cpu: Foreign,
    tap: VexriscvTap,
    locked: PipeBit,
    data_held_it: PipeBit,
    data_asks: WireBit,
    data_has_it: WireBit,
    in_burst: WireBit,
}

impl Logic for Vexriscv {
    #[hdl_gen]
    fn update(&mut self) {
        self.cpu.held.next = self.held.val();
        self.cpu.entry.next = self.entry[0].val();
        self.cpu.timer_interrupt.next = self.timer_interrupt.val();
        self.cpu.software_interrupt.next = self.software_interrupt.val();

        self.data_asks.next = self.cpu.data.request.val() && self.cpu.data_strobe.val();
        self.data_has_it.next =
            self.locked.val() && self.data_held_it.val() || !self.locked.val() && self.data_asks.val();
        if self.data_has_it.val() {
            self.bus.request.next = self.data_asks.val();
            self.bus.address.next = self.cpu.data.address.val();
            self.in_burst.next = self.cpu.data_kind.val() == 0b010;
        } else {
            self.bus.request.next = self.cpu.fetch_cycle.val() && self.cpu.fetch_strobe.val();
            self.bus.address.next = self.cpu.fetch_address.val();
            self.in_burst.next = self.cpu.fetch_kind.val() == 0b010;
        }
        self.bus.write.next = self.data_has_it.val() && self.cpu.data.write.val();
        self.bus.select.next = self.cpu.data.select.val();
        self.bus.write_data.next = self.cpu.data.write_data.val();
        self.cpu.data.read_data.next = self.bus.read_data.val();
        self.cpu.data.ack.next = self.bus.ack.val() && self.data_held_it.val();
        self.cpu.fetch_ack.next = self.bus.ack.val() && !self.data_held_it.val();
        self.data_held_it.next = self.data_has_it.val();
        self.locked.next = !self.held.val() && self.bus.request.val() && (!self.bus.ack.val() || self.in_burst.val());

        self.tap.held.next = self.held.val();
        self.tap.entry.next = self.entry[0].val();
        self.tap.context_signal.next = self.cpu.context_signal.val();
        self.tap.bus_busy.next = self.bus.request.val();
        self.tap.bus_read.next = self.bus.ack.val() && !self.bus.write.val();
        self.tap.bus_wrote.next = self.bus.ack.val() && self.bus.write.val();
        Bundles::join(&mut self.tap.cpu, &mut self.cpu.inner);
        Bundles::join(&mut self.seen[0], &mut self.tap.seen);
    }
}
