/* See system.h.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "system.h"

#include <asm/siginfo.h>
#include <linux/wait.h>
#include <stdio.h>

/* <asm/signal.h> and picolibc's headers cannot both be included. */
#define SIGCHLD 17

long system_call(long a, long b, long c, long d, long e, long f, long number)
{
    register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c, a3 __asm__("a3") = d;
    register long a4 __asm__("a4") = e, a5 __asm__("a5") = f, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7) : "memory");
    return a0;
}

_Noreturn void _exit(int status)
{
    fflush(stdout);
    for (;;)
        SYSTEM(exit_group, status);
}

long system_check(const char *call, long result)
{
    if (result < 0 && result > -4096) {
        printf("system call (%s) failed with error %ld\n", call, -result);
        _exit(127);
    }
    return result;
}

long system_fork(void)
{
    fflush(stdout);
    return MUST(clone, SIGCHLD);
}

int system_wait(long child)
{
    siginfo_t end = {0};
    MUST(waitid, P_PID, child, &end, WEXITED);
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}
