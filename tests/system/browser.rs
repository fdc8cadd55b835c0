//! The web lab and the HTML report in headless Chromium. The steps are in `tests/browser`.

use crate::rig::lab::ENDLESS;
use crate::rig::{Desk, repository, succeed};
use statsmod::flow::Linpack;

fn browse(desk: &Desk, script: &str, arguments: &[&str]) {
    let script = repository("tests/browser").join(script);
    succeed(desk.command("node", "").arg(script).args(arguments).arg(desk.path("")));
}

fn desk_with_programs() -> Desk {
    let desk = Desk::new();
    desk.linpack(12);
    desk.hostile();
    desk.program("endless", ENDLESS);
    desk.write(Linpack::SOURCE.0, Linpack::SOURCE.1);
    desk
}

#[test]
fn the_whole_flow_works_in_a_browser() {
    let desk = desk_with_programs();
    desk.shell("riscv64-unknown-elf-objcopy -O binary linpack.elf linpack.bin");
    desk.shell("riscv64-unknown-elf-nm -S linpack.elf > linpack.map");
    desk.profile("linpack.elf -o linpack.json");
    desk.compile("work.c", &crate::rig::fixture("wave/work.c"));
    desk.picorv32_bench("program.elf");
    desk.icarus("run.fst", "-DFEW");
    desk.profile("program.elf --device wave:run.fst --design cpu.toml -o played.json");
    let lab = desk.lab("");
    browse(&desk, "lab.js", &[&lab.login()]);
}

#[test]
fn the_html_report_works_with_no_server() {
    let desk = desk_with_programs();
    desk.profile("linpack.elf --calls --interval 20000 --annotate -o full.json");
    desk.profile("linpack.elf --power --interval 20000 -o power.json");
    desk.profile("hostile.elf -o hostile.json");
    desk.error("profile endless.elf --max-cycles 50000 -o partial.json");
    desk.profile("linpack.elf -o before.json");
    desk.linpack(13);
    desk.profile("linpack.elf -o after.json");
    let function =
        |n: usize| format!(".type f{n}, @function\nf{n}:\n.fill {}, 4, 0x13\n.size f{n}, . - f{n}\n", 1 + n % 7);
    desk.compile(
        "main.S",
        &format!(".globl main\nmain: li a0, 0\n{}ret\n", (0..10_000).map(function).collect::<String>()),
    );
    desk.profile("program.elf -o large.json");
    for name in ["full", "power", "hostile", "partial", "large"] {
        succeed(&mut desk.statsmod(&format!("report {name}.json --format html -o {name}.html")));
    }
    desk.write("diff.html", succeed(&mut desk.statsmod("diff before.json after.json --format html")));
    browse(&desk, "report.js", &[]);
}

#[test]
fn tasks_and_interrupts_show_in_the_report_and_in_the_lab() {
    let desk = Desk::new();
    desk.freertos("");
    let requests = [("calls", "--calls"), ("contexts", "--by context"), ("inside", "--inside smooth --context left")];
    for (name, options) in requests {
        desk.profile(&format!("freertos.elf {options} -o {name}.json"));
        succeed(&mut desk.statsmod(&format!("report {name}.json --format html -o {name}.html")));
    }
    let lab = desk.lab("");
    browse(&desk, "tasks.js", &[&lab.login()]);
}

#[test]
fn data_rows_and_coverage_show_in_the_report_and_in_the_lab() {
    let desk = Desk::new();
    desk.write("variables.c", crate::rig::fixture("variables.c"));
    desk.compile("variables.c", &desk.read("variables.c"));
    for (name, options) in [("data", "--by data"), ("covered", "--coverage")] {
        desk.profile(&format!("program.elf {options} -o {name}.json"));
        succeed(&mut desk.statsmod(&format!("report {name}.json --format html -o {name}.html")));
    }
    let lab = desk.lab("");
    browse(&desk, "data.js", &[&lab.login()]);
}

#[test]
fn harts_and_64_bit_addresses_show_in_the_report_and_in_the_lab() {
    let desk = Desk::new();
    desk.two_harts();
    desk.high();
    for (name, options) in [("harts", "--interval 1000"), ("high", "--annotate")] {
        desk.profile(&format!("{name}.elf {options} -o {name}.json"));
        succeed(&mut desk.statsmod(&format!("report {name}.json --format html -o {name}.html")));
    }
    desk.shell("riscv64-unknown-elf-nm high.elf | sed -n 's/\\(.*\\) t dive$/0x\\1/p' > dive.txt");
    browse(&desk, "harts.js", &[&desk.lab_with_two_harts().login()]);
}
