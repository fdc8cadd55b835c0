//! What a harness needs to run a design's cores apart: their Verilog, and the C++ headers that pass its ticks to them.

use regex::Regex;
use statsmod_spec::Description;

/// The cores' module and its Verilog. Their registers take either edge of a clock, so that the harness need not have
/// Verilator evaluate a falling one, which changes nothing.
pub(crate) fn cores(listener: &str) -> (&'static str, String) {
    let rising = Regex::new(r"@\(posedge (\w+)\)").expect("it is a constant");
    (statsmod_hdl::LISTENER, rising.replace_all(listener, "@(posedge $1 or negedge $1)").into())
}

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
