/* Start-up for RV64 programs on the reference SoC. The loader puts data in place, so none is copied.
 *
 * Hart 0 runs main. With several harts, each other one waits until that has been set up, runs hart_main(hart) if the program has
 * it, and then sleeps. They share the stack's section equally. Define STATSMOD_OWN_HART for a program that has one hart to itself.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "statsmod.h"

#if defined(STATSMOD_HARTS) && !defined(STATSMOD_OWN_HART)
#define SHARED
#endif

/* Before version 17 Clang lacks this directive, and takes CSR instructions without it. */
#if !defined(__clang__) || __clang_major__ >= 17
    .option arch, +zicsr
#endif

    .section .text.start, "ax"
    .globl _start
    .type _start, @function
_start:
    .option push
    .option norelax
    lla gp, __global_pointer$
    .option pop
    lla sp, __stack_top
    lla tp, __tls_base
    /* Define `trap_handler`, aligned to 4 bytes, to take interrupts. Without one the SoC reports any trap. */
    ld t0, handler
    csrw mtvec, t0
#ifdef SHARED
    csrr a0, mhartid
    bnez a0, _start_hart

    /* The others get their thread-local variables before any has changed. */
    ld t2, tdata_size
    ld t3, tls_size
    li a0, STATSMOD_HARTS - 1
5:  jal _own_block
    li t0, 0
    j 7f
6:  li t1, 0
    bgeu t0, t2, 8f
    add t1, tp, t0
    lbu t1, 0(t1)
8:  add t4, a1, t0
    sb t1, 0(t4)
    addi t0, t0, 1
7:  bltu t0, t3, 6b
    addi a0, a0, -1
    bnez a0, 5b
#endif

    lla t0, __bss_start
    lla t1, __bss_end
    j 2f
1:  sd zero, 0(t0)
    addi t0, t0, 8
2:  bltu t0, t1, 1b

    lla s0, __init_array_start
    lla s1, __init_array_end
    j 4f
3:  ld t1, 0(s0)
    addi s0, s0, 8
    jalr t1
4:  bltu s0, s1, 3b

#ifdef SHARED
    fence w, w
    li t0, 1
    sw t0, is_set_up, t1
#endif
    li a0, 0
    li a1, 0
    call main
    j _exit
    .size _start, . - _start

#ifdef SHARED
    .type _start_hart, @function
_start_hart:
1:  lw t0, is_set_up
    beqz t0, 1b
    fence r, rw
    jal _own_block
    mv tp, a1
    mv sp, a1
    ld t0, own_main
    beqz t0, 2f
    mv t1, t0
    jalr t1
2:  wfi
    j 2b
    .size _start_hart, . - _start_hart

    /* Gives in a1 where the thread-local variables of hart a0 start. Its stack lies below them. */
    .type _own_block, @function
_own_block:
    ld t0, stack_size
    li t1, STATSMOD_HARTS
    divu t0, t0, t1
    mul t0, t0, a0
    ld t1, tls_size
    sub a1, sp, t0
    sub a1, a1, t1
    andi a1, a1, -64
    ret
    .size _own_block, . - _own_block

    /* statsmod picks a board by this. */
    .globl __harts
    .set __harts, STATSMOD_HARTS

    .data
    .balign 8
    .weak hart_main
own_main:
    .dword hart_main
stack_size:
    .dword __stack_size
tdata_size:
    .dword __tdata_size
tls_size:
    .dword __tls_size
is_set_up:
    .word 0
#endif

    .section .rodata
    .balign 8
    .weak trap_handler
handler:
    .dword trap_handler

/* On CVA6 the fence waits for the store, so that is the last instruction to retire. Rocket retires a few more. */
    .text
    .balign 32
    .globl _exit
    .type _exit, @function
_exit:
    li t0, STATSMOD_MEMORY_MAP_EXIT
    sw a0, 0(t0)
1:  fence
    j 1b
    .size _exit, . - _exit

/* For a check in link.ld. */
    .globl __exit_register
    .set __exit_register, STATSMOD_MEMORY_MAP_EXIT
