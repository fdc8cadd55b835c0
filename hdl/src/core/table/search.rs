//! A pipelined binary search: one RAM for each level of the tree, one look-up in every clock.

use crate::primitives::*;

/// Levels from this size on may land in block RAM, whose output is too slow to compare in one clock.
const BLOCK_RAM_WORDS: usize = 64;
/// Smaller levels from this size on are so many LUTs that their address must come from a register.
const WIDE_WORDS: usize = 32;

/// `row` is the last row that starts at or below `pc`. Row 0 starts at 0.
#[derive(LogicBlock, Default)]
pub(super) struct Search {
    pub pc: Input,
    /// `write_row` and `start` must hold for one more clock.
    pub write: InputBit,
    pub write_row: Input,
    pub start: Input,
    pub row: Output,
    level: Vec<Level>,
    /// The lowest set bit of the row being written, which picks the level.
    writing: Reg,
    last_level: Fixed,
}

impl Search {
    pub fn new(rows: usize, pc_bits: usize) -> Self {
        let levels = index_bits(rows);
        Self {
            pc: Input::new(pc_bits),
            write_row: Input::new(levels),
            start: Input::new(pc_bits),
            row: Output::new(levels),
            writing: Reg::new(levels),
            last_level: Fixed::of(levels - 1),
            level: many(levels, |depth| Level::new(depth, levels, pc_bits)),
            ..Self::default()
        }
    }

    /// Clocks from `pc` to `row`.
    pub fn latency(&self) -> usize {
        (0..self.level.len()).map(Level::latency).sum()
    }
}

impl Logic for Search {
    #[hdl_gen]
    fn update(&mut self) {
        if self.write.val() {
            self.writing.next = self.write_row.val() & (!self.write_row.val() + 1);
        } else {
            self.writing.next = 0.into();
        }
        self.level[0].pc.next = self.pc.val();
        for i in 1..self.level.len() {
            self.level[i].pc.next = self.level[i - 1].late_pc.val();
            self.level[i].path.next = self.level[i - 1].longer_path.val();
        }
        for i in 0..self.level.len() {
            self.level[i].write.next = self.writing.val().get_bit(self.last_level.val() - i);
            self.level[i].write_row.next = self.write_row.val();
            self.level[i].start.next = self.start.val();
            self.row.next = self.level[i].longer_path.val();
        }
    }
}

/// Decides one bit of the row. It holds the starts of the rows whose lowest set bit is that bit.
#[derive(LogicBlock, Default)]
struct Level {
    pc: Input,
    /// The bits of the row that the levels above have decided.
    path: Input,
    write: InputBit,
    write_row: Input,
    start: Input,
    late_pc: Output,
    longer_path: Output,

    /// The root is one register, and every other level a RAM.
    root: Pipe,
    starts: Optional<Ram>,
    address_delay: Optional<Delay>,
    start_delay: Delay,
    pc_delay: Delay,
    path_delay: Optional<Delay>,
    /// How many bits of a row lie below the path.
    tail_bits: Fixed,
}

impl Level {
    fn new(depth: usize, levels: usize, pc_bits: usize) -> Self {
        let latency = Self::latency(depth);
        let wait = usize::from((WIDE_WORDS..BLOCK_RAM_WORDS).contains(&(1 << depth)));
        Self {
            pc: Input::new(pc_bits),
            path: Input::new(depth),
            write_row: Input::new(levels),
            start: Input::new(pc_bits),
            late_pc: Output::new(pc_bits),
            longer_path: Output::new(depth + 1),
            root: Pipe::new(pc_bits).only_if(depth == 0),
            starts: Optional::new((depth > 0).then(|| Ram::new(1 << depth, pc_bits))),
            address_delay: Optional::new((depth > 0).then(|| Delay::new(depth, wait))),
            start_delay: Delay::new(pc_bits, latency - wait - 1),
            pc_delay: Delay::new(pc_bits, latency),
            path_delay: Optional::new((depth > 0).then(|| Delay::new(depth, latency - wait))),
            tail_bits: Fixed::of(levels - depth),
            ..Self::default()
        }
    }

    fn latency(depth: usize) -> usize {
        if 1 << depth >= WIDE_WORDS { 2 } else { 1 }
    }
}

impl Logic for Level {
    #[hdl_gen]
    fn update(&mut self) {
        if self.write.val() {
            self.root.next = self.start.val();
        }
        self.starts.write.next = self.write.val().to_bits();
        self.starts.write_address.next = self.write_row.val() >> self.tail_bits.val();
        self.starts.write_data.next = self.start.val();
        self.starts.read.next = true;
        self.address_delay.early.next = self.path.val();
        self.starts.read_address.next = self.address_delay.late.val();

        self.start_delay.early.next = self.root.val() | self.starts.read_data.val();
        self.pc_delay.early.next = self.pc.val();
        self.path_delay.early.next = self.address_delay.late.val();
        self.late_pc.next = self.pc_delay.late.val();
        self.longer_path.next =
            self.path_delay.late.val() << 1 | (self.pc_delay.late.val() >= self.start_delay.late.val());
    }
}
