//! The functions of a program that statsmod does not run, for samples that another tool took.

use crate::program::functions::{demangle, tell_apart};
use crate::program::{Function, Program, ProgramError, Source, Symbols};
use object::{Architecture, Object, ObjectSymbol, SymbolKind};
use statsmod_spec::Address;

/// As [`Symbols::parse`] gives them, with its warnings. An ELF file may be for any CPU, of 32 or 64 bits.
pub fn functions_for_any_cpu(source: &Source) -> Result<(Vec<Function>, Vec<String>), ProgramError> {
    let is_foreign = |file: &object::File| {
        !matches!(file.architecture(), Architecture::Riscv32 | Architecture::Sparc)
            && Program::parse(&source.name, &source.bytes).is_err()
    };
    let Some(file) = object::File::parse(&*source.bytes).ok().filter(is_foreign) else {
        let symbols = Symbols::parse(source)?;
        let warnings = symbols.warnings();
        return Ok((symbols.into_functions(), warnings));
    };
    let function = |symbol: object::Symbol| {
        let name = symbol.name().ok().filter(|_| symbol.kind() == SymbolKind::Text && symbol.size() > 0)?;
        // The lowest bit marks Thumb code.
        let start = symbol.address() & !u64::from(file.architecture() == Architecture::Arm);
        Some(Function {
            name: demangle(name),
            symbol: Some(name.into()),
            range: Address(start)..Address(start.checked_add(symbol.size())?),
        })
    };
    let mut functions: Vec<Function> = file.symbols().filter_map(function).collect();
    functions.sort_by(|a, b| (a.range.start, a.name.len(), &a.name).cmp(&(b.range.start, b.name.len(), &b.name)));
    functions.dedup_by_key(|function| function.range.start);
    for at in 1..functions.len() {
        functions[at - 1].range.end = functions[at - 1].range.end.min(functions[at].range.start);
    }
    tell_apart(&mut functions);
    if functions.is_empty() { Err(ProgramError::Stripped(source.name.clone())) } else { Ok((functions, Vec::new())) }
}
