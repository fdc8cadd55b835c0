//! Consistent overhead byte stuffing, which frees the byte 0 to end a frame.

use crate::primitives::*;

/// Takes one clock and cannot be held up. A frame that was cut short fails its checksum later.
#[derive(LogicBlock, Default)]
pub(super) struct Unstuffer {
    pub in_valid: InputBit,
    pub in_data: Input<8>,
    pub valid: OutputBit,
    pub ends: OutputBit,
    pub data: Output<8>,

    /// Bytes left in this block.
    left: Reg<8>,
    owes_zero: RegBit,
    valid1: RegBit,
    ends1: PipeBit,
    data1: Pipe<8>,
}

impl Logic for Unstuffer {
    #[hdl_gen]
    fn update(&mut self) {
        self.valid.next = self.valid1.val();
        self.ends.next = self.ends1.val();
        self.data.next = self.data1.val();
        self.valid1.next = self.in_valid.val();
        if self.in_valid.val() {
            self.ends1.next = self.in_data.val() == 0;
            if self.in_data.val() == 0 {
                self.left.next = 0.into();
                self.owes_zero.next = false;
            } else if self.left.val().any() {
                self.data1.next = self.in_data.val();
                self.left.next = self.left.val() - 1;
            } else {
                self.valid1.next = self.owes_zero.val();
                self.data1.next = 0.into();
                self.left.next = self.in_data.val() - 1;
                self.owes_zero.next = self.in_data.val() != 255;
            }
        }
    }
}

/// A block's length goes before it, so a block leaves the ring only once it is closed. The ring
/// holds two, which keeps the UART busy.
#[derive(LogicBlock, Default)]
pub(super) struct Stuffer {
    pub in_valid: InputBit,
    pub in_ends: InputBit,
    pub in_data: Input<8>,
    pub in_ready: OutputBit,
    pub valid: OutputBit,
    pub data: Output<8>,
    pub ready: InputBit,

    ring: Ram,
    /// Where the open block's length will go. All before it may leave.
    opening: Reg<9>,
    /// The open block's length, which counts its own byte.
    length: Reg<8>,
    tail: Reg<9>,
    /// The frame's closing zero is still to write.
    delimit: RegBit,
    fetched: RegBit,
    head: Wire<9>,
    room: WireBit,
    fetch: WireBit,
}

impl Stuffer {
    pub fn new() -> Self {
        Self { ring: Ram::new(512, 8), length: Reg::of(1), ..Self::default() }
    }
}

impl Logic for Stuffer {
    #[hdl_gen]
    fn update(&mut self) {
        self.head.next = self.opening.val() + self.length.val();
        self.room.next = (self.head.val() + 1).get_bits::<9>(0) != self.tail.val();
        self.in_ready.next = self.room.val() && !self.delimit.val() && self.length.val() != 255;
        self.ring.write.next = 0.into();
        self.ring.write_address.next = self.opening.val();
        self.ring.write_data.next = self.length.val();
        if self.room.val() && (self.in_valid.val() || self.delimit.val() || self.length.val() == 255) {
            self.ring.write.next = 1.into();
            if self.in_ready.val() && !self.in_ends.val() && self.in_data.val().any() {
                self.ring.write_address.next = self.head.val();
                self.ring.write_data.next = self.in_data.val();
                self.length.next = self.length.val() + 1;
            } else {
                if self.delimit.val() {
                    self.ring.write_data.next = 0.into();
                }
                self.opening.next = self.head.val();
                self.length.next = 1.into();
                self.delimit.next = self.in_ready.val() && self.in_ends.val();
            }
        }

        self.fetch.next = self.tail.val() != self.opening.val() && (!self.fetched.val() || self.ready.val());
        self.ring.read.next = self.fetch.val();
        self.ring.read_address.next = self.tail.val();
        if self.fetch.val() {
            self.tail.next = self.tail.val() + 1;
            self.fetched.next = true;
        } else if self.ready.val() {
            self.fetched.next = false;
        }
        self.valid.next = self.fetched.val();
        self.data.next = self.ring.read_data.val();
    }
}
