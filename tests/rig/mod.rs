//! What the tests and the benchmarks share: the binary, programs to profile, and outside references.
#![allow(dead_code, reason = "each user needs a part")]

pub mod bare;
pub mod cable;
pub mod chain;
pub mod formal;
pub mod generated;
pub mod lab;
pub mod layout;
pub mod linked;
pub mod litex;
pub mod own_system;
pub mod pins;
pub mod tasks;
pub mod truth;
pub mod waves;
pub mod wide;
pub mod xc7;

use statsmod::flow::{self, Linpack};
use statsmod::profile::Profile;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

/// Few rows, lanes and counters, so that everything takes passes, and a slower memory and link.
pub const SMALL: &str = "name = 'small'\n[cpu]\nkind = 'vexriscv'\n[soc]\nram_kib = 96\nwait_states = 3\nconsole_bytes = 64\n\
    [core]\nlanes = 6\ncounter_bits = 20\n[table]\nrows = 32\n[pool]\nranges = 3\ncounters = 9\n[uart]\nbaud = 5_000_000\n";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/fixtures").join(name)).unwrap()
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// A program among the Python tools that `./dev` installs.
pub fn python_tool(name: &str) -> PathBuf {
    let path = flow::cache_folder().unwrap().join("venv/bin").join(name);
    assert!(path.exists(), "{name} is missing; `./dev test` installs it");
    path
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// Runs a command that must succeed, and gives its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

/// A user's working folder.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("small.toml", SMALL);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("COLUMNS");
        command
    }

    pub fn shell(&self, script: &str) -> String {
        succeed(self.command("sh", "-ec").arg(script))
    }

    pub fn statsmod(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_statsmod"), arguments)
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.statsmod(arguments).output().unwrap()
    }

    pub fn profile(&self, arguments: &str) -> Profile {
        Profile::parse("stdout", &succeed(&mut self.statsmod(&format!("profile --format json {arguments}")))).unwrap()
    }

    /// The one line of a command that must fail with status 1.
    pub fn error(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let complaints = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {complaints}");
        let last = complaints.lines().last().unwrap_or_default();
        assert!(last.starts_with("error: "), "{arguments}: {complaints}");
        // A test that fails shows what it has printed.
        println!("{arguments}: {last}");
        last.into()
    }

    /// Makes `linpack.elf`.
    pub fn linpack(&self, order: u32) {
        self.write("linpack.elf", block_on(Linpack { order, repeats: 1 }.build(&flow::default_design())).unwrap());
    }

    /// Makes `awkward.elf`.
    pub fn awkward(&self) {
        succeed(Command::new("sh").arg(repository("tests/fixtures/awkward/build.sh")).arg(self.0.path()));
    }

    /// Makes `program.elf` from one source file and our start-up code.
    pub fn compile(&self, name: &str, source: &str) {
        self.write(
            "program.elf",
            block_on(flow::build_firmware(&flow::default_design(), &[(name, source)], &[])).unwrap(),
        );
    }

    /// Unicorn's instructions, loads, stores and taken branches for each address. `--until SYMBOL` may follow the program.
    pub fn emulate(&self, program: &str) -> BTreeMap<u64, [u64; 4]> {
        let script = repository("tests/fixtures/emulate.py");
        serde_json::from_str(&succeed(self.command(python_tool("python"), "").arg(script).args(program.split(' '))))
            .unwrap()
    }

    /// Each instruction that Unicorn runs.
    pub fn trace(&self, program: &str) -> Vec<Step> {
        let script = repository("tests/fixtures/emulate.py");
        let mut python = self.command(python_tool("python"), "");
        serde_json::from_str(&succeed(python.arg(script).args(program.split(' ')).arg("--trace"))).unwrap()
    }

    /// The PC and the address of each of Unicorn's loads and stores, and 1 for a store.
    pub fn accesses(&self, program: &str) -> Vec<[u64; 3]> {
        let script = repository("tests/fixtures/emulate.py");
        serde_json::from_str(&succeed(
            self.command(python_tool("python"), "").arg(script).args([program, "--accesses"]),
        ))
        .unwrap()
    }

    /// Starts `statsmod sim`, and waits for the port `board`.
    pub fn serve(&self, arguments: &str) -> Background {
        let mut board = self.background(&format!("sim --pty board {arguments}"));
        board.wait_for(|| self.path("board").exists());
        board
    }

    /// Its standard error goes to `background.log`.
    pub fn background(&self, arguments: &str) -> Background {
        let log = std::fs::File::create(self.path("background.log")).unwrap();
        Background(self.statsmod(arguments).stdout(Stdio::null()).stderr(log).spawn().unwrap())
    }
}

/// An instruction, and two registers as it found them.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Step {
    pub pc: u64,
    pub size: u64,
    pub ra: u64,
    pub sp: u64,
}

/// A process that ends with the test.
pub struct Background(pub Child);

impl Background {
    pub fn wait_for(&mut self, ready: impl Fn() -> bool) {
        let began = Instant::now();
        while !ready() {
            assert!(self.0.try_wait().unwrap().is_none(), "it ended early");
            assert!(began.elapsed() < Duration::from_secs(600), "it never got ready");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Presses Ctrl-C, and gives the exit status.
    pub fn interrupt(&mut self) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), rustix::process::Signal::INT).unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The counts of the row `name`.
pub fn row<'a>(profile: &'a Profile, name: &str) -> &'a statsmod::profile::Counts {
    &profile.rows.iter().find(|row| row.name == name).unwrap_or_else(|| panic!("no row {name}")).counts
}
