//! Reads a CPU's Verilog with Yosys, to list its signals and to bring some of them out.

use super::cache::cached;
use super::front::{self, Readable};
use super::netlist::{Bit, Module, Net, Netlist};
use super::packages::LARGEST_SOURCE;
use super::sources::{Kind, SourceFile};
use super::{Observer, Tool, ToolError, domains, scratch};
use crate::files;
use statsmod_hdl::{CpuWrapper, File, Hardware, Reach, Target};
use statsmod_spec::Design;
use statsmod_spec::design::{Cpu, CpuKind, CpuSignals, DesignError, Signal, Wiring};

const FLATTEN: &str = "proc -noopt; setattr -unset keep_hierarchy; setattr -mod -unset keep_hierarchy; flatten";

/// Generates `design`, first checking a custom CPU's keys against its Verilog.
pub async fn elaborate(design: &Design, target: Target, observe: Observer<'_>) -> Result<Hardware, ToolError> {
    Ok(statsmod_hdl::generate_wired(design, &wiring(design, observe).await?, target))
}

/// Checks a custom CPU's keys against its Verilog.
pub(crate) async fn wiring(design: &Design, observe: Observer<'_>) -> Result<Wiring, ToolError> {
    let mut wiring = Wiring::default();
    if let Some(cpu) = design.cpu.as_ref().filter(|cpu| cpu.kind == CpuKind::Custom) {
        let fault = |error| ToolError::Design(design.path.clone(), error);
        if cpu.is_only_watched() {
            let why = "is missing, so this design is only for a waveform; list the Verilog files, and set `top`";
            return Err(fault(DesignError::at_key(&design.text, "cpu.sources", why)));
        }
        if let Some(signals) = cpu.declared_signals() {
            return design.wire(signals).map_err(fault);
        }
        let (survey, logic) = survey(design, cpu, observe).await?;
        wiring = design.wire(survey).map_err(fault)?;
        logic.iter().try_for_each(|logic| domains::check(design, &wiring, logic)).map_err(fault)?;
    }
    Ok(wiring)
}

/// Reads the CPU's Verilog beside `ours`, runs `script`, and gives the file `result` that it writes.
async fn run(
    cpu: &Cpu,
    verilog: Readable,
    ours: &[File],
    script: &str,
    observe: Observer<'_>,
) -> Result<String, ToolError> {
    // The tap reads the ports of the empty module in LEON2's wrapper, so that must be flattened too.
    let flags = if cpu.kind == CpuKind::Leon2 { " -noblackbox" } else { "" };
    // Made into registers, a netlist's memory with two write ports would have two drivers.
    let flags = if verilog.elaborated.is_some() && verilog.sources.files.len() == 1 { " -nomem2reg" } else { flags };
    let read = |file: &SourceFile| {
        format!(
            "read_verilog -defer{flags}{} {}; ",
            if file.kind == Kind::SystemVerilog { " -sv" } else { "" },
            file.name
        )
    };
    let Readable { sources, refusal, .. } = verilog;
    let script = sources.of(&[Kind::Verilog, Kind::SystemVerilog]).map(read).collect::<String>() + script;
    let mut inputs = sources.named();
    inputs.extend(ours.iter().map(|file| (file.name.as_str(), file.text.as_bytes())));
    let path = cached("yosys", &script, &inputs, async {
        observe("Reading the CPU's Verilog with Yosys");
        let folder = scratch(&inputs)?;
        // Yosys takes a name that it does not understand for a new wire, which in SystemVerilog is seldom right.
        let strict = if refusal.is_some() { "is implicitly declared" } else { "^$" };
        let result = Tool::YOSYS.run(folder.path(), &["-q", "-e", strict, "-p", &script]).await;
        result.map_err(|error| refusal.unwrap_or_else(|| sources.explain(error)))?;
        Ok(files::read(&folder.path().join("result"), 4 * LARGEST_SOURCE)?)
    });
    Ok(files::read_text(&path.await?, 4 * LARGEST_SOURCE)?)
}

/// The CPU's signals, and if it is to be flattened, the logic between them.
pub(super) async fn survey(
    design: &Design,
    cpu: &Cpu,
    observe: Observer<'_>,
) -> Result<(CpuSignals, Option<Module>), ToolError> {
    let mut verilog = front::read(design, cpu, observe).await?;
    let parameters = cpu.parameters.iter().filter(|_| verilog.elaborated.is_none());
    let parameters: String = parameters.map(|(name, value)| format!(" -chparam {name} {value}")).collect();
    // A whole system may hold a vendor's cells, which stay as they are.
    let (top, check) = (
        verilog.elaborated.as_deref().or(cpu.top.as_deref()).unwrap_or_default(),
        if cpu.has_soc() { " -check" } else { "" },
    );
    // Folding constants cuts paths that no signal can take, but it can make a driven wire look undriven.
    // So the names are written before it, and the logic after.
    let ending = match cpu.is_flattened() {
        true => {
            "setundef -undriven -undef; setattr -unset src; \
            design -push-copy; delete t:*; write_json result; design -pop; opt_expr -keepdc; tee -q -a result json"
        }
        false => front::TO_NAMES,
    };
    let script = format!("hierarchy{check} -top {top}{parameters}; {FLATTEN}; {ending}");
    let text = match verilog.names.take() {
        Some(text) => text,
        None => run(cpu, verilog, &[], &script, observe).await?,
    };
    let netlists: Result<Vec<Netlist>, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    let netlists = netlists.map_err(|error| {
        ToolError::Unsuitable(format!("cannot read what Yosys wrote ({error}); use Yosys 0.23 or later"))
    })?;
    let mut tops = netlists.into_iter().filter_map(Netlist::into_top);
    let (Some(names), logic) = (tops.next(), tops.next()) else {
        return Err(ToolError::Design(
            design.path.clone(),
            DesignError::at_key(&design.text, "cpu.top", "is an empty module"),
        ));
    };
    let signal = |(name, net): (String, Net)| {
        let port = names.ports.get(&name).and_then(|port| port.direction);
        let floats = |bit: &Bit| matches!(bit, Bit::Constant('x' | 'z'));
        let undriven = net.bits.iter().position(floats).zip(net.bits.iter().rposition(floats));
        (name, Signal { undriven, width: net.bits.len(), offset: net.offset, ascending: net.upto != 0, port })
    };
    let is_the_users = |(name, net): &(String, Net)| !name.starts_with('$') && !net.bits.is_empty();
    Ok((names.netnames.into_iter().filter(is_the_users).map(signal).collect(), logic))
}

/// The user's Verilog and `wrapper` as one module that any tool can read, unless the design wants only `wrapper`.
pub(crate) async fn flatten(
    design: &Design,
    hardware: &Hardware,
    wrapper: &CpuWrapper,
    observe: Observer<'_>,
) -> Result<File, ToolError> {
    let cpu = design.cpu.as_ref().expect("a wrapper has a CPU");
    if !cpu.is_flattened() {
        let about =
            "// It reaches into the CPU by hierarchical names, so it needs the CPU's own sources. Do not edit.\n\n";
        return Ok(File {
            name: format!("{}.v", wrapper.module),
            text: about.to_owned() + &wrapper.verilog(Reach::Simulator),
        });
    }
    let verilog = front::read(design, cpu, observe).await?;
    let hookup = verilog.elaborated.as_ref().map_or(wrapper.clone(), |top| wrapper.around(top));
    let mut ours = vec![File { name: "statsmod_hookup.v".into(), text: hookup.verilog(Reach::Yosys) }];
    let mut script = String::from("read_verilog statsmod_hookup.v; ");
    if !cpu.has_soc() {
        let profiler = hardware.files.last().expect("the wrapper holds the last file's module");
        script += &format!("read_verilog -lib {}; ", profiler.name);
        ours.push(profiler.clone());
    }
    // A CPU is optimised hard, for the simulator. A whole system keeps its pins' and its attributes' meaning.
    let finish = if cpu.has_soc() {
        "opt -full; opt_clean -purge; write_verilog -noattr"
    } else {
        "opt; opt_clean -purge; attrmap -remove src -remove hdlname -remove hierconn -remove unused_bits -remove module_not_derived; \
         attrmap -modattr -remove src -remove top; write_verilog"
    };
    script += &format!("hierarchy -top {}; {FLATTEN}; tribuf; {finish} result", wrapper.module);
    let netlist: String = run(cpu, verilog, &ours, &script, observe).await?.lines().map(with_initial_apart).collect();
    let waivers = [
        "WIDTH",
        "UNUSEDSIGNAL",
        "UNDRIVEN",
        "CASEINCOMPLETE",
        "CASEOVERLAP",
        "UNOPTFLAT",
        "VARHIDDEN",
        "UNSIGNED",
        "CMPCONST",
        "LATCH",
        "SYNCASYNCNET",
    ];
    let pragmas = |verb: &str| waivers.map(|rule| format!("/* verilator lint_{verb} {rule} */\n")).concat();
    let text = format!(
        "// {}, under its own licence.\n\
         // Yosys has flattened it and brought out the signals that the tap needs. Do not edit.\n\n\
         // Waived because this is a netlist of someone else's design.\n{}{netlist}{}",
        cpu.processor().name,
        pragmas("off"),
        pragmas("on"),
    );
    Ok(File { name: format!("{}.v", wrapper.module), text })
}

/// Moves a register's first value from its declaration to an `initial` statement. Newer Verilators warn of the
/// former as PROCASSINIT, and older ones refuse a waiver whose name they do not know.
fn with_initial_apart(line: &str) -> String {
    // One that Yosys adds to start `always @*` blocks is never assigned, and must stay as it is.
    let is_a_register = line.starts_with("  reg ") && !line.contains("verilog_backend");
    match line.split_once(" = ").filter(|_| is_a_register) {
        Some((declaration, value)) => {
            let name = declaration.split_whitespace().last().unwrap_or_default();
            format!("{declaration};\n  initial {name} = {value}\n")
        }
        None => format!("{line}\n"),
    }
}
