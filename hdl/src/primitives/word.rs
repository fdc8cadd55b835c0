//! The value of every net that is not a single bit or a state.

use super::{Bits, Synth, TypeDescriptor, TypeKind, VCDValue, VerilogLiteral, ones};
use std::cmp::Ordering;
use std::ops;

/// Sixty-four bits with wrapping arithmetic. The emitted Verilog computes just what this type does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word(pub u64);

impl Word {
    pub fn get_bit(self, position: impl Into<Self>) -> bool {
        (self >> position).0 & 1 == 1
    }

    pub fn get_bits<const N: usize>(self, lowest: impl Into<Self>) -> Self {
        (self >> lowest) & ones(N)
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// For `things[net.val().index()]`, which becomes a binary tree of multiplexers.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Lets a kernel use a bit as a number.
pub(crate) trait BitToWord {
    fn to_bits(self) -> Word;
}

impl BitToWord for bool {
    fn to_bits(self) -> Word {
        self.into()
    }
}

macro_rules! convert {
    ($($source:ty),+) => {$(
        impl From<$source> for Word {
            fn from(value: $source) -> Self {
                Self(value as u64)
            }
        }
    )+};
}
convert!(bool, i32, u32, u64, usize);

macro_rules! operators {
    ($($name:ident $method:ident |$a:ident, $b:ident| $result:expr;)+) => {$(
        impl<T: Into<Word>> ops::$name<T> for Word {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let ($a, $b) = (self.0, other.into().0);
                Self($result)
            }
        }
    )+};
}
operators! {
    Add add |a, b| a.wrapping_add(b);
    Sub sub |a, b| a.wrapping_sub(b);
    BitAnd bitand |a, b| a & b;
    BitOr bitor |a, b| a | b;
    BitXor bitxor |a, b| a ^ b;
    Shl shl |a, b| if b < 64 { a << b } else { 0 };
    Shr shr |a, b| if b < 64 { a >> b } else { 0 };
}

impl ops::Not for Word {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl<T: Into<Word> + Copy> PartialEq<T> for Word {
    fn eq(&self, other: &T) -> bool {
        self.0 == (*other).into().0
    }
}

impl<T: Into<Word> + Copy> PartialOrd<T> for Word {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        self.0.partial_cmp(&(*other).into().0)
    }
}

impl Synth for Word {
    const BITS: usize = 64;

    fn descriptor() -> TypeDescriptor {
        TypeDescriptor { name: "Word".into(), kind: TypeKind::Bits(Self::BITS) }
    }

    fn vcd(self) -> VCDValue {
        Bits::<64>::from(self.0).into()
    }

    fn verilog(self) -> VerilogLiteral {
        self.0.into()
    }
}
