//! Symbols from a file of any kind: an ELF file, a linker's map or the output of `nm`.

mod gnu;
mod inputs;
mod lld;
mod map;
mod nm;

pub(crate) use inputs::InputSection;
pub use inputs::LinkMap;

use super::functions::{self, Symbol};
use super::{Function, Program, ProgramError, Section, Source, overlays, text};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;
use std::ops::Range;
use std::path::Path;

/// The functions that a file names, with or without the program that they belong to.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub(super) name: String,
    pub(super) list: Vec<Symbol>,
    pub(super) functions: Vec<Function>,
    /// Empty if the file does not give them all.
    pub(super) sections: Vec<Section>,
    pub(super) isa: Option<Isa>,
    /// Code that may hold functions which the file does not name, in order of address.
    pub(super) hiding: Vec<Range<Address>>,
    /// Code that other files name.
    pub(super) elsewhere: Vec<Range<Address>>,
    pub(super) warnings: Vec<String>,
    /// The rest of the file, if it is an ELF file.
    pub(super) elf: Option<Program>,
}

impl Symbols {
    /// Reads a file, whose content tells its kind.
    pub fn read(path: &Path) -> Result<Self, ProgramError> {
        Self::parse(&Source::read(path)?)
    }

    /// As [`Symbols::read`], for a file in memory.
    pub fn parse(source: &Source) -> Result<Self, ProgramError> {
        let name = source.name.as_str();
        if source.is_elf() {
            return Self::of(Program::parse(name, &source.bytes)?);
        }
        let text = text::decode(&source.bytes).ok_or_else(|| ProgramError::NotSymbols(name.into()))?;
        let parsed = if lld::recognises(&text) {
            lld::parse(name, &text)
        } else if gnu::recognises(&text) {
            gnu::parse(name, &text)
        } else {
            nm::parse(name, &text)
        };
        let mut symbols = parsed.map_err(|error| text::blame_encoding(&text, error))?;
        symbols.warnings.extend(text::garbled(name, symbols.list.iter().map(|symbol| symbol.name.as_str())));
        symbols.name = name.into();
        symbols.functions = functions::from_symbols(&symbols.list);
        if symbols.functions.is_empty() {
            let why = "without a function; give the whole map or listing of the linked program";
            return Err(ProgramError::Unsuitable(name.into(), why.into()));
        }
        Ok(symbols)
    }

    pub(super) fn of(mut elf: Program) -> Result<Self, ProgramError> {
        elf.require_functions()?;
        Ok(Self {
            name: elf.name.clone(),
            list: std::mem::take(&mut elf.symbols),
            functions: std::mem::take(&mut elf.functions),
            sections: elf.sections.clone(),
            isa: Some(elf.isa),
            elf: Some(elf),
            ..Self::default()
        })
    }

    /// The functions, in order of address. They do not overlap, and their names differ.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// As [`Symbols::functions`].
    pub fn into_functions(self) -> Vec<Function> {
        self.functions
    }

    /// Says why they cannot be those of a program for `isa`.
    pub(super) fn check_isa(&self, isa: Isa) -> Result<(), String> {
        match (self.isa.filter(|own| *own != isa), self.functions.last().filter(|last| last.range.end > isa.end())) {
            (Some(own), _) => Err(format!("it is for {own}, and the program for {isa}")),
            (_, Some(last)) => {
                Err(format!("`{}` has an address of more than 32 bits, and the program is for {isa}", last.name))
            }
            _ => Ok(()),
        }
    }

    /// What the file leaves out.
    pub fn warnings(&self) -> Vec<String> {
        let endless = self.functions.last().filter(|last| last.range.end == functions::unknown_end(last.range.start));
        let endless =
            endless.map(|last| format!("{} does not say where `{}` ends; make it with `nm -S`", self.name, last.name));
        self.warnings.iter().cloned().chain(endless).chain(overlays::warning(&self.functions)).collect()
    }
}

/// Bare hexadecimal digits.
fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn span(start: u64, size: u64) -> Result<Range<Address>, &'static str> {
    let end = start.checked_add(size).filter(|end| *end <= Address::TOP.0);
    end.map(|end| Address(start)..Address(end))
        .ok_or("the address is in the last page of 64 bits, or past it; give addresses in hexadecimal")
}

/// The first word of `text`, and what follows it, with the space between them.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()))
}
