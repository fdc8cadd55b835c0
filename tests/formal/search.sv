// The search finds the right row.
//
// A PC is never put in a row that starts above it, nor in the row before one that starts at or below
// it. With sorted starts that leaves just one row: the last that starts at or below the PC.
module proof (input wire clk);
  `include "table.svh"

  // The start that was last written for `row`. Row 0 has none.
  always @* assume (row != 0);
  reg known;
  reg [PC_BITS-1:0] row_start;
  // Clocks since that write. A look-up that overlaps it may find either row.
  localparam SETTLED = SEARCH_LAG + 1;
  reg [4:0] quiet;
  always @(posedge clk) begin
    if (quiet < SETTLED) quiet <= quiet + 1'd1;
    if (write && index[ROW_BITS-1:0] == row) begin
      known <= 1;
      row_start <= start;
      quiet <= 0;
    end
    if (rst) known <= 0;
  end

  reg [SEARCH_LAG*PC_BITS-1:0] pcs;
  always @(posedge clk) pcs <= {pcs, pc};
  wire [PC_BITS-1:0] sought = pcs[(SEARCH_LAG-1)*PC_BITS +: PC_BITS];

  wire checked = running && known && quiet >= SETTLED;
  wire inside_row = found == row, just_below = found == row - 1'd1;
  always @* if (checked) begin
    finds_the_row: assert ((!inside_row || sought >= row_start) && (!just_below || sought < row_start));
    at_the_last_start: cover (inside_row && sought == row_start && row == `ROWS - 1);
    just_below_a_start: cover (just_below && sought + 1'd1 == row_start && row == `ROWS / 2);
  end

  // Lemma: the start is stored. Word n of level d holds that of row (2n + 1) << (ROW_BITS - 1 - d).
  (* hierconn *) wire [PC_BITS-1:0] \dut.u_search.u_level_0.root ;
  (* hierconn *) wire [(PC_BITS<<1)-1:0] \dut.u_search.u_level_1.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<2)-1:0] \dut.u_search.u_level_2.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<3)-1:0] \dut.u_search.u_level_3.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<4)-1:0] \dut.u_search.u_level_4.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<5)-1:0] \dut.u_search.u_level_5.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<6)-1:0] \dut.u_search.u_level_6.u_starts.contents ;
  (* hierconn *) wire [(PC_BITS<<7)-1:0] \dut.u_search.u_level_7.u_starts.contents ;
  wire [255*PC_BITS-1:0] tree = {
    \dut.u_search.u_level_7.u_starts.contents , \dut.u_search.u_level_6.u_starts.contents ,
    \dut.u_search.u_level_5.u_starts.contents , \dut.u_search.u_level_4.u_starts.contents ,
    \dut.u_search.u_level_3.u_starts.contents , \dut.u_search.u_level_2.u_starts.contents ,
    \dut.u_search.u_level_1.u_starts.contents , \dut.u_search.u_level_0.root
  };
  reg [PC_BITS-1:0] stored;
  integer d, n;
  always @* begin
    stored = 0;
    for (d = 0; d < ROW_BITS; d = d + 1)
      for (n = 0; n < 1 << d; n = n + 1)
        if (row == (2 * n + 1) << (ROW_BITS - 1 - d)) stored = tree[((1 << d) - 1 + n) * PC_BITS +: PC_BITS];
  end
  always @* if (running && known && quiet != 0) start_is_stored: assert (stored == row_start);
endmodule
