//! The field's quantities, as types.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A byte address as the CPU sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address(pub u64);

impl Address {
    /// One past the last address of 32 bits.
    pub const END: Self = Self(1 << 32);
    /// One past the last address of 64 bits that a program may use. A half-open range could not hold the last page.
    pub const TOP: Self = Self(u64::MAX << 12);

    /// [`Address::END`] or [`Address::TOP`].
    pub fn end(bits: usize) -> Self {
        if bits > 32 { Self::TOP } else { Self::END }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

/// A number of CPU clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cycles(pub u64);

impl fmt::Display for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An event's position in its design's list, which is also its bit on the core's `events` port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub usize);
