//! Puts the words of an AXI4 master on the SoC's bus.

use super::BusMaster;
use super::bridges::Ports;
use crate::primitives::*;

#[derive(LogicState, Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    Reading,
    /// The master has not yet taken the word.
    Offering,
    Writing,
    Responding,
}

impl Narrow for Phase {}

/// For AXI4 and AXI4-Lite. It serves one burst at a time, of any kind and size, and a write before a read. A wide beat takes
/// a word on the bus for each of its own that it reads or writes.
#[derive(LogicBlock, Default)]
pub(super) struct AxiBridge {
    held: InputBit,
    cpu: Ports<INPUT, OUTPUT>,
    bus: BusMaster,

    /// The size of a beat, if the master has no port for that.
    read_size: Fixed,
    write_size: Fixed,
    /// It has none for the kind of burst.
    reads_onward: FixedBit,
    writes_onward: FixedBit,
    phase: RegOf<Phase>,
    /// One of more than 32 bits goes to the last page, where there is nothing.
    address: Pipe<32>,
    length: Pipe<8>,
    left: Pipe<8>,
    size: Pipe<3>,
    burst: Pipe<2>,
    id: Pipe,
    word: Vec<Pipe<32>>,
    is_wide: FixedBit,
    /// Which of the master's words the address is in, and that one's strobes.
    lane: Wire,
    strobes: Wire<4>,
    /// The bits of the address that lie within a beat.
    in_beat: Wire<7>,
    ends_beat: WireBit,
    /// The write has nothing in this word.
    skips: WireBit,
    moves_on: WireBit,
    offers: WireBit,
    /// The bits of the address that move from beat to beat. No burst crosses 4 KiB.
    moving: Wire<12>,
    following: Wire<12>,
}

impl AxiBridge {
    pub fn new(cpu: Ports<INPUT, OUTPUT>, width: &dyn Fn(&str) -> usize) -> Self {
        let words = cpu.rword.len();
        let size = |port: &str| Fixed::of(if width(port) == 0 { 2 + index_bits(words) } else { 0 });
        Self {
            cpu,
            read_size: size("arsize"),
            write_size: size("awsize"),
            reads_onward: FixedBit::of(width("arburst") == 0),
            writes_onward: FixedBit::of(width("awburst") == 0),
            id: Pipe::new(width("arid").max(width("awid"))),
            word: many(words, |_| Pipe::default()),
            is_wide: FixedBit::of(words > 1),
            lane: Wire::new(index_bits(words)),
            ..Self::default()
        }
    }
}

impl Logic for AxiBridge {
    #[hdl_gen]
    fn update(&mut self) {
        self.lane.low = self.address.val() >> 2;
        self.strobes.low = self.cpu.wstrb.val() >> (self.lane.val() << 2);
        self.in_beat.low = (true.to_bits() << self.size.val()) - 1;
        self.ends_beat.next =
            !self.is_wide.val() || ((self.address.val() & self.in_beat.val() ^ self.in_beat.val()) >> 2) == 0;
        self.skips.next = self.is_wide.val() && !self.strobes.val().any();
        self.bus.write.next = self.phase.val() == Phase::Writing;
        self.bus.request.next = self.phase.val() == Phase::Reading
            || self.phase.val() == Phase::Writing && self.cpu.wvalid.val().any() && !self.skips.val();
        self.bus.address.next = self.address.val() >> 2;
        self.bus.select.next = self.strobes.val();
        self.bus.write_data.next = self.cpu.wword[self.lane.val().index()].val();

        self.moves_on.next = self.phase.val() == Phase::Reading && self.bus.ack.val() && !self.ends_beat.val()
            || self.phase.val() == Phase::Writing
                && (self.bus.ack.val() || self.cpu.wvalid.val().any() && self.skips.val());
        self.offers.next = self.phase.val() == Phase::Reading && self.bus.ack.val() && self.ends_beat.val()
            || self.phase.val() == Phase::Offering;
        self.cpu.awready.next = (self.phase.val() == Phase::Idle).to_bits();
        self.cpu.arready.next = (self.phase.val() == Phase::Idle && !self.cpu.awvalid.val().any()).to_bits();
        self.cpu.wready.next = (self.moves_on.val() && self.ends_beat.val()).to_bits();
        self.cpu.bvalid.next = (self.phase.val() == Phase::Responding).to_bits();
        self.cpu.rvalid.next = self.offers.val().to_bits();
        self.cpu.rlast.next = (!self.left.val().any()).to_bits();
        self.cpu.rid.low = self.id.val();
        self.cpu.bid.low = self.id.val();
        for i in 0..self.word.len() {
            self.cpu.rword[i].next = self.word[i].val();
            if self.phase.val() != Phase::Offering && self.lane.val() == i {
                self.cpu.rword[i].next = self.bus.read_data.val();
                self.word[i].next = self.bus.read_data.val();
            }
        }

        if self.burst.val() == 0 {
            self.moving.next = self.in_beat.val();
        } else if self.burst.val() == 2 {
            self.moving.low = self.length.val() << self.size.val() | self.in_beat.val();
        } else {
            self.moving.next = 0xfff.into();
        }
        self.following.low = (self.address.val() | self.in_beat.val() & 3) + 1;
        if self.phase.val() == Phase::Idle && self.cpu.awvalid.val().any() {
            self.phase.next = Phase::Writing;
            self.address.low = self.cpu.awaddr.val();
            if (self.cpu.awaddr.val() >> 32).any() {
                self.address.low = self.cpu.awaddr.val() | 0xffff_f000_u32;
            }
            self.length.next = self.cpu.awlen.val();
            self.left.next = self.cpu.awlen.val();
            self.size.next = self.cpu.awsize.val() | self.write_size.val();
            self.burst.next = self.cpu.awburst.val() | self.writes_onward.val();
            self.id.next = self.cpu.awid.val();
        } else if self.phase.val() == Phase::Idle && self.cpu.arvalid.val().any() {
            self.phase.next = Phase::Reading;
            self.address.low = self.cpu.araddr.val();
            if (self.cpu.araddr.val() >> 32).any() {
                self.address.low = self.cpu.araddr.val() | 0xffff_f000_u32;
            }
            self.length.next = self.cpu.arlen.val();
            self.left.next = self.cpu.arlen.val();
            self.size.next = self.cpu.arsize.val() | self.read_size.val();
            self.burst.next = self.cpu.arburst.val() | self.reads_onward.val();
            self.id.next = self.cpu.arid.val();
        } else if self.offers.val() && !self.cpu.rready.val().any() {
            self.phase.next = Phase::Offering;
        } else if self.offers.val() || self.moves_on.val() {
            self.address.next = self.address.val() ^ (self.address.val() ^ self.following.val()) & self.moving.val();
            self.left.next = self.left.val() - self.ends_beat.val();
            if self.offers.val() && self.left.val().any() {
                self.phase.next = Phase::Reading;
            } else if self.offers.val() {
                self.phase.next = Phase::Idle;
            } else if self.ends_beat.val() && !self.left.val().any() {
                self.phase.next = Phase::Responding;
            }
        } else if self.phase.val() == Phase::Responding && self.cpu.bready.val().any() {
            self.phase.next = Phase::Idle;
        }
        if self.held.val() {
            self.phase.next = Phase::Idle;
        }
    }
}
