//! Refuses a `[cpu]` section whose keys do not go together, before any Verilog is read.

use super::check::{Fault, ascii, plain_name};
use super::{Cpu, CpuKind, Design, Parameter, SlaveBus, Variant};
use crate::description::Isa;

/// Only such names go into a script or a Verilog file.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether it ends where its line does.
fn is_one_line(value: &str) -> bool {
    !value.contains(char::is_control) && !value.ends_with('\\') && !value.contains("/*")
}

pub(super) fn check(design: &Design) -> Result<(), Fault> {
    let vexriscv = design.cpu.as_ref().filter(|cpu| cpu.kind == CpuKind::Vexriscv);
    if design.soc.is_some() && vexriscv.is_some_and(|cpu| !cpu.variant.fits_the_soc()) {
        let why = "cannot hold this variant with the ready tap; remove the section, or make it a custom CPU";
        return Err(("soc", why.into()));
    }
    if design.soc.is_some() && !design.cpu.as_ref().is_some_and(Cpu::has_soc) {
        return Err(("soc", "needs a CPU with a bus; see docs/adding-a-cpu.md, or remove the section".into()));
    }
    let custom = design.cpu.as_ref().filter(|cpu| cpu.kind == CpuKind::Custom);
    if custom.is_none() && !design.events.is_empty() {
        return Err(("events", "needs a custom CPU; describe yours in [cpu], as docs/adding-a-cpu.md shows".into()));
    }
    let Some(cpu) = &design.cpu else { return Ok(()) };
    if design.core.bus.is_some() && cpu.kind != CpuKind::Leon2 && !cpu.is_only_tapped() {
        return Err(("core.bus", "is for a core that you wire up yourself; remove it, or set cpu.own_system".into()));
    }
    if cpu.variant != Variant::default() && cpu.kind != CpuKind::Vexriscv {
        return Err(("cpu.variant", "is for the kind `vexriscv`; remove it".into()));
    }
    // A path may have any letter, but not one that was lost in reading.
    for source in &cpu.sources {
        source.to_string().matches(char::REPLACEMENT_CHARACTER).try_for_each(|lost| ascii("cpu.sources", lost))?;
    }
    if custom.is_some() { check_custom(design, cpu) } else { check_ready(design, cpu) }
}

fn check_ready(design: &Design, cpu: &Cpu) -> Result<(), Fault> {
    let is_leon2 = cpu.kind == CpuKind::Leon2;
    let sources = if is_leon2 { cpu.sources.clone() } else { Vec::new() };
    let context = cpu.context.clone().filter(|_| !is_leon2);
    let own_system = cpu.own_system && !cpu.has_soc();
    if *cpu != (Cpu { kind: cpu.kind, variant: cpu.variant, own_system, sources, context, ..Cpu::default() }) {
        return Err((
            "cpu.kind",
            "names a ready tap, which takes none of a custom CPU's keys; remove them, or it".into(),
        ));
    }
    let (needs_contexts, signal) = (cpu.variant.has_mmu(), cpu.ready_context());
    let rules = [
        (is_leon2 && design.contexts.is_some(), "contexts", "is not built for LEON2; remove it"),
        (
            is_leon2 && !cpu.has_soc() && design.core.bus.is_some_and(|bus| bus != SlaveBus::Apb),
            "core.bus",
            "on LEON2 is `apb`, the only slave port that its wrapper has",
        ),
        (
            cpu.variant == Variant::Imac && design.description().pc_align == 4,
            "core.pc_align",
            "is 4, and this variant has compressed instructions; leave it out",
        ),
        (needs_contexts && design.contexts.is_none(), "cpu.variant", "has an MMU, so it needs [contexts]; add that"),
        (
            cpu.context.is_some() && signal.is_none(),
            "cpu.context",
            "on VexRiscv is `MmuPlugin_satp_asid` or `MmuPlugin_satp_ppn`, with the variant `linux`",
        ),
        (
            signal.is_some_and(|(_, width)| width > design.description().context_bits),
            "cpu.context",
            "is wider than core.context_bits; raise that, or leave it out",
        ),
    ];
    rules.into_iter().find(|rule| rule.0).map_or(Ok(()), |(_, key, message)| Err((key, message.into())))
}

fn check_custom(design: &Design, cpu: &Cpu) -> Result<(), Fault> {
    cpu.top.iter().try_for_each(|name| ascii("cpu.top", name))?;
    cpu.defines.iter().try_for_each(|define| ascii("cpu.defines", define))?;
    let parameters = cpu.all_parameters();
    parameters.keys().try_for_each(|name| ascii("cpu.parameters", name))?;
    let (in_soc, rvfi) = (cpu.bus.is_some(), cpu.rvfi.is_some());
    let is_define = |define: &String| {
        define.split_once('=').map_or(is_identifier(define), |(name, value)| is_identifier(name) && is_one_line(value))
    };
    let soc_keys = [&cpu.entry, &cpu.timer_interrupt, &cpu.software_interrupt].iter().any(|key| key.is_some())
        || cpu.boot.is_some()
        || !cpu.masters.is_empty();
    let signal_keys = [&cpu.pc, &cpu.retire, &cpu.pc_valid, &cpu.next_pc, &cpu.trap, &cpu.instruction]
        .iter()
        .any(|key| key.is_some());
    let is_plain =
        |value: &Parameter| !matches!(value, Parameter::Written(text) if !is_one_line(text) || text.is_empty());
    let (is_built, is_declared) = (!cpu.is_only_watched(), !cpu.ports.is_empty());
    let rules = [
        (
            is_declared && !(cpu.own_system && cpu.sources.is_empty()),
            "cpu.ports",
            "takes the place of `sources`, and needs `own_system = true`",
        ),
        (
            !cpu.ports.iter().all(|(name, width)| name.split('.').all(is_identifier) && (1..=256).contains(width)),
            "cpu.ports",
            "must each have a Verilog name or path, and 1 to 256 bits",
        ),
        (
            is_built && !is_declared && cpu.sources.is_empty() && cpu.libraries.is_empty(),
            "cpu.sources",
            "is missing; list the CPU's files, or set `kind`",
        ),
        (is_built && !cpu.top.as_deref().is_some_and(is_identifier), "cpu.top", "must be the name of the top module"),
        (
            !cpu.defines.iter().all(is_define),
            "cpu.defines",
            "must each be NAME or NAME=VALUE, on one line, with a NAME of letters, digits and `_`",
        ),
        (!parameters.keys().all(|name| is_identifier(name)), "cpu.parameters", "must each be a Verilog name"),
        (!parameters.values().all(is_plain), "cpu.parameters", "must each have a value of one line"),
        (!cpu.libraries.keys().all(|name| is_identifier(name)), "cpu.libraries", "must each have a VHDL name"),
        (!matches!(cpu.vhdl_standard, None | Some(1993 | 2008)), "cpu.vhdl_standard", "must be 1993 or 2008"),
        (cpu.own_system && in_soc, "cpu.own_system", "and `bus` exclude each other; remove one"),
        (cpu.interrupt.is_some() && cpu.trap.is_none(), "cpu.interrupt", "says which traps are interrupts; add `trap`"),
        (cpu.compressed.is_some() && cpu.instruction.is_none(), "cpu.compressed", "goes with `instruction`; add that"),
        (cpu.next_pc.is_some() && cpu.instruction.is_none(), "cpu.next_pc", "goes with `instruction`; add that"),
        (
            cpu.moves_stack.is_some() != cpu.stack_pointer.is_some()
                || cpu.moves_stack.is_some() && (rvfi || cpu.data_address.is_none()),
            "cpu.stack_pointer",
            "and `moves_stack` go together, with `data_address` and no `rvfi`",
        ),
        (
            !cpu.is_flattened() && !cpu.other_parameters.is_empty(),
            "cpu.flatten",
            "takes only whole numbers as parameters",
        ),
        (cpu.mmu && cpu.privilege.is_none(), "cpu.mmu", "needs `privilege`; add that"),
        (
            !cpu.is_flattened() && (!in_soc || design.board.is_some()),
            "cpu.flatten",
            "is for a simulated board; remove it",
        ),
        (cpu.instruction.is_some() && cpu.isa == Some(Isa::Sparc), "cpu.instruction", "is for RISC-V; remove it"),
        (
            cpu.instruction.is_some() && cpu.trap.is_none() && design.description().flow,
            "cpu.trap",
            "is missing, and calls cannot be followed without it; write `0` for a CPU that never takes one",
        ),
        (
            is_built && cpu.reset.is_none(),
            "cpu.reset",
            "is missing; name the reset's port, after a `!` if it is active low",
        ),
        (rvfi && signal_keys, "cpu.rvfi", "replaces pc, retire, pc_valid, next_pc, trap and instruction; remove them"),
        (!rvfi && cpu.pc.is_none(), "cpu.pc", "is missing; name the retiring instruction's address, or set `rvfi`"),
        (cpu.pc_shift.is_some_and(|shift| rvfi || shift > 2), "cpu.pc_shift", "must be 0, 1 or 2, and goes with `pc`"),
        (!rvfi && cpu.retire.is_none(), "cpu.retire", "is missing; say when an instruction retires"),
        (in_soc && !(1..=4).contains(&cpu.masters.len()), "cpu.masters", "must list 1 to 4 prefixes of port names"),
        (!in_soc && soc_keys, "cpu.bus", "is missing, and entry, boot, the interrupts and masters need it"),
        (cpu.entry.is_some() && cpu.boot.is_some(), "cpu.boot", "is for a CPU with no `entry` port; remove one"),
        (cpu.boot.is_some_and(|boot| boot % 4 != 0), "cpu.boot", "must be a multiple of 4"),
        (
            cpu.boot_address().is_some() && cpu.isa == Some(Isa::Sparc),
            "cpu.entry",
            "is missing, and only RISC-V can do without",
        ),
        (in_soc && cpu.console.is_some(), "cpu.console", "is for a whole system; the reference SoC has its own"),
        (
            cpu.console.is_some() != design.console.is_some() && !(cpu.own_system && cpu.console.is_none()),
            "cpu.console",
            "and [console] go together; set both or neither",
        ),
        (
            cpu.context.is_some() != (design.description().context_bits > 0)
                && !((in_soc || design.tasks.is_some()) && design.contexts.is_some()),
            "cpu.context",
            "goes together with core.context_bits or [contexts]; only the reference SoC has a register in its place",
        ),
        (cpu.privilege.is_some() && design.contexts.is_none(), "cpu.privilege", "needs [contexts]; add that"),
    ];
    if let Some((_, key, message)) = rules.into_iter().find(|rule| rule.0) {
        return Err((key, message.into()));
    }
    cpu.name.as_deref().map_or(Ok(()), |name| plain_name("cpu.name", name))
}
