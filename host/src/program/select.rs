//! What the user types to name places in a program: symbols, patterns, addresses and ranges.

use super::clones::{Families, is_clone, is_cold_part, written};
use super::functions::{Symbol, demangle, tell_apart};
use super::{Function, Program, ProgramError, names_in, overlays};
use statsmod_spec::{Address, suggest};
use std::collections::{BTreeSet, HashMap};
use wildmatch::WildMatch;

/// A number in decimal, or in hexadecimal after `0x`, up to [`Address::TOP`]. It may have `_` between digits.
pub fn parse_address(text: &str) -> Option<Address> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
    value.ok().map(Address).filter(|address| *address <= Address::TOP)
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

fn ambiguous(place: &str, addresses: BTreeSet<Address>) -> ProgramError {
    let list: Vec<String> = addresses.iter().take(8).map(Address::to_string).collect();
    ProgramError::Ambiguous(place.into(), list.join(", "))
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
        let addresses = addresses_where(names, |name| name == place || stem(name) == place && !is_clone(name));
        let addresses = if addresses.is_empty() { self.entries(place)?.into_iter().collect() } else { addresses };
        addresses.first().filter(|_| addresses.len() == 1).copied().ok_or_else(|| ambiguous(place, addresses))
    }

    /// Where calls of the function `place` arrive: its own address first, if it is still there, and then those of the
    /// copies that the compiler made of it. An address, or a copy's own name, stands for itself alone.
    pub fn entries(&self, place: &str) -> Result<Vec<Address>, ProgramError> {
        if let Some(address) = parse_address(place).filter(|_| !place.starts_with('_')) {
            return Ok(vec![address]);
        }
        let (names, families) = (self.names(), Families::new(&self.symbols));
        let is_wanted = |name: &str| written(name) == place || stem(written(name)) == place;
        let is_wanted = |name: &str| name == place || is_wanted(name) && !is_cold_part(name);
        let named = addresses_where(&names, is_wanted);
        let mut found: Vec<&Symbol> = self.symbols.iter().filter(|symbol| named.contains(&symbol.address)).collect();
        // Aliases, labels and the assembler's own marks share those addresses.
        let is_another = |symbol: &Symbol| !is_wanted(&symbol.name) && !is_wanted(&demangle(&symbol.name));
        found.sort_by_key(|symbol| (is_another(symbol), symbol.is_marker(), is_clone(&symbol.name), symbol.address));
        let Some(first) = found.first() else {
            // The rest of a function after another one has a row and no symbol.
            return Ok(vec![*named.first().ok_or_else(|| self.unknown(place))?]);
        };
        let aliases = || found.iter().filter(|symbol| symbol.address == first.address);
        let siblings = found.iter().copied().filter(|symbol| families.original(symbol) == families.original(first));
        let clones = aliases().flat_map(|alias| families.made_of(alias)).filter(|clone| !is_cold_part(&clone.name));
        let mut others: BTreeSet<Address> = siblings.chain(clones).map(|symbol| symbol.address).collect();
        if !named.is_subset(&others)
            || found.iter().any(|it| !is_clone(&it.name) && it.name == first.name && it.address != first.address)
        {
            return Err(ambiguous(place, named));
        }
        others.remove(&first.address);
        Ok([first.address].into_iter().chain(others).collect())
    }

    /// The rows to count: the functions that `patterns` match, and then `ranges`. With neither, all
    /// the functions.
    ///
    /// A pattern is a name, with `*` and `?` as wildcards, or several with commas between. It takes
    /// the copies and parts that the compiler made of those functions too. A range
    /// is `[NAME=]START..END`, and may overlap others.
    pub fn select(&self, patterns: &[String], ranges: &[String]) -> Result<Vec<Function>, ProgramError> {
        if patterns.is_empty() && ranges.is_empty() {
            return Ok(self.require_functions()?.to_vec());
        }
        let (names, mut starts) = (self.names(), BTreeSet::new());
        for pattern in patterns {
            self.require_functions()?;
            // Any name may have commas of its own, so the whole is tried first.
            match self.matching(&names, pattern) {
                Ok(found) => starts.extend(found),
                Err(_) => {
                    for part in names_in(pattern) {
                        starts.extend(self.matching(&names, part)?);
                    }
                }
            }
        }
        let mut rows = self.with_their_parts(starts);
        for range in ranges {
            let row = Some(self.range(&names, range)?).filter(|row| row.range.end <= self.isa.end());
            rows.push(row.ok_or_else(|| ProgramError::BadRange(range.clone()))?);
        }
        if rows.is_empty() {
            return Err(self.unknown(&patterns.join(",")));
        }
        tell_apart(&mut rows);
        Ok(rows)
    }

    /// The rows of the functions at `starts`, of their clones, and of what remains of each after a function inside it.
    fn with_their_parts(&self, mut starts: BTreeSet<Address>) -> Vec<Function> {
        let families = Families::new(&self.symbols);
        let chosen = self.symbols.iter().filter(|symbol| starts.contains(&symbol.address));
        let clones: Vec<&Symbol> = chosen.flat_map(|symbol| families.made_of(symbol)).collect();
        starts.extend(clones.iter().map(|clone| clone.address));
        let mut rows: Vec<&Function> = starts.iter().filter_map(|start| self.function_at(*start)).collect();
        let is_a_rest = |rest: &&Function| {
            let offset = rest.name.split('@').next().and_then(|name| parse_address(name.rsplit_once('+')?.1));
            let start = offset.and_then(|offset| rest.range.start.0.checked_sub(offset.0)).map(Address);
            start.is_some_and(|start| starts.contains(&start))
        };
        rows.extend(self.functions.iter().filter(is_a_rest));
        rows.sort_by_key(|row| row.range.start);
        rows.dedup_by_key(|row| row.range.start);
        rows.into_iter().cloned().collect()
    }

    /// The starts of the functions that `pattern` matches, by any of their names.
    fn matching(&self, names: &Names, pattern: &str) -> Result<BTreeSet<Address>, ProgramError> {
        let wild = WildMatch::new(pattern);
        let is_start = |address: &Address| {
            self.function_at(*address).is_some_and(|found| found.range.start == *address || overlays::is_shared(found))
        };
        let matches = |name: &str| wild.matches(name) || wild.matches(stem(name));
        let by_pattern = || addresses_where(names, |name| matches(name) || matches(written(name)));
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
