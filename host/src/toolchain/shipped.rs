//! The simulated boards that are built in, and the choice of one for a program.

use crate::program::{Extension, Program, ProgramError};
use statsmod_spec::description::Isa;
use statsmod_spec::design::map::{MOST_KIB, MOST_REGIONS, RAM_LIMIT};
use statsmod_spec::{Address, Design};
use std::ops::Range;

macro_rules! shipped {
    ($($name:literal)+) => {
        [$(($name, include_str!(concat!("../../../bitstreams/", $name, ".toml")))),+]
    };
}

const SHIPPED: [(&str, &str); 11] = shipped!("sim" "sim-imac" "sim-virt" "sim-ibex" "sim-cv32e40p" "sim-picorv32" "sim-linux" "sim-4-lanes" "sim-rocket" "sim-rocket-2" "sim-cva6");

/// The boards that may be picked, the preferred first, and what their CPUs run beside RV32IM.
const CHOICES: [(&str, &[Extension]); 5] = [
    ("sim", &[]),
    ("sim-ibex", &[Extension::Compressed]),
    ("sim-imac", &[Extension::Compressed, Extension::Reservations]),
    ("sim-virt", &[Extension::Compressed, Extension::Reservations]),
    ("sim-linux", &[Extension::Reservations, Extension::AtomicOperations]),
];

/// The names of the designs that are built in. Their files are in `bitstreams/`.
pub fn shipped_names() -> impl Iterator<Item = &'static str> {
    SHIPPED.iter().map(|(name, _)| *name)
}

/// The built-in design of this name, such as `sim-ibex`.
pub fn shipped_design(name: &str) -> Option<Design> {
    let (_, text) = SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(Design::parse(text).expect("the tests parse every design that we ship"))
}

/// The design of the default simulated board, `bitstreams/sim.toml`.
pub fn default_design() -> Design {
    shipped_design("sim").expect("it is the first")
}

/// A simulated board that suits a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pick {
    /// Its design.
    pub design: Design,
    /// Which it is and why, as a sentence.
    pub reason: String,
}

/// Picks a built-in board by the instructions and the addresses of `program`. If none fits, the error has the TOML of one
/// that would.
pub fn design_for(program: &Program) -> Result<Pick, ProgramError> {
    if program.isa == Isa::Rv64 {
        return rocket_for(program);
    }
    let (loaded, default) = (program.loaded(), default_design());
    if program.isa != Isa::Rv32 || loaded.segments.is_empty() {
        program.check_fits(&default.description())?;
    }
    let uses = loaded.extensions();
    let is_a_process = loaded.entry != program.entry && !default.description().is_ram(program.entry);
    let fitting = CHOICES.into_iter().filter_map(|(name, has)| {
        let design = shipped_design(name).expect("each choice is shipped");
        let board = design.description();
        // A board whose CPU has its own first address is for the programs that were linked for that CPU.
        let is_meant = board.soc?.fixed_entry.is_none_or(|entry| u64::from(entry) == loaded.entry.0);
        let lacks = uses.iter().filter(|used| !has.contains(used)).count();
        let is_unmapped = is_a_process && !board.soc?.mmu;
        (is_meant && program.check_fits(&board).is_ok()).then_some(((is_unmapped, lacks), design))
    });
    let Some(((_, lacks), design)) = fitting.min_by_key(|(rank, _)| *rank) else { return Err(nothing_fits(program)) };
    let cpu = design.cpu.as_ref().map(|cpu| cpu.processor().name).unwrap_or_default();
    let has = |extension: Extension, letter: &'static str| if uses.contains(&extension) { letter } else { "" };
    let atomics = if uses.contains(&Extension::AtomicOperations) { "A" } else { has(Extension::Reservations, "A") };
    let mut reason = format!(
        "The board is `{}` ({cpu}), because {} is for RV32IM{atomics}{} and starts at {}; --design chooses another.",
        design.name,
        loaded.name,
        has(Extension::Compressed, "C"),
        loaded.entry
    );
    if lacks > 0 {
        reason += " Its CPU lacks some of the program's atomic instructions, and traps at each.";
    }
    if loaded.htif()[0].is_some() && !design.devices.htif {
        reason += " It does not serve `tohost`, as sim-virt does.";
    }
    Ok(Pick { design, reason })
}

fn rocket_for(program: &Program) -> Result<Pick, ProgramError> {
    let (loaded, has_harts) = (program.loaded(), program.least_harts() > 1);
    let design = shipped_design(if has_harts { "sim-rocket-2" } else { "sim-rocket" }).expect("both are shipped");
    program.check_fits(&design.description())?;
    let harts = if has_harts { " and several harts" } else { "" };
    let mut reason = format!(
        "The board is `{}` (Rocket), because {} is for RV64{harts}; --design chooses another.",
        design.name, loaded.name
    );
    if loaded.uses_floats() {
        reason +=
            " Its CPU has no FPU, and traps at each floating-point instruction; build with -march=rv64imac -mabi=lp64.";
    }
    if loaded.htif()[0].is_some() {
        reason += " It does not serve `tohost`, so end the count with --until.";
    }
    Ok(Pick { design, reason })
}

/// The stack is often past the last section, so each region is a whole number of these.
const GRAIN: u64 = 16 << 20;

fn nothing_fits(program: &Program) -> ProgramError {
    let loaded = program.loaded();
    let mut needed: Vec<Range<u64>> =
        loaded.needed().map(|it| it.start.0 / GRAIN * GRAIN..it.end.0.next_multiple_of(GRAIN)).collect();
    needed.sort_by_key(|range| range.start);
    needed.dedup_by(|next, last| {
        let joins = next.start <= last.end;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    let kib = |range: &Range<u64>| (range.end - range.start) as usize / 1024;
    let listed: Vec<String> = needed.iter().take(MOST_REGIONS).map(|it| Address(it.start).to_string()).collect();
    let is_possible = needed.len() <= MOST_REGIONS
        && needed.iter().map(kib).sum::<usize>() <= MOST_KIB
        && needed.iter().all(|range| range.end <= u64::from(RAM_LIMIT));
    let regions: Vec<String> =
        needed.iter().map(|it| format!("{{ start = {:#x}, kib = {} }}", it.start, kib(it))).collect();
    let variant = if program.instruction_align < 4 || !loaded.extensions().is_empty() { "imac" } else { "full" };
    let cure = if is_possible {
        format!(
            "for a process give --boot, or else save these two lines as board.toml and give --design board.toml: \
            `cpu = {{ kind = \"vexriscv\", variant = \"{variant}\" }}` and `memory = [{}]`; docs/firmware.md has the devices to add",
            regions.join(", ")
        )
    } else {
        format!("link it for at most {} MiB in {MOST_REGIONS} regions below {RAM_LIMIT:#x}", MOST_KIB / 1024)
    };
    let why = format!("linked for memory at {}, and does not fit a built-in board; {cure}", listed.join(" and "));
    ProgramError::Unsuitable(loaded.name.clone(), why)
}
