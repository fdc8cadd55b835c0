//! The tap for any CPU: a [`Channel`] for each retire port of each hart.

use super::Seen;
use super::channel::{Channel, History};
use super::contention::Contention;
use super::terms::Probe;
use crate::primitives::*;
use crate::tick::Place;
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, Wiring};

/// Its outputs are one clock behind the CPU. Those of all harts become valid together.
#[derive(LogicBlock, Default)]
pub(crate) struct CustomTap {
    pub held: InputBit,
    /// Each hart's.
    pub entry: Vec<Input<32>>,
    /// The first instructions after reset are not the program's, and are not shown. The last of them is at `stub_end`.
    pub is_diverted: InputBit,
    pub stub_end: Input<32>,
    pub probe: Vec<Input>,
    pub bus_busy: InputBit,
    pub bus_read: InputBit,
    pub bus_wrote: InputBit,
    pub seen: Vec<Seen>,

    channel: Vec<Channel>,
    place: Vec<Place>,
    /// What each channel leaves to the next, and each hart to its next clock.
    passed: Vec<Bundle<WIRE, History>>,
    history: Vec<Bundle<PIPE, History>>,
    contention: Optional<Contention>,
    begins: WireBit,
    running: RegBit,
}

impl CustomTap {
    pub fn seen(design: &Design) -> Vec<Seen> {
        many(design.description().ticks(), |_| Channel::seen(design))
    }

    pub fn new(design: &Design, cpu: &Cpu, wiring: &Wiring) -> Self {
        let (description, ports) = (design.description(), design.retire_ports());
        Self {
            entry: many(description.harts, |_| Input::default()),
            probe: Probe::all(design, wiring).iter().map(|probe| Input::new(probe.width)).collect(),
            seen: Self::seen(design),
            channel: many(description.ticks(), |at| Channel::new(design, cpu, wiring, at / ports, at % ports)),
            place: Place::all(&description),
            passed: many(description.ticks(), |_| History::of(design)),
            history: many(description.harts, |_| History::of(design)),
            contention: Optional::new(cpu.bus_request.as_ref().map(|_| Contention::new(description.harts))),
            ..Self::default()
        }
    }
}

impl Logic for CustomTap {
    #[hdl_gen]
    fn update(&mut self) {
        self.begins.next = false;
        self.contention.asking.next = 0.into();
        for i in 0..self.channel.len() {
            for p in 0..self.probe.len() {
                self.channel[i].probe[p].next = self.probe[p].val();
            }
            self.channel[i].held.next = self.held.val();
            self.channel[i].running.next = self.running.val();
            self.channel[i].stub_end.next = self.stub_end.val();
            self.channel[i].bus_busy.next = self.bus_busy.val();
            self.channel[i].bus_read.next = self.bus_read.val();
            self.channel[i].bus_wrote.next = self.bus_wrote.val();
            self.channel[i].is_behind.next = self.contention.behind.val().get_bit(self.place[i].hart.val());
            self.contention.asking.next =
                self.contention.asking.val() | self.channel[i].asks.val().to_bits() << self.place[i].hart.val();
            self.begins.next = self.begins.val() || self.channel[i].begins.val();
            Bundles::link(&mut self.passed[i], &mut self.channel[i].later);
            Bundles::join(&mut self.seen[i], &mut self.channel[i].seen);
        }
        self.running.next = !self.held.val() && (self.running.val() || self.begins.val());

        for i in 1..self.channel.len() {
            Bundles::link(&mut self.channel[i].earlier, &mut self.passed[i - 1]);
        }
        for h in 0..self.history.len() {
            for i in 0..self.channel.len() {
                if self.place[i].hart.val() == h {
                    if self.place[i].port.val() == 0 {
                        Bundles::link(&mut self.channel[i].earlier, &mut self.history[h]);
                    }
                    Bundles::link(&mut self.history[h], &mut self.passed[i]);
                }
            }
            self.history[h].has_retired.next = false;
            if self.held.val() {
                self.history[h].is_booting.next = self.is_diverted.val();
                self.history[h].had_trapped.next = false;
                self.history[h].expands.next = false;
                self.history[h].next_owner.next = self.entry[h].val();
            }
        }
    }
}
