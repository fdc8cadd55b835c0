//! The time that `statsmod symbols` takes over a large program, against `nm -n -S` printing the same symbols.

use crate::at_most;
use crate::rig::{Desk, succeed};
use std::process::{Command, Stdio};
use std::time::Instant;

const FUNCTIONS: usize = 100_000;
const ROUNDS: usize = 9;

fn seconds(command: &mut Command) -> f64 {
    let began = Instant::now();
    // nm sorts by name within an address, which is slower in other locales.
    assert!(command.env("LC_ALL", "C").stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    began.elapsed().as_secs_f64()
}

pub fn run() -> bool {
    let desk = Desk::new();
    let mut random = fastrand::Rng::with_seed(1);
    let names: Vec<String> = (0..FUNCTIONS).map(|n| format!("driver_{:06x}_step_{n}", random.u32(..1 << 24))).collect();
    let function = |(n, name): (usize, &String)| {
        let callee = &names[n.saturating_sub(random.usize(1..50))];
        format!(".globl {name}\n.type {name}, @function\n{name}: nop\njal {callee}\nnop\nret\n.size {name}, 16\n")
    };
    desk.write("large.s", names.iter().enumerate().map(function).collect::<String>());
    desk.shell(
        "t=riscv64-unknown-elf; $t-as -march=rv32im -mno-relax -o large.o large.s
         $t-ld -m elf32lriscv --no-relax -Ttext=0x40000000 -e 0x40000000 -Map gnu.map -o large.elf large.o
         ld.lld -Ttext=0x40000000 -e 0x40000000 -Map lld.map -o lld.elf large.o
         $t-nm -S large.elf > nm.txt; $t-objcopy -O binary large.elf large.bin",
    );
    let inputs = ["large.elf", "nm.txt", "gnu.map", "lld.map", "large.bin --symbols gnu.map"];
    let mut commands = vec![desk.command("riscv64-unknown-elf-nm", "-n -S large.elf")];
    for input in inputs {
        assert_eq!(succeed(&mut desk.statsmod(&format!("symbols {input}"))).lines().count(), FUNCTIONS, "{input}");
        commands.push(desk.statsmod(&format!("symbols {input}")));
    }
    let rounds: Vec<Vec<f64>> = (0..ROUNDS).map(|_| commands.iter_mut().map(seconds).collect()).collect();
    let best = |at: usize| rounds.iter().map(|round| round[at]).fold(f64::MAX, f64::min);
    println!("{FUNCTIONS} functions: nm -n -S {:.0} ms", best(0) * 1e3);
    let mut met = true;
    for (at, input) in (1..).zip(inputs) {
        let megabytes = desk.path(input.rsplit(' ').next().unwrap()).metadata().unwrap().len() as f64 / 1e6;
        met &=
            at_most(&format!("  {input} ({megabytes:.1} MB, {:.0} ms) / nm", best(at) * 1e3), best(at) / best(0), 1.0);
    }
    met
}
