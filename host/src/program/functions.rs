//! Turns symbols into ranges that do not overlap, each with a name of its own.

use super::overlays;
use statsmod_spec::Address;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// A named range of addresses, which becomes one row of a profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Demangled, and with its address added if another function has the same name.
    pub name: String,
    /// The name in the symbol table, if it came from one.
    pub symbol: Option<String>,
    /// Where it runs.
    pub range: Range<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Function,
    Label,
    Data,
}

/// The stronger first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Global,
    Local,
    Weak,
}

/// A symbol among code.
#[derive(Clone, Debug)]
pub(super) struct Symbol {
    pub name: String,
    pub address: Address,
    /// 0 if unknown.
    pub size: u64,
    pub kind: Kind,
    pub binding: Binding,
    pub section_end: Address,
    /// The number of its section, if that shares addresses with another.
    pub overlay: Option<usize>,
    /// The number of its source file, if it is static and that is known.
    pub file: Option<usize>,
}

impl Symbol {
    /// A name such as `_uart_start` could be either, so it is kept unless another has its address.
    fn may_be_marker(&self) -> bool {
        let inner = self.name.trim_matches('_');
        self.name.starts_with('_')
            && ["_start", "_end", "_START", "_BEGIN", "_END"].iter().any(|end| inner.ends_with(end))
    }

    /// Whether an assembler or a link script made it, and not a programmer naming some code.
    pub fn is_marker(&self) -> bool {
        let name = self.name.as_str();
        let bare = name.trim_start_matches('_');
        let bounds_a_section = matches!(bare, "stext" | "etext" | "ftext" | "sinittext" | "einittext")
            || marks_the_headers(name)
            || name.starts_with("__") && (bare.starts_with("start_") || bare.starts_with("stop_"))
            || name.starts_with("__") && self.may_be_marker();
        name.is_empty()
            || name.starts_with('$')
            || name.starts_with(".L")
            || self.kind == Kind::Label && self.size == 0 && bounds_a_section
    }
}

/// Linkers put these where the ELF headers would be loaded, which in firmware is often 0, and list them as code.
pub(super) fn marks_the_headers(name: &str) -> bool {
    matches!(name, "__dso_handle" | "__ehdr_start" | "__executable_start")
}

/// The rows that `symbols` give.
pub(super) fn from_symbols(symbols: &[Symbol]) -> Vec<Function> {
    let mut by_overlay: BTreeMap<Option<usize>, Vec<&Symbol>> = BTreeMap::new();
    for symbol in symbols.iter().filter(|symbol| !symbol.is_marker()) {
        by_overlay.entry(symbol.overlay).or_default().push(symbol);
    }
    let has_overlays = by_overlay.len() > 1;
    let functions = by_overlay.into_values().flat_map(side_by_side).collect();
    let mut functions = if has_overlays { overlays::merge(functions) } else { functions };
    tell_apart(&mut functions);
    functions
}

/// Of the symbols at one address, a sized, strong, short name wins. A sized function ends at the
/// next entry or at its size, and goes on as `NAME+OFFSET` after one that lies wholly inside it. One with no size runs to the next symbol, unless it lies inside a
/// sized one, where it is only a label.
fn side_by_side(symbols: Vec<&Symbol>) -> Vec<Function> {
    let mut sorted: Vec<(Address, &Symbol)> = symbols.into_iter().map(|symbol| (symbol.address, symbol)).collect();
    sorted.sort_by_key(|(address, _)| *address);

    let mut entries: Vec<(&Symbol, Address)> = Vec::new();
    let mut covered_to = Address(0);
    for aliases in sorted.chunk_by_mut(|a, b| a.0 == b.0) {
        aliases
            .sort_by_key(|&(_, it)| (it.size == 0, it.kind, it.may_be_marker(), it.binding, it.name.len(), &it.name));
        let (best, size) = (aliases[0].1, aliases.iter().map(|(_, alias)| alias.size).max().unwrap_or(0));
        if size > 0 {
            let end = Address(best.address.0 + size).min(best.section_end);
            covered_to = covered_to.max(end);
            entries.push((best, end));
        } else if best.address >= covered_to {
            entries.push((best, best.section_end));
        }
    }

    let next_starts = entries.iter().skip(1).map(|(symbol, _)| symbol.address).chain([Address::TOP]);
    let (mut functions, mut open) = (Vec::new(), Vec::new());
    for (&(symbol, end), next) in entries.iter().zip(next_starts) {
        open.push((symbol, end));
        let mut start = symbol.address;
        while let Some(&(symbol, end)) = open.last().filter(|_| start < next) {
            let range = start..next.min(end).max(start);
            if symbol.kind != Kind::Data && !range.is_empty() {
                let offset = start.0 - symbol.address.0;
                let name = demangle(&symbol.name) + &if offset > 0 { format!("+{offset:#x}") } else { String::new() };
                functions.push(Function { name, symbol: Some(symbol.name.clone()), range: range.clone() });
            }
            start = range.end;
            open.pop_if(|_| end <= next || symbol.size == 0);
        }
    }
    functions
}

/// Where code from `start` is taken to end, if its file does not say. Above 4 GiB that is the end of its window.
pub(super) fn unknown_end(start: Address) -> Address {
    let window = Address((start.0 | ((1 << statsmod_spec::registers::WINDOW_SPAN) - 1)).saturating_add(1));
    window.clamp(Address::END, Address::TOP)
}

/// Adds its address to each name that several functions share.
pub(super) fn tell_apart(functions: &mut [Function]) {
    let mut firsts: HashMap<&str, usize> = HashMap::with_capacity(functions.len());
    let mut shared = vec![false; functions.len()];
    for (position, function) in functions.iter().enumerate() {
        let first = *firsts.entry(&function.name).or_insert(position);
        if first != position {
            (shared[first], shared[position]) = (true, true);
        }
    }
    for (function, _) in functions.iter_mut().zip(shared).filter(|(_, shared)| *shared) {
        function.name = format!("{}@{}", function.name, function.range.start);
    }
}

/// A plain C name such as `f` would pass for a mangled type, so only two prefixes are tried.
pub(crate) fn demangle(name: &str) -> String {
    if !name.starts_with("_Z") && !name.starts_with("_R") {
        return name.into();
    }
    // Rust's old scheme is also valid C++, and ends with a hash that tells it from C++.
    let rust = rustc_demangle::try_demangle(name).ok();
    let rust = rust.filter(|rust| name.starts_with("_R") || format!("{rust}") != format!("{rust:#}"));
    let cpp = || cpp_demangle::Symbol::new(name).ok()?.demangle().ok();
    rust.map(|rust| format!("{rust:#}")).or_else(|| cpp().map(mend_literal_operator)).unwrap_or_else(|| name.into())
}

/// cpp_demangle writes `operator"" _hz` as `operator_hz::operator ""`.
fn mend_literal_operator(name: String) -> String {
    let parts =
        name.split_once("::operator \"\"").and_then(|(before, after)| Some((before.rsplit_once("operator")?, after)));
    parts.map_or(name.clone(), |((scope, suffix), after)| format!("{scope}operator\"\" {suffix}{after}"))
}
