//! Sweeps.

use crate::rig::{Desk, SMALL, text};
use std::collections::HashMap;

/// With `FAST` it runs half as long, in more code. It exits with `STATUS`.
const PROGRAM: &str = "#include \"laps.h\"\nvolatile int sink;\nint main(void) {\n#ifdef FAST\n\
    for (int i = 0; i < LAPS; i += 4) sink = i, sink = i;\nsink = sink = sink = sink = sink = sink = sink = sink = 0;\n#else\n\
    for (int i = 0; i < LAPS; i++) sink = i;\n#endif\nreturn STATUS; }\n";
const BASE: &str = "design = 'small.toml'\n[program]\nsources = ['main.c', 'laps.h']\nflags = ['-DSTATUS=0']\n[profile]\nevents = ['Stores']\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("main.c", PROGRAM);
    desk.write("laps.h", "#define LAPS (100 * HUNDREDS)\n");
    desk
}

fn points(desk: &Desk) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(desk.path("s.sweep/sweep.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn column(desk: &Desk, name: &str) -> Vec<String> {
    points(desk).into_iter().map(|mut point| point.remove(name).unwrap()).collect()
}

#[test]
fn every_combination_is_counted_and_one_that_fails_stops_no_other() {
    let desk = desk();
    let vary = "[vary]\nflags = ['', '-DFAST', '-USTATUS -DSTATUS=3', '-DLAPS_TOO=<b> -Wno-such -fno-such']\nsoc.wait_states = [3, 999]\n'define.HUNDREDS' = [4, 8]\n";
    desk.write("s.toml", format!("\u{feff}{BASE}{vary}").replace('\n', "\r\n"));
    let output = desk.run("sweep s.toml");
    assert!(
        output.status.code() == Some(1) && text(&output.stderr).contains("12 of 16 points failed"),
        "{}",
        text(&output.stderr)
    );
    let stores: Vec<u64> = column(&desk, "stores")[..4].iter().map(|count| count.parse().unwrap()).collect();
    assert_eq!(stores[1] - stores[0], 400);
    assert_eq!([stores[0] - stores[2], stores[1] - stores[3]], [400 - 208, 800 - 408]);
    assert_eq!(column(&desk, "pareto")[..5], ["true", "false", "true", "false", "false"]);
    let errors = column(&desk, "error");
    assert!(
        errors[4].contains("status 3")
            && errors[6].contains("-fno-such")
            && errors[8].contains("`soc.wait_states` is 999"),
        "{errors:?}"
    );
    assert!(
        column(&desk, "flags")[2] == "'-DFAST"
            && text(&output.stdout).contains("3 *")
            && text(&output.stdout).contains("Point 5 failed")
    );
    desk.shell("python3 -c 'import xml.dom.minidom as x; assert len(x.parse(\"s.sweep/sweep.svg\").getElementsByTagName(\"circle\")) == 4'");
}

#[test]
fn a_sweep_goes_on_after_an_interruption_and_repeats_only_what_has_changed() {
    let desk = desk();
    desk.write(
        "s.toml",
        format!("{BASE}[vary]\ndefine.HUNDREDS = [1, 2, 100_000]\n")
            .replace("['Stores']", "['stores']\nmax_cycles = 1_000_000_000"),
    );
    let mut sweep = desk.background("sweep s.toml");
    sweep.wait_for(|| desk.read("background.log").contains("Point 3 of 3"));
    assert!(sweep.interrupt() == Some(1) && desk.read("background.log").contains("interrupted after 2 of 3"));
    let kept = || desk.shell("ls -il --full-time s.sweep/*.json");
    let (before, cycles) = (kept(), column(&desk, "cycles"));
    assert_eq!(before.lines().count(), 2);

    desk.write("s.toml", desk.read("s.toml").replace("100_000", "3"));
    assert!(desk.run("sweep s.toml").status.success());
    let after = kept();
    assert!(before.lines().all(|line| after.contains(line)) && after.lines().count() == 3, "{before}\n{after}");
    assert_eq!(column(&desk, "cycles")[..2], cycles);
    desk.write("laps.h", "#define LAPS (200 * HUNDREDS)\n");
    assert!(desk.run("sweep s.toml").status.success());
    assert_eq!(column(&desk, "cycles")[0], cycles[1], "a header has changed");
    let files = kept().lines().count();
    desk.write("main.c", format!("\n{PROGRAM}"));
    assert!(desk.run("sweep s.toml").status.success());
    assert_eq!(kept().lines().count(), files + 3, "the lines have moved");
}

#[test]
fn a_real_board_runs_a_program_that_the_users_own_command_builds() {
    let desk = desk();
    let _board = desk.serve("--design small.toml");
    std::os::unix::fs::symlink(crate::rig::repository("firmware"), desk.path("firmware")).unwrap();
    let gcc = "riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 -nostdlib -Ifirmware -Tfirmware/link.ld firmware/rv32/start.S";
    let file = format!(
        "design = 'small.toml'\ndevice = 'serial:board'\n[program]\ncommand = '{gcc} $CFLAGS main.c -o app.elf'\nelf = 'app.elf'\n\
        [profile]\nevents = ['stores']\n[vary]\nsoc.wait_states = [3, 0]\ndefine.STATUS = [0]\ndefine.HUNDREDS = [1, 2]\n"
    );
    desk.write("s.toml", file);
    desk.error("sweep s.toml");
    let stores = column(&desk, "stores");
    assert_eq!(stores[1].parse::<u64>().unwrap() - stores[0].parse::<u64>().unwrap(), 100);
    assert!(
        column(&desk, "error")[2].contains("only if that has a [board]"),
        "wait states cannot be seen from outside"
    );
    desk.write("small.toml", SMALL.replace("rows = 32", "rows = 64"));
    desk.error("sweep s.toml");
    assert!(column(&desk, "error")[0].contains("does not hold this point's design"));
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    let desk = desk();
    let many = format!("{:?}", (0..101).collect::<Vec<_>>());
    for (text, cause) in [
        (format!("{BASE}[vary]\nflags = '-O2'"), "line 8: `vary.flags` must be one list"),
        (BASE.into(), "`vary` is missing"),
        (
            format!("pareto = ['cycles', 'luts']\n{BASE}[vary]\nflags = ['']"),
            "line 1: `pareto` must name two or more of cycles, stores, seconds, bytes",
        ),
        (format!("{BASE}[vary]\ndefine.A = {many}\ndefine.B = {many}"), "more than 10000 combinations"),
        (format!("{BASE}evnts = []"), "line 7: unknown key `evnts`"),
        ("[program]\nelf = 'a.elf'\n[vary]\nflags = ['']".into(), "cannot follow flags"),
    ] {
        desk.write("s.toml", text);
        let message = desk.error("sweep s.toml");
        assert!(message.contains(cause), "{message}");
    }
}
