//! Collects a block's nets, sub-blocks and kernel into a tree.

use crate::primitives::{Block, TypeKind, UNSIZED, Verilog, VerilogLiteral, probe::Probe, role};
use rust_hdl_core::prelude::Atom;

#[derive(Clone, Debug)]
pub(super) struct Net {
    /// The path that kernels use, with `$` between its parts.
    pub path: String,
    pub role: char,
    pub width: usize,
    pub initial: u64,
    /// Whether Rust sees a `bool`, for which `!` is logical.
    pub is_bit: bool,
    /// The paths of an enum's variants, in order.
    pub variants: Vec<String>,
}

impl Net {
    pub fn name(&self) -> String {
        plain(&self.path)
    }

    pub fn is_input(&self) -> bool {
        self.role == role::INPUT
    }

    pub fn is_port(&self) -> bool {
        self.is_input() || self.role == role::OUTPUT
    }

    pub fn is_register(&self) -> bool {
        matches!(self.role, role::REG | role::PIPE)
    }
}

/// A path as a Verilog name.
pub(super) fn plain(path: &str) -> String {
    path.replace('$', "_")
}

pub(super) fn literal_value(literal: &VerilogLiteral) -> u64 {
    let text = format!("{literal:x}");
    let digits = text.split_once("'h").map_or("", |(_, digits)| digits);
    u64::from_str_radix(digits, 16).unwrap_or_else(|_| panic!("the literal {text} is not a word"))
}

pub(super) struct Scope {
    pub name: String,
    pub body: Verilog,
    pub nets: Vec<Net>,
    pub children: Vec<Scope>,
}

impl Scope {
    pub fn of(name: &str, block: &dyn Block) -> Self {
        let mut collector = Collector { open: vec![Self::empty("")], absent: 0 };
        block.accept(name, &mut collector);
        collector.open.remove(0).children.pop().expect("the top block has a kernel")
    }

    fn empty(name: &str) -> Self {
        Self { name: name.into(), body: Verilog::Empty, nets: Vec::new(), children: Vec::new() }
    }

    pub fn ports(&self) -> impl Iterator<Item = &Net> {
        self.nets.iter().filter(|net| net.is_port() && net.width > 0)
    }

    fn holds(&self, role: char) -> bool {
        self.nets.iter().any(|net| net.role == role && net.width > 0)
    }

    pub fn needs_clock(&self) -> bool {
        !matches!(self.body, Verilog::Combinatorial(_))
            || self.holds(role::REG)
            || self.holds(role::PIPE)
            || self.children.iter().any(Self::needs_clock)
    }

    pub fn needs_reset(&self) -> bool {
        self.holds(role::REG) || self.children.iter().any(Self::needs_reset)
    }
}

struct Collector {
    open: Vec<Scope>,
    /// How many left-out blocks enclose what is being visited.
    absent: usize,
}

impl Collector {
    fn current(&mut self) -> &mut Scope {
        self.open.last_mut().expect("the root is never closed")
    }
}

impl Probe for Collector {
    fn visit_start_scope(&mut self, name: &str, node: &dyn Block) {
        let body = if self.absent > 0 { Verilog::Empty } else { node.hdl() };
        self.open.push(Scope { body, ..Scope::empty(name) });
    }

    fn visit_end_scope(&mut self, name: &str, _node: &dyn Block) {
        let scope = self.open.pop().expect("scopes nest");
        if matches!(scope.body, Verilog::Empty) {
            let nets = scope.nets.into_iter().map(|net| Net { path: format!("{name}${}", net.path), ..net });
            self.current().nets.extend(nets);
        } else {
            self.current().children.push(scope);
        }
    }

    fn visit_start_namespace(&mut self, _name: &str, _node: &dyn Block) {
        self.absent += 1;
    }

    fn visit_end_namespace(&mut self, _name: &str, _node: &dyn Block) {
        self.absent -= 1;
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let width = if self.absent > 0 { 0 } else { atom.bits() };
        assert!(width != UNSIZED && width <= 64, "`{name}` in `{}` needs a width up to 64", self.current().name);
        let descriptor = atom.descriptor();
        let net = Net {
            path: name.into(),
            role: descriptor.name.chars().next().expect("a net names its role"),
            width,
            initial: literal_value(&atom.verilog()),
            is_bit: matches!(descriptor.kind, TypeKind::Bits(1)),
            variants: match descriptor.kind {
                TypeKind::Enum(variants) => variants.iter().map(|variant| variant.replace("::", "$")).collect(),
                _ => Vec::new(),
            },
        };
        self.current().nets.push(net);
    }
}
