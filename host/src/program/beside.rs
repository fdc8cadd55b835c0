//! Several files of symbols for one program, as for an application and the ROM that it calls.

use super::call_check::CallCheck;
use super::functions::{tell_apart, unknown_end};
use super::{Placement, Program, ProgramError, Segment, Source, Symbols, image};
use statsmod_spec::Address;
use std::ops::Range;

impl Symbols {
    /// From its first function to its last. One whose end is not known is taken to be short.
    fn span(&self) -> Range<Address> {
        let last = &self.functions[self.functions.len() - 1].range;
        self.functions[0].range.start..if last.end == unknown_end(last.start) {
            Address(last.start.0 + 1)
        } else {
            last.end
        }
    }
}

impl Program {
    /// As [`Program::assemble`], with any number of files of symbols. One may be the program's own, and takes the place
    /// of the symbols that it has. The others name further code, which is not loaded.
    pub fn assemble_all(source: &Source, mut files: Vec<Symbols>, placement: &Placement) -> Result<Self, ProgramError> {
        let own = source.is_elf().then(|| Self::assemble(source, None, placement)).transpose()?;
        let is_beside =
            |file: &Symbols| own.as_ref().is_some_and(|own| !own.functions.is_empty() && own.clash(file).is_none());
        if files.len() < 2 && !files.iter().any(is_beside) {
            return own.filter(|_| files.is_empty()).map_or_else(|| Self::assemble(source, files.pop(), placement), Ok);
        }
        files.sort_by_key(|file| file.span().start);
        let mut mismatch = None;
        let as_its_own = (0..files.len()).filter(|at| !is_beside(&files[*at])).find_map(|at| {
            let others = files.iter().enumerate().filter(|(other, _)| *other != at);
            let file = Symbols { elsewhere: others.map(|(_, other)| other.span()).collect(), ..files[at].clone() };
            let program = Self::assemble(source, Some(file), placement);
            Some((at, program.map_err(|error| mismatch = mismatch.take().or(Some(error))).ok()?))
        });
        let mut program = match (as_its_own, own) {
            (Some((at, program)), _) => {
                files.remove(at);
                program
            }
            (None, Some(own)) => own,
            // An image of several programs.
            (None, None) => image::parse(source, files.first(), placement)?,
        };
        let is_named = !program.functions.is_empty();
        if !is_named && files.iter().all(|file| program.code_from(file.span().start).is_none()) {
            return Err(mismatch.expect("a program with no symbols has tried each file"));
        }
        for file in files {
            program = program.beside(file).map_err(|error| mismatch.take().unwrap_or(error))?;
        }
        Ok(program)
    }

    /// A function of `file` and one of its own that start in the same place or one inside the other.
    fn clash<'a>(&'a self, file: &'a Symbols) -> Option<(&'a str, &'a str)> {
        let is_sized = |symbols: &[super::Symbol], start| symbols.iter().any(|it| it.address == start && it.size > 0);
        file.functions.iter().find_map(|theirs| {
            let after = self.functions.partition_point(|ours| ours.range.end <= theirs.range.start);
            let mut near = self.functions[after..].iter().take_while(|ours| ours.range.start < theirs.range.end);
            let ours = near.find(|ours| match ours.range.start.cmp(&theirs.range.start) {
                std::cmp::Ordering::Less => is_sized(&self.symbols, ours.range.start),
                std::cmp::Ordering::Equal => true,
                std::cmp::Ordering::Greater => is_sized(&file.list, theirs.range.start),
            })?;
            Some((theirs.name.as_str(), ours.name.as_str()))
        })
    }

    /// Adds the functions of `file`. Where the program holds their code, that must be of the same build.
    fn beside(mut self, mut file: Symbols) -> Result<Self, ProgramError> {
        let mismatch = |why: String| ProgramError::Mismatch(file.name.clone(), self.name.clone(), why);
        file.check_isa(self.isa).map_err(mismatch)?;
        if let Some((theirs, ours)) = self.clash(&file) {
            return Err(mismatch(format!("its `{theirs}` is where `{ours}` is already")));
        }
        let differs = |theirs: &&Segment| self.loaded_at(theirs.span()).is_some_and(|ours| ours != theirs.bytes);
        if let Some(span) = file.elf.iter().flat_map(|elf| &elf.segments).find(differs).map(Segment::span) {
            return Err(mismatch(format!("their bytes differ in {}..{}", span.start, span.end)));
        }
        if let Some(why) = CallCheck::new(&self, &file).contradiction() {
            return Err(mismatch(why));
        }
        self.end_last_function(&mut file);
        self.warn(file.warnings());
        // Source files are numbered within each file of symbols.
        let taken = self.symbols.iter().filter_map(|symbol| symbol.file).max().map_or(0, |last| last + 1);
        file.list.iter_mut().for_each(|symbol| symbol.file = symbol.file.map(|number| number + taken));
        self.symbols.extend(file.list);
        self.functions.extend(file.functions);
        self.functions.sort_by_key(|function| function.range.start);
        for at in 1..self.functions.len() {
            self.functions[at - 1].range.end = self.functions[at - 1].range.end.min(self.functions[at].range.start);
        }
        tell_apart(&mut self.functions);
        self.others.extend(file.elf);
        Ok(self)
    }
}
