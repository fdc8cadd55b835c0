//! Compiles the tap, the core and the link for one waveform's signals.

use super::Waveform;
use super::feed::flag;
use super::fields::Fields;
use crate::sim::shape;
use crate::toolchain::{Observer, ToolError, default_design, remembered, verilator};
use statsmod_hdl::player;
use statsmod_spec::registers::unit;
use statsmod_spec::{Description, Design};
use statsmod_wave::Field;
use std::fmt::Write;
use std::path::PathBuf;

const HARNESS: &str = concat!(include_str!("../sim/pipes.h"), include_str!("player.cpp"));

/// It holds none of the user's text: the ports' names are the generator's own.
fn ports_header(fields: &Fields) -> String {
    let field = |Field { word, shift, mask }: Field| format!("Field{{{word}, {shift}, {mask:#x}}}");
    let inputs: Vec<String> = fields.inputs.iter().map(|input| field(input.field)).collect();
    let words: Vec<String> =
        fields.words.iter().map(|it| field(it.unwrap_or(Field { word: 0, shift: 0, mask: 0 }))).collect();
    let mut text = format!(
        "constexpr unsigned WORDS = {};\nconstexpr uint64_t CORE = {:#x}, HELD = {}, END = {}, RESTARTS = {};\nconstexpr Field WORD[] = {{{}}}, INPUTS[] = {{{}}};\n\
        inline void apply(Tap& tap, const uint64_t* values, const uint64_t* unknown) {{\n",
        fields.layout.words(),
        unit::CORE,
        flag::HELD,
        flag::END,
        flag::RESTARTS,
        words.join(", "),
        inputs.join(", ")
    );
    for (at, input) in fields.inputs.iter().enumerate() {
        let _ = writeln!(text, "    tap.{} = INPUTS[{at}].of(values);", input.port);
        if !input.may_float {
            let _ =
                writeln!(text, "    tap.{}_x = uint64_t{{INPUTS[{at}].of(unknown) != 0}} << {};", input.port, at % 64);
        }
    }
    text + "}\n"
}

pub(super) async fn build(waveform: &Waveform, observe: Observer<'_>) -> Result<PathBuf, ToolError> {
    // Files that differ only in their clock's rate share a model.
    let core = Description { clock_hz: default_design().clock_hz, ..waveform.description.clone() };
    let (design, header) =
        (Design { text: String::new(), ..waveform.design.clone() }, ports_header(&waveform.feed.fields));
    let recipe = format!("{design:?} {:?} {core:?} {header}", waveform.wiring);
    let compile = async {
        let hardware = player::generate(&design, &waveform.wiring, &core);
        let harness = [("player.cpp", HARNESS), ("ports.h", &header)];
        let verilog = hardware.files.iter().map(|file| (file.name.as_str(), file.text.as_str()));
        let sources = verilog
            .chain(harness)
            .map(|(name, text)| (name.into(), text.into()))
            .chain(shape::headers(&core))
            .collect();
        let apart = vec![shape::cores(&hardware.files[0].text), (player::TAP, hardware.files[1].text.clone())];
        let flags = vec!["-DSTATSMOD_FAST_RAM"];
        verilator::Build { top: hardware.top, sources, flags, apart, ..Default::default() }.run(observe).await
    };
    remembered(&recipe, &[], compile).await
}
