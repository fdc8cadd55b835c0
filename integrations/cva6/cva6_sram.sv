// The RAM of CVA6's caches, which the CPU leaves to each target.
// SPDX-License-Identifier: MIT OR Apache-2.0
module sram #(
    parameter DATA_WIDTH = 64, NUM_WORDS = 1024, USER_WIDTH = 1, USER_EN = 0
) (
    input  logic                         clk_i, rst_ni, req_i, we_i,
    input  logic [$clog2(NUM_WORDS)-1:0] addr_i,
    input  logic [ (DATA_WIDTH+7)/8-1:0] be_i,
    input  logic [       DATA_WIDTH-1:0] wdata_i,
    output logic [       DATA_WIDTH-1:0] rdata_o,
    input  logic [       USER_WIDTH-1:0] wuser_i,
    output logic [       USER_WIDTH-1:0] ruser_o
);
  logic [DATA_WIDTH-1:0] words[NUM_WORDS];
  logic [(DATA_WIDTH+7)/8*8-1:0] mask;
  for (genvar n = 0; n < $bits(be_i); n++) assign mask[8*n+:8] = {8{be_i[n]}};
  assign ruser_o = 0;
  always_ff @(posedge clk_i) begin
    if (req_i && we_i) words[addr_i] <= DATA_WIDTH'(words[addr_i] & ~mask | wdata_i & mask);
    else if (req_i) rdata_o <= words[addr_i];
  end
endmodule
