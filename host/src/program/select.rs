//! What the user types to name places in a program: symbols, patterns, addresses and ranges.

use super::functions::{Symbol, demangle, tell_apart};
use super::{Function, Program, ProgramError};
use statsmod_spec::{Address, suggest};
use std::collections::{BTreeSet, HashMap};
use wildmatch::WildMatch;

/// A number in decimal, or in hexadecimal after `0x`, up to 2^32. It may have `_` between digits.
pub fn parse_address(text: &str) -> Option<Address> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
    value.ok().map(Address).filter(|address| *address <= Address::END)
}

/// A name without its C++ parameters.
fn stem(name: &str) -> &str {
    name.split('(').next().unwrap_or(name)
}

/// The addresses that each name stands for.
type Names = HashMap<String, BTreeSet<Address>>;

fn addresses_where(names: &Names, wanted: impl Fn(&str) -> bool) -> BTreeSet<Address> {
    names.iter().filter(|(name, _)| wanted(name)).flat_map(|(_, addresses)| addresses).copied().collect()
}

impl Program {
    /// The address that `place` names: a number, a function, or any label or alias in the code.
    pub fn locate(&self, place: &str) -> Result<Address, ProgramError> {
        self.locate_among(&self.names(), place)
    }

    fn locate_among(&self, names: &Names, place: &str) -> Result<Address, ProgramError> {
        if let Some(address) = parse_address(place).filter(|_| !place.starts_with('_')) {
            return Ok(address);
        }
        let addresses = addresses_where(names, |name| name == place || stem(name) == place);
        match addresses.first() {
            None => Err(self.unknown(place)),
            Some(address) if addresses.len() == 1 => Ok(*address),
            Some(_) => {
                let list: Vec<String> = addresses.iter().take(8).map(Address::to_string).collect();
                Err(ProgramError::Ambiguous(place.into(), list.join(", ")))
            }
        }
    }

    /// The rows to count: the functions that `patterns` match, and then `ranges`. With neither, all
    /// the functions.
    ///
    /// A pattern is a name, with `*` and `?` as wildcards, or several with commas between. A range
    /// is `[NAME=]START..END`, and may overlap others.
    pub fn select(&self, patterns: &[String], ranges: &[String]) -> Result<Vec<Function>, ProgramError> {
        if patterns.is_empty() && ranges.is_empty() {
            return Ok(self.require_functions()?.to_vec());
        }
        let (names, mut starts) = (self.names(), BTreeSet::new());
        for pattern in patterns {
            self.require_functions()?;
            // A C++ name has commas of its own, so the whole is tried first.
            match self.matching(&names, pattern) {
                Ok(found) => starts.extend(found),
                Err(_) => {
                    for part in pattern.split(',').map(str::trim).filter(|part| !part.is_empty()) {
                        starts.extend(self.matching(&names, part)?);
                    }
                }
            }
        }
        let mut rows: Vec<Function> = starts.iter().filter_map(|start| self.function_at(*start)).cloned().collect();
        for range in ranges {
            rows.push(self.range(&names, range)?);
        }
        if rows.is_empty() {
            return Err(self.unknown(&patterns.join(",")));
        }
        tell_apart(&mut rows);
        Ok(rows)
    }

    /// The starts of the functions that `pattern` matches, by any of their names.
    fn matching(&self, names: &Names, pattern: &str) -> Result<BTreeSet<Address>, ProgramError> {
        let wild = WildMatch::new(pattern);
        let is_start =
            |address: &Address| self.function_at(*address).is_some_and(|found| found.range.start == *address);
        let by_pattern = || addresses_where(names, |name| wild.matches(name) || wild.matches(stem(name)));
        let mut found = names.get(pattern).cloned().unwrap_or_else(by_pattern);
        found.retain(is_start);
        if found.is_empty() { Err(self.unknown(pattern)) } else { Ok(found) }
    }

    fn names(&self) -> Names {
        let rows = self.functions.iter().map(|function| (function.name.clone(), function.range.start));
        let spellings = |symbol: &Symbol| [symbol.name.clone(), demangle(&symbol.name)];
        let symbols = self.symbols.iter().flat_map(|symbol| spellings(symbol).map(|name| (name, symbol.address)));
        let mut names = Names::new();
        for (name, address) in rows.chain(symbols) {
            names.entry(name).or_default().insert(address);
        }
        names
    }

    fn range(&self, names: &Names, text: &str) -> Result<Function, ProgramError> {
        let bad = || ProgramError::BadRange(text.into());
        let (name, span) = text.rsplit_once('=').unwrap_or((text, text));
        let (start, end) = span.split_once("..").or_else(|| span.split_once(['-', ':'])).ok_or_else(bad)?;
        let range = self.locate_among(names, start.trim())?..self.locate_among(names, end.trim())?;
        if range.is_empty() || name.trim().is_empty() {
            return Err(bad());
        }
        Ok(Function { name: name.trim().into(), symbol: None, range })
    }

    fn unknown(&self, wanted: &str) -> ProgramError {
        if self.functions.is_empty() {
            return ProgramError::Stripped(self.name.clone());
        }
        let names = self.functions.iter().map(|function| stem(&function.name));
        let labels = self.symbols.iter().filter(|symbol| !symbol.is_marker()).map(|symbol| symbol.name.as_str());
        ProgramError::UnknownSymbol(self.name.clone(), wanted.into(), suggest::hint(wanted, names.chain(labels)))
    }
}
