//! The reference SoC: a CPU, RAM, a timer and a console, with the core and the link beside them.
//!
//! Nothing that the CPU sees depends on the core, the link or the host. They reach the RAM only
//! while the CPU is held in reset.

mod clint;
mod htif;
mod memory;
mod own_pool;
mod peripherals;
mod primer;
mod supervisor;
mod uart16550;
mod watch;

use crate::Target;
use crate::core::{Gating, I2cPins};
use crate::cpu::Socket;
use crate::ethernet::Pins;
use crate::link::{Link, Shortcut};
use crate::listener::Remote;
use crate::map::RamMap;
use crate::primitives::*;
use crate::profiler::{Profiler, fast_clock};
use crate::tap::Modes;
use crate::tick::{Place, Tick};
use crate::witness::Witness;
use htif::Htif;
use memory::Memory;
use own_pool::OwnPool;
use peripherals::Peripherals;
use primer::Primer;
use statsmod_spec::registers::{mode, unit};
use statsmod_spec::{Design, design};
use supervisor::Supervisor;

/// The CPU's bus, for a simulator to watch.
#[derive(Nets, Default)]
struct Monitor {
    running: OutputBit,
    /// Something other than the link has work to do.
    busy: OutputBit,
    request: OutputBit,
    ack: OutputBit,
    write: OutputBit,
    address: Output<32>,
    data: Output<32>,
    /// For a simulated sensor: the tap's tick.
    pc: Output,
    events: Output,
}

/// A word on the bus takes two clocks and the wait states.
#[derive(LogicBlock, Default)]
pub(crate) struct Soc {
    uart_rx: InputBit,
    uart_tx: OutputBit,
    eth: Optional<Pins>,
    i2c: Optional<I2cPins>,
    shortcut: Optional<Shortcut>,
    monitor: Optional<Monitor>,
    /// A simulator may leave edges of `clk` out of this while the link is idle.
    link_clk: InputBit,
    /// And out of this while the call tree is not awake.
    calls_clk: InputBit,
    calls_awake: OutputBit,
    /// It has an edge with each of `clk`, and in all one for each retire port.
    fast_clk: InputBit,
    /// In place of the core, for a simulator that runs it apart.
    remote: Optional<Remote>,

    processor: Optional<Socket>,
    htif: Optional<Htif>,
    map: RamMap,
    memory: Memory,
    peripherals: Peripherals,
    own_pool: Optional<OwnPool>,
    supervisor: Supervisor,
    witness: Optional<Witness>,
    primer: Optional<Primer>,
    has_primer: FixedBit,
    /// The CPU is out of reset, for the primer or for the program.
    awake: WireBit,
    /// A clock of the program, and not of the primer.
    tick: Vec<Bundle<WIRE, Tick>>,
    place: Vec<Place>,
    modes: Modes,
    profiler: Optional<Profiler>,
    /// The address bits below those that choose the core.
    core_span: Fixed,
    link: Link,

    /// The tap shows a marker or a context as its store retires, and each load's address. Otherwise they are taken from the bus.
    tap_marks: FixedBit,
    /// Some hart has yet to reach the program.
    boots: WireBit,
    has_mmu: FixedBit,
    wait_states: Fixed,
    /// The request that has the bus: the CPU's, or else HTIF's.
    request: WireBit,
    write: WireBit,
    address: Wire<32>,
    select: Wire<4>,
    write_data: Wire<32>,
    read_data: Wire<32>,
    waited: Pipe,
    ack: PipeBit,
    from_ram: PipeBit,
    /// The clock in which a request takes effect. `ack` follows.
    access: WireBit,
    in_ram: WireBit,
    /// The link sets its address some clocks before it starts an access.
    for_core: PipeBit,
    for_supervisor: PipeBit,
    for_memory: PipeBit,
    asked: RegBit,
    answered: RegBit,
    /// The RAM's output comes too late in the clock to cross the chip to the link.
    answer: Pipe,
}

impl Soc {
    pub fn new(design: &Design, size: design::Soc, processor: Box<dyn Block>, target: Target, is_split: bool) -> Self {
        let simulated = target == Target::Simulator;
        let (words, description) = (size.ram_kib * 256, design.description());
        let tap_marks = design.cpu.iter().any(|cpu| cpu.kind == design::CpuKind::Vexriscv);
        let keeps_context =
            design.contexts.is_some() && !tap_marks && design.cpu.iter().all(|cpu| cpu.context.is_none());
        let context_bits = if keeps_context { description.context_bits } else { 0 };
        let (has_sensor, gates_calls) =
            (design.sensor.is_some() && !is_split, design.calls.is_some() && description.ticks() == 1 && !is_split);
        let gating = if simulated { Gating::CallTree } else { Gating::None };
        let events = Output::new(description.events.len()).only_if(has_sensor);
        let monitor = Monitor { pc: Output::new(32).only_if(has_sensor), events, ..Monitor::default() };
        let (primer, remote) = (Primer::of(design.cpu.as_ref(), size), Remote::new(&description));
        Self {
            has_primer: FixedBit::of(primer.is_some()),
            primer: Optional::new(primer),
            eth: Pins::of(design),
            i2c: I2cPins::of(design.sensor.filter(|_| has_sensor)),
            shortcut: Optional::new(simulated.then(Shortcut::default)),
            monitor: Optional::new(simulated.then_some(monitor)),
            link_clk: InputBit::default().only_if(simulated),
            calls_clk: InputBit::default().only_if(simulated && gates_calls),
            calls_awake: OutputBit::default().only_if(simulated && gates_calls),
            processor: Optional::standing_for(Some(processor)),
            htif: Optional::new(design.devices.htif.then(Htif::default)),
            map: RamMap::new(&description),
            witness: Witness::of(&description),
            memory: Memory::new(words),
            peripherals: Peripherals::new(
                &description,
                context_bits,
                design.introspection.map_or(0, |own| own.counters),
            ),
            own_pool: Optional::new(design.introspection.map(|own| OwnPool::new(&description, own))),
            tick: Tick::whole(&description),
            place: Place::all(&description),
            modes: Modes::new(&description),
            answer: Pipe::new(description.address_bits()),
            fast_clk: fast_clock(&description).only_if(!is_split),
            has_mmu: FixedBit::of(description.soc.is_some_and(|soc| soc.mmu)),
            supervisor: Supervisor::new(&description, size, simulated),
            profiler: if is_split { Profiler::absent(&description) } else { Profiler::of(&description, gating) },
            remote: if is_split { Optional::new(Some(remote)) } else { Optional::absent(remote) },
            core_span: Fixed::of(if is_split { 28 } else { 24 + description.hart_bits() }),
            link: Link::new(design, target, simulated),
            tap_marks: FixedBit::of(tap_marks),
            wait_states: Fixed::of(size.wait_states),
            waited: Pipe::new(value_bits(size.wait_states as u64)),
            ..Self::default()
        }
    }
}

impl Logic for Soc {
    #[hdl_gen]
    fn update(&mut self) {
        self.primer.start.next = self.supervisor.starts.val();
        self.primer.stop.next = self.supervisor.stops.val();
        self.primer.address.low = self.processor.bus.address.val();
        self.supervisor.priming.next = self.primer.busy.val();
        self.supervisor.ready.next = self.primer.done.val() || !self.has_primer.val() && self.supervisor.starts.val();
        self.awake.next = self.supervisor.running.val() || self.primer.runs.val();

        // The CPU's bus.
        self.processor.held.next = !self.awake.val();
        self.processor.timer_interrupt.next = self.peripherals.interrupt.val();
        self.processor.software_interrupt.next = self.peripherals.software_interrupt.val();
        self.htif.running.next = self.supervisor.running.val();
        self.htif.tohost.next = self.supervisor.tohost.val();
        self.htif.fromhost.next = self.supervisor.fromhost.val();
        self.htif.retired.next = self.processor.seen[0].retired.val();
        self.htif.cpu_asks.next = self.processor.bus.request.val();
        self.htif.cpu_writes.next = self.processor.bus.write.val();
        self.htif.cpu_address.next = self.processor.bus.address.val();
        self.htif.cpu_data.next = self.processor.bus.write_data.val();
        if self.htif.busy.val() {
            self.request.next = self.htif.bus.request.val();
            self.write.next = self.htif.bus.write.val();
            self.address.next = self.htif.bus.address.val() << 2;
            self.select.next = self.htif.bus.select.val();
            self.write_data.next = self.htif.bus.write_data.val();
        } else {
            self.request.next = self.processor.bus.request.val();
            self.write.next = self.processor.bus.write.val();
            self.address.next = self.processor.bus.address.val() << 2;
            self.select.next = self.processor.bus.select.val();
            self.write_data.next = self.processor.bus.write_data.val();
        }
        self.access.next =
            self.awake.val() && self.request.val() && !self.ack.val() && self.waited.val() == self.wait_states.val();
        if self.awake.val() && self.request.val() && !self.ack.val() {
            self.waited.next = self.waited.val() + 1;
        } else {
            self.waited.next = 0.into();
        }
        self.ack.next = self.access.val();
        self.map.address.next = self.address.val();
        self.in_ram.next = self.map.in_ram.val() && !self.primer.busy.val();
        self.from_ram.next = self.in_ram.val();
        if self.from_ram.val() {
            self.read_data.next = self.memory.read_data.val();
        } else {
            self.read_data.next = self.peripherals.read_data.val() | self.own_pool.read_data.val();
        }
        self.processor.bus.ack.next = self.ack.val() && !self.htif.busy.val();
        self.processor.bus.read_data.next = self.read_data.val();
        self.htif.bus.ack.next = self.ack.val();
        self.htif.bus.read_data.next = self.read_data.val();

        self.memory.running.next = self.supervisor.running.val();
        self.memory.access.next = self.access.val() && self.in_ram.val();
        self.memory.write.next = self.write.val();
        self.memory.address.next = self.map.word.val();
        self.memory.select.next = self.select.val();
        self.memory.write_data.next = self.write_data.val();
        self.memory.wipe.next = self.supervisor.wipe.val();

        self.peripherals.running.next = self.supervisor.running.val();
        self.peripherals.access.next = self.access.val() && !self.in_ram.val() && !self.primer.busy.val();
        self.peripherals.priming.next = self.primer.busy.val();
        self.peripherals.primer_word.next = self.primer.word.val();
        self.peripherals.write.next = self.write.val();
        self.peripherals.address.next = self.address.val();
        self.peripherals.select.next = self.select.val();
        self.peripherals.write_data.next = self.write_data.val();

        self.boots.next = false;
        self.supervisor.halted.next = false;
        for i in 0..self.tick.len() {
            Bundles::link(&mut self.modes.early[i], &mut self.processor.seen[i].tick);
            self.modes.early[i].context_id.next =
                self.processor.seen[i].tick.context_id.val() | self.peripherals.context_id.val();
            self.modes.retired[i].next = self.processor.seen[i].retired.val();
            self.modes.privilege[i].next = self.processor.seen[i].privilege.val();
            Bundles::link(&mut self.tick[i], &mut self.modes.late[i]);
            self.tick[i].valid.next = self.processor.seen[i].tick.valid.val() && !self.primer.busy.val();
            self.tick[i].halt.next = self.supervisor.ended.val();
            if !self.tap_marks.val() && self.place[i].port.val() == 0 {
                self.tick[i].mark.next = self.peripherals.mark.val();
            }
            Bundles::link(&mut self.profiler.tick[i], &mut self.tick[i]);
            Bundles::link(&mut self.remote.tick[i], &mut self.tick[i]);
            self.boots.next = self.boots.val() || self.processor.seen[i].is_booting.val();
            self.supervisor.halted.next = self.supervisor.halted.val() || self.processor.seen[i].tick.halt.val();
        }

        Bundles::link(&mut self.own_pool.tick, &mut self.tick[0]);
        self.own_pool.running.next = self.supervisor.running.val();
        self.own_pool.access.next = self.peripherals.for_pool.val();
        self.own_pool.write.next = self.write.val();
        self.own_pool.offset.low = self.address.val();
        self.own_pool.write_data.next = self.write_data.val();

        // Those who only listen.
        Bundles::join(&mut self.supervisor.notice, &mut self.peripherals.notice);
        self.supervisor.wiping.next = self.memory.wiping.val();
        for h in 0..self.supervisor.step.len() {
            self.processor.entry[h].next = self.supervisor.entry[h].val();
            for i in 0..self.tick.len() {
                if self.place[i].hart.val() == h && self.place[i].port.val() == 0 {
                    self.supervisor.step[h].pc.low = self.tick[i].pc_high.val() << 32 | self.tick[i].pc.val();
                    self.supervisor.step[h].translated.next =
                        self.has_mmu.val() && self.processor.seen[i].privilege.val() != mode::MACHINE;
                    self.supervisor.step[h].retired.next =
                        self.processor.seen[i].tick.valid.val() && self.processor.seen[i].retired.val();
                    self.supervisor.step[h].trapped.next =
                        self.processor.seen[i].tick.valid.val() && self.processor.seen[i].trapped.val();
                    self.supervisor.step[h].cause.next = self.processor.seen[i].cause.val();
                    self.supervisor.step[h].is_parked.next = self.processor.seen[i].is_parked.val();
                    self.supervisor.step[h].may_move.next =
                        self.peripherals.notice.alarm_set.val() || self.processor.seen[i].may_wake.val();
                } else if self.place[i].hart.val() == h
                    && self.tick[i].valid.val()
                    && self.tick[i].pc.val() != self.supervisor.step[h].pc.val().get_bits::<32>(0)
                {
                    self.supervisor.step[h].may_move.next = true;
                }
            }
        }
        self.supervisor.armed.next = self.profiler.armed.val() || self.remote.armed.val();
        self.remote.asks.next = self.supervisor.asks.val();
        self.supervisor.unsettled.next = self.processor.seen[0].unsettled.val();
        if self.tap_marks.val() {
            self.supervisor.reads.next = self.processor.seen[0].loads.val();
            self.supervisor.read_address.next = self.processor.seen[0].load_address.val();
        } else {
            self.supervisor.reads.next = self.access.val() && !self.write.val() && !self.boots.val();
            self.supervisor.read_address.next = self.address.val();
        }
        self.witness.retired.next =
            self.tick[0].valid.val() && self.processor.seen[0].retired.val() && !self.tick[0].pc_high.val().any();
        self.witness.pc.next = self.processor.seen[0].tick.pc.val();
        self.witness.word.next = self.processor.seen[0].word.val();
        self.witness.address.next = self.link.bus.address.val();
        self.profiler.clocks.fast_clk.next = self.fast_clk.val();
        self.profiler.clocks.calls_clk.next = self.calls_clk.val();
        self.calls_awake.next = self.profiler.awake.calls_awake.val();

        // The host's bus.
        self.link.uart_rx.next = self.uart_rx.val();
        self.uart_tx.next = self.link.uart_tx.val();
        Bundles::join(&mut self.eth, &mut self.link.eth);
        Bundles::join(&mut self.i2c, &mut self.profiler.i2c);
        self.for_core.next = (self.link.bus.address.val() ^ unit::CORE) >> self.core_span.val() == 0;
        self.for_supervisor.next = self.link.bus.address.val() >> 24 == unit::SOC >> 24;
        self.for_memory.next = self.link.bus.address.val() >> 28 == unit::MEMORY >> 28;
        self.profiler.bus.write.next = self.link.bus.write.val();
        self.profiler.bus.address.low = self.link.bus.address.val();
        self.profiler.bus.write_data.next = self.link.bus.write_data.val();
        self.profiler.bus.start.next = self.link.bus.start.val() && self.for_core.val();
        self.remote.bus.write.next = self.link.bus.write.val();
        self.remote.bus.address.low = self.link.bus.address.val();
        self.remote.bus.write_data.next = self.link.bus.write_data.val();
        self.remote.bus.start.next = self.link.bus.start.val() && self.for_core.val();
        self.supervisor.host_start.next = self.link.bus.start.val() && self.for_supervisor.val();
        self.supervisor.host_write.next = self.link.bus.write.val();
        self.supervisor.host_address.low = self.link.bus.address.val();
        self.supervisor.host_data.next = self.link.bus.write_data.val();
        self.memory.host_start.next = self.link.bus.start.val() && self.for_memory.val();
        self.memory.host_write.next = self.link.bus.write.val();
        self.memory.host_address.low = self.link.bus.address.val();
        self.memory.host_data.next = self.link.bus.write_data.val();
        self.answered.next = self.asked.val();
        self.asked.next = self.link.bus.start.val() && !self.for_core.val();
        if self.asked.val() && self.for_supervisor.val() {
            self.answer.next = self.supervisor.host_read_data.val();
        } else if self.asked.val() {
            self.answer.next = self.memory.host_read_data.val();
        }
        self.link.bus.done.next = self.answered.val() || self.profiler.bus.done.val() || self.remote.bus.done.val();
        if self.for_core.val() {
            self.link.bus.read_data.next = self.profiler.bus.read_data.val() | self.remote.bus.read_data.val();
        } else {
            self.link.bus.read_data.next = self.answer.val() | self.witness.read_data.val();
        }

        Bundles::join(&mut self.shortcut, &mut self.link.shortcut);
        self.monitor.busy.next = self.supervisor.running.val()
            || self.primer.busy.val()
            || self.memory.wiping.val()
            || self.profiler.busy.val();
        self.monitor.running.next = self.supervisor.running.val();
        self.monitor.pc.next = self.processor.seen[0].tick.pc.val();
        self.monitor.events.next = self.processor.seen[0].tick.events.val();
        self.monitor.request.next = self.processor.bus.request.val();
        self.monitor.ack.next = self.processor.bus.ack.val();
        self.monitor.write.next = self.processor.bus.write.val();
        self.monitor.address.next = self.processor.bus.address.val() << 2;
        if self.processor.bus.write.val() {
            self.monitor.data.next = self.processor.bus.write_data.val();
        } else {
            self.monitor.data.next = self.processor.bus.read_data.val();
        }
    }
}
