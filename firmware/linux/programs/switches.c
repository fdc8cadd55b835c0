/* Times context switches. Two real-time processes of one priority yield to each other, so each yield is one switch.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <linux/sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "counter.h"

enum { ROUNDS = 250, WARM_UP = 4 };

/* The SoC's timer counts clocks, and is there with or without the driver. */
static unsigned clocks(void)
{
    unsigned now;
    __asm__ volatile(".option push\n.option arch, +zicsr\nrdtime %0\n.option pop" : "=r"(now));
    return now;
}

static void yield(unsigned times)
{
    while (times--)
        MUST(sched_yield);
}

/* Each process has `events` perf events of its own. */
static int measure(unsigned events)
{
    long partner = system_fork();
    for (unsigned i = 0; i < events; i++)
        counter_open(user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), SELF, NO_GROUP);
    yield(WARM_UP);
    unsigned began = clocks();
    yield(ROUNDS);
    unsigned took = clocks() - began;
    yield(WARM_UP);
    if (partner == 0)
        exit(0);
    printf("switches %u: switches=%d cycles=%u\n", events, 2 * ROUNDS, took);
    return system_wait(partner);
}

int main(void)
{
    const int priority = 1;
    MUST(sched_setscheduler, SELF, SCHED_FIFO, &priority);
    int status = measure(0);

    long probe = counter_try(user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), SELF, NO_GROUP);
    if (probe == -ENOENT) {
        puts("switches: there is no PMU");
        return status;
    }
    MUST(close, probe);
    return status | measure(1);
}
