/* Start-up for LEON2 on the reference SoC, with any number of register windows from 4 to 32. The
 * loader puts data in place, so none is copied. C code built with -mcpu=v8 also needs LEON2's optional
 * multiplier and divider; without them it ends with trap 2, an illegal instruction.
 *
 * A write to PSR, WIM or TBR may take three instructions to act, hence the runs of `nop`.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "statsmod.h"

/* Supervisor mode, window 0, interrupts masked, no FPU. */
#define PSR_AT_START 0xfc0
#define PSR_ENABLE_TRAPS 0x20

#define CACHE_CONTROL 0x80000014
#define CACHE_FLUSH_PENDING 0xc000
/* Both caches, and instruction fetch in bursts. */
#define CACHE_ENABLE 0x1000f

/* The ABI's smallest frame: room for a window, a result pointer and six arguments. */
#define FRAME 96

    .macro function name
    .type \name, #function
\name:
    .endm

    .macro vectors count, handler
    .rept \count
    ba \handler
     nop
    nop
    nop
    .endr
    .endm

/* The trap table must start on a 4 KiB boundary, as RAM does. Its first entry is for reset. */
    .section .text.start, "ax"
    .balign 4096
    .globl _start
function _start
    vectors 1, start_program
    .size _start, . - _start

function trap_table
    vectors 4, trap_handler
    vectors 1, window_overflow
    vectors 1, window_underflow
    vectors 249, trap_handler
    .size trap_table, . - trap_table

    .text
    .balign 4
function start_program
    wr %g0, PSR_AT_START, %psr
    set _start, %g1
    wr %g1, %tbr
    wr %g0, 1 << 1, %wim /* Window 0 has no caller to return to. */
    nop
    nop
    nop
    set __stack_top - FRAME, %sp
    clr %fp
    wr %g0, PSR_AT_START | PSR_ENABLE_TRAPS, %psr
    nop
    nop
    nop
    call enable_caches
     nop

    set __bss_start, %l0
    set __bss_end, %l1
    clr %g1 /* `std %g0` stores %g0 and %g1. */
    ba 2f
     cmp %l0, %l1
1:  add %l0, 8, %l0
    cmp %l0, %l1
2:  blu,a 1b
     std %g0, [%l0]

    set __init_array_start, %l0
    set __init_array_end, %l1
    ba 4f
     cmp %l0, %l1
3:  call %g1
     add %l0, 4, %l0
    cmp %l0, %l1
4:  blu,a 3b
     ld [%l0], %g1

    clr %o0
    call main
     clr %o1
    ba _exit
     nop
    .size start_program, . - start_program

/* The tags are random until a flush ends. How often the loop turns depends on the caches' size, so
 * it has a row of its own, and no other count at start-up depends on the hardware. */
function enable_caches
    set CACHE_CONTROL, %o0
    set CACHE_FLUSH_PENDING, %o1
    flush %g0
1:  ld [%o0], %o2
    btst %o1, %o2
    bnz 1b
     nop
    set CACHE_ENABLE, %o1
    retl
     st %o1, [%o0]
    .size enable_caches, . - enable_caches

/* Makes the current window the invalid one, and spoils its %l3 and %l4. A shift takes only the low
 * five bits of its count, which in PSR are the window's number, so the number of windows is not
 * needed. The condition codes are kept. */
    .macro invalidate_this_window
    rd %psr, %l3
    mov 1, %l4
    sll %l4, %l3, %l4
    wr %l4, %wim
    nop
    nop
    nop
    .endm

/* The trap lands in the invalid window. The next one is the oldest in use, and goes to its stack. */
function window_overflow
    save
    std %l0, [%sp + 0]
    std %l2, [%sp + 8]
    std %l4, [%sp + 16]
    std %l6, [%sp + 24]
    std %i0, [%sp + 32]
    std %i2, [%sp + 40]
    std %i4, [%sp + 48]
    std %i6, [%sp + 56]
    invalidate_this_window
    restore
    jmp %l1
     rett %l2
    .size window_overflow, . - window_overflow

/* The trap lands two windows below the one that `restore` wanted. The one above that is free. */
function window_underflow
    wr %g0, %wim
    nop
    nop
    nop
    restore
    restore
    ldd [%sp + 0], %l0
    ldd [%sp + 8], %l2
    ldd [%sp + 16], %l4
    ldd [%sp + 24], %l6
    ldd [%sp + 32], %i0
    ldd [%sp + 40], %i2
    ldd [%sp + 48], %i4
    ldd [%sp + 56], %i6
    restore
    invalidate_this_window
    save
    save
    save
    jmp %l1
     rett %l2
    .size window_underflow, . - window_underflow

/* The load waits behind the store, and the SoC stops the CPU first. So the store is the last
 * instruction that is counted, whatever the wait states. */
    .balign 32
    .globl _exit
function _exit
    set STATSMOD_MEMORY_MAP_EXIT, %g1
    st %o0, [%g1]
1:  ld [%g1], %g0
    ba,a 1b
    .size _exit, . - _exit

/* Define your own `trap_handler` to take interrupts. It starts with traps off, in a window that may
 * be the invalid one, with PC in %l1, nPC in %l2 and the trap type in bits 11:4 of TBR. */
    .weak trap_handler
function trap_handler
    rd %tbr, %l3
    srl %l3, 4, %l3
    and %l3, 0xff, %l3
    set STATSMOD_MEMORY_MAP_FAULT, %l4
    st %l3, [%l4]
1:  ld [%l4], %g0
    ba,a 1b
    .size trap_handler, . - trap_handler

    .section .note.GNU-stack, "", @progbits
