//! Clocks that a simulator may stop, for the parts of the core that a pass leaves off.

use crate::primitives::*;
use statsmod_spec::Description;

/// Which parts have a clock of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gating {
    None,
    CallTree,
    All,
}

/// Each must have every edge of `clk` while its part is [`Awake`], in reset, and for 128 clocks after any access.
#[derive(Nets, Default)]
pub(crate) struct Clocks {
    pub calls_clk: Flag,
    pub pool_clk: Flag,
    pub recorder_clk: Flag,
    pub sampler_clk: Flag,
    pub contexts_clk: Flag,
    pub nest_clk: Flag,
    pub tasks_clk: Flag,
    /// This one is for a design with several retire ports, and never stops. It has at least as many edges for each of `clk`.
    pub fast_clk: Flag,
}

/// The parts that are switched on.
#[derive(Nets, Default)]
pub(crate) struct Awake {
    pub calls_awake: Flag,
    pub pool_awake: Flag,
    pub recorder_awake: Flag,
    pub sampler_awake: Flag,
    pub contexts_awake: Flag,
    pub nest_awake: Flag,
    pub tasks_awake: Flag,
}

impl Gating {
    /// The ports of the core of `design`.
    pub fn ports(self, design: &Description) -> (Bundle<INPUT, Clocks>, Bundle<OUTPUT, Awake>) {
        let calls = || Flag::default().only_if(self != Self::None && design.calls.is_some());
        let other = || Flag::default().only_if(self == Self::All);
        let clocks = Clocks {
            calls_clk: calls(),
            pool_clk: other(),
            recorder_clk: other(),
            sampler_clk: other(),
            contexts_clk: other(),
            nest_clk: other(),
            tasks_clk: other(),
            fast_clk: Flag::default().only_if(false),
        };
        let awake = Awake {
            calls_awake: calls(),
            pool_awake: other(),
            recorder_awake: other(),
            sampler_awake: other(),
            contexts_awake: other(),
            nest_awake: other(),
            tasks_awake: other(),
        };
        (Bundle::flat(clocks), Bundle::flat(awake))
    }
}
