//! Schedules on their own, with findings that are made up.

use super::*;
use crate::pass::{Bounds, Setup};
use crate::profile::{Counts, Row};
use crate::program::{Placement, Source, Symbols};
use serde_json::{Value, json};
use statsmod_spec::{Address, Design};

pub(crate) const RAM: u64 = 0x4000_0000;

/// Every part, and two lanes.
pub(crate) fn board(more: &str) -> Description {
    let parts = "[cpu]\nkind = 'vexriscv'\n[core]\nlanes = 2\nregions = true\n[table]\nrows = 16\n[pool]\nranges = 2\ncounters = 4\n[intervals]\n[calls]\n";
    Design::parse(&format!("{parts}{more}")).unwrap().description()
}

/// `hot` and `cold`, which each have seven branches and a return.
pub(crate) fn program() -> Program {
    let function = [[0x0005_1263_u32; 7].as_slice(), &[0x8067]].concat();
    let image =
        Source { name: "app.bin".into(), bytes: function.repeat(2).into_iter().flat_map(u32::to_le_bytes).collect() };
    let listing =
        Source { name: "app.nm".into(), bytes: b"40000000 00000020 T hot\n40000020 00000020 t cold\n".into() };
    Program::assemble(&image, Some(Symbols::parse(&listing).unwrap()), &Placement::default()).unwrap()
}

/// It counts `cycles` unless it says otherwise.
pub(crate) fn request(mut keys: Value) -> Request {
    keys.as_object_mut().unwrap().entry("events").or_insert(json!(["cycles"]));
    serde_json::from_value(keys).unwrap()
}

/// Only `hot` ran.
fn findings() -> Findings {
    let cycles = |count: u64| Counts::from([("cycles".into(), count)]);
    let rows = [("hot", 90), ("cold", 0)].map(|(name, count)| Row {
        name: name.into(),
        counts: cycles(count),
        ..Row::default()
    });
    let profile = Profile {
        events: vec!["cycles".into()],
        total: cycles(90),
        other: cycles(0),
        rows: rows.into(),
        ..Profile::default()
    };
    Findings { profile: Some(profile), ..Findings::default() }
}

/// All the rounds, if the first finds `found`.
fn rounds(keys: Value, found: &Findings) -> Vec<Round> {
    let (board, program) = (board(""), program());
    let mut schedule = Schedule::new(&request(keys), &board, &program).unwrap();
    let first = schedule.next(&Findings::default()).unwrap();
    first.into_iter().chain(std::iter::from_fn(|| schedule.next(found).unwrap())).collect()
}

fn outline(rounds: &[Round]) -> Vec<(Purpose, usize)> {
    rounds.iter().map(|round| (round.purpose, round.passes.len())).collect()
}

#[test]
fn a_plain_request_is_one_pass_that_says_all_that_the_hardware_is_set_to() {
    let rounds = rounds(json!({"until": "cold", "max_cycles": 500}), &findings());
    let [start, middle, end] = [0, 0x20, 0x40].map(|offset| Address(RAM + offset));
    let mut pass = Pass { loads: true, reads_console: true, opens_if_counted: true, ..Pass::default() };
    pass.triggers = Triggers { until: Some(middle), limit: Some(Cycles(500)), ..Triggers::default() };
    (pass.batch.lanes, pass.batch.group) = (vec![statsmod_spec::EventId(0)], 0..2);
    pass.batch.setup = Setup::Table { starts: vec![start, middle, end], pieces: vec![None, Some(0), Some(1), None] };
    assert_eq!(rounds.iter().map(|round| &round.passes).collect::<Vec<_>>(), [&vec![pass]]);
}

#[test]
fn calls_go_with_every_pass_of_the_table_and_take_their_own_beside_the_pool() {
    let events = ["cycles", "loads", "stores"];
    let beside = rounds(json!({"calls": true, "events": events}), &findings());
    assert_eq!(outline(&beside), [(Purpose::Rows, 2)]);
    assert!(beside[0].passes.iter().all(|pass| pass.calls.is_some()));
    let apart = rounds(json!({"calls": true, "engine": "pool"}), &findings());
    assert_eq!(outline(&apart), [(Purpose::Rows, 1), (Purpose::Calls, 1)]);
    assert!(apart[0].passes[0].calls.is_none() && matches!(apart[1].passes[0].batch.setup, Setup::Table { .. }));
}

#[test]
fn blocks_that_do_not_fit_wait_for_the_functions_and_cut_only_those_that_ran() {
    let all = rounds(json!({"by": "block"}), &findings());
    assert_eq!(outline(&all), [(Purpose::Rows, 1), (Purpose::Pieces, 1)]);
    assert!(all[1].rows.len() == 8 && all[1].rows.iter().all(|piece| piece.name == "hot"));
    assert_eq!(outline(&rounds(json!({"by": "block", "functions": ["cold"]}), &findings())), [(Purpose::Rows, 1)]);
}

#[test]
fn intervals_wait_for_the_hottest_function_unless_one_is_named() {
    let followed = |round: &Round| round.passes[0].recording.as_ref().map(|recording| recording.followed.clone());
    let hottest = rounds(json!({"interval": 10}), &findings());
    assert_eq!(hottest.iter().map(followed).collect::<Vec<_>>(), [Some(vec![]), Some(vec!["hot".into()])]);
    let named = rounds(json!({"interval": 10, "follow": ["cold"]}), &findings());
    assert_eq!(named.iter().map(followed).collect::<Vec<_>>(), [Some(vec!["cold".into()])]);
}

#[test]
fn after_a_late_reset_every_round_but_the_dumps_waits_for_the_last_one() {
    let found = Findings { late_resets: Some(3), has_dumps: true, ..findings() };
    let rounds = rounds(json!({"markers": true, "interval": 10}), &found);
    let skip = |round: &Round| round.passes[0].region.filter(|it| it.bounds == Bounds::Markers).unwrap().skip;
    let expected = [(Purpose::Rows, 0), (Purpose::Dumps, 0), (Purpose::RowsAfterResets, 3), (Purpose::Intervals, 3)];
    assert_eq!(rounds.iter().map(|round| (round.purpose, skip(round))).collect::<Vec<_>>(), expected);
}

#[test]
fn a_program_that_failed_still_gets_its_blocks_and_an_interrupted_one_gets_nothing_more() {
    let keys = json!({"by": "block", "interval": 10});
    let failed = Findings { failed: true, ..findings() };
    assert_eq!(outline(&rounds(keys.clone(), &failed)), [(Purpose::Rows, 1), (Purpose::Pieces, 1)]);
    assert_eq!(outline(&rounds(keys, &Findings { interrupted: true, ..failed })), [(Purpose::Rows, 1)]);
}

#[test]
fn a_refusal_says_whether_hardware_is_missing_or_meaning() {
    let refusal = |keys| Schedule::new(&request(keys), &board(""), &program()).err().unwrap().to_string();
    assert_eq!(
        refusal(json!({"power": true})),
        "the design lacks the part that takes samples; add [sampler] to it, and [sensor] for power"
    );
    assert!(
        refusal(json!({"attach": true, "events": ["cycles", "loads", "stores"]}))
            .contains("it needs 2 passes, and --attach cannot")
    );
    assert!(refusal(json!({"times": 2})).starts_with("--times has no meaning without a region"));
}
