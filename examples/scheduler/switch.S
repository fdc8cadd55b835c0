/* Saves a task on its own stack, and resumes the one that `schedule` picks.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
    .option arch, +zicsr

/* All but sp and gp. */
.macro each_register operation
    .irp n, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation x\n, 4 * \n(sp)
    .endr
.endm

    .text
    .balign 4
    .globl trap_handler
    .type trap_handler, @function
trap_handler:
    addi sp, sp, -128
    each_register sw
    csrr t0, mepc
    sw t0, 0(sp)
    mv a0, sp
    csrr a1, mcause
    call schedule
    mv sp, a0
    lw t0, 0(sp)
    csrw mepc, t0
    /* After mret: machine mode, with interrupts on. */
    li t0, 0x1880
    csrs mstatus, t0
    li t0, 0x80
    csrs mie, t0
    each_register lw
    addi sp, sp, 128
    mret
    .size trap_handler, . - trap_handler
