// Carries out CVA6's atomic and exclusive accesses as plain reads and writes. The slave must serve one burst at a time,
// and have no other master.
// SPDX-License-Identifier: MIT OR Apache-2.0
module cva6_atomics (
    input  logic              clk,
    input  logic              rst_n,
    input  ariane_axi::req_t  cpu_request,
    output ariane_axi::resp_t cpu_response,
    output ariane_axi::req_t  bus_request,
    input  ariane_axi::resp_t bus_response
);
  enum logic [2:0] {PASS, ASK, READ, WRITE, REPLY} step;
  // Of the burst that the slave has taken.
  logic is_open, is_exclusive, fails;
  logic is_reserved;
  logic [63:0] reserved;
  // Of the atomic operation.
  logic [5:0] operation;
  ariane_axi::id_t id;
  logic is_word, is_upper;
  logic [63:0] old;

  wire wants_atomic = cpu_request.aw_valid && cpu_request.aw.atop != 0;
  wire takes_write = bus_request.aw_valid && bus_response.aw_ready;
  wire takes_read = bus_request.ar_valid && bus_response.ar_ready;
  wire wrote = bus_response.b_valid && bus_request.b_ready;

  // A word goes to the upper half, where it compares and carries as a doubleword does.
  function automatic logic [63:0] raised(logic [63:0] data);
    return !is_word ? data : {is_upper ? data[63:32] : data[31:0], 32'd0};
  endfunction

  logic [63:0] held, given, result;
  always_comb begin
    held  = raised(old);
    given = raised(cpu_request.w.data);
    case (operation[2:0])
      axi_pkg::ATOP_ADD: result = held + given;
      axi_pkg::ATOP_CLR: result = held & ~given;
      axi_pkg::ATOP_EOR: result = held ^ given;
      axi_pkg::ATOP_SET: result = held | given;
      axi_pkg::ATOP_SMAX: result = $signed(held) > $signed(given) ? held : given;
      axi_pkg::ATOP_SMIN: result = $signed(held) < $signed(given) ? held : given;
      axi_pkg::ATOP_UMAX: result = held > given ? held : given;
      default: result = held < given ? held : given;
    endcase
    if (operation == axi_pkg::ATOP_ATOMICSWAP) result = given;
  end

  always_comb begin
    bus_request = cpu_request;
    bus_request.aw_valid = cpu_request.aw_valid && (step == PASS ? !wants_atomic : step == WRITE && !is_open);
    bus_request.ar_valid = step == ASK || step == PASS && cpu_request.ar_valid && !wants_atomic;
    bus_request.r_ready = step == READ || cpu_request.r_ready;
    if (step == ASK) begin
      bus_request.ar.addr = cpu_request.aw.addr;
      bus_request.ar.size = cpu_request.aw.size;
      bus_request.ar.len  = 0;
      bus_request.ar.lock = 0;
    end
    if (step == WRITE) bus_request.w.data = is_word ? {2{result[63:32]}} : result;
    if (fails) bus_request.w.strb = 0;
  end

  always_comb begin
    cpu_response = bus_response;
    cpu_response.aw_ready = takes_write;
    cpu_response.ar_ready = takes_read && step == PASS;
    cpu_response.r_valid = step == REPLY || step == PASS && bus_response.r_valid;
    cpu_response.r.resp = is_exclusive ? axi_pkg::RESP_EXOKAY : axi_pkg::RESP_OKAY;
    cpu_response.b.resp = cpu_response.r.resp;
    if (step == REPLY) begin
      cpu_response.r.data = old;
      cpu_response.r.id   = id;
      cpu_response.r.last = 1;
    end
  end

  always_ff @(posedge clk) begin
    if (wrote || bus_response.r_valid && bus_response.r.last && bus_request.r_ready) is_open <= 0;
    if (takes_read) begin
      {is_open, is_exclusive} <= {1'b1, bus_request.ar.lock};
      if (bus_request.ar.lock) {is_reserved, reserved} <= {1'b1, bus_request.ar.addr};
    end
    if (takes_write) begin
      is_open <= 1;
      is_exclusive <= cpu_request.aw.lock && is_reserved && reserved == cpu_request.aw.addr;
      fails <= cpu_request.aw.lock && !(is_reserved && reserved == cpu_request.aw.addr);
      if (cpu_request.aw.lock) is_reserved <= 0;
    end
    case (step)
      PASS: if (wants_atomic && !is_open) step <= ASK;
      ASK: begin
        {operation, id} <= {cpu_request.aw.atop, cpu_request.aw.id};
        {is_word, is_upper} <= {cpu_request.aw.size == 2, cpu_request.aw.addr[2]};
        if (takes_read) step <= READ;
      end
      READ: begin
        old <= bus_response.r.data;
        if (bus_response.r_valid) step <= WRITE;
      end
      WRITE: if (wrote) step <= REPLY;
      default: if (cpu_request.r_ready) step <= PASS;
    endcase
    if (!rst_n) begin
      step <= PASS;
      {is_open, is_reserved} <= 0;
    end
  end
endmodule
