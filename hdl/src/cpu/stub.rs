//! The instructions that take a CPU from its fixed first address to the program's entry.

use crate::primitives::*;
use statsmod_spec::design::Cpu;

/// Two instructions jump through `t0`. On RV64, or if the harts' entries differ, six look the entry up by `mhartid`, in the
/// table that follows them, and use `t1` too. Its answer comes a clock after the address.
#[derive(LogicBlock, Default)]
pub(super) struct Stub {
    pub entry: Vec<Input<32>>,
    /// In words.
    pub address: Input<30>,
    /// Some entry is not the first address.
    pub is_needed: OutputBit,
    /// The address of its jump.
    pub last: Output<32>,
    pub answers: OutputBit,
    pub word: Output<32>,

    boot: Fixed,
    is_wide: FixedBit,
    code: Vec<Fixed>,
    is_long: WireBit,
    offset: Wire<30>,
    is_near: PipeBit,
    place: Pipe<4>,
    slot: Wire<3>,
}

impl Stub {
    pub fn without_code(entry: Vec<Input<32>>) -> Self {
        Self { entry, ..Self::default() }
    }

    pub fn of(cpu: &Cpu) -> Option<Self> {
        let is_wide = cpu.processor().isa.address_bits() > 32;
        let code: [u32; 6] = [
            0xf140_22f3,                                     // csrr t0, mhartid
            0x0022_9293,                                     // slli t0, t0, 2
            0x0000_0317,                                     // auipc t1, 0
            0x0062_82b3,                                     // add t0, t0, t1
            if is_wide { 0x0182_e283 } else { 0x0182_a283 }, // lwu or lw t0, 24(t0)
            0x0002_8067,                                     // jr t0
        ];
        Some(Self {
            entry: many(cpu.harts.len().max(1), |_| Input::default()),
            boot: Fixed::of(cpu.boot_address()?),
            is_wide: FixedBit::of(is_wide),
            code: code.map(Fixed::of).into(),
            ..Self::default()
        })
    }
}

impl Logic for Stub {
    #[hdl_gen]
    fn update(&mut self) {
        self.is_needed.next = false;
        self.is_long.next = self.is_wide.val();
        for h in 0..self.entry.len() {
            self.is_needed.next = self.is_needed.val() || self.entry[h].val() != self.boot.val();
            self.is_long.next = self.is_long.val() || self.entry[h].val() != self.entry[0].val();
        }
        self.offset.low = self.address.val() - (self.boot.val() >> 2);
        self.is_near.next = self.offset.val() >> 4 == 0;
        self.place.low = self.offset.val();
        self.slot.low = self.place.val();
        self.answers.next = self.is_needed.val() && self.is_near.val() && (self.is_long.val() || self.place.val() < 2);

        if self.is_long.val() {
            self.last.low = self.boot.val() + 20;
            self.word.next = self.code[self.slot.val().index()].val();
            if self.place.val().get_bit(3) {
                self.word.next = self.entry[self.slot.val().index()].val();
            }
        } else {
            self.last.low = self.boot.val() + 4;
            // lui t0, %hi(entry), and jr %lo(entry)(t0)
            self.word.low = (self.entry[0].val() + 0x800) >> 12 << 12 | 0x2b7;
            if self.place.val().any() {
                self.word.low = self.entry[0].val() << 20 | 0x2_8067;
            }
        }
    }
}
