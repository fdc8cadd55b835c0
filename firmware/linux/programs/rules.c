/* Tries what the driver allows and what it refuses, and prints each outcome. A negative one is an error's number.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <linux/fcntl.h>
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"
#include "statsmod.h"
#include "statsmod_ioctl.h"

enum { LAPS = 1000, ALICE = 1000, BOB = 1001, NO_SUCH_PROCESS = 4000 };
enum { NO_INTERRUPTS = 1 << 8, ONE_CONTEXT = 1 << 9, CONTEXT_SHIFT = 32 };

static long device;

static void report(const char *name, long long outcome)
{
    printf("rules: %s=%lld\n", name, outcome);
}

static struct perf_event_attr instructions(void)
{
    return spin_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

/* Gives 0 if the event can be opened. */
static long attempt(struct perf_event_attr event, long process)
{
    long counter = counter_try(event, process, NO_GROUP);
    return counter < 0 ? counter : MUST(close, counter);
}

static long long finish(long counter)
{
    long long count = counter_read(counter);
    MUST(close, counter);
    return count;
}

static long context_of(long pid)
{
    struct statsmod_process process = {.pid = pid};
    long error = SYSTEM(ioctl, device, STATSMOD_GET_CONTEXT, &process);
    return error ? error : (long)process.context;
}

static void spin_in_child(unsigned laps)
{
    long child = system_fork();
    if (child == 0) {
        spin(laps);
        exit(0);
    }
    system_wait(child);
}

static void show_file(const char *name)
{
    char path[96], text[32] = "";
    snprintf(path, sizeof path, "/sys/bus/event_source/devices/statsmod/%s", name);
    MUST(read, MUST(openat, AT_FDCWD, path, O_RDONLY), text, sizeof text - 1);
    printf("sysfs: %s is %s", name, text);
}

static void groups(void)
{
    struct perf_event_attr first = instructions();
    first.read_format = PERF_FORMAT_GROUP;
    first.disabled = 1;
    long leader = counter_open(first, SELF, NO_GROUP);
    counter_open(spin_event(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D), SELF, leader);
    long last = counter_open(spin_event(PERF_TYPE_RAW, STATSMOD_EVENT_BRANCHES_TAKEN), SELF, leader);

    unsigned long long values[4] = {0};
    spin(LAPS);
    MUST(ioctl, leader, PERF_EVENT_IOC_ENABLE);
    spin(LAPS);
    MUST(ioctl, leader, PERF_EVENT_IOC_DISABLE);
    spin(LAPS);
    MUST(read, leader, values, sizeof values);
    report("group_instructions", values[1]);
    report("group_loads", values[2]);
    report("group_branches_taken", values[3]);

    long next, members = values[0];
    while ((next = counter_try(instructions(), SELF, leader)) >= 0) {
        last = next;
        members++;
    }
    report("largest_group", members);
    report("larger_group", next);
    MUST(close_range, leader, last);
}

static void scopes(void)
{
    struct perf_event_attr inherited = instructions();
    inherited.inherit = 1;
    unsigned long long mine = ONE_CONTEXT | (unsigned long long)context_of(SELF) << CONTEXT_SHIFT;

    long task = counter_open(instructions(), SELF, NO_GROUP);
    long family = counter_open(inherited, SELF, NO_GROUP);
    long cpu = counter_open(instructions(), EVERY_PROCESS, NO_GROUP);
    long context = counter_open(spin_event(PERF_TYPE_RAW, STATSMOD_EVENT_INSTRUCTIONS | mine), EVERY_PROCESS, NO_GROUP);
    spin(LAPS);
    spin_in_child(2 * LAPS);
    report("task", finish(task));
    report("inherited", finish(family));
    report("cpu", finish(cpu));
    report("one_context", finish(context));
}

/* The loop outlasts a tick of the kernel's timer. As a group, the events start and stop together. */
static void modes(void)
{
    struct perf_event_attr nothing = user_event(PERF_TYPE_RAW, STATSMOD_EVENT_INSTRUCTIONS);
    nothing.exclude_user = 1;
    struct perf_event_attr kernel = nothing, machine = nothing;
    machine.exclude_hv = 0;
    kernel.exclude_kernel = 0;
    struct perf_event_attr calm = kernel;
    calm.config |= NO_INTERRUPTS;
    nothing.disabled = 1;

    long leader = counter_open(nothing, SELF, NO_GROUP);
    long members[] = {counter_open(machine, SELF, leader), counter_open(kernel, SELF, leader),
                      counter_open(calm, SELF, leader)};
    MUST(ioctl, leader, PERF_EVENT_IOC_ENABLE);
    spin(200 * LAPS);
    MUST(ioctl, leader, PERF_EVENT_IOC_DISABLE);
    report("machine", finish(members[0]));
    report("kernel", finish(members[1]));
    report("kernel_without_interrupts", finish(members[2]));
    report("no_mode", finish(leader));
}

/* Twice as many events as counters, for more than a tick. They take turns, and no counter stands idle. */
static void turns(void)
{
    enum { EVENTS = 16 };
    struct perf_event_attr event = instructions();
    event.disabled = 1;
    long counters[EVENTS];
    for (int i = 0; i < EVENTS; i++)
        counters[i] = counter_open(event, SELF, NO_GROUP);
    MUST(prctl, PR_TASK_PERF_EVENTS_ENABLE);
    spin(200 * LAPS);
    MUST(prctl, PR_TASK_PERF_EVENTS_DISABLE);

    long long sum = 0, counted = 0;
    for (int i = 0; i < EVENTS; i++) {
        long long count = finish(counters[i]);
        sum += count;
        counted += count > 0;
    }
    report("turns_sum", sum);
    report("turns_counted", counted);
}

static void mistakes(void)
{
    struct perf_event_attr sampling = instructions(), backwards = instructions();
    sampling.sample_period = 1000;
    backwards.config1 = backwards.config2 + 1;
    report("sampling", attempt(sampling, SELF));
    report("backward_range", attempt(backwards, SELF));
    report("unknown_event", attempt(user_event(PERF_TYPE_RAW, 255), SELF));
    report("branch_misses", attempt(user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES), SELF));
    report("unknown_marker", SYSTEM(ioctl, device, STATSMOD_PUT_MARKER, 8));
    report("unknown_process", context_of(NO_SUCH_PROCESS));
    report("mmap", SYSTEM(mmap2, NULL, 4096, PROT_READ, MAP_SHARED, device));
}

static void try_as(const char *user, long other)
{
    struct perf_event_attr kernel = instructions();
    kernel.exclude_kernel = 0;
    long others = context_of(other);
    printf("%s: own=%ld other=%ld cpu=%ld kernel=%ld own_context=%ld other_context=%ld marker=%ld\n", user,
           attempt(instructions(), SELF), attempt(instructions(), other), attempt(instructions(), EVERY_PROCESS),
           attempt(kernel, SELF), context_of(SELF) - SYSTEM(getpid), others < 0 ? others : others - other,
           SYSTEM(ioctl, device, STATSMOD_PUT_MARKER, STATSMOD_MARKER_DUMP));
}

/* A change of user makes a process opaque to everyone, which would hide whether the users are compared. */
static void become(long user)
{
    MUST(setgid, user);
    MUST(setuid, user);
    MUST(prctl, PR_SET_DUMPABLE, 1);
}

static void try_in_child(const char *name, long user, long other)
{
    long child = system_fork();
    if (child == 0) {
        become(user);
        try_as(name, other);
        exit(0);
    }
    system_wait(child);
}

/* Root, Alice and Bob each try a process of Alice's. */
static void permissions(void)
{
    int ready[2] = {0}, done[2] = {0};
    char byte = 0;
    MUST(pipe2, ready);
    MUST(pipe2, done);
    long target = system_fork();
    if (target == 0) {
        become(ALICE);
        MUST(write, ready[1], &byte, 1);
        MUST(read, done[0], &byte, 1);
        exit(0);
    }
    MUST(read, ready[0], &byte, 1);
    try_as("root", target);
    try_in_child("alice", ALICE, target);
    try_in_child("bob", BOB, target);
    MUST(write, done[1], &byte, 1);
    system_wait(target);
}

/* Gives the exit status of a process that runs `trap`. */
static int outcome_of(void (*trap)(void))
{
    long child = system_fork();
    if (child == 0) {
        trap();
        exit(0);
    }
    return system_wait(child);
}

static void breakpoint(void)
{
    __asm__ volatile("ebreak");
}

static void illegal(void)
{
    __asm__ volatile("unimp");
}

/* Gives the id of a new thread, which only yields, and so needs no stack. */
static long start_thread(void)
{
    register long a0 __asm__("a0") = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, a1 __asm__("a1") = 0;
    __asm__ volatile("li a7, %2\n ecall\n bnez a0, 2f\n li a7, %3\n 1: ecall\n j 1b\n 2:"
                     : "+r"(a0) : "r"(a1), "i"(__NR_clone), "i"(__NR_sched_yield) : "a7", "memory");
    return system_check("clone", a0);
}

/* The firmware emulates `rdtime` with these three registers, so they are its special cases. */
static int time_rises(void)
{
    register unsigned t0 __asm__("t0"), t1 __asm__("t1"), t2 __asm__("t2");
    __asm__ volatile(".option push\n.option arch, +zicsr\nrdtime %0\nrdtime %1\nrdtime %2\n.option pop"
                     : "=r"(t0), "=r"(t1), "=r"(t2));
    return t0 < t1 && t1 < t2 && t2 - t0 < 100000;
}

int main(int argc, char **argv)
{
    device = MUST(openat, AT_FDCWD, "/dev/statsmod", O_RDONLY);
    if (argc > 1) {
        report("second_exec", context_of(SELF) - SYSTEM(getpid));
        return 0;
    }
    show_file("type");
    show_file("events/bus_writes");
    show_file("format/first");
    groups();
    scopes();
    modes();
    turns();
    mistakes();
    permissions();
    report("breakpoint", outcome_of(breakpoint));
    report("illegal_instruction", outcome_of(illegal));
    report("time_rises", time_rises());
    report("thread", context_of(start_thread()) - context_of(SELF));

    const char *again[] = {argv[0], "again", NULL};
    return MUST(execve, argv[0], again, again + 2);
}
