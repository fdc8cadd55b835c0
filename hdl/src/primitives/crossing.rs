//! The only ways from one clock to another.

use super::*;

/// Two flip-flops for each bit. `far` must come straight from a register, and at most one of its
/// bits may change at a time. Constraints find the registers by the prefix `crossing_`.
#[derive(LogicBlock, Default)]
pub(crate) struct Synchroniser {
    pub far: Input,
    pub near: Output,
    _width: usize,
}

impl Synchroniser {
    pub fn new(width: usize) -> Self {
        Self { far: Input::new(width), near: Output::new(width), _width: width }
    }
}

impl Logic for Synchroniser {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let (width, top) = (self._width, self._width - 1);
        Verilog::Custom(format!(
            "  (* ASYNC_REG = \"TRUE\" *) reg [{top}:0] crossing_first;\n  \
             (* ASYNC_REG = \"TRUE\" *) reg [{top}:0] crossing_second;\n  \
             initial crossing_first = {width}'d0;\n  initial crossing_second = {width}'d0;\n  \
             always @(posedge clk) begin\n    crossing_first <= far;\n    crossing_second <= crossing_first;\n  end\n  \
             assign near = crossing_second;\n"
        ))
    }
}

/// A count that a [`Synchroniser`] can carry, as `gray`. Both outputs are registers.
#[derive(LogicBlock, Default)]
pub(crate) struct GrayCounter {
    pub step: InputBit,
    pub count: Output,
    pub gray: Output,

    following: Wire,
    binary: Reg,
    code: Reg,
}

impl GrayCounter {
    pub fn new(width: usize) -> Self {
        Self {
            count: Output::new(width),
            gray: Output::new(width),
            following: Wire::new(width),
            binary: Reg::new(width),
            code: Reg::new(width),
            ..Self::default()
        }
    }
}

impl Logic for GrayCounter {
    #[hdl_gen]
    fn update(&mut self) {
        self.count.next = self.binary.val();
        self.gray.next = self.code.val();
        self.following.next = self.binary.val() + 1;
        if self.step.val() {
            self.binary.next = self.following.val();
            self.code.next = self.following.val() ^ self.following.val() >> 1;
        }
    }
}

/// Carries a reset of any length to another clock, however slow, and waits for one that is absent.
#[derive(LogicBlock, Default)]
pub(crate) struct ResetBridge {
    /// The other clock.
    pub there_clk: InputBit,
    /// The reset, on the other clock.
    pub far_reset: OutputBit,
    /// The other side has yet to come out of reset. Whatever talks to it must stay in reset too.
    pub pending: OutputBit,

    asking: RegBit,
    there: Synchroniser,
    back: Synchroniser,
}

impl ResetBridge {
    pub fn new() -> Self {
        Self { asking: RegBit::of(true), there: Synchroniser::new(1), back: Synchroniser::new(1), ..Self::default() }
    }
}

impl Logic for ResetBridge {
    #[hdl_gen]
    fn update(&mut self) {
        self.there.far.next = self.asking.val().to_bits();
        self.back.far.next = self.there.near.val();
        self.far_reset.next = self.there.near.val().any();
        self.pending.next = self.asking.val() || self.back.near.val().any();
        if self.back.near.val().any() {
            self.asking.next = false;
        }
    }
}

/// A RAM with one of its two ports on `far_clk`. `read_data` comes one clock after `read`, and then
/// holds. A word is defined only once a [`Synchroniser`] has told the reader that it was written.
#[derive(LogicBlock, Default)]
pub(crate) struct DualClockRam {
    pub far_clk: InputBit,
    pub write: InputBit,
    pub write_address: Input,
    pub write_data: Input,
    pub read: InputBit,
    pub read_address: Input,
    pub read_data: Output,
    _words: usize,
    _width: usize,
    _written_from_afar: bool,
}

impl DualClockRam {
    pub fn read_from_afar(words: usize, width: usize) -> Self {
        Self {
            write_address: Input::new(index_bits(words)),
            write_data: Input::new(width),
            read_address: Input::new(index_bits(words)),
            read_data: Output::new(width),
            _words: words,
            _width: width,
            ..Self::default()
        }
    }

    pub fn written_from_afar(words: usize, width: usize) -> Self {
        Self { _written_from_afar: true, ..Self::read_from_afar(words, width) }
    }
}

impl Logic for DualClockRam {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let (writer, reader) = if self._written_from_afar { ("far_clk", "clk") } else { ("clk", "far_clk") };
        Verilog::Custom(format!(
            "  (* ram_style = \"block\" *) reg [{top}:0] words [0:{last}];\n  reg [{top}:0] word;\n  \
             always @(posedge {writer}) if (write) words[write_address] <= write_data;\n  \
             always @(posedge {reader}) if (read) word <= words[read_address];\n  \
             assign read_data = word;\n",
            top = self._width - 1,
            last = self._words - 1,
        ))
    }
}
