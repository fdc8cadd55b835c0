//! Designs of every shape and size, since a width may be wrong in only some of them.

use crate::{Target, board, generate_wired, parts};
use statsmod_spec::Design;
use statsmod_spec::design::{CpuSignals, Direction, RVFI, Signal};

/// Those of every custom CPU here. The tap takes most of them at any width.
fn signals(random: &mut fastrand::Rng) -> CpuSignals {
    let inputs = [("clk", 1), ("rst", 1), ("start", 32), ("irq", 1), ("irqs", 32)];
    let outputs =
        [("tx", 1), ("pc", 30), ("task", 1), ("level", 2), ("word", 32), ("any", [1, 7, 64][random.usize(..3)])];
    let [mut inputs, mut outputs] =
        [&inputs[..], &outputs].map(|ports| Vec::from_iter(ports.iter().map(|(name, bits)| (name.to_string(), *bits))));
    let choices = |name: &str| 1 + usize::from(name != "valid") + usize::from(name != "valid" && name != "pc_rdata");
    outputs.extend(RVFI.map(|name| (format!("rvfi_{name}"), [1, 32, 64][random.usize(..choices(name))])));
    outputs
        .extend([("rvfi_mem_addr", 32), ("rvfi_mem_wdata", 32), ("bytes", 4)].map(|(name, bits)| (name.into(), bits)));
    outputs.extend(
        [("rs1_rdata", 32), ("rd_addr", 5), ("rd_wdata", 32)].map(|(name, bits)| (format!("rvfi_{name}"), bits)),
    );
    let of_two = |(name, bits): (&str, usize)| (format!("two_{name}"), 2 * bits);
    outputs.extend(["valid", "trap", "halt", "intr"].map(|name| of_two((name, 1))));
    outputs.extend(["pc_rdata", "pc_wdata", "mem_addr", "rd_wdata"].map(|name| of_two((name, 64))));
    outputs.extend([("insn", 32), ("mem_rmask", 8), ("mem_wmask", 8), ("rd_addr", 5)].map(of_two));
    outputs.push(("long".into(), [33, 40, 64][random.usize(..3)]));
    let of_hart = |hart: usize| outputs.iter().map(move |(name, bits)| (format!("h{hart}.{name}"), *bits));
    outputs.extend((0..3).flat_map(of_hart).collect::<Vec<_>>());
    let data = 32 << random.usize(..4);
    inputs.extend(
        [("rdata", data), ("arready", 1), ("awready", 1), ("wready", 1), ("bvalid", 1), ("rvalid", 1)]
            .map(|(name, bits)| (format!("x_{name}"), bits)),
    );
    outputs.extend(["arvalid", "awvalid", "wvalid", "bready", "rready"].map(|name| (format!("x_{name}"), 1)));
    outputs.extend(
        [("wdata", data), ("wstrb", data / 8), ("araddr", 31), ("awaddr", 64)]
            .map(|(name, bits)| (format!("x_{name}"), bits)),
    );
    for master in ["a_", "b_", "c_", "d_"] {
        let port = |(name, bits): (&str, usize)| (format!("{master}{name}"), bits);
        inputs.extend([("ready", 1), ("rdata", 32), ("ack", 1), ("dat_r", 32)].map(port));
        outputs.extend([("valid", 1), ("addr", 32), ("wstrb", 4), ("wdata", 32), ("cyc", 1), ("stb", 1)].map(port));
        outputs.extend([("we", 1), ("adr", [30, 32][random.usize(..2)]), ("sel", 4), ("dat_w", 32)].map(port));
        inputs.extend(["gnt", "rvalid", "arready", "awready", "wready", "bvalid"].map(|name| port((name, 1))));
        outputs.extend(["req", "rready", "arvalid", "awvalid", "wvalid", "bready"].map(|name| port((name, 1))));
        outputs.extend([("be", 4), ("araddr", 32), ("awaddr", 32)].map(port));
        if random.bool() {
            let id = random.usize(1..=32);
            inputs.extend([("rlast", 1), ("rid", id), ("bid", id)].map(port));
            outputs.extend(
                [("arlen", 8), ("arsize", 3), ("arburst", 2), ("arid", id), ("awlen", 4), ("awid", id)].map(port),
            );
        }
    }
    let facing = |port| {
        move |(name, width)| (name, Signal { width, offset: 0, ascending: false, undriven: None, port: Some(port) })
    };
    inputs.into_iter().map(facing(Direction::Input)).chain(outputs.into_iter().map(facing(Direction::Output))).collect()
}

fn custom_cpu(pick: &mut impl FnMut(&[usize]) -> usize) -> String {
    let plain = "pc = 'pc'\npc_shift = 2\nretire = 'any'\ntrap = 'any'";
    let words = format!("{plain}\ninterrupt = 'task'\ninstruction = 'word'\ncompressed = 'tx'");
    let tap = ["rvfi = 'rvfi_'", plain, &words][pick(&[0, 0, 1, 2])];
    let interrupts =
        ["timer_interrupt = 'irq'", "timer_interrupt = 'irqs[7]'\nsoftware_interrupt = 'irqs[3]'"][pick(&[0, 1])];
    let masters = &["a_", "b_", "c_", "d_"][..pick(&[1, 2, 3, 4])];
    let start = ["boot = 0", "boot = 0x40000000", "entry = 'start'"][pick(&[0, 1, 2])];
    let bus = |kind: &str| format!("bus = '{kind}'\nmasters = {masters:?}\n{start}\n{interrupts}");
    let systems = [String::new(), "own_system = true".into(), bus("native"), bus("wishbone"), bus("obi"), bus("axi4")];
    let system = &systems[pick(&[0, 1, 2, 3, 4, 5])];
    let contexts = ["", "context = 'task'\n[contexts]", "context = 'task'\nprivilege = 'level'\n[contexts]"];
    let contexts = contexts[pick(&[0, 0, 1, 2])];
    let stores =
        "store = 'any'\nstore_mask = 'bytes'\nstore_address = 'word'\nstore_data = 'word'\ninterrupts_on = 'tx'";
    let has_stores = tap != plain && pick(&[0, 0, 1]) == 1;
    let (stores, tasks) = if has_stores { (stores, "[tasks]\n[interrupts]\na = 'irq'\nb = 'any'") } else { ("", "") };
    let events: String = (0..pick(&[0, 1, 40])).map(|n| format!("own{n} = 'delay(any, 2) > 3'\n")).collect();
    format!(
        "[cpu]\nsources = ['a.v']\ntop = 'a'\nreset = 'rst'\n{tap}\n{system}\n{stores}\n{contexts}\n{tasks}\n[events]\n{events}"
    )
}

fn large_cpu(pick: &mut impl FnMut(&[usize]) -> usize) -> String {
    let keys = "pc = 'long'\nretire = 'any'\ninstruction = 'word'\nnext_pc = 'long'\n";
    let plain = format!("{keys}trap = 'tx'\nmay_wake = 'task'\nexclusive_stalls = true\n");
    let (tap, channel) = [("rvfi = 'two_'\nrvfi_channels = 2", ""), (&plain, ""), (&plain, keys)][pick(&[0, 1, 2])];
    let harts = ["", "harts = ['h0.', 'h1.']", "harts = ['h0.', 'h1.', 'h2.']\nbus_request = 'tx'"][pick(&[0, 1, 2])];
    let system = ["", "own_system = true", "bus = 'axi4'\nmasters = ['x_']"][pick(&[0, 1, 2, 2])];
    let contexts = ["", "context = 'task'\nprivilege = 'level'\nmmu = true\n[contexts]"][pick(&[0, 1])];
    let channels = format!("[[cpu.channel]]\n{channel}").repeat(if channel.is_empty() { 0 } else { pick(&[1, 2, 3]) });
    format!(
        "[cpu]\nsources = ['a.v']\ntop = 'a'\nreset = 'rst'\nisa = 'rv64'\n{tap}\n{harts}\n{system}\n{contexts}\n{channels}\n\
        [events]\nsleep_cycles = 'task'\nflush_cycles = '1'\nown = 'tx'"
    )
}

/// Each number is at one of its limits, or anywhere between.
fn design(random: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[usize]| choices[random.usize(..choices.len())];
    let (cpu, events) = (pick(&[0, 0, 1, 2, 3, 4, 4, 4, 4, 4, 5, 6, 6, 7, 7, 7]), pick(&[1, 2, 3, 16, 17, 33, 64]));
    let names: Vec<String> = ["cycles".into(), "instructions".into()]
        .into_iter()
        .chain((2..).map(|n| format!("e{n}")))
        .take(events)
        .collect();
    let core = [
        (cpu == 0, format!("events = {names:?}")),
        (pick(&[0, 1]) == 1, "address_bits = 64".into()),
        (pick(&[0, 0, 1]) == 1, format!("harts = {}", pick(&[2, 3, 8]))),
        (pick(&[0, 0, 1]) == 1, format!("retire_ports = {}", pick(&[2, 3, 4]))),
        (true, format!("pc_align = {}", pick(&[1, 2, 4]))),
        (
            true,
            format!("lanes = {}\ncounter_bits = {}", pick(&[1, 2, 3, 8, 16, 17, 64]), pick(&[8, 13, 20, 32, 48, 63])),
        ),
        (pick(&[0, 1]) == 1, format!("groups = {}", pick(&[2, 3, 5, 8]))),
        (pick(&[0, 1]) == 1, format!("context_bits = {}", pick(&[1, 2, 9, 30, 32]))),
        (pick(&[0, 1]) == 1, "regions = true".into()),
        (pick(&[0, 1]) == 1, format!("bus = '{}'", ["apb", "wishbone", "axi4-lite"][pick(&[0, 1, 2])])),
    ];
    let sections = [
        format!("[table]\nrows = {}\nbounded_reads = {}", pick(&[4, 8, 64, 1024, 16384]), pick(&[0, 1]) == 1),
        format!("[pool]\nranges = {}\ncounters = {}", pick(&[1, 2, 3, 64]), pick(&[1, 2, 5, 256])),
        format!("[intervals]\nwords = {}", pick(&[16, 1024, 65536])),
        format!("[calls]\npaths = {}\ndepth = {}", pick(&[4, 256, 8192]), pick(&[2, 64, 1024])),
        format!("[contexts]\nslots = {}", pick(&[2, 3, 64, 256])),
        format!(
            "[tasks]\nslots = {}\nmost = {}\nwords = {}",
            pick(&[2, 16, 64]),
            pick(&[4, 256, 1024]),
            pick(&[16, 65536])
        ),
        format!("[sampler]\nwords = {}", pick(&[64, 1024, 65536])),
        "[sensor]".into(),
        format!("[data]\nranges = {}", pick(&[1, 2, 32])),
        format!("[trail]\nwords = {}", pick(&[512, 65536])),
        format!("[jtag]\ncell = '{}'\nuser = {}", ["bscane2", "jtagg"][pick(&[0, 1])], pick(&[1, 2])),
        format!("[system]\nwindow = {}\nevents = {:?}", pick(&[0, 1]) == 1, &["wire0", "wire1"][..pick(&[0, 1, 2])]),
        "[system.loader]\nmemory = [{ start = 0, bytes = 4096 }]".into(),
        format!("[uart]\nbaud = {}", pick(&[300, 115_200, 3_000_000])),
        format!("[ethernet]\nphy = '{}'", ["mii", "rgmii"][pick(&[0, 1])]),
        format!("[console]\nbytes = {}", pick(&[16, 4096])),
        format!("[soc]\nram_kib = {}\nwait_states = {}", pick(&[4, 96, 16384]), pick(&[0, 1, 7, 255])),
        format!("[[memory]]\nstart = {}\nkib = {}", pick(&[0, 0x1000, 0x8000_0000]), pick(&[8, 96, 16384])),
        format!("[[memory]]\nstart = 0x40000000\nkib = {}", pick(&[4, 12, 16384])),
        format!(
            "[devices]\nconsole = 0x10000100\nuart16550 = 0x10000000\ntimer = 0x10000200\nexit = 0x10000300\nhalt = 0x10000400\n\
            finisher = 0x10000500\nperipherals = 0x30000000\nhtif = true\nclint = 0x2000000\nclint_hz = {}",
            pick(&[1, 32768, 12_000_000])
        ),
        format!("[introspection]\ncounters = {}", pick(&[1, 3, 32])),
    ];
    let cpus = [
        "",
        "[cpu]\nkind = 'vexriscv'",
        "[cpu]\nkind = 'vexriscv'\nvariant = 'linux'",
        "[cpu]\nkind = 'leon2'\nsources = ['a.v']",
        &custom_cpu(&mut pick),
        "[cpu]\nkind = 'leon2'",
        &format!(
            "[cpu]\nkind = 'vexriscv'\nvariant = '{}'",
            ["imac", "imac", "lite", "min", "full-cfu"][pick(&[0, 1, 2, 3, 4])]
        ),
        &large_cpu(&mut pick),
    ];
    let mut text = format!("clock_hz = {}\n{}\n[core]\n", pick(&[12_000_000, 50_000_000, 400_000_000]), cpus[cpu]);
    // A line or a section that the rest does not allow is left out.
    let lines = core.into_iter().filter_map(|(is_wanted, line)| is_wanted.then_some(line));
    for more in lines.chain(sections.into_iter().filter(|_| pick(&[0, 1, 1]) == 1)) {
        if Design::parse(&format!("{text}{more}\n")).is_ok() {
            text += &(more + "\n");
        }
    }
    text
}

#[test]
fn no_design_has_a_net_that_is_too_narrow_or_a_module_without_a_comment() {
    let (mut random, mut all) = (fastrand::Rng::with_seed(1), String::new());
    let shipped = ["arty-a7", "colorlight-i5", "ulx3s", "sim", "sim-linux", "leon2"];
    let shipped = shipped.map(|name| std::fs::read_to_string(format!("../bitstreams/{name}.toml")).unwrap());
    let made: Vec<String> = (0..240).map(|_| design(&mut random)).collect();
    for text in shipped.into_iter().chain(made) {
        let Ok(design) = Design::parse(&text) else { continue };
        let target = [Target::Board, Target::Simulator][text.len() % 2];
        let is_custom = text.contains("top = ");
        let wiring = if is_custom { design.wire(signals(&mut random)).unwrap() } else { Default::default() };
        let target = if design.board.is_some() { Target::Bitstream } else { target };
        let mut files = generate_wired(&design, &wiring, target).files;
        files.extend(design.board.iter().map(|it| board::files(&design, it).remove(0)));
        for file in files {
            let lines: Vec<&str> = file.text.lines().collect();
            let bare = lines.windows(2).find(|pair| pair[1].starts_with("module ") && !pair[0].starts_with("// "));
            assert_eq!(bare, None, "{text}");
        }
        parts::counter_per_pair(&design, 3);
        all += &text;
    }
    for part in [
        "[calls]",
        "[contexts]",
        "[sensor]",
        "[tasks]",
        "[data]",
        "[trail]",
        "[interrupts]",
        "[ethernet]",
        "[console]",
        "[introspection]",
        "groups",
        "axi4-lite",
        "leon2",
        "rvfi",
        "wishbone'\nmasters",
        "privilege",
        "obi",
        "'axi4'",
        "own_system",
        "compressed",
        "imac",
        "[[memory]]",
        "[devices]",
        "[jtag]",
        "[system.loader]",
        "address_bits",
        "retire_ports",
        "rvfi_channels",
        "cpu.channel",
        "bus_request",
    ] {
        assert!(all.matches(part).count() > 3, "few designs have {part}");
    }
}
