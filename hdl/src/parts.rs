//! Parts of the core as modules of their own, to measure them.

use crate::emit::Library;
use crate::{core, heading};
use statsmod_spec::Design;

/// The table engine of `design` alone, as the module `statsmod_table`.
pub fn table_engine(design: &Design) -> Option<String> {
    let description = design.description();
    let mut library = Library::default();
    library.add("statsmod_table", &core::Table::new(&description, description.table?));
    Some(library.file(&heading(&description)))
}
