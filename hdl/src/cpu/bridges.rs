//! One block for each kind of bus master, which puts its words on the SoC's bus.

use super::BusMaster;
use super::axi::AxiBridge;
use crate::primitives::*;
use statsmod_spec::design::MasterBus;

macro_rules! ports {
    (asks: $($asks:ident)+; is told: $($told:ident)+;) => {
        /// The parts of every kind of master, as the design's wiring names them. Those that a master lacks have no bits.
        #[derive(Nets, Default)]
        pub(super) struct Ports<const ASKS: char, const TOLD: char> {
            $(pub $asks: Net<ASKS, Word, UNSIZED>,)+
            $(pub $told: Net<TOLD, Word, UNSIZED>,)+
            /// AXI4's data, which may be wider than any net. They take the place of `wdata` and `rdata`.
            pub wword: Vec<Net<ASKS, Word, 32>>,
            pub rword: Vec<Net<TOLD, Word, 32>>,
        }

        impl<const ASKS: char, const TOLD: char> Ports<ASKS, TOLD> {
            pub fn of(kind: MasterBus, width: &dyn Fn(&str) -> usize) -> Self {
                let is_in_words = |part: &str| kind == MasterBus::Axi4 && ["wdata", "rdata"].contains(&part);
                let whole = |part: &str| if is_in_words(part) { 0 } else { width(part) };
                let words = if kind == MasterBus::Axi4 { width("rdata") / 32 } else { 0 };
                Self {
                    $($asks: Net::new(whole(stringify!($asks))),)+
                    $($told: Net::new(whole(stringify!($told))),)+
                    wword: many(words, |_| Net::default().only_if(width("wdata") > 0)),
                    rword: many(words, |_| Net::default()),
                }
            }
        }
    };
}

ports! {
    asks: cycle strobe write address select write_data
        req addr we be wdata rready
        arvalid araddr arlen arsize arburst arid awvalid awaddr awlen awsize awburst awid wvalid wstrb bready;
    is told: read_data ack gnt rvalid rdata arready rlast rid awready wready bvalid bid;
}

/// The ports that every bridge has.
#[derive(Nets, Default)]
pub(super) struct Bridge {
    pub held: InputBit,
    pub cpu: Ports<INPUT, OUTPUT>,
    pub bus: BusMaster,
}

/// `width` gives that of each part of the master.
pub(super) fn bridge(kind: MasterBus, width: &dyn Fn(&str) -> usize) -> Optional<Bridge> {
    let (cpu, lacks) = (Ports::of(kind, width), |part: &str| FixedBit::of(width(part) == 0));
    Optional::standing_for(Some(match kind {
        MasterBus::Wishbone | MasterBus::Native => {
            let (is_native, dropped_bits) = (lacks("strobe"), Fixed::of(width("address") - 30));
            Box::new(PlainBridge { cpu, is_native, dropped_bits, ..PlainBridge::default() })
        }
        MasterBus::Obi => Box::new(ObiBridge { cpu, is_always_ready: lacks("rready"), ..ObiBridge::default() }),
        MasterBus::Axi4 => Box::new(AxiBridge::new(cpu, width)),
    }))
}

/// For Wishbone, and for a native master, which has no `strobe` and no `write`. It has no delay.
#[derive(LogicBlock, Default)]
struct PlainBridge {
    held: InputBit,
    cpu: Ports<INPUT, OUTPUT>,
    bus: BusMaster,

    is_native: FixedBit,
    /// 2 for a master whose address counts bytes.
    dropped_bits: Fixed,
}

impl Logic for PlainBridge {
    #[hdl_gen]
    fn update(&mut self) {
        self.bus.request.next = self.cpu.cycle.val().any() && (self.cpu.strobe.val().any() || self.is_native.val());
        self.bus.write.next = self.cpu.write.val().any() || self.is_native.val() && self.cpu.select.val().any();
        self.bus.address.next = self.cpu.address.val() >> self.dropped_bits.val();
        self.bus.select.next = self.cpu.select.val();
        self.bus.write_data.next = self.cpu.write_data.val();
        self.cpu.ack.next = self.bus.ack.val().to_bits();
        self.cpu.read_data.next = self.bus.read_data.val();
    }
}

/// For OBI. It holds one request, and grants the next in the clock that answers it.
#[derive(LogicBlock, Default)]
struct ObiBridge {
    held: InputBit,
    cpu: Ports<INPUT, OUTPUT>,
    bus: BusMaster,

    is_always_ready: FixedBit,
    asking: PipeBit,
    write: PipeBit,
    address: Pipe<30>,
    select: Pipe<4>,
    /// What to write, and then what was read.
    data: Pipe<32>,
    /// The master has not yet taken the answer.
    answering: PipeBit,
    answers: WireBit,
    finishes: WireBit,
    grants: WireBit,
}

impl Logic for ObiBridge {
    #[hdl_gen]
    fn update(&mut self) {
        self.bus.request.next = self.asking.val();
        self.bus.write.next = self.write.val();
        self.bus.address.next = self.address.val();
        self.bus.select.next = self.select.val();
        self.bus.write_data.next = self.data.val();

        self.answers.next = self.bus.ack.val() || self.answering.val();
        self.finishes.next = self.answers.val() && (self.is_always_ready.val() || self.cpu.rready.val().any());
        self.grants.next =
            self.cpu.req.val().any() && (self.finishes.val() || !self.asking.val() && !self.answering.val());
        self.cpu.rvalid.next = self.answers.val().to_bits();
        self.cpu.gnt.next = self.grants.val().to_bits();
        if self.answering.val() {
            self.cpu.rdata.next = self.data.val();
        } else {
            self.cpu.rdata.next = self.bus.read_data.val();
        }
        self.answering.next = !self.held.val() && self.answers.val() && !self.finishes.val();
        self.asking.next = !self.held.val() && (self.grants.val() || self.asking.val() && !self.bus.ack.val());
        if self.grants.val() {
            self.write.next = self.cpu.we.val().any();
            self.address.next = self.cpu.addr.val() >> 2;
            self.select.next = self.cpu.be.val();
            self.data.next = self.cpu.wdata.val();
        } else if self.bus.ack.val() {
            self.data.next = self.bus.read_data.val();
        }
    }
}
