//! Gives a program the symbols of another file, unless the two are not of one build.

use super::call_check::CallCheck;
use super::functions::{self, Binding, Kind, Symbol};
use super::{Program, ProgramError, Section, Segment, Stored, Symbols};
use statsmod_spec::Address;
use std::collections::HashMap;

/// A tool may add a checksum of this many bytes to an image.
const CHECKSUM: u64 = 4;

impl Program {
    /// Takes `symbols` in place of its own. They must be of this very build.
    pub fn with_symbols(mut self, mut symbols: Symbols) -> Result<Self, ProgramError> {
        let names = (symbols.name.clone(), self.name.clone());
        let mismatch = |why: String| ProgramError::Mismatch(names.0.clone(), names.1.clone(), why);
        symbols.check_isa(self.isa).map_err(mismatch)?;
        if self.debug_elf.is_some() {
            self.check_as_elf(&symbols).map_err(mismatch)?;
        } else {
            self.set_sections(symbols.sections.clone());
            self.check_as_image(&symbols).map_err(mismatch)?;
        }
        if !self.same_bytes(&symbols).map_err(mismatch)? && !self.segments.is_empty() {
            self.end_last_function(&mut symbols);
            let call_check = CallCheck::new(&self, &symbols);
            call_check.contradiction().map_or(Ok(()), |why| Err(mismatch(why)))?;
            let strays = call_check.strays;
            self.account_for(&strays, &mut symbols);
        }
        self.warn(symbols.warnings());
        // An unstripped program keeps its own DWARF.
        let debug_elf = symbols.elf.and_then(|elf| elf.debug_elf).or(self.debug_elf);
        Ok(Self { symbols: symbols.list, functions: symbols.functions, debug_elf, ..self })
    }

    fn check_as_elf(&self, symbols: &Symbols) -> Result<(), String> {
        if let Some(elf) = &symbols.elf {
            let layout = |program: &Program| program.sections.iter().map(|one| one.runs.clone()).collect::<Vec<_>>();
            if (elf.entry, layout(elf)) != (self.entry, layout(self)) {
                return Err("their entries or sections differ".into());
            }
        }
        if self.sections.is_empty() {
            return Ok(());
        }
        let mut stored = symbols.sections.iter().filter(|section| section.stored == Stored::Yes);
        if let Some(Section { runs, .. }) =
            stored.find(|theirs| self.sections.iter().all(|ours| ours.runs != theirs.runs))
        {
            return Err(format!("the program has no section at {}..{}", runs.start, runs.end));
        }
        let globals = self.symbols.iter().filter(|symbol| symbol.binding == Binding::Global);
        let ours: HashMap<&str, Address> = globals.map(|symbol| (symbol.name.as_str(), symbol.address)).collect();
        let mut theirs: HashMap<&str, bool> = HashMap::new();
        for symbol in &symbols.list {
            // A static may share a global's name.
            if let Some(address) = ours.get(symbol.name.as_str()) {
                *theirs.entry(&symbol.name).or_default() |= *address == symbol.address;
            }
        }
        if let Some(name) = theirs.into_iter().filter(|(_, agrees)| !agrees).map(|(name, _)| name).min() {
            return Err(format!("the program has `{name}` at {}", ours[name]));
        }
        let inside = |start: &Address| self.sections.iter().any(|section| section.runs.contains(start));
        let any = symbols.functions.iter().any(|function| inside(&function.range.start));
        any.then_some(()).ok_or_else(|| "none of its functions is in the program".into())
    }

    fn check_as_image(&mut self, symbols: &Symbols) -> Result<(), String> {
        let Some(last) = self.segments.last() else { return Ok(()) };
        let (start, end) = (self.segments[0].address, last.span().end);
        let image = format!("the image is {start}..{end}");
        if !symbols.functions.iter().any(|function| self.code_from(function.range.start).is_some()) {
            return Err(format!("none of its functions is in the program: {image}"));
        }
        if symbols.sections.is_empty() {
            // A function with no size ends only at the next symbol, which may be far away.
            let after = symbols.functions.partition_point(|function| function.range.start < end);
            let cut = symbols.functions[..after].last().filter(|function| {
                let sized = |symbol: &Symbol| symbol.address == function.range.start && symbol.size > 0;
                let next_is_near = symbols.functions.get(after).is_some_and(|next| next.range.start.0 - end.0 < 0x400);
                function.range.end > end && (next_is_near || symbols.list.iter().any(sized))
            });
            return cut.map_or(Ok(()), |function| Err(format!("{image}, and so ends inside `{}`", function.name)));
        }
        let mut certain = symbols.sections.iter().filter(|section| section.stored == Stored::Yes).map(Section::loaded);
        if let Some(lacking) = certain.find(|loaded| self.loaded_at(loaded.clone()).is_none()) {
            return Err(format!("it has a section at {}..{}, and {image}", lacking.start, lacking.end));
        }
        let ends = symbols.sections.iter().filter(|section| section.stored != Stored::No).map(|one| one.loaded().end);
        let expected = ends.filter(|one| *one <= end).max().unwrap_or(start);
        let excess = self.loaded_at(expected.max(last.address)..end).unwrap_or_default();
        let why = format!("its sections end at {expected}, and {image}");
        if excess.iter().all(|byte| matches!(byte, 0 | 0xff)) {
            Ok(())
        } else if end.0 - expected.0 <= CHECKSUM {
            self.warnings.push(format!("{} may be of another build, unless a checksum was added: {why}", symbols.name));
            Ok(())
        } else {
            Err(why)
        }
    }

    /// Whether the symbols came with code, which must then be ours. A file of debug information has at most notes.
    fn same_bytes(&self, symbols: &Symbols) -> Result<bool, String> {
        let Some(elf) = &symbols.elf else { return Ok(false) };
        let differs = |theirs: &&Segment| self.loaded_at(theirs.span()) != Some(&theirs.bytes);
        match elf.segments.iter().find(differs).map(Segment::span) {
            Some(span) => Err(format!("their bytes differ in {}..{}", span.start, span.end)),
            None => Ok(symbols.functions.first().is_some_and(|first| elf.code_from(first.range.start).is_some())),
        }
    }

    /// Code whose end the symbols do not give ends with its part of the program.
    pub(super) fn end_last_function(&self, symbols: &mut Symbols) {
        let mut changed = false;
        for symbol in symbols
            .list
            .iter_mut()
            .filter(|symbol| symbol.size == 0 && symbol.section_end == functions::unknown_end(symbol.address))
        {
            if let Some(code) = self.code_from(symbol.address) {
                (symbol.section_end, changed) = (Address(symbol.address.0 + code.len() as u64), true);
            }
        }
        if changed {
            symbols.functions = functions::from_symbols(&symbols.list);
        }
    }

    /// A call to where the symbols may hide a function shows one, which gets a row. Any other is suspect.
    fn account_for(&mut self, strays: &[Address], symbols: &mut Symbols) {
        let mut suspect = Vec::new();
        for &address in strays {
            let before = symbols.hiding.partition_point(|range| range.start <= address);
            let Some(range) = symbols.hiding[..before].last().filter(|range| range.contains(&address)) else {
                suspect.push(address);
                continue;
            };
            let code_end = address.0 + self.code_from(address).unwrap_or_default().len() as u64;
            symbols.list.push(Symbol {
                name: format!("unnamed@{address}"),
                address,
                size: 0,
                kind: Kind::Function,
                binding: Binding::Local,
                section_end: range.end.min(Address(code_end)),
                overlay: None,
                file: None,
            });
        }
        if suspect.len() < strays.len() {
            symbols.functions = functions::from_symbols(&symbols.list);
        }
        if let Some(first) = suspect.first() {
            let more =
                if suspect.len() > 1 { format!(" and {} more places", suspect.len() - 1) } else { String::new() };
            self.warnings.push(format!(
                "{} calls {first}{more}, where {} has no symbol, so counts may be shown under the wrong function; \
                 check that they are of one build",
                self.name, symbols.name
            ));
        }
    }
}
