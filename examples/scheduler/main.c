/* Three tasks under a small preemptive scheduler. Each is a context, so each has its own profile.
 * With -DONLY=N, task N runs alone.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "console.h"

#define TASKS 3
#define SLICE 5000
#define STACK_WORDS 256
/* switch.S keeps register n in word n of a frame, and the PC in word 0. */
#define FRAME_WORDS 32
#define REGISTER(name) (*(volatile unsigned *)(STATSMOD_MEMORY_MAP_##name ^ STATSMOD_MEMORY_MAP_ALIAS))
#define APART __attribute__((noipa))

void _exit(int status) __attribute__((noreturn));

static struct {
    unsigned *frame;
    unsigned result;
    unsigned stack[STACK_WORDS] __attribute__((aligned(16)));
} tasks[TASKS];
static unsigned current = TASKS;

/* All the tasks call this, and so does the scheduler. Only contexts and modes can tell them apart. */
APART static unsigned mix(unsigned state, unsigned value)
{
    state = (state ^ value) * 0x9e3779b1u;
    return state ^ state >> 15;
}

APART static unsigned hash(void)
{
    unsigned state = 1;
    for (unsigned i = 0; i < 6000; i++)
        state = mix(state, i);
    return state;
}

APART static unsigned count_primes(void)
{
    unsigned found = 0;
    for (unsigned n = 2; n < 700; n++) {
        unsigned factor = 2;
        while (factor * factor <= n && n % factor)
            factor++;
        found += factor * factor > n;
    }
    return mix(0, found);
}

APART static unsigned sort(void)
{
    static unsigned items[200];
    for (unsigned i = 0; i < 200; i++) {
        unsigned item = mix(7, i), at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    return items[100];
}

static unsigned (*const BODIES[TASKS])(void) = {hash, count_primes, sort};

APART static void task(unsigned number)
{
    tasks[number].result = BODIES[number]();
    __asm__ volatile("ecall" ::: "memory");
}

static void report(void)
{
    statsmod_set_context(0);
    for (unsigned i = 0; i < TASKS; i++) {
        console_number(tasks[i].result);
        console_put('\n');
    }
    _exit(0);
}

/* Gives the frame of the next task that has not ended. */
APART static unsigned *next(void)
{
    static unsigned jitter;
    for (unsigned tried = 0; tried < TASKS; tried++) {
        current = (current + 1) % TASKS;
        if (tasks[current].frame) {
            jitter = mix(jitter, 1);
            REGISTER(ALARM_LOW) = REGISTER(TIME_LOW) + SLICE + jitter % 64;
            REGISTER(ALARM_HIGH) = 0;
            statsmod_set_context(current + 1);
            return tasks[current].frame;
        }
    }
    report();
    return 0;
}

/* switch.S calls it for each trap. The timer ends a slice, and `ecall` ends a task or `main`. */
unsigned *schedule(unsigned *frame, int cause)
{
    if (current < TASKS)
        tasks[current].frame = cause < 0 ? frame : 0;
    return next();
}

int main(void)
{
    for (unsigned i = 0; i < TASKS; i++) {
#ifdef ONLY
        if (i + 1 != ONLY)
            continue;
#endif
        unsigned *frame = tasks[i].stack + STACK_WORDS - FRAME_WORDS;
        frame[0] = (unsigned)task;
        frame[10] = i;
        tasks[i].frame = frame;
    }
    __asm__ volatile("ecall" ::: "memory");
}
