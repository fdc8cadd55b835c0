//! The low bits of one lane's counts, which take an event in every clock.

use crate::primitives::*;

/// Reads a row in stage 0 and writes it back in stage 2. The counts run freely modulo their width.
#[derive(LogicBlock, Default)]
pub(super) struct Lane {
    /// Stage 0.
    pub read_row: Input,
    /// Stage 0: `read_row` is the host's, or with a copy, `host_row` is wanted as well.
    pub host_reads: InputBit,
    pub host_row: Input,
    /// Stage 2: 0 for the RAM, 1 or 2 for the sum of that many clocks ago, 3 for zero.
    pub source: Input<2>,
    pub fired: InputBit,
    pub write: InputBit,
    pub write_row: Input,
    /// Stage 2: the top bit of what is written.
    pub top: OutputBit,
    /// Stage 2: what the host asked for, without its top bit.
    pub for_host: Output,

    counts: Ram,
    copy: Optional<Ram>,
    has_copy: FixedBit,
    top_bit: Fixed,
    fetched: Pipe,
    sum1: Pipe,
    sum2: Pipe,
    old: Wire,
    sum: Wire,
}

impl Lane {
    pub fn new(rows: usize, bits: usize, has_copy: bool) -> Self {
        let row = || Input::new(index_bits(rows));
        Self {
            read_row: row(),
            host_row: row().only_if(has_copy),
            host_reads: InputBit::default().only_if(has_copy),
            write_row: row(),
            for_host: Output::new(bits - 1),
            counts: Ram::new(rows, bits),
            copy: Optional::new(has_copy.then(|| Ram::new(rows, bits - 1))),
            has_copy: FixedBit::of(has_copy),
            top_bit: Fixed::of(bits - 1),
            fetched: Pipe::new(bits),
            sum1: Pipe::new(bits),
            sum2: Pipe::new(bits),
            old: Wire::new(bits),
            sum: Wire::new(bits),
            ..Self::default()
        }
    }
}

impl Logic for Lane {
    #[hdl_gen]
    fn update(&mut self) {
        self.counts.read.next = true;
        self.counts.read_address.next = self.read_row.val();
        self.fetched.next = self.counts.read_data.val();
        match self.source.val().index() {
            0 => self.old.next = self.fetched.val(),
            1 => self.old.next = self.sum1.val(),
            2 => self.old.next = self.sum2.val(),
            _ => self.old.next = 0.into(),
        }
        self.sum.next = self.old.val() + self.fired.val();
        self.sum1.next = self.sum.val();
        self.sum2.next = self.sum1.val();
        self.top.next = self.sum.val().get_bit(self.top_bit.val());
        self.counts.write.next = self.write.val().to_bits();
        self.counts.write_address.next = self.write_row.val();
        self.counts.write_data.next = self.sum.val();

        self.copy.write.next = self.write.val().to_bits();
        self.copy.write_address.next = self.write_row.val();
        self.copy.write_data.next = self.sum.val();
        self.copy.read.next = self.host_reads.val();
        self.copy.read_address.next = self.host_row.val();
        if self.has_copy.val() {
            self.for_host.next = self.copy.read_data.val();
        } else {
            self.for_host.next = self.fetched.val();
        }
    }
}
