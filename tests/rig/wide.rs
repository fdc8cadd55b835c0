//! Programs for the boards with 64-bit CPUs.

use super::{Desk, block_on, repository};
use statsmod::flow;

impl Desk {
    /// Makes `NAME.elf` with our start-up code, for a shipped board.
    pub fn compile_for(&self, board: &str, name: &str, source: &str, flags: &str) {
        let design = flow::read_design(&repository(&format!("bitstreams/{board}.toml"))).unwrap();
        let flags: Vec<String> = flags.split_whitespace().map(String::from).collect();
        self.write("main.c", source);
        self.write(
            &format!("{name}.elf"),
            block_on(flow::build_firmware(&design, &[("main.c", source)], &flags)).unwrap(),
        );
    }

    /// Makes `harts.elf`, the example in which two harts share work.
    pub fn two_harts(&self) {
        let source = std::fs::read_to_string(repository("examples/harts/main.c")).unwrap();
        self.compile_for("sim-rocket-2", "harts", &source, "-DLIMIT=200");
    }

    pub fn lab_with_two_harts(&self) -> super::lab::Lab {
        let design = repository("bitstreams/sim-rocket-2.toml");
        self.write("lab.toml", format!("[[board]]\nname = 'two'\ndevice = 'sim'\ndesign = '{}'\n", design.display()));
        self.lab("--config lab.toml")
    }

    /// Makes `high.elf`, which runs `variables.c` where a kernel does, and `high.map`.
    pub fn high(&self) {
        self.write("variables.c", super::fixture("variables.c"));
        self.shell(&format!(
            "riscv64-unknown-elf-gcc -march=rv64imac -mabi=lp64 -mcmodel=medany -O2 -g -nostdlib -T '{0}/high.ld' '{0}/high.S' \
             -Wl,--no-warn-rwx-segments,--no-relax,-Map=high.map variables.c -o high.elf",
            repository("tests/fixtures").display()
        ));
    }
}
