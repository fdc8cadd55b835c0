//! The source lines and inlined calls behind an address, from DWARF.

use crate::profile::Frame;
use crate::program::{Program, demangle};
use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, RunTimeEndian};
use object::{CompressionFormat, Object, ObjectSection};
use statsmod_spec::Address;

/// Each `Err` is what is wrong with the program, and what to do about it.
pub(super) struct Debug<'a>(Context<EndianSlice<'a, RunTimeEndian>>);

fn damaged(error: impl ToString) -> String {
    format!("has damaged debug information ({}); link it again", error.to_string())
}

impl<'a> Debug<'a> {
    /// Gives `None` if the program has no debug information.
    pub fn new(program: &'a Program) -> Result<Option<Self>, String> {
        let Some(bytes) = program.debug_elf() else { return Ok(None) };
        let elf = object::File::parse(bytes).map_err(damaged)?;
        let endian = if elf.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        if !elf.sections().any(|section| matches!(section.name(), Ok(".debug_line" | ".zdebug_line"))) {
            return Ok(None);
        }
        let dwarf = Dwarf::load(|id| {
            let gnu = || elf.section_by_name(&id.name().replacen('.', ".z", 1));
            let Some(section) = elf.section_by_name(id.name()).or_else(gnu) else {
                return Ok(EndianSlice::new(&[], endian));
            };
            if !section.compressed_data().is_ok_and(|data| data.format == CompressionFormat::None)
                || section.name() != Ok(id.name())
            {
                return Err("has compressed debug information; run `objcopy --decompress-debug-sections` on it".into());
            }
            section.data().map(|data| EndianSlice::new(data, endian)).map_err(damaged)
        })?;
        Ok(Some(Self(Context::from_dwarf(dwarf).map_err(damaged)?)))
    }

    /// Innermost first. The last is named `function`, as its row is. Empty if nothing is known.
    pub fn frames(&self, address: Address, function: &str) -> Result<Vec<Frame>, String> {
        let read = || -> gimli::Result<Vec<Frame>> {
            let (mut found, mut frames) = (self.0.find_frames(address.0).skip_all_loads()?, Vec::new());
            while let Some(frame) = found.next()? {
                let name = frame.function.as_ref().map(|name| name.raw_name()).transpose()?;
                let (file, line) = frame.location.map_or((None, None), |place| (place.file, place.line));
                frames.push(Frame {
                    function: name.map_or("(inlined)".into(), |name| demangle(&name)),
                    file: file.map(|path| path.replace("/./", "/").trim_start_matches("./").into()),
                    line,
                });
            }
            Ok(frames)
        };
        let mut frames = read().map_err(damaged)?;
        if let Some(outermost) = frames.last_mut() {
            outermost.function = function.into();
        }
        Ok(frames)
    }
}
