//! A lab that several people share: their rights, and how they find and repeat each other's runs.

use crate::rig::lab::{ENDLESS, Lab};
use crate::rig::{Desk, succeed, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn ids(page: &Value) -> Vec<i64> {
    page["runs"].as_array().unwrap().iter().map(|run| run["id"].as_i64().unwrap()).collect()
}

#[test]
fn each_role_may_do_what_the_manual_says_and_no_more() {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    let add = |flags: &str| succeed(&mut desk.statsmod(&format!("token add {flags} --data data"))).trim().to_owned();
    let [reader, owner, user, loader, admin] =
        ["r --role reader", "owner", "u", "l --role loader", "a --role admin"].map(add);
    let mut lab = Lab { token: owner.clone(), ..desk.lab("") };
    let (running, program) = (lab.occupy(&desk), lab.upload(&desk, "endless.elf"));
    // It is allowed if it gets as far as the board, which takes none.
    let with_bitfile = json!({"program": program, "bitfile": program});
    for (token, role, statuses) in [
        (&reader, "reader", [200, 403, 403, 403, 403, 403]),
        (&user, "user", [200, 201, 403, 403, 403, 403]),
        (&loader, "loader", [200, 201, 422, 403, 403, 403]),
        (&admin, "admin", [200, 201, 422, 200, 200, 204]),
        (&owner, "user", [200, 201, 403, 200, 200, 204]),
    ] {
        lab.token = owner.clone();
        let run = format!("runs/{}", lab.submit(json!({"program": program})));
        lab.token = token.clone();
        let replies = [
            lab.get(&format!("runs/{running}/console")),
            lab.post("runs", json!({"program": program})),
            lab.post("runs", with_bitfile.clone()),
            lab.post(&format!("{run}/name"), json!({"name": role})),
            lab.post(&format!("{run}/cancel"), json!({})),
            lab.try_call("DELETE", &run, Vec::new()).unwrap(),
        ];
        assert_eq!((&lab.get("session").ok()["role"], replies.map(|it| it.status)), (&json!(role), statuses));
    }
    lab.token = user;
    lab.post(&format!("runs/{running}/cancel"), json!({})).assert_refused(403, "a run of owner's");
    assert_eq!(lab.get(&format!("runs/{running}")).ok()["progress"]["stopping"], false);
    assert!(succeed(&mut desk.statsmod("token list --data data")).contains("valid\treader\n"));
}

#[test]
fn runs_are_found_by_name_and_by_what_was_asked_and_a_trend_has_only_like_runs() {
    let desk = Desk::new();
    desk.hostile();
    desk.linpack(4);
    let lab = desk.lab("");
    let remote = |flags: &str| desk.profile(&format!("{flags} --server {}", lab.login())).total["cycles"];
    let first = remote("linpack.elf --name 100%_baseline");
    remote("linpack.elf --inside daxpy");
    remote("hostile.elf --calls");
    desk.linpack(5);
    let second = remote("linpack.elf --calls");
    lab.post("runs/2/name", json!({"name": " Inner loop "})).ok();
    lab.post("runs/2/name", json!({"name": "a\nb"})).assert_refused(422, "one line");
    for (words, found) in [("inner", &[2][..]), ("calls", &[4, 3]), ("CALLS+linpack", &[4]), ("%25", &[1]), ("'", &[])]
    {
        assert_eq!(ids(&lab.get(&format!("runs?search={words}")).ok()), found, "{words}");
    }
    let run = lab.get("runs/2").ok();
    assert_eq!([&run["name"], &run["asked"]], ["Inner loop", "--inside daxpy"]);
    // Neither another entry nor a program that gives up is of the same stretch.
    remote("linpack.elf --entry _start --cycles 100");
    remote("linpack.elf --entry main --cycles 100");
    desk.program("linpack", "int main(void) { return 1; }");
    remote("linpack.elf");
    assert_eq!([5, 7].map(|id| ids(&lab.get(&format!("runs/{id}/trend")).ok())), [[5], [7]]);
    remote(&format!("hostile.elf {} --coverage", "--functions main ".repeat(40)));
    assert_eq!(ids(&lab.get("runs?search=coverage").ok()), [8]);
    let trend = lab.get("runs/1/trend").ok();
    assert_eq!(ids(&trend), [4, 1]);
    assert_eq!([0, 1].map(|at| trend["runs"][at]["result"]["total"].clone()), [second, first]);
}

#[test]
fn a_runs_command_asks_for_the_same_run_again() {
    let desk = Desk::new();
    desk.linpack(4);
    desk.shell("riscv64-unknown-elf-objcopy -O binary linpack.elf ./-a.bin; riscv64-unknown-elf-nm -S linpack.elf > \"it's.map\"");
    let lab = desk.lab("");
    let [elf, raw, map] = ["linpack.elf", "-a.bin", "it's.map"].map(|name| lab.upload(&desk, name));
    for request in [
        json!({"program": raw, "symbols": map, "isa": "rv32", "load_address": 0x4000_0000, "entry_name": "_start"}),
        json!({"program": elf, "options": {"functions": ["d*", "main"], "ranges": ["$(a b)=0x40000000..0x40000010"]}}),
        json!({"program": elf, "options": {"inside": "daxpy", "skip": 0, "times": 2, "metrics": ["cpi"], "by": "loop"}}),
        json!({"program": elf, "options": {"interval": 9000, "follow": ["dg*"], "events": ["cycles", "loads"], "apart": []}}),
    ] {
        let first = lab.ended(lab.submit(request));
        let command = first["command"].as_str().unwrap().replacen("statsmod", env!("CARGO_BIN_EXE_statsmod"), 1);
        desk.shell(&format!("{command} --server '{}'", lab.login()));
        let second = lab.ended(first["id"].as_i64().unwrap() + 1);
        assert!(first["state"] == "done" && first["request"] == second["request"], "{first} {second}");
    }
    assert!(lab.ended(1)["command"].as_str().unwrap().contains("--load-address 0x40000000 --entry _start"));
    desk.shell("riscv64-unknown-elf-strip linpack.elf");
    let namesakes = lab.submit(json!({"program": lab.upload(&desk, "linpack.elf"), "symbols": elf}));
    assert!(lab.ended(namesakes)["command"].as_str().unwrap().contains("linpack.elf --symbols 2/linpack.elf"));
}

#[test]
fn an_answer_has_no_key_in_its_request_that_the_first_releases_client_refuses() {
    let desk = Desk::new();
    desk.hostile();
    let lab = desk.lab("");
    let request = lab.ended(lab.submit(json!({"program": lab.upload(&desk, "hostile.elf")})))["request"].take();
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<BTreeSet<String>>();
    let words = |list: &str| list.split_whitespace().map(String::from).collect();
    assert_eq!(
        keys(&request),
        words("board program symbols boot kernel bitfile sources isa load_address entry options")
    );
    let options = "functions ranges events metrics by calls annotate power sample seed rotate attach engine from until \
        inside every skip times markers interval follow cycles max_cycles context modes apart";
    assert_eq!(keys(&request["options"]), words(options));
}

#[test]
fn a_mistake_in_a_request_is_told_in_plain_words_and_an_unknown_page_is_a_page() {
    let desk = Desk::new();
    let lab = desk.lab("");
    for (options, message) in [
        (json!({"interval": 0}), "\"interval\" cannot be `0`; write a whole number from 1 to 4294967295"),
        (json!({"skip": 1_u64 << 32}), "\"skip\" cannot be `4294967296`; write a whole number from 0 to 4294967295"),
        (json!({"calls": "yes"}), "\"calls\" cannot be \"yes\"; write true or false"),
        (json!({"modes": ["usr"]}), "\"modes\" cannot be `usr`; write one of `user`, `kernel`, `interrupt`, `machine`"),
    ] {
        assert_eq!(lab.post("plans", json!({"program": "a", "options": options})).json()["error"], message);
    }
    let page = lab.raw("GET", "/histroy", &[], Vec::new()).unwrap();
    assert!(page.status == 404 && text(&page.body).starts_with("<!doctype html>"));
    lab.get("histroy").assert_refused(404, "histroy");
}
