//! Turns a CPU's sources into Verilog that any Yosys reads.
//!
//! VHDL goes through GHDL, and SystemVerilog through slang. Plain Verilog stays as it is.

mod generics;
mod mend;
mod slang;
mod vhdl;
mod zeros;

use super::sources::{Kind, SourceFile, Sources};
use super::{Observer, ToolError};
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, DesignError, Expression};

/// Writes the signals of a flattened design as JSON, without its logic.
pub(super) const TO_NAMES: &str =
    "setundef -undriven -undef; setattr -unset src -unset hdlname; delete t:*; write_json result";

/// A CPU's Verilog.
pub(super) struct Readable {
    pub sources: Sources,
    /// The name of its top module, if that has been given its parameters.
    pub elaborated: Option<String>,
    /// What [`TO_NAMES`] wrote, if slang has read a CPU that is not to be flattened.
    pub names: Option<String>,
    /// Why slang could not read it. Yosys's own reader knows a little SystemVerilog, and may yet.
    pub refusal: Option<ToolError>,
}

fn netlist(name: &str, shown: &str, text: String) -> SourceFile {
    SourceFile { name: name.into(), shown: shown.into(), text, kind: Kind::Verilog, library: String::new() }
}

pub(super) async fn read(design: &Design, cpu: &Cpu, observe: Observer<'_>) -> Result<Readable, ToolError> {
    let (mut sources, mut elaborated) = (Sources::gather(design, cpu, observe).await?, None);
    let fault =
        |why: &str| ToolError::Design(design.path.clone(), DesignError::at_key(&design.text, "cpu.sources", why));
    let (top, has_vhdl) = (cpu.top.as_deref().unwrap_or_default(), sources.of(&[Kind::Vhdl]).next().is_some());
    if cpu.kind != CpuKind::Custom {
        return match has_vhdl {
            true => Err(fault("names VHDL, and this ready tap takes a Verilog netlist; see docs/leon2.md")),
            false => Ok(Readable { sources, elaborated, names: None, refusal: None }),
        };
    }
    if has_vhdl && !cpu.is_flattened() {
        return Err(fault("names VHDL, which Verilator cannot read; remove `flatten`"));
    } else if has_vhdl {
        let (text, is_the_top) = vhdl::translate(cpu, &sources, observe).await?;
        elaborated = is_the_top.then(|| top.to_lowercase());
        sources.files.retain(|file| file.kind != Kind::Vhdl);
        sources.files.push(netlist("statsmod_vhdl.v", "GHDL's netlist", text));
    }
    let parameters = if elaborated.is_some() { Default::default() } else { cpu.all_parameters() };
    let only_slang_can = sources.has_library() || elaborated.is_none() && !cpu.other_parameters.is_empty();
    if !only_slang_can && sources.of(&[Kind::SystemVerilog]).next().is_none() {
        return Ok(Readable { sources, elaborated, names: None, refusal: None });
    }
    let top = elaborated.clone().unwrap_or(top.into());
    let selects = |(key, value): &(String, Expression)| {
        let paths = value.signals().into_iter().filter(|(_, bits)| bits.is_some());
        paths.map(|(path, _)| (key.clone(), path.to_owned())).collect::<Vec<_>>()
    };
    let selected: Vec<(String, String)> = design.expressions().iter().flat_map(selects).collect();
    let paths: Vec<&str> = selected.iter().map(|(_, path)| path.as_str()).collect();
    let ending = if cpu.is_flattened() { slang::TO_VERILOG } else { TO_NAMES };
    match slang::translate(&sources, &top, &parameters, cpu.has_soc(), &paths, ending, observe).await {
        Ok((_, Some(array))) => {
            let (key, _) = selected.iter().find(|(_, path)| *path == array).expect("it is one of them");
            let why = format!("selects from the array `{array}`; name a plain vector that carries the element");
            Err(ToolError::Design(design.path.clone(), DesignError::at_key(&design.text, key, &why)))
        }
        Ok((text, None)) if !cpu.is_flattened() => {
            Ok(Readable { sources, elaborated, names: Some(text), refusal: None })
        }
        Ok((text, None)) => {
            let files = vec![netlist("statsmod_slang.v", "slang's netlist", text)];
            Ok(Readable { sources: Sources { files }, elaborated: Some(top), names: None, refusal: None })
        }
        Err(refusal) if only_slang_can => Err(refusal),
        Err(refusal) => Ok(Readable { sources, elaborated, names: None, refusal: Some(refusal) }),
    }
}
