//! A delay line.

use super::*;

/// `late` is `early` from a fixed number of clocks before. Reset does not empty it.
#[derive(LogicBlock, Default)]
pub(crate) struct Delay {
    pub early: Input,
    pub late: Output,
    stage: Vec<Pipe>,
}

impl Delay {
    pub fn new(width: usize, clocks: usize) -> Self {
        Self { early: Input::new(width), late: Output::new(width), stage: many(clocks, |_| Pipe::new(width)) }
    }
}

impl Logic for Delay {
    #[hdl_gen]
    fn update(&mut self) {
        self.late.next = self.early.val();
        for i in 0..self.stage.len() {
            self.late.next = self.stage[i].val();
        }
        for i in 0..self.stage.len().min(1) {
            self.stage[i].next = self.early.val();
        }
        for i in 1..self.stage.len() {
            self.stage[i].next = self.stage[i - 1].val();
        }
    }
}
