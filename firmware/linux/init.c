/* The first process. It runs each program that /order names, as root, and then ends the run.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <linux/fcntl.h>
#include <linux/reboot.h>
#include <stdio.h>
#include <string.h>

#include "system.h"

static int run(const char *path)
{
    long child = system_fork();
    if (child == 0) {
        const char *arguments[] = {path, NULL};
        /* After its first exec, a process's context is its id. */
        printf("init: %s is context %ld\n", path, SYSTEM(getpid));
        MUST(execve, path, arguments, arguments + 1);
    }
    int status = system_wait(child);
    if (status)
        printf("init: %s ended with status %d\n", path, status);
    return status;
}

int main(void)
{
    static char order[1 << 16];
    int failed = 0;

    MUST(mount, "devtmpfs", "/dev", "devtmpfs");
    MUST(mount, "sysfs", "/sys", "sysfs");
    MUST(read, MUST(openat, AT_FDCWD, "/order", O_RDONLY | O_CLOEXEC), order, sizeof order - 1);
    for (const char *path = strtok(order, "\n"); path; path = strtok(NULL, "\n"))
        failed |= run(path);

    /* The firmware turns these into exit statuses 1 and 0. */
    MUST(reboot, LINUX_REBOOT_MAGIC1, LINUX_REBOOT_MAGIC2, failed ? LINUX_REBOOT_CMD_RESTART : LINUX_REBOOT_CMD_POWER_OFF);
    return 1;
}
