//! A sub-block that is chosen at run time.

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

    /// It is left out, and would have had these ports.
    pub fn absent(ports: B) -> Self {
        Self { ports, block: None }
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

impl<B> LogicJoin for Optional<B> {}
