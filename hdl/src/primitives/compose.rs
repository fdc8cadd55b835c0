//! Ways to put blocks together that are decided at run time.

use super::ast::{VerilogLink, VerilogLinkDetails};
use super::{Block, Logic, logic::LogicJoin, probe::Probe};
use std::ops::{Deref, DerefMut};

/// A sub-block that a design may leave out, or fill with one of several blocks.
///
/// Kernels see the ports of `B`. If the block is left out its outputs read as 0 and it costs
/// nothing.
#[derive(Default)]
pub(crate) struct Optional<B> {
    ports: B,
    block: Option<Box<dyn Block>>,
}

impl<B: Block + Default + 'static> Optional<B> {
    pub fn new(block: Option<B>) -> Self {
        Self::standing_for(block.map(|block| Box::new(block) as Box<dyn Block>))
    }

    /// Any block whose ports have the names of `B`'s. The emitter checks that they do.
    pub fn standing_for(block: Option<Box<dyn Block>>) -> Self {
        Self { ports: B::default(), block }
    }
}

impl<B> Deref for Optional<B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.ports
    }
}

impl<B> DerefMut for Optional<B> {
    fn deref_mut(&mut self) -> &mut B {
        &mut self.ports
    }
}

impl<B> Logic for Optional<B> {
    fn update(&mut self) {}
}

impl<B: Block> Block for Optional<B> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        match &self.block {
            Some(block) => block.accept(name, probe),
            // The emitter takes a namespace to mean that the nets in it do not exist.
            None => {
                probe.visit_start_namespace(name, self);
                self.ports.accept(name, probe);
                probe.visit_end_namespace(name, self);
            }
        }
    }
}

/// Makes a `LogicBlock` struct a mere group of nets, which belong to the block that holds it.
macro_rules! bundle {
    ($name:ty) => {
        impl $crate::primitives::Logic for $name {
            fn update(&mut self) {}
        }

        impl $crate::primitives::logic::LogicJoin for $name {}
    };
}
pub(crate) use bundle;

impl<B> LogicJoin for Optional<B> {}

/// In a kernel, `Bundles::join(&mut a, &mut b)` connects the nets of two bundles by name. Of each
/// pair, the one that the kernel may assign takes the other's value.
pub(crate) struct Bundles;

impl Bundles {
    pub fn join<A: LogicJoin, B: LogicJoin>(_a: &mut A, _b: &mut B) {}

    pub fn join_hdl(_: &str, a: &str, b: &str) -> Vec<VerilogLink> {
        let names = VerilogLinkDetails { my_name: String::new(), owner_name: a.into(), other_name: b.into() };
        vec![VerilogLink::Bidirectional(names)]
    }
}
