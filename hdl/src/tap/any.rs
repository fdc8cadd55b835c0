//! Any of the taps behind one set of outputs.

use crate::primitives::*;
use crate::tap::Modes;
use crate::tap::custom::CustomTap;
use crate::tap::leon2::{self, Leon2Tap};
use crate::tap::terms::Probe;
use crate::tap::vexriscv::VexriscvTap;
use crate::tap::vexriscv_signals as vexriscv;
use crate::tick::{Extras, Tick};
use statsmod_spec::design::{Cpu, CpuKind, Wiring};
use statsmod_spec::{Description, Design};

/// VexRiscv's two masters.
#[derive(Nets, Default)]
struct Wishbone {
    fetch_cycle: InputBit,
    fetch_strobe: InputBit,
    fetch_ack: InputBit,
    data_cycle: InputBit,
    data_strobe: InputBit,
    data_ack: InputBit,
    data_write: InputBit,
}

/// One of the taps, whose output it gives as the core takes it. `rst` must go with `held`.
#[derive(LogicBlock, Default)]
pub(crate) struct AnyTap {
    /// The CPU's reset.
    pub held: InputBit,
    pub probe: Vec<Input>,
    entry: Input<32>,
    context_signal: Input,
    vexriscv: Optional<vexriscv::Signals<{ role::INPUT }>>,
    wishbone: Optional<Wishbone>,
    leon2: Optional<leon2::Signals<{ role::INPUT }>>,
    /// The events of the user's system.
    wires: Input,
    pub tick: Vec<Bundle<OUTPUT, Tick>>,
    /// The instruction at the first `pc` retires, and this is its word.
    pub retired: OutputBit,
    pub word: Output<32>,

    is_vexriscv: FixedBit,
    is_leon2: FixedBit,
    /// There is one for each hart of a custom CPU.
    harts: Vec<Fixed>,
    /// For each of the core's events, its bit in the tap's.
    kept: Vec<Fixed>,
    /// As late as the tap's own events.
    late_wires: Pipe,
    first_wire: Fixed,
    custom_tap: Optional<CustomTap>,
    vexriscv_tap: Optional<VexriscvTap>,
    leon2_tap: Optional<Leon2Tap>,
    modes: Modes,
    /// The ticks without their events, of which the core may have fewer.
    bare: Vec<Bundle<WIRE, Tick>>,
}

impl AnyTap {
    /// Its outputs are the inputs of the design's station.
    pub fn for_station(design: &Design, cpu: &Cpu, wiring: &Wiring) -> Self {
        let core = design.description();
        Self {
            tick: Tick::all(&core),
            retired: OutputBit::default().only_if(core.words),
            word: Output::default().only_if(core.words),
            ..Self::for_player(design, cpu, wiring, &core)
        }
    }

    /// `core` may lack some of the design's events.
    pub fn for_player(design: &Design, cpu: &Cpu, wiring: &Wiring, core: &Description) -> Self {
        let [is_custom, is_vexriscv, is_leon2] =
            [CpuKind::Custom, CpuKind::Vexriscv, CpuKind::Leon2].map(|kind| cpu.kind == kind);
        let wires = design.system.as_ref().map_or(0, |system| system.events.len());
        let design = &Design { system: None, ..design.clone() };
        let (whole, signal_bits) = (design.description(), cpu.ready_context().map_or(0, |(_, width)| width));
        let has_tasks = design.tasks.is_some();
        let probes = if is_custom { Probe::all(design, wiring) } else { Vec::new() };
        Self {
            probe: probes.iter().map(|probe| Input::new(probe.width)).collect(),
            wires: Input::new(wires),
            late_wires: Pipe::new(wires),
            first_wire: Fixed::of(core.events.len() - wires),
            context_signal: Input::new(signal_bits),
            entry: Input::default().only_if(is_vexriscv),
            vexriscv: Optional::new(is_vexriscv.then(|| vexriscv::Signals::of(cpu, Extras::of(&whole)))),
            wishbone: Optional::new(is_vexriscv.then(Default::default)),
            leon2: Optional::new(is_leon2.then(|| leon2::Signals::of(has_tasks))),
            tick: Tick::whole(core),
            retired: OutputBit::default().only_if(false),
            word: Output::default().only_if(false),
            is_vexriscv: FixedBit::of(is_vexriscv),
            is_leon2: FixedBit::of(is_leon2),
            harts: many(if is_custom { core.harts } else { 0 }, Fixed::of),
            kept: core.events.iter().filter_map(|event| whole.event(event)).map(|event| Fixed::of(event.0)).collect(),
            custom_tap: Optional::new(is_custom.then(|| CustomTap::new(design, cpu, wiring))),
            vexriscv_tap: Optional::new(is_vexriscv.then(|| VexriscvTap::new(&whole, cpu))),
            leon2_tap: Optional::new(is_leon2.then(|| Leon2Tap::new(has_tasks))),
            modes: Modes::new(&whole),
            bare: Tick::whole(&Description { events: Vec::new(), ..core.clone() }),
            ..Self::default()
        }
    }
}

impl Logic for AnyTap {
    #[hdl_gen]
    fn update(&mut self) {
        self.custom_tap.held.next = self.held.val();
        for h in 0..self.harts.len() {
            self.custom_tap.entry[h].next = 0.into();
        }
        self.custom_tap.stub_end.next = 0.into();
        self.custom_tap.is_diverted.next = false;
        self.custom_tap.bus_busy.next = false;
        self.custom_tap.bus_read.next = false;
        self.custom_tap.bus_wrote.next = false;
        for i in 0..self.probe.len() {
            self.custom_tap.probe[i].next = self.probe[i].val();
        }
        Bundles::join(&mut self.leon2_tap.cpu, &mut self.leon2);
        Bundles::join(&mut self.vexriscv_tap.cpu, &mut self.vexriscv);
        self.vexriscv_tap.held.next = self.held.val();
        self.vexriscv_tap.entry.next = self.entry.val();
        self.vexriscv_tap.context_signal.next = self.context_signal.val();
        self.vexriscv_tap.bus_busy.next = self.wishbone.fetch_cycle.val() && self.wishbone.fetch_strobe.val()
            || self.wishbone.data_cycle.val() && self.wishbone.data_strobe.val();
        self.vexriscv_tap.bus_read.next = self.wishbone.fetch_cycle.val() && self.wishbone.fetch_ack.val()
            || self.wishbone.data_cycle.val() && self.wishbone.data_ack.val() && !self.wishbone.data_write.val();
        self.vexriscv_tap.bus_wrote.next =
            self.wishbone.data_cycle.val() && self.wishbone.data_ack.val() && self.wishbone.data_write.val();

        if self.is_vexriscv.val() {
            Bundles::link(&mut self.modes.early[0], &mut self.vexriscv_tap.seen.tick);
            self.modes.retired[0].next = self.vexriscv_tap.seen.retired.val();
            self.modes.privilege[0].next = self.vexriscv_tap.seen.privilege.val();
            self.word.next = self.vexriscv_tap.seen.word.val();
        } else if self.is_leon2.val() {
            Bundles::link(&mut self.modes.early[0], &mut self.leon2_tap.seen.tick);
            self.modes.retired[0].next = self.leon2_tap.seen.retired.val();
            self.modes.privilege[0].next = 0.into();
            self.word.next = self.leon2_tap.seen.word.val();
        } else {
            for i in 0..self.tick.len() {
                Bundles::link(&mut self.modes.early[i], &mut self.custom_tap.seen[i].tick);
                self.modes.retired[i].next = self.custom_tap.seen[i].retired.val();
                self.modes.privilege[i].next = self.custom_tap.seen[i].privilege.val();
            }
            self.word.next = self.custom_tap.seen[0].word.val();
        }
        self.retired.next = self.modes.retired[0].val();

        self.late_wires.next = self.wires.val();
        for i in 0..self.tick.len() {
            Bundles::link(&mut self.bare[i], &mut self.modes.late[i]);
            Bundles::link(&mut self.tick[i], &mut self.bare[i]);
            // They are no hart's own, so they are counted once.
            if i == 0 {
                self.tick[i].events.next = self.late_wires.val() << self.first_wire.val();
            }
            for e in 0..self.kept.len() {
                self.tick[i].events.next =
                    self.tick[i].events.val() | (self.modes.late[i].events.val() >> self.kept[e].val() & 1) << e;
            }
            // The system may start its CPU again, and it has no markers.
            self.tick[i].halt.next = false;
            self.tick[i].mark.next = 0.into();
        }
    }
}
