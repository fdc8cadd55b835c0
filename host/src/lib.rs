//! Exact per-function counts of hardware events, from a statsmod core on an FPGA or in Verilator.
//!
//! Data flows [`link`] → [`device`] → [`run`] → [`profile`] → [`report`]. [`program`] reads what is
//! to be profiled, [`plan`] cuts the work into passes, [`source`] makes rows of lines and loops,
//! and [`flow`] drives the outside tools. A [`recipe`] says what to count, and the [`daemon`] runs
//! recipes for a team. [`power`] estimates energy, and a [`sweep`] tries many designs.
//!
//! A simulated board and a real one differ only in their link. Nothing here prints. Dropping any
//! future cancels it, and a run also takes a token that stops it with the counts so far.
//!
//! ```no_run
//! use statsmod::{device::Device, flow, link, program::Program, run};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let program = Program::read("app.elf".as_ref())?;
//! let model = flow::Model::build(&flow::default_design(), &|_step| {}).await?;
//! let mut device = Device::open(link::simulated(&model, &Default::default())?).await?;
//! let options = run::Options::for_functions(program.functions().to_vec());
//! let profile = run::profile(&mut device, &program, &options, &mut |_| {}, &Default::default()).await?;
//! println!("{} cycles", profile.total["cycles"]);
//! # Ok(())
//! # }
//! ```
#![warn(missing_docs)]

pub mod checkup;
pub mod daemon;
pub mod device;
pub mod files;
pub mod flow;
pub mod grouping;
pub mod link;
pub mod plan;
pub mod power;
pub mod profile;
pub mod program;
pub mod recipe;
pub mod report;
pub mod run;
pub mod source;
pub mod sweep;

pub use statsmod_spec::{Address, Cycles, Description, Design, EventId};
pub use tokio_util::sync::CancellationToken;
