//! Gives each clock the context and the mode of the instruction that owns it.

use crate::primitives::*;
use crate::tick::{Place, Tick};
use statsmod_spec::Description;
use statsmod_spec::registers::{flow, mode};

/// Gives the ticks of each hart their context and their mode, in a design with `[contexts]`. It has no delay.
#[derive(LogicBlock, Default)]
pub(crate) struct Modes {
    /// As the taps show them.
    pub early: Vec<Bundle<INPUT, Tick>>,
    pub retired: Vec<InputBit>,
    pub privilege: Vec<Input<2>>,
    pub late: Vec<Bundle<OUTPUT, Tick>>,

    place: Vec<Place>,
    tracker: Vec<ModeTracker>,
}

impl Modes {
    pub fn new(design: &Description) -> Self {
        Self {
            early: Tick::whole(design),
            retired: many(design.ticks(), |_| InputBit::default()),
            privilege: many(design.ticks(), |_| Input::default()),
            late: Tick::whole(design),
            place: Place::all(design),
            tracker: many(design.contexts.map_or(0, |_| design.harts), |_| ModeTracker::new(design)),
        }
    }
}

impl Logic for Modes {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.early.len() {
            Bundles::link(&mut self.late[i], &mut self.early[i]);
            for h in 0..self.tracker.len() {
                if self.place[i].hart.val() == h {
                    self.late[i].context_id.next = self.tracker[h].context_id.val();
                    self.late[i].mode.next = self.tracker[h].mode.val();
                    if self.place[i].port.val() == 0 {
                        Bundles::link(&mut self.tracker[h].early, &mut self.early[i]);
                        self.tracker[h].retired.next = self.retired[i].val();
                        self.tracker[h].privilege.next = self.privilege[i].val();
                    } else if self.early[i].valid.val() {
                        // Nothing retires after a trap or its return in the same clock.
                        self.tracker[h].early.flow.next =
                            self.tracker[h].early.flow.val() & flow::INTERRUPT | self.early[i].flow.val();
                    }
                }
            }
        }
    }
}

/// Follows one hart's mode and context. A CPU changes its privilege while the bubbles of the old instruction are still
/// to come, so the inputs are looked at only when the owner changes or retires.
#[derive(LogicBlock, Default)]
struct ModeTracker {
    /// As the tap shows it.
    pub early: Bundle<INPUT, Tick>,
    pub retired: InputBit,
    pub privilege: Input<2>,
    pub context_id: Output,
    pub mode: Output<2>,

    was_valid: RegBit,
    last_pc: Pipe<32>,
    last_context: Pipe,
    last_mode: Pipe<2>,
    /// Traps that have not returned, from the outermost interrupt on.
    depth: Reg<4>,
    /// On a CPU with one privilege level, the handlers of exceptions stand for its kernel.
    is_flat: FixedBit,
    /// Exceptions outside interrupts that have not returned.
    kernel_depth: Reg,
    interrupted: WireBit,
    resumes: WireBit,
    moves: WireBit,
    open: Wire<4>,
}

impl ModeTracker {
    fn new(design: &Description) -> Self {
        Self {
            early: Bundle::new(Tick {
                context_id: Field::new(design.context_bits),
                events: Field::new(0),
                ..Tick::new(Default::default())
            }),
            context_id: Output::new(design.context_bits),
            last_context: Pipe::new(design.context_bits),
            is_flat: FixedBit::of(!design.privileges),
            kernel_depth: Reg::new(4).only_if(!design.privileges),
            ..Self::default()
        }
    }
}

impl Logic for ModeTracker {
    #[hdl_gen]
    fn update(&mut self) {
        self.interrupted.next = self.early.flow.interrupt.val();
        self.resumes.next = self.early.flow.resumes.val() && !self.early.flow.returns.val();
        self.moves.next = !self.was_valid.val()
            || self.retired.val()
            || self.interrupted.val()
            || self.early.pc.val() != self.last_pc.val();

        // A kernel that switches tasks in a handler goes on in the new task's own code. A scheduler
        // in machine mode goes on in the handler, until its return.
        if self.moves.val()
            && (self.privilege.val() == mode::USER
                || self.privilege.val() != mode::MACHINE && self.early.context_id.val() != self.last_context.val())
        {
            self.open.next = 0.into();
        } else {
            self.open.next = self.depth.val();
        }

        if !self.moves.val() {
            self.mode.next = self.last_mode.val();
        } else if self.interrupted.val() || self.open.val().any() {
            self.mode.next = mode::INTERRUPT.into();
        } else if self.kernel_depth.val().any() || self.privilege.val() == mode::INTERRUPT {
            // No RISC-V CPU has that privilege level.
            self.mode.next = mode::KERNEL.into();
        } else {
            self.mode.next = self.privilege.val();
        }
        if self.moves.val() {
            self.context_id.next = self.early.context_id.val();
        } else {
            self.context_id.next = self.last_context.val();
        }

        if !self.early.valid.val() {
            self.depth.next = 0.into();
        } else if self.interrupted.val() || self.open.val().any() && self.early.flow.exception.val() {
            self.depth.next = self.open.val() + (self.open.val() != 15);
        } else {
            self.depth.next = self.open.val() - (self.open.val().any() && self.resumes.val());
        }
        if !self.early.valid.val() {
            self.kernel_depth.next = 0.into();
        } else if self.is_flat.val() && !self.open.val().any() && self.early.flow.exception.val() {
            self.kernel_depth.next = self.kernel_depth.val() + (self.kernel_depth.val() != 15);
        } else if !self.open.val().any() && !self.interrupted.val() && self.resumes.val() {
            self.kernel_depth.next = self.kernel_depth.val() - self.kernel_depth.val().any();
        }
        self.was_valid.next = self.early.valid.val();
        self.last_pc.next = self.early.pc.val();
        self.last_context.next = self.context_id.val();
        self.last_mode.next = self.mode.val();
    }
}
