/* As much of the RISC-V Supervisor Binary Interface as Linux needs on one CPU: a timer, a console and a way to end.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <stdint.h>

#include "soc.h"

#define PERIPHERAL(name) (*(volatile uint32_t *)UNCACHED(STATSMOD_MEMORY_MAP_##name))

#define CSR_READ(name) ({ uint32_t value_; __asm__ volatile("csrr %0, " #name : "=r"(value_)); value_; })
#define CSR_WRITE(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value))
#define CSR_SET(name, bits) __asm__ volatile("csrs " #name ", %0" : : "r"(bits))
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " #name ", %0" : : "r"(bits))

#define CAUSE_ILLEGAL_INSTRUCTION 2u
#define CAUSE_BREAKPOINT 3u
#define CAUSE_SUPERVISOR_CALL 9u
#define CAUSE_MACHINE_TIMER 0x80000007u
#define EBREAK 0x00100073u

enum { SUPERVISOR_TIMER = 1 << 5, MACHINE_TIMER = 1 << 7 };
enum { SIE = 1 << 1, SPIE = 1 << 5, SPP = 1 << 8, MPP = 3 << 11, MPP_SUPERVISOR = 1 << 11 };

enum { PUT_CHARACTER = 1, GET_CHARACTER = 2, BASE = 0x10, TIMER = 0x54494d45, RESET = 0x53525354 };
enum { BASE_VERSION = 0, BASE_PROBE = 3, BASE_LAST = 6 };
enum { VERSION_0_3 = 3, NOT_SUPPORTED = -2, NO_CHARACTER = -1 };

/* The caller's a0 to a7. a0 and a1 take the error and the value back. */
struct call {
    uint32_t a0, a1, unused[4], function, extension;
};

static void sbi_set_timer(uint32_t low, uint32_t high)
{
    PERIPHERAL(ALARM_LOW) = low;
    /* To the SoC, all ones is no timer, and a loop of one instruction is then a hang. */
    PERIPHERAL(ALARM_HIGH) = high == UINT32_MAX ? high - 1 : high;
    /* The read waits for the writes, so the old alarm has stopped before it is unmasked. */
    (void)PERIPHERAL(TIME_LOW);
    CSR_CLEAR(mip, SUPERVISOR_TIMER);
    CSR_SET(mie, MACHINE_TIMER);
}

static uint32_t sbi_describe(uint32_t function, uint32_t extension)
{
    if (function == BASE_PROBE)
        return extension == BASE || extension == TIMER || extension == RESET || extension == PUT_CHARACTER;
    return function == BASE_VERSION ? VERSION_0_3 : 0;
}

static void sbi_call(struct call *call)
{
    uint32_t error = 0;
    if (call->extension == TIMER && call->function == 0) {
        sbi_set_timer(call->a0, call->a1);
    } else if (call->extension == PUT_CHARACTER) {
        /* The kernel ends lines for a terminal, and the console is a log. */
        if (call->a0 != '\r')
            PERIPHERAL(CONSOLE) = call->a0;
    } else if (call->extension == GET_CHARACTER) {
        error = NO_CHARACTER;
    } else if (call->extension == BASE && call->function <= BASE_LAST) {
        call->a1 = sbi_describe(call->function, call->a0);
    } else if (call->extension == RESET && call->function == 0) {
        /* The kind of reset is the exit status: 0 for power-off, 1 for a cold reboot, 2 for a warm one. */
        PERIPHERAL(EXIT) = call->a0;
        for (;;)
            (void)PERIPHERAL(TIME_LOW);
    } else {
        error = NOT_SUPPORTED;
    }
    call->a0 = error;
    CSR_WRITE(mepc, CSR_READ(mepc) + 4);
}

/* Does what the CPU would have done had the exception been delegated. */
static void sbi_forward(uint32_t cause, uint32_t value)
{
    uint32_t status = CSR_READ(mstatus);
    uint32_t entered = MPP_SUPERVISOR | (status & SIE ? SPIE : 0) | (status & MPP ? SPP : 0);
    CSR_WRITE(scause, cause);
    CSR_WRITE(stval, value);
    CSR_WRITE(sepc, CSR_READ(mepc));
    CSR_WRITE(mepc, CSR_READ(stvec) & ~3u);
    CSR_WRITE(mstatus, (status & ~(SIE | SPIE | SPP | MPP)) | entered);
}

void sbi_handle(struct call *call)
{
    uint32_t cause = CSR_READ(mcause);
    if (cause == CAUSE_MACHINE_TIMER) {
        CSR_CLEAR(mie, MACHINE_TIMER);
        CSR_SET(mip, SUPERVISOR_TIMER);
    } else if (cause == CAUSE_SUPERVISOR_CALL) {
        sbi_call(call);
    } else if (cause != CAUSE_ILLEGAL_INSTRUCTION || (CSR_READ(mstatus) & MPP) == MPP) {
        PERIPHERAL(FAULT) = cause;
    } else if (CSR_READ(mtval) == EBREAK) {
        /* The CPU does not know `ebreak`, which the kernel's warnings use. */
        sbi_forward(CAUSE_BREAKPOINT, CSR_READ(mepc));
    } else {
        sbi_forward(cause, CSR_READ(mtval));
    }
}
