/* perf_event_open(2), as the example programs use it.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef COUNTER_H
#define COUNTER_H

#include <linux/perf_event.h>

#include "system.h"

enum { SELF = 0, EVERY_PROCESS = -1, ANY_CPU = -1, NO_GROUP = -1 };

/* An event that is counted in user mode alone, which needs no privilege. */
static inline struct perf_event_attr user_event(unsigned type, unsigned long long config)
{
    return (struct perf_event_attr){
        .type = type, .size = sizeof(struct perf_event_attr), .config = config, .exclude_kernel = 1, .exclude_hv = 1};
}

/* Gives a file descriptor, or an error's number negated. */
static inline long counter_try(struct perf_event_attr event, long process, long group)
{
    return SYSTEM(perf_event_open, &event, process, process == EVERY_PROCESS ? 0 : ANY_CPU, group);
}

static inline long counter_open(struct perf_event_attr event, long process, long group)
{
    return system_check("perf_event_open", counter_try(event, process, group));
}

static inline unsigned long long counter_read(long counter)
{
    unsigned long long count = 0;
    MUST(read, counter, &count, sizeof count);
    return count;
}

#endif
