use super::Library;
use crate::primitives::*;
use std::process::Command;

/// Expressions on which rust-hdl's own Verilog differs from its Rust.
#[derive(LogicBlock, Default)]
struct Traps {
    a: Input<8>,
    b: Input<8>,
    result: Vec<Output<12>>,
    table: Vec<Fixed>,
    gathered: Wire<8>,
}

impl Logic for Traps {
    #[hdl_gen]
    fn update(&mut self) {
        self.result[0].next = ((self.a.val() + 1).get_bits::<8>(0) == 0).to_bits();
        self.result[1].next = (!self.a.val() == 0).to_bits();
        self.result[2].next = (self.a.val() + 1) >> 1;
        self.result[3].next = self.a.val() + self.b.val();
        self.result[4].next = !self.b.val();
        self.result[5].next = (self.a.val() & self.b.val() == 2).to_bits();
        self.result[6].next = (self.b.val() - self.a.val()) >> 60;
        self.result[7].next = (self.a.val() ^ self.b.val()).get_bits::<3>(self.b.val());
        self.result[8].next = self.a.val() << self.b.val() >> 2;
        self.result[9].next = self.table[self.b.val().index()].val();
        self.result[10].next = (!(self.a.val() > self.b.val() || self.a.val() >= 300)).to_bits() << 11;
        self.gathered.next = 0.into();
        for i in 0..8 {
            self.gathered.next = self.gathered.val() << 1 | self.a.val().get_bit(i);
        }
        match (self.a.val() + self.b.val()).index() {
            257 => self.result[11].next = 1.into(),
            1 => self.result[11].next = 2.into(),
            _ => self.result[11].next = self.gathered.val(),
        }
    }
}

#[test]
fn icarus_computes_what_rust_computes() {
    let mut block =
        Traps { result: many(12, |_| Output::default()), table: many(7, |n| Fixed::of(n * n + 3)), ..Traps::default() };
    let mut library = Library::default();
    library.add("traps", &block);
    let names = many(12, |n| format!("dut.result_{n}")).join(", ");
    let mut bench = library.file(&[]) + "module bench; reg [7:0] a, b; traps dut(.a(a), .b(b)); initial begin\n";
    let mut expected = String::new();
    for (a, b) in [0, 1, 2, 3, 127, 128, 170, 254, 255].into_iter().flat_map(|a| (0..7).map(move |b| (a, b))) {
        (block.a.next, block.b.next) = (Word(a), Word(b));
        block.update();
        expected += &(block.result.iter().map(|net| format!("{} ", net.val().0)).collect::<String>() + "\n");
        bench += &format!("a = {a}; b = {b}; #1 $display(\"{}\", {names});\n", "%0d ".repeat(12));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bench.v"), bench + "end endmodule\n").unwrap();
    let script = "iverilog -g2001 -o bench bench.v && vvp bench";
    let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
}

#[derive(LogicBlock, Default)]
struct Latch {
    open: InputBit,
    held: OutputBit,
}

impl Logic for Latch {
    #[hdl_gen]
    fn update(&mut self) {
        if self.open.val() {
            self.held.next = true;
        }
    }
}

#[test]
#[should_panic(expected = "not assigned on every path")]
fn a_latch_is_refused() {
    Library::default().add("latch", &Latch::default());
}

#[test]
fn identical_blocks_share_one_module() {
    let design = statsmod_spec::Design::parse("[core]\nlanes = 12").unwrap();
    let text = &crate::generate(&design, crate::Target::Board).files[0].text;
    assert_eq!(text.matches("\nmodule statsmod_bank (").count(), 1);
    assert!(!text.contains("statsmod_bank_2") && !text.contains('$'));
}
