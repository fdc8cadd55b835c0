//! The host's hold on the CPU: reset, the console's ring, and why a program ended.

use super::peripherals::Notice;
use super::watch::{Step, Watch};
use crate::map::{DeviceMap, RamMap};
use crate::primitives::*;
use statsmod_spec::registers::{memory_map, soc_reg, soc_status};
use statsmod_spec::{Address, Description, design};

/// The host's reads take one clock.
#[derive(LogicBlock, Default)]
pub(super) struct Supervisor {
    pub host_start: InputBit,
    pub host_write: InputBit,
    pub host_address: Input<24>,
    pub host_data: Input<32>,
    pub host_read_data: Output,

    pub notice: Notice<{ role::INPUT }>,
    /// One for each hart.
    pub step: Vec<Bundle<INPUT, Step>>,
    /// What the program does after the count has ended is not noted.
    pub armed: InputBit,
    /// There is something to note, so `armed` matters.
    pub asks: OutputBit,
    pub unsettled: InputBit,
    pub halted: InputBit,
    pub wiping: InputBit,
    /// The program reads this address.
    pub reads: InputBit,
    pub read_address: Input<32>,
    /// The host asks for the CPU to run, or to be held.
    pub starts: OutputBit,
    pub stops: OutputBit,
    /// The CPU is being made ready.
    pub priming: InputBit,
    /// Lets the program run.
    pub ready: InputBit,
    pub running: OutputBit,
    pub entry: Vec<Output<32>>,
    pub tohost: Output,
    pub fromhost: Output,
    pub wipe: OutputBit,
    pub ended: OutputBit,

    console: Ram,
    watch: Vec<Watch>,
    read_map: RamMap,
    device_map: DeviceMap,
    simulated: Fixed,
    /// The bits of STATUS that stay set.
    flags: Reg<9>,
    released: RegBit,
    /// One clock late, like the tap's ticks, so that the CPU's last clock is counted.
    had_ended: RegBit,
    start_pc: Vec<Pipe<32>>,
    tohost_at: Reg,
    fromhost_at: Reg,
    code: Pipe<32>,
    /// The hart that was lost, or that trapped last.
    blamed: Reg,
    has_harts: FixedBit,
    /// What is at address 0 is no trap handler.
    unhandled: RegBit,
    trap_pc: Pipe,
    trap_cause: Pipe<8>,
    /// The program has asked to end, and its tap has yet to show the store.
    deferred: Reg<9>,
    stray: Pipe<32>,
    reads1: RegBit,
    read_address1: Pipe<32>,
    /// Its bits 11:0, if it is on the peripherals' page.
    peripheral: Wire<12>,
    reads_astray: WireBit,
    read_astray: RegBit,
    stray_read: Pipe<32>,
    printed: Reg<32>,
    alive: RegBit,
    awaited: Reg<21>,
    any_lost: WireBit,
    all_stuck: WireBit,
    ending: Wire<9>,
    noted: Wire<9>,
    register: Pipe,
    reads_console: WireBit,
    sets_run: WireBit,
}

impl Supervisor {
    pub fn new(design: &Description, size: design::Soc, simulated: bool) -> Self {
        let htif_bits = if design.devices.htif { 32 } else { 0 };
        Self {
            tohost: Output::new(htif_bits),
            fromhost: Output::new(htif_bits),
            unhandled: RegBit::default().only_if(design.is_ram(Address(0))),
            tohost_at: Reg::new(htif_bits),
            fromhost_at: Reg::new(htif_bits),
            console: Ram::new(size.console_bytes as usize, 8),
            step: many(design.harts, |_| Step::of(design)),
            watch: many(design.harts, |_| Watch::new(design)),
            entry: many(design.harts, |_| Output::default()),
            start_pc: many(design.harts, |_| Pipe::default()),
            blamed: Reg::new(design.hart_bits()),
            has_harts: FixedBit::of(design.harts > 1),
            trap_pc: Pipe::new(design.address_bits()),
            register: Pipe::new(design.address_bits()),
            host_read_data: Output::new(design.address_bits()),
            read_map: RamMap::new(design),
            device_map: DeviceMap::new(design),
            simulated: Fixed::of(simulated),
            ..Self::default()
        }
    }
}

impl Logic for Supervisor {
    #[hdl_gen]
    fn update(&mut self) {
        self.running.next = self.released.val();
        self.ended.next = self.had_ended.val();
        self.had_ended.next = self.flags.val() >= soc_status::EXITED;
        self.tohost.next = self.tohost_at.val();
        self.fromhost.next = self.fromhost_at.val();
        self.any_lost.next = false;
        self.all_stuck.next = true;
        for h in 0..self.watch.len() {
            Bundles::link(&mut self.watch[h].step, &mut self.step[h]);
            self.watch[h].released.next = self.released.val();
            self.watch[h].forgets.next = self.stops.val();
            self.watch[h].unhandled.next = self.unhandled.val();
            self.watch[h].ending.next = self.ending.val().any();
            self.any_lost.next = self.any_lost.val() || self.watch[h].is_lost.val();
            self.all_stuck.next = self.all_stuck.val() && self.watch[h].is_stuck.val();
            self.entry[h].next = self.start_pc[h].val();
        }

        self.console.write.next = self.notice.printed.val().to_bits();
        self.console.write_address.low = self.printed.val();
        self.console.write_data.low = self.notice.value.val();
        if self.notice.printed.val() {
            self.printed.next = self.printed.val() + 1;
        }

        if self.deferred.val().any() {
            self.ending.next = self.deferred.val();
        } else if self.notice.exited.val() {
            self.ending.next = soc_status::EXITED.into();
        } else if self.notice.faulted.val() || self.halted.val() {
            self.ending.next = soc_status::FAULTED.into();
        } else if self.any_lost.val() {
            self.ending.next = soc_status::LOST.into();
        } else if self.all_stuck.val() {
            self.ending.next = soc_status::STUCK.into();
        } else if self.awaited.val().get_bit(20) {
            self.ending.next = soc_status::DEAD.into();
        } else {
            self.ending.next = 0.into();
        }
        self.noted.next = self.flags.val();
        if self.released.val() {
            for h in 0..self.watch.len() {
                if self.watch[h].traps.val() {
                    self.noted.next = self.noted.val() | soc_status::TRAPPED;
                    self.trap_pc.next = self.watch[h].trap_pc.val();
                    self.trap_cause.next = self.step[h].cause.val();
                }
                if self.watch[h].traps.val() || self.watch[h].is_lost.val() {
                    self.blamed.low = h.into();
                }
            }
            if self.armed.val() && self.notice.strayed.val() && !(self.flags.val() & soc_status::STRAYED).any() {
                self.noted.next = self.noted.val() | soc_status::STRAYED;
                self.stray.next = self.notice.value.val();
            }
            self.flags.next = self.noted.val();
            if self.ending.val().any() {
                if self.halted.val() && !self.deferred.val().any() {
                    self.code.next = 0xffff_ffff_u32.into();
                } else if !self.deferred.val().any() {
                    self.code.next = self.notice.value.val();
                }
                self.deferred.next = self.ending.val();
                if !self.unsettled.val() {
                    self.released.next = false;
                    self.flags.next = self.noted.val() | self.ending.val();
                }
            }
            if !self.alive.val() {
                self.awaited.next = self.awaited.val() + 1;
                self.alive.next = self.step[0].retired.val();
            }
        } else {
            self.deferred.next = 0.into();
            self.alive.next = false;
            self.awaited.next = 0.into();
        }

        self.reads1.next = self.reads.val() && self.alive.val();
        if self.reads.val() {
            self.read_address1.next = self.read_address.val();
        }
        self.peripheral.next = 0.into();
        if self.read_address1.val() >> 12 == memory_map::CONSOLE >> 12
            || self.read_address1.val() >> 12 == memory_map::POOL >> 12
        {
            self.peripheral.low = self.read_address1.val();
        }
        self.read_map.address.next = self.read_address1.val();
        self.device_map.address.next = self.read_address1.val();
        self.device_map.data.next = 0.into();
        self.reads_astray.next = self.reads1.val()
            && !self.read_map.in_ram.val()
            && !self.device_map.is_added.val()
            && self.peripheral.val() >> 8 != (memory_map::CONSOLE & 0xfff) >> 8
            && self.peripheral.val() >> 10 != (memory_map::POOL & 0xfff) >> 10;
        self.asks.next = self.reads_astray.val() || self.notice.strayed.val();
        if self.reads_astray.val() && self.armed.val() {
            self.read_astray.next = true;
            self.stray_read.next = self.read_address1.val();
        }

        self.wipe.next = self.host_start.val()
            && self.host_write.val()
            && self.host_address.val() == soc_reg::WIPE
            && !self.released.val();
        self.reads_console.next = self.host_address.val() >> 20 == soc_reg::CONSOLE >> 20;
        self.console.read.next = self.host_start.val();
        self.console.read_address.low = self.host_address.val();
        if self.reads_console.val() {
            self.host_read_data.next = self.console.read_data.val();
        } else {
            self.host_read_data.next = self.register.val();
        }
        self.sets_run.next = self.host_start.val() && self.host_write.val() && self.host_address.val() == soc_reg::RUN;
        self.stops.next = self.sets_run.val() && !self.host_data.val().get_bit(0);
        self.starts.next = self.sets_run.val()
            && self.host_data.val().get_bit(0)
            && !self.ended.val()
            && !self.wiping.val()
            && !self.released.val();
        if self.stops.val() {
            self.released.next = false;
            self.flags.next = 0.into();
            self.read_astray.next = false;
            self.blamed.next = 0.into();
            self.printed.next = 0.into();
        } else if self.ready.val() {
            self.released.next = true;
            self.printed.next = 0.into();
        }
        if self.host_start.val() && self.host_write.val() {
            for h in 0..self.start_pc.len() {
                if self.host_address.val() == soc_reg::ENTRY
                    || self.has_harts.val() && self.host_address.val() ^ soc_reg::HART_ENTRY == h
                {
                    self.start_pc[h].next = self.host_data.val();
                }
            }
            if self.host_address.val() == soc_reg::TOHOST {
                self.tohost_at.next = self.host_data.val();
            } else if self.host_address.val() == soc_reg::UNHANDLED {
                self.unhandled.next = self.host_data.val().get_bit(0);
            } else if self.host_address.val() == soc_reg::FROMHOST {
                self.fromhost_at.next = self.host_data.val();
            }
        } else if self.host_start.val() {
            if self.host_address.val() == soc_reg::STATUS {
                self.register.next = self.blamed.val() << 16
                    | self.watch[self.blamed.val().index()].is_trapping.val().to_bits() << 10
                    | self.read_astray.val().to_bits() << 9
                    | self.flags.val()
                    | self.wiping.val().to_bits() << 1
                    | (self.released.val() || self.priming.val());
            } else if self.host_address.val() == soc_reg::CODE {
                self.register.next = self.code.val();
            } else if self.host_address.val() == soc_reg::TRAP_PC {
                self.register.next = self.trap_pc.val();
            } else if self.host_address.val() == soc_reg::STRAY_ADDRESS {
                self.register.next = self.stray.val();
            } else if self.host_address.val() == soc_reg::STRAY_READ {
                self.register.next = self.stray_read.val();
            } else if self.host_address.val() == soc_reg::TRAP_CAUSE {
                self.register.next = self.trap_cause.val();
            } else if self.host_address.val() == soc_reg::CONSOLE_COUNT {
                self.register.next = self.printed.val();
            } else if self.host_address.val() == soc_reg::SIMULATED {
                self.register.next = self.simulated.val();
            } else {
                self.register.next = 0.into();
            }
        }
    }
}
