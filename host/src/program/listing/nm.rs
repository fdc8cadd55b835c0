//! The output of `nm` in its three formats, in any order. Linux's System.map is of the first.

use super::{Symbols, hex, span, word};
use crate::program::functions::{Binding, Kind, Symbol, marks_the_headers, unknown_end};
use crate::program::{ProgramError, text};
use statsmod_spec::Address;
use std::collections::HashSet;

struct Entry<'a> {
    name: &'a str,
    /// The letter for its kind of section; in lower case if it is local.
    class: u8,
    address: u64,
    size: u64,
    /// Known to be data, whatever its section.
    object: bool,
}

/// Reads a line. An undefined symbol has address 0.
type Format = fn(&str) -> Option<Entry<'_>>;

fn class(word: &str) -> Option<u8> {
    word.bytes().next().filter(|letter| word.len() == 1 && (letter.is_ascii_alphabetic() || b"?-".contains(letter)))
}

fn entry(name: &str, class: u8, address: u64, size: u64) -> Option<Entry<'_>> {
    // Only a source file's name, which is an absolute symbol, can start with a digit.
    let sound = class == b'a' || !name.starts_with(|first: char| first.is_ascii_digit());
    sound.then_some(Entry { name, class, address, size, object: false })
}

/// A name without what `nm -l` or the kernel's module list puts after it.
fn without_place(text: &str) -> &str {
    let text = text.trim_ascii_start();
    let is_place = |last: &str| last.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let spaced = || text.rsplit_once(' ').filter(|(_, last)| is_place(last));
    text.split_once('\t').or_else(spaced).map_or(text, |(name, _)| name.trim_ascii_end())
}

/// `[FILE:]ADDRESS [SIZE] CLASS NAME`
fn bsd(line: &str) -> Option<Entry<'_>> {
    let (first, rest) = word(line);
    let (second, after) = word(rest);
    let digits = first.rsplit(':').next()?;
    let undefined = if digits.is_empty() { second } else { first };
    if matches!(undefined, "U" | "w" | "v") {
        return entry("", b'U', 0, 0);
    }
    let address = hex(digits.strip_prefix("0x").unwrap_or(digits))?;
    let (size, (letter, name)) = if second.len() == 1 { (0, (second, after)) } else { (hex(second)?, word(after)) };
    entry(without_place(name), class(letter)?, address, size)
}

/// `[FILE: ]NAME CLASS ADDRESS [SIZE]`
fn posix(line: &str) -> Option<Entry<'_>> {
    let line = without_place(line);
    let line = line.split_once(": ").map_or(line, |(_, rest)| rest);
    let (before, last) = line.rsplit_once(' ')?;
    if matches!(last, "U" | "w" | "v") {
        return entry("", b'U', 0, 0);
    }
    let (before, middle) = before.rsplit_once(' ')?;
    let sized =
        before.rsplit_once(' ').and_then(|(name, letter)| entry(name, class(letter)?, hex(middle)?, hex(last)?));
    sized.or_else(|| entry(before, class(middle)?, hex(last)?, 0))
}

/// `NAME|ADDRESS|CLASS|TYPE|SIZE|LINE|SECTION`
fn sysv(line: &str) -> Option<Entry<'_>> {
    let fields: Vec<&str> = line.rsplitn(7, '|').map(str::trim).collect();
    let [_, _, size, kind, letter, address, name] = fields[..] else { return None };
    let number = |digits: &str| if digits.is_empty() { Some(0) } else { hex(digits) };
    Some(Entry { object: kind == "OBJECT", ..entry(name, class(letter)?, number(address)?, number(size)?)? })
}

pub(super) fn parse(name: &str, text: &str) -> Result<Symbols, ProgramError> {
    let lines = text::lines(text).filter(|(_, line)| !line.starts_with('#'));
    // One line can fit two formats: `deadbeef T add`.
    let fits = |format: &Format| lines.clone().take(100).filter(|(_, line)| format(line).is_some()).count();
    let format = [sysv as Format, posix, bsd].into_iter().max_by_key(fits).filter(|format| fits(format) > 0);
    let format = format.ok_or_else(|| ProgramError::NotSymbols(name.into()))?;
    let mut entries = Vec::new();
    for (number, line) in lines {
        let bad = |why: &str| ProgramError::BadLine(name.into(), number, why.into());
        match format(line) {
            Some(entry) if entry.name.is_empty() && entry.is_code() => return Err(bad("the symbol has no name")),
            // An absolute symbol may be any number.
            Some(entry) if entry.class.eq_ignore_ascii_case(&b'a') => entries.push(Entry { size: 0, ..entry }),
            Some(entry) => entries.push(span(entry.address, entry.size).map(|_| entry).map_err(bad)?),
            // A title, or the name of the file.
            None if entries.is_empty() && !line.starts_with(|first: char| first.is_ascii_digit()) => {}
            None => return Err(bad("it is no symbol; give what `nm -S` prints for one linked program")),
        }
    }
    let local = entries.iter().any(|entry| b"tdbr".contains(&entry.class) && !entry.name.starts_with(['.', '$']));
    let has_overlays = entries.iter().any(|entry| entry.name.starts_with("__load_start_"));
    entries.retain(|entry| entry.size > 0 || !marks_the_headers(entry.name));
    // Absolute, undefined and debugging symbols say nothing of memory, nor do those for sections and the assembler.
    entries.retain(|entry| b"TtWiDdBbRrGgSsV".contains(&entry.class) && !entry.name.starts_with(['.', '$']));
    entries.sort_by_key(|entry| entry.address);
    if let Some(why) = not_addresses(&entries) {
        return Err(ProgramError::Unsuitable(
            name.into(),
            format!("{why}; make it with `nm -S` of the linked program"),
        ));
    }
    let mut symbols = Symbols { list: code_symbols(&entries), ..Symbols::default() };
    if let Some((first, last)) = symbols.list.first().zip(symbols.list.last()).filter(|_| !local) {
        symbols.hiding.push(first.address..last.section_end);
        symbols.warnings.push(format!(
            "{name} has only global symbols, so the counts of any static function may be shown under the function \
             before it; make it with `nm -S`, without -g, from an unstripped program"
        ));
    }
    if has_overlays {
        symbols.warnings.push(format!(
            "{name} is of a program with overlays, and does not say which functions take turns at one address, so \
             the counts of one may be shown under another; give the ELF file or the map"
        ));
    }
    Ok(symbols)
}

impl Entry<'_> {
    fn is_code(&self) -> bool {
        // ld lists these as code in a program that has no data after them.
        let ends_data = self.size == 0 && matches!(self.name, "_end" | "_edata" | "__tls_base" | "__global_pointer$");
        matches!(self.class, b'T' | b't' | b'W' | b'i') && !ends_data
    }

    /// Whether code that has no size must end here.
    fn ends_code(&self) -> bool {
        let marks_an_end = self.name.starts_with("__") && self.name.trim_end_matches('_').ends_with("_end");
        let pointer = self.name == "__global_pointer$";
        !self.is_code() && !pointer || marks_an_end || self.name.trim_start_matches('_') == "etext"
    }
}

/// Some of nm's options print other numbers in the column of addresses.
fn not_addresses(entries: &[Entry]) -> Option<&'static str> {
    let strong = entries.iter().filter(|entry| b"Tt".contains(&entry.class) && !entry.name.starts_with("__"));
    let addresses: Vec<u64> = strong.map(|entry| entry.address).collect();
    let aligned_in_decimal = |address: &u64| format!("{address:x}").parse::<u64>().is_ok_and(|value| value % 4 == 0);
    if addresses.len() < 8 {
        None
    } else if addresses.iter().all(aligned_in_decimal) && addresses.iter().any(|address| address % 4 != 0) {
        Some("in decimal")
    } else if addresses.iter().all(|address| *address < 0x1_0000)
        && addresses.iter().collect::<HashSet<_>>().len() * 2 < addresses.len()
    {
        Some("a list of sizes or of an object file's offsets, not of addresses")
    } else {
        None
    }
}

/// `entries` is in order of address.
fn code_symbols(entries: &[Entry]) -> Vec<Symbol> {
    /// Thread-local data is listed by its offset, which may fall among the first functions.
    const OFFSETS_BELOW: u64 = 0x1000;
    let low_code = entries.iter().take_while(|entry| entry.address < OFFSETS_BELOW).filter(|entry| entry.is_code());
    let offsets_end = low_code.last().map_or(0, |entry| entry.address);
    let entries = entries.iter().filter(|entry| entry.address >= offsets_end || !b"DdBb".contains(&entry.class));
    let ends: Vec<u64> = entries.clone().filter(|entry| entry.ends_code()).map(|entry| entry.address).collect();
    let strong: Vec<&Entry> = entries.clone().filter(|entry| entry.class != b'W').collect();
    // A weak label may be in any section, or be a plain number. Its neighbours tell.
    let among_code = |address: u64| {
        let (before, after) = strong.split_at(strong.partition_point(|entry| entry.address <= address));
        before.last().is_some_and(|entry| entry.is_code() && (entry.address == address || !entry.ends_code()))
            || after
                .first()
                .is_some_and(|entry| entry.class == b'T' && before.is_empty() && entry.address - address < 0x400)
    };
    let code =
        entries.filter(|entry| entry.is_code() && (entry.class != b'W' || entry.size > 0 || among_code(entry.address)));
    code.map(|entry| {
        let end = ends.get(ends.partition_point(|end| *end < entry.address + entry.size.max(1)));
        let furthest = unknown_end(Address(entry.address + entry.size.saturating_sub(1)));
        Symbol {
            name: entry.name.into(),
            address: Address(entry.address),
            size: entry.size,
            kind: match (entry.object, entry.size) {
                (true, _) => Kind::Data,
                (false, 0) => Kind::Label,
                (false, _) => Kind::Function,
            },
            binding: match entry.class {
                b't' => Binding::Local,
                b'W' => Binding::Weak,
                _ => Binding::Global,
            },
            section_end: end.map_or(furthest, |end| furthest.min(Address(*end))),
            overlay: None,
            file: None,
        }
    })
    .collect()
}
