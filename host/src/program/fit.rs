//! Whether a board suits a program.

use super::{Program, ProgramError, Segment};
use statsmod_spec::design::Loader;
use statsmod_spec::{Address, Description};
use std::ops::Range;

/// A cache may keep this much of what it read around the CPU's first address.
const LINE: u64 = 64;

impl Program {
    /// Checks that `board` can load and run this program, and count it rightly.
    pub fn check_fits(&self, board: &Description) -> Result<(), ProgramError> {
        self.check_cpu(board)?;
        self.boot.as_ref().map_or_else(|| self.check_memory(board), |system| system.check_fits(board))
    }

    pub(crate) fn check_cpu(&self, board: &Description) -> Result<(), ProgramError> {
        let unsuitable = |why: String| Err(ProgramError::Unsuitable(self.name.clone(), why));
        if let Some(cpu) = board.cpu.as_ref().filter(|cpu| cpu.isa != self.isa) {
            return unsuitable(format!(
                "for {}, and the board's {} runs {}; build it for that",
                self.isa, cpu.name, cpu.isa
            ));
        }
        if self.isa.end() > board.end() {
            return unsuitable(format!("for {}; set core.address_bits = 64 in the design `{}`", self.isa, board.name));
        }
        if self.instruction_align < 4 && (board.pc_align == 4 || board.compressed == Some(false)) {
            let (cpu, design) = (board.cpu.as_ref().map_or("CPU", |cpu| &cpu.name), &board.name);
            let rebuild = "build it and its libraries without the `c` in -march, as with -march=rv32im";
            return unsuitable(match board.compressed {
                Some(false) => format!("built with compressed instructions, which this {cpu} cannot run; {rebuild}"),
                Some(true) => {
                    format!("built with compressed instructions; set core.pc_align = 2 in the design `{design}`")
                }
                None => format!(
                    "built with compressed instructions, and the design `{design}` is for a CPU without them; {rebuild}, \
                     or if its {cpu} does have the C extension, set core.pc_align = 2"
                ),
            });
        }
        Ok(())
    }

    fn check_memory(&self, board: &Description) -> Result<(), ProgramError> {
        let unsuitable = |why: String| Err(ProgramError::Unsuitable(self.name.clone(), why));
        let Some(soc) = board.soc else { return Ok(()) };
        if self.segments.is_empty() {
            return unsuitable(
                "without code to load; if it holds only debug information, give it with --symbols".into(),
            );
        }
        if let Some(start) = soc.fixed_entry.map(u64::from).filter(|start| *start != self.entry.0) {
            // From revision 2 the SoC puts a jump to the entry there, if nothing else is.
            let is_near =
                |part: Range<Address>| part.start.0 < (start | (LINE - 1)) + 1 && start & !(LINE - 1) < part.end.0;
            if board.revision < 2 || self.needed().any(is_near) {
                return unsuitable(format!(
                    "linked to start at {}, and this CPU starts at {start:#010x}; link it so, or if its reset vector is there, give --entry",
                    self.entry
                ));
            }
        }
        let regions = board.ram();
        let is_in_ram =
            |part: &Range<Address>| regions.iter().any(|ram| ram.start <= part.start && part.end <= ram.end);
        // The program itself must map what it has linked above the bus's addresses.
        let is_mapped = |part: &Range<Address>| {
            soc.mmu
                && part.start >= Address::END
                && self.segments.iter().all(|it| it.address < Address::END)
                && self.entry < Address::END
        };
        let Some(needs) = self.needed().find(|part| !is_in_ram(part) && !is_mapped(part)) else { return Ok(()) };
        let nearest = regions.into_iter().min_by_key(|ram| ram.start.0.abs_diff(needs.start.0));
        Err(ProgramError::DoesNotFit { file: self.name.clone(), needs, ram: nearest.unwrap_or(soc.ram()) })
    }

    /// Checks that `loader` can put it into the user's own system, and start it.
    pub(crate) fn check_loads(&self, loader: &Loader) -> Result<(), ProgramError> {
        let own = self.loaded();
        let why = match own.needed().find(|part| loader.area_of(part).is_none()) {
            _ if own.segments.is_empty() => "without code to load".into(),
            Some(part) => format!("linked for {}..{}, where this system has no memory", part.start, part.end),
            None if loader.fixed && own.entry.0 != u64::from(loader.boot) => {
                format!("linked to start at {}, and this CPU starts at {:#010x}", own.entry, loader.boot)
            }
            None => return Ok(()),
        };
        Err(ProgramError::Unsuitable(own.name.clone(), why + "; start it as you always do, and give --attach"))
    }

    /// The addresses at which it must find RAM.
    pub(crate) fn needed(&self) -> impl Iterator<Item = Range<Address>> {
        let used = self.sections.iter().map(|section| section.runs.clone());
        self.segments.iter().map(Segment::span).chain(used).chain([self.entry..Address(self.entry.0 + 2)])
    }

    /// Says so if the data cache of `board` passes its data by.
    pub(crate) fn uncached_warning(&self, board: &Description) -> Option<String> {
        let data = self.sections.iter().filter(|section| !section.holds_code).map(|section| section.runs.start);
        let data: Vec<Address> = data.collect();
        let places = if data.is_empty() { self.segments.iter().map(|segment| segment.address).collect() } else { data };
        let first =
            places.into_iter().filter(|at| *at < Address::END && board.uncached >> (at.0 >> 28) & 1 == 1).min()?;
        let cpu = board.cpu.as_ref().map_or("CPU", |cpu| &cpu.name);
        Some(format!(
            "this {cpu} does not cache the program's data at {first}, so each load there waits for the bus and is no miss; \
            link the data at 0x40000000 to count with the cache"
        ))
    }
}
