//! One plain counter for each lane, against which the host checks the engines.

use crate::primitives::*;
use statsmod_spec::Description;

/// No count of an engine exceeds its lane's total, so these also detect every overflow.
#[derive(LogicBlock, Default)]
pub(super) struct Totals {
    pub clear: InputBit,
    pub lanes: Input,
    pub index: Input<20>,
    /// The total of lane `index`.
    pub count: Output,
    pub overflow: Output,

    /// One bit wider than a count. The extra bit sticks once it is set.
    total: Vec<Pipe>,
    top: Fixed,
}

impl Totals {
    pub fn new(design: &Description) -> Self {
        Self {
            lanes: Input::new(design.lanes),
            count: Output::new(design.counter_bits),
            overflow: Output::new(design.lanes),
            total: many(design.lanes, |_| Pipe::new(design.counter_bits + 1)),
            top: Fixed::of(design.counter_bits),
            ..Self::default()
        }
    }
}

impl Logic for Totals {
    #[hdl_gen]
    fn update(&mut self) {
        self.count.next = self.total[self.index.val().index()].val();
        self.overflow.next = 0.into();
        for i in 0..self.total.len() {
            self.overflow.next = self.overflow.val() | self.total[i].val() >> self.top.val() << i;
        }
        if self.clear.val() {
            for i in 0..self.total.len() {
                self.total[i].next = 0.into();
            }
        } else {
            for i in 0..self.total.len() {
                self.total[i].next = (self.total[i].val() + self.lanes.val().get_bit(i))
                    | self.total[i].val() >> self.top.val() << self.top.val();
            }
        }
    }
}
