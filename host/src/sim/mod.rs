//! A simulated board: the generated Verilog in Verilator, behind pipes, a pseudo-terminal or a UDP port.

mod model;
mod pty;
pub(crate) mod shape;
mod training;
mod udp;

pub use model::{Model, SimOptions};
pub use pty::PtyBoard;
pub use udp::UdpBoard;
pub(crate) use udp::resolve;
