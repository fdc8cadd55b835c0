//! What a program sees outside RAM: the timer, the console, the markers and the exit registers.

use crate::primitives::*;
use statsmod_spec::registers::memory_map;

/// What the program has just done, for the supervisor. It is one clock behind the bus.
#[derive(LogicBlock, Default)]
pub(super) struct Notice<const ROLE: char> {
    pub printed: Net<ROLE, bool, 1>,
    pub exited: Net<ROLE, bool, 1>,
    pub faulted: Net<ROLE, bool, 1>,
    /// It wrote to an address that is nothing, which `value` gives.
    pub strayed: Net<ROLE, bool, 1>,
    pub value: Net<ROLE, Word, 32>,
    pub alarm_set: Net<ROLE, bool, 1>,
}

impl<const ROLE: char> Logic for Notice<ROLE> {
    fn update(&mut self) {}
}

impl<const ROLE: char> logic::LogicJoin for Notice<ROLE> {}

/// Reads take one clock. Everything here restarts with the CPU.
#[derive(LogicBlock, Default)]
pub(super) struct Peripherals {
    pub running: InputBit,
    pub access: InputBit,
    pub write: InputBit,
    pub address: Input<32>,
    pub write_data: Input<32>,
    pub read_data: Output<32>,
    pub interrupt: OutputBit,
    pub mark: Output<3>,
    pub notice: Notice<{ role::OUTPUT }>,

    now: Pipe<64>,
    alarm_low: Pipe<32>,
    alarm_high: Pipe<32>,
    due: PipeBit,
    value: Pipe<32>,
    marked: Pipe<3>,
    printed: PipeBit,
    exited: PipeBit,
    faulted: PipeBit,
    strayed: PipeBit,
}

impl Logic for Peripherals {
    #[hdl_gen]
    fn update(&mut self) {
        self.now.next = self.now.val() + 1;
        self.due.next = self.now.val() >= self.alarm_high.val() << 32 | self.alarm_low.val();
        self.marked.next = 0.into();
        self.printed.next = false;
        self.exited.next = false;
        self.faulted.next = false;
        self.strayed.next = false;
        if self.access.val() && self.write.val() {
            self.value.next = self.write_data.val();
            if self.address.val() == memory_map::CONSOLE {
                self.printed.next = true;
            } else if self.address.val() == memory_map::EXIT {
                self.exited.next = true;
            } else if self.address.val() == memory_map::FAULT {
                self.faulted.next = true;
            } else if self.address.val() == memory_map::ALARM_LOW {
                self.alarm_low.next = self.write_data.val();
            } else if self.address.val() == memory_map::ALARM_HIGH {
                self.alarm_high.next = self.write_data.val();
            } else if self.address.val() >> 5 == memory_map::MARK >> 5 {
                self.marked.next = self.address.val() >> 2;
            } else {
                self.strayed.next = true;
                self.value.next = self.address.val();
            }
        } else if self.access.val() {
            if self.address.val() == memory_map::TIME_LOW {
                self.value.next = self.now.val();
            } else if self.address.val() == memory_map::TIME_HIGH {
                self.value.next = self.now.val() >> 32;
            } else {
                self.value.next = 0.into();
            }
        }
        if !self.running.val() {
            self.now.next = 0.into();
            self.alarm_low.next = 0xffff_ffff_u32.into();
            self.alarm_high.next = 0xffff_ffff_u32.into();
            self.due.next = false;
        }

        self.read_data.next = self.value.val();
        self.interrupt.next = self.due.val();
        self.mark.next = self.marked.val();
        self.notice.printed.next = self.printed.val();
        self.notice.exited.next = self.exited.val();
        self.notice.faulted.next = self.faulted.val();
        self.notice.strayed.next = self.strayed.val();
        self.notice.value.next = self.value.val();
        self.notice.alarm_set.next = self.alarm_high.val() != 0xffff_ffff_u32;
    }
}
