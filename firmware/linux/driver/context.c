// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Tells the hardware which program runs. A process changes its program at exec, and the host has one ELF for a
 * context, so each program that a process runs has a number of its own.
 */
#include <linux/io.h>
#include <linux/sched.h>
#include <linux/threads.h>
#include <trace/events/sched.h>

#include "profiler.h"

/* A round number, so that the process can be read off the context. */
#define STRIDE 100000

/* Shared by the programs for which the hardware has no number left. No process has it as its id. */
#define UNNUMBERED (STRIDE - 1)

static_assert(PID_MAX_LIMIT <= UNNUMBERED);

u32 statsmod_context_of(const struct task_struct *task)
{
	/* Fork makes the two equal, exec raises the first, and a new thread copies both. */
	u64 execs = READ_ONCE(task->self_exec_id) - task->parent_exec_id;
	u32 context;

	if (likely(execs == 1) || task->flags & PF_KTHREAD)
		return task->tgid;
	if (execs >= U32_MAX / STRIDE)
		return UNNUMBERED;
	context = task->tgid + max_t(u32, execs, 1) * STRIDE;
	return context <= statsmod.last_context ? context : UNNUMBERED;
}

static void statsmod_tag(const struct task_struct *task)
{
	writel_relaxed(statsmod_context_of(task), statsmod.context);
}

static void statsmod_on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
			       unsigned int prev_state)
{
	statsmod_tag(next);
}

static void statsmod_on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *program)
{
	statsmod_tag(task);
}

int __init statsmod_follow_tasks(void)
{
	int error = register_trace_sched_process_exec(statsmod_on_exec, NULL);

	if (error)
		return error;
	error = register_trace_sched_switch(statsmod_on_switch, NULL);
	if (error) {
		unregister_trace_sched_process_exec(statsmod_on_exec, NULL);
		return error;
	}
	statsmod_tag(current);
	return 0;
}
