//! Two harts of Rocket, against the commit log that the CPU itself prints.

use crate::rig::{Desk, repository, row, succeed, text};
use crate::wide_cpus::assert_clocks_split;
use serde_json::json;
use statsmod::profile::Profile;
use std::collections::BTreeMap;

/// For each address that `hart` retired in its last run: its instructions, loads and stores, which objdump tells apart.
fn logged(desk: &Desk, log: &str, hart: u32) -> BTreeMap<u64, [u64; 3]> {
    let listing = desk.shell("riscv64-unknown-elf-objdump -d --no-show-raw-insn harts.elf");
    let named = |line: &str| {
        let (address, rest) = line.trim().split_once(":\t")?;
        Some((u64::from_str_radix(address, 16).ok()?, rest.split('\t').next()?.to_owned()))
    };
    let mnemonics: BTreeMap<u64, String> = listing.lines().filter_map(named).collect();
    let retired = |line: &str| {
        let (_, rest) = line.strip_prefix(&format!("C{hart}:"))?.split_once("[1] pc=[")?;
        u64::from_str_radix(rest.split(']').next()?, 16).ok()
    };
    let all: Vec<u64> = log.lines().filter_map(retired).collect();
    let exit = statsmod::program::Program::read(&desk.path("harts.elf")).unwrap().locate("_exit").unwrap().0;
    let mut counts = BTreeMap::new();
    for pc in all[all.iter().rposition(|pc| *pc == 0x8000_0000).unwrap()..].iter().take_while(|pc| **pc != exit) {
        let name = &*mnemonics[pc];
        let loads = ["ld", "lw", "lwu", "lbu"].contains(&name);
        let stores = ["sd", "sw", "sb"].contains(&name) || name.starts_with("amo");
        let sums: &mut [u64; 3] = counts.entry(*pc).or_default();
        *sums = [sums[0] + 1, sums[1] + u64::from(loads), sums[2] + u64::from(stores)];
    }
    counts
}

fn harts(profile: &Profile) -> [Profile; 2] {
    [0, 1].map(|hart| profile.hart(hart).unwrap())
}

#[test]
fn each_hart_equals_its_commit_log_and_its_rows_add_up() {
    let desk = Desk::new();
    desk.two_harts();
    let shipped = std::fs::read_to_string(repository("bitstreams/sim-rocket-2.toml")).unwrap();
    // One of Rocket's monitors objects if a write-back and a refill of the same hart overlap, which a slow memory makes them do.
    desk.write("logs.toml", shipped.replace("\"SYNTHESIS\"", "'PRINTF_COND=1', 'STOP_COND=0'"));
    let output = desk.run("profile harts.elf --design logs.toml --until _exit --format json");
    let (profile, log) = (Profile::parse("stdout", &text(&output.stdout)).unwrap(), text(&output.stderr));
    assert!(profile.exact && profile.rows.iter().all(|row| row.hart.is_some()));
    for (hart, own) in (0..).zip(harts(&profile)) {
        let expected = logged(&desk, &log, hart);
        assert!(expected.values().map(|it| it[0]).sum::<u64>() > 2000);
        for row in &own.rows {
            let (start, end) = row.ranges[0];
            let sum = |column: usize| expected.range(start.0..end.0).map(|(_, it)| it[column]).sum::<u64>();
            let counted = ["instructions", "loads", "stores"].map(|event| row.counts[event]);
            assert_eq!(counted, [0, 1, 2].map(sum), "{} on hart {hart}", row.name);
            assert_clocks_split(&row.counts);
        }
        for (event, total) in &own.total {
            assert_eq!(own.rows.iter().map(|row| row.counts[event]).sum::<u64>() + own.other[event], *total, "{event}");
        }
        assert_eq!(2 * own.total["cycles"], profile.total["cycles"]);
    }
    assert_eq!(desk.profile("harts.elf --until _exit").rows, profile.rows);
}

#[test]
fn reports_show_the_sum_one_hart_or_each_and_what_they_waited_for() {
    let desk = Desk::new();
    desk.two_harts();
    let profile = desk.profile("harts.elf --calls --interval 2000 --annotate -o all.json");
    let ([first, second], loads) = (harts(&profile), profile.loads());
    assert_eq!(
        row(&profile.summed(), "is_prime")["cycles"],
        row(&first, "is_prime")["cycles"] + row(&second, "is_prime")["cycles"]
    );
    let calls = |own: &Profile| {
        own.calls.iter().flat_map(|it| &it.nodes).filter(|it| it.name == "is_prime").map(|it| it.calls).sum::<u64>()
    };
    assert!(calls(&first) + calls(&second) == 198 && calls(&first).min(calls(&second)) > 50);
    assert!(loads[0].asleep == Some(0) && loads[1].asleep > Some(0) && loads.iter().all(|it| it.contended > Some(0)));
    // The loop in which it waits is the load and the branch after the swap.
    let lines = desk.profile("harts.elf --hart 1 --by instruction");
    for wait in second.waits.as_ref().unwrap() {
        let inside = lines.rows.iter().filter(|row| (wait.range.0..wait.range.1).contains(&row.ranges[0].0));
        assert_eq!(
            inside.map(|row| row.counts["cycles"] - row.counts["sleep_cycles"]).sum::<u64>(),
            wait.cycles,
            "{wait:?}"
        );
    }
    let spun: Vec<&str> = second.waits.iter().flatten().map(|wait| &*wait.function).collect();
    assert!(spun.contains(&"acquire") && !spun.contains(&"is_prime"), "{spun:?}");
    assert_eq!(desk.profile("harts.elf --hart 1").rows, harts(&desk.profile("harts.elf"))[1].rows);

    let report = |flags: &str| succeed(&mut desk.statsmod(&format!("report all.json {flags}")));
    assert!(report("").contains("The imbalance is") && !report("--hart 0").contains("hart_main"));
    assert!(report("--each-hart --format folded").lines().any(|line| line.starts_with("_start [hart 1];")));
    assert!(report("--each-hart --format csv").lines().next().unwrap().contains("hart"));
    for format in ["html", "flame", "pprof", "callgrind", "folded", "gem5", "tree", "annotate", "perfetto"] {
        for view in ["", "--hart 1", "--each-hart"] {
            report(&format!("{view} --format {format} -o out"));
        }
    }
    assert!(desk.error("report all.json --hart 2").contains("hart 2"));
    assert!(desk.error("profile harts.elf --hart 2").contains("below 2"));
    assert!(desk.error("profile harts.elf --design sim-rocket").contains("built for 2 harts"));
    succeed(&mut desk.statsmod("diff all.json all.json"));
    let mut alone = second.clone();
    alone.origin.hart = None;
    desk.write("alone.json", alone.to_json());
    assert!(desk.error("diff alone.json all.json --threshold 2").contains("numbers of harts, 1 and 2"));

    // `main` runs on hart 0 alone, and `acquire` on both.
    let followed = |profile: &Profile, name: &str| -> Option<u64> {
        profile.timeline.as_ref()?.intervals.iter().map(|slice| Some(slice.rows.get(name)?["cycles"])).sum()
    };
    let (sum, each) = (profile.summed(), profile.side_by_side());
    for (profile, name) in [(&sum, "main"), (&sum, "acquire"), (&each, "main [hart 0]"), (&each, "acquire [hart 1]")] {
        assert_eq!(followed(profile, name), Some(row(profile, name)["cycles"]), "{name}");
    }
    let (rate, total) = (profile.metrics.iter().find(|it| it.name == "dcache_miss_rate").unwrap(), &profile.total);
    let expected = 100.0 * total["dcache_misses"] as f64 / (total["loads"] + total["stores"]) as f64;
    assert_eq!((rate.total, &*rate.unit), (Some(expected), "%"));
}

/// Each hart has a program that shares nothing with the other's.
fn apart(desk: &Desk) {
    let source = |name: &str, turns: u32, end: &str| {
        format!(
            "volatile int cell;\n__attribute__((noipa)) static void rests(void) {{ for (;;) __asm__(\"wfi\"); }}\n\
            __attribute__((noipa)) void {name}(int n) {{ while (n--) cell++; }}\n\
            int main(void) {{ for (int i = 0; i < {turns}; i++) {name}(100); {end} }}\n"
        )
    };
    desk.compile_for("sim-rocket-2", "zero", &source("fills", 6, "return 0;"), "-DSTATSMOD_OWN_HART");
    let flags = "-DSTATSMOD_OWN_HART -Wl,--defsym=__origin=0x80100000";
    desk.compile_for("sim-rocket-2", "one", &source("drains", 2, "rests();"), flags);
}

#[test]
fn harts_run_programs_of_their_own_and_one_starts_and_stops_the_other() {
    let desk = Desk::new();
    apart(&desk);
    let both = "zero.elf --hart-program 1=one.elf";
    let whole = desk.profile(both);
    let [zero, one] = harts(&whole);
    assert_eq!([row(&zero, "fills")["stores"], row(&one, "drains")["stores"]], [600, 200]);
    assert!(
        one.rows.iter().all(|row| row.name != "fills")
            && statsmod::profile::Load::imbalance(&whole.loads()) > Some(0.3)
    );

    // Only hart 1 has those functions, and hart 0 counts in the very same clocks.
    let [zero, inside] = harts(&desk.profile(&format!("{both} --from drains --until rests")));
    assert_eq!(row(&inside, "drains"), row(&one, "drains"));
    assert!(zero.total["cycles"] == inside.total["cycles"] && (150..250).contains(&row(&zero, "fills")["stores"]));
    let [zero, rest] = harts(&desk.profile(&format!("{both} --from drains")));
    assert!(zero.total["cycles"] == rest.total["cycles"] && row(&rest, "_start")["cycles"] == 0);
    assert_eq!(row(&rest, "drains"), row(&one, "drains"));

    // Both have a `main`, which stays two functions when the rows are lines.
    let lines = desk.profile(&format!("{both} --by line -o lines.json")).summed().into_owned();
    let folded = succeed(&mut desk.statsmod("report lines.json --format folded"));
    for (name, own) in ["main [zero.elf]", "main [one.elf]"].into_iter().zip(harts(&whole)) {
        let listing = lines.source.iter().flat_map(|it| &it.listings).find(|it| it.function == name).unwrap();
        let listed: u64 = listing.pieces.iter().filter_map(|piece| piece.counts.get("cycles")).sum();
        assert!(listed == row(&own, "main")["cycles"] && folded.contains(&format!("{name};")), "{folded}");
    }

    assert!(desk.error("profile zero.elf --hart-program 1=zero.elf").contains("memory of its own"));
    let lab = desk.lab_with_two_harts();
    assert_eq!(desk.profile(&format!("{both} --server {}", lab.login())).rows, whole.rows);
    let uploads = ["zero.elf", "one.elf"].map(|name| lab.upload(&desk, name));
    let id = lab.submit(json!({"program": uploads[0], "hart_programs": {"1": uploads[1]}, "options": {"hart": 1}}));
    assert_eq!(lab.profile(id).rows, one.rows);
}

#[test]
fn every_option_gives_the_same_clocks_on_both_harts() {
    let desk = Desk::new();
    desk.two_harts();
    let whole = desk.profile("harts.elf").total["cycles"];
    for flags in [
        "--by line",
        "--by loop",
        "--by block",
        "--by context",
        "--coverage",
        "--trail",
        "--sample 100",
        "--engine pool",
        "--apart kernel",
        "--functions is_prime",
        "--mode machine",
        "--interval 3000 --follow acquire",
        "--metrics cpi",
        "--realtime",
    ] {
        let output = desk.run(&format!("profile harts.elf --format json {flags}"));
        if flags == "--realtime" {
            assert!(text(&output.stderr).contains("one 32-bit hart"), "{}", text(&output.stderr));
            continue;
        }
        assert!(output.status.success(), "{flags}: {}", text(&output.stderr));
        let profile = Profile::parse(flags, &text(&output.stdout)).unwrap();
        assert!(flags != "--metrics cpi" || profile.loads().iter().all(|load| load.working.is_none()));
        assert!(
            profile.has_exact_counts() && harts(&profile).iter().all(|own| 2 * own.total["cycles"] == whole),
            "{flags}"
        );
    }
    for flags in ["--from is_prime --until console_number", "--cycles 5000", "--from note_prime --trigger-hart 1"] {
        let [first, second] = harts(&desk.profile(&format!("harts.elf {flags}")));
        assert!(
            first.total["cycles"] == second.total["cycles"] && (1..whole / 2).contains(&first.total["cycles"]),
            "{flags}"
        );
    }
    let [by_data, by_code, own] = ["--by data", "", "--inside is_prime"]
        .map(|flags| desk.profile(&format!("harts.elf {flags}")).summed().into_owned());
    // There are 46 primes below 200.
    assert!(row(&by_data, "found")["stores"] == 46 && by_data.total["loads"] == by_code.total["loads"]);
    assert_eq!(row(&own, "is_prime"), row(&by_code, "is_prime"));
    // Each has half of link.ld's 16 KiB, and needs a few frames.
    let data = harts(&desk.profile("harts.elf --by data")).map(|own| own.data.unwrap());
    let stacks = data.each_ref().map(|own| &own.stacks[0]);
    assert!(
        stacks.iter().all(|it| it.size == 8192 && it.used < 512) && stacks[0].top.0 == stacks[1].top.0 + 8192,
        "{stacks:?}"
    );

    let mut misses = BTreeMap::new();
    for conflict in data.iter().flat_map(|own| &own.conflicts) {
        *misses.entry(conflict.rows.clone()).or_default() += conflict.misses;
    }
    let mut summed: Vec<_> = by_data.data.unwrap().conflicts.into_iter().map(|it| (it.rows, it.misses)).collect();
    summed.sort();
    assert!(summed.len() < data[0].conflicts.len() + data[1].conflicts.len(), "no pair is on both harts");
    assert_eq!(summed, Vec::from_iter(misses));

    // Only hart 0 runs `main`.
    let from_main = "harts.elf --from main --until console_number";
    assert_eq!(desk.profile(&format!("{from_main} --hart 1")).rows, harts(&desk.profile(from_main))[1].rows);
    let few = desk.profile("harts.elf --inside is_prime --times 3 --interval 500");
    assert!(
        few.exact && few.origin.exit_status.is_none() && few.harts.iter().all(|own| own.origin.exit_status.is_none())
    );
    assert!(few.warnings().iter().all(|warning| !warning.contains("not 3")), "{:?}", few.warnings());
    assert!(
        few.summed().timeline.is_none() && few.warnings().iter().any(|warning| warning.contains("intervals differ"))
    );
}

#[test]
fn a_hart_has_its_own_thread_local_variables_and_its_crash_fails_the_run() {
    let desk = Desk::new();
    let source = "__thread volatile int mine = 5, zeroed;\nvolatile int seen;\n\
        void hart_main(void) { CRASH; mine += 2; zeroed += 3; seen = mine + zeroed; }\n\
        int main(void) { for (int i = 0; i < 2000 && !seen; i++); return 10 * seen + mine + zeroed; }\n";
    desk.compile_for("sim-rocket-2", "fine", source, "-DCRASH=");
    let profile = desk.profile("fine.elf -o fine.json");
    assert_eq!(profile.origin.exit_status, Some(105));
    let seconds = format!("{:.9}", profile.hart(0).unwrap().total["cycles"] as f64 / 50e6);
    assert!(succeed(&mut desk.statsmod("report fine.json --format gem5")).contains(&seconds));
    assert!(text(&desk.run("top fine.elf -n 2").stderr).contains("has exited"));
    assert!(text(&desk.run("profile fine.elf --markers").stderr).contains("acts on all"));

    desk.compile_for("sim-rocket-2", "crash", source, "-DCRASH=__builtin_trap()");
    let said = desk.error("profile crash.elf");
    assert!(said.contains("trapped") && said.contains("hart_main") && said.contains("on hart 1"), "{said}");
    let said = desk.error("profile crash.elf --hart 0");
    assert!(said.contains("trapped") && said.contains("on hart 1"), "{said}");
}

#[test]
fn doctor_and_optimize_take_two_harts() {
    let desk = Desk::new();
    let said = succeed(&mut desk.statsmod("doctor --design sim-rocket-2"));
    assert!(said.lines().filter(|line| line.starts_with("right")).count() >= 6, "{said}");
    let source = std::fs::read_to_string(repository("examples/harts/main.c")).unwrap();
    let flags = format!("-DLIMIT=200 -ffunction-sections -Wl,-Map={}", desk.path("harts.map").display());
    desk.compile_for("sim-rocket-2", "harts", &source, &flags);
    succeed(&mut desk.statsmod("optimize harts.elf --map harts.map -o order.ld"));
    assert!(desk.read("order.ld").contains(".text"));
}
