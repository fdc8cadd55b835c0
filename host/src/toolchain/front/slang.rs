//! Reads SystemVerilog with Yosys's slang front end.

use super::mend;
use crate::files;
use crate::toolchain::cache::cached;
use crate::toolchain::packages::LARGEST_SOURCE;
use crate::toolchain::sources::{Kind, Sources};
use crate::toolchain::{Observer, Tool, ToolError, scratch};
use statsmod_spec::design::Parameter;
use std::collections::BTreeMap;

/// WebAssembly has no threads. The rest make it accept what other tools do.
const FLAGS: &str = "-j 1 -I . --single-unit --libraries-inherit-macros --ignore-assertions --ignore-timing --timescale 1ns/1ps \
    --relax-enum-conversions --allow-use-before-declare --unroll-limit 1000000 -Wnone -Wno-range-width-oob";
/// Writes the netlist. slang takes an array of registers for a memory with a port for each assignment, which few tools would
/// take back.
pub(super) const TO_VERILOG: &str = "memory_collect; memory_map t:$mem_v2 r:WR_PORTS>1 %i r:SIZE<=64 %i; bwmuxmap; \
    setattr -unset src -unset hdlname; setattr -mod -unset src -unset top; write_verilog result";
const ARRAY: &str = "statsmod_array ";
/// Each round mends one place.
const MOST_MENDS: usize = 64;

fn spelt(value: &Parameter) -> String {
    match value {
        Parameter::Whole(number) if *number >> 31 == 0 => number.to_string(),
        Parameter::Whole(number) => format!("{}'d{number}", if *number >> 32 == 0 { 32 } else { 64 }),
        Parameter::Negative(number) if *number < i32::MIN.into() => format!("-64'sd{}", number.unsigned_abs()),
        Parameter::Negative(number) => number.to_string(),
        Parameter::Real(number) => format!("{number:?}"),
        Parameter::Truth(truth) => format!("1'b{}", u8::from(*truth)),
        Parameter::Written(text) => text.clone(),
        _ => String::new(),
    }
}

/// One argument in a command file.
fn argument(text: &str) -> String {
    let escape = |c: char| (!c.is_ascii_alphanumeric() && c.is_ascii()).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).chain(['\n']).collect()
}

/// The module `top`, flattened, with its parameters set and all its names, as the commands of `ending` write it. Outside the SoC an empty module is a black box.
///
/// slang makes one vector of an array, so an index would choose a bit and not an element. So this also gives the first of
/// the signals `selected` that is an array.
pub(super) async fn translate(
    sources: &Sources,
    top: &str,
    parameters: &BTreeMap<String, Parameter>,
    in_soc: bool,
    selected: &[&str],
    ending: &str,
    observe: Observer<'_>,
) -> Result<(String, Option<String>), ToolError> {
    let mut sources = sources.clone();
    let mut values: Vec<(&String, String)> = parameters.iter().map(|(name, value)| (name, spelt(value))).collect();
    values.retain(|(name, value)| !mend::set_type(&mut sources, top, name, value));
    let test = |path: &&str| {
        format!("if ($dimensions({top}.{path}) + $unpacked_dimensions({top}.{path}) > 1) $error(\"{ARRAY}{path}\");\n")
    };
    let arrays = format!("module statsmod_arrays;\n{}endmodule\n", selected.iter().map(test).collect::<String>());
    let list: String = sources.of(&[Kind::Verilog, Kind::SystemVerilog]).map(|file| argument(&file.name)).collect();
    let overrides: String = values.iter().map(|(name, value)| argument(&format!("-G{name}={value}"))).collect();
    // `-G` passes over a name that the module lacks, and an instance does not.
    let names: Vec<String> = values.iter().map(|(name, _)| format!(".{name}()")).collect();
    let check = format!("module statsmod_check; {top} #({}) cpu (); endmodule\n", names.join(", "));
    let ours = [("files.f", &list), ("values.f", &overrides), ("parameters.sv", &check), ("arrays.sv", &arrays)];
    let ours = ours.map(|(name, text)| (name, text.as_bytes()));

    let library = if sources.has_library() { format!("-y {}", Sources::LIBRARY) } else { String::new() };
    let read = format!("read_slang {FLAGS} {library} {} -f files.f", if in_soc { "" } else { "--empty-blackboxes" });
    let checking = format!("{read} parameters.sv --top statsmod_check --ast-compilation-only");
    let asking = format!(
        "{read} -f values.f arrays.sv --top {top} --top statsmod_arrays --allow-hierarchical-const --ast-compilation-only"
    );
    let script = format!("{read} -f values.f --top {top}; {ending}");
    let (inputs, mut mended) = ([sources.named(), ours.into()].concat(), sources.clone());
    let path = cached("slang", &script, &inputs, async {
        let yosys = Tool::with_slang(observe).await?;
        observe("Reading the CPU's SystemVerilog with Yosys and slang");
        let mut mends = 0..MOST_MENDS;
        let folder = loop {
            let folder = scratch(&[mended.named(), ours.into()].concat())?;
            match yosys.run(folder.path(), &["-p", &script]).await {
                Ok(_) => break folder,
                Err(ToolError::Failed { cause, .. }) if mends.next().is_some() && mend::mend(&mut mended, &cause) => {}
                Err(error) => return Err(with_advice(mended.explain(error))),
            }
        };
        if !values.is_empty()
            && let Err(ToolError::Failed { cause, .. }) = yosys.run(folder.path(), &["-p", &checking]).await
            && let Some((_, why)) = cause.split_once("error: ").filter(|_| cause.starts_with("parameters.sv"))
            && (why.contains("does not exist") || why.contains("localparam"))
        {
            let why = why.split(" [-W").next().unwrap_or(why);
            return Err(ToolError::Unsuitable(format!(
                "`cpu.parameters` does not fit `{top}`: {why}; correct its name"
            )));
        }
        let said =
            if selected.is_empty() { String::new() } else { yosys.hear(folder.path(), &["-p", &asking]).await? };
        let array =
            said.lines().find_map(|line| line.split_once(&format!("encountered: {ARRAY}"))).unwrap_or_default().1;
        Ok([format!("{array}\n").into(), files::read(&folder.path().join("result"), 4 * LARGEST_SOURCE)?].concat())
    });
    let text = files::read_text(&path.await?, 4 * LARGEST_SOURCE)?;
    let (array, verilog) = text.split_once('\n').unwrap_or_default();
    Ok((verilog.into(), selected.contains(&array).then(|| array.into())))
}

fn with_advice(error: ToolError) -> ToolError {
    let ToolError::Failed { tool, cause, log } = error else { return error };
    let cures = [
        (
            "unknown module",
            "; list its file, or for a vendor's cell a module with its parameters and ports and no body",
        ),
        ("No such file", "; add its folder to `include_dirs`"),
        ("unknown class or package", "; list its file"),
        ("unknown package", "; list its file"),
    ];
    let cure = cures.into_iter().find(|(mark, _)| cause.contains(mark)).map_or("", |(_, cure)| cure);
    ToolError::Failed { tool, cause: cause + cure, log }
}
