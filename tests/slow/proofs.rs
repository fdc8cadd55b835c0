//! Formal proofs at larger sizes, traces that show their assumptions to leave room, and designs
//! broken on purpose. docs/proofs.md says what they mean.

use crate::rig::formal::{Proof, SMALLEST, Size, TIGHT};

/// A trace is sought from here on if it must first clear the table, which takes 66 clocks.
const CLEARED: usize = 66;

#[test]
fn the_search_is_right_with_every_kind_of_level() {
    Proof::search(Size { rows: 128, lanes: 1, counter_bits: 10, ..TIGHT }).with_pc_bits(7).holds();
}

#[test]
fn the_search_is_right_with_32_rows_of_whole_addresses() {
    Proof::search(Size { rows: 32, lanes: 1, ..TIGHT }).holds();
}

#[test]
fn the_smallest_table_is_exact() {
    Proof::counters(SMALLEST).holds();
}

#[test]
fn a_table_of_64_counters_is_exact() {
    Proof::counters(Size { rows: 16, lanes: 4, counter_bits: 10, ..TIGHT }).holds();
}

#[test]
fn counts_of_48_bits_are_exact() {
    Proof::counters(Size { counter_bits: 48, ..SMALLEST }).holds();
}

#[test]
fn bounded_reads_are_exact_when_the_sweeper_has_least_time() {
    Proof::counters(TIGHT.with_bounded_reads()).holds();
}

#[test]
fn lanes_in_two_banks_are_exact() {
    Proof::counters(Size { rows: 4, lanes: 9, counter_bits: 10, bounded_reads: true }).holds();
}

#[test]
fn the_assumptions_allow_a_pc_on_either_side_of_a_start() {
    Proof::search(TIGHT).reaches("at_the_last_start", 0..20);
    Proof::search(TIGHT).reaches("just_below_a_start", 0..20);
}

#[test]
fn the_assumptions_allow_a_live_read_of_a_high_count() {
    Proof::counters(SMALLEST).under_full_load().reaches("reads_a_live_high_count", CLEARED..200);
    Proof::counters(SMALLEST.with_bounded_reads()).under_full_load().reaches("reads_a_live_high_count", CLEARED..200);
}

#[test]
fn the_ports_rule_allows_a_read_while_counting() {
    Proof::core(SMALLEST).reaches("reads_while_counting", 2 * CLEARED + 10..200);
}

#[test]
#[should_panic(expected = "DONE (PASS")]
fn no_counterexample_is_found_in_the_unbroken_design() {
    Proof::counters(SMALLEST).fails("reads_the_count", CLEARED..CLEARED + 10);
}

#[test]
fn a_search_that_is_off_by_one_is_caught() {
    Proof::search(TIGHT).replacing(">= start_delay_late", "> start_delay_late").fails("finds_the_row", 0..20);
}

#[test]
fn a_pc_that_overtakes_its_path_is_caught() {
    Proof::search(TIGHT).replacing("late_pc = pc_delay_late;", "late_pc = pc;").fails("finds_the_row", 0..20);
}

#[test]
fn an_event_lost_for_want_of_forwarding_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("source0 <= {repeats2, 1'd0};", "source0 <= 2'd0;")
        .fails("reads_the_count", CLEARED + 20..200);
}

#[test]
fn an_event_counted_twice_during_a_read_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("fired2 <= lanes;", "fired2 <= lanes | fired2 & host1;")
        .fails("reads_the_count", CLEARED + 20..200);
}

#[test]
fn a_read_that_collides_with_a_rows_write_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("write2 <= ~(granted & repeats2);", "write2 <= 1'd1;")
        .fails("reads_the_count", CLEARED + 20..200);
}

#[test]
fn a_read_that_collides_with_the_sweepers_write_is_caught() {
    Proof::counters(SMALLEST)
        .replacing(" & ~sweeper_in_the_way", "")
        .under_full_load()
        .fails("reads_the_count", CLEARED..200);
}

#[test]
fn a_clear_that_leaves_the_high_words_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("write3 <= zeroing2 | ", "write3 <= ~zeroing2 & ")
        .fails("reads_the_count", CLEARED..200);
}

#[test]
fn a_stale_copy_is_caught() {
    Proof::counters(SMALLEST.with_bounded_reads())
        .replacing("copy_write = write;", "copy_write = write & ~host_reads;")
        .fails("reads_the_count", CLEARED + 20..200);
}

#[test]
fn a_sweeper_that_works_one_round_in_four_is_caught() {
    Proof::counters(TIGHT)
        .replacing("write3 <= zeroing2 | ", "write3 <= zeroing2 | (position[5:4] == 2'd0) & ")
        .under_full_load()
        .fails("sweeper_is_in_time", CLEARED..250);
}

#[test]
fn a_bounded_read_that_waits_for_a_free_port_is_caught() {
    Proof::counters(SMALLEST.with_bounded_reads())
        .replacing("(row1 != host_row)", "(repeats1 & (row1 != host_row))")
        .fails("read_is_bounded", CLEARED..200);
}

#[test]
fn a_read_that_is_answered_twice_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("answered <= host2 |", "answered <= host1 | host2 |")
        .fails("answers_only_reads", CLEARED..200);
}

#[test]
fn a_count_that_lingers_after_its_read_is_caught() {
    Proof::counters(SMALLEST)
        .replacing("low_read = host2 | answered |", "low_read = host2 |")
        .fails("silent_between_reads", CLEARED + 20..200);
}

#[test]
fn a_starved_read_that_is_never_answered_is_caught() {
    Proof::counters(SMALLEST).replacing("host2 | gave_up;", "host2;").fails("answers_every_read", 264..300);
}

#[test]
fn a_core_that_arms_while_the_table_clears_is_caught() {
    Proof::core(SMALLEST)
        .replacing("trigger_table_clearing = table_clearing;", "trigger_table_clearing = 1'd0;")
        .fails("nothing_counts_while_clearing", CLEARED..200);
}
