//! A daemon of the test's own, and plain HTTP to it.

use super::{Background, Desk, block_on, text};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Prints, and then runs for ever without looking stuck.
pub const ENDLESS: &str =
    "#include \"console.h\"\nvolatile int n;\nint main(void) { console_text(\"started\\n\"); for (;;) n++; }\n";

pub const HOSTILE_NAME: &str = "<script>alert(1)</script>";

impl Desk {
    /// Makes `NAME.elf`.
    pub fn program(&self, name: &str, source: &str) {
        self.compile("main.c", source);
        std::fs::rename(self.path("program.elf"), self.path(&format!("{name}.elf"))).unwrap();
    }

    /// Makes `hostile.elf`, with [`HOSTILE_NAME`] as a function.
    pub fn hostile(&self) {
        let source = "#include \"console.h\"\n\
            __attribute__((noinline)) void evil(void) { console_text(\"<img src=x onerror=alert(1)>\\n\"); }\n\
            int main(void) { evil(); return 0; }\n";
        self.program("hostile", source);
        self.shell(&format!("riscv64-unknown-elf-objcopy --redefine-sym 'evil={HOSTILE_NAME}' hostile.elf"));
    }

    /// Starts `statsmod serve` on a free port of loopback.
    pub fn lab(&self, arguments: &str) -> Lab {
        Lab::start(self, self.statsmod(&format!("serve --listen 127.0.0.1:0 --data data {arguments}")), None)
    }
}

/// Checks that a daemon whose board is `device` counts `program` as `expected` did.
pub fn assert_serves(desk: &Desk, device: &str, program: &str, expected: &statsmod::profile::Profile) {
    desk.write("lab.toml", format!("[[board]]\nname = 'own'\ndevice = '{device}'\n"));
    let mut lab = desk.lab("--config lab.toml");
    let until = serde_json::to_value(&expected.request).unwrap()["until"].take();
    let id = lab.submit(json!({"program": lab.upload(desk, program), "options": {"until": until}}));
    assert_eq!(lab.profile(id).total, expected.total);
    assert_eq!(lab.get("boards").ok()["boards"][0]["kind"], device.split(':').next().unwrap());
    lab.process.interrupt();
}

/// Whether the first board has this state.
pub fn board_is(state: &str) -> impl Fn(&Lab) -> bool {
    move |lab| lab.get("boards").ok()["boards"][0]["state"] == state
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{} {}", self.status, text(&self.body)))
    }

    pub fn ok(&self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, text(&self.body));
        self.json()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, cause: &str) {
        let message = self.json()["error"].as_str().unwrap_or_default().to_owned();
        assert!(self.status == status && message.contains(cause), "{} {}", self.status, text(&self.body));
    }
}

pub struct Lab {
    pub process: Background,
    /// With no slash at its end.
    pub url: String,
    pub token: String,
}

impl Lab {
    /// Its log goes to `lab.log`. `token` serves if it prints none.
    pub fn start(desk: &Desk, mut command: Command, token: Option<&str>) -> Self {
        let log = std::fs::File::options().create(true).append(true).open(desk.path("lab.log")).unwrap();
        let mut process = Background(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{}", desk.read("lab.log"))).unwrap();
        let (url, printed) = line.split_once("#token=").map_or((&*line, None), |(url, token)| (url, Some(token)));
        Self { process, url: url.trim_end_matches('/').into(), token: printed.or(token).unwrap().into() }
    }

    pub fn login(&self) -> String {
        format!("{}/#token={}", self.url, self.token)
    }

    /// A request with only the given headers.
    pub fn raw(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Option<Reply> {
        let http = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        let request = http.request(method.parse().unwrap(), format!("{}{path}", self.url)).body(body);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        block_on(async {
            let response = request.send().await.ok()?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Some(Reply { status, headers, body: response.bytes().await.ok()?.into() })
        })
    }

    /// Gives `None` if the daemon is gone.
    pub fn try_call(&self, method: &str, route: &str, body: Vec<u8>) -> Option<Reply> {
        let bearer = format!("Bearer {}", self.token);
        let headers = [("authorization", &*bearer), ("content-type", "application/json")];
        self.raw(method, &format!("/api/v1/{route}"), &headers, body)
    }

    pub fn get(&self, route: &str) -> Reply {
        self.try_call("GET", route, Vec::new()).unwrap()
    }

    pub fn post(&self, route: &str, body: Value) -> Reply {
        self.try_call("POST", route, body.to_string().into()).unwrap()
    }

    /// Gives the upload's id.
    pub fn upload(&self, desk: &Desk, name: &str) -> Value {
        let bytes = std::fs::read(desk.path(name)).unwrap();
        self.try_call("POST", &format!("uploads?name={name}"), bytes).unwrap().ok()["id"].take()
    }

    /// Gives the run's number.
    pub fn submit(&self, request: Value) -> i64 {
        self.post("runs", request).ok()["id"].as_i64().unwrap()
    }

    /// Starts `endless.elf`, and waits until it has printed.
    pub fn occupy(&self, desk: &Desk) -> i64 {
        let id =
            self.submit(json!({"program": self.upload(desk, "endless.elf"), "options": {"max_cycles": 1_u64 << 40}}));
        self.wait_for(|lab| lab.get(&format!("runs/{id}/console")).body == b"started\n");
        id
    }

    pub fn wait_for(&self, ready: impl Fn(&Self) -> bool) {
        for _ in 0..12_000 {
            if ready(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("it never got ready: {}", text(&self.get("runs").body));
    }

    /// The run, once it has ended.
    pub fn ended(&self, id: i64) -> Value {
        self.wait_for(|lab| !lab.get(&format!("runs/{id}?wait=1")).ok()["ended_at"].is_null());
        self.get(&format!("runs/{id}")).ok()
    }

    pub fn profile(&self, id: i64) -> statsmod::profile::Profile {
        self.ended(id);
        serde_json::from_value(self.get(&format!("runs/{id}/profile")).ok()).unwrap()
    }

    /// The most memory that the daemon's own process has ever held.
    pub fn peak_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        1024 * peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap()
    }
}
