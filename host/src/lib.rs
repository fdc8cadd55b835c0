//! Exact per-function counts of hardware events, from a statsmod core on an FPGA or in Verilator.
//!
//! A [`request`] says what to count in a [`program`]. The [`schedule`] turns it into [passes](pass), [`capture`] runs
//! each on a [`device`], and [`assemble`] makes a [`profile`] of what they held. [`run`] is the loop around those three.
//! Every [`report`] is made from a profile.
//!
//! A simulated board and a real one differ only in their [`link`]. Nothing here prints. Dropping any future cancels it,
//! and a run also takes a token that stops it with the counts so far.
//!
//! ```no_run
//! use statsmod::{device::Device, link::Endpoint, program::Program, request::Request};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let program = Program::read("app.elf".as_ref())?;
//! let mut device = Device::open(Endpoint::Sim.connect(None, None, &|_step| {}).await?).await?;
//! let request = Request { calls: true, ..Request::default() };
//! let profile = request.run(&mut device, &program, &mut |_news| {}, &Default::default()).await?;
//! println!("{} cycles", profile.total["cycles"]);
//! # Ok(())
//! # }
//! ```
//!
//! The feature `daemon` adds the module of that name, and `cli` the `statsmod` command. Both are on by default.
#![warn(missing_docs)]

// Each module imports only those above it. `tests/system/layers.rs` holds them to that.
pub mod files;

mod isa;

pub mod program;

pub mod request;

pub mod profile;

pub mod structure;

mod atlas;

pub mod windows;

pub mod pass;

mod rtos;

pub mod schedule;

pub mod toolchain;

pub mod sim;

pub mod wave;

pub mod link;

pub mod device;

pub mod capture;

pub mod energy;

pub mod assemble;

pub mod run;

pub mod advice;

pub mod report;

pub mod checkup;

pub mod sweep;

#[cfg(feature = "daemon")]
pub mod daemon;

mod released;

#[doc(hidden)]
pub use released::{flow, grouping, plan, power, recipe, source};
pub use statsmod_spec::{Address, Cycles, Description, Design, EventId};
pub use tokio_util::sync::CancellationToken;
