//! One decoder for each instruction set: where an instruction can go, what it writes, and its text.

mod expand;
mod landmarks;
mod operands;
mod rv32;
mod sparc;
mod sparc_text;

pub(crate) use expand::expanded;
pub(crate) use landmarks::Machine;
pub(crate) use operands::Operands;
pub(crate) use rv32::{csr_of, is_plain_return, is_wfi, jumps_through_t0, word_store};

use statsmod_spec::Address;
use statsmod_spec::description::Isa;

/// A number from 0 to 31. Register 0 reads as zero on both instruction sets.
pub(crate) type Register = usize;

/// Where an instruction can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    /// It may go on without retiring, so its count is not how often it was reached.
    Trap,
    Branch(Address),
    Jump(Address),
    Call(Address),
    /// A jump to a register plus an offset, which is a call if it links.
    Indirect {
        base: Register,
        offset: u32,
        links: bool,
    },
    Return,
}

/// When the instruction after a transfer runs as its delay slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Never,
    Always,
    IfTaken,
}

/// What an instruction writes to its register, as far as a jump table's address can come of it. Numbers are modulo 2^32, and
/// [`Decoded::near`] makes an address of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Constant(u32),
    Offset(Register, u32),
    Sum(Register, Register),
    /// The word, or the low half of the doubleword, at the sum of two registers and an offset.
    Word(Register, Register, u32),
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub address: Address,
    pub size: usize,
    pub bits: u32,
    pub flow: Flow,
    pub slot: Slot,
    pub writes: Option<(Register, Value)>,
    /// It is RV64's.
    is_wide: bool,
}

impl Decoded {
    fn plain(address: Address, size: usize, bits: u32) -> Self {
        Self { address, size, bits, flow: Flow::Next, slot: Slot::Never, writes: None, is_wide: false }
    }

    pub fn end(&self) -> Address {
        Address(self.address.0 + self.size as u64)
    }

    pub fn transfers(&self) -> bool {
        !matches!(self.flow, Flow::Next | Flow::Trap)
    }

    pub fn calls(&self) -> bool {
        matches!(self.flow, Flow::Call(_) | Flow::Indirect { links: true, .. })
    }

    pub fn target(&self) -> Option<Address> {
        match self.flow {
            Flow::Branch(target) | Flow::Jump(target) | Flow::Call(target) => Some(target),
            _ => None,
        }
    }

    /// The address within 2 GiB of its own whose low half is `low`. Compilers keep code and its tables that near.
    pub fn near(&self, low: u32) -> Address {
        self.relative(low.wrapping_sub(self.address.0 as u32))
    }

    fn relative(&self, offset: u32) -> Address {
        let sum = self.address.0.wrapping_add_signed((offset as i32).into());
        if self.is_wide { Address(sum).min(Address::TOP) } else { Address(sum % Address::END.0) }
    }
}

/// `width` bits of `bits`, from bit `low` up.
fn field(bits: u32, low: u32, width: u32) -> u32 {
    bits >> low & ((1 << width) - 1)
}

/// Extends the sign of a number of `width` bits.
fn signed(value: u32, width: u32) -> u32 {
    ((value << (32 - width)) as i32 >> (32 - width)) as u32
}

/// The first instruction of `bytes`, which are not empty, without regard to its neighbours.
fn decode_one(isa: Isa, compressed: bool, address: Address, bytes: &[u8]) -> Decoded {
    let plain =
        |size, bytes| Decoded { is_wide: isa == Isa::Rv64, ..Decoded::plain(address, size, u32::from_le_bytes(bytes)) };
    match (isa, bytes) {
        (Isa::Sparc, &[a, b, c, d, ..]) => sparc::decode(address, u32::from_be_bytes([a, b, c, d])),
        (Isa::Rv32 | Isa::Rv64, &[a, b, ..]) if compressed && a & 3 != 3 => rv32::short(plain(2, [a, b, 0, 0])),
        (Isa::Rv32 | Isa::Rv64, &[a, b, c, d, ..]) => rv32::long(plain(4, [a, b, c, d])),
        (_, rest) => Decoded { flow: Flow::Trap, ..Decoded::plain(address, 1, rest[0].into()) },
    }
}

/// As [`decode_one`], for all of `bytes` in a line.
pub(crate) fn each_alone(isa: Isa, compressed: bool, start: Address, bytes: &[u8]) -> impl Iterator<Item = Decoded> {
    let at = move |offset: usize| {
        (offset < bytes.len()).then(|| decode_one(isa, compressed, Address(start.0 + offset as u64), &bytes[offset..]))
    };
    std::iter::successors(at(0), move |last| at((last.end().0 - start.0) as usize))
}

/// Decodes all of `bytes` in a line. `compressed` allows RISC-V's 16-bit instructions.
pub(crate) fn decode(isa: Isa, compressed: bool, start: Address, bytes: &[u8]) -> Vec<Decoded> {
    let (mut code, mut t0_holds_link) = (Vec::<Decoded>::new(), true);
    for mut next in each_alone(isa, compressed, start, bytes) {
        if isa.is_riscv() {
            rv32::follow_t0(&mut next, &mut t0_holds_link);
        }
        if let Some(last) = code.last_mut() {
            // A far call or jump takes two instructions, and the first holds the upper bits.
            if let (Some((register, Value::Constant(upper))), Flow::Indirect { base, offset, links }) =
                (last.writes, next.flow)
                && register == base
            {
                let target = next.near(upper.wrapping_add(offset));
                next.flow = if links { Flow::Call(target) } else { Flow::Jump(target) };
            }
            if last.slot == Slot::Always {
                last.flow = sparc::with_slot(last.flow, &next);
            }
        }
        code.push(next);
    }
    rv32::find_zcmp_returns(&mut code);
    code
}

/// Writes instructions as text.
pub(crate) enum Disassembler {
    Riscv(capstone::Capstone),
    Sparc,
}

impl Disassembler {
    pub fn new(isa: Isa) -> Self {
        match isa {
            Isa::Rv32 | Isa::Rv64 => Self::Riscv(rv32::disassembler(isa == Isa::Rv64)),
            Isa::Sparc => Self::Sparc,
        }
    }

    /// What it does not know, it gives as data.
    pub fn text(&self, instruction: &Decoded) -> String {
        let Decoded { size, bits, .. } = instruction;
        let text = match self {
            _ if *size == 1 => None,
            Self::Riscv(capstone) => rv32::text(capstone, instruction),
            Self::Sparc => sparc_text::text(instruction),
        };
        text.unwrap_or_else(|| format!(".{size}byte {bits:#x}").replace(".1byte", ".byte"))
    }
}
