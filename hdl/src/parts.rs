//! Parts of the core as modules of their own, to measure them.

use crate::emit::Library;
use crate::primitives::Block;
use crate::{core, heading};
use statsmod_spec::{Description, Design};

fn alone(design: &Description, module: &str, block: &dyn Block) -> String {
    let mut library = Library::default();
    library.add(module, block);
    library.file(&heading(design))
}

/// The table engine of `design` alone, as the module `statsmod_table`.
pub fn table_engine(design: &Design) -> Option<String> {
    let design = design.description();
    Some(alone(&design, "statsmod_table", &core::Table::new(&design, design.table?)))
}

/// The pool engine of `design` alone, as the module `statsmod_pool`.
pub fn pool_engine(design: &Design) -> Option<String> {
    let design = design.description();
    Some(alone(&design, "statsmod_pool", &core::Pool::new(&design, design.pool?)))
}

/// The baseline for both engines, as the module `statsmod_pairs`: a counter for each of `ranges` and each event
/// of `design`.
pub fn counter_per_pair(design: &Design, ranges: usize) -> String {
    let design = design.description();
    alone(&design, "statsmod_pairs", &core::Pairs::new(&design, ranges))
}
