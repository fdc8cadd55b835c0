//! What the hardware and the host must agree on: the design file, the register map and the frames
//! on the wire.
//!
//! This crate does no I/O and knows nothing of rust-hdl, so both sides can depend on it.
#![warn(missing_docs)]

pub mod description;
pub mod design;
pub mod events;
pub mod frame;
pub mod metrics;
pub mod publish;
pub mod registers;
pub mod suggest;
mod units;

pub use description::Description;
pub use design::Design;
pub use units::{Address, Cycles, EventId};
