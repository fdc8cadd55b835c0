//! The map that GNU ld writes with `-Map`. Its headings are translated, so only the shape of a line
//! counts: an output section starts in the first column, an input section in the second, and a
//! symbol further in. A long section name stands alone, with its numbers on the next line.

use super::map::{self, Input, Label, Output, Statics};
use super::{Symbols, hex, span, word};
use crate::program::{ProgramError, text};
use statsmod_spec::Address;
use statsmod_spec::description::Isa;

pub(super) fn recognises(text: &str) -> bool {
    text.lines().any(|line| {
        let (name, rest) = word(line);
        (name.starts_with('.') || name == "*default*") && extent(rest).is_some()
    })
}

fn read<'a>(name: &str, text: &'a str) -> Result<Reader<'a>, ProgramError> {
    let mut reader = Reader { is_wide: text.contains(" elf64-"), ..Reader::default() };
    for (number, line) in text::lines(text) {
        reader.take(line).map_err(|why| ProgramError::BadLine(name.into(), number, why.into()))?;
    }
    Ok(reader)
}

pub(super) fn outputs<'a>(name: &str, text: &'a str) -> Result<Vec<Output<'a>>, ProgramError> {
    Ok(read(name, text)?.outputs)
}

pub(super) fn parse(name: &str, text: &str) -> Result<Symbols, ProgramError> {
    let reader = read(name, text)?;
    let isa = match reader.format {
        Some("elf32-littleriscv") => Some(Isa::Rv32),
        Some("elf64-littleriscv") => Some(Isa::Rv64),
        Some("elf32-sparc") => Some(Isa::Sparc),
        Some(other) if other.starts_with("elf") => {
            let why = format!("the map of an {other} program; build it for RISC-V or SPARC V8");
            return Err(ProgramError::Unsuitable(name.into(), why));
        }
        _ => None,
    };
    let mut symbols = Symbols { isa, ..map::symbols(name, reader.outputs, Statics::Omitted) };
    if reader.format.is_none() {
        map::cut_short(name, &mut symbols);
    }
    Ok(symbols)
}

/// A number at the start of `text`, and the rest.
fn number(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = word(text);
    let value = hex(digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"))?)?;
    Some((value, rest.trim_ascii_start()))
}

/// An address, a size and the rest.
fn extent(text: &str) -> Option<(u64, u64, &str)> {
    let (address, rest) = number(text)?;
    number(rest).map(|(size, rest)| (address, size, rest))
}

#[derive(Default)]
struct Reader<'a> {
    outputs: Vec<Output<'a>>,
    /// Whether lines belong to the last output section.
    inside: bool,
    /// A section's name that stood alone on the line before, and its column.
    wrapped: Option<(&'a str, usize)>,
    /// The linker's name for the format that it wrote.
    format: Option<&'a str>,
    is_wide: bool,
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: &'a str) -> Result<(), &'static str> {
        let wrapped = self.wrapped.take();
        let column = line.len() - line.trim_ascii_start().len();
        if let Some((address, rest)) = number(line) {
            return match (wrapped, extent(line)) {
                _ if column == 0 => Err("it has lost its indentation; give the map as the linker wrote it"),
                (Some((name, column)), Some(extent)) => self.section(name, column, extent),
                // Data that the script itself puts there, such as LONG(0).
                (None, Some(_)) => Ok(()),
                (_, None) => self.symbol(address, rest),
            };
        }
        let (name, rest) = word(line);
        if name == "*default*" {
            // What came before are memory regions and discarded sections.
            *self = Self { is_wide: self.is_wide, ..Self::default() };
        } else if let Some(output) = line.strip_prefix("OUTPUT(") {
            (self.format, self.inside) = (output.trim_end_matches(')').rsplit(' ').next(), false);
        } else if name.starts_with('*') || column > 1 {
            // A pattern of the script, or filling.
        } else if let Some(extent) = extent(rest) {
            self.section(name, column, extent)?;
        } else if rest.is_empty() && !name.contains('(') {
            self.wrapped = Some((name, column));
            self.inside &= column > 0;
        } else if self.inside && name.starts_with('.') && word(rest).0.starts_with("0x") {
            return Err("a section lacks its address or size; give the map as the linker wrote it");
        }
        Ok(())
    }

    /// Some versions extend the sign of a 32-bit address.
    fn address(&self, number: u64) -> u64 {
        if !self.is_wide && number >> 31 == u64::MAX >> 31 { number & 0xffff_ffff } else { number }
    }

    fn section(&mut self, name: &'a str, column: usize, extent: (u64, u64, &'a str)) -> Result<(), &'static str> {
        let (address, size, rest) = (self.address(extent.0), extent.1, extent.2);
        if column == 0 {
            let load = rest.rsplit(' ').next().and_then(number).map_or(address, |(load, _)| self.address(load));
            // A memory region looks the same, and may be as large as its author likes.
            let size = size.min(Address::end(if self.is_wide { 64 } else { 32 }).0.saturating_sub(address));
            let runs = span(address, size)?;
            self.outputs.push(Output { name, runs, loads: span(load, 0)?.start, inputs: Vec::new() });
            self.inside = true;
        } else if let Some(output) = self.outputs.last_mut().filter(|_| self.inside) {
            output.inputs.push(Input { name, file: rest, runs: span(address, size)?, labels: Vec::new() });
        }
        Ok(())
    }

    fn symbol(&mut self, address: u64, name: &'a str) -> Result<(), &'static str> {
        let address = self.address(address);
        let input = self.outputs.last_mut().filter(|_| self.inside).and_then(|output| output.inputs.last_mut());
        // A note in brackets gives a section's size before relaxing.
        if let Some(input) = input.filter(|_| !name.is_empty() && !name.starts_with('(') && !map::is_statement(name)) {
            input.labels.push(Label { name, address: span(address, 0)?.start, size: 0 });
        }
        Ok(())
    }
}
