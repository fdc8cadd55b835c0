//! The web lab and the HTML report in headless Chromium. The steps are in `tests/browser`.

use crate::rig::lab::{ENDLESS, Lab};
use crate::rig::{Desk, repository, succeed};
use statsmod::flow::Linpack;

/// Two short stretches of work, with a long wait between them.
const BURSTS: &str = "#include \"statsmod.h\"\nvolatile int n;\n\
    __attribute__((noipa)) void burst(void) { for (int i = 0; i < 20000; i++) n *= i; }\n\
    int main(void) { statsmod_reset(); burst(); statsmod_dump(); for (int i = 0; i < 100000; i++) n++;\n\
    burst(); statsmod_dump(); return 0; }\n";

/// Makes `templates.cpp` and `templates.elf`.
fn templates(desk: &Desk) {
    desk.write("templates.cpp", crate::rig::fixture("templates.cpp"));
    desk.compile("templates.cpp", &desk.read("templates.cpp"));
    desk.shell("mv program.elf templates.elf");
}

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
    browse(&desk, "harts.js", &[&desk.lab("").login()]);
}

#[test]
fn long_names_and_many_phases_read_well_on_a_desktop_and_on_a_phone() {
    let desk = Desk::new();
    templates(&desk);
    desk.profile("templates.elf --calls --annotate --interval 5000 --follow * -o phases.json");
    desk.profile("templates.elf --by line --functions *process* -o lines.json");
    desk.profile("templates.elf --functions main -o other.json");
    desk.error("profile templates.elf --interval 5000 --max-cycles 42000 -o stopped.json");
    desk.program("bursts", BURSTS);
    desk.profile("bursts.elf --power --inside burst --interval 5000 -o power.json");
    desk.profile("bursts.elf --power --cycles 20000 -o brief.json");
    desk.profile("bursts.elf --markers -o dumps.json");
    for name in ["phases", "lines", "other", "stopped", "power", "brief", "dumps"] {
        succeed(&mut desk.statsmod(&format!("report {name}.json --format html -o {name}.html")));
    }
    succeed(&mut desk.statsmod("report power.json --format html --rank-by energy -o by-energy.html"));
    desk.write("diff.html", succeed(&mut desk.statsmod("diff power.json power.json --format html")));
    browse(&desk, "reading.js", &[]);
}

#[test]
fn a_team_shares_the_lab_and_asks_all_that_the_command_line_can() {
    let desk = desk_with_programs();
    templates(&desk);
    desk.program("failing", "int main(void) { return 3; }");
    desk.shell("riscv64-unknown-elf-objcopy -O binary linpack.elf linpack.bin");
    desk.shell("riscv64-unknown-elf-nm -S linpack.elf > linpack.map; mkdir later");
    desk.shell("cp linpack.elf first.elf");
    desk.linpack(13);
    desk.shell("mv linpack.elf later; mv first.elf linpack.elf");
    for (name, role) in [("viewer", "reader"), ("student", "user")] {
        desk.write(name, succeed(&mut desk.statsmod(&format!("token add {name} --role {role} --data data"))));
    }
    desk.write(
        "lab.toml",
        "[[board]]\nname = 'big'\ndevice = 'sim'\n[[board]]\nname = 'small'\ndevice = 'sim'\ndesign = 'small.toml'\n",
    );
    let token = succeed(&mut desk.statsmod("token add keeper --role admin --data data"));
    let serve = desk.statsmod("serve --listen 127.0.0.1:0 --data data --config lab.toml");
    let lab = Lab::start(&desk, serve, Some(token.trim()));
    browse(&desk, "team.js", &[&lab.login()]);
}
