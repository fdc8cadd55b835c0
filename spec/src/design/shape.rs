//! How wide a design's addresses are, how many harts it has, and how many instructions each retires in a clock.

use super::check::{Fault, limits, within};
use super::{Channel, Cpu, Design};

impl Design {
    /// Whether its addresses have 64 bits.
    pub fn is_wide(&self) -> bool {
        self.cpu.as_ref().map(|cpu| cpu.processor().isa.address_bits()).or(self.core.address_bits) == Some(64)
    }

    /// How many harts it has.
    pub fn harts(&self) -> usize {
        self.cpu.as_ref().map(|cpu| cpu.harts.len().max(1)).or(self.core.harts).unwrap_or(1)
    }

    /// How many instructions each can retire in one clock.
    pub fn retire_ports(&self) -> usize {
        self.cpu.as_ref().map(Cpu::retire_ports).or(self.core.retire_ports).unwrap_or(1)
    }
}

pub(super) fn check(design: &Design) -> Result<(), Fault> {
    let core = &design.core;
    let own = [
        ("core.address_bits", core.address_bits),
        ("core.harts", core.harts),
        ("core.retire_ports", core.retire_ports),
    ];
    if let Some((key, _)) = own.into_iter().find(|(_, value)| value.is_some() && design.cpu.is_some()) {
        return Err((key, "cannot be set beside [cpu], whose keys say it; remove it".into()));
    }
    if !matches!(core.address_bits, None | Some(32 | 64)) {
        return Err(("core.address_bits", "must be 32 or 64".into()));
    }
    within("core.harts", core.harts.unwrap_or(1), limits::HARTS)?;
    within("core.retire_ports", core.retire_ports.unwrap_or(1), limits::RETIRE_PORTS)?;
    design.cpu.iter().try_for_each(check_cpu)?;

    let wide = design.is_wide().then_some("64-bit addresses");
    let (harts, ports) = (
        (design.harts() > 1).then_some("several harts"),
        (design.retire_ports() > 1).then_some("several retire ports"),
    );
    let parts = [
        ("tasks", design.tasks.is_some(), wide.or(harts).or(ports)),
        ("introspection", design.introspection.is_some(), wide.or(harts).or(ports)),
        ("sensor", design.sensor.is_some(), harts.or(ports)),
        ("core.bus", core.bus.is_some(), harts),
        ("board", design.board.is_some(), ports),
        ("devices.clint", design.devices.clint.is_some(), harts),
    ];
    let refused = parts.into_iter().find_map(|(key, is_there, shape)| Some((key, shape.filter(|_| is_there)?)));
    refused.map_or(Ok(()), |(key, shape)| Err((key, format!("is not built for {shape}; remove it"))))
}

fn check_cpu(cpu: &Cpu) -> Result<(), Fault> {
    within("cpu.rvfi_channels", cpu.rvfi_channels.unwrap_or(1), limits::RETIRE_PORTS)?;
    let is_like_the_first = |channel: &Channel| {
        let pairs = [
            (&channel.instruction, &cpu.instruction),
            (&channel.next_pc, &cpu.next_pc),
            (&channel.data_address, &cpu.data_address),
        ];
        pairs.iter().all(|(own, first)| own.is_some() == first.is_some())
    };
    let is_a_prefix = |(at, prefix): (usize, &String)| {
        !cpu.harts[..at].contains(prefix) && prefix.chars().all(|c| c.is_ascii_alphanumeric() || "_$.[]".contains(c))
    };
    let rules = [
        (cpu.harts.len() > *limits::HARTS.end(), "cpu.harts", "has more than 8"),
        (
            !cpu.harts.iter().enumerate().all(is_a_prefix),
            "cpu.harts",
            "must each be the start of a signal's path, and differ",
        ),
        (
            cpu.rvfi_channels.is_some() && cpu.rvfi.is_none(),
            "cpu.rvfi_channels",
            "goes with `rvfi`; add that, or use [[cpu.channel]]",
        ),
        (
            !cpu.channel.is_empty() && cpu.rvfi.is_some(),
            "cpu.channel",
            "is for a CPU with no RVFI; set `rvfi_channels`",
        ),
        (cpu.retire_ports() > *limits::RETIRE_PORTS.end(), "cpu.channel", "may come at most 3 times"),
        (
            !cpu.channel.iter().all(is_like_the_first),
            "cpu.channel",
            "must have each of `instruction`, `next_pc` and `data_address` just if [cpu] has it",
        ),
        (
            cpu.rvfi_channels > Some(1) && cpu.data_address.is_some(),
            "cpu.data_address",
            "is for one channel, and RVFI has several; remove it",
        ),
        (cpu.bus_request.is_some() && cpu.harts.len() < 2, "cpu.bus_request", "is for several `harts`; remove it"),
        (
            cpu.harts.len() > 1 && (cpu.timer_interrupt.is_some() || cpu.software_interrupt.is_some()),
            "cpu.harts",
            "cannot share the SoC's one timer; remove `timer_interrupt` and `software_interrupt`",
        ),
    ];
    rules.into_iter().find(|rule| rule.0).map_or(Ok(()), |(_, key, message)| Err((key, message.into())))
}
