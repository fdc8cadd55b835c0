//! A LiteX SoC in Verilator, behind the real `litex_server`.

use super::{Background, Desk, python_tool, repository};
use std::process::{Command, Stdio};

impl Desk {
    /// Python, with this checkout's `statsmod_litex` and `statsmod`.
    pub fn litex_python(&self) -> Command {
        let mut python = self.command(python_tool("python"), "");
        python.env("PYTHONPATH", repository("integrations/litex")).env("STATSMOD", env!("CARGO_BIN_EXE_statsmod"));
        python
    }

    /// Makes `NAME.elf` and `NAME.bin` from `work.c`, to start at `origin`.
    pub fn litex_program(&self, name: &str, origin: u32, flags: &str) {
        self.shell(&format!(
            "riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 -g -nostdlib -Wall -Werror -ffunction-sections {flags} \
             -DFOR_EVER={} -Wl,-T,link.ld '{}' -o {name}.elf $(echo 'ENTRY(_start) SECTIONS {{ .text {origin} : {{ *(.text._start) *(.text*) }} }}' > link.ld)
             riscv64-unknown-elf-objcopy -O binary {name}.elf {name}.bin",
            u8::from(name == "rom" || origin == 0),
            repository("tests/fixtures/litex/work.c").display()
        ));
    }
}

pub struct System {
    process: Background,
    folder: std::path::PathBuf,
    pub device: String,
}

impl System {
    /// Builds a kind that `system.py` knows, in a folder of that name. Its ROM is `rom.elf`.
    pub fn start(desk: &Desk, kind: &str) -> Self {
        desk.litex_program("rom", 0, "");
        Self::serve(desk, desk.litex_python().arg(repository("tests/fixtures/litex/system.py")), kind)
    }

    /// The same for a 64-bit CPU's package, and a RAM at `ram`.
    pub fn start_wide(desk: &Desk, package: &str, ram: u32) -> Self {
        desk.litex_program("rom", 0x1000_0000, &format!("-march=rv64imac -mabi=lp64 -mcmodel=medany -DRAM={ram}"));
        let mut python = desk.litex_python();
        python.env("PACKAGE", super::linked::package(package)).arg(repository("tests/fixtures/litex/wide.py"));
        Self::serve(desk, &mut python, &package.to_lowercase())
    }

    fn serve(desk: &Desk, python: &mut Command, kind: &str) -> Self {
        let log = format!("{kind}.log");
        python.args([kind, kind]);
        python.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(std::fs::File::create(desk.path(&log)).unwrap());
        let (mut process, folder) = (Background(python.spawn().unwrap()), desk.path(kind));
        while !folder.join("device").exists() {
            assert!(process.0.try_wait().unwrap().is_none(), "{}", desk.shell(&format!("tail -20 {log}")));
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        Self { process, device: desk.read(&format!("{kind}/device")), folder }
    }

    /// The monitor's whole lines so far: what happened, in which clock, and the rest.
    pub fn monitor(&self) -> Vec<(String, u64, String)> {
        let text = std::fs::read_to_string(self.folder.join("console.log")).unwrap();
        let line = |line: &str| {
            let mut words = line.splitn(3, ' ');
            (words.next().unwrap().into(), words.next().unwrap().parse().unwrap(), words.collect())
        };
        text[..text.rfind('\n').unwrap_or(0)].lines().map(line).collect()
    }

    /// Ends the server and the simulator.
    pub fn stop(&mut self) {
        drop(self.process.0.stdin.take());
        let _ = self.process.0.wait();
    }
}

impl Drop for System {
    fn drop(&mut self) {
        self.stop();
    }
}
