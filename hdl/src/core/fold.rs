//! Turns addresses of 64 bits into keys of 32, so that nothing behind it is wider than for any other CPU.

use super::port::{Access, Window};
use crate::primitives::*;
use crate::tick::Tick;
use statsmod_spec::Description;
use statsmod_spec::registers::{WINDOWS, core_reg};

/// It takes one clock. An address in no window has the last key.
#[derive(LogicBlock, Default)]
pub(super) struct Fold {
    pub access: Bundle<INPUT, Access>,
    pub early: Bundle<INPUT, Tick>,
    pub late: Bundle<OUTPUT, Tick>,

    registers: Window,
    /// Bits 31:30 and 63:32 of each window's addresses.
    low: Vec<Reg<2>>,
    high: Vec<Reg<32>>,
    has_pc: WireBit,
    has_data: WireBit,
    pc_window: Wire<2>,
    data_window: Wire<2>,
    tick1: Bundle<PIPE, Tick>,
}

impl Fold {
    /// `narrow` is `design` as the blocks behind it see it.
    pub fn new(design: &Description, narrow: &Description) -> Self {
        Self {
            early: Tick::of(design).prefixed(),
            late: Tick::of(narrow).prefixed(),
            tick1: Tick::of(narrow).prefixed(),
            registers: Window::new(core_reg::WINDOW, 16, 3),
            low: many(WINDOWS, Reg::of),
            high: many(WINDOWS, |_| Reg::default()),
            ..Self::default()
        }
    }
}

impl Logic for Fold {
    #[hdl_gen]
    fn update(&mut self) {
        Bundles::link(&mut self.registers.access, &mut self.access);
        Bundles::link(&mut self.late, &mut self.tick1);
        Bundles::link(&mut self.tick1, &mut self.early);
        self.has_pc.next = false;
        self.has_data.next = false;
        self.pc_window.next = 0.into();
        self.data_window.next = 0.into();
        for i in 0..self.low.len() {
            if self.early.pc_high.val() == self.high[i].val() && self.early.pc.val() >> 30 == self.low[i].val() {
                self.has_pc.next = true;
                self.pc_window.next = i.into();
            }
            if self.early.data_high.val() == self.high[i].val()
                && self.early.data_address.val() >> 30 == self.low[i].val()
            {
                self.has_data.next = true;
                self.data_window.next = i.into();
            }
            if self.registers.write.val() && self.registers.index.val() >> 1 == i {
                if self.registers.index.val().get_bit(0) {
                    self.high[i].next = self.registers.data.val();
                } else {
                    self.low[i].next = self.registers.data.val() >> 30;
                }
            }
        }
        self.tick1.pc.next = 0xffff_ffff_u32.into();
        self.tick1.data_address.next = 0xffff_ffff_u32.into();
        if self.has_pc.val() {
            self.tick1.pc.next = self.pc_window.val() << 30 | self.early.pc.val().get_bits::<30>(0);
        }
        if self.has_data.val() {
            self.tick1.data_address.next =
                self.data_window.val() << 30 | self.early.data_address.val().get_bits::<30>(0);
        }
    }
}
