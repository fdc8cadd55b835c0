//! Lynsyn's files, in and out.

use crate::rig::truth::METERED;
use crate::rig::{Desk, fixture, succeed};
use statsmod::profile::Profile;
use std::io::Write;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("app.nm", "40000000 00000100 T idle\n40000100 00000100 T work\n");
    desk
}

fn import(desk: &Desk, contents: impl AsRef<[u8]>, flags: &str) -> Profile {
    desk.write("in.csv", contents);
    Profile::parse(
        "stdout",
        &succeed(&mut desk.statsmod(&format!("import in.csv --symbols app.nm --format json {flags}"))),
    )
    .unwrap()
}

/// Each row's millijoules, then those of no row.
fn millijoules(profile: &Profile) -> Vec<f64> {
    let energies = profile.rows.iter().map(|row| row.energy).chain([profile.sampled.as_ref().unwrap().other]);
    energies.map(|energy| (1e9 * energy.energy_j.unwrap()).round() / 1e6).collect()
}

#[test]
fn a_small_file_gives_the_joules_worked_out_by_hand() {
    let desk = desk();
    // After the first sample: 1 ms of idle at 0.5 + 0.2 W, 2 ms of work at 1.5 + 0.2 W, 1 ms of work at
    // 2.4 + 0.4 W, and 0.5 ms elsewhere at 1 + 0 W. The second core is always in `idle`.
    let profile = import(&desk, fixture("lynsyn.csv"), "");
    assert_eq!(millijoules(&profile), [0.7, 3.4 + 2.8, 0.5].map(|it: f64| (it * 10.0).round() / 10.0));
    assert!(
        !profile.exact
            && profile.total["samples"] == 5
            && (profile.sampled.unwrap().peak_w.unwrap() - 2.8).abs() < 1e-9
    );
    assert_eq!(millijoules(&import(&desk, fixture("lynsyn.csv"), "--sensor 1")), [0.2, 0.8, 0.0]);
    assert_eq!(millijoules(&import(&desk, fixture("lynsyn.csv"), "--core 1")), [7.4, 0.0, 0.0]);
    let both = import(&desk, fixture("lynsyn.csv"), "--harts");
    assert_eq!([0, 1].map(|hart| millijoules(&both.hart(hart).unwrap())), [[0.35, 3.1, 0.25], [3.7, 0.0, 0.0]]);
    desk.write("globals.nm", "40000000 T idle\n40000100 T work\n");
    let own = import(&desk, fixture("lynsyn.csv"), "--harts --hart-program 1=globals.nm");
    let names_it = |profile: &Profile| profile.warnings().iter().any(|warning| warning.contains("globals.nm"));
    assert!(
        names_it(&own) && names_it(&own.hart(1).unwrap()) && !names_it(&own.hart(0).unwrap()),
        "{:?}",
        own.warnings()
    );
    assert!(desk.error("import in.csv --symbols app.nm --max-energy 7mJ").contains("7.400 mJ"));
    assert!(desk.error("import in.csv --symbols app.nm --sensor 2").contains("it has 2 sensors"));
    assert!(desk.error("import in.csv --symbols app.nm -o in.csv").contains("is an input"));
}

#[test]
fn a_file_that_a_spreadsheet_has_saved_gives_the_same_or_names_the_cause() {
    let (desk, clean) = (desk(), fixture("lynsyn.csv"));
    let expected = import(&desk, &clean, "");
    let lines = |change: &dyn Fn(&str) -> String| clean.lines().map(|line| change(line) + "\r\n").collect::<String>();
    let padded = lines(&|line| format!("{line}{}", ";".repeat(18 - line.matches(';').count())));
    let quoted = lines(&|line| format!("\"{}\"", line.replace('.', ",").replace(';', "\",\"")));
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        format!("\u{feff}{}", padded.replace('.', ",")).into_bytes(),
        format!("sep=;\nRun 7, été\n\n{};;;\n\n", clean.to_uppercase()).into_bytes(),
        clean.replace(';', ", ").replace('\n', "\r").into_bytes(),
        clean.replace("0.500000000", "5,00E-01").into_bytes(),
        quoted.into_bytes(),
        utf16,
    ] {
        assert_eq!(import(&desk, &variant, ""), expected, "{}", String::from_utf8_lossy(&variant));
    }
    assert!(import(&desk, clean.replace("10.004000000", "10.003000000"), "").origin.warnings[0].contains("1 samples"));
    for (damaged, cause) in [
        (clean.replace("1073742080", "1,07E+09"), "line 4: the PC is `1,07E+09`"),
        (clean.replace("1073742080", "1.073.742.080"), "with separators for thousands"),
        (clean.replace("1073742080", "1\u{a0}073\u{a0}742\u{a0}080"), "with separators for thousands"),
        (clean.replace("10.001000000", "n/a"), "line 5: the time is `n/a`; write a number, or delete the row"),
        (clean.replace("\n10.003", ";José\n10.003"), "line 5: it has `José` in column 20, which has no heading"),
        (clean.replace("Time", "Durée"), "line 3: no column is called `Time`"),
        (clean.replace("voltage 6", "voltage 6;time"), "line 3: two columns are called `Time`"),
        (clean.replace(['.', ';'], ","), "separate cells with `;`"),
        (clean.replace("10.004000000", "10.002000000"), "line 7: the time does not go forward"),
        (clean.replace("current 0", "voltage 0"), "line 3: no column is called `current 0`"),
        (clean.replace("Sensors;Cores\n", ""), "has no line `Sensors;Cores`"),
        (clean[..clean.len() - 60].into(), "line 8: it has"),
        (clean.lines().take(4).collect::<Vec<_>>().join("\n"), "fewer than two samples"),
        (clean.clone() + "\"" + &"0;\n".repeat(1 << 20), "never closed"),
    ] {
        desk.write("in.csv", damaged);
        let message = desk.error("import in.csv --symbols app.nm");
        assert!(message.contains(cause), "{message}");
    }
}

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

#[test]
fn added_and_moved_columns_accents_and_no_break_spaces_change_nothing() {
    let (desk, clean) = (desk(), fixture("lynsyn.csv"));
    let expected = import(&desk, &clean, "");
    let each_line = |change: &dyn Fn(usize, &str) -> String| -> String {
        clean.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
    };
    let remark = |at: usize| ["", "", "Opérateur", "José"][at.min(3)];
    let last = each_line(&|at, line| format!("{line};{}", remark(at)));
    let first = each_line(&|at, line| format!("{};{line}", remark(at)));
    let backwards =
        each_line(&|at, line| if at < 2 { line.into() } else { line.rsplit(';').collect::<Vec<_>>().join(";") });
    let spaced = clean.replace(' ', "\u{a0}").replace(';', "\u{a0};\u{202f}") + "\u{a0}\n";
    for variant in [latin_1(&last), last.into(), first.into(), backwards.into(), spaced.into()] {
        assert_eq!(import(&desk, &variant, ""), expected, "{}", String::from_utf8_lossy(&variant));
    }
    for (damaged, line) in [
        (clean.replace(';', "\u{a0};"), 1),
        (clean.replace("10.001000000", "10.001\u{a0}"), 5),
        (clean + "\u{a0}\n", 9),
    ] {
        desk.write("in.csv", latin_1(&damaged));
        let message = desk.error("import in.csv --symbols app.nm");
        assert!(message.contains(&format!("line {line}: it has a byte that is not UTF-8")), "{message}");
    }
}

#[test]
fn a_long_file_needs_no_more_memory_than_a_short_one() {
    let desk = desk();
    let limited = format!(
        "ulimit -d 32768; exec {} import /dev/stdin --symbols app.nm -o out.json",
        env!("CARGO_BIN_EXE_statsmod")
    );
    let mut import = desk
        .command("sh", "-c")
        .arg(limited)
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let (clean, mut input) = (fixture("lynsyn.csv"), std::io::BufWriter::new(import.stdin.take().unwrap()));
    let lines: Vec<&str> = clean.lines().collect();
    writeln!(input, "{}", lines[..3].join("\n")).unwrap();
    // 190 MB: a million times 0.1 ms of `idle` at 0.7 W.
    (0..=1_000_000)
        .for_each(|n| writeln!(input, "{:.4};{}", f64::from(n) / 1e4, lines[4].split_once(';').unwrap().1).unwrap());
    drop(input);
    assert!(import.wait().unwrap().success());
    let profile = Profile::read(&desk.path("out.json")).unwrap();
    assert!((millijoules(&profile)[0] - 70_000.0).abs() < 1e-3 && profile.sampled.unwrap().trace.len() <= 1024);
}

#[test]
fn a_64_bit_program_for_another_cpu_gives_its_functions() {
    let desk = desk();
    desk.write("app.S", ".globl _start\n.type _start, @function\n_start: nop\n.size _start, 4\n");
    desk.shell("riscv64-unknown-elf-gcc -nostdlib -Ttext=0x500000000 app.S -o app.nm");
    let profile = import(&desk, fixture("lynsyn.csv").replace("1073742080", &0x5_0000_0000_u64.to_string()), "");
    assert_eq!((profile.rows[0].name.as_str(), millijoules(&profile)), ("_start", vec![3.4, 4.0]));
}

#[test]
fn what_we_write_comes_back_with_the_same_energy_and_still_simulated() {
    let desk = Desk::new();
    desk.write("metered.toml", METERED);
    desk.compile("phases.c", &fixture("phases.c"));
    std::fs::copy(desk.path("program.elf"), desk.path("app.nm")).unwrap();
    let ours = desk.profile("program.elf --design metered.toml --power -o ours.json").sampled.unwrap();
    let file = succeed(&mut desk.statsmod("report ours.json --format lynsyn"));
    assert_eq!(file.lines().nth(2), fixture("lynsyn.csv").lines().nth(2));
    let back = import(&desk, file, "").sampled.unwrap();
    assert!(back.simulated && back.readings == ours.readings);
    assert!((back.total.energy_j.unwrap() / ours.total.energy_j.unwrap() - 1.0).abs() < 0.03);
}
