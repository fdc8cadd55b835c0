//! Makes a program of a file that is not ELF, and finds what such a file does not say.

use super::call_check::CallCheck;
use super::{Program, ProgramError, Section, Segment, Source, Stored, Symbols, records, text};
use crate::isa::Machine;
use statsmod_spec::description::Isa;
use statsmod_spec::{Address, Description};

/// What a raw binary does not say of itself. Whatever is left out is taken from its code, its symbols or the board.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// Its instruction set.
    pub isa: Option<Isa>,
    /// Where its first byte goes.
    pub load_address: Option<Address>,
    /// Its first instruction.
    pub entry: Option<Address>,
    /// The board that it is for.
    pub board: Option<Description>,
}

impl Placement {
    /// Checks it against a file that says these things itself.
    pub(super) fn agrees_with(&self, program: &Program) -> Result<(), ProgramError> {
        let lowest = program.segments.iter().map(|segment| segment.address).min();
        let why = match (self.isa, self.load_address.zip(lowest)) {
            (Some(isa), _) if isa != program.isa => format!("for {}; leave --isa out", program.isa),
            (_, Some((given, own))) if given != own => format!("linked to load at {own}; leave --load-address out"),
            _ => return Ok(()),
        };
        Err(ProgramError::Unsuitable(program.name.clone(), why))
    }
}

pub(super) fn parse(
    source: &Source,
    symbols: Option<&Symbols>,
    placement: &Placement,
) -> Result<Program, ProgramError> {
    let name = source.name.as_str();
    let records = match text::decode(&source.bytes) {
        Some(text) => Some(records::parse(name, &text)?.ok_or_else(|| ProgramError::NotElf(name.into()))?),
        None => None,
    };
    let (raw, stated_entry) = (records.is_none(), records.as_ref().and_then(|records| records.entry));
    let whole = || vec![Segment { address: Address(0), bytes: source.bytes.clone() }];
    let segments = records.map_or_else(whole, |records| records.segments);
    let machine = machine(name, &segments, symbols, placement)?;
    let mut program = Program::from_image(name, machine.isa, Address(0), Vec::new());
    (program.segments, program.instruction_align) = (segments, machine.align);
    if raw {
        program.segments[0].address = load_address(&mut program, symbols, placement)?;
        if program.segments[0].address.0.saturating_add(source.bytes.len() as u64) > program.isa.end().0 {
            return Err(ProgramError::Unsuitable(name.into(), "too long for its load address; check that".into()));
        }
    }
    placement.agrees_with(&program)?;
    let known = placement.entry.or(stated_entry).or_else(|| Some(symbols?.elf.as_ref()?.entry));
    program.entry = known.unwrap_or_else(|| entry(&mut program, symbols, placement));
    Ok(program)
}

fn machine(
    name: &str,
    segments: &[Segment],
    symbols: Option<&Symbols>,
    placement: &Placement,
) -> Result<Machine, ProgramError> {
    if let Some(elf) = symbols.and_then(|symbols| symbols.elf.as_ref()) {
        return Ok(Machine { isa: elf.isa, align: elf.instruction_align });
    }
    let seen = Machine::guess(segments.iter().map(|segment| segment.bytes.as_slice()));
    // A program of a few functions may never return from one.
    let plausible = symbols.map_or(placement.load_address.is_some(), |symbols| symbols.functions.len() < 8);
    let board = placement.board.as_ref().and_then(|board| Some(board.cpu.as_ref()?.isa));
    let assumed = symbols.and_then(|symbols| symbols.isa).or(board).filter(|_| plausible);
    // RV32 and RV64 have the same returns, so the code tells them apart less surely than a map does.
    let told = placement.isa.or(symbols.and_then(|symbols| symbols.isa)).filter(|isa| isa.is_riscv());
    let seen = seen.map(|seen| Machine { isa: told.filter(|_| seen.isa.is_riscv()).unwrap_or(seen.isa), ..seen });
    let isa = placement.isa.or(seen.map(|seen| seen.isa)).or(assumed).ok_or_else(|| {
        let why = "not an ELF file, and shows no RISC-V or SPARC code; check its byte order, or give --isa";
        ProgramError::Unsuitable(name.into(), why.into())
    })?;
    Ok(seen.filter(|seen| seen.isa == isa).unwrap_or(Machine { isa, align: 4 }))
}

fn load_address(
    program: &mut Program,
    symbols: Option<&Symbols>,
    placement: &Placement,
) -> Result<Address, ProgramError> {
    if let Some(address) = placement.load_address {
        return Ok(address);
    }
    let ram = placement.board.as_ref().and_then(|board| Some(board.ram().first()?.start));
    let Some(symbols) = symbols else {
        let why = "a raw binary, which does not say where it is loaded; give --symbols or --load-address";
        return ram.ok_or_else(|| ProgramError::Unsuitable(program.name.clone(), why.into()));
    };
    if let Some(address) = first_stored(&symbols.sections, program.segments[0].bytes.len() as u64) {
        return Ok(address);
    }
    // The image may start with something that has no symbol, or hold code that runs below it.
    let lowest = symbols.list.iter().map(|symbol| symbol.address).min();
    let mut candidates = vec![ram, start_symbol(symbols), lowest];
    candidates.dedup();
    let hits = |address: &Address| {
        program.segments[0].address = *address;
        CallCheck::new(program, symbols).hits()
    };
    let candidates: Vec<Address> = candidates.into_iter().flatten().collect();
    Ok(if let [only] = candidates[..] { only } else { candidates.into_iter().max_by_key(hits).unwrap_or_default() })
}

/// The lowest section from which an image of `length` bytes reaches all that it must hold.
fn first_stored(sections: &[Section], length: u64) -> Option<Address> {
    let certain = sections.iter().filter(|section| section.stored == Stored::Yes);
    let (start, end) = (certain.clone().map(|one| one.loads).min(), certain.map(|one| one.loaded().end).max());
    let possible = sections.iter().filter(|section| section.stored != Stored::No).map(|section| section.loads);
    possible.filter(|first| end.is_none_or(|end| first.0 + length >= end.0)).chain(start).min()
}

fn start_symbol(symbols: &Symbols) -> Option<Address> {
    symbols.list.iter().find(|symbol| symbol.name == "_start").map(|symbol| symbol.address)
}

/// The warning of an image that is started at `_start`, which is not its first byte.
pub(super) fn doubt_about_entry(program: &Program) -> Option<String> {
    let (name, first) = (&program.name, program.segments.first()?.address);
    Some(format!(
        "{name} does not say where it starts, so `_start` is taken; give --entry {first} if it starts at its first byte"
    ))
}

fn entry(program: &mut Program, symbols: Option<&Symbols>, placement: &Placement) -> Address {
    let first = program.segments[0].address;
    let fixed = placement.board.as_ref().and_then(|board| board.soc?.fixed_entry).map(|entry| Address(entry.into()));
    match (fixed, symbols.and_then(start_symbol)) {
        (Some(fixed), _) if program.code_from(fixed).is_some() => fixed,
        (_, Some(start)) if start != first => {
            program.warnings.extend(doubt_about_entry(program));
            start
        }
        _ => first,
    }
}
