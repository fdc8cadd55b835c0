//! The daemon's runs: many at once, through crashes, and on boards that come and go.

use crate::exactness::assert_equals_emulator;
use crate::rig::lab::{ENDLESS, Lab, board_is};
use crate::rig::{Desk, repository, row, succeed, text};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use statsmod::profile::Profile;
use std::process::Stdio;

/// Its counts, its console and its exit status all tell its number.
fn numbered(desk: &Desk, number: u64) -> String {
    let source = format!(
        "#include \"console.h\"\nvolatile int sink;\n\
        __attribute__((noinline)) void work(void) {{ for (int i = 0; i < {}; i++) sink = i; }}\n\
        int main(void) {{ work(); console_number({number}); console_put('\\n'); return {number}; }}\n",
        1000 + number
    );
    desk.program(&format!("p{number}"), &source);
    format!("p{number}.elf")
}

#[test]
fn the_cli_gets_from_a_daemon_just_what_it_gets_alone() {
    let desk = Desk::new();
    desk.linpack(8);
    desk.shell("riscv64-unknown-elf-objcopy -O binary linpack.elf linpack.bin; riscv64-unknown-elf-nm -S linpack.elf > linpack.map");
    let lab = desk.lab("");
    for (flags, passes) in [
        ("linpack.elf", 1),
        (
            "linpack.bin --symbols linpack.map --functions d*,main --range all=0x40000000..0x40010000 --events cycles,loads",
            1,
        ),
        ("linpack.elf --calls --interval 50000 --annotate", 4),
        ("linpack.elf --inside daxpy --skip 2 --times 3 --by loop", 1),
    ] {
        let alone = desk.profile(flags);
        assert_eq!(desk.profile(&format!("{flags} --server {}", lab.login())), alone, "{flags}");
        let request = lab.get("runs?limit=1").ok()["runs"][0]["id"].take();
        let plan = lab.post("plans", lab.get(&format!("runs/{request}")).ok()["request"].take()).ok();
        assert!(plan["passes"] == alone.passes || plan["at_least"] == true, "{flags}: {plan} {}", alone.passes);
        assert!(alone.passes <= passes, "{flags}: {}", alone.passes);
    }
    assert_equals_emulator(&lab.profile(1), &desk.emulate("linpack.elf"));
    assert!(text(&lab.get("runs/1/console").body).contains("passed"));

    let mut limited = desk.statsmod(&format!("profile linpack.elf --max-cycles 9000 -o cut.json --server {}", lab.url));
    let output = limited.env("STATSMOD_TOKEN", &lab.token).output().unwrap();
    assert!(output.status.code() == Some(1) && text(&output.stderr).contains("cycle limit of 9000"));
    assert!(!Profile::read(&desk.path("cut.json")).unwrap().exact);
    assert!(desk.error(&format!("profile linpack.elf --events cycels --server {}", lab.login())).contains("`cycles`?"));
    for line in desk.read("lab.log").lines() {
        assert!(serde_json::from_str::<Value>(line).unwrap()["level"].is_string() && !line.contains(&lab.token));
    }
}

#[test]
fn the_example_has_every_view_and_every_export() {
    let desk = Desk::new();
    let lab = desk.lab("");
    let run = lab.post("examples/linpack", json!({})).ok();
    let profile = lab.profile(1);
    assert!(profile.exact && profile.calls.is_some() && profile.timeline.is_some());
    assert_eq!(lab.ended(1)["warnings"], json!([]));
    desk.write(
        "linpack.elf",
        std::fs::read(desk.path("data/uploads").join(run["request"]["program"].as_str().unwrap())).unwrap(),
    );
    assert_equals_emulator(&profile, &desk.emulate("linpack.elf"));
    for listing in &profile.source.as_ref().unwrap().listings {
        let cycles: u64 = listing.pieces.iter().filter_map(|piece| piece.counts.get("cycles")).sum();
        assert_eq!(cycles, row(&profile, &listing.function)["cycles"]);
    }
    assert!(text(&lab.get("runs/1/report?format=annotate").body).contains("for ("));

    let view = lab.get("runs/1/view").ok();
    let boxes = view["flame"].as_array().unwrap().iter().map(|it| it["counts"][0].as_u64().unwrap());
    assert_eq!(boxes.sum::<u64>(), profile.total["cycles"]);
    profile.write(&desk.path("p.json")).unwrap();
    assert_eq!(view["formats"].as_array().unwrap().len(), 14, "all but Lynsyn's");
    for format in view["formats"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()) {
        let export = lab.get(&format!("runs/1/report?format={format}"));
        assert!(export.headers["content-disposition"].to_str().unwrap().starts_with("attachment"));
        assert!(export.body == desk.run(&format!("report p.json --format {format}")).stdout, "{format}");
    }
}

#[test]
fn twenty_clients_on_two_boards_each_get_their_own_exact_result() {
    let desk = Desk::new();
    desk.write(
        "lab.toml",
        "[[board]]\nname = 'big'\ndevice = 'sim'\n[[board]]\nname = 'small'\ndevice = 'sim'\ndesign = 'small.toml'\n",
    );
    let lab = desk.lab("--config lab.toml");
    let programs: Vec<String> = (0..20).map(|number| numbered(&desk, number)).collect();
    let boards = [("big", "sim"), ("small", "small")];
    let start = |(number, program): (usize, &String)| {
        let flags =
            format!("profile {program} --format json --board {} --server {}", boards[number % 2].0, lab.login());
        desk.statsmod(&flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let clients: Vec<_> = programs.iter().enumerate().map(start).collect();
    for (number, client) in clients.into_iter().enumerate() {
        let output = client.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        let profile = Profile::parse("stdout", &text(&output.stdout)).unwrap();
        assert_eq!(row(&profile, "work")["stores"], 1000 + number as u64);
        assert_eq!(profile.origin.exit_status, Some(number as i32));
        assert_eq!(profile.origin.design.as_deref(), Some(boards[number % 2].1));
        assert!(text(&output.stderr).lines().any(|line| line == number.to_string()));
        assert_equals_emulator(&profile, &desk.emulate(&programs[number]));
    }
    println!("the daemon's peak: {} bytes", lab.peak_bytes());
    assert!(lab.peak_bytes() < 200_000_000);
}

#[test]
fn a_kill_marks_the_run_in_hand_and_the_queue_goes_on() {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    let (program, lab) = (numbered(&desk, 7), desk.lab(""));
    let request = json!({"program": lab.upload(&desk, &program)});
    let before = lab.profile(lab.submit(request.clone()));
    let (in_hand, queued) = (lab.occupy(&desk), lab.submit(request));
    assert_eq!(lab.get(&format!("runs/{queued}")).ok()["position"], 1);
    assert!(desk.error("serve --listen 127.0.0.1:0 --data data").contains("another daemon is using"));
    let mut waiter = desk.background(&format!("profile {program} -o waited.json --server {}", lab.login()));
    lab.wait_for(|_| desk.read("background.log").contains("Run 4"));
    let (address, token) = (lab.url.replace("http://", ""), lab.token.clone());
    drop(lab);

    let lab = Lab::start(&desk, desk.statsmod(&format!("serve --listen {address} --data data")), None);
    let mut lab = Lab { token, ..lab };
    let run = lab.ended(in_hand);
    assert!(run["state"] == "interrupted" && run["result"].is_null(), "{run}");
    assert_eq!(lab.get(&format!("runs/{in_hand}/console")).body, b"started\n");
    assert!(lab.profile(1) == before && lab.profile(queued) == before);
    assert!(waiter.0.wait().unwrap().success() && Profile::read(&desk.path("waited.json")).unwrap() == before);

    let in_hand = lab.occupy(&desk);
    assert_eq!(lab.process.interrupt(), Some(0));
    let lab = desk.lab("");
    assert!(lab.ended(in_hand)["state"] == "interrupted" && !lab.profile(in_hand).exact);
}

#[test]
fn kills_at_any_moment_lose_no_run_that_was_acknowledged() {
    let desk = Desk::new();
    let program = numbered(&desk, 3);
    let (expected, elf) = (desk.profile(&program), std::fs::read(desk.path(&program)).unwrap());
    let (mut random, mut acknowledged) = (fastrand::Rng::with_seed(7), Vec::new());
    const KILLS: usize = 12;
    for round in 0..KILLS {
        let lab = desk.lab("");
        let life = std::time::Duration::from_millis(random.u64(0..if round % 2 == 0 { 30 } else { 1500 }));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(life);
                kill_process(Pid::from_child(&lab.process.0), Signal::KILL).unwrap();
            });
            let submit = |name: String| {
                let upload = lab.try_call("POST", &format!("uploads?name={name}"), elf.clone())?.ok();
                let run = lab.try_call("POST", "runs", json!({"program": upload["id"]}).to_string().into())?.ok();
                Some((run["id"].as_i64().unwrap(), name))
            };
            acknowledged.extend((0..2).map_while(|n| submit(format!("{round}-{n}.elf"))));
        });
    }
    let (lab, mut interrupted) = (desk.lab(""), 0);
    for (id, name) in &acknowledged {
        let run = lab.ended(*id);
        assert_eq!(run["program"], *name);
        if run["state"] == "interrupted" {
            interrupted += 1;
        } else {
            assert!(run["state"] == "done" && lab.profile(*id).rows == expected.rows, "{run}");
        }
    }
    println!("{} acknowledged, {interrupted} interrupted", acknowledged.len());
    assert!(!acknowledged.is_empty() && interrupted <= KILLS);
    assert_eq!(desk.shell("find data -name '.tmp*'"), "");
}

#[test]
fn a_run_ends_on_cancel_or_at_the_time_limit_with_its_counts_marked_partial() {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    desk.write(
        "lab.toml",
        "[[board]]\nname = 'a'\ndevice = 'sim'\n[[board]]\nname = 'brief'\ndevice = 'sim'\ntime_limit_s = 3\n",
    );
    let lab = desk.lab("--config lab.toml");
    let (running, endless) = (lab.occupy(&desk), lab.upload(&desk, "endless.elf"));
    let queued = lab.submit(json!({"program": endless}));
    let brief = lab.submit(json!({"program": endless, "board": "brief", "options": {"max_cycles": 1_u64 << 40}}));
    assert_eq!(lab.ended(brief)["state"], "timed_out");
    assert!(lab.get(&format!("runs/{running}")).ok()["progress"]["place"].as_str().unwrap().contains(" in main"));
    lab.try_call("DELETE", &format!("runs/{running}"), Vec::new()).unwrap().assert_refused(409, "cancel it first");

    assert_eq!(lab.post(&format!("runs/{queued}/cancel"), json!({})).ok()["state"], "cancelled");
    lab.get(&format!("runs/{queued}/profile")).assert_refused(409, "has no profile");
    lab.post(&format!("runs/{running}/cancel"), json!({})).ok();
    assert_eq!(lab.ended(running)["error"], "cancelled by start-1");
    assert!(lab.profile(running).partial.is_some() && lab.ended(running)["result"]["exact"] == false);

    let mut client = desk.background(&format!("profile endless.elf -o cut.json --server {}", lab.login()));
    client.wait_for(|| desk.read("background.log").contains("started"));
    assert!(client.interrupt() == Some(1) && !Profile::read(&desk.path("cut.json")).unwrap().exact);

    assert_eq!(lab.try_call("DELETE", "runs/4", Vec::new()).unwrap().status, 204);
    lab.get("runs/4").assert_refused(404, "no run 4");
    assert!(!desk.path("data/runs/4.json").exists() && lab.submit(json!({"program": endless})) == 5);
}

#[test]
fn a_serial_board_that_goes_away_and_comes_back_needs_no_restart() {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    desk.write("lab.toml", "[[board]]\nname = 'bench'\ndevice = 'serial:board'\n");
    let (program, lab) = (numbered(&desk, 2), desk.lab("--config lab.toml"));
    let request = json!({"program": lab.upload(&desk, &program)});
    lab.wait_for(board_is("offline"));
    lab.post("plans", request.clone()).assert_refused(409, "not known");
    let early = lab.submit(request.clone());
    assert!(lab.get(&format!("runs/{early}")).ok()["waiting"].as_str().unwrap().contains("cannot open serial:board"));

    let mut board = desk.serve("");
    assert_equals_emulator(&lab.profile(early), &desk.emulate(&program));
    let (lost, late) = (lab.occupy(&desk), lab.submit(request));
    board.interrupt();
    let run = lab.ended(lost);
    assert!(run["state"] == "failed" && run["result"].is_null(), "{run}");
    lab.wait_for(board_is("offline"));
    let _board = desk.serve("");
    assert_eq!(lab.profile(late), lab.profile(early));
}

#[test]
fn a_bitfile_is_loaded_before_its_run_and_the_boards_own_before_the_next() {
    let desk = Desk::new();
    let mut board = desk.background("sim --udp 127.0.0.1:0");
    board.wait_for(|| desk.read("background.log").contains("Ctrl-C"));
    let log = desk.read("background.log");
    let device = log.split(' ').find(|word| word.starts_with("udp:")).unwrap().trim_end_matches('.');
    desk.write(
        "lab.toml",
        format!("[[board]]\nname = 'i5'\ndevice = '{device}'\nloader = 'colorlight-i5'\nbitstream = 'own.bit'\n"),
    );
    desk.shell("echo own > own.bit; echo theirs > ./--write-flash.BIT; echo broken > broken.bit; echo x > script.svf; mkdir tools");
    let loader = format!(
        "#!/bin/sh\necho \"$# $1 ${{2##*.}} $(cat \"$2\")\" >> {}\nif grep -q broken \"$2\"; then echo JTAG error; exit 1; fi\n",
        desk.path("heard").display()
    );
    desk.write("tools/openFPGALoader", loader);
    desk.shell("chmod +x tools/*");
    let mut serve = desk.statsmod("serve --listen 127.0.0.1:0 --data data --config lab.toml");
    serve.env("PATH", format!("{}:{}", desk.path("tools").display(), std::env::var("PATH").unwrap()));
    let (program, lab) = (numbered(&desk, 1), Lab::start(&desk, serve, None));
    lab.wait_for(board_is("idle"));

    let remote = format!("{program} --server {}", lab.login());
    let with_bitfile = desk.profile(&format!("{remote} --bitfile ./--write-flash.BIT"));
    assert_equals_emulator(&with_bitfile, &desk.emulate(&program));
    assert_eq!(desk.profile(&remote), with_bitfile);
    assert_eq!(
        desk.read("heard"),
        ["own", "theirs", "own"].map(|it| format!("2 --board=colorlight-i5 bit {it}\n")).concat()
    );
    assert_eq!(
        desk.error(&format!("profile {remote} --bitfile broken.bit")),
        "error: openFPGALoader failed: JTAG error"
    );
    assert!(desk.error(&format!("profile {remote} --bitfile script.svf")).contains("is not a bitfile"));

    desk.profile(&remote);
    desk.program("endless", ENDLESS);
    let (loads, mut other_host) =
        (desk.read("heard"), desk.background(&format!("profile endless.elf --device {device}")));
    other_host.wait_for(|| desk.read("background.log").contains("started"));
    lab.wait_for(board_is("offline"));
    let waiting = lab.submit(json!({"program": lab.upload(&desk, &program)}));
    other_host.interrupt();
    assert!(lab.profile(waiting) == with_bitfile && desk.read("heard") == loads, "a board in use is not programmed");
}

#[test]
fn a_database_of_schema_1_opens_whole_and_a_later_one_is_refused() {
    let desk = Desk::new();
    desk.shell(&format!("cp -r {} data", repository("tests/fixtures/lab-1").display()));
    let database = rusqlite::Connection::open(desk.path("data/lab.sqlite")).unwrap();
    database.execute_batch(&desk.read("data/dump.sql")).unwrap();
    // A daemon of that release knows no roles, and would give a reader every right.
    let its_lock = std::fs::File::create(desk.path("data/lock")).unwrap();
    its_lock.lock().unwrap();
    assert!(desk.error("token add guest --role reader --data data").contains("another daemon is using"));
    its_lock.unlock().unwrap();
    let lab = Lab { token: "a-token-for-this-test".into(), ..desk.lab("") };
    let run = lab.ended(1);
    assert!(run["user"] == "ci" && run["request"]["options"]["events"] == json!(["cycles", "stores"]), "{run}");
    assert_eq!(row(&lab.profile(1), "start")["stores"], 1);
    assert_eq!(lab.profile(2).total, lab.profile(1).total, "the queued run goes on");
    assert_eq!(
        [&lab.get("session").ok()["role"], &run["asked"]],
        ["admin", "--range start=0x40000000..0x40000010 --events cycles,stores"]
    );
    assert_eq!(lab.get("runs/1/trend").ok()["runs"].as_array().unwrap().last().unwrap()["id"], 1);
    drop(lab);
    database.pragma_update(None, "user_version", 99).unwrap();
    assert!(desk.error("serve --listen 127.0.0.1:0 --data data").contains("schema version 99"));
}

#[test]
fn systemd_accepts_the_unit_and_statsmod_its_example_lab() {
    let desk = Desk::new();
    let unit = std::fs::read_to_string(repository("examples/lab/statsmod.service")).unwrap();
    desk.write("statsmod.service", unit.replace("/usr/local/bin/statsmod", env!("CARGO_BIN_EXE_statsmod")));
    let mut verify = desk.command("systemd-analyze", "verify --recursive-errors=no ./statsmod.service");
    assert_eq!(succeed(&mut verify), "");
    assert_eq!(statsmod::daemon::Config::read(&repository("examples/lab/lab.toml")).unwrap().boards.len(), 3);
}
