//! The lines, loops and blocks inside functions.
//!
//! The hardware counts ranges of addresses, so a finer profile is only more ranges: a cut finds them in the machine
//! code and the DWARF, a pass counts them, and the cut folds them into rows. Nothing is sampled, and the program is
//! not changed.

mod body;
mod coverage;
mod cut;
mod debug;
mod graph;
mod image;
mod jumps;
mod loops;
mod paths;
mod tables;
mod tail_loops;
mod text;
mod trips;
mod waits;

pub(crate) use coverage::{coverage, inlined_in};
pub(crate) use cut::{Cut, Mismatch, has_lines};
pub(crate) use debug::Sections;
pub(crate) use debug::types::{Part, Shape, Types};
pub(crate) use jumps::Jumps;
pub(crate) use tail_loops::in_tail_loops;
pub use text::{attach_given_text, attach_text};
#[doc(hidden)]
pub use trips::Extent;
pub(crate) use waits::waiting_loops;
