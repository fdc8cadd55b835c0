//! Taps: one small adapter for each CPU, which says who owns each clock and what happened in it.

mod access;
mod any;
mod channel;
mod class;
mod contention;
pub(crate) mod custom;
mod flow;
pub(crate) mod leon2;
mod mode;
pub(crate) mod signals;
mod store;
pub(crate) mod terms;
pub(crate) mod vexriscv;
pub(crate) mod vexriscv_signals;

pub(crate) use any::AnyTap;
pub(crate) use mode::Modes;

use crate::primitives::*;
use crate::tick::{Extras, Tick};

/// What a tap gives in every clock: the core's tick, and what only the SoC needs.
#[derive(Nets, Default)]
pub(crate) struct Seen {
    /// It has no mode yet, and its context is as the CPU shows it. [`Modes`] gives both to the clock's owner.
    pub tick: Bundle<OUTPUT, Tick>,
    /// An instruction retired. The SoC uses this and `trapped` to notice a program that is lost.
    pub retired: OutputBit,
    pub trapped: OutputBit,
    /// With `retired`, that instruction's word, if the tap sees it.
    pub word: Output<32>,
    /// The rest are left out unless a tap asks for them.
    pub privilege: Output,
    /// With `trapped`, as the register TRAP_CAUSE has it.
    pub cause: Output,
    /// A write has been on the bus, and its store is yet to be shown as retired.
    pub unsettled: OutputBit,
    /// A load of this address retires in the next tick. A cache can hide that from the bus.
    pub loads: OutputBit,
    pub load_address: Output,
    /// An interrupt from inside the CPU may yet come.
    pub may_wake: OutputBit,
    /// None can, and the hart sleeps.
    pub is_parked: OutputBit,
    /// The hart has yet to leave the SoC's own first instructions.
    pub is_booting: OutputBit,
}

impl Seen {
    /// A tap that sees stores to the SoC's marker address `marks`. One that does not sees the CPU halt instead.
    pub fn new(events: usize, context_bits: usize, marks: bool, extras: Extras) -> Self {
        let tick = Tick {
            events: Field::new(events),
            context_id: Field::new(context_bits),
            mode: Field::default().only_if(false),
            mark: Field::default().only_if(marks),
            halt: Flag::default().only_if(!marks),
            ..Tick::new(extras)
        };
        Self {
            tick: Bundle::flat(tick),
            privilege: Output::new(0),
            cause: Output::new(0),
            loads: OutputBit::default().only_if(false),
            load_address: Output::new(0),
            unsettled: OutputBit::default().only_if(false),
            may_wake: OutputBit::default().only_if(false),
            is_parked: OutputBit::default().only_if(false),
            is_booting: OutputBit::default().only_if(false),
            ..Self::default()
        }
    }
}

/// Lists what a tap listens to, as `field: type[width] = "name inside the CPU"`.
macro_rules! listens_to {
    ($($field:ident: $kind:ident[$width:literal] = $inner:literal,)+) => {
        /// The CPU's signals: outputs of the CPU, and inputs of the tap.
        #[derive(Nets, Default)]
        pub(crate) struct Signals<const ROLE: char> {
            $(pub $field: Net<ROLE, $kind, $width>,)+
        }

        impl<const ROLE: char> Signals<ROLE> {
            /// Those whose field's name `has` accepts. The others read as 0.
            #[allow(dead_code, reason = "a CPU with no variants has them all")]
            pub fn only(has: impl Fn(&str) -> bool) -> Self {
                Self { $($field: Net::default().only_if(has(stringify!($field))),)+ }
            }
        }

        /// Each field of [`Signals`], and its name inside the CPU.
        pub(crate) const SIGNALS: &[(&str, &str)] = &[$((stringify!($field), $inner)),+];
    };
}
use listens_to;
