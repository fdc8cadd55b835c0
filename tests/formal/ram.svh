// The body of the wrapper that the runner puts around each emitted RAM, `plain`.
//
// If UNDEFINED_COLLISIONS, reading a word in the clock that writes it gives any value at all.

wire [WIDTH-1:0] stored;
(* anyseq *) wire [WIDTH-1:0] anything;
reg [WIDTH-1:0] noise;
reg collided;
always @(posedge clk) if (read) begin
  collided <= write && write_address == read_address;
  noise <= anything;
end
assign read_data = UNDEFINED_COLLISIONS && collided ? noise : stored;
