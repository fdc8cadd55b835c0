//! A design file's expressions as logic.

use crate::primitives::ast::{VerilogExpression as Node, VerilogOp, VerilogOpUnary, VerilogStatement as Statement};
use crate::primitives::*;
use statsmod_spec::Design;
use statsmod_spec::design::{Expression, Operator, Wiring};

/// Some bits of a signal inside the user's Verilog.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Probe {
    pub path: String,
    /// The width of the whole signal.
    pub whole: usize,
    pub lowest: usize,
    pub width: usize,
}

impl Probe {
    fn new(wiring: &Wiring, path: &str, bits: Option<(u64, u64)>) -> Self {
        let signal = wiring.survey[path];
        let (lowest, width) = signal.select(bits).expect("the wiring has been checked");
        Self { path: path.into(), whole: signal.width, lowest, width }
    }

    /// What the design's expressions read, each once.
    pub fn all(design: &Design, wiring: &Wiring) -> Vec<Self> {
        let mut probes = Vec::new();
        for (_, expression) in design.expressions() {
            for (path, bits) in expression.signals() {
                let probe = Self::new(wiring, path, bits);
                if !probes.contains(&probe) {
                    probes.push(probe);
                }
            }
        }
        probes
    }
}

/// Each output is named after its key, and is 0 if the design does not set it. Only a delay takes a
/// clock, and it reads 0 until that many have passed since the CPU's reset.
#[derive(LogicBlock, Default)]
pub(super) struct Terms {
    pub held: InputBit,
    pub probe: Vec<Input>,
    pub pc: Output,
    pub next_pc: Output,
    pub retire: OutputBit,
    pub pc_valid: OutputBit,
    pub trap: OutputBit,
    pub interrupt: OutputBit,
    pub instruction: Output<32>,
    pub compressed: OutputBit,
    pub context_id: Output<32>,
    pub privilege: Output<2>,
    pub rvfi_valid: OutputBit,
    pub rvfi_insn: Output<32>,
    pub rvfi_trap: OutputBit,
    pub rvfi_halt: OutputBit,
    pub rvfi_intr: OutputBit,
    pub rvfi_pc_rdata: Output,
    pub rvfi_pc_wdata: Output,
    pub rvfi_mem_rmask: Output,
    pub rvfi_mem_wmask: Output,
    pub rvfi_mem_addr: Output,
    pub rvfi_mem_wdata: Output<32>,
    pub rvfi_rs1_rdata: Output<32>,
    pub rvfi_rd_addr: Output<5>,
    pub rvfi_rd_wdata: Output,
    pub data_address: Output,
    pub moves_stack: OutputBit,
    pub stack_pointer: Output,
    pub may_wake: OutputBit,
    pub bus_request: OutputBit,
    pub store: OutputBit,
    pub store_mask: Output<4>,
    pub store_address: Output<32>,
    pub store_data: Output<32>,
    pub interrupts_on: OutputBit,
    /// The lines of the design's interrupts.
    pub line: Vec<OutputBit>,
    /// The design's own events.
    pub fired: Vec<OutputBit>,
    earlier: Vec<Pipe>,
    _kernel: Vec<Statement>,
}

/// The design file has been checked for each width that matters.
fn assign(target: &str, value: Node) -> Statement {
    Statement::Assignment(Node::Signal(format!("{target}$low")), value)
}

fn number(value: u64) -> Node {
    Node::Literal(value.into())
}

fn truth(value: Node) -> Node {
    Node::Unary(VerilogOpUnary::Any, Box::new(value))
}

impl Terms {
    /// Those of one retire port of one hart.
    pub fn new(design: &Design, wiring: &Wiring, hart: usize, port: usize) -> Self {
        let (probes, bits) = (Probe::all(design, wiring), design.description().address_bits());
        let mut terms = Self {
            pc: Output::new(bits),
            next_pc: Output::new(bits),
            rvfi_pc_rdata: Output::new(bits),
            rvfi_pc_wdata: Output::new(bits),
            rvfi_mem_addr: Output::new(bits),
            rvfi_rd_wdata: Output::new(bits),
            data_address: Output::new(bits),
            stack_pointer: Output::new(bits),
            rvfi_mem_rmask: Output::new(bits / 8),
            rvfi_mem_wmask: Output::new(bits / 8),
            probe: probes.iter().map(|probe| Input::new(probe.width)).collect(),
            fired: many(design.events.len(), |_| OutputBit::default()),
            line: many(design.interrupts.len(), |_| OutputBit::default()),
            ..Self::default()
        };
        let outputs: Vec<_> = crate::emit::ports(&terms).into_iter().filter(|port| !port.is_input).collect();
        let mut named = Vec::new();
        for (key, expression) in design.expressions_of(hart, port) {
            let event = key.strip_prefix("events.").and_then(|name| design.events.get_index_of(name));
            let port = key.trim_start_matches("cpu.").replace('.', "_").replace("context", "context_id");
            let line = key.strip_prefix("interrupts.").and_then(|name| design.interrupts.get_index_of(name));
            let port = line.map_or(port, |at| format!("line_{at}"));
            named.push((event.map_or(port, |at| format!("fired_{at}")), terms.lower(&expression, wiring, &probes)));
        }
        for port in outputs {
            let (value, width) =
                named.iter().find(|(name, _)| *name == port.name).map_or((number(0), 0), |it| it.1.clone());
            let name = port.name.replace("fired_", "fired$").replace("line_", "line$");
            terms._kernel.push(assign(&name, if port.width == 1 { truth(value.clone()) } else { value.clone() }));
            // A CPU keeps only the bits of a virtual address that can differ from its sign.
            if (33..port.width).contains(&width) {
                let with =
                    |operator, other: u64| Node::Binary(Box::new(value.clone()), operator, Box::new(number(other)));
                terms._kernel.push(Statement::If(ast::VerilogConditional {
                    test: truth(with(VerilogOp::Shr, width as u64 - 1)),
                    then: vec![assign(&name, with(VerilogOp::BitOr, !ones(width)))],
                    otherwise: ast::VerilogBlockOrConditional::None,
                }));
            }
        }
        terms
    }

    /// The value and its width.
    fn lower(&mut self, expression: &Expression, wiring: &Wiring, probes: &[Probe]) -> (Node, usize) {
        match expression {
            Expression::Number(value) => (number(*value), value_bits(*value).max(1)),
            Expression::Signal(path, bits) => {
                let wanted = Probe::new(wiring, path, *bits);
                let at = probes.iter().position(|probe| *probe == wanted).expect("every signal has a probe");
                (Node::Signal(format!("probe${at}")), wanted.width)
            }
            Expression::Not(inner) => {
                (Node::Unary(VerilogOpUnary::Not, Box::new(truth(self.lower(inner, wiring, probes).0))), 1)
            }
            Expression::Binary(operator, a, b) => {
                let (a, b) = (self.lower(a, wiring, probes).0, self.lower(b, wiring, probes).0);
                let (a, operator, b) = match operator {
                    Operator::And => (truth(a), VerilogOp::LogicalAnd, truth(b)),
                    Operator::Or => (truth(a), VerilogOp::LogicalOr, truth(b)),
                    Operator::Equal => (a, VerilogOp::Eq, b),
                    Operator::Less => (a, VerilogOp::Lt, b),
                };
                (Node::Binary(Box::new(a), operator, Box::new(b)), 1)
            }
            Expression::Delay(inner, clocks) => {
                let (mut value, width) = self.lower(inner, wiring, probes);
                for _ in 0..*clocks {
                    let name = format!("earlier${}", self.earlier.len());
                    self.earlier.push(Pipe::new(width));
                    self._kernel.push(Statement::If(ast::VerilogConditional {
                        test: Node::Signal("held".into()),
                        then: vec![assign(&name, number(0))],
                        otherwise: ast::VerilogBlockOrConditional::Block(vec![assign(&name, value)]),
                    }));
                    value = Node::Signal(name);
                }
                (value, width)
            }
        }
    }
}

impl Logic for Terms {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        Verilog::Combinatorial(self._kernel.clone())
    }
}
