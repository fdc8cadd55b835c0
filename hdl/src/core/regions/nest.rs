//! Finds the return that leaves a function, through any calls and traps in between.

use crate::primitives::*;
use statsmod_spec::registers::flow;

const CHECKED_DEPTH: usize = 64;

/// It keeps the low bits of the innermost calls' addresses. A return that does not land just after
/// its call, as with `longjmp` or a switch of tasks, spoils the depth, and sets `lost` for good.
#[derive(LogicBlock, Default)]
pub(super) struct Nest {
    pub clear: InputBit,
    /// The function has been left. This same clock may be the first of its next run.
    pub restart: InputBit,
    /// This clock is inside the function.
    pub step: InputBit,
    pub retires: InputBit,
    pub at_entry: InputBit,
    pub pc: Input<16>,
    pub flow: Input<5>,
    /// The function's own return has retired in an earlier clock.
    pub returned: OutputBit,
    pub lost: OutputBit,

    sites: Ram,
    checked_depth: Fixed,
    depth: Reg<24>,
    /// How many of the innermost calls `sites` still has.
    known: Reg<7>,
    traps: Reg<4>,
    begun: RegBit,
    trapped: WireBit,
    /// The depth of traps for the instruction of this clock.
    level: Wire<4>,
    calls: WireBit,
    returns: WireBit,
    resumes: WireBit,
    /// A return's target is yet to retire, at this depth of traps.
    awaited: RegBit,
    awaited_level: Pipe<4>,
    landed: RegBit,
    distance: Pipe<16>,
    out: RegBit,
    astray: RegBit,
}

impl Nest {
    pub fn new() -> Self {
        Self { sites: Ram::new(CHECKED_DEPTH, 16), checked_depth: Fixed::of(CHECKED_DEPTH), ..Self::default() }
    }
}

impl Logic for Nest {
    #[hdl_gen]
    fn update(&mut self) {
        self.returned.next = self.out.val();
        self.lost.next = self.astray.val();
        self.calls.next = self.step.val() && (self.flow.val() & flow::CALL).any();
        self.returns.next = self.step.val() && (self.flow.val() & flow::RETURN).any();
        self.resumes.next = self.step.val() && (self.flow.val() & flow::RESUME).any();
        // The function may itself be a handler, and then its own interrupt is no part of it.
        self.trapped.next = (self.flow.val() & flow::EXCEPTION).any()
            || (self.flow.val() & flow::INTERRUPT).any()
                && (!self.at_entry.val() || self.begun.val() && !self.restart.val());
        self.level.next = self.traps.val() + self.trapped.val();

        self.sites.write.next = self.calls.val().to_bits();
        self.sites.write_address.next = self.depth.val() + 1;
        self.sites.write_data.next = self.pc.val();
        self.sites.read.next = self.returns.val();
        self.sites.read_address.next = self.depth.val();

        // A call is at most four bytes long, and a SPARC function that returns a struct skips four more.
        if self.landed.val() && (self.distance.val() == 0 || self.distance.val() > 8) || self.depth.val().get_bit(23) {
            self.astray.next = true;
        }
        self.landed.next = false;
        if self.restart.val() {
            self.out.next = false;
            self.begun.next = false;
        }
        if self.step.val() {
            self.traps.next = self.level.val();
            if self.retires.val() {
                self.begun.next = true;
                if self.awaited.val() && self.level.val() == self.awaited_level.val() {
                    self.awaited.next = false;
                    self.landed.next = true;
                    self.distance.next = self.pc.val() - self.sites.read_data.val();
                }
            }
            if self.calls.val() {
                self.depth.next = self.depth.val() + 1;
                if self.known.val() != self.checked_depth.val() {
                    self.known.next = self.known.val() + 1;
                }
            } else if self.returns.val() && self.depth.val().any() {
                self.depth.next = self.depth.val() - 1;
                self.awaited.next = self.known.val().any();
                self.awaited_level.next = self.level.val();
                if self.known.val().any() {
                    self.known.next = self.known.val() - 1;
                }
            } else if self.resumes.val() && self.level.val().any() {
                self.traps.next = self.level.val() - 1;
            } else if self.returns.val() || self.resumes.val() {
                self.out.next = true;
                if self.depth.val().any() || self.level.val().any() {
                    self.astray.next = true;
                }
            }
        }
        if self.clear.val() {
            self.depth.next = 0.into();
            self.known.next = 0.into();
            self.traps.next = 0.into();
            self.awaited.next = false;
            self.landed.next = false;
            self.out.next = false;
            self.astray.next = false;
        }
    }
}
