//! Symbols become ranges and names.

use crate::rig::{Desk, fixture, succeed};
use statsmod::profile::Row;
use statsmod::program::Program;
use std::collections::{BTreeMap, BTreeSet};

fn rows(desk: &Desk) -> Vec<Row> {
    let listing = succeed(&mut desk.statsmod("symbols awkward.elf --format json"));
    serde_json::from_str::<BTreeMap<String, Vec<Row>>>(&listing).unwrap().remove("rows").unwrap()
}

#[test]
fn all_77_awkward_ranges_are_right() {
    let desk = Desk::new();
    desk.awkward();
    let line = |row: Row| format!("{}\t{}\t{}", row.ranges[0].0, row.ranges[0].1, row.symbol.unwrap_or(row.name));
    let table = fixture("awkward/expected.tsv");
    let expected: Vec<&str> = table.lines().skip(1).map(|line| line.rsplit_once('\t').unwrap().0).collect();
    assert_eq!(rows(&desk).into_iter().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn names_are_demangled_as_binutils_does_and_told_apart() {
    let desk = Desk::new();
    desk.awkward();
    let rows = rows(&desk);
    let names: BTreeSet<&str> = rows.iter().map(|row| row.name.as_str()).collect();
    assert_eq!(names.len(), rows.len());
    for name in ["f", "größe", "helper@0x40000654", "app::ring::push@0x400009b8", "<[u8; 4] as app::Sum>::sum"] {
        assert!(names.contains(name), "{name}");
    }
    let cpp: Vec<&Row> = rows.iter().filter(|row| (0x4000_0980..0x4000_09b0).contains(&row.ranges[0].0.0)).collect();
    assert_eq!(cpp.len(), 6);
    for row in cpp {
        assert_eq!(desk.shell(&format!("c++filt {}", row.symbol.as_ref().unwrap())).trim(), row.name);
    }
}

#[test]
fn functions_are_picked_by_pattern_alias_and_either_form_of_their_name() {
    let desk = Desk::new();
    desk.awkward();
    let program = Program::read(&desk.path("awkward.elf")).unwrap();
    let picked = |pattern: &str| {
        program.select(&[pattern.into()], &[]).unwrap().into_iter().map(|row| row.name).collect::<Vec<_>>()
    };
    assert_eq!(picked("p?ng, strong_alias"), ["real_name", "pong", "ping"]);
    assert_eq!(picked("dsp::gain"), ["dsp::gain(int)", "dsp::gain(unsigned int)"]);
    assert_eq!(picked("helper").len(), 2);
    let mut both = picked("dsp::Fir<short, 8>::run, ping");
    both.sort();
    assert_eq!(both, ["dsp::Fir<short, 8>::run(short const*, unsigned int) const", "ping"]);
    assert_eq!(
        picked("_ZNK3dsp3FirIsLi8EE3runEPKsj"),
        picked("dsp::Fir<short, 8>::run(short const*, unsigned int) const")
    );
    assert_eq!(program.locate("deadbeef").unwrap().0, 0x4000_09d8);
    assert_eq!(program.locate("0X4000_00A4").unwrap().0, 0x4000_00a4);
    assert_eq!(program.function_at(program.locate("patch_point").unwrap()).unwrap().name, "asm_labelled");
}

#[test]
fn a_stripped_program_takes_symbols_from_its_own_build_alone() {
    let desk = Desk::new();
    desk.linpack(4);
    desk.awkward();
    desk.shell("riscv64-unknown-elf-strip -o bare.elf linpack.elf; riscv64-unknown-elf-objcopy --only-keep-debug linpack.elf debug");
    let whole = desk.profile("linpack.elf");
    assert_eq!(desk.profile("bare.elf --symbols debug").rows, whole.rows);
    assert_eq!(desk.profile("bare.elf --range 0..0xffffffff").total, whole.total);
    assert!(desk.error("profile bare.elf --symbols awkward.elf").contains("not the same build"));
}

#[test]
fn no_damage_to_an_elf_file_causes_a_panic() {
    let desk = Desk::new();
    desk.awkward();
    let (whole, mut random) = (std::fs::read(desk.path("awkward.elf")).unwrap(), fastrand::Rng::with_seed(3));
    let board = statsmod::flow::default_design().description();
    for length in (0..whole.len()).step_by(97) {
        assert!(Program::parse("cut", &whole[..length]).is_err(), "{length}");
    }
    for _ in 0..3000 {
        let mut bytes = whole.clone();
        for _ in 0..8 {
            // The headers are at the start, and the symbols and sections at the end.
            let at = if random.bool() { random.usize(..200) } else { bytes.len() - random.usize(1..6000) };
            bytes[at] = [0, 0xff, random.u8(..)][random.usize(..3)];
        }
        if let Ok(program) = Program::parse("damaged", &bytes) {
            assert!(program.functions().windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
            let _ = statsmod::run::prepare(
                &board,
                &program,
                &statsmod::run::Options::for_functions(program.functions().into()),
            );
        }
    }
}

#[test]
fn a_function_goes_on_after_one_that_lies_wholly_inside_it() {
    let desk = Desk::new();
    desk.write("app.nm", "40000000 00000040 T outer\n40000010 00000008 T inner\n40000040 00000004 T next\n");
    let listed: serde_json::Value = serde_json::from_slice(&desk.run("symbols app.nm --format json").stdout).unwrap();
    let rows = listed["rows"].as_array().unwrap().iter();
    let ends: Vec<_> =
        rows.map(|row| (row["name"].as_str().unwrap(), row["ranges"][0][1].as_u64().unwrap() & 0xff)).collect();
    assert_eq!(ends, [("outer", 0x10), ("inner", 0x18), ("outer+0x18", 0x40), ("next", 0x44)]);
}

#[test]
fn a_label_that_only_looks_like_a_linker_marker_is_a_function() {
    let desk = Desk::new();
    desk.compile("main.S", ".globl main\n_text_start:\nmain: nop\n_uart_start: ret\n");
    let listing = succeed(&mut desk.statsmod("symbols program.elf"));
    assert!(listing.contains("_uart_start") && listing.contains("main") && !listing.contains("_text_start"));
}
