//! Gives the cores the instructions of one clock one after the other, on a faster clock.
//!
//! So triggers, regions, return stacks and both engines see one instruction at a time, and need no second port.

use super::Profiler;
use super::pacer::Pacer;
use crate::core::{Awake, Clocks, Gating, I2cPins, RegisterPort};
use crate::primitives::*;
use crate::tick::{Place, Tick};
use statsmod_spec::Description;

/// Takes several ticks in each `clk`, and counts them on `fast_clk`. That has at least one edge for each retire port in
/// a period of `clk`, and one with each of its edges.
#[derive(LogicBlock, Default)]
pub(super) struct Gearbox {
    tick: Vec<Bundle<INPUT, Tick>>,
    /// Clearing, or counting.
    busy: OutputBit,
    /// Counting, or waiting for the trigger.
    armed: OutputBit,
    bus: RegisterPort,
    i2c: Optional<I2cPins>,
    clocks: Bundle<INPUT, Clocks>,
    awake: Bundle<OUTPUT, Awake>,

    fast: FastSide,
    tick1: Vec<Bundle<PIPE, Tick>>,
    /// It turns over in every clock.
    beat: RegBit,
    started: RegBit,
    answers: RegBit,
    done: RegBit,
}

impl Gearbox {
    pub fn new(design: &Description) -> Self {
        let (mut clocks, awake) = Gating::None.ports(design);
        clocks.fast_clk = Flag::default();
        Self {
            tick: Tick::all(design),
            bus: RegisterPort::of_harts(design),
            clocks,
            awake,
            fast: FastSide::new(design),
            tick1: Tick::all(design),
            ..Self::default()
        }
    }
}

impl Logic for Gearbox {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.tick.len() {
            Bundles::link(&mut self.fast.tick[i], &mut self.tick1[i]);
            Bundles::link(&mut self.tick1[i], &mut self.tick[i]);
        }
        self.beat.next = !self.beat.val();
        self.fast.beat.next = self.beat.val();
        self.busy.next = self.fast.busy.val();
        self.armed.next = self.fast.armed.val();

        self.started.next = self.bus.start.val();
        Bundles::join(&mut self.bus, &mut self.fast.bus);
        self.fast.bus.start.next = self.started.val();
        self.answers.next = self.fast.bus.done.val();
        self.done.next = self.answers.val() != self.fast.bus.done.val();
        self.bus.done.next = self.done.val();
    }
}

/// The part of the gearbox that runs on the fast clock. Its `bus_done` turns over at each answer.
#[derive(LogicBlock, Default)]
struct FastSide {
    tick: Vec<Bundle<INPUT, Tick>>,
    beat: InputBit,
    busy: OutputBit,
    armed: OutputBit,
    bus: RegisterPort,

    pacer: Optional<Pacer>,
    has_pacer: FixedBit,
    profiler: Optional<Profiler>,
    place: Vec<Place>,
    ports: Fixed,
    last_beat: RegBit,
    /// Whose turn it is. It stays at the number of ports, which is nobody's.
    port: Wire,
    next_port: Reg,
    picked: Vec<Bundle<WIRE, Tick>>,
    answers: RegBit,
}

impl FastSide {
    fn new(design: &Description) -> Self {
        let port = value_bits(design.retire_ports as u64);
        let pacer = Pacer::new(design);
        Self {
            tick: Tick::all(design),
            bus: RegisterPort::of_harts(design),
            pacer: if design.flow { Optional::new(Some(pacer)) } else { Optional::absent(pacer) },
            has_pacer: FixedBit::of(design.flow),
            profiler: Optional::standing_for(Some(Profiler::of_harts(design, Gating::None))),
            place: Place::all(design),
            ports: Fixed::of(design.retire_ports),
            port: Wire::new(port),
            next_port: Reg::new(port),
            picked: Tick::of_harts(design),
            ..Self::default()
        }
    }
}

impl Logic for FastSide {
    #[hdl_gen]
    fn update(&mut self) {
        self.last_beat.next = self.beat.val();
        self.port.next = self.next_port.val();
        if self.beat.val() != self.last_beat.val() {
            self.port.next = 0.into();
        }
        self.next_port.next = self.port.val() + (self.port.val() != self.ports.val());
        for h in 0..self.picked.len() {
            for i in 0..self.tick.len() {
                if self.place[i].hart.val() == h {
                    if self.place[i].port.val() == 0 || self.place[i].port.val() == self.port.val() {
                        Bundles::link(&mut self.picked[h], &mut self.tick[i]);
                    } else if self.place[i].port.val() > self.port.val() && self.tick[i].valid.val() {
                        self.picked[h].sharing.precedes.next = true;
                    }
                }
            }
            self.picked[h].sharing.follows.next = self.port.val().any();
            if self.port.val() == self.ports.val() {
                self.picked[h].valid.next = false;
                self.picked[h].halt.next = false;
            }
            Bundles::link(&mut self.pacer.early[h], &mut self.picked[h]);
            Bundles::link(&mut self.profiler.tick[h], &mut self.picked[h]);
            if self.has_pacer.val() {
                Bundles::link(&mut self.profiler.tick[h], &mut self.pacer.late[h]);
            }
        }
        self.busy.next = self.profiler.busy.val();
        self.armed.next = self.profiler.armed.val();

        Bundles::join(&mut self.bus, &mut self.profiler.bus);
        self.profiler.bus.start.next = self.bus.start.val() && self.beat.val() != self.last_beat.val();
        self.answers.next = self.answers.val() != self.profiler.bus.done.val();
        self.bus.done.next = self.answers.val();
    }
}
