//! Mistakes get one line that names the cause, and lose nothing.

use crate::rig::{Desk, succeed, text};

#[test]
fn each_mistake_is_named() {
    let desk = Desk::new();
    desk.awkward();
    desk.write("typo.toml", "[table]\n\nrow = 8\n");
    desk.write("size.toml", "[table]\nrows = 1000\n");
    desk.write("core.toml", "");
    desk.write("tiny.toml", "[cpu]\nkind = 'vexriscv'\n[soc]\nram_kib = 8\n");
    desk.write("main.c", "void _start(void) { for (;;); }");
    desk.shell(
        "head -c 3000 awkward.elf > cut.elf; riscv64-unknown-elf-strip -o stripped.elf awkward.elf
         cc='riscv64-unknown-elf-gcc -nostdlib main.c'; $cc -o wide.elf; cc=\"$cc -mabi=ilp32\"
         $cc -march=rv32imc -o compressed.elf; $cc -march=rv32im -o low.elf; $cc -march=rv32im -c -o object.o
         cp awkward.elf arm.elf; printf '\\050' | dd of=arm.elf bs=1 seek=18 conv=notrunc 2>&1; truncate -s 2G huge.elf",
    );
    for (arguments, cause) in [
        ("generate typo.toml -o out", "typo.toml, line 3: unknown key `row`"),
        ("generate size.toml -o out", "line 2: `table.rows` is 1000; it must be a power of two"),
        ("generate awkward.elf -o out", "awkward.elf, line 1"),
        ("profile absent.elf", "cannot read absent.elf"),
        ("profile main.c", "not an ELF file"),
        ("profile huge.elf", "over the limit of 1024 MiB"),
        ("profile cut.elf", "truncated"),
        ("profile stripped.elf", "stripped"),
        ("symbols stripped.elf", "stripped"),
        ("profile wide.elf --design sim", "is for 64-bit RISC-V"),
        ("profile arm.elf", "another architecture"),
        ("profile compressed.elf --design sim", "-march=rv32im"),
        ("profile object.o", "link it"),
        ("profile low.elf --design sim", "does not fit"),
        ("profile awkward.elf --design tiny.toml", "does not fit"),
        ("profile awkward.elf --design core.toml", "no CPU"),
        ("profile awkward.elf --events cycles,icache_mises", "did you mean `icache_misses`"),
        ("profile awkward.elf --until hlat", "did you mean `halt`"),
        ("profile awkward.elf --functions main,recurze", "did you mean `recurse`"),
        ("profile awkward.elf --from helper", "0x40000654, 0x40000690"),
        ("profile awkward.elf --from 0x40000002", "no instruction starts"),
        ("profile awkward.elf --range 8..4", "not a range"),
        ("profile awkward.elf -o absent/profile.json", "cannot write absent/profile.json"),
        ("profile awkward.elf -o ./awkward.elf", "would be lost"),
        ("profile awkward.elf --device serial:absent", "cannot open serial:absent"),
        ("profile awkward.elf --design tiny.toml -o tiny.toml", "would be lost"),
        ("profile awkward.elf --from main --cycles 100", "window of 100 cycles ended"),
        ("profile awkward.elf --from 0x50000000", "never reached --from"),
        ("sim --pty main.c", "main.c exists"),
        ("report main.c", "not a sound profile"),
    ] {
        let line = desk.error(arguments);
        assert!(line.contains(cause), "{arguments}: {line}");
    }
    assert!(!desk.path("out").exists() && desk.read("main.c").starts_with("void"));
}

#[test]
fn wrong_usage_exits_with_2() {
    for arguments in
        ["", "profile", "profile a.elf --device usb", "profile a.elf --max-cycles 0", "report a --format pdf"]
    {
        assert_eq!(Desk::new().run(arguments).status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn a_missing_tool_is_named_with_the_way_to_install_it() {
    let desk = Desk::new();
    for arguments in ["demo", "doctor"] {
        let output =
            desk.statsmod(arguments).env("PATH", "").env("STATSMOD_CACHE", desk.path("cache")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&[output.stdout, output.stderr].concat()).contains("apt install gcc-riscv64-unknown-elf"));
    }
    assert!(succeed(&mut desk.statsmod("doctor")).contains("Verilator 5"));
}

#[test]
fn a_silent_port_is_reported() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let (desk, master) = (Desk::new(), openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let port = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    assert!(desk.error(&format!("doctor --device serial:{port}")).contains("no answer from serial:"));
}

#[test]
fn a_design_as_windows_saves_it_gives_the_same_verilog() {
    let desk = Desk::new();
    let clean = "# größe\n[table]\nrows = 8\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let verilog = [clean.as_bytes(), windows.as_bytes(), &wide].map(|bytes| {
        desk.write("design.toml", bytes);
        succeed(&mut desk.statsmod("generate design.toml -o ."));
        desk.read("statsmod.v")
    });
    assert!(verilog[0] == verilog[1] && verilog[0] == verilog[2]);
}

#[test]
fn a_listing_with_no_break_spaces_gives_the_same_rows_and_one_in_latin_1_says_so() {
    let desk = Desk::new();
    desk.awkward();
    let symbols = |bytes: Vec<u8>| {
        desk.write("symbols.txt", bytes);
        let output = desk.run("symbols symbols.txt --format json");
        (text(&output.stdout), text(&output.stderr))
    };
    let latin_1 = |text: &str| text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect();
    for clean in [desk.shell("riscv64-unknown-elf-nm -S awkward.elf"), desk.read("awkward.map")] {
        let expected = symbols(clean.clone().into());
        assert!(expected.0.contains("\"recurse\""));
        for pasted in [clean.replace(' ', "\u{a0}"), clean.replace('\n', "\u{a0}\n")] {
            assert_eq!(symbols(pasted.clone().into()), expected);
            let (_, said) = symbols(latin_1(&pasted));
            assert!(said.contains("not UTF-8"), "{said}");
        }
        let accented = clean.replace("recurse", "récurse");
        assert_eq!(symbols(accented.clone().into()).0, expected.0.replace("recurse", "récurse"));
        assert!(symbols(latin_1(&accented)).1.contains("is not UTF-8, so names such as `r\u{fffd}curse`"));
    }
}

#[test]
fn a_no_break_space_in_a_flag_is_named() {
    let desk = Desk::new();
    desk.awkward();
    for (flags, status) in [
        (&["--until\u{a0}halt"][..], 2),
        (&["--cycles", "1\u{a0}000"], 2),
        (&["--by", "line\u{a0}"], 2),
        (&["--until", "halt\u{a0}"], 1),
    ] {
        let output = desk.statsmod("profile awkward.elf").args(flags).output().unwrap();
        let said = text(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains("has a no-break space (U+00A0)"), "{said}");
    }
}
