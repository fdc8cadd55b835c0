//! Refuses designs that cannot be built, naming the key at fault.

use super::{Design, Table, Uart};
use crate::suggest;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// The sizes that the generator builds.
pub mod limits {
    use std::ops::RangeInclusive;

    /// Events, and lanes.
    pub const EVENTS: RangeInclusive<usize> = 1..=64;
    /// The width of a count. Bit 63 of a register is a flag.
    pub const COUNTER_BITS: RangeInclusive<usize> = 8..=63;
    /// Table rows.
    pub const ROWS: RangeInclusive<usize> = 4..=16_384;
    /// Pool ranges.
    pub const POOL_RANGES: RangeInclusive<usize> = 1..=64;
    /// Pool counters.
    pub const POOL_COUNTERS: RangeInclusive<usize> = 1..=256;
    /// Groups of events that take turns.
    pub const GROUPS: RangeInclusive<usize> = 1..=8;
    /// Nodes of the call tree.
    pub const CONTEXTS: RangeInclusive<usize> = 4..=8192;
    /// Contexts that one run tells apart.
    pub const SLOTS: RangeInclusive<usize> = 2..=256;
    /// The program's own counters.
    pub const OWN_COUNTERS: RangeInclusive<usize> = 1..=32;
    /// Harts.
    pub const HARTS: RangeInclusive<usize> = 1..=8;
    /// Instructions that one hart retires in a clock.
    pub const RETIRE_PORTS: RangeInclusive<usize> = 1..=4;
    /// Words in the ring for intervals.
    pub const RING_WORDS: RangeInclusive<usize> = 16..=1 << 16;
}

/// A dotted key, and what is wrong with it.
pub(super) type Fault = (&'static str, String);

/// An accented letter is a letter to the user, and a no-break space a space, so a rule about those would mislead.
pub(super) fn ascii(key: &'static str, text: &str) -> Result<(), Fault> {
    suggest::stray(text).map_or(Ok(()), |cause| Err((key, cause)))
}

pub(super) fn plain_name(key: &'static str, name: &str) -> Result<(), Fault> {
    ascii(key, name)?;
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_. ".contains(c);
    if name.is_empty() || name.len() > 40 || !name.chars().all(plain) {
        return Err((key, "must be 1 to 40 letters, digits, spaces or `-_.`".into()));
    }
    Ok(())
}

fn check_baud(key: &'static str, baud: u32, clock_hz: u64) -> Result<(), Fault> {
    within(key, u64::from(baud), 1..=clock_hz / 8)?;
    let actual = clock_hz as f64 / Uart { baud }.clocks_per_bit(clock_hz) as f64;
    if (actual / f64::from(baud) - 1.0).abs() > 0.01 {
        return Err((
            key,
            format!("is over 1% from {actual:.0}, the nearest rate that clock_hz gives; choose another"),
        ));
    }
    Ok(())
}

pub(super) fn check(design: &Design) -> Result<(), Fault> {
    plain_name("name", &design.name)?;
    super::check_cpu::check(design)?;
    super::shape::check(design)?;
    within("clock_hz", design.clock_hz, 1_000..=2_000_000_000)?;
    check_core(design)?;
    // The parser of metrics takes any space, and explains a strange operator itself.
    for (name, expression) in &design.metrics {
        let words =
            name.clone() + &expression.replace(|c: char| !c.is_alphabetic() && c != char::REPLACEMENT_CHARACTER, "");
        ascii("metrics", &words).map_err(|(key, cause)| (key, format!("has `{name}`, which {cause}")))?;
    }
    if let Some(pool) = design.pool {
        within("pool.ranges", pool.ranges, limits::POOL_RANGES)?;
        within("pool.counters", pool.counters, limits::POOL_COUNTERS)?;
    }
    if let Some(ring) = design.intervals {
        let Some(pool) = design.pool else {
            return Err(("intervals", "records the pool's counters; add [pool], and [table] if you want one".into()));
        };
        let least = (pool.counters + 2).next_power_of_two().max(*limits::RING_WORDS.start());
        power_of_two("intervals.words", ring.words, least..=*limits::RING_WORDS.end())?;
    }
    if let Some(calls) = design.calls {
        power_of_two("calls.paths", calls.contexts, limits::CONTEXTS)?;
        power_of_two("calls.depth", calls.depth, 2..=1024)?;
        let built = design.description();
        if design.table.is_none() || !built.flow {
            return Err((
                "calls",
                "needs a table, the event `instructions`, and on a custom CPU `rvfi` or `instruction`".into(),
            ));
        }
        let least = Table { rows: calls.contexts, bounded_reads: false }.low_bits(built.lanes) + 1;
        if built.counter_bits < least {
            return Err(("calls.paths", format!("needs a core.counter_bits of at least {least}")));
        }
    }
    check_contexts(design)?;
    super::tasks::check(design)?;
    super::data::check(design)?;
    super::sampler::check(design)?;
    if let Some(uart) = design.uart {
        check_baud("uart.baud", uart.baud, design.clock_hz)?;
    }
    design.ethernet.iter().try_for_each(|ethernet| ethernet.check(design))?;
    super::jtag::check(design)?;
    super::system::check(design)?;
    if let Some(console) = design.console {
        if design.soc.is_some() {
            return Err(("console", "is for your own system; the reference SoC has its console in [soc]".into()));
        }
        check_baud("console.baud", console.baud, design.clock_hz)?;
        power_of_two("console.bytes", console.bytes as usize, 16..=1 << 20)?;
    }
    super::map::check(design)?;
    if let Some(soc) = design.soc {
        within("soc.ram_kib", soc.ram_kib, 8..=super::map::MOST_KIB)?;
        if soc.ram_kib % 4 != 0 {
            return Err(("soc.ram_kib", format!("is {}; it must be a multiple of 4", soc.ram_kib)));
        }
        within("soc.wait_states", soc.wait_states, 0..=255)?;
        power_of_two("soc.console_bytes", soc.console_bytes as usize, 16..=1 << 20)?;
    }
    design.board.iter().try_for_each(|board| board.check(design))
}

fn check_contexts(design: &Design) -> Result<(), Fault> {
    if let Some(contexts) = design.contexts {
        within("contexts.slots", contexts.slots, limits::SLOTS)?;
        if design.table.is_none_or(|table| table.rows <= contexts.rows()) {
            return Err(("contexts.slots", format!("needs a table of more than {} rows", contexts.rows())));
        }
        if design.core.context_bits == Some(0) {
            return Err(("core.context_bits", "is 0, and [contexts] needs some; remove one of them".into()));
        }
    }
    let Some(own) = design.introspection else { return Ok(()) };
    if design.soc.is_none() || design.contexts.is_none() {
        return Err(("introspection", "needs the reference SoC and [contexts]".into()));
    }
    within("introspection.counters", own.counters, limits::OWN_COUNTERS)
}

fn check_core(design: &Design) -> Result<(), Fault> {
    let core = &design.core;
    if design.cpu.is_some() && core.events.is_some() {
        return Err(("core.events", "cannot be set beside [cpu], whose tap names the events; remove it".into()));
    }
    let own = Design { system: None, ..design.clone() }.events();
    check_event_names(if design.cpu.is_some() { "events" } else { "core.events" }, &own)?;
    check_event_names("system.events", &design.events())?;
    within("core.context_bits", core.context_bits.unwrap_or(0), 0..=32)?;
    within("core.lanes", core.lanes, limits::EVENTS)?;
    within("core.counter_bits", core.counter_bits, limits::COUNTER_BITS)?;
    within("core.groups", core.groups, limits::GROUPS)?;
    let events = design.events();
    let can_rotate = (2..events.len()).contains(&core.lanes) && events.iter().any(|event| event == "cycles");
    if core.groups > 1 && !(can_rotate && design.table.is_some()) {
        let needs = "needs a table, the event `cycles`, and at least 2 lanes but fewer than there are events";
        return Err(("core.groups", needs.into()));
    }
    if let Some(align) = core.pc_align {
        power_of_two("core.pc_align", align as usize, 1..=4)?;
    }
    if let Some(table) = design.table {
        power_of_two("table.rows", table.rows, limits::ROWS)?;
        let least = table.low_bits(core.lanes.min(design.events().len())) + 1;
        if core.counter_bits < least {
            let message = format!("is {}; a table of this size needs at least {least}", core.counter_bits);
            return Err(("core.counter_bits", message));
        }
    }
    Ok(())
}

pub(super) fn check_event_names(key: &'static str, names: &[String]) -> Result<(), Fault> {
    if !limits::EVENTS.contains(&names.len()) {
        return Err((key, format!("gives {} events; a design has from 1 to 64", names.len())));
    }
    for (position, name) in names.iter().enumerate() {
        ascii(key, name).map_err(|(key, cause)| (key, format!("has `{name}`, which {cause}")))?;
        let plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        if !plain || name.len() > 32 || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
            return Err((key, format!("has {name:?}; use up to 32 lower-case letters, digits or `_`, a letter first")));
        }
        if names[..position].contains(name) {
            return Err((key, format!("has `{name}` twice; rename one")));
        }
    }
    Ok(())
}

pub(super) fn within<T: PartialOrd + Display>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Fault> {
    if range.contains(&value) {
        return Ok(());
    }
    Err((key, format!("is {value}; it must be from {} to {}", range.start(), range.end())))
}

pub(super) fn power_of_two(key: &'static str, value: usize, range: RangeInclusive<usize>) -> Result<(), Fault> {
    if range.contains(&value) && value.is_power_of_two() {
        return Ok(());
    }
    Err((key, format!("is {value}; it must be a power of two from {} to {}", range.start(), range.end())))
}
