//! Pins that carry a value at each edge of the clock.

use super::*;

/// What the pins' registers are made of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Cells {
    /// Verilog that any tool reads.
    #[default]
    Behavioural,
    /// With this many steps of delay at the pin.
    Ecp5(u32),
    Xc7,
}

/// `cell` once for each bit `i`.
fn for_each_bit(width: usize, cell: &str) -> String {
    // A port of one bit is a scalar, which takes no index.
    let cell = if width == 1 { cell.replace("[i]", "") } else { cell.into() };
    let cell: String = cell.lines().map(|line| format!("    {line}\n")).collect();
    format!("  genvar i;\n  generate for (i = 0; i < {width}; i = i + 1) begin : lane\n{cell}  end endgenerate\n")
}

fn ecp5_delay(steps: u32, from: &str, to: &str) -> String {
    format!("DELAYG #(.DEL_MODE(\"SCLK_ALIGNED\"), .DEL_VALUE({steps})) delay (.A({from}), .Z({to}));")
}

/// What the pins held at a rising edge and at the falling edge after it, both from a later rising edge.
#[derive(LogicBlock, Default)]
pub(crate) struct DdrInput {
    pub pins: Input,
    pub rising: Output,
    pub falling: Output,
    _width: usize,
    _cells: Cells,
}

impl DdrInput {
    pub fn new(width: usize, cells: Cells) -> Self {
        let (rising, falling) = (Output::new(width), Output::new(width));
        Self { pins: Input::new(width), rising, falling, _width: width, _cells: cells }
    }
}

impl Logic for DdrInput {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let cell = match self._cells {
            Cells::Behavioural => "reg at_rise, at_fall;\nreg [1:0] pair;\n\
                always @(posedge clk) {pair, at_rise} <= {at_fall, at_rise, pins[i]};\n\
                always @(negedge clk) at_fall <= pins[i];\n\
                assign {falling[i], rising[i]} = pair;"
                .into(),
            Cells::Ecp5(steps) => format!(
                "wire late;\n{}\nIDDRX1F ddr (.SCLK(clk), .RST(1'b0), .D(late), .Q0(rising[i]), .Q1(falling[i]));",
                ecp5_delay(steps, "pins[i]", "late")
            ),
            Cells::Xc7 => "IDDR #(.DDR_CLK_EDGE(\"SAME_EDGE_PIPELINED\")) ddr (\n  \
                .C(clk), .CE(1'b1), .R(1'b0), .S(1'b0), .D(pins[i]), .Q1(rising[i]), .Q2(falling[i]));"
                .into(),
        };
        Verilog::Custom(for_each_bit(self._width, &cell))
    }
}

/// Takes both values at a rising edge. The pins show `rising` while the clock is high, and then `falling`.
#[derive(LogicBlock, Default)]
pub(crate) struct DdrOutput {
    pub rising: Input,
    pub falling: Input,
    pub pins: Output,
    _width: usize,
    _cells: Cells,
}

impl DdrOutput {
    pub fn new(width: usize, cells: Cells) -> Self {
        let (rising, falling) = (Input::new(width), Input::new(width));
        Self { rising, falling, pins: Output::new(width), _width: width, _cells: cells }
    }
}

impl Logic for DdrOutput {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let cell = match self._cells {
            Cells::Behavioural => "reg [1:0] pair;\nalways @(posedge clk) pair <= {falling[i], rising[i]};\n\
                assign pins[i] = clk ? pair[0] : pair[1];"
                .into(),
            Cells::Ecp5(steps) => format!(
                "wire early;\nODDRX1F ddr (.SCLK(clk), .RST(1'b0), .D0(rising[i]), .D1(falling[i]), .Q(early));\n{}",
                ecp5_delay(steps, "early", "pins[i]")
            ),
            Cells::Xc7 => "ODDR #(.DDR_CLK_EDGE(\"SAME_EDGE\")) ddr (\n  \
                .C(clk), .CE(1'b1), .R(1'b0), .S(1'b0), .D1(rising[i]), .D2(falling[i]), .Q(pins[i]));"
                .into(),
        };
        Verilog::Custom(for_each_bit(self._width, &cell))
    }
}
