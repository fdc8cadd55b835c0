/* A loop of known length. One file of a program may include this.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef SPIN_H
#define SPIN_H

#include "counter.h"

/* Runs 4 x laps + 1 instructions, of which `laps` are loads and as many are stores. `laps` must not be 0. */
void spin(unsigned laps);

__asm__(".pushsection .text\n"
        ".type spin, @function\n"
        "spin:\n"
        "    lw t0, -4(sp)\n"
        "    addi a0, a0, -1\n"
        "    sw a0, -4(sp)\n"
        "    bnez a0, spin\n"
        "    ret\n"
        ".size spin, . - spin\n"
        ".popsection");

/* A user-mode event that is counted only in `spin`. */
static inline struct perf_event_attr spin_event(unsigned type, unsigned long long config)
{
    struct perf_event_attr event = user_event(type, config);
    event.config1 = (unsigned long)spin;
    event.config2 = event.config1 + 5 * 4 - 1;
    return event;
}

#endif
