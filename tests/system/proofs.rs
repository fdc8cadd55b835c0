//! Formal proofs on the emitted Verilog, at the smallest sizes. docs/proofs.md says what they mean.

use crate::rig::formal::{Proof, SMALLEST, TIGHT};

#[test]
fn the_search_finds_the_right_row() {
    Proof::search(TIGHT).holds();
}

#[test]
fn no_event_is_lost_or_counted_twice_and_the_sweeper_is_in_time() {
    Proof::counters(TIGHT).holds();
}

#[test]
fn bounded_reads_are_exact_and_never_starve() {
    Proof::counters(SMALLEST.with_bounded_reads()).holds();
}

#[test]
fn the_core_gives_the_table_what_its_proofs_assume() {
    Proof::core(SMALLEST).holds();
}
