//! Intervals, `top`, and events that take turns.

use crate::rig::{Desk, repository, row, succeed, text};
use statsmod::profile::{Counts, Profile, Slice, add_counts};

fn sum(slices: &[Slice], part: impl Fn(&Slice) -> &Counts) -> Counts {
    let mut sum = Counts::new();
    slices.iter().for_each(|slice| add_counts(&mut sum, part(slice)));
    sum
}

#[test]
fn intervals_are_cut_on_the_exact_clock_and_add_up_to_the_totals() {
    let desk = Desk::new();
    desk.linpack(6);
    let (profile, plain) = (desk.profile("linpack.elf --interval 10007"), desk.profile("linpack.elf"));
    let timeline = profile.timeline.as_ref().unwrap();
    assert_eq!((&profile.rows, timeline.merged), (&plain.rows, 0));
    assert_eq!(timeline.intervals.len() as u64, plain.total["cycles"].div_ceil(10_007));
    assert_eq!(sum(&timeline.intervals, |slice| &slice.total), plain.total);
    assert_eq!(timeline.intervals[0].rows.keys().next().unwrap(), "__muldf3");
    for cuts in [1, 7] {
        let (early, stopped) =
            (&timeline.intervals[..cuts], desk.profile(&format!("linpack.elf --cycles {}", cuts * 10_007)));
        assert_eq!(sum(early, |slice| &slice.total), stopped.total);
        let followed = sum(early, |slice| &slice.rows["__muldf3"]);
        assert!(followed.iter().all(|(event, count)| row(&stopped, "__muldf3")[event] == *count));
    }
    let chosen = desk.profile("linpack.elf --interval 5e4 --follow daxpy");
    assert_eq!(sum(&chosen.timeline.unwrap().intervals, |slice| &slice.rows["daxpy"]), *row(&plain, "daxpy"));
    assert_eq!((chosen.passes, profile.passes), (1, 2));
}

#[test]
fn more_functions_than_the_pool_has_room_for_are_followed_in_turns() {
    let desk = Desk::new();
    desk.linpack(6);
    let profile = desk.profile("linpack.elf --interval 20000 --follow *");
    let intervals = &profile.timeline.as_ref().unwrap().intervals;
    let busy: Vec<_> = profile.rows.iter().filter(|row| row.counts["cycles"] > 0).collect();
    assert!(profile.exact && busy.len() > 20, "{}", busy.len());
    for row in busy {
        assert_eq!(sum(intervals, |slice| &slice.rows[&row.name])["cycles"], row.counts["cycles"], "{}", row.name);
    }
}

#[test]
fn a_run_that_is_stopped_early_keeps_its_intervals() {
    let desk = Desk::new();
    desk.program("endless", crate::rig::lab::ENDLESS);
    let mut run = desk.background("profile endless.elf --interval 50000 -o stopped.json");
    run.wait_for(|| desk.read("background.log").contains("started"));
    run.interrupt();
    desk.error("profile endless.elf --interval 1000 --max-cycles 20500 -o failed.json");
    for name in ["stopped.json", "failed.json"] {
        let profile = Profile::read(&desk.path(name)).unwrap();
        assert!(!profile.exact && sum(&profile.timeline.unwrap().intervals, |it| &it.total) == profile.total, "{name}");
    }
}

#[test]
fn intervals_that_come_too_fast_merge_say_so_and_do_not_hold_the_cpu() {
    let desk = Desk::new();
    desk.linpack(6);
    let plain = desk.profile("linpack.elf");
    // The first outruns the copy into the ring, and the second fills the ring.
    for interval in [1, 50] {
        let output = desk.run(&format!("profile linpack.elf --interval {interval} --follow daxpy -o profile.json"));
        assert!(text(&output.stderr).contains("were merged") && text(&output.stdout).contains("were merged"));
        let profile = Profile::read(&desk.path("profile.json")).unwrap();
        let timeline = profile.timeline.unwrap();
        assert_eq!((sum(&timeline.intervals, |slice| &slice.total), &profile.rows), (plain.total.clone(), &plain.rows));
        assert_eq!(timeline.merged + timeline.intervals.len() as u64, plain.total["cycles"].div_ceil(interval));
        assert!(
            timeline.intervals.iter().all(|it| it.start % interval == 0 && it.total["cycles"] == it.end - it.start)
        );
    }
}

#[test]
fn top_shows_a_running_program_and_leaves_it_for_a_profile_to_attach_to() {
    let desk = Desk::new();
    let source = "volatile int x; __attribute__((noipa)) void busy(void) { for (int i = 0; i < 99; i++) x++; }\n\
        int main(void) { for (;;) busy(); }";
    desk.compile("main.c", source);
    let _board = desk.serve("");
    assert!(desk.error("profile program.elf --device serial:board --attach").contains("no program is running"));
    let frames = succeed(&mut desk.statsmod("top program.elf --device serial:board -n 2 --cycles 50000"));
    assert_eq!(frames.lines().filter(|line| line.starts_with("busy ")).count(), 2);
    assert_eq!(frames.lines().filter(|line| line.starts_with("total") && line.contains(" 50,000 ")).count(), 2);

    let profile = desk.profile("program.elf --device serial:board --attach --cycles 3e4 --interval 1e4");
    assert_eq!((profile.passes, profile.total["cycles"]), (1, 30_000));
    let intervals = profile.timeline.as_ref().unwrap().intervals.as_slice();
    assert_eq!(
        (intervals.len(), sum(intervals, |slice| &slice.rows["busy"])["cycles"]),
        (3, row(&profile, "busy")["cycles"])
    );
}

#[test]
fn four_lanes_give_the_exact_profile_in_passes_or_marked_estimates_in_one() {
    let desk = Desk::new();
    desk.linpack(12);
    std::fs::copy(repository("bitstreams/sim-4-lanes.toml"), desk.path("four.toml")).unwrap();
    let (exact, passes) = (desk.profile("linpack.elf"), desk.profile("linpack.elf --design four.toml"));
    assert_eq!(
        (passes.passes, &passes.rows, &passes.total, &passes.metrics),
        (4, &exact.rows, &exact.total, &exact.metrics)
    );

    let turns = desk.profile("linpack.elf --design four.toml --rotate -o turns.json");
    assert_eq!((turns.passes, turns.exact, turns.estimated.len()), (1, false, 15));
    assert!(turns.rows.iter().zip(&exact.rows).all(|(ours, theirs)| ours.counts["cycles"] == theirs.counts["cycles"]));
    for (ours, theirs) in [(&turns.total, &exact.total), (row(&turns, "__muldf3"), row(&exact, "__muldf3"))] {
        for (event, count) in theirs {
            // Five standard deviations of a sample of one clock in five, allowing for turns of several clocks.
            let spread = 5.0 * (*count as f64 * 4.0 * 2.0).sqrt();
            assert!(ours[event].abs_diff(*count) as f64 <= spread, "{event}: {} for {count}", ours[event]);
        }
    }
    assert!(turns.metrics.iter().all(|metric| (0.19..0.21).contains(&metric.sampling_ratio.unwrap())));
    let table = succeed(&mut desk.statsmod("report turns.json"));
    assert!(table.contains("NOT EXACT") && table.contains("Counted for this share of the time: cpi 20."), "{table}");
}
