//! Writes a design's files for the user's own project.

use super::{CpuPackage, FlowError, Observer, Tool, scratch, while_trying};
use crate::files::{self, MIB};
use statsmod_hdl::{Hookup, Reach, Target};
use statsmod_spec::{Design, publish};
use std::path::{Path, PathBuf};

/// Writes the Verilog and `statsmod.h` into `folder`, and gives their paths.
pub async fn generate(design: &Design, folder: &Path, observe: Observer<'_>) -> Result<Vec<PathBuf>, FlowError> {
    let hardware = statsmod_hdl::generate(design, Target::Board);
    let mut outputs: Vec<(String, String)> = hardware.files.into_iter().map(|file| (file.name, file.text)).collect();
    if let Some((hookup, cpu)) = hardware.cpu.zip(design.cpu.as_ref()) {
        outputs.push((format!("{}.v", Hookup::MODULE), flattened_cpu(&hookup, CpuPackage::of(cpu), observe).await?));
    }
    outputs.push(("statsmod.h".into(), publish::c_header(&design.events())));
    std::fs::create_dir_all(folder).map_err(while_trying(format!("make the folder {}", folder.display())))?;
    let write = |(name, text): (String, String)| {
        let path = folder.join(name);
        Ok(files::write(&path, text.as_bytes()).map(|()| path)?)
    };
    outputs.into_iter().map(write).collect()
}

/// The CPU as one module whose ports include the signals that its tap needs.
async fn flattened_cpu(hookup: &Hookup, package: &CpuPackage, observe: Observer<'_>) -> Result<String, FlowError> {
    let source = package.verilog(observe).await?;
    observe("Bringing the CPU's signals out with Yosys");
    let folder = scratch(&[("cpu.v", source), ("hookup.v", hookup.verilog(Reach::Yosys).into())])?;
    let script = format!(
        "read_verilog cpu.v hookup.v; hierarchy -check -top {}; proc -noopt; flatten; opt -full; opt_clean -purge; \
         check -assert; write_verilog -noattr flat.v",
        Hookup::MODULE
    );
    Tool::YOSYS.run(folder.path(), &["-q", "-p", &script]).await?;
    let netlist = files::read_text(&folder.path().join("flat.v"), 256 * MIB)?;
    let waivers = ["WIDTH", "UNUSEDSIGNAL", "UNDRIVEN", "CASEINCOMPLETE", "CASEOVERLAP", "UNOPTFLAT", "VARHIDDEN"];
    let pragmas = |verb: &str| waivers.map(|rule| format!("/* verilator lint_{verb} {rule} */\n")).concat();
    Ok(format!(
        "// {} from {}, under its own licence.\n\
         // Yosys has flattened it and brought out the signals that the tap needs. Do not edit.\n\n\
         // Waived because this is a netlist of someone else's design.\n{}{netlist}{}",
        package.name,
        package.requirement,
        pragmas("off"),
        pragmas("on"),
    ))
}
