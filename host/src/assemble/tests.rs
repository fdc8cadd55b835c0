//! Profiles from captures that are written by hand.

use super::*;
use crate::device::{CoreStatus, ReadOut, Record, SocEnding, SocStatus, Stop};
use crate::schedule::tests::{RAM, board, program, request};
use serde_json::{Value, json};
use statsmod_spec::{Address, Cycles};

/// A run of `total` clocks to its exit, with one count for each counter. A table's second lane is 0.
fn capture(counts: &[u64], total: u64, is_table: bool) -> Capture {
    let status = CoreStatus {
        armed: false,
        started: true,
        stop: Some(Stop::Halted),
        overflow: 0,
        elapsed: Cycles(total),
        last_pc: Address(RAM),
    };
    let soc = SocStatus {
        hart: 0,
        running: true,
        ending: Some(SocEnding::Exited(0)),
        trap_pc: None,
        trapping: false,
        trap_cause: None,
        stray: None,
    };
    let counts = if is_table { counts.iter().flat_map(|count| [*count, 0]).collect() } else { counts.into() };
    let read_out = ReadOut { status, soc: Some(soc), region: Default::default(), totals: vec![total, 0], counts };
    Capture {
        read_out,
        apart: Vec::new(),
        tree: None,
        stray_read: None,
        tasks: None,
        run_lengths: None,
        trail: None,
        peeked: Vec::new(),
        streams: Default::default(),
        playback: None,
    }
}

/// The table's rows are what is below `hot`, `hot`, `cold` and what is above.
fn table(hot: u64, cold: u64, total: u64) -> Capture {
    capture(&[0, hot, cold, 1], total, true)
}

/// Gives each round in turn its captures.
fn assemble(keys: Value, rounds: Vec<Vec<Capture>>) -> Result<Profile, RunError> {
    let (board, program, mut rounds) = (board(""), program(), rounds.into_iter());
    let mut schedule = Schedule::new(&request(keys), &board, &program).unwrap();
    let mut assembly = Assembly::new(&schedule, None);
    while let Some(round) = schedule.next(assembly.findings()).unwrap() {
        assembly.add(&schedule, &round, Ok(rounds.next().expect("it asks for no further round")))?;
    }
    assert_eq!(rounds.len(), 0);
    assembly.finish(&schedule)
}

fn cycles(profile: &Profile) -> Vec<(&str, u64)> {
    let rows = profile.rows.iter().map(|row| (row.name.as_str(), row.counts["cycles"]));
    rows.chain([("other", profile.other["cycles"])]).collect()
}

#[test]
fn rows_that_add_up_make_an_exact_profile() {
    let profile = assemble(json!({}), vec![vec![table(70, 29, 100)]]).unwrap();
    assert_eq!(cycles(&profile), [("hot", 70), ("cold", 29), ("other", 1)]);
    assert_eq!((profile.exact, profile.passes, profile.origin.exit_status), (true, 1, Some(0)));
}

#[test]
fn a_lost_event_gives_no_profile() {
    assert!(matches!(
        assemble(json!({}), vec![vec![table(70, 28, 100)]]),
        Err(RunError::DoesNotAddUp { sum: 99, total: 100, .. })
    ));
}

#[test]
fn passes_must_agree_and_then_leave_the_remainder_as_other() {
    let keys = json!({"engine": "pool", "functions": ["*"], "ranges": ["0x40000100..0x40000104"]});
    let passes = |outside: u64| vec![vec![capture(&[3, 5, 2], 10, false), capture(&[1, outside], outside + 1, false)]];
    assert_eq!(assemble(keys.clone(), passes(9)).unwrap().other["cycles"], 1);
    assert!(matches!(assemble(keys, passes(10)), Err(RunError::PassesDisagree { pass: 2, .. })));
}

#[test]
fn a_count_that_the_user_stopped_or_that_wrapped_is_not_exact() {
    let (mut stopped, mut wrapped) = (table(70, 29, 100), table(70, 29, 100));
    (stopped.read_out.status.stop, wrapped.read_out.status.overflow) = (None, 1);
    let Err(RunError::Partial(Failure::Interrupted, partial)) = assemble(json!({"interval": 10}), vec![vec![stopped]])
    else {
        panic!()
    };
    assert!(!partial.exact && partial.partial.is_some() && partial.total["cycles"] == 100);
    let wrapped = assemble(json!({}), vec![vec![wrapped]]).unwrap();
    assert!(!wrapped.exact && wrapped.overflowed == ["cycles"]);
}

#[test]
fn blocks_must_add_up_to_the_function_that_an_earlier_round_counted() {
    let blocks = |last: u64| capture(&[0, 10, 10, 10, 10, 10, 10, 10, last, 30 - last], 100, true);
    let run = |last| assemble(json!({"by": "block"}), vec![vec![table(99, 0, 100)], vec![blocks(last)]]);
    let profile = run(29).unwrap();
    assert_eq!((profile.passes, &cycles(&profile)[7..]), (2, &[("hot+0x1c", 29), ("cold", 0), ("other", 1)][..]));
    assert!(matches!(run(28), Err(RunError::PassesDisagree { expected: 99, found: 98, .. })));
}

#[test]
fn intervals_are_the_differences_of_the_records_on_their_edges_and_must_end_at_the_totals() {
    let run = |hot_at_the_end: u64| {
        let record = |at: u64, hot: u64| Record { since: Cycles(0), at: Cycles(at), counts: vec![at, hot] };
        let (records, mut pool) = (vec![record(40, 40), record(53, 45), record(80, 55)], capture(&[], 100, false));
        pool.streams.recorded = Some(Recorded { records, last: record(100, hot_at_the_end), missed: 0 });
        assemble(json!({"interval": 40}), vec![vec![table(70, 29, 100)], vec![pool]])
    };
    let intervals = run(70).unwrap().timeline.unwrap().intervals;
    assert_eq!(
        intervals.iter().map(|it| (it.end, it.rows["hot"]["cycles"])).collect::<Vec<_>>(),
        [(40, 40), (80, 15), (100, 15)]
    );
    assert!(matches!(run(69), Err(RunError::IntervalsDisagree { sum: 69, total: 70, .. })));
}
