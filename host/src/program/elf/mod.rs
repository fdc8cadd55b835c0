//! The one reader of ELF files.

mod debug;
mod foreign;

pub(crate) use debug::{DebugSections, debug_sections, stored_debug_sections};
pub use foreign::functions_for_any_cpu;
pub(crate) use object::SectionKind;

use super::functions::{self, Binding, Kind, Symbol};
use super::{Program, ProgramError, Section, Segment, Stored, overlays};
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{Endianness, FileKind, Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use std::ops::Range;

/// Those of a damaged file are cut off.
fn span(start: u64, size: u64) -> Range<u64> {
    start.min(Address::TOP.0)..start.saturating_add(size).min(Address::TOP.0)
}

pub(super) fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

/// The value of a symbol of any kind, such as one that only the linker defines.
pub(crate) fn symbol_value(bytes: &[u8], name: &str) -> Option<u64> {
    Some(object::File::parse(bytes).ok()?.symbol_by_name(name)?.address())
}

/// The name and the addresses of each variable.
pub(crate) fn variables(bytes: &[u8]) -> Vec<(&str, Range<u64>)> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    let data = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data && symbol.is_definition());
    data.filter_map(|it| Some((it.name().ok()?, span(it.address(), it.size())))).collect()
}

/// The name and the offset of each variable that every thread has a copy of.
pub(crate) fn thread_variables(bytes: &[u8]) -> Vec<(&str, Range<u64>)> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    let data = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Tls);
    data.filter_map(|it| Some((it.name().ok()?, span(it.address(), it.size())))).collect()
}

/// The name and the addresses of each section that takes memory, and its kind.
pub(crate) fn areas(bytes: &[u8]) -> Vec<(&str, Range<u64>, SectionKind)> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    let is_there = |flags| matches!(flags, SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_ALLOC) != 0);
    let sections = file.sections().filter(|it| is_there(it.flags()) && it.size() > 0);
    sections.map(|it| (it.name().unwrap_or_default(), span(it.address(), it.size()), it.kind())).collect()
}

/// The addresses that the program does not write.
pub(crate) fn constants(bytes: &[u8]) -> Vec<Range<u64>> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    let is_constant =
        |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::ReadOnlyString);
    file.sections().filter(|it| is_constant(it.kind())).map(|it| span(it.address(), it.size())).collect()
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Program, ProgramError> {
    if !is_elf(bytes) {
        return Err(ProgramError::NotElf(name.into()));
    }
    match FileKind::parse(bytes) {
        Ok(FileKind::Elf64) => parse_as::<FileHeader64<Endianness>>(name, bytes),
        _ => parse_as::<FileHeader32<Endianness>>(name, bytes),
    }
}

fn parse_as<H: FileHeader<Endian = Endianness>>(name: &str, bytes: &[u8]) -> Result<Program, ProgramError> {
    let unsuitable = |why: &str| ProgramError::Unsuitable(name.into(), why.into());
    let damaged = |error: object::Error| ProgramError::Damaged(name.into(), error.to_string());
    let header = H::parse(bytes).map_err(damaged)?;
    let endian = header.endian().map_err(damaged)?;
    let (isa, instruction_align) = match (header.e_machine(endian), endian) {
        (elf::EM_RISCV, Endianness::Little) => (
            if header.is_class_64() { Isa::Rv64 } else { Isa::Rv32 },
            if header.e_flags(endian) & elf::EF_RISCV_RVC == 0 { 4 } else { 2 },
        ),
        (elf::EM_SPARC, Endianness::Big) => (Isa::Sparc, 4),
        (elf::EM_SPARC32PLUS, _) => {
            return Err(unsuitable(
                "SPARC V8+, whose V9 instructions trap on a V8 CPU; build every object with -mcpu=v8, and leave out a V8+ libgcc",
            ));
        }
        (machine, _) => {
            return Err(unsuitable(&format!(
                "for another architecture (ELF machine {machine}); build it for RISC-V or SPARC V8"
            )));
        }
    };
    if header.e_type(endian) != elf::ET_EXEC {
        return Err(unsuitable("not a program linked at fixed addresses; link it with -static -no-pie"));
    }
    let file = File { header, endian, bytes, sections: header.sections(endian, bytes).map_err(damaged)? };
    if !file.fits().map_err(damaged)? {
        return Err(ProgramError::Damaged(
            name.into(),
            "it has an address in the last page of 64 bits, or past it".into(),
        ));
    }
    let too_much = || ProgramError::Damaged(name.into(), "its parts overlap".into());
    let sections = file.layout().map_err(damaged)?;
    let symbols = file.symbols(&overlays::shared(&sections), isa.end()).map_err(damaged)?.ok_or_else(too_much)?;
    let segments = file.segments().map_err(damaged)?.ok_or_else(too_much)?;
    let mut program = Program {
        name: name.into(),
        isa,
        instruction_align,
        entry: Address(header.e_entry(endian).into()),
        segments,
        sections: Vec::new(),
        copied: Vec::new(),
        overlaid: Vec::new(),
        others: Vec::new(),
        harts: Default::default(),
        debug_elf: Some(bytes.into()),
        paths: Vec::new(),
        warnings: Vec::new(),
        functions: functions::from_symbols(&symbols),
        symbols,
        boot: None,
        has_kernel: false,
    };
    program.set_sections(sections);
    program.warnings.extend(overlays::warning(&program.functions));
    Ok(program)
}

/// A field of either class of file.
fn wide(field: impl Into<u64>) -> u64 {
    field.into()
}

struct File<'a, H: FileHeader> {
    header: &'a H,
    endian: Endianness,
    bytes: &'a [u8],
    sections: SectionTable<'a, H>,
}

impl<'a, H: FileHeader<Endian = Endianness>> File<'a, H> {
    fn in_memory(&self) -> impl Iterator<Item = &'a H::SectionHeader> {
        self.sections.iter().filter(|section| {
            wide(section.sh_flags(self.endian)) & wide(elf::SHF_ALLOC) != 0 && wide(section.sh_size(self.endian)) > 0
        })
    }

    /// Whether no sum of an address and a size is past [`Address::TOP`].
    fn fits(&self) -> object::Result<bool> {
        let endian = self.endian;
        let loads =
            self.header.program_headers(endian, self.bytes)?.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD);
        let longest = self.in_memory().map(|it| wide(it.sh_size(endian))).max().unwrap_or(0);
        let stored =
            |it: &H::ProgramHeader| wide(it.p_memsz(endian)).max(wide(it.p_filesz(endian))).saturating_add(longest);
        let mut parts = (self.in_memory().map(|it| (wide(it.sh_addr(endian)), wide(it.sh_size(endian)))))
            .chain(loads.map(|it| (wide(it.p_paddr(endian)), stored(it))))
            .chain([(wide(self.header.e_entry(endian)), 2)]);
        Ok(parts.all(|(start, size)| start.saturating_add(size) <= Address::TOP.0))
    }

    fn span(&self, section: &H::SectionHeader) -> Range<Address> {
        let start = wide(section.sh_addr(self.endian));
        Address(start)..Address(start + wide(section.sh_size(self.endian)))
    }

    /// It goes by addresses, not offsets, because a file of debug information has no bytes to point at.
    fn layout(&self) -> object::Result<Vec<Section>> {
        let endian = self.endian;
        let mut loads: Vec<_> = self.header.program_headers(endian, self.bytes)?.iter().collect();
        loads.retain(|load| load.p_type(endian) == elf::PT_LOAD && wide(load.p_memsz(endian)) > 0);
        loads.sort_by_key(|load| wide(load.p_vaddr(endian)));
        let section = |header: &H::SectionHeader| {
            let address = wide(header.sh_addr(endian));
            let load = loads[..loads.partition_point(|load| wide(load.p_vaddr(endian)) <= address)].last();
            let load = load.filter(|load| address - wide(load.p_vaddr(endian)) < wide(load.p_memsz(endian)));
            let loads = load
                .map_or(address, |load| wide(load.p_paddr(endian)).wrapping_add(address - wide(load.p_vaddr(endian))));
            let stored = if header.sh_type(endian) == elf::SHT_NOBITS {
                let name = self.sections.section_name(endian, header).unwrap_or_default();
                Stored::by_name(&String::from_utf8_lossy(&name[..name.len().min(16)]))
            } else {
                Stored::Yes
            };
            let holds_code = wide(header.sh_flags(endian)) & wide(elf::SHF_EXECINSTR) != 0;
            Section { runs: self.span(header), loads: Address(loads), stored, holds_code }
        };
        Ok(self.in_memory().map(section).collect())
    }

    /// Sections at their load addresses, as `objcopy` places them. A whole segment will not do,
    /// because the first often holds the file's own headers and starts below RAM.
    /// Gives `None` if they add up to more than the file.
    fn segments(&self) -> object::Result<Option<Vec<Segment>>> {
        let endian = self.endian;
        let mut loads: Vec<_> = self.header.program_headers(endian, self.bytes)?.iter().collect();
        loads.retain(|load| load.p_type(endian) == elf::PT_LOAD && wide(load.p_filesz(endian)) > 0);
        loads.sort_by_key(|load| wide(load.p_offset(endian)));
        let mut parts = Vec::new();
        for section in self.in_memory() {
            let offset = wide(section.sh_offset(endian));
            let before = loads.partition_point(|load| wide(load.p_offset(endian)) <= offset);
            if let Some(load) =
                loads[..before].last().filter(|load| offset - wide(load.p_offset(endian)) < wide(load.p_filesz(endian)))
            {
                let address = wide(load.p_paddr(endian)) + (offset - wide(load.p_offset(endian)));
                parts.push((address, section.data(endian, self.bytes)?));
            }
        }
        if self.sections.is_empty() {
            for load in loads {
                let Ok(bytes) = load.data(endian, self.bytes) else { return Ok(None) };
                parts.push((wide(load.p_paddr(endian)), bytes));
            }
        }
        parts.retain(|(_, bytes)| !bytes.is_empty());
        let fits = parts.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() <= self.bytes.len();
        let segment = |(address, bytes): (u64, &[u8])| Segment { address: Address(address), bytes: bytes.into() };
        Ok(fits.then(|| parts.into_iter().map(segment).collect()))
    }

    /// The symbols inside executable sections, and functions among data, which start-up code may copy to RAM.
    /// Gives `None` if their names are out of all proportion to the file.
    fn symbols(&self, overlaid: &[Range<Address>], end: Address) -> object::Result<Option<Vec<Symbol>>> {
        let endian = self.endian;
        let table = self.sections.symbols(endian, self.bytes, elf::SHT_SYMTAB)?;
        let (mut symbols, mut name_bytes, mut file) = (Vec::new(), 0, None);
        for (index, symbol) in table.enumerate() {
            // A file's static symbols follow its name. The linker's own follow an empty one.
            if symbol.st_type() == elf::STT_FILE {
                file = (symbol.st_name(endian) != 0).then_some(index.0);
            }
            let Some(number) = table.symbol_section(endian, symbol, index)? else { continue };
            let section = self.sections.section(number)?;
            let (span, address) = (self.span(section), Address(wide(symbol.st_value(endian))));
            let kind = match symbol.st_type() {
                elf::STT_FUNC => Kind::Function,
                elf::STT_NOTYPE => Kind::Label,
                elf::STT_OBJECT => Kind::Data,
                _ => continue,
            };
            let needs = if kind == Kind::Function { elf::SHF_ALLOC } else { elf::SHF_EXECINSTR };
            if wide(section.sh_flags(endian)) & wide(needs) == 0 || !span.contains(&address) {
                continue;
            }
            let name = table.symbol_name(endian, symbol)?;
            name_bytes += name.len();
            if name_bytes > 8 * self.bytes.len() {
                return Ok(None);
            }
            symbols.push(Symbol {
                name: String::from_utf8_lossy(name).into(),
                address,
                size: wide(symbol.st_size(endian)).min(Address::TOP.0 - address.0),
                kind,
                binding: match symbol.st_bind() {
                    elf::STB_GLOBAL => Binding::Global,
                    elf::STB_WEAK => Binding::Weak,
                    _ => Binding::Local,
                },
                section_end: span.end.min(end),
                overlay: overlays::touches(overlaid, &span).then_some(number.0),
                file: file.filter(|_| symbol.st_bind() == elf::STB_LOCAL),
            });
        }
        Ok(Some(symbols))
    }
}
