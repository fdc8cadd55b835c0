// CVA6 4.2's two commit ports as the two channels of RVFI, and what it waits for. The CPU's own `rvfi_o` has no next PC and
// no interrupts, so this reads the commit stage. It changes nothing in the CPU, and needs the define RVFI_MEM.
// SPDX-License-Identifier: MIT OR Apache-2.0
module cva6_rvfi
  import ariane_pkg::*;
(
    input logic                    clk,
    input logic                    rst_n,
    // The signals of the module `cva6`.
    input scoreboard_entry_t [1:0] commit_instr_id_commit,
    input logic              [1:0] commit_ack,
    input exception_t              ex_commit,
    // Its scoreboard holds an instruction.
    input logic                    is_issued
);
  logic [1:0] rvfi_valid, rvfi_trap, rvfi_halt, rvfi_intr;
  logic [9:0] rvfi_rd_addr;
  logic [15:0] rvfi_mem_rmask, rvfi_mem_wmask;
  logic [63:0] rvfi_insn;
  logic [127:0] rvfi_pc_rdata, rvfi_pc_wdata, rvfi_mem_addr, rvfi_rd_wdata;
  logic was_interrupted;

  assign rvfi_trap = {1'b0, ex_commit.valid && !ex_commit.cause[63]};
  assign rvfi_valid = ex_commit.valid ? rvfi_trap : commit_ack;
  assign rvfi_intr = {1'b0, was_interrupted};
  assign rvfi_halt = 0;
  always_ff @(posedge clk) was_interrupted <= rst_n && (ex_commit.valid ? ex_commit.cause[63] : was_interrupted && !commit_ack[0]);

  for (genvar n = 0; n < 2; n++) begin : channel
    scoreboard_entry_t it;
    assign it = commit_instr_id_commit[n];
    // The decoder leaves each word where an illegal one would need it.
    assign rvfi_insn[32*n+:32] = it.ex.tval[31:0];
    assign rvfi_pc_rdata[64*n+:64] = it.pc;
    assign rvfi_pc_wdata[64*n+:64] = it.fu == CTRL_FLOW ? it.bp.predict_address : it.pc + (it.is_compressed ? 2 : 4);
    assign rvfi_mem_addr[64*n+:64] = it.lsu_addr;
    assign rvfi_mem_rmask[8*n+:8] = it.lsu_rmask;
    assign rvfi_mem_wmask[8*n+:8] = it.lsu_wmask;
    assign rvfi_rd_addr[5*n+:5] = it.rd[4:0];
    assign rvfi_rd_wdata[64*n+:64] = it.result;
  end

  wire waits_for_data = is_issued && (channel[0].it.fu inside {LOAD, STORE} || channel[0].it.op inside {FENCE, FENCE_I});
  wire waits_for_muldiv = is_issued && channel[0].it.fu == MULT;
endmodule
