//! A program that reads its own counts.

use crate::rig::{Desk, repository, row, text};

/// `spin` retires 2n + 1 instructions. The fourth count is set just short of 2^32, and read through its carry.
const PROGRAM: &str = r#"
#include "console.h"
__asm__(".text\n.type spin, @function\nspin: addi a0, a0, -1\nbnez a0, spin\nret\n.size spin, . - spin\nspin_end:");
extern void spin(unsigned), spin_end(void);
static void say(unsigned long long count) { console_number(count >> 32); console_put(':'); console_number(count); console_put(' '); }
int main(void) {
    struct statsmod_binding binding = {.event = STATSMOD_EVENT_INSTRUCTIONS, .start = (unsigned)spin, .end = (unsigned)spin_end};
    statsmod_bind(0, binding);
    binding.has_context = 1, binding.context = 7;
    statsmod_bind(1, binding);
    binding.has_context = 0, binding.event = STATSMOD_EVENT_CYCLES;
    statsmod_bind(2, binding);
    spin(1000);
    statsmod_set_context(7);
    statsmod_counters();
    spin(300);
    statsmod_unbind(0);
    spin(20);
    say(statsmod_count(0)), say(statsmod_count(1)), say(statsmod_count(2));

    unsigned torn = 0;
    statsmod_bind(3, (struct statsmod_binding){.event = STATSMOD_EVENT_CYCLES});
    for (unsigned lead = 1; lead < 300; lead++) {
        STATSMOD_COUNTER(3, LOW) = -lead;
        unsigned long long count = statsmod_count(3);
        torn += count < (1ull << 32) - lead || count > (1ull << 32) + 1000;
    }
    say(torn);
    for (volatile int i = 0; i < 100; i++) {}
    say(statsmod_count(3) >> 32);
    say(statsmod_bind(statsmod_counters(), binding) == -1 && statsmod_bind(0, (struct statsmod_binding){.event = 99}) == -1);
    console_put('\n');
    return 0;
}
"#;

fn console(desk: &Desk, flags: &str) -> String {
    let output = desk.run(&format!("profile program.elf -o profile.json {flags}"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stderr)
        .lines()
        .filter(|line| line.starts_with(|c: char| c.is_ascii_digit()))
        .collect::<Vec<_>>()
        .join("\n")
}

fn saved(desk: &Desk) -> statsmod::profile::Profile {
    statsmod::profile::Profile::read(&desk.path("profile.json")).unwrap()
}

#[test]
fn a_program_reads_exact_untorn_counts_whatever_the_host_does() {
    let desk = Desk::new();
    desk.compile("main.c", PROGRAM);
    for design in ["sim", "sim-picorv32"] {
        let design = format!("--design {}", repository(&format!("bitstreams/{design}.toml")).display());
        let printed = console(&desk, &design);
        let spin = row(&saved(&desk), "spin").clone();
        assert_eq!(spin["instructions"], 2001 + 601 + 41);
        assert_eq!(printed, format!("0:{} 0:{} 0:{} 0:0 0:1 0:1 ", 2001 + 601, 601 + 41, spin["cycles"]));
        for flags in ["--engine pool --functions spin", "--from _exit", "--interval 500", "--context 7"] {
            assert_eq!(console(&desk, &format!("{design} {flags}")), printed, "{flags}");
        }
        assert_eq!(row(&saved(&desk), "spin")["instructions"], 601 + 41);
    }
}

#[test]
fn the_example_picks_each_algorithm_where_it_is_the_faster() {
    let desk = Desk::new();
    let source = std::fs::read_to_string(repository("examples/adaptive/main.c")).unwrap();
    desk.compile("main.c", &source);
    let printed = console(&desk, "");
    let choices: Vec<&str> = printed.lines().map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!(choices, ["down", "along"], "{printed}");
    let cycles =
        |number: usize| desk.profile(&format!("program.elf --inside add_up --skip {number} --times 1")).total["cycles"];
    let chosen = [0, 1].map(cycles);
    desk.compile("main.c", &source.replace("(goes_down ? down_columns", "(!goes_down ? down_columns"));
    assert!(chosen[0] < cycles(0) && chosen[1] < cycles(1));
    assert!(text(&desk.run("profile program.elf --design small.toml").stderr).contains("add [introspection]"));
}
