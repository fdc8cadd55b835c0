//! The program to be profiled: what to load, and which addresses belong to which function.

mod beside;
mod call_check;
mod clones;
mod digest;
pub(crate) mod elf;
mod fit;
mod functions;
mod harts;
mod hosted;
mod image;
mod layout;
mod listing;
mod lists;
mod overlays;
mod pairing;
mod records;
mod select;
mod system;
mod text;
mod words;

pub(crate) use clones::{is_cold_part, written};
pub use elf::functions_for_any_cpu;
pub use functions::Function;
pub(crate) use functions::demangle;
pub use hosted::Role;
pub use image::Placement;
pub use layout::Segment;
pub(crate) use listing::InputSection;
pub use listing::{LinkMap, Symbols};
pub(crate) use lists::names_in;
pub use select::parse_address;
pub(crate) use system::Extension;

use crate::files::{self, FileError, MIB};
use functions::Symbol;
use layout::{Section, Stored};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The largest program file. A Linux kernel with debug information is a third of this.
pub const LARGEST_FILE: u64 = 1024 * MIB;

/// What is wrong with a program, or with a name in it. A `String` named first is the file.
#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    /// The file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It is some other kind of file.
    #[error("{0} is not an ELF file, a raw binary, S-records or Intel HEX; give the linker's output")]
    NotElf(String),
    /// It is no kind of file that gives symbols.
    #[error("{0} is not an ELF file, a linker's map or `nm` output; give one of those for its symbols")]
    NotSymbols(String),
    /// A line of a map, a listing or a file of records cannot be read.
    #[error("{0}, line {1}: {2}")]
    BadLine(String, usize, String),
    /// The symbols, named first, do not belong to the program, for the reason that comes last.
    #[error("{0} is not the same build as {1}: {2}; give the symbols of that very program, and all of it")]
    Mismatch(String, String, String),
    /// It starts as a program, but does not hold what its headers or records say.
    #[error("{0} is truncated or damaged ({1}); copy or link it again")]
    Damaged(String, String),
    /// It is an ELF file, but not a linked program for a CPU that statsmod knows.
    #[error("{0} is {1}")]
    Unsuitable(String, String),
    /// It has no symbols for its code.
    #[error(
        "{0} is stripped: it has no function symbols; give an unstripped copy, a map or `nm` output with --symbols, or addresses with --range"
    )]
    Stripped(String),
    /// Part of it lies outside the board's RAM.
    #[error("{file} does not fit: it needs {}..{}, and the RAM is {}..{}; link it for that RAM, or raise soc.ram_kib or add [[memory]] with `start = {:#x}` and `kib = {}`, or for a process give --boot",
        .needs.start, .needs.end, .ram.start, .ram.end, .needs.start.0 & !0xfff, (.needs.end.0 - (.needs.start.0 & !0xfff)).div_ceil(4096) * 4)]
    DoesNotFit {
        /// The program.
        file: String,
        /// The first part that is outside.
        needs: Range<Address>,
        /// The nearest region of RAM.
        ram: Range<Address>,
    },
    /// A name or pattern matches nothing. The last field suggests near names.
    #[error("{0} has no symbol `{1}`{2}; `statsmod symbols` lists its functions")]
    UnknownSymbol(String, String, String),
    /// A name stands for several addresses.
    #[error("`{0}` is at several addresses ({1}); give the one that you mean")]
    Ambiguous(String, String),
    /// A range is not written as one.
    #[error(
        "`{0}` is not a range; write [NAME=]START..END, with START below END, and END at most 0x100000000 for a 32-bit program"
    )]
    BadRange(String),
}

/// A file that holds a program or its symbols.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its name, for messages and profiles.
    pub name: String,
    /// Its content, which alone tells its kind.
    pub bytes: Vec<u8>,
}

impl Source {
    /// Reads a file of at most [`LARGEST_FILE`] bytes.
    pub fn read(path: &Path) -> Result<Self, ProgramError> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { name, bytes: files::read(path, LARGEST_FILE)? })
    }

    fn is_elf(&self) -> bool {
        elf::is_elf(&self.bytes)
    }
}

/// A linked program.
#[derive(Clone, Debug)]
pub struct Program {
    /// The file's name, for messages and profiles.
    pub name: String,
    /// Its instruction set.
    pub isa: Isa,
    /// Every instruction's address is a multiple of this.
    pub instruction_align: u64,
    /// Its first instruction.
    pub entry: Address,
    /// What to load.
    pub segments: Vec<Segment>,
    /// Empty if they are not known.
    sections: Vec<Section>,
    /// The sections that it copies before it uses them.
    copied: Vec<Section>,
    /// The addresses at which several sections take turns.
    overlaid: Vec<Range<Address>>,
    /// The ELF files of code beside it, such as a ROM.
    others: Vec<Program>,
    /// The ELF file that gave the symbols.
    debug_elf: Option<Arc<[u8]>>,
    /// Where it and its symbols were read. Empty if they came as bytes, as an upload does.
    paths: Vec<PathBuf>,
    warnings: Vec<String>,
    /// Every symbol in its code, labels and aliases included.
    symbols: Vec<Symbol>,
    functions: Vec<Function>,
    /// The programs of the harts that do not run this one.
    harts: BTreeMap<usize, Program>,
    /// What is loaded in its place.
    boot: Option<Box<Program>>,
    has_kernel: bool,
}

impl Program {
    /// Reads an ELF file.
    pub fn read(path: &Path) -> Result<Self, ProgramError> {
        let source = Source::read(path)?;
        Ok(Self::parse(&source.name, &source.bytes)?.found_at(path))
    }

    /// Records that it, or its symbols, came from `path`. Only such a program may have the files of split debug
    /// information opened that it names, so do not call this for one that you do not trust.
    pub fn found_at(mut self, path: &Path) -> Self {
        self.paths.push(path.into());
        self
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Makes a program of an ELF file, a raw binary, S-records or Intel HEX, and checks that `symbols` are its own.
    pub fn assemble(source: &Source, symbols: Option<Symbols>, placement: &Placement) -> Result<Self, ProgramError> {
        let program = if source.is_elf() {
            let program = Self::parse(&source.name, &source.bytes)?;
            placement.agrees_with(&program)?;
            program
        } else {
            image::parse(source, symbols.as_ref(), placement)?
        };
        let program = match symbols {
            Some(symbols) => program.with_symbols(symbols)?,
            None => program,
        };
        match placement.entry {
            Some(entry) => program.with_entry(entry),
            None => Ok(program),
        }
    }

    /// Has it start at `place`, which is a symbol or an address.
    pub fn starting_at(mut self, place: &str) -> Result<Self, ProgramError> {
        let settled = image::doubt_about_entry(&self);
        self.warnings.retain(|warning| Some(warning) != settled.as_ref());
        let entry = self.locate(place)?;
        self.with_entry(entry)
    }

    fn with_entry(self, entry: Address) -> Result<Self, ProgramError> {
        if !entry.0.is_multiple_of(self.instruction_align) || self.code_from(entry).is_none() {
            let why = format!("without an instruction at {entry}; correct --entry");
            return Err(ProgramError::Unsuitable(self.name, why));
        }
        Ok(Self { entry, ..self })
    }

    /// Parses an ELF file.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, ProgramError> {
        elf::parse(name, bytes)
    }

    /// A program without symbols that is loaded at `address` and starts there.
    pub fn from_image(name: &str, isa: Isa, address: Address, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            isa,
            instruction_align: 4,
            entry: address,
            segments: vec![Segment { address, bytes }],
            sections: Vec::new(),
            copied: Vec::new(),
            overlaid: Vec::new(),
            others: Vec::new(),
            harts: BTreeMap::new(),
            debug_elf: None,
            paths: Vec::new(),
            warnings: Vec::new(),
            symbols: Vec::new(),
            functions: Vec::new(),
            boot: None,
            has_kernel: false,
        }
    }

    /// Takes the symbols of `other`, which must be an unstripped copy of this program.
    pub fn with_symbols_of(self, other: Self) -> Result<Self, ProgramError> {
        self.with_symbols(Symbols::of(other)?)
    }

    /// The ELF file that gave the symbols, and so holds the DWARF if there is any.
    pub fn debug_elf(&self) -> Option<&[u8]> {
        self.debug_elf.as_deref()
    }

    /// What a reader of its profile must know about its symbols, such as that they hide functions.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn warn(&mut self, warnings: Vec<String>) {
        let new: Vec<String> = warnings.into_iter().filter(|warning| !self.warnings.contains(warning)).collect();
        self.warnings.extend(new);
    }

    /// Its functions, in order of address. They do not overlap, and their names differ.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// As [`Program::functions`], but a stripped program is an error.
    pub fn require_functions(&self) -> Result<&[Function], ProgramError> {
        if self.functions.is_empty() { Err(ProgramError::Stripped(self.name.clone())) } else { Ok(&self.functions) }
    }

    /// The function that holds `address`.
    pub fn function_at(&self, address: Address) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.range.start <= address);
        self.functions[..after].last().filter(|function| function.range.contains(&address))
    }

    /// The names of the symbols at `address`, as the linker knows them.
    pub(crate) fn names_at(&self, address: Address) -> impl Iterator<Item = &str> {
        self.symbols.iter().filter(move |symbol| symbol.address == address).map(|symbol| symbol.name.as_str())
    }

    /// Whether an instruction of this program could start in `range`.
    pub fn has_code_in(&self, range: &Range<Address>, align: u64) -> bool {
        let first = Address(range.start.0.next_multiple_of(align));
        first < range.end
            && (self.sections.is_empty()
                || self.function_at(first).is_some()
                || self.sections.iter().any(|part| part.runs.start < range.end && first < part.runs.end))
    }

    /// Whether `range` holds data and nothing that is known as code.
    pub fn is_data(&self, range: &Range<Address>) -> bool {
        let touches = |part: &Range<Address>| part.start < range.end && range.start < part.end;
        let mut sections = self.sections.iter().filter(|section| touches(&section.runs)).peekable();
        let is_known = sections.peek().is_some() || self.sections.is_empty() && !self.functions.is_empty();
        is_known && !sections.any(|section| section.holds_code) && !self.names_any_of(range)
    }

    /// Whether a function has an address in `range`.
    pub(crate) fn names_any_of(&self, range: &Range<Address>) -> bool {
        let after = self.functions.partition_point(|function| function.range.end <= range.start);
        self.functions.get(after).is_some_and(|function| function.range.start < range.end)
    }

    /// An address with its function, for messages.
    pub fn place(&self, address: Address) -> String {
        self.function_at(address).map_or(address.to_string(), |function| format!("{address} in {}", function.name))
    }
}
