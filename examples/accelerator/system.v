// PicoRV32 with a greatest-common-divisor unit beside it. It knows nothing of statsmod.
module system (
  input wire clk,
  input wire resetn,
  output wire mem_valid,
  input wire mem_ready,
  output wire [31:0] mem_addr,
  output wire [31:0] mem_wdata,
  output wire [3:0] mem_wstrb,
  input wire [31:0] mem_rdata
);
  wire valid, gcd_ready;
  wire [31:0] gcd_result;
  wire for_gcd = mem_addr[31:28] == 4'h9;
  assign mem_valid = valid && !for_gcd;

  picorv32 #(.ENABLE_MUL(1), .ENABLE_DIV(1)) cpu (
    .clk(clk), .resetn(resetn),
    .mem_valid(valid), .mem_addr(mem_addr), .mem_wdata(mem_wdata), .mem_wstrb(mem_wstrb),
    .mem_ready(for_gcd ? gcd_ready : mem_ready), .mem_rdata(for_gcd ? gcd_result : mem_rdata),
    .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), .irq(32'd0)
  );

  gcd gcd (
    .clk(clk), .resetn(resetn), .selected(valid && for_gcd), .write(|mem_wstrb), .second(mem_addr[2]),
    .operand(mem_wdata), .ready(gcd_ready), .result(gcd_result)
  );
endmodule

// Writing the second operand starts it. It subtracts once a clock, and a read waits for the answer.
module gcd (
  input wire clk,
  input wire resetn,
  input wire selected,
  input wire write,
  input wire second,
  input wire [31:0] operand,
  output wire ready,
  output wire [31:0] result
);
  reg [31:0] a, b;
  reg busy;
  assign ready = selected && !busy;
  assign result = a;

  always @(posedge clk) begin
    if (!resetn) busy <= 1'b0;
    else if (ready && write && second) {busy, b} <= {1'b1, operand};
    else if (ready && write) a <= operand;
    else if (busy && a > b) a <= a - b;
    else if (busy && a < b) b <= b - a;
    else busy <= 1'b0;
  end
endmodule
