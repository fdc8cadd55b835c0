/* Two harts count the primes below LIMIT. Each takes the next few numbers from behind a lock, and notes its finds there.
 * docs/harts.md builds and profiles it.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "console.h"

#ifndef LIMIT
#define LIMIT 1000
#endif
#define BATCH 8

static int lock;
static unsigned next = 2, found, finished;
/* How many primes end in each digit. */
static unsigned endings[10];

__attribute__((noinline)) static void acquire(void)
{
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE))
        while (__atomic_load_n(&lock, __ATOMIC_RELAXED))
            ;
}

static void release(void)
{
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
}

__attribute__((noinline)) static int is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

__attribute__((noinline)) static unsigned take_batch(void)
{
    acquire();
    unsigned first = next;
    next += BATCH;
    release();
    return first;
}

__attribute__((noinline)) static void note_prime(unsigned number)
{
    acquire();
    found++;
    endings[number % 10]++;
    release();
}

__attribute__((noinline)) static void work(void)
{
    for (unsigned first; (first = take_batch()) < LIMIT;)
        for (unsigned number = first; number < first + BATCH && number < LIMIT; number++)
            if (is_prime(number))
                note_prime(number);
    __atomic_fetch_add(&finished, 1, __ATOMIC_RELEASE);
}

void hart_main(unsigned hart)
{
    (void)hart;
    work();
}

int main(void)
{
    work();
    while (__atomic_load_n(&finished, __ATOMIC_ACQUIRE) < STATSMOD_HARTS)
        ;
    console_number(found);
    console_text(" primes, of which ");
    console_number(endings[7]);
    console_text(" end in 7\n");
    return 0;
}
