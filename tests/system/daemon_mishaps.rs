//! What can befall a lab: boards that vanish or lose their power, a full disk, and a crowd with large files.

use crate::exactness::assert_equals_emulator;
use crate::rig::lab::{ENDLESS, Lab, board_is};
use crate::rig::{Background, Desk};
use serde_json::json;
use std::io::Write;
use std::net::TcpStream;

fn desk_with_programs() -> Desk {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    desk.hostile();
    desk
}

#[test]
fn a_serial_port_that_comes_back_under_another_name_is_found_again() {
    let desk = desk_with_programs();
    desk.write("lab.toml", "[[board]]\nname = 'bench'\ndevice = 'serial:dev/ttyUSB0'\n");
    // As udev does, it names the port by the adapter's serial number too.
    let plug_in = |port: &str| {
        desk.shell(&format!("mkdir -p dev/serial/by-id; ln -sf ../../{port} dev/serial/by-id/usb-FTDI_1234-if01"));
        let mut board = desk.background(&format!("sim --pty dev/{port}"));
        board.wait_for(|| desk.path("dev").join(port).exists());
        board
    };
    let (mut board, lab) = (plug_in("ttyUSB0"), desk.lab("--config lab.toml"));
    let lost = lab.occupy(&desk);
    let waiting = lab.submit(json!({"program": lab.upload(&desk, "hostile.elf")}));
    board.interrupt();
    assert_eq!(lab.ended(lost)["state"], "failed");
    lab.wait_for(board_is("offline"));
    let _board = plug_in("ttyUSB1");
    assert_equals_emulator(&lab.profile(waiting), &desk.emulate("hostile.elf"));
    assert!(!desk.path("dev/ttyUSB0").exists());

    // Another board takes the old name.
    desk.shell("ln -s ../../ttyUSB0 dev/serial/by-id/usb-FTDI_5678-if01");
    let mut stranger = desk.background("sim --pty dev/ttyUSB0 --design small.toml");
    stranger.wait_for(|| desk.path("dev/ttyUSB0").exists());
    let run = lab.submit(json!({"program": lab.upload(&desk, "hostile.elf")}));
    assert_eq!(lab.profile(run).origin.design.unwrap(), "sim");
}

fn board_on(desk: &Desk, address: &str) -> (Background, String) {
    let mut board = desk.background(&format!("sim --udp {address}"));
    board.wait_for(|| desk.read("background.log").contains("Ctrl-C"));
    let log = desk.read("background.log");
    (board, log.split(' ').find_map(|word| word.strip_prefix("udp:")).unwrap().trim_end_matches('.').into())
}

#[test]
fn a_board_that_loses_its_power_in_mid_run_gives_no_counts_and_the_queue_goes_on() {
    let desk = desk_with_programs();
    let (mut board, address) = board_on(&desk, "127.0.0.1:0");
    desk.write("lab.toml", format!("[[board]]\nname = 'bench'\ndevice = 'udp:{address}'\n"));
    let lab = desk.lab("--config lab.toml");
    // If it is back before the host has given up, it answers with counters that have forgotten the run.
    for is_brief in [true, false] {
        let lost = lab.occupy(&desk);
        let waiting = lab.submit(json!({"program": lab.upload(&desk, "hostile.elf")}));
        drop(board);
        if !is_brief {
            lab.ended(lost);
            assert_ne!(lab.get("boards").ok()["boards"][0]["state"], "idle");
            lab.wait_for(board_is("offline"));
        }
        board = board_on(&desk, &address).0;
        let run = lab.ended(lost);
        assert!(run["state"] == "failed" && run["result"].is_null(), "{run}");
        assert_equals_emulator(&lab.profile(waiting), &desk.emulate("hostile.elf"));
    }
}

#[test]
fn a_full_disk_is_named_loses_no_result_and_needs_no_restart() {
    let desk = desk_with_programs();
    let serve = format!("exec {} serve --listen 127.0.0.1:0 --data small/data", env!("CARGO_BIN_EXE_statsmod"));
    desk.write("serve.sh", format!("mkdir small && mount -t tmpfs -o size=4m small small && {serve}"));
    let lab = Lab::start(&desk, desk.command("unshare", "--map-root-user --mount sh serve.sh"), None);
    let filler = format!("/proc/{}/cwd/small/filler", lab.process.0.id());
    let request = json!({"program": lab.upload(&desk, "hostile.elf")});
    let before = lab.profile(lab.submit(request.clone()));

    let (in_hand, queued) = (lab.occupy(&desk), lab.submit(request.clone()));
    assert!(std::fs::write(&filler, vec![1; 4 << 20]).is_err());
    lab.try_call("POST", "uploads?name=more", vec![2; 100_000]).unwrap().assert_refused(507, "disk is full");
    lab.post(&format!("runs/{in_hand}/cancel"), json!({})).ok();
    let step = |lab: &Lab| lab.get(&format!("runs/{in_hand}")).ok()["progress"]["step"].to_string();
    lab.wait_for(|lab| step(lab).contains("disk is full"));
    assert_eq!(lab.profile(1), before);
    // After Ctrl-C the command line cancels again and again.
    lab.post(&format!("runs/{in_hand}/cancel"), json!({})).ok();

    std::fs::remove_file(&filler).unwrap();
    assert!(lab.profile(in_hand).total["cycles"] > 0 && lab.profile(queued) == before);
    assert_eq!(lab.profile(lab.submit(request.clone())), before);

    // Its message says to delete old runs, so that must work on a full disk.
    let large = lab.submit(json!({"program": request["program"], "options": {"interval": 100, "annotate": true}}));
    lab.profile(large);
    assert!(std::fs::write(&filler, vec![1; 4 << 20]).is_err());
    assert_eq!(lab.try_call("DELETE", &format!("runs/{large}"), Vec::new()).unwrap().status, 204);
    assert_eq!((lab.get(&format!("runs/{large}")).status, lab.profile(1)), (404, before));
}

#[test]
fn the_daemons_memory_does_not_grow_with_its_clients() {
    const PADDING: u64 = 62_000_000;
    let desk = desk_with_programs();
    desk.shell(&format!(
        "truncate -s {PADDING} padding; riscv64-unknown-elf-objcopy --add-section .padding=padding hostile.elf"
    ));
    let lab = desk.lab("");
    let client = || {
        let request = json!({"program": lab.upload(&desk, "hostile.elf")});
        lab.post("symbols", request.clone()).ok();
        lab.post("plans", request.clone()).ok();
        assert!(lab.profile(lab.submit(request)).exact);
    };
    std::thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(client))));
    println!("the daemon's peak: {} bytes", lab.peak_bytes());
    // One program for the board and one for the request in hand, each held at most twice over.
    assert!(lab.peak_bytes() < 4 * PADDING, "{}", lab.peak_bytes());
}

#[test]
fn slow_readers_of_a_run_with_a_large_request_wait_their_turn() {
    const CLIENTS: u64 = 100;
    let desk = desk_with_programs();
    let lab = desk.lab("");
    let ranges: Vec<String> = (0..100).map(|at| format!("{at:035000}=0x40000000..0x40000004")).collect();
    let id = lab.submit(json!({"program": lab.upload(&desk, "hostile.elf"), "options": {"ranges": ranges}}));
    let answer_bytes = lab.ended(id).to_string().len() as u64;
    let ask = |_| {
        let mut client = TcpStream::connect(&lab.url["http://".len()..]).unwrap();
        let head = format!("Host: lab\r\nConnection: close\r\nAuthorization: Bearer {}", lab.token);
        write!(client, "GET /api/v1/runs/{id} HTTP/1.1\r\n{head}\r\n\r\n").map(|()| client).unwrap()
    };
    let clients: Vec<TcpStream> = (0..CLIENTS).map(ask).collect();
    // Small requests are served in order, so each answer that need not wait has been made by then.
    (0..3).for_each(|_| drop(lab.get("session").ok()));
    let read = |mut client| assert!(std::io::copy(&mut client, &mut std::io::sink()).unwrap() > answer_bytes);
    std::thread::scope(|scope| clients.iter().for_each(|client| drop(scope.spawn(move || read(client)))));
    println!("the daemon's peak: {} bytes, with answers of {answer_bytes}", lab.peak_bytes());
    assert!(lab.peak_bytes() < CLIENTS * answer_bytes / 2, "{}", lab.peak_bytes());
}
