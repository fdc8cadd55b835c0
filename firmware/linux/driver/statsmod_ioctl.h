/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/* What programs can ask of /dev/statsmod. Counts come from perf_event_open(2). */
#ifndef STATSMOD_IOCTL_H
#define STATSMOD_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

struct statsmod_process {
	__s32 pid;	/* In: a process or thread, or 0 for the caller. */
	__u32 context;	/* Out: the number for `statsmod profile --context`. */
};

/* Fails with ESRCH for no such process, and with EACCES for any but the caller's own without CAP_PERFMON. */
#define STATSMOD_GET_CONTEXT _IOWR(0xb9, 0x40, struct statsmod_process)

/* The argument is a STATSMOD_MARKER_* itself. Markers steer the host's count of everybody, so it needs CAP_PERFMON. */
#define STATSMOD_PUT_MARKER _IO(0xb9, 0x41)

#endif
