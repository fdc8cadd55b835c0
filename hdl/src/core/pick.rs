//! Reads one of many counts.

use crate::primitives::*;

/// A register stands behind each group of four choices. That is one LUT6 a bit, which synthesis cannot spoil by
/// merging it with what follows, and it halves the longest path.
#[derive(LogicBlock, Default)]
pub(super) struct Pick {
    pub read: InputBit,
    pub addressed: InputBit,
    pub index: Input,
    /// Three more follow the real ones. They have no bits, and fill the last group.
    pub choice: Vec<Input>,
    /// Choice `index` as it was at the last `read`, or 0 if that read was not `addressed` here.
    pub chosen: Output,

    /// Each stands at the place of its first choice, and those between have no bits.
    group: Vec<Pipe>,
}

impl Pick {
    pub fn new(choices: usize, width: usize) -> Self {
        Self {
            index: Input::new(index_bits(choices)),
            choice: many(choices + 3, |at| Input::new(width).only_if(at < choices)),
            chosen: Output::new(width),
            group: many(choices, |at| Pipe::new(width).only_if(at % 4 == 0)),
            ..Self::default()
        }
    }
}

impl Logic for Pick {
    #[hdl_gen]
    fn update(&mut self) {
        self.chosen.next = 0.into();
        for i in 0..self.group.len() {
            self.chosen.next = self.chosen.val() | self.group[i].val();
        }
        if self.read.val() {
            for i in 0..self.group.len() {
                if !self.addressed.val() || self.index.val() >> 2 << 2 != i {
                    self.group[i].next = 0.into();
                } else if self.index.val().get_bit(1) {
                    if self.index.val().get_bit(0) {
                        self.group[i].next = self.choice[i + 3].val();
                    } else {
                        self.group[i].next = self.choice[i + 2].val();
                    }
                } else if self.index.val().get_bit(0) {
                    self.group[i].next = self.choice[i + 1].val();
                } else {
                    self.group[i].next = self.choice[i].val();
                }
            }
        }
    }
}
