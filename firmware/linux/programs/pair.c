/* Two processes run this program at once, with different numbers of laps, and each counts its own.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <linux/fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"
#include "statsmod_ioctl.h"

static void count(unsigned laps)
{
    struct statsmod_process self = {0};
    MUST(ioctl, MUST(openat, AT_FDCWD, "/dev/statsmod", O_RDONLY), STATSMOD_GET_CONTEXT, &self);

    struct perf_event_attr in_kernel = user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    in_kernel.exclude_user = 1;
    in_kernel.exclude_kernel = 0;
    struct perf_event_attr switched = user_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
    switched.exclude_kernel = 0;

    long instructions = counter_open(spin_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), SELF, NO_GROUP);
    long cycles = counter_open(spin_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES), SELF, NO_GROUP);
    long kernel_cycles = counter_open(in_kernel, SELF, NO_GROUP);
    long switches = counter_open(switched, SELF, NO_GROUP);
    spin(laps);
    printf("pair %u: context=%u instructions=%llu cycles=%llu kernel_cycles=%llu switches=%llu\n", laps, self.context,
           counter_read(instructions), counter_read(cycles), counter_read(kernel_cycles), counter_read(switches));
}

static long start(const char *path, const char *laps)
{
    const char *arguments[] = {path, laps, NULL};
    long child = system_fork();
    if (child == 0)
        MUST(execve, path, arguments, arguments + 2);
    return child;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        count(strtoul(argv[1], NULL, 10));
        return 0;
    }
    long first = start(argv[0], "300000");
    long second = start(argv[0], "500000");
    return system_wait(first) | system_wait(second);
}
