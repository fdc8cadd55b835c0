// CVA6 4.2 with plain ports, for the reference SoC.
// SPDX-License-Identifier: MIT OR Apache-2.0
module cva6_top (
    input  logic        clk,
    input  logic        rst_n,
    input  logic [31:0] entry,
    input  logic        timer_interrupt,
    input  logic        software_interrupt,
    output logic        axi_arvalid, axi_rready, axi_awvalid, axi_wvalid, axi_bready,
    input  logic        axi_arready, axi_rvalid, axi_rlast, axi_awready, axi_wready, axi_bvalid,
    output logic [63:0] axi_araddr, axi_awaddr, axi_wdata,
    input  logic [63:0] axi_rdata,
    output logic [ 7:0] axi_arlen, axi_awlen, axi_wstrb,
    output logic [ 2:0] axi_arsize, axi_awsize,
    output logic [ 3:0] axi_arid, axi_awid,
    input  logic [ 3:0] axi_rid, axi_bid
);
  // RAM is cached, and every access to anything else goes out once and in order.
  function automatic ariane_pkg::ariane_cfg_t with_our_map(ariane_pkg::ariane_cfg_t it);
    it.NrExecuteRegionRules = 1;
    it.ExecuteRegionAddrBase = 64'h4000_0000;
    it.ExecuteRegionLength = 64'h8000_0000;
    it.NrCachedRegionRules = 1;
    it.CachedRegionAddrBase = 64'h4000_0000;
    it.CachedRegionLength = 64'h8000_0000;
    it.NrNonIdempotentRules = 2;
    it.NonIdempotentAddrBase = {64'h0, 64'hc000_0000};
    it.NonIdempotentLength = {64'h4000_0000, 64'h4000_0000};
    return it;
  endfunction

  ariane_axi::req_t cpu_request, request;
  ariane_axi::resp_t cpu_response, response;

  cva6 #(.ArianeCfg(with_our_map(ariane_pkg::ArianeDefaultConfig))) cpu (
      .clk_i(clk),
      .rst_ni(rst_n),
      .boot_addr_i({32'd0, entry}),
      .hart_id_i(64'd0),
      .irq_i(2'd0),
      .ipi_i(software_interrupt),
      .time_irq_i(timer_interrupt),
      .debug_req_i(1'b0),
      .cvxif_req_o(),
      .cvxif_resp_i('0),
      .axi_req_o(cpu_request),
      .axi_resp_i(cpu_response)
  );
  cva6_atomics atomics (.clk, .rst_n, .cpu_request, .cpu_response, .bus_request(request), .bus_response(response));
  cva6_rvfi commit (
      .clk,
      .rst_n,
      .commit_instr_id_commit(cpu.commit_instr_id_commit),
      .commit_ack(cpu.commit_ack),
      .ex_commit(cpu.ex_commit),
      .is_issued(cpu.issue_stage_i.i_scoreboard.issue_cnt_q != 0)
  );

  assign {axi_arvalid, axi_araddr, axi_arlen} = {request.ar_valid, request.ar.addr, request.ar.len};
  assign {axi_arsize, axi_arid, axi_rready} = {request.ar.size, request.ar.id, request.r_ready};
  assign {axi_awvalid, axi_awaddr, axi_awlen} = {request.aw_valid, request.aw.addr, request.aw.len};
  assign {axi_awsize, axi_awid, axi_bready} = {request.aw.size, request.aw.id, request.b_ready};
  assign {axi_wvalid, axi_wdata, axi_wstrb} = {request.w_valid, request.w.data, request.w.strb};
  always_comb begin
    response = '0;
    {response.ar_ready, response.aw_ready, response.w_ready} = {axi_arready, axi_awready, axi_wready};
    {response.r_valid, response.r.data, response.r.last, response.r.id} = {axi_rvalid, axi_rdata, axi_rlast, axi_rid};
    {response.b_valid, response.b.id} = {axi_bvalid, axi_bid};
  end
endmodule
