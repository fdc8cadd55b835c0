//! What each address of the reference SoC is. The bus, the supervisor and VexRiscv's tap all ask here.

use crate::primitives::*;
use statsmod_spec::registers::memory_map;
use statsmod_spec::{Address, Description};

/// Finds an address among the regions of RAM, which lie one after the other in one memory. It has no delay.
#[derive(LogicBlock, Default)]
pub(crate) struct RamMap {
    pub address: Input<32>,
    pub in_ram: OutputBit,
    pub word: Output,

    start: Vec<Fixed>,
    bytes: Vec<Fixed>,
    first_word: Vec<Fixed>,
    /// Its start has none of an offset's bits, so that it needs no subtraction.
    is_aligned: Vec<FixedBit>,
    offset: Vec<Wire<32>>,
}

impl RamMap {
    pub fn new(design: &Description) -> Self {
        let regions: Vec<(u64, u64)> = design.ram().iter().map(|it| (it.start.0, it.end.0 - it.start.0)).collect();
        let words_before = |at: usize| regions[..at].iter().map(|(_, bytes)| *bytes as usize / 4).sum::<usize>();
        Self {
            word: Output::new(index_bits(words_before(regions.len()))),
            start: regions.iter().map(|(start, _)| Fixed::of(*start)).collect(),
            bytes: regions.iter().map(|(_, bytes)| Fixed::of(*bytes)).collect(),
            first_word: many(regions.len(), |at| Fixed::of(words_before(at))),
            is_aligned: regions
                .iter()
                .map(|(start, bytes)| FixedBit::of(start % bytes.next_power_of_two() == 0))
                .collect(),
            offset: many(regions.len(), |_| Wire::default()),
            ..Self::default()
        }
    }
}

impl Logic for RamMap {
    #[hdl_gen]
    fn update(&mut self) {
        self.in_ram.next = false;
        for i in 0..self.start.len() {
            if self.is_aligned[i].val() {
                self.offset[i].next = self.address.val() ^ self.start[i].val();
            } else {
                self.offset[i].next = self.address.val() - self.start[i].val();
            }
            self.in_ram.next = self.in_ram.val() || self.offset[i].val() < self.bytes[i].val();
        }
        self.word.low = self.offset[0].val() >> 2;
        for i in 1..self.start.len() {
            if self.offset[i].val() < self.bytes[i].val() {
                self.word.low = (self.offset[i].val() >> 2) + self.first_word[i].val();
            }
        }
    }
}

/// Tells which peripheral or device an address means. It has no delay.
#[derive(LogicBlock, Default)]
pub(crate) struct DeviceMap {
    pub address: Input<32>,
    /// What is written there.
    pub data: Input<32>,
    /// The usual address of the SoC's own register that does the same, if there is one.
    pub place: Output<32>,
    /// What that register is given.
    pub value: Output<32>,
    /// It is one of those that the design adds.
    pub is_added: OutputBit,
    pub for_uart: OutputBit,
    pub for_clint: OutputBit,

    /// RAM lies over the peripherals' usual page.
    is_hidden: FixedBit,
    /// Each holds the device's address, or nothing.
    page: Vec<Fixed>,
    console: Vec<Fixed>,
    uart: Vec<Fixed>,
    timer: Vec<Fixed>,
    clint: Vec<Fixed>,
    exit: Vec<Fixed>,
    halt: Vec<Fixed>,
    finisher: Vec<Fixed>,
}

impl DeviceMap {
    pub fn new(design: &Description) -> Self {
        let (devices, at) = (design.devices, |address: Option<u32>| address.into_iter().map(Fixed::of).collect());
        Self {
            is_hidden: FixedBit::of(design.is_ram(Address(memory_map::CONSOLE.into()))),
            page: at(devices.peripherals),
            console: at(devices.console),
            uart: at(devices.uart16550),
            timer: at(devices.timer),
            clint: at(devices.clint),
            exit: at(devices.exit),
            halt: at(devices.halt),
            finisher: at(devices.finisher),
            ..Self::default()
        }
    }
}

impl Logic for DeviceMap {
    #[hdl_gen]
    fn update(&mut self) {
        if self.address.val() >> 28 == 0xf {
            self.place.next = self.address.val() ^ memory_map::ALIAS;
        } else if self.is_hidden.val() {
            self.place.next = 0.into();
        } else {
            self.place.next = self.address.val();
        }
        self.value.next = self.data.val();
        self.for_uart.next = false;
        self.for_clint.next = false;
        for i in 0..self.uart.len() {
            self.for_uart.next = self.address.val() >> 3 == self.uart[i].val() >> 3;
        }
        for i in 0..self.clint.len() {
            self.for_clint.next = self.address.val() >> 16 == self.clint[i].val() >> 16;
        }
        self.is_added.next = self.for_uart.val() || self.for_clint.val();
        for i in 0..self.page.len() {
            if self.address.val() >> 8 == (self.page[i].val() | memory_map::CONSOLE & 0xfff) >> 8
                || self.address.val() >> 10 == (self.page[i].val() | memory_map::POOL & 0xfff) >> 10
            {
                self.is_added.next = true;
                self.place.next = self.address.val() & 0xfff | memory_map::CONSOLE >> 12 << 12;
            }
        }
        for i in 0..self.console.len() {
            if self.address.val() == self.console[i].val() {
                self.is_added.next = true;
                self.place.next = memory_map::CONSOLE.into();
            }
        }
        for i in 0..self.timer.len() {
            if self.address.val() >> 4 == self.timer[i].val() >> 4 {
                self.is_added.next = true;
                self.place.next = self.address.val() & 0xf | memory_map::TIME_LOW;
            }
        }
        for i in 0..self.exit.len() {
            if self.address.val() == self.exit[i].val() {
                self.is_added.next = true;
                self.place.next = memory_map::EXIT.into();
            }
        }
        for i in 0..self.halt.len() {
            if self.address.val() == self.halt[i].val() {
                self.is_added.next = true;
                self.place.next = memory_map::EXIT.into();
                self.value.next = 0.into();
            }
        }
        // It takes 0x5555 for a success, and 0x3333 below the status of a failure.
        for i in 0..self.finisher.len() {
            if self.address.val() == self.finisher[i].val() && self.data.val() & 0xffff == 0x5555 {
                self.place.next = memory_map::EXIT.into();
                self.value.next = 0.into();
            } else if self.address.val() == self.finisher[i].val() && self.data.val() & 0xffff == 0x3333 {
                self.place.next = memory_map::EXIT.into();
                self.value.next = self.data.val() >> 16;
            }
        }
    }
}
