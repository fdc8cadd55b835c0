//! The ROM at address 0, where LEON2 starts in the reference SoC.
//!
//! LEON2's reset leaves its registers and its caches' tags as they were. This program clears them,
//! so that every pass starts alike, and then jumps to the entry. The caches stay off.

use crate::primitives::*;

/// The address of the cache control register, which is on `proc`'s own APB port.
pub(crate) const CACHE_CONTROL: u32 = 0x8000_0014;

const G0: u32 = 0;
const G1: u32 = 1;
const NOP: u32 = sethi(G0, 0);
const PSR_SUPERVISOR: u32 = 0x80;
const MOST_WINDOWS: u32 = 32;

/// The `op` and `op3` fields of an instruction.
#[derive(Clone, Copy)]
enum Opcode {
    Or = 0x82,
    AndCc = 0x91,
    SubCc = 0x94,
    Srl = 0xa6,
    WrY = 0xb0,
    WrPsr = 0xb1,
    WrWim = 0xb2,
    WrTbr = 0xb3,
    Jmpl = 0xb8,
    Flush = 0xbb,
    Save = 0xbc,
    Ld = 0xc0,
}

/// The operands are in the assembler's order.
fn encode(opcode: Opcode, source: u32, immediate: u32, destination: u32) -> u32 {
    let (op, op3) = (opcode as u32 >> 6, opcode as u32 & 0x3f);
    op << 30 | destination << 25 | op3 << 19 | source << 14 | 1 << 13 | immediate
}

const fn sethi(destination: u32, value: u32) -> u32 {
    destination << 25 | 4 << 22 | value >> 10
}

/// `body`, which repeats until it sets the zero flag, with `delayed` in the branch's delay slot.
fn until_zero(mut body: Vec<u32>, delayed: u32) -> Vec<u32> {
    let bne = 0x1280_0000 | (body.len() as u32).wrapping_neg() & 0x3f_ffff;
    body.extend([bne, delayed]);
    body
}

/// Its last three words jump to address 0, until the entry's bits are put in.
fn program() -> Vec<u32> {
    use Opcode::*;
    let clear = |register| encode(Or, G0, 0, register);
    let set_psr = encode(WrPsr, G0, PSR_SUPERVISOR, G0);
    let mut words = vec![set_psr];
    words.extend([WrWim, WrTbr, WrY, Flush].map(|opcode| encode(opcode, G0, 0, G0)));
    words.push(encode(Or, G0, MOST_WINDOWS, G1));
    let window = (16..32).map(clear).chain([encode(SubCc, G1, 1, G1)]);
    words.extend(until_zero(window.collect(), encode(Save, G0, 0, G0)));
    // Bits 15:14 are set while the flush goes on.
    let flushing = vec![
        sethi(G1, CACHE_CONTROL),
        encode(Ld, G1, CACHE_CONTROL & 0x3ff, G1),
        encode(Srl, G1, 14, G1),
        encode(AndCc, G1, 3, G0),
    ];
    words.extend(until_zero(flushing, NOP));
    words.push(set_psr);
    words.extend((2..8).map(clear));
    words.extend([sethi(G1, 0), encode(Jmpl, G1, 0, G0), clear(G1)]);
    words
}

/// It has no latency.
#[derive(LogicBlock, Default)]
pub(crate) struct BootRom {
    /// In words.
    pub address: Input<6>,
    pub entry: Input<32>,
    pub word: Output<32>,
    words: Vec<Fixed>,
    jump: Fixed,
}

impl BootRom {
    pub fn new() -> Self {
        let words: Vec<Fixed> = program().into_iter().map(Fixed::of).collect();
        Self { jump: Fixed::of(words.len() - 2), words, ..Self::default() }
    }
}

impl Logic for BootRom {
    #[hdl_gen]
    fn update(&mut self) {
        self.word.next = self.words[self.address.val().index()].val();
        if self.address.val() == self.jump.val() - 1 {
            self.word.next = self.word.val() | self.entry.val() >> 10;
        } else if self.address.val() == self.jump.val() {
            self.word.next = self.word.val() | self.entry.val() & 0x3ff;
        }
    }
}
