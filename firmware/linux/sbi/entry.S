/* The ways into machine mode: reset, and traps. Outside a trap, mscratch holds the top of the firmware's stack.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "soc.h"

#define ILLEGAL_INSTRUCTION 2
#define SUPERVISOR_CALL 9
#define SUPERVISOR_INTERRUPTS 0x222
#define RETURN_TO_SUPERVISOR 0x800

/* `csrr zero, time`. Bit 27 makes it `timeh`, and bits 11:7 name another register. */
#define READ_TIME 0xc0102073
#define HIGH_HALF_BIT 27
#define RD 0xf80

    .option arch, +zicsr

.macro function name
    .type \name, @function
\name:
.endm

    .text
    .globl _start
function _start
    la t0, stack_top
    csrw mscratch, t0
    la t0, sbi_trap
    csrw mtvec, t0
    li t0, 0xffff & ~(1 << ILLEGAL_INSTRUCTION | 1 << SUPERVISOR_CALL)
    csrw medeleg, t0
    li t0, SUPERVISOR_INTERRUPTS
    csrw mideleg, t0
    li t0, RETURN_TO_SUPERVISOR
    csrw mstatus, t0
    li t0, KERNEL_BASE
    csrw mepc, t0
    li a0, 0
    li a1, DEVICE_TREE_BASE
    mret
    .size _start, . - _start

/* The CPU has no `time`, and the kernel reads it three times for each look at the clock. So that trap
 * saves two registers, and only the others pay for a call into C. */
function sbi_trap
    csrrw sp, mscratch, sp
    sw t0, -4(sp)
    sw t1, -8(sp)
    csrr t0, mcause
    li t1, ILLEGAL_INSTRUCTION
    bne t0, t1, sbi_slow_trap
    csrr t0, mtval
    li t1, ~(RD | 1 << HIGH_HALF_BIT)
    and t0, t0, t1
    li t1, READ_TIME
    bne t0, t1, sbi_slow_trap
    .size sbi_trap, . - sbi_trap

function sbi_read_time
    csrr t0, mepc
    addi t0, t0, 4
    csrw mepc, t0
    csrr t1, mtval
    srli t0, t1, HIGH_HALF_BIT - 2
    andi t0, t0, 4
    srli t1, t1, 7 - 3
    andi t1, t1, RD >> (7 - 3)
    sw t2, -12(sp)
    li t2, UNCACHED(STATSMOD_MEMORY_MAP_TIME_LOW)
    add t0, t0, t2
    lw t0, 0(t0)
    lui t2, %hi(1f)
    add t1, t1, t2
    lw t2, -12(sp)
    jr %lo(1f)(t1)
    /* Two instructions for each register that the time can go to. */
1:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .if \n == 2
    csrw mscratch, t0
    .elseif \n == 5
    sw t0, -4(sp)
    .elseif \n == 6
    sw t0, -8(sp)
    .else
    mv x\n, t0
    .endif
    j .Lresume
    .endr
    .size sbi_read_time, . - sbi_read_time

/* Applies `operation` to the other registers that C may change. a0 to a7 come first, as sbi_handle's array. */
.macro each_register operation
    .set offset, 0
    .irp register, a0,a1,a2,a3,a4,a5,a6,a7,ra,t2,t3,t4,t5,t6
    \operation \register, offset(sp)
    .set offset, offset + 4
    .endr
.endm

function sbi_slow_trap
    addi sp, sp, -64
    each_register sw
    mv a0, sp
    call sbi_handle
    each_register lw
    addi sp, sp, 64
.Lresume:
    lw t0, -4(sp)
    lw t1, -8(sp)
    csrrw sp, mscratch, sp
    mret
    .size sbi_slow_trap, . - sbi_slow_trap
