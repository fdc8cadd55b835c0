//! Prints the figures of `docs/measurements.md`. Name sections as arguments to run only those.

#[path = "../rig/mod.rs"]
mod rig;

mod area;
mod core_clock;
mod energy;
mod grouping;
mod jtag;
mod layout;
mod link;
mod place;
mod rivals;
mod rotation;
mod soc_clock;
mod speed;
mod symbols;
mod timing;
mod waveform;
mod wide;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections = [
        ("speed", speed::run as fn() -> bool),
        ("wide-speed", wide::speed),
        ("waveform", waveform::run),
        ("link", link::run),
        ("jtag", jtag::run),
        ("symbols", symbols::run),
        ("grouping", grouping::run),
        ("rotation", rotation::run),
        ("energy", energy::run),
        ("rivals", rivals::run),
        ("layout", layout::run),
        ("area", area::run),
        ("wide-area", wide::area),
        ("core-clock", core_clock::run),
        ("soc-clock", soc_clock::run),
    ];
    let mut met = true;
    for (name, run) in
        sections.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|one| one == name))
    {
        println!("\n== {name}");
        met &= run();
    }
    std::process::exit(i32::from(!met));
}

/// Prints a figure beside its target, and says whether it is within it.
fn at_most(what: &str, figure: f64, target: f64) -> bool {
    let met = figure <= target;
    println!("{what}: {} (at most {target}: {})", (figure * 100.0).round() / 100.0, if met { "met" } else { "MISSED" });
    met
}
