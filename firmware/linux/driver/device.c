// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/statsmod, for what perf has no words for. Anyone may open it; each request checks its caller. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "profiler.h"
#include "statsmod_ioctl.h"

static long statsmod_get_context(struct statsmod_process __user *process)
{
	struct task_struct *task;
	u32 context = 0;
	bool own = false;
	s32 pid;

	if (get_user(pid, &process->pid))
		return -EFAULT;

	rcu_read_lock();
	task = pid ? find_task_by_vpid(pid) : current;
	if (task) {
		own = same_thread_group(task, current);
		context = statsmod_context_of(task);
	}
	rcu_read_unlock();

	if (!task)
		return -ESRCH;
	if (!own && !perfmon_capable())
		return -EACCES;
	return put_user(context, &process->context);
}

static long statsmod_put_marker(unsigned long marker)
{
	if (!perfmon_capable())
		return -EACCES;
	if (marker < STATSMOD_MARKER_START || marker > STATSMOD_MARKER_DUMP_RESET)
		return -EINVAL;
	writel(0, statsmod.markers + marker * sizeof(u32));
	return 0;
}

static long statsmod_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	switch (request) {
	case STATSMOD_GET_CONTEXT:
		return statsmod_get_context((struct statsmod_process __user *)argument);
	case STATSMOD_PUT_MARKER:
		return statsmod_put_marker(argument);
	default:
		return -ENOTTY;
	}
}

/* No mmap: the page that holds the registers holds everybody's counters. */
static const struct file_operations statsmod_operations = {
	.unlocked_ioctl = statsmod_ioctl,
};

static struct miscdevice statsmod_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "statsmod",
	.fops = &statsmod_operations,
	.mode = 0666,
};

int __init statsmod_register_device(void)
{
	return misc_register(&statsmod_device);
}
