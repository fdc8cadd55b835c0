// What the table may expect of its inputs. The table's proofs define EXPECT as `assume`, and
// core.sv, which shows that the core keeps its side, as `assert`.

// Reset is high in the first clock. Every other register and every RAM word starts with any value,
// so this stands for a later reset too.
reg [1:0] clocks = 0;
always @(posedge clk) if (clocks != 2) clocks <= clocks + 1'd1;
wire rst = clocks == 0;
wire running = clocks == 2;

// From the clock after `read` up to and including that of `read_done`.
reg reading;
reg wrote;
reg [19:0] last_index;
reg [PC_BITS-1:0] last_start;
always @(posedge clk) begin
  reading <= !rst && (read || reading && !read_done);
  wrote <= !rst && write;
  last_index <= index;
  last_start <= start;
end

always @* if (!rst) begin
  if (!running) reset_clears: `EXPECT(clear);
  if (reading) one_read_at_a_time: `EXPECT(!read && index == last_index);
  if (wrote) a_write_holds: `EXPECT(!write && index == last_index && start == last_start);
  if (clear && !clearing) no_clear_during_a_read: `EXPECT(!reading);
  if (clearing && !clear) nothing_counts_while_clearing: `EXPECT(!counted);
  if (!counted) events_are_counted: `EXPECT(lanes == 0);
end
