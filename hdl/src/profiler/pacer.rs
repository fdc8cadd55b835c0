//! Spends the fast clock's spare edges where the return stacks need them.
//!
//! A stack cannot pop a frame in the two clocks after its push. A CPU with several retire ports can retire a call and its
//! return together, so two idle clocks follow each change of flow.

use crate::primitives::*;
use crate::tick::{Flow, Sharing, Tick};
use statsmod_spec::Description;

const WORDS: usize = 32;

/// A queue of ticks. Once it is half full it leaves the idle clocks out, so it never loses one. The stacks then say if they
/// have lost track.
#[derive(LogicBlock, Default)]
pub(super) struct Pacer {
    pub early: Vec<Bundle<INPUT, Tick>>,
    pub late: Vec<Bundle<OUTPUT, Tick>>,

    shelf: Vec<Shelf>,
    written: Reg<5>,
    taken: Reg<5>,
    writes: WireBit,
    takes: WireBit,
    shows: RegBit,
    /// A tick that is shown changes the flow, or did in the last clock.
    turns: WireBit,
    turned: RegBit,
}

impl Pacer {
    pub fn new(design: &Description) -> Self {
        let shelf = many(design.harts, |_| Shelf::new(design));
        Self { early: Tick::of_harts(design), late: Tick::of_harts(design), shelf, ..Self::default() }
    }
}

impl Logic for Pacer {
    #[hdl_gen]
    fn update(&mut self) {
        self.writes.next = false;
        self.turns.next = false;
        for h in 0..self.shelf.len() {
            Bundles::link(&mut self.shelf[h].early, &mut self.early[h]);
            Bundles::link(&mut self.late[h], &mut self.shelf[h].late);
            self.late[h].valid.next = self.shows.val() && self.shelf[h].late.valid.val();
            self.late[h].halt.next = self.shows.val() && self.shelf[h].late.halt.val();
            self.shelf[h].written.next = self.written.val();
            self.shelf[h].taken.next = self.taken.val();
            self.shelf[h].takes.next = self.takes.val();
            self.writes.next = self.writes.val() || self.early[h].valid.val() || self.early[h].halt.val();
            self.turns.next = self.turns.val() || self.late[h].valid.val() && self.shelf[h].late.flow.val().any();
        }
        self.takes.next = self.written.val() != self.taken.val()
            && (!self.turns.val() && !self.turned.val() || (self.written.val() - self.taken.val()).get_bit(4));
        self.written.next = self.written.val() + self.writes.val();
        self.taken.next = self.taken.val() + self.takes.val();
        self.shows.next = self.takes.val();
        self.turned.next = self.turns.val();
    }
}

/// A tick's narrow fields.
#[derive(Nets, Default)]
struct Small {
    valid: Flag,
    halt: Flag,
    moves_stack: Flag,
    mode: Field<2>,
    mark: Field<3>,
    flow: Packed<FIELD, Flow>,
    sharing: Packed<FIELD, Sharing>,
    context_id: Field,
}

/// One hart's part of the queue. It writes the next free place in every clock.
#[derive(LogicBlock, Default)]
struct Shelf {
    early: Bundle<INPUT, Tick>,
    late: Bundle<OUTPUT, Tick>,
    written: Input<5>,
    taken: Input<5>,
    takes: InputBit,

    /// The narrow fields, the events, the PC and any data address.
    rams: Vec<Ram>,
    putting: Packed<WIRE, Small>,
    getting: Packed<WIRE, Small>,
}

impl Shelf {
    fn new(design: &Description) -> Self {
        let address = design.address_bits();
        let widths =
            [15 + design.context_bits, design.events.len(), address].into_iter().chain(design.data.map(|_| address));
        let small = || Packed::new(Small { context_id: Field::new(design.context_bits), ..Small::default() });
        Self {
            early: Tick::of(design).prefixed(),
            late: Tick::of(design).prefixed(),
            rams: widths.map(|width| Ram::new(WORDS, width)).collect(),
            putting: small(),
            getting: small(),
            ..Self::default()
        }
    }
}

impl Logic for Shelf {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.rams.len() {
            self.rams[i].write.next = 1.into();
            self.rams[i].write_address.next = self.written.val();
            self.rams[i].read.next = self.takes.val();
            self.rams[i].read_address.next = self.taken.val();
        }
        self.putting.valid.next = self.early.valid.val();
        self.putting.halt.next = self.early.halt.val();
        self.putting.moves_stack.next = self.early.moves_stack.val();
        self.putting.mode.next = self.early.mode.val();
        self.putting.mark.next = self.early.mark.val();
        self.putting.flow.next = self.early.flow.val();
        self.putting.sharing.next = self.early.sharing.val();
        self.putting.context_id.next = self.early.context_id.val();
        self.rams[0].write_data.next = self.putting.val();
        self.rams[1].write_data.next = self.early.events.val();
        self.rams[2].write_data.next = self.early.pc_high.val() << 32 | self.early.pc.val();

        self.getting.next = self.rams[0].read_data.val();
        self.late.valid.next = self.getting.valid.val();
        self.late.halt.next = self.getting.halt.val();
        self.late.moves_stack.next = self.getting.moves_stack.val();
        self.late.mode.next = self.getting.mode.val();
        self.late.mark.next = self.getting.mark.val();
        self.late.flow.next = self.getting.flow.val();
        self.late.sharing.next = self.getting.sharing.val();
        self.late.context_id.next = self.getting.context_id.val();
        self.late.events.next = self.rams[1].read_data.val();
        self.late.pc.low = self.rams[2].read_data.val();
        self.late.pc_high.next = self.rams[2].read_data.val() >> 32;
        for i in 3..self.rams.len() {
            self.rams[i].write_data.next = self.early.data_high.val() << 32 | self.early.data_address.val();
            self.late.data_address.low = self.rams[i].read_data.val();
            self.late.data_high.next = self.rams[i].read_data.val() >> 32;
        }
    }
}
