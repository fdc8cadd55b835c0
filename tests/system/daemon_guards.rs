//! Each thing that the daemon refuses.

use crate::rig::lab::{ENDLESS, HOSTILE_NAME, Lab};
use crate::rig::{Desk, python_tool, row, succeed, text};
use serde_json::json;
use std::io::{Read, Write};

#[test]
fn every_route_of_the_api_needs_a_valid_token_and_no_page_holds_data() {
    let desk = Desk::new();
    desk.hostile();
    let secret = succeed(&mut desk.statsmod("token add ada --data data")).trim().to_owned();
    assert!(desk.error("token add ada --data data").contains("already"));
    let lab = desk.lab("");
    let (own, lab) = (lab.token.clone(), Lab { token: secret.clone(), ..lab });
    assert_eq!(lab.ended(lab.submit(json!({"program": lab.upload(&desk, "hostile.elf")})))["user"], "ada");
    let document = lab.get("openapi.json");
    desk.write("openapi.json", &document.body);
    succeed(&mut desk.command(python_tool("openapi-spec-validator"), "openapi.json"));

    let mut routes = vec![("GET".to_owned(), "/api/v1/openapi.json".to_owned()), ("GET".into(), "/api/v2/x".into())];
    for (path, methods) in document.ok()["paths"].as_object().unwrap() {
        let path = path.replace("{id}", "1").replace("{after}", "1");
        routes.extend(methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.clone())));
    }
    assert_eq!(routes.len(), 2 + 19);
    succeed(&mut desk.statsmod("token revoke ada --data data"));
    let (revoked, basic) = (format!("Bearer {secret}"), format!("Basic {own}"));
    let cookie = format!("token={own}");
    for (method, path) in &routes {
        for header in [
            ("x", "y"),
            ("authorization", "Bearer "),
            ("authorization", &revoked),
            ("authorization", &basic),
            ("cookie", &cookie),
        ] {
            lab.raw(method, &format!("{path}?token={own}"), &[header], Vec::new())
                .unwrap()
                .assert_refused(401, "token");
        }
    }
    let shell = lab.raw("GET", "/", &[], Vec::new()).unwrap();
    assert!(shell.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    assert!(shell.status == 200 && lab.raw("GET", "/runs/1", &[], Vec::new()).unwrap().body == shell.body);
    assert_eq!(lab.raw("GET", "/healthz", &[], Vec::new()).unwrap().ok(), json!({"status": "ok"}));
    assert_eq!(lab.raw("GET", "/assets/..%2f..%2fCargo.toml", &[], Vec::new()).unwrap().status, 404);
    assert_eq!(desk.shell(&format!("grep -rl -e {secret} -e {own} data lab.log || true")), "");
    assert!(succeed(&mut desk.statsmod("token list --data data")).lines().next().unwrap().contains("revoked"));
    assert_eq!(desk.shell("stat -c %a data"), "700\n");
}

#[test]
fn a_lab_that_has_tokens_prints_none_and_only_five_from_starts_stay_valid() {
    let desk = Desk::new();
    desk.write("lab.toml", "[[board]]\nname = 'a'\ndevice = 'serial:absent'\n");
    let secrets: Vec<String> = (0..6).map(|_| desk.lab("").token).collect();
    let mut lab =
        Lab::start(&desk, desk.statsmod("serve --listen 127.0.0.1:0 --data data --config lab.toml"), Some("none"));
    assert_eq!(lab.token, "none");
    for (age, secret) in secrets.into_iter().rev().enumerate() {
        lab.token = secret;
        assert_eq!(lab.get("session").status, if age < 5 { 200 } else { 401 });
    }
}

#[test]
fn another_sites_request_is_refused_even_with_a_token() {
    let desk = Desk::new();
    let lab = desk.lab("");
    let bearer = format!("Bearer {}", lab.token);
    let ask =
        |method, header| lab.raw(method, "/api/v1/runs", &[("authorization", &bearer), header], Vec::new()).unwrap();
    for header in [
        ("origin", "https://example.com"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("sec-fetch-site", "same-site"),
    ] {
        for reply in ["GET", "POST", "OPTIONS"].map(|method| ask(method, header)) {
            reply.assert_refused(403, "other sites");
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
    }
    assert!(
        ask("GET", ("origin", &lab.url)).status == 200 && ask("GET", ("sec-fetch-site", "same-origin")).status == 200
    );
}

#[test]
fn tls_is_needed_off_loopback_and_the_client_checks_the_certificate() {
    let desk = Desk::new();
    desk.hostile();
    assert!(desk.error("serve --listen 0.0.0.0:0 --data data").contains("needs TLS"));
    assert!(desk.error("serve --listen [::]:0 --data data").contains("needs TLS"));
    assert!(desk.error("profile hostile.elf --server http://lab.invalid/#token=a").contains("use https"));
    for name in ["ours", "other"] {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        desk.write(&format!("{name}.pem"), made.cert.pem());
        desk.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    }
    let mismatched = desk.error("serve --listen 127.0.0.1:0 --data data --tls-cert ours.pem --tls-key other.key");
    assert!(mismatched.contains("cannot use the certificate ours.pem"), "{mismatched}");
    let lab = desk.lab("--tls-cert ours.pem --tls-key ours.key");
    let remote = format!("hostile.elf --server {}", lab.login());
    assert!(lab.url.starts_with("https://") && desk.profile(&format!("{remote} --server-ca ours.pem")).exact);
    assert!(desk.error(&format!("profile {remote} --server-ca other.pem")).contains("certificate"));
    assert!(desk.error(&format!("profile {}", remote.replace("https", "http"))).contains("cannot reach"));
}

/// Sends the head of a request and `body`, and reads the answer without ending the request.
fn unfinished(lab: &Lab, route: &str, headers: &str, body: &[u8]) -> String {
    let mut stream = std::net::TcpStream::connect(lab.url.replace("http://", "")).unwrap();
    write!(
        stream,
        "POST /api/v1/{route} HTTP/1.1\r\nhost: lab\r\nauthorization: Bearer {}\r\n{headers}\r\n\r\n",
        lab.token
    )
    .unwrap();
    stream.write_all(body).unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    text(&status[9..])
}

#[test]
fn uploads_queues_and_storage_are_refused_at_their_limits() {
    let desk = Desk::new();
    desk.program("endless", ENDLESS);
    desk.write("lab.toml", "[limits]\nupload_mib = 1\nqueue = 2\nstorage_mib = 2\n");
    let lab = desk.lab("--config lab.toml");
    let form = "content-type: multipart/form-data; boundary=x\r\n";
    assert_eq!(unfinished(&lab, "uploads?name=a", "content-length: 1048577", b""), "413");
    assert_eq!(unfinished(&lab, "runs", &format!("{form}content-length: 99999999999"), b""), "413");
    let chunk = [&b"100001\r\n"[..], &[0; 0x10_0001]].concat();
    assert_eq!(unfinished(&lab, "uploads?name=a", "transfer-encoding: chunked", &chunk), "413");
    desk.write("large.elf", vec![0; 0x10_0001]);
    assert!(desk.error(&format!("profile large.elf --server {}", lab.login())).contains("limit of 1 MiB"));

    lab.occupy(&desk);
    let request = json!({"program": lab.upload(&desk, "endless.elf")});
    let queued = [(); 2].map(|()| lab.submit(request.clone()));
    let full = lab.post("runs", request.clone());
    full.assert_refused(429, "full, with 2 runs");
    assert!(full.headers.contains_key("retry-after"));
    lab.post(&format!("runs/{}/cancel", queued[0]), json!({})).ok();
    lab.submit(request.clone());
    let patterns = json!({"program": request["program"], "options": {"functions": ["m*,".repeat(1001)]}});
    lab.post("plans", patterns).assert_refused(422, "at most 1000 patterns");

    lab.try_call("POST", "uploads?name=a", vec![0; 1 << 20]).unwrap().ok();
    assert_eq!(unfinished(&lab, "uploads?name=b", "content-length: 1048576", b""), "507");
    assert_eq!(desk.shell("ls -A data/uploads | wc -l").trim(), "2");
}

#[test]
fn deleting_a_run_frees_its_uploads_and_no_file_of_anothers_is_touched() {
    let desk = Desk::new();
    desk.hostile();
    desk.shell("truncate -s 900K hostile.elf; mkdir -p mine/runs; touch mine/runs/1.json");
    assert!(desk.error("serve --listen 127.0.0.1:0 --data mine").contains("runs is not empty"));
    assert!(desk.error("token list --data typo").contains("holds no lab") && !desk.path("typo").exists());
    desk.write("lab.toml", "listen = 'localhost:0'\n[limits]\nstorage_mib = 1\n");
    let lab = desk.lab("--config lab.toml");
    let program = lab.upload(&desk, "hostile.elf");
    let repeated = json!({"program": program, "options": {"functions": vec!["main"; 1002]}});
    lab.post("runs", repeated).assert_refused(422, "at most 1000");
    lab.ended(lab.submit(json!({"program": program})));
    assert_eq!(unfinished(&lab, "uploads?name=b", "content-length: 900000", b""), "507");
    lab.try_call("DELETE", "runs/1", Vec::new());
    lab.try_call("POST", "uploads?name=b", vec![0; 900_000]).unwrap().ok();
    drop(lab);
    desk.shell("cd data; mkdir runs/2023; touch runs/2024.csv runs/9.json uploads/face.png uploads/.tmpA1b2C3");
    desk.lab("");
    assert_eq!(desk.shell("ls -A data/runs; ls -A data/uploads | grep -v '^[0-9a-f]*$'"), "2023\n2024.csv\nface.png\n");
}

#[test]
fn an_upload_names_no_path_command_or_design() {
    let desk = Desk::new();
    desk.write("secret.c", "the owner's secret\n".repeat(9));
    let secret = desk.path("secret.c").display().to_string();
    desk.program("nosy", &format!("#line 1 \"{secret}\"\nint main(void) {{ return 0; }}\n"));
    assert!(desk.profile("nosy.elf --by line").to_json().contains("owner's secret"), "the program does name the file");
    let lab = desk.lab("");
    let program = lab.upload(&desk, "nosy.elf");
    let by_line = lab.submit(json!({"program": program, "options": {"by": "line"}}));
    assert!(!lab.profile(by_line).to_json().contains("owner's secret"));

    let climber = lab.try_call("POST", "uploads?name=../../escaped/secret.c", b"my own text\n".into()).unwrap().ok();
    assert!(climber["name"] == "secret.c" && !desk.path("escaped").exists());
    let annotated = lab.submit(json!({"program": program, "sources": [climber["id"]], "options": {"annotate": true}}));
    assert!(lab.profile(annotated).to_json().contains("my own text"));
    for (request, cause) in [
        (json!({"program": "nosy.elf"}), "no upload"),
        (json!({"program": "../lab.sqlite"}), "no upload"),
        (json!({"program": program, "symbols": secret}), "no upload"),
        (json!({"program": program, "sources": [secret]}), "no upload"),
        (json!({"program": program, "design": "small.toml"}), "there is no key `design`"),
        (json!({"program": program, "board": "serial:board"}), "no board"),
        (json!({"program": program, "options": {"source_dir": ["."]}}), "there is no key `source_dir`"),
        (json!({"program": program, "bitfile": program}), "takes no bitfile"),
        (json!({"program": lab.upload(&desk, "small.toml")}), "is not an ELF file"),
        (json!({"program": program, "options": {"every": true}}), "has no meaning without a region"),
        (json!({"program": program, "options": {"cycles": 0}}), "from 1 to"),
    ] {
        lab.post("runs", request).assert_refused(422, cause);
    }
    lab.try_call("POST", "runs", b"{".into()).unwrap().assert_refused(400, "JSON");
    lab.try_call("POST", "uploads?name=a%0Ab", Vec::new()).unwrap().assert_refused(422, "control characters");
    lab.get("runs/x").assert_refused(400, "x");
    lab.get("runs/1/report?format=doc").assert_refused(422, "there are table, json");
}

#[test]
fn curl_makes_a_run_in_one_request_and_a_symbol_stays_text() {
    let desk = Desk::new();
    desk.hostile();
    let lab = desk.lab("");
    let curl = format!("curl -sS --noproxy '*' -H 'Authorization: Bearer {}' {}/api/v1/runs", lab.token, lab.url);
    desk.shell(&format!("{curl} --fail -F program=@hostile.elf -F 'options={{\"events\": [\"stores\"]}}'"));
    assert_eq!(row(&lab.profile(1), HOSTILE_NAME)["stores"], "<img src=x onerror=alert(1)>\n".len() as u64);
    assert!(desk.shell(&format!("{curl} -F design=@small.toml")).contains("no field `design`"));
    assert!(desk.shell(&format!("{curl} -F board=a -F board=b")).contains("`board` twice"));
    assert!(
        desk.error(&format!("profile hostile.elf --send-source small.toml -o small.toml --server {}", lab.url))
            .contains("is an input")
    );
    for format in ["html", "flame"] {
        assert!(!text(&lab.get(&format!("runs/1/report?format={format}")).body).contains(HOSTILE_NAME));
    }
    assert_eq!(lab.get("runs/1/console").headers["content-type"], "application/octet-stream");
}

#[test]
fn a_mistake_in_the_labs_file_is_named_with_its_line() {
    let desk = Desk::new();
    let first = "\u{feff}[[board]]\r\nname = 'a'\r\ndevice = 'serial:x'\r\n";
    for (more, cause) in [
        ("time_limit = 5", "line 4: unknown key `time_limit`"),
        ("time_limit_s = 0", "line 4"),
        ("bitstream = 'a.bit'", "line 1: this board needs `loader` or `cable`"),
        ("[[board]]\nname = 'A'\ndevice = 'sim'", "line 4: this board has the name of an earlier one"),
        ("[[board]]\nname = 'b'\ndevice = 'Serial:x'", "line 4: this board has the device of an earlier one"),
        ("[[board]]\nname = 'b'\ndevice = 'usb'", "line 6: write sim, serial:PATH, udp:HOST:PORT, litex:"),
        ("design = 'absent.toml'", "cannot read absent.toml"),
    ] {
        desk.write("lab.toml", format!("{first}{more}"));
        let message = desk.error("serve --listen 127.0.0.1:0 --data data --config lab.toml");
        assert!(message.contains(cause), "{message}");
    }
}
