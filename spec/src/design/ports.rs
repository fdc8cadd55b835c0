//! The ports of each kind of bus master, by the endings of their names.

use super::{CpuSignals, Direction, MasterBus};
use Direction::{Input, Output};

/// One signal of a master.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    /// What [`Purpose::Master`](super::Purpose::Master) calls it.
    pub name: &'static str,
    pub direction: Direction,
    /// With none, any up to 32 will do.
    pub widths: &'static [usize],
    pub endings: &'static [&'static str],
    need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Need {
    Always,
    /// A master that only reads has none of these.
    ToWrite,
    Optional,
}
use Need::{Always, Optional, ToWrite};

const fn part(
    name: &'static str,
    direction: Direction,
    widths: &'static [usize],
    endings: &'static [&'static str],
    need: Need,
) -> Part {
    Part { name, direction, widths, endings, need }
}

const WISHBONE: &[Part] = &[
    part("cycle", Output, &[1], &["cyc"], Always),
    part("strobe", Output, &[1], &["stb"], Always),
    part("address", Output, &[30, 32], &["adr"], Always),
    part("read_data", Input, &[32], &["dat", "dat_miso", "dat_r"], Always),
    part("ack", Input, &[1], &["ack"], Always),
    part("write", Output, &[1], &["we"], ToWrite),
    part("select", Output, &[4], &["sel"], ToWrite),
    part("write_data", Output, &[32], &["dat", "dat_mosi", "dat_w"], ToWrite),
];

const NATIVE: &[Part] = &[
    part("cycle", Output, &[1], &["valid"], Always),
    part("address", Output, &[32], &["addr"], Always),
    part("read_data", Input, &[32], &["rdata"], Always),
    part("ack", Input, &[1], &["ready"], Always),
    part("select", Output, &[4], &["wstrb"], ToWrite),
    part("write_data", Output, &[32], &["wdata"], ToWrite),
];

const OBI: &[Part] = &[
    part("req", Output, &[1], &["req"], Always),
    part("gnt", Input, &[1], &["gnt"], Always),
    part("addr", Output, &[32], &["addr"], Always),
    part("rvalid", Input, &[1], &["rvalid"], Always),
    part("rdata", Input, &[32], &["rdata"], Always),
    part("rready", Output, &[1], &["rready"], Optional),
    part("we", Output, &[1], &["we"], ToWrite),
    part("be", Output, &[4], &["be"], ToWrite),
    part("wdata", Output, &[32], &["wdata"], ToWrite),
];

/// A master may leave out the top bit of an address, if it never sets it.
const AXI_ADDRESS: &[usize] = &[31, 33, 34, 36, 40, 48, 56, 64, 32];
const AXI_DATA: &[usize] = &[256, 128, 64, 32];

const AXI4: &[Part] = &[
    part("arvalid", Output, &[1], &["arvalid", "ar_valid"], Always),
    part("arready", Input, &[1], &["arready", "ar_ready"], Always),
    part("araddr", Output, AXI_ADDRESS, &["araddr", "ar_addr", "ar_bits_addr", "ar_payload_addr"], Always),
    part("arlen", Output, &[4, 8], &["arlen", "ar_len", "ar_bits_len", "ar_payload_len"], Optional),
    part("arsize", Output, &[3], &["arsize", "ar_size", "ar_bits_size", "ar_payload_size"], Optional),
    part("arburst", Output, &[2], &["arburst", "ar_burst", "ar_bits_burst", "ar_payload_burst"], Optional),
    part("arid", Output, &[], &["arid", "ar_id", "ar_bits_id", "ar_payload_id"], Optional),
    part("rvalid", Input, &[1], &["rvalid", "r_valid"], Always),
    part("rready", Output, &[1], &["rready", "r_ready"], Always),
    part("rdata", Input, AXI_DATA, &["rdata", "r_data", "r_bits_data", "r_payload_data"], Always),
    part("rlast", Input, &[1], &["rlast", "r_last", "r_bits_last", "r_payload_last"], Optional),
    part("rid", Input, &[], &["rid", "r_id", "r_bits_id", "r_payload_id"], Optional),
    part("awvalid", Output, &[1], &["awvalid", "aw_valid"], ToWrite),
    part("awready", Input, &[1], &["awready", "aw_ready"], ToWrite),
    part("awaddr", Output, AXI_ADDRESS, &["awaddr", "aw_addr", "aw_bits_addr", "aw_payload_addr"], ToWrite),
    part("awlen", Output, &[4, 8], &["awlen", "aw_len", "aw_bits_len", "aw_payload_len"], Optional),
    part("awsize", Output, &[3], &["awsize", "aw_size", "aw_bits_size", "aw_payload_size"], Optional),
    part("awburst", Output, &[2], &["awburst", "aw_burst", "aw_bits_burst", "aw_payload_burst"], Optional),
    part("awid", Output, &[], &["awid", "aw_id", "aw_bits_id", "aw_payload_id"], Optional),
    part("wvalid", Output, &[1], &["wvalid", "w_valid"], ToWrite),
    part("wready", Input, &[1], &["wready", "w_ready"], ToWrite),
    part("wdata", Output, AXI_DATA, &["wdata", "w_data", "w_bits_data", "w_payload_data"], ToWrite),
    part("wstrb", Output, &[32, 16, 8, 4], &["wstrb", "w_strb", "w_bits_strb", "w_payload_strb"], ToWrite),
    part("bvalid", Input, &[1], &["bvalid", "b_valid"], ToWrite),
    part("bready", Output, &[1], &["bready", "b_ready"], ToWrite),
    part("bid", Input, &[], &["bid", "b_id", "b_bits_id", "b_payload_id"], Optional),
];

impl Part {
    /// What stands before this part's ending in `name`, which may go on with `_i` or `_o`.
    fn prefix_in<'a>(&self, name: &'a str) -> Option<&'a str> {
        let lower = name.to_ascii_lowercase();
        let bare = lower.strip_suffix(if self.direction == Input { "_i" } else { "_o" }).unwrap_or(&lower);
        self.endings.iter().find_map(|ending| Some(&name[..bare.strip_suffix(ending)?.len()]))
    }

    fn find<'a>(&self, signals: &'a CpuSignals, prefix: &str) -> Option<&'a String> {
        let fits = |name: &str| self.prefix_in(name).is_some_and(|own| own.eq_ignore_ascii_case(prefix));
        signals.iter().find(|(name, signal)| signal.port == Some(self.direction) && fits(name)).map(|(name, _)| name)
    }
}

impl MasterBus {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Wishbone, Self::Axi4, Self::Obi, Self::Native];

    fn parts(self) -> &'static [Part] {
        match self {
            Self::Wishbone => WISHBONE,
            Self::Native => NATIVE,
            Self::Obi => OBI,
            Self::Axi4 => AXI4,
        }
    }

    /// Each part that the master at `prefix` has or must have, with the name of its port if there is one.
    pub(super) fn ports<'a>(self, signals: &'a CpuSignals, prefix: &str) -> Vec<(Part, Option<&'a String>)> {
        let mut found: Vec<_> = self.parts().iter().map(|part| (*part, part.find(signals, prefix))).collect();
        // An instruction bus may have Wishbone's `sel` or `we` and still never write.
        let writes = found.iter().any(|(part, name)| name.is_some() && ["write_data", "wdata"].contains(&part.name));
        let is_half_there = found.iter().filter(|(part, name)| part.need == ToWrite && name.is_some()).count() > 1;
        found.retain(|(part, name)| match part.need {
            Always => true,
            ToWrite => writes || is_half_there && self != Self::Wishbone || name.is_some(),
            Optional => name.is_some(),
        });
        found
    }

    /// What the port names of each master of this kind start with. Those that write come first.
    pub fn masters(self, signals: &CpuSignals) -> Vec<String> {
        let prefixes = signals.keys().filter_map(|name| self.parts()[0].prefix_in(name));
        let mut found: Vec<_> = prefixes.map(|prefix| (prefix, self.ports(signals, prefix))).collect();
        found.retain(|(_, ports)| ports.iter().all(|(_, name)| name.is_some()));
        let is_driven = |name: &Option<&String>| name.is_some_and(|name| signals[name].undriven.is_none());
        found.sort_by_key(|(_, ports)| std::cmp::Reverse(ports.iter().filter(|(_, name)| is_driven(name)).count()));
        found.into_iter().map(|(prefix, _)| prefix.into()).collect()
    }
}
