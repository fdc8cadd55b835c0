//! The C++ headers with which a harness passes a design's ticks to its cores.

use statsmod_spec::Description;

/// Each file's name and text. A tick has only the fields that `design` uses, as every byte is copied twice in each clock.
pub(crate) fn headers(design: &Description) -> Vec<(String, Vec<u8>)> {
    let mut fields = statsmod_hdl::tick_fields(design);
    fields.sort_by_key(|(_, width)| std::cmp::Reverse(*width));
    let field = |(name, width): &(String, usize)| format!(" DO(uint{}_t, {name}, n)", width.next_power_of_two().max(8));
    let shape = format!(
        "constexpr unsigned HARTS = {}, PORTS = {}, HART_BITS = {};\n#define EACH_TICK(DO){}\n#define EACH_FIELD(DO, n){}\n",
        design.harts,
        design.retire_ports,
        design.hart_bits(),
        (0..design.ticks()).map(|at| format!(" DO({at})")).collect::<String>(),
        fields.iter().map(field).collect::<String>(),
    );
    let files =
        [("shape.h", shape.as_str()), ("ticks.h", include_str!("ticks.h")), ("cores.h", include_str!("cores.h"))];
    files.map(|(name, text)| (name.into(), text.into())).into()
}
