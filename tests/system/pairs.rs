//! Every pair of options, on a board that has every part.

use crate::rig::{Desk, block_on, fixture, repository};
use serde_json::{Value, json};
use statsmod::Design;
use statsmod::device::Device;
use statsmod::link::Endpoint;
use statsmod::profile::{By, Counts, Profile};
use statsmod::program::Program;
use statsmod::request::{Refusal, Request};
use statsmod::schedule::Schedule;
use std::collections::{BTreeMap, BTreeSet};

const DESIGN: &str = "[cpu]\nkind = 'vexriscv'\n[soc]\nram_kib = 64\n[core]\nlanes = 6\ngroups = 4\nregions = true\n[table]\nrows = 256\n\
    [pool]\nranges = 8\ncounters = 32\n[intervals]\n[calls]\npaths = 64\n[contexts]\nslots = 4\n[tasks]\nslots = 4\nmost = 16\n[trail]\n[sampler]\n[sensor]\n";

/// A flag, and its keys with those that it cannot do without. Those that choose clocks or functions come first.
fn options() -> Vec<(&'static str, Value)> {
    vec![
        ("--functions", json!({"functions": ["work"]})),
        ("--range", json!({"ranges": ["leaves=first..main"]})),
        ("--from", json!({"from": "first"})),
        ("--until", json!({"until": "finish"})),
        ("--inside", json!({"inside": "work"})),
        ("--every", json!({"every": true, "from": "first", "until": "last"})),
        ("--skip", json!({"skip": 1, "inside": "work"})),
        ("--times", json!({"times": 2, "inside": "work"})),
        ("--markers", json!({"markers": true})),
        ("--cycles", json!({"cycles": 2500})),
        ("--context", json!({"context": 1})),
        ("--mode", json!({"modes": ["machine"]})),
        ("--hart", json!({"hart": 0})),
        ("--trigger-hart", json!({"trigger_hart": 0, "from": "first"})),
        ("--attach", json!({"attach": true})),
        ("--apart", json!({"apart": ["kernel"]})),
        ("--max-cycles", json!({"max_cycles": 90_000})),
        ("--events", json!({"events": ["cycles", "instructions", "loads"]})),
        ("--metrics", json!({"metrics": ["cpi"]})),
        ("--by line", json!({"by": "line"})),
        ("--by loop", json!({"by": "loop"})),
        ("--by block", json!({"by": "block"})),
        ("--by instruction", json!({"by": "instruction"})),
        ("--by inlined", json!({"by": "inlined"})),
        ("--by context", json!({"by": "context"})),
        ("--calls", json!({"calls": true})),
        ("--realtime", json!({"realtime": true})),
        ("--annotate", json!({"annotate": true})),
        ("--coverage", json!({"coverage": true})),
        ("--trail", json!({"trail": true})),
        ("--power", json!({"power": true})),
        ("--sample", json!({"sample": 100})),
        ("--seed", json!({"seed": 7, "sample": 100})),
        (
            "--rotate",
            json!({"rotate": true, "events": ["cycles", "instructions", "loads", "stores", "traps", "bus_busy", "bus_reads"]}),
        ),
        ("--engine pool", json!({"engine": "pool"})),
        ("--interval", json!({"interval": 500})),
        ("--follow", json!({"follow": ["work"], "interval": 500})),
    ]
}

fn chooses(flag: &str) -> bool {
    options().iter().take_while(|(other, _)| *other != "--apart").any(|(other, _)| *other == flag)
}

type Flags = BTreeSet<&'static str>;

fn pairs() -> Vec<Flags> {
    let flags: Vec<&str> = options().into_iter().map(|(flag, _)| flag).collect();
    let all = (0..flags.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let pairs = all.map(|pair| Flags::from(pair.map(|at| flags[at])));
    pairs.filter(|pair| !pair.iter().all(|flag| flag.starts_with("--by "))).collect()
}

fn request(flags: &Flags) -> Request {
    let mut keys = json!({"events": ["cycles", "instructions"]});
    for (_, more) in options().into_iter().filter(|(flag, _)| flags.contains(flag)) {
        keys.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    }
    if flags.contains("--every") && !flags.contains("--inside") {
        keys["inside"] = Value::Null;
    }
    serde_json::from_value(keys).unwrap()
}

fn program() -> Program {
    let desk = Desk::new();
    desk.compile("main.c", &fixture("options.c"));
    Program::read(&desk.path("program.elf")).unwrap()
}

/// The pairs of the manual's table, each with the start of its reason.
fn refusals_in_the_manual() -> BTreeMap<Vec<String>, String> {
    let page = std::fs::read_to_string(repository("docs/options.md")).unwrap();
    let table = page.split("## Options that do not combine").nth(1).unwrap().split("\n## ").next().unwrap();
    let flags = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
    let mut refusals = BTreeMap::new();
    for cells in table.lines().filter(|line| line.starts_with("| `")).map(|line| line.split(" | ").collect::<Vec<_>>())
    {
        let kind =
            ["The design lacks", "It has no meaning"].into_iter().find(|kind| cells[2].starts_with(kind)).unwrap();
        for other in flags(cells[1]) {
            refusals.insert(BTreeSet::from([flags(cells[0]).remove(0), other]).into_iter().collect(), kind.into());
        }
    }
    refusals
}

#[test]
fn the_pairs_that_are_refused_are_those_in_the_manual() {
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    // These need a kernel, so tasks.rs combines them with the others. Data has no cycles, so data.rs does that for it.
    let of_kernels = ["task", "task_variable", "task_name", "task_switch", "split"].map(String::from);
    let tried: BTreeSet<String> = options().iter().flat_map(|(_, value)| keys(value)).chain(of_kernels).collect();
    let options = <Request as clap::Args>::augment_args(clap::Command::new("request"));
    assert_eq!(tried, options.get_arguments().map(|option| option.get_id().to_string()).collect());

    let (board, program) = (Design::parse(DESIGN).unwrap().description(), program());
    let refusal = |pair: Flags| {
        let kind = match Schedule::new(&request(&pair), &board, &program).err()? {
            Refusal::Lacks { .. } => "The design lacks",
            Refusal::NoMeaning { .. } => "It has no meaning",
            other => panic!("{pair:?}: {other}"),
        };
        Some((pair.into_iter().map(String::from).collect::<Vec<_>>(), kind.to_owned()))
    };
    assert_eq!(pairs().into_iter().filter_map(refusal).collect::<BTreeMap<_, _>>(), refusals_in_the_manual());
}

/// What `flag` adds to a profile, in the two events that every request here counts.
fn addition(flag: &str, profile: &Profile, has_trips: bool) -> Value {
    let two = |counts: &Counts| ["cycles", "instructions"].map(|event| counts.get(event).copied().unwrap_or(0));
    let added = match flag {
        "--calls" => json!(
            profile
                .calls
                .iter()
                .flat_map(|it| &it.nodes)
                .map(|it| (&it.name, it.parent, it.calls, two(&it.counts)))
                .collect::<Vec<_>>()
        ),
        "--interval" => json!(
            profile.timeline.iter().flat_map(|it| &it.intervals).map(|it| (it.end, two(&it.total))).collect::<Vec<_>>()
        ),
        "--follow" => json!(
            profile.timeline.iter().flat_map(|it| &it.intervals).map(|it| two(&it.rows["work"])).collect::<Vec<_>>()
        ),
        "--realtime" => json!(Vec::from_iter(profile.realtime.as_ref().map(|it| (it.cycles, &it.runs)))),
        "--coverage" => json!(Vec::from_iter(profile.coverage.as_ref().map(|it| has_trips.then_some(it)))),
        "--trail" => json!(profile.trail.iter().map(|it| &it.bursts).collect::<Vec<_>>()),
        "--annotate" => {
            json!(profile.source.iter().flat_map(|it| &it.listings).map(|it| &it.function).collect::<Vec<_>>())
        }
        "--power" | "--sample" | "--seed" => json!(Vec::from_iter(profile.sampled.as_ref().map(|_| true))),
        _ if flag.starts_with("--by") => {
            let rows = profile.rows.iter().filter(|row| row.counts["cycles"] > 0);
            json!(
                rows.map(|row| (
                    &row.name,
                    two(&row.counts),
                    row.as_loop.as_ref().filter(|_| has_trips).map(|it| it.entries)
                ))
                .collect::<Vec<_>>()
            )
        }
        _ => return Value::Null,
    };
    assert_ne!(added, json!([]), "{flag} added nothing");
    added
}

#[test]
fn every_other_pair_gives_what_its_two_options_give_apart() {
    let (design, program) = (Design::parse(DESIGN).unwrap(), program());
    let mut pairs = pairs();
    // A system that is running already never gives the same counts twice.
    pairs.retain(|pair| {
        !pair.contains("--attach") && Schedule::new(&request(pair), &design.description(), &program).is_ok()
    });
    assert!(pairs.len() > 400);
    block_on(async {
        let mut device =
            Device::open(Endpoint::Sim.connect(Some(&design), None, &|_| {}).await.unwrap()).await.unwrap();
        let mut known: BTreeMap<Flags, Profile> = BTreeMap::new();
        for pair in pairs {
            let choosing: Flags = pair.iter().copied().filter(|flag| chooses(flag)).collect();
            let alone = |flag| choosing.iter().copied().chain([flag]).collect::<Flags>();
            for flags in pair.iter().copied().map(alone).chain([pair.clone(), choosing.clone()]) {
                if !known.contains_key(&flags) {
                    let profile = request(&flags).run(&mut device, &program, &mut |_| {}, &Default::default()).await;
                    let profile = profile.unwrap_or_else(|error| panic!("{flags:?}: {error}"));
                    known.insert(flags.clone(), Profile::parse(&format!("{flags:?}"), &profile.to_json()).unwrap());
                }
            }
            let both = &known[&pair];
            assert_eq!(both.total["cycles"], known[&choosing].total["cycles"], "{pair:?}");
            assert!(
                both.has_exact_counts() || pair.contains("--rotate") && both.by() == By::Function,
                "{pair:?}: {:?}",
                both.caveat()
            );
            for &flag in &pair {
                // Trips are given only where no clock of a loop can have gone to a mode's row.
                let [together, apart] =
                    [both, &known[&alone(flag)]].map(|it| addition(flag, it, !pair.contains("--apart")));
                assert_eq!(together, apart, "{flag} of {pair:?}");
            }
            if pair.contains("--markers") {
                let dumps =
                    |profile: &Profile| profile.dumps.iter().map(|dump| dump.total["cycles"]).collect::<Vec<_>>();
                assert!(!both.dumps.is_empty() && dumps(both) == dumps(&known[&choosing]), "{pair:?}");
            }
        }
    });
}
