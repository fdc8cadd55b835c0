//! Who was running, apart from where.

use serde::{Deserialize, Serialize};
use statsmod_spec::registers::mode;

/// What the CPU was doing for its context. Every clock has one.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[repr(u32)]
pub enum Mode {
    /// User mode.
    User = mode::USER,
    /// System calls and faults: supervisor mode, or on a CPU with no such mode, the handlers of exceptions.
    Kernel = mode::KERNEL,
    /// An interrupt's handler, at any privilege.
    Interrupt = mode::INTERRUPT,
    /// Machine mode: firmware, or all else on a CPU with no other mode.
    Machine = mode::MACHINE,
}

impl Mode {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::User, Self::Kernel, Self::Interrupt, Self::Machine];
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What a row counts if it is not a range of addresses: one mode, of one context or of all that are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    /// The context, in a profile by context.
    pub context: Option<u32>,
    /// The mode.
    pub mode: Mode,
}

impl From<Scope> for super::Row {
    fn from(Scope { context, mode }: Scope) -> Self {
        let name = context.map_or(format!("({mode})"), |context| format!("context {context}, {mode}"));
        Self { name, context, mode: Some(mode), ..Self::default() }
    }
}
