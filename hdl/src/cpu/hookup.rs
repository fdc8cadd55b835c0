//! The one module that instantiates a CPU's own Verilog, and brings its inner signals out.

use crate::emit::{self, Port};
use crate::primitives::{BlackBox, Block, Verilog};
use std::fmt::Write;

/// How a tool is told to read a signal inside another module. Neither way edits the CPU's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Hierarchical names, which simulators resolve and synthesis tools do not.
    Simulator,
    /// Wires that Yosys connects as it flattens the design. Its output suits any tool.
    Yosys,
}

/// The module `statsmod_cpu`.
#[derive(Clone, Debug)]
pub struct Hookup {
    /// The CPU's top module.
    top: String,
    ports: Vec<Port>,
    /// A port of the CPU, and a port of ours or a constant.
    connections: Vec<(String, String)>,
    /// An output of ours, and the path of a signal inside the CPU.
    probes: Vec<(String, String)>,
}

impl Hookup {
    /// The name of the module.
    pub const MODULE: &str = "statsmod_cpu";

    /// What a block that stands for this module gives as its Verilog.
    pub(crate) fn black_box() -> Verilog {
        Verilog::Blackbox(BlackBox { code: String::new(), name: Self::MODULE.into() })
    }

    pub(crate) fn new(
        top: &str,
        block: &dyn Block,
        connections: Vec<(String, String)>,
        probes: Vec<(String, String)>,
    ) -> Self {
        Self { top: top.into(), ports: emit::ports(block), connections, probes }
    }

    /// The module's text.
    pub fn verilog(&self, reach: Reach) -> String {
        let range = |port: &Port| format!("[{}:0]", port.width - 1);
        let mut text = format!("module {} (\n  input wire clk", Self::MODULE);
        for port in &self.ports {
            let _ = write!(
                text,
                ",\n  {} wire {} {}",
                if port.is_input { "input" } else { "output" },
                range(port),
                port.name
            );
        }
        let connections: Vec<String> =
            self.connections.iter().map(|(port, net)| format!("    .{port}({net})")).collect();
        let _ = writeln!(text, "\n);\n  {} cpu (\n{}\n  );", self.top, connections.join(",\n"));
        for (name, path) in &self.probes {
            let port = self.ports.iter().find(|port| port.name == *name).expect("every probe has a port");
            let _ = match reach {
                Reach::Simulator => writeln!(text, "  assign {name} = cpu.{path};"),
                Reach::Yosys => writeln!(
                    text,
                    "  (* hierconn *) wire {} \\cpu.{path} ;\n  assign {name} = \\cpu.{path} ;",
                    range(port)
                ),
            };
        }
        text + "endmodule\n"
    }
}
