//! LEON2 in the reference SoC: a netlist of our wrapper, with its big-endian AHB master on the bus.

use super::{BusMaster, CpuWrapper};
use crate::leon2::boot::{BootRom, CACHE_CONTROL};
use crate::primitives::*;
use crate::tap::Seen;
use crate::tap::leon2::{Leon2Tap, SIGNALS, Signals, is_wanted};

/// The user's netlist.
#[derive(LogicBlock, Default)]
struct Foreign {
    held: InputBit,
    interrupt_level: Input<4>,
    htrans: Output<2>,
    haddr: Output<32>,
    hwrite: OutputBit,
    hsize: Output<3>,
    hwdata: Output<32>,
    hready: InputBit,
    hrdata: Input<32>,
    psel: InputBit,
    penable: InputBit,
    pwrite: InputBit,
    prdata: Output<32>,
    inner: Signals<{ role::OUTPUT }>,
}

impl Logic for Foreign {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        CpuWrapper::black_box()
    }
}

impl Foreign {
    fn new(with_tasks: bool) -> Self {
        Self { inner: Signals::of(with_tasks), ..Self::default() }
    }
}

pub(super) fn wrapper(with_tasks: bool) -> CpuWrapper {
    let cache_control = format!("32'h{CACHE_CONTROL:x}");
    let used = [
        ("rst", "!held"),
        ("clk", "clk"),
        ("clkn", "!clk"),
        ("iui_irl", "interrupt_level"),
        ("ahbo_HTRANS", "htrans"),
        ("ahbo_HADDR", "haddr"),
        ("ahbo_HWRITE", "hwrite"),
        ("ahbo_HSIZE", "hsize"),
        ("ahbo_HWDATA", "hwdata"),
        ("ahbi_HGRANT", "1'b1"),
        ("ahbi_HREADY", "hready"),
        ("ahbi_HRESP", "2'd0"),
        ("ahbi_HRDATA", "hrdata"),
        ("apbi_PSEL", "psel"),
        ("apbi_PENABLE", "penable"),
        ("apbi_PWRITE", "pwrite"),
        ("apbi_PADDR", &cache_control),
        ("apbi_PWDATA", "hwdata"),
        ("apbo_PRDATA", "prdata"),
        // There is no debugger, and no other master to snoop on.
        ("iui_debug", "63'd0"),
        ("ahbsi_HSEL", "1'b0"),
        ("ahbsi_HADDR", "32'd0"),
        ("ahbsi_HWRITE", "1'b0"),
        ("ahbsi_HTRANS", "2'd0"),
        ("ahbsi_HREADY", "1'b0"),
        ("ahbsi_HMASTER", "4'd0"),
    ];
    let inner = SIGNALS.iter().filter(|(field, _)| is_wanted(field, with_tasks));
    CpuWrapper::new(
        "statsmod_proc",
        &Foreign::new(with_tasks),
        used.map(|(port, net)| (port.into(), net.into())).into(),
        inner.map(|(field, path)| (format!("inner_{field}"), (*path).into())).collect(),
    )
}

/// The only AHB slave. It answers for the boot ROM and the cache control register in two clocks, and
/// passes the rest to the SoC. The tick is not valid until the CPU reaches the entry.
#[derive(LogicBlock, Default)]
pub(super) struct Leon2 {
    held: InputBit,
    entry: Vec<Input<32>>,
    timer_interrupt: InputBit,
    software_interrupt: InputBit,
    bus: BusMaster,
    seen: Vec<Seen>,

    cpu: Foreign,
    tap: Leon2Tap,
    tap_rst: WireBit,
    rom: BootRom,
    cache_control: Fixed,
    /// The transfer in its data phase.
    pending: PipeBit,
    address: Pipe<30>,
    write: PipeBit,
    select: Pipe<4>,
    for_rom: WireBit,
    for_caches: WireBit,
    answering: PipeBit,
    /// After this the ROM is gone, so that a jump to a null pointer is not a restart.
    entered: PipeBit,
    at_entry: WireBit,
}

impl Leon2 {
    pub fn new(with_tasks: bool) -> Self {
        Self {
            entry: vec![Input::default()],
            seen: vec![Leon2Tap::seen(with_tasks)],
            cpu: Foreign::new(with_tasks),
            tap: Leon2Tap::new(with_tasks),
            rom: BootRom::new(),
            cache_control: Fixed::of(CACHE_CONTROL >> 2),
            ..Self::default()
        }
    }
}

impl Logic for Leon2 {
    #[hdl_gen]
    fn update(&mut self) {
        self.cpu.held.next = self.held.val();
        // Level 8 is the first timer's in LEON2's own system.
        self.cpu.interrupt_level.next = self.timer_interrupt.val().to_bits() << 3;

        // The address phase. The lowest address is the word's top byte.
        self.cpu.hready.next = !self.pending.val() || self.answering.val() || self.bus.ack.val();
        if self.cpu.hready.val() {
            self.pending.next = self.cpu.htrans.val().get_bit(1);
            self.address.next = self.cpu.haddr.val() >> 2;
            self.write.next = self.cpu.hwrite.val();
            if self.cpu.hsize.val() == 0 {
                self.select.next = true.to_bits() << (!self.cpu.haddr.val() & 3);
            } else if self.cpu.hsize.val() == 1 && self.cpu.haddr.val().get_bit(1) {
                self.select.next = 0b0011.into();
            } else if self.cpu.hsize.val() == 1 {
                self.select.next = 0b1100.into();
            } else {
                self.select.next = 0b1111.into();
            }
        }

        // The data phase.
        self.for_rom.next = !self.entered.val() && self.address.val() >> 6 == 0;
        self.for_caches.next = self.address.val() == self.cache_control.val();
        self.answering.next =
            self.pending.val() && (self.for_rom.val() || self.for_caches.val()) && !self.answering.val();
        self.bus.request.next = self.pending.val() && !self.for_rom.val() && !self.for_caches.val();
        self.bus.write.next = self.write.val();
        self.bus.address.next = self.address.val();
        self.bus.select.next = self.select.val();
        self.bus.write_data.next = self.cpu.hwdata.val();
        self.cpu.psel.next = self.pending.val() && self.for_caches.val();
        self.cpu.penable.next = self.answering.val() && self.for_caches.val();
        self.cpu.pwrite.next = self.write.val();
        self.rom.address.low = self.address.val();
        self.rom.entry.next = self.entry[0].val();
        if self.for_rom.val() {
            self.cpu.hrdata.next = self.rom.word.val();
        } else if self.for_caches.val() {
            self.cpu.hrdata.next = self.cpu.prdata.val();
        } else {
            self.cpu.hrdata.next = self.bus.read_data.val();
        }

        self.tap_rst.next = self.held.val();
        Bundles::join(&mut self.tap.cpu, &mut self.cpu.inner);
        Bundles::join(&mut self.seen[0], &mut self.tap.seen);
        self.at_entry.next = self.tap.seen.tick.valid.val() && self.tap.seen.tick.pc.val() == self.entry[0].val();
        self.seen[0].tick.valid.next = self.at_entry.val() || self.tap.seen.tick.valid.val() && self.entered.val();
        self.entered.next = self.entered.val() || self.at_entry.val();

        if self.held.val() {
            self.pending.next = false;
            self.answering.next = false;
            self.entered.next = false;
        }
    }
}
