//! A RAM that synthesis tools infer.

use super::*;

/// One write port and one read port. `read_data` comes one clock after `read`, and then holds.
///
/// Reading a word in the clock that writes it gives an undefined value, as block RAMs do, unless
/// the RAM was made with [`Ram::reading_old_data`]. Defining `STATSMOD_POISON_COLLISIONS` makes
/// that value wrong in simulation, which shows that nothing relies on it.
///
/// Defining `STATSMOD_FAST_RAM` makes the write a blocking one. It comes after the only read, so
/// the behaviour is the same, and Verilator need not queue it. It also leaves the zeroing of a large
/// RAM to the simulator.
#[derive(LogicBlock, Default)]
pub(crate) struct Ram {
    /// One bit, or one for each byte.
    pub write: Input,
    pub write_address: Input,
    pub write_data: Input,
    pub read: InputBit,
    pub read_address: Input,
    pub read_data: Output,
    _words: usize,
    _width: usize,
    _bytewise: bool,
    _old_data: bool,
    _zeroed: bool,
}

/// Yosys takes minutes to unroll a longer `initial` loop. Block RAM powers up as zero without one.
const LONGEST_SYNTHESISED_FILL: usize = 4096;

impl Ram {
    pub fn new(words: usize, width: usize) -> Self {
        let address = || Input::new(index_bits(words).max(1));
        Self {
            write: Input::new(1),
            write_address: address(),
            write_data: Input::new(width),
            read_address: address(),
            read_data: Output::new(width),
            _words: words.max(2),
            _width: width,
            ..Self::default()
        }
    }

    pub fn bytewise(self) -> Self {
        Self { write: Input::new(self._width / 8), _bytewise: true, ..self }
    }

    pub fn reading_old_data(self) -> Self {
        Self { _old_data: true, ..self }
    }

    /// Holds zeros at power-up. Reset never changes a RAM.
    pub fn zeroed(self) -> Self {
        Self { _zeroed: true, ..self }
    }

    fn fill(&self) -> String {
        let (words, width) = (self._words, self._width);
        let fill = format!("  integer i;\n  initial for (i = 0; i < {words}; i = i + 1) words[i] = {width}'d0;\n");
        match (self._zeroed, words > LONGEST_SYNTHESISED_FILL) {
            (false, _) => String::new(),
            (true, false) => fill,
            (true, true) => format!("`ifndef SYNTHESIS\n`ifndef STATSMOD_FAST_RAM\n{fill}`endif\n`endif\n"),
        }
    }

    fn writes(&self, arrow: &str) -> String {
        if !self._bytewise {
            return format!("    if (write) words[write_address] {arrow} write_data;\n");
        }
        let byte = |n: usize| {
            let bits = format!("[{}:{}]", 8 * n + 7, 8 * n);
            format!("    if (write[{n}]) words[write_address]{bits} {arrow} write_data{bits};\n")
        };
        (0..self._width / 8).map(byte).collect()
    }
}

impl Logic for Ram {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let (attribute, poison) = if self._old_data {
            ("", "")
        } else {
            (
                "(* no_rw_check *) ",
                "`ifdef STATSMOD_POISON_COLLISIONS\n    \
                 if (read && |write && write_address == read_address) word <= ~(words[read_address] | write_data);\n`endif\n",
            )
        };
        Verilog::Custom(format!(
            "  {attribute}reg [{top}:0] words [0:{last}];\n  reg [{top}:0] word;\n{fill}  \
             always @(posedge clk) begin\n    if (read) word <= words[read_address];\n{poison}\
             `ifdef STATSMOD_FAST_RAM\n{fast_writes}`else\n{writes}`endif\n  end\n  \
             assign read_data = word;\n",
            top = self._width - 1,
            last = self._words - 1,
            fill = self.fill(),
            writes = self.writes("<="),
            fast_writes = self.writes("="),
        ))
    }
}
