//! Maps, listings and raw images, all made by the real tools. The ELF file of the same build is the reference.

use crate::rig::{Desk, block_on, fixture, repository, succeed, text};
use statsmod::flow::Linpack;
use statsmod::program::{Function, Placement, Program, ProgramError, Source, Symbols};
use statsmod_spec::Design;
use std::collections::BTreeSet;

/// Makes `awkward.elf` with `flags`, and all the other forms of it.
fn awkward(flags: &str) -> Desk {
    let desk = Desk::new();
    succeed(
        desk.command("sh", "")
            .arg(repository("tests/fixtures/awkward/build.sh"))
            .arg(desk.path(""))
            .args(flags.split_whitespace()),
    );
    convert(&desk, "riscv64-unknown-elf", "awkward.elf");
    desk
}

fn convert(desk: &Desk, tools: &str, elf: &str) {
    desk.shell(&format!(
        "for form in binary srec ihex; do {tools}-objcopy -O $form {elf} $form; done
         {tools}-objcopy --only-keep-debug {elf} debug; {tools}-strip -o stripped {elf}
         {tools}-nm -S {elf} > sized; {tools}-nm -n {elf} > plain"
    ));
}

fn source(desk: &Desk, name: &str) -> Source {
    Source::read(&desk.path(name)).unwrap()
}

fn parse(bytes: impl Into<Vec<u8>>) -> Result<Symbols, ProgramError> {
    Symbols::parse(&Source { name: "listing".into(), bytes: bytes.into() })
}

fn pair(desk: &Desk, program: &str, symbols: &str) -> Result<Program, ProgramError> {
    Program::assemble(&source(desk, program), Some(Symbols::read(&desk.path(symbols))?), &Placement::default())
}

/// The functions of the ELF file that `found` lacks, or gives another name or range.
fn wrong(desk: &Desk, elf: &str, found: &[Function]) -> BTreeSet<String> {
    let right = Program::read(&desk.path(elf)).unwrap();
    let is_found = |right: &Function| found.iter().any(|one| (&one.name, &one.range) == (&right.name, &right.range));
    right.functions().iter().filter(|right| !is_found(right)).map(|right| right.name.clone()).collect()
}

/// The functions that no reader can get right from the listing in that column of listings.tsv.
fn beyond(column: usize) -> BTreeSet<String> {
    let table = fixture("awkward/listings.tsv");
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    rows.filter(|row| row[column].starts_with("END") || row[column] == "MISSING").map(|row| row[1].into()).collect()
}

#[test]
fn every_form_of_nm_output_gives_the_best_that_it_can() {
    let desk = awkward("");
    let mut without_sizes = beyond(2);
    // The data symbol after it says where it ends.
    assert!(without_sizes.remove("in_odd_section"));
    let sized = ["-S", "-nS", "-Sp", "-Srn", "-Sl", "-SA", "-Sa", "-S --special-syms", "-P", "-PAl", "-f sysv"];
    for (options, expected) in [(&sized[..], BTreeSet::new()), (&["", "-n", "-p", "-l"], without_sizes)] {
        for option in options {
            let symbols = parse(desk.shell(&format!("riscv64-unknown-elf-nm {option} awkward.elf"))).unwrap();
            assert_eq!(wrong(&desk, "awkward.elf", symbols.functions()), expected, "nm {option}");
            assert_eq!(symbols.warnings(), [""; 0], "nm {option}");
            for never in ["magic_number", "no_bytes", "_stext", "_etext", "__fast_end", "seed", ".text"] {
                assert!(symbols.functions().iter().all(|function| function.name != never), "nm {option}: {never}");
            }
        }
    }
    for option in ["-SC", "-SCl", "-PC", "-C -f sysv"] {
        let symbols = parse(desk.shell(&format!("riscv64-unknown-elf-nm {option} awkward.elf"))).unwrap();
        // binutils writes the constants in Rust's names in its own way.
        assert!(wrong(&desk, "awkward.elf", symbols.functions()).iter().all(|name| name.contains("fold")), "{option}");
    }
    let globals = parse(desk.shell("riscv64-unknown-elf-nm -g awkward.elf")).unwrap();
    assert!(globals.warnings()[0].contains("only global symbols"));
}

#[test]
fn a_gnu_map_gives_65_ranges_however_it_was_written_and_says_what_it_hides() {
    let desk = awkward("");
    let map = desk.read("awkward.map");
    let clean = parse(map.clone()).unwrap();
    assert_eq!(wrong(&desk, "awkward.elf", clean.functions()), beyond(4));
    assert!(clean.functions().iter().all(|function| function.name != "never_linked" && function.name != "__clz_tab"));
    let warnings = clean.warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("hides the static functions of 1.o, 5.o"), "{warnings:?}");

    let is_symbol = |line: &str| line.starts_with("      ") && line.split_whitespace().count() == 2;
    let mut lines: Vec<&str> = map.lines().collect();
    lines.chunk_by_mut(|a, b| is_symbol(a) && is_symbol(b)).for_each(<[&str]>::reverse);
    let windows = map.replace(desk.path("").to_str().unwrap(), r"C:\Program Files (x86)\my work\").replace('/', "\\");
    let translated =
        ["Discarded input sections", "Memory Configuration", "Linker script and memory map", "load address"];
    for (how, bytes) in [
        ("out of order", lines.join("\n").into_bytes()),
        ("Windows", windows.replace('\n', "\r\n").into_bytes()),
        (
            "translated",
            translated.iter().fold(map.clone(), |map, words| map.replace(words, "mémoire de 載入")).into_bytes(),
        ),
        ("wide", map.replace("0x0000000040", "0x40").replace("0x40", "0x0000000040").into_bytes()),
        ("UTF-16", format!("\u{feff}{map}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ] {
        let symbols = parse(bytes).unwrap();
        assert_eq!((symbols.functions(), symbols.warnings()), (clean.functions(), clean.warnings()), "{how}");
    }
    assert!(
        parse(&map[..map.find(" .text.ping").unwrap()])
            .unwrap()
            .warnings()
            .iter()
            .any(|one| one.contains("last lines"))
    );
}

#[test]
fn an_lld_map_gives_every_range() {
    let desk = awkward("-mno-relax");
    desk.shell(&format!(
        "ld.lld -T {} --gc-sections -Map lld.map -o awkward.elf [1-8].o \
         /usr/lib/picolibc/riscv64-unknown-elf/lib/rv32im/ilp32/libc.a \
         $(riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -print-libgcc-file-name)",
        repository("tests/fixtures/awkward/awkward.ld").display()
    ));
    convert(&desk, "riscv64-unknown-elf", "awkward.elf");
    let program = pair(&desk, "binary", "lld.map").unwrap();
    assert_eq!(wrong(&desk, "awkward.elf", program.functions()), BTreeSet::new());
    assert_eq!(program.warnings(), [""; 0]);
}

#[test]
fn every_form_of_a_program_is_placed_as_its_elf_file_is_with_no_false_alarm() {
    let sparc = Desk::new();
    let leon2 = Design::parse("[cpu]\nkind = 'leon2'\n").unwrap();
    sparc.write("awkward.elf", block_on(Linpack { order: 4, repeats: 1 }.build(&leon2)).unwrap());
    convert(&sparc, "sparc64-linux-gnu", "awkward.elf");
    let all = ["sized", "plain", "debug", "awkward.elf", "awkward.map"];
    let compressed = awkward("-march=rv32imc_zifencei");
    for (desk, listings) in
        [(awkward(""), &all[..]), (awkward("-mno-relax -O0"), &all), (compressed, &all), (sparc, &all[..4])]
    {
        let elf = Program::read(&desk.path("awkward.elf")).unwrap();
        for form in ["binary", "srec", "ihex", "stripped", "awkward.elf"] {
            for listing in listings {
                let program = pair(&desk, form, listing).unwrap_or_else(|error| panic!("{form}, {listing}: {error}"));
                let facts = |one: &Program| (one.isa, one.instruction_align, one.entry, one.segments[0].address);
                assert_eq!(facts(&program), facts(&elf), "{form}, {listing}");
                let expected = |warning: &String| warning.contains("hides") || warning.contains("`_start` is taken");
                assert!(program.warnings().iter().all(expected), "{form}, {listing}: {:?}", program.warnings());
                // Only sections say where copied code is kept.
                let known = |function: &&Function| !function.name.starts_with("fast") || !all[..2].contains(listing);
                for Function { range, name, .. } in elf.functions().iter().filter(known) {
                    let code = program.code_at(range.clone());
                    assert!(code.is_some() && code == elf.code_at(range.clone()), "{form}, {listing}: {name}");
                }
            }
        }
    }
}

#[test]
fn a_raw_image_counts_as_its_elf_file_does_and_its_profile_keeps_the_warning() {
    let desk = awkward("");
    let whole = desk.profile("awkward.elf --until halt");
    for arguments in ["srec --symbols debug", "ihex --symbols awkward.elf"] {
        assert_eq!(desk.profile(&format!("{arguments} --until halt")).rows, whole.rows, "{arguments}");
    }
    assert_eq!(desk.profile("binary --range 0..0xffffffff --until 0x40000058").total, whole.total);

    let run = desk.run("profile binary --symbols awkward.map --until halt --format csv -o saved.json");
    assert!(text(&run.stderr).contains("warning: awkward.map hides the static functions"));
    assert!(succeed(&mut desk.statsmod("report saved.json")).contains("WARNING: awkward.map hides"));
    // The map lacks the hottest function, but the calls in the image show where it is.
    let saved = statsmod::profile::Profile::read(&desk.path("saved.json")).unwrap();
    assert_eq!(crate::rig::row(&saved, "unnamed@0x40000700"), crate::rig::row(&whole, "static_hot_spot"));
    assert_eq!(crate::rig::row(&saved, "plain_first"), crate::rig::row(&whole, "plain_first"));
}

#[test]
fn symbols_of_another_build_are_refused() {
    let (desk, other) = (awkward(""), awkward("-Os"));
    let listings = ["sized", "plain", "debug", "awkward.elf", "awkward.map"];
    for (old, new) in [(&desk, &other), (&other, &desk)] {
        for listing in listings {
            new.write("stale", source(old, listing).bytes);
            for form in ["binary", "srec", "stripped", "awkward.elf"] {
                let result = pair(new, form, "stale");
                assert!(matches!(result, Err(ProgramError::Mismatch(..))), "{form}, {listing}: {:?}", result.err());
            }
        }
    }
    // One instruction more in one function, in an image that is padded to a fixed size.
    for (name, extra) in [("before", ""), ("after", "nop")] {
        let function = |n: u32| {
            format!(
                ".globl f{n}\nf{n}: {}\n{}ret\n",
                if n == 9 { extra } else { "" },
                "addi a0, a0, 1\n".repeat(2 + n as usize % 5)
            )
        };
        let calls: String = (0..14).map(|n| format!("call f{n}\n")).collect();
        desk.compile(
            "main.S",
            &format!(".globl main\nmain: {calls} ret\nlocal: ret\n{}", (0..14).map(function).collect::<String>()),
        );
        desk.shell(&format!(
            "riscv64-unknown-elf-objcopy -O binary --pad-to 0x40002000 program.elf {name}.bin
            riscv64-unknown-elf-nm program.elf > {name}.txt"
        ));
    }
    assert_eq!(pair(&desk, "after.bin", "after.txt").unwrap().warnings(), [""; 0]);
    assert!(desk.error("symbols after.bin --symbols before.txt").contains("it puts `f10` at"));
}

#[test]
fn a_file_that_would_be_misread_is_refused_with_the_cause() {
    let desk = awkward("");
    desk.shell(
        "nm=riscv64-unknown-elf-nm; $nm -td awkward.elf > decimal; $nm --size-sort awkward.elf > sizes; $nm 2.o > object
         $nm [1-3].o > several; sed '9s/ /?/' plain > damaged; : > empty
         head -c 2000 binary > short; cat binary binary > long; sed 9d srec > hole; sed '$d' srec > endless
         sed '3s/^S3154/S3155/' srec > wrong.srec; sed '3s/^:10/:11/' ihex > wrong.hex; sed 's/^ *//' awkward.map > flat
         sed s/elf32-littleriscv/elf32-sparc/ awkward.map > sparc.map
         riscv64-unknown-elf-objcopy -I binary -O binary --reverse-bytes=2 binary swapped",
    );
    for (arguments, cause) in [
        ("symbols decimal", "is in decimal"),
        ("symbols sizes", "not of addresses"),
        ("symbols object", "not of addresses"),
        ("symbols several", "one linked program"),
        ("symbols damaged", "damaged, line 9"),
        ("symbols empty", "a linker's map or `nm` output"),
        ("symbols binary", "a linker's map or `nm` output"),
        ("symbols flat", "indentation"),
        ("profile binary", "--symbols"),
        ("profile awkward.map --symbols binary", "a linker's map or `nm` output"),
        ("profile short --symbols awkward.map", "the image is 0x40000000..0x400007d0"),
        ("profile short --symbols plain", "ends inside `guarded.part.0`"),
        ("profile long --symbols awkward.map", "sections end at 0x40001118"),
        ("profile hole --symbols awkward.map", "it has a section at 0x40000000"),
        ("profile endless --symbols sized", "no end record"),
        ("profile wrong.srec --symbols sized", "line 3: the record has the wrong checksum"),
        ("profile wrong.hex --symbols sized", "wrong.hex, line 3"),
        ("profile swapped --symbols sized", "byte order"),
        ("profile binary --symbols sparc.map", "it is for SPARC"),
        ("profile binary --symbols sized --load-address 0x40000010", "not the same build"),
        ("profile srec --symbols sized --load-address 0", "leave --load-address out"),
        ("profile binary --symbols sized --entry 0x50000000", "correct --entry"),
    ] {
        let error = desk.error(arguments);
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn a_program_at_address_0_keeps_its_first_functions() {
    let desk = Desk::new();
    desk.write("main.c", "__thread int a = 1, b = 2; int unused(void) { return 1; }\nint f(void) { return a + b; }\nint _start(void) { return f() + 1; }");
    desk.shell("riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -g -nostdlib -ffunction-sections -Wl,-Ttext=0,--gc-sections,-Map=map main.c");
    convert(&desk, "riscv64-unknown-elf", "a.out");
    for listing in ["map", "sized"] {
        let program = pair(&desk, "binary", listing).unwrap();
        assert_eq!(program.functions(), Program::read(&desk.path("a.out")).unwrap().functions(), "{listing}");
    }
    assert_eq!(pair(&desk, "srec", "map").unwrap().warnings(), [""; 0]);
    assert!(!wrong(&desk, "a.out", pair(&desk, "binary", "plain").unwrap().functions()).contains("f"));
}

#[test]
fn no_damage_to_a_listing_or_an_image_causes_a_panic() {
    let desk = awkward("");
    desk.shell("riscv64-unknown-elf-nm -P awkward.elf > posix");
    let mut random = fastrand::Rng::with_seed(5);
    let programs = ["binary", "srec", "ihex", "stripped"].map(|name| source(&desk, name));
    let listings = ["sized", "plain", "posix", "debug", "awkward.map"].map(|name| source(&desk, name));
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut files = [random.choice(&programs).unwrap().clone(), random.choice(&listings).unwrap().clone()];
        let bytes = &mut files[random.usize(..2)].bytes;
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"0048ff \n\xc3").unwrap();
        }
        let result = Symbols::parse(&files[1])
            .and_then(|symbols| Program::assemble(&files[0], Some(symbols), &Placement::default()));
        if let Ok(program) = result {
            assert!(program.functions().windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
            assert!(program.functions().iter().all(|function| !function.range.is_empty()));
            accepted += 1;
        }
    }
    assert!(accepted > 500, "{accepted}");
}
