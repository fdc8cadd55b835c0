//! `add_statsmod`, through LiteX's own server and bridge.

use crate::calls::paths;
use crate::exactness::{assert_cycles_split, assert_equals_emulator};
use crate::rig::litex::System;
use crate::rig::{Background, Desk, block_on, fixture, row, succeed, text};
use statsmod::device::Device;
use statsmod::link::litex;
use statsmod::profile::Profile;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

/// Reads a register of LiteX's own, over and over, as `litex_term` and LiteScope do. The server may keep it waiting.
const NEIGHBOUR: &str = "import sys; from litex import RemoteClient
bus = RemoteClient('127.0.0.1', int(sys.argv[1]), csr_csv='vexriscv/csr.csv'); bus.open(); bus.socket.settimeout(None)
while bus.regs.ctrl_scratch.read() == 0x12345678: open('reading', 'w').close()";

fn assert_equals_the_monitor(system: &System, profile: &Profile) {
    let seen = system.monitor();
    let start = seen.iter().rfind(|line| line.0 == "start").unwrap().1;
    let count = |what: &str| {
        let is_counted = |clock: u64| (start..start + profile.total["cycles"]).contains(&clock);
        seen.iter().filter(|line| line.0 == what && is_counted(line.1)).count() as u64
    };
    let events = ["sdram_reads", "sdram_writes", "sdram_activations"].map(|event| profile.total[event]);
    assert_eq!(events, ["read", "write", "activate"].map(count));
    assert_eq!(profile.total["data_words"], count("dbus"));
    // The monitor sees the end of a refresh, and the core its command.
    assert!(
        events.iter().all(|count| *count > 100) && profile.total["sdram_refreshes"].abs_diff(count("refreshed")) <= 1
    );
    // A miss reads four words. It counts as it begins, so the last may not have been served when the count ends.
    let (hits, misses) = (profile.total["l2_hits"], profile.total["l2_misses"]);
    assert!(hits + misses - count("ibus") - count("dbus") <= 1 && 4 * misses - count("read") <= 4);
}

#[test]
fn a_soc_with_sdram_is_counted_exactly_and_runs_just_as_it_does_without_statsmod() {
    let desk = Desk::new();
    let mut system = System::start(&desk, "vexriscv");
    let device = format!("--device {}", system.device);

    let attached = desk.profile(&format!("rom.elf {device} --attach --cycles 200000"));
    assert!(attached.exact && attached.total["bus_contention"] == 0 && attached.origin.warnings.is_empty());
    assert_eq!(attached.total["cycles"], 200_000);
    let with = system.monitor();
    let plain = System::start(&desk, "plain");
    while plain.monitor().len() < with.len() {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    assert!(with.len() > 10_000 && plain.monitor()[..with.len()] == with);
    assert!(desk.error(&format!("doctor --device {}", plain.device)).contains("has no statsmod at 0xf0010000"));
    drop(plain);

    desk.litex_program("ram", 0x4000_0000, "");
    let (run, expected) = (format!("ram.elf {device} --until done"), desk.emulate("ram.elf --until done"));
    let loaded = desk.profile(&format!("{run} --calls"));
    assert_equals_emulator(&loaded, &expected);
    assert_cycles_split(&loaded);
    assert_equals_the_monitor(&system, &loaded);
    let bandwidth = loaded.metrics.iter().find(|metric| metric.name == "sdram_read_bandwidth").unwrap();
    let bytes = 4.0 * loaded.total["sdram_reads"] as f64;
    assert_eq!((bandwidth.total, &*bandwidth.unit), (Some(bytes * 1e6 / loaded.total["cycles"] as f64), "B/s"));

    let variables = desk.profile(&format!("{run} --by data"));
    assert_eq!(variables.rows.iter().map(|row| row.counts["loads"]).sum::<u64>(), loaded.total["loads"]);

    // An instruction a row takes several passes, and each must repeat the first.
    let ranges: String =
        (0..100).map(|at| format!(" --range {:#x}..{:#x}", 0x4000_0000 + 4 * at, 0x4000_0004 + 4 * at)).collect();
    let fine = desk.profile(&format!("{run}{ranges}"));
    assert!(fine.exact && fine.passes > 1 && fine.total == loaded.total, "{:?}", fine.total);
    crate::rig::lab::assert_serves(&desk, &system.device, "ram.elf", &loaded);

    desk.litex_program("marked", 0x4000_0000, "-DMARKED -Ivexriscv/software/include");
    let marked = desk.profile(&format!("marked.elf {device} --until done --markers"));
    assert_eq!((row(&marked, "sum")["loads"], row(&marked, "fill")["instructions"]), (15, 0));

    // The names are read from the SDRAM afterwards, so that of a task whose block was used again is lost.
    desk.compile("main.c", &("#define RT_THREAD\n#define NO_TIMER\n".to_owned() + &fixture("rtos/stand_in.c")));
    let flags = "program.elf --until done --calls";
    let (own, reference) = (desk.profile(&format!("{flags} {device}")), desk.profile(flags));
    let renamed = |(path, count): (String, u64)| {
        (path.replace("old;", &format!("{};", own.realtime.as_ref().unwrap().tasks[3].name)), count)
    };
    assert_eq!(paths(&own), paths(&reference).into_iter().map(renamed).collect());
    assert!(
        paths(&desk.profile(&format!("program.elf --calls --cycles 50000 {device} --context left")))
            .keys()
            .all(|path| path.starts_with("left;"))
    );

    let port = system.device.rsplit(':').next().unwrap();
    let mut neighbour = Background(desk.litex_python().args(["-c", NEIGHBOUR, port]).spawn().unwrap());
    neighbour.wait_for(|| desk.path("reading").exists());
    let disturbed = desk.profile(&run);
    assert_equals_emulator(&disturbed, &expected);
    assert!(disturbed.total["bus_contention"] > 0 && neighbour.0.try_wait().unwrap().is_none());
    drop(neighbour);

    desk.litex_program("other", 0, "-O1");
    assert!(desk.error(&format!("profile other.elf {device}")).contains("does not hold this program"));
    desk.litex_program("far", 0x2000_0000, "");
    assert!(desk.error(&format!("profile far.elf {device}")).contains("give --attach"));
    assert!(succeed(&mut desk.statsmod(&format!("top rom.elf {device} --cycles 1000 -n 2"))).contains("fill"));
    assert!(succeed(&mut desk.statsmod(&format!("doctor {device}"))).contains("10007 cycles"));

    // No start may break a transfer off, and a CPU that a lost host has left held is named and can be freed.
    for _ in 0..4 {
        desk.profile(&format!("rom.elf {device} --cycles 1000"));
    }
    let open = async || Device::open(litex(&system.device["litex:".len()..]).await.unwrap()).await.unwrap();
    block_on(async { open().await.hold().await.unwrap() });
    assert!(desk.error(&format!("profile rom.elf {device} --attach")).contains("no program is running"));
    assert!(system.monitor().iter().all(|line| line.0 != "broken"));
    let reboot = NEIGHBOUR.split("while").next().unwrap().to_owned()
        + "bus.regs.ctrl_reset.write(1); bus.regs.ctrl_scratch.read()";
    succeed(desk.litex_python().args(["-c", &reboot, port]));
    assert!(row(&desk.profile(&format!("rom.elf {device} --attach --cycles 200000")), "fill")["stores"] > 0);

    let starts = |system: &System| system.monitor().iter().filter(|line| line.0 == "start").count();
    let (before, mut cut) =
        (starts(&system), desk.background(&format!("profile rom.elf {device} --cycles 1e12 -o cut.json")));
    cut.wait_for(|| starts(&system) > before);
    system.stop();
    assert_eq!(cut.0.wait().unwrap().code(), Some(1));
    assert!(desk.read("background.log").contains("lost the connection") && !desk.path("cut.json").exists());
    assert!(desk.error(&format!("doctor {device}")).contains("check that litex_server runs there"));
}

#[test]
fn picorv32_on_an_axi_bus_that_the_bridge_shares_is_not_polled_while_it_counts() {
    let desk = Desk::new();
    let system = System::start(&desk, "picorv32");
    let whole = desk.profile(&format!("rom.elf --device {} --until done", system.device));
    assert_equals_emulator(&whole, &desk.emulate("rom.elf --until done"));
    let short = desk.profile(&format!("rom.elf --device {} --attach --cycles 50", system.device));
    assert!(
        short.origin.warnings.iter().any(|said| said.contains("and 0 polls during it")),
        "{:?}",
        short.origin.warnings
    );
    desk.litex_program("ram", 0x4000_0000, "");
    assert!(
        desk.error(&format!("profile ram.elf --device {}", system.device)).contains("this CPU starts at 0x00000000")
    );
}

#[tokio::test]
async fn a_bus_that_never_answers_is_asked_for_one_word_and_both_causes_are_named() {
    let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let place = server.local_addr().unwrap().to_string();
    let mute = async {
        let (mut host, mut request) = (server.accept().await.unwrap().0, [0; 20]);
        host.write_all(b"CommUART").await.unwrap();
        host.read_exact(&mut request).await.unwrap();
        tokio::time::pause();
        (host, request)
    };
    let (opened, (_host, request)) = tokio::join!(litex(&place), mute);
    // Etherbone's record has the number of reads in its fourth byte, and their addresses after a word for the reply's.
    assert_eq!((request[11], &request[16..]), (1, &[0xf0, 0x01, 0, 0][..]));
    let said = opened.err().unwrap().to_string();
    assert!(said.contains("check its cable") && said.contains("has no statsmod at 0xf0010000"), "{said}");
}

#[test]
fn add_statsmod_names_what_it_cannot_do() {
    let desk = Desk::new();
    for (soc, arguments, cause) in [
        ("", "rows=100", "`table.rows` is 100"),
        ("", "events={'Busy!': soc.cpu.reset}", "lower-case letters"),
        ("", "events={'l2_hits': soc.cpu.reset}", "has the event `l2_hits` already"),
        ("", "bridges=['etherbone']", "the SoC's masters are cpu_bus0"),
        ("", "jtag=True", "no JTAG link for SIM"),
        ("", "origin=0xf0010004", "multiple of 0x2000"),
        ("csr_address_width=15", "", "give another `origin`"),
        ("cpu_type='picorv32'", "design={'cpu': {'defines': []}}", "has no `rvfi_"),
        ("cpu_type=None", "", "no ready tap"),
        ("cpu_variant='lite'", "design={'cpu': {'variant': 'full'}}", "in its top module"),
    ] {
        let script = format!(
            "from statsmod_litex import *\nfrom statsmod_litex.sim import *\n\
             soc = soc_with_bridge({soc}); add_statsmod(soc, {arguments}); soc.finalize()"
        );
        let said = text(&desk.litex_python().args(["-c", &script]).output().unwrap().stderr);
        let last = said.lines().last().unwrap_or_default();
        assert!(last.contains("StatsmodError") && last.contains(cause), "{arguments}: {last}");
    }
}
