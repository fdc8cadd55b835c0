/* Times context switches. Two real-time processes of one priority yield to each other, so each yield is one switch.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <linux/fcntl.h>
#include <linux/sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "counter.h"
#include "statsmod.h"
#include "statsmod_ioctl.h"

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

static void open_events(const char *how_many)
{
    for (int left = atoi(how_many); left > 0; left--)
        counter_open(user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), SELF, NO_GROUP);
}

/* `device` is an error if there is no driver, and the markers then fail and do nothing. */
static int measure(const char *path, const char *events, long device)
{
    const char *arguments[] = {path, events, NULL};
    long partner = system_fork();
    if (partner == 0)
        MUST(execve, path, arguments, arguments + 2);
    open_events(events);
    yield(WARM_UP);

    SYSTEM(ioctl, device, STATSMOD_PUT_MARKER, STATSMOD_MARKER_START);
    unsigned began = clocks();
    yield(ROUNDS);
    unsigned took = clocks() - began;
    SYSTEM(ioctl, device, STATSMOD_PUT_MARKER, STATSMOD_MARKER_STOP);

    printf("events %s: switches=%d cycles=%u\n", events, 2 * ROUNDS, took);
    return system_wait(partner);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        open_events(argv[1]);
        yield(ROUNDS + 2 * WARM_UP);
        return 0;
    }
    const int priority = 1;
    MUST(sched_setscheduler, SELF, SCHED_FIFO, &priority);
    long device = SYSTEM(openat, AT_FDCWD, "/dev/statsmod", O_RDONLY);
    int status = measure(argv[0], "0", device);
    return device < 0 ? status : status | measure(argv[0], "1", device);
}
