/* Start-up for a program under Linux, which leaves argc on the stack with argv above it.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
    .text
    .globl _start
    .type _start, @function
_start:
    la tp, __tls_base
    call __libc_init_array
    lw a0, 0(sp)
    addi a1, sp, 4
    call main
    tail exit
    .size _start, . - _start
