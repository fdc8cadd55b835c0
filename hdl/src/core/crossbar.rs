//! Puts the chosen events on the lanes.

use crate::primitives::*;
use statsmod_spec::Description;

/// Takes one clock. The lanes are all 0 for a clock that is not counted.
#[derive(LogicBlock, Default)]
pub(super) struct Crossbar {
    pub counted: InputBit,
    pub events: Input,
    pub write: InputBit,
    pub index: Input<8>,
    pub data: Input<32>,
    /// The lanes take the events that are `offered`.
    pub turn: InputBit,
    pub offered: Vec<Input>,
    pub late_counted: OutputBit,
    pub lanes: Output,

    /// Empty if every event has its own lane.
    choice: Vec<Reg>,
    switched: FixedBit,
    chosen: Wire,
    counted1: PipeBit,
    lanes1: Pipe,
}

impl Crossbar {
    pub fn new(design: &Description) -> Self {
        let choices = if design.has_crossbar() { design.lanes } else { 0 };
        Self {
            events: Input::new(design.events.len()),
            turn: InputBit::default().only_if(design.groups > 1),
            offered: many(if design.groups > 1 { choices } else { 0 }, |_| Input::new(index_bits(design.events.len()))),
            lanes: Output::new(design.lanes),
            choice: many(choices, |lane| Reg::new(index_bits(design.events.len())).resetting_to(lane)),
            switched: FixedBit::of(design.has_crossbar()),
            chosen: Wire::new(design.lanes),
            lanes1: Pipe::new(design.lanes),
            ..Self::default()
        }
    }
}

impl Logic for Crossbar {
    #[hdl_gen]
    fn update(&mut self) {
        if self.switched.val() {
            self.chosen.next = 0.into();
        } else {
            self.chosen.next = self.events.val();
        }
        for i in 0..self.choice.len() {
            self.chosen.next = self.chosen.val() | self.events.val().get_bit(self.choice[i].val()).to_bits() << i;
        }
        if self.turn.val() {
            for i in 0..self.offered.len() {
                self.choice[i].next = self.offered[i].val();
            }
        }
        if self.write.val() {
            for i in 0..self.choice.len() {
                if self.index.val() == i {
                    self.choice[i].next = self.data.val();
                }
            }
        }
        self.counted1.next = self.counted.val();
        if self.counted.val() {
            self.lanes1.next = self.chosen.val();
        } else {
            self.lanes1.next = 0.into();
        }
        self.late_counted.next = self.counted1.val();
        self.lanes.next = self.lanes1.val();
    }
}
