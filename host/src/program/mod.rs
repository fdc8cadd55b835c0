//! The program to be profiled: what to load, and which addresses belong to which function.

mod elf;
mod functions;
mod select;

pub use functions::Function;
pub use select::parse_address;

use crate::files::{self, FileError, MIB};
use functions::Symbol;
use statsmod_spec::description::Isa;
use statsmod_spec::{Address, Description};
use std::ops::Range;
use std::path::Path;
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
    #[error("{0} is not an ELF file; give the linker's output")]
    NotElf(String),
    /// It starts as an ELF file, but does not hold what its headers say.
    #[error("{0} is truncated or damaged ({1}); copy or link it again")]
    Damaged(String, String),
    /// It is an ELF file, but not a linked program for a CPU that statsmod knows.
    #[error("{0} is {1}")]
    Unsuitable(String, String),
    /// It has no symbols for its code.
    #[error(
        "{0} is stripped: it has no function symbols; give an unstripped copy with --symbols, or addresses with --range"
    )]
    Stripped(String),
    /// Part of it lies outside the board's RAM.
    #[error("{file} does not fit: it needs {}..{}, and the RAM is {}..{}; link it for that RAM or raise soc.ram_kib",
        .needs.start, .needs.end, .ram.start, .ram.end)]
    DoesNotFit {
        /// The program.
        file: String,
        /// The first part that is outside.
        needs: Range<Address>,
        /// The RAM.
        ram: Range<Address>,
    },
    /// A name or pattern matches nothing. The last field suggests near names.
    #[error("{0} has no symbol `{1}`{2}; `statsmod symbols` lists its functions")]
    UnknownSymbol(String, String, String),
    /// A name stands for several addresses.
    #[error("`{0}` is at several addresses ({1}); give the one that you mean")]
    Ambiguous(String, String),
    /// A range is not written as one.
    #[error("`{0}` is not a range; write [NAME=]START..END, with START below END and END at most 0x100000000")]
    BadRange(String),
}

/// Bytes to put in memory before the program starts.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The load address, which is not always where the bytes run.
    pub address: Address,
    /// The bytes.
    pub bytes: Vec<u8>,
}

/// Bytes that the program copies before it uses them.
#[derive(Clone, Debug)]
struct Copied {
    runs: Range<Address>,
    loads: Address,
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
    /// The memory that it uses as it runs.
    footprint: Vec<Range<Address>>,
    copied: Vec<Copied>,
    /// The ELF file that gave the symbols.
    debug_elf: Option<Arc<[u8]>>,
    warnings: Vec<String>,
    /// Every symbol in its code, labels and aliases included.
    symbols: Vec<Symbol>,
    functions: Vec<Function>,
}

impl Program {
    /// Reads an ELF file.
    pub fn read(path: &Path) -> Result<Self, ProgramError> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        Self::parse(&name, &files::read(path, LARGEST_FILE)?)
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
            footprint: vec![address..Address(address.0 + bytes.len() as u64)],
            segments: vec![Segment { address, bytes }],
            copied: Vec::new(),
            debug_elf: None,
            warnings: Vec::new(),
            symbols: Vec::new(),
            functions: Vec::new(),
        }
    }

    /// Takes the symbols of `other`, which must be an unstripped copy of this program.
    pub fn with_symbols_of(self, other: Self) -> Result<Self, ProgramError> {
        other.require_functions()?;
        // A file of debug information alone has the layout but no bytes.
        let among_ours = |theirs: &Segment| {
            self.segments.iter().any(|ours| ours.address == theirs.address && ours.bytes == theirs.bytes)
        };
        if (other.entry, &other.footprint) != (self.entry, &self.footprint) || !other.segments.iter().all(among_ours) {
            let why = format!("not the same build as {}; give the symbols of that very program", self.name);
            return Err(ProgramError::Unsuitable(other.name, why));
        }
        Ok(Self { symbols: other.symbols, functions: other.functions, debug_elf: other.debug_elf, ..self })
    }

    /// The ELF file that gave the symbols, and so holds the DWARF if there is any.
    pub fn debug_elf(&self) -> Option<&[u8]> {
        self.debug_elf.as_deref()
    }

    /// The bytes that run at `range`, wherever they are loaded. The range must lie within one section.
    pub fn code_at(&self, range: Range<Address>) -> Option<&[u8]> {
        let copied = self.copied.iter().find(|part| part.runs.contains(&range.start));
        let start = copied.map_or(range.start.0, |part| part.loads.0 + (range.start.0 - part.runs.start.0));
        let length = usize::try_from(range.end.0.checked_sub(range.start.0)?).ok()?;
        self.segments.iter().find_map(|segment| {
            segment.bytes.get(usize::try_from(start.checked_sub(segment.address.0)?).ok()?..)?.get(..length)
        })
    }

    /// What a reader of its profile must know about its symbols, such as that they hide functions.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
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

    /// Whether an instruction of this program could start in `range`.
    pub fn has_code_in(&self, range: &Range<Address>, align: u64) -> bool {
        let first = Address(range.start.0.next_multiple_of(align));
        first < range.end
            && (self.footprint.is_empty()
                || self.footprint.iter().any(|part| part.start < range.end && first < part.end))
    }

    /// An address with its function, for messages.
    pub fn place(&self, address: Address) -> String {
        self.function_at(address).map_or(address.to_string(), |function| format!("{address} in {}", function.name))
    }

    /// Checks that `board` can run this program and count it rightly.
    pub fn check_fits(&self, board: &Description) -> Result<(), ProgramError> {
        let unsuitable = |why: String| Err(ProgramError::Unsuitable(self.name.clone(), why));
        if let Some(cpu) = board.cpu.as_ref().filter(|cpu| cpu.isa != self.isa) {
            return unsuitable(format!(
                "for {}, and the board's {} runs {}; build it for that",
                self.isa, cpu.name, cpu.isa
            ));
        }
        if self.instruction_align < board.pc_align {
            return unsuitable("built with compressed instructions, which this design does not count; use -march=rv32im, or set core.pc_align = 2 if its CPU has them".into());
        }
        let Some(ram) = board.soc.map(|soc| soc.ram()) else { return Ok(()) };
        if self.segments.is_empty() {
            return unsuitable(
                "without code to load; if it holds only debug information, give it with --symbols".into(),
            );
        }
        if let Some(start) = board.soc.and_then(|soc| soc.fixed_entry).filter(|start| u64::from(*start) != self.entry.0)
        {
            return unsuitable(format!(
                "linked to start at {}, and this CPU starts at {start:#010x}; link it so",
                self.entry
            ));
        }
        let loaded = self
            .segments
            .iter()
            .map(|segment| segment.address..Address(segment.address.0 + segment.bytes.len() as u64));
        let mut needed = loaded.chain(self.footprint.iter().cloned()).chain([self.entry..Address(self.entry.0 + 2)]);
        match needed.find(|part| part.start < ram.start || part.end > ram.end) {
            Some(needs) => Err(ProgramError::DoesNotFit { file: self.name.clone(), needs, ram }),
            None => Ok(()),
        }
    }
}
