//! Says which harts wait for the shared bus behind another.

use crate::primitives::*;

/// It has no delay. Requests stand in the order in which they began, and those of one clock in the order of their harts.
#[derive(LogicBlock, Default)]
pub(super) struct Contention {
    /// Bit n is hart n's.
    pub asking: Input,
    pub behind: Output,

    were_asking: Pipe,
    /// For each hart: those below it, and those whose requests stand before its own.
    lower: Vec<Fixed>,
    ahead: Vec<Wire>,
    were_ahead: Vec<Pipe>,
}

impl Contention {
    pub fn new(harts: usize) -> Self {
        Self {
            asking: Input::new(harts),
            behind: Output::new(harts),
            were_asking: Pipe::new(harts),
            lower: many(harts, |hart| Fixed::of(ones(hart))),
            ahead: many(harts, |_| Wire::new(harts)),
            were_ahead: many(harts, |_| Pipe::new(harts)),
        }
    }
}

impl Logic for Contention {
    #[hdl_gen]
    fn update(&mut self) {
        self.were_asking.next = self.asking.val();
        self.behind.next = 0.into();
        for h in 0..self.ahead.len() {
            if self.were_asking.val().get_bit(h) {
                self.ahead[h].next = self.asking.val() & self.were_ahead[h].val();
            } else {
                self.ahead[h].next = self.asking.val() & (self.were_asking.val() | self.lower[h].val());
            }
            self.were_ahead[h].next = self.ahead[h].val();
            self.behind.next =
                self.behind.val() | (self.asking.val().get_bit(h) && self.ahead[h].val().any()).to_bits() << h;
        }
    }
}
