//! Times each run of a region.

use crate::primitives::*;
use statsmod_spec::Description;

/// A lap ends before a clock that has `closed`. Its figures are in two clocks later.
#[derive(LogicBlock, Default)]
pub(super) struct Stopwatch {
    pub clear: InputBit,
    pub awake: InputBit,
    pub counted: InputBit,
    /// An instruction of the lap retires in a clock that another owns.
    pub shares: InputBit,
    pub closed: InputBit,
    pub laps: Output<48>,
    /// Of all laps, the one that is running included.
    pub clocks: Output<48>,
    pub running: Output<48>,
    pub shortest: Output<48>,
    pub longest: Output<48>,
    /// The lap that has just ended is the longest so far.
    pub is_longest: OutputBit,

    lap_count: Pipe<48>,
    spent: Pipe<48>,
    length: Pipe<48>,
    last: Pipe<48>,
    fresh: PipeBit,
    least: Pipe<48>,
    most: Pipe<48>,
    has_shared: PipeBit,
}

impl Stopwatch {
    pub fn new(design: &Description) -> Self {
        let is_geared = design.retire_ports > 1;
        let (shares, has_shared) = (InputBit::default().only_if(is_geared), PipeBit::default().only_if(is_geared));
        Self { shares, has_shared, ..Self::default() }
    }
}

impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        self.laps.next = self.lap_count.val();
        self.clocks.next = self.spent.val();
        self.running.next = self.length.val();
        self.shortest.next = self.least.val();
        self.longest.next = self.most.val();
        self.is_longest.next = self.fresh.val() && self.last.val() > self.most.val();
        if self.awake.val() {
            if self.fresh.val() {
                self.lap_count.next = self.lap_count.val() + 1;
                if self.last.val() < self.least.val() {
                    self.least.next = self.last.val();
                }
                if self.is_longest.val() {
                    self.most.next = self.last.val();
                }
            }
            // A marker can end a region in which no clock was counted.
            self.fresh.next = self.closed.val() && (self.length.val().any() || self.has_shared.val());
            self.has_shared.next = self.shares.val() || self.has_shared.val() && !self.closed.val();
            self.last.next = self.length.val();
            self.spent.next = self.spent.val() + self.counted.val();
            if self.closed.val() {
                self.length.next = self.counted.val().to_bits();
            } else {
                self.length.next = self.length.val() + self.counted.val();
            }
        }
        if self.clear.val() {
            self.lap_count.next = 0.into();
            self.spent.next = 0.into();
            self.length.next = 0.into();
            self.fresh.next = false;
            self.has_shared.next = false;
            self.least.next = 0xffff_ffff_ffff_u64.into();
            self.most.next = 0.into();
        }
    }
}
