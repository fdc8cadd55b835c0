//! The user's CPU in the reference SoC.

use super::bridges::{Bridge, Ports, bridge};
use super::stub::Stub;
use super::wrapper::{escaped, literal};
use super::{BusMaster, CpuWrapper};
use crate::primitives::*;
use crate::tap::Seen;
use crate::tap::custom::CustomTap;
use crate::tap::terms::Probe;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, Direction, MasterBus, Purpose, Wiring};

/// The CPU's own Verilog.
#[derive(LogicBlock, Default)]
struct Foreign {
    held: InputBit,
    entry: Input<32>,
    timer_interrupt: InputBit,
    software_interrupt: InputBit,
    master: Vec<Ports<OUTPUT, INPUT>>,
    probe: Vec<Output>,
}

impl Logic for Foreign {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        CpuWrapper::black_box()
    }
}

/// The masters take turns a word at a time, the first listed first.
#[derive(LogicBlock, Default)]
pub(super) struct Custom {
    held: InputBit,
    entry: Vec<Input<32>>,
    timer_interrupt: InputBit,
    software_interrupt: InputBit,
    bus: BusMaster,
    seen: Vec<Seen>,

    cpu: Foreign,
    tap: CustomTap,
    bridge: Vec<Optional<Bridge>>,
    first_asking: Wire<2>,
    chosen: Wire<2>,
    holder: Pipe<2>,
    locked: PipeBit,

    stub: Optional<Stub>,
    /// The stub stays until the tap has seen each hart's jump.
    boots: WireBit,
    booted: PipeBit,
    read_data: Wire<32>,
}

pub(super) fn build(design: &Design, cpu: &Cpu, wiring: &Wiring) -> (Custom, CpuWrapper) {
    let (probes, kind) = (Probe::all(design, wiring), cpu.bus.expect("a CPU in the SoC has a bus"));
    let widths = |master: usize| move |part: &str| wiring.part_width(master, part);
    let foreign = Foreign {
        master: many(cpu.masters.len(), |master| Ports::of(kind, &widths(master))),
        probe: probes.iter().map(|probe| Output::new(probe.width)).collect(),
        ..Foreign::default()
    };
    let connections = wiring.survey.iter().filter_map(|(name, signal)| {
        let net = match wiring.ports.get(name) {
            Some(Purpose::Clock) => "clk".into(),
            Some(Purpose::Reset(active_low)) => format!("{}held", if *active_low { "!" } else { "" }),
            Some(Purpose::Entry) => "entry".into(),
            Some(Purpose::Timer) => "timer_interrupt".into(),
            Some(Purpose::Interrupts(places)) => {
                let source = |bit: usize| match places.iter().position(|place| *place == Some(bit)) {
                    Some(which) => ["timer_interrupt", "software_interrupt"][which],
                    None => "1'b0",
                };
                format!("{{{}}}", (0..signal.width).rev().map(source).collect::<Vec<_>>().join(", "))
            }
            Some(Purpose::Master(master, part @ ("rdata" | "wdata"))) if kind == MasterBus::Axi4 => {
                let word = |at: usize| format!("master_{master}_{}word_{at}", &part[..1]);
                format!("{{{}}}", (0..signal.width / 32).rev().map(word).collect::<Vec<_>>().join(", "))
            }
            Some(Purpose::Master(master, part)) => format!("master_{master}_{part}"),
            Some(Purpose::Tied(value)) => literal(*value, signal.width),
            None if signal.port == Some(Direction::Input) => literal(0, signal.width),
            _ => return None,
        };
        Some((escaped(name), net))
    });
    let wrapper = CpuWrapper::new("", &foreign, connections.collect(), Vec::new()).of_custom(cpu, &probes);

    let entries = || many(design.harts(), |_| Input::default());
    let no_stub = || Optional::absent(Stub::without_code(entries()));
    let block = Custom {
        entry: entries(),
        seen: CustomTap::seen(design),
        cpu: foreign,
        tap: CustomTap::new(design, cpu, wiring),
        bridge: many(cpu.masters.len(), |master| bridge(kind, &widths(master))),
        stub: Stub::of(cpu).map_or_else(no_stub, |stub| Optional::new(Some(stub))),
        ..Custom::default()
    };
    (block, wrapper)
}

impl Logic for Custom {
    #[hdl_gen]
    fn update(&mut self) {
        self.cpu.held.next = self.held.val();
        self.cpu.entry.next = self.entry[0].val();
        self.cpu.timer_interrupt.next = self.timer_interrupt.val();
        self.cpu.software_interrupt.next = self.software_interrupt.val();

        self.first_asking.next = 0.into();
        for i in 0..self.bridge.len() {
            Bundles::join(&mut self.bridge[i].cpu, &mut self.cpu.master[i]);
            self.bridge[i].held.next = self.held.val();
            self.bridge[i].bus.ack.next = self.bus.ack.val() && self.holder.val() == i;
            self.bridge[i].bus.read_data.next = self.read_data.val();
            self.first_asking.next =
                self.first_asking.val() + (self.first_asking.val() == i && !self.bridge[i].bus.request.val());
        }
        if self.locked.val() {
            self.chosen.next = self.holder.val();
        } else {
            self.chosen.next = self.first_asking.val();
        }
        self.bus.request.next = self.bridge[self.chosen.val().index()].bus.request.val();
        self.bus.write.next = self.bridge[self.chosen.val().index()].bus.write.val();
        self.bus.address.next = self.bridge[self.chosen.val().index()].bus.address.val();
        self.bus.select.next = self.bridge[self.chosen.val().index()].bus.select.val();
        self.bus.write_data.next = self.bridge[self.chosen.val().index()].bus.write_data.val();
        self.holder.next = self.chosen.val();
        self.locked.next = !self.held.val() && self.bus.request.val() && !self.bus.ack.val();

        self.boots.next = !self.tap.seen[0].tick.valid.val();
        for i in 0..self.seen.len() {
            Bundles::join(&mut self.seen[i], &mut self.tap.seen[i]);
            self.boots.next = self.boots.val() || self.tap.seen[i].is_booting.val();
        }
        for h in 0..self.entry.len() {
            self.stub.entry[h].next = self.entry[h].val();
            self.tap.entry[h].next = self.entry[h].val();
        }
        self.booted.next = !self.held.val() && (self.booted.val() || !self.boots.val());
        self.stub.address.next = self.bus.address.val();
        self.read_data.next = self.bus.read_data.val();
        if self.stub.answers.val() && !self.booted.val() {
            self.read_data.next = self.stub.word.val();
        }

        self.tap.held.next = self.held.val();
        self.tap.is_diverted.next = self.stub.is_needed.val();
        self.tap.stub_end.next = self.stub.last.val();
        self.tap.bus_busy.next = self.bus.request.val();
        self.tap.bus_read.next = self.bus.ack.val() && !self.bus.write.val();
        self.tap.bus_wrote.next = self.bus.ack.val() && self.bus.write.val();
        for i in 0..self.tap.probe.len() {
            self.tap.probe[i].next = self.cpu.probe[i].val();
        }
    }
}
