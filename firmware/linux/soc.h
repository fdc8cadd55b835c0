/* Where things are in the SoC that runs Linux. The firmware, its link script and the device tree share this.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef SOC_H
#define SOC_H

#include "statsmod.h"

/* This CPU caches the peripherals' usual addresses, and not their alias. */
#define UNCACHED(address) ((address) | 0xf0000000)

#define CLOCK_HZ 50000000
#define RAM_BYTES 0x2000000

/* An RV32 kernel starts on a 4 MiB boundary, and uses no memory below itself. */
#define KERNEL_BASE (STATSMOD_MEMORY_MAP_RAM + 0x400000)
#define DEVICE_TREE_BASE (STATSMOD_MEMORY_MAP_RAM + 0x800000)
#define INITRAMFS_BASE (DEVICE_TREE_BASE + 0x10000)

#endif
