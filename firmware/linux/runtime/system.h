/* Linux's system calls, for programs on picolibc, which has none. Debian has no C library for RV32 Linux.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <asm/unistd.h>
#include <linux/errno.h>

/* SYSTEM(name, arguments...) gives the call's result, or an error's number negated. Missing arguments are 0. */
#define SYSTEM(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(name, a, b, c, d, e, f, ...) \
    system_call((long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), __NR_##name)

/* As SYSTEM, but an error ends the program with a message. */
#define MUST(...) system_check(#__VA_ARGS__, SYSTEM(__VA_ARGS__))

long system_call(long a, long b, long c, long d, long e, long f, long number);
long system_check(const char *call, long result);

/* Gives the child's id in the parent, and 0 in the child. */
long system_fork(void);

/* Waits for the child to end. Gives its exit status, or 128 plus the signal that killed it. */
int system_wait(long child);

#endif
