/* The one ELF that the SoC loads. It goes through the C preprocessor.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "soc.h"

ENTRY(_start)

PHDRS
{
    firmware PT_LOAD FLAGS(7);
    kernel PT_LOAD FLAGS(6);
    device_tree PT_LOAD FLAGS(4);
    initramfs PT_LOAD FLAGS(4);
}

SECTIONS
{
    . = STATSMOD_MEMORY_MAP_RAM;
    .text : { *(.text .text.*) } :firmware
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :firmware
    .stack (NOLOAD) : ALIGN(16) { . += 1K; stack_top = .; } :firmware

    .kernel KERNEL_BASE : { *(.kernel) } :kernel
    .device_tree DEVICE_TREE_BASE : { *(.device_tree) } :device_tree
    .initramfs INITRAMFS_BASE : { *(.initramfs) } :initramfs

    /DISCARD/ : { *(.eh_frame .note .note.*) }
}

/* The third double word of the kernel's header is its size with its bss. build.sh defines this from it. */
ASSERT(KERNEL_BASE + KERNEL_BYTES <= DEVICE_TREE_BASE, "the kernel is too large; raise DEVICE_TREE_BASE in soc.h")
/* The kernel copies the files out before it frees the archive. */
ASSERT(SIZEOF(.initramfs) <= RAM_BYTES / 4, "the programs take more than a quarter of the RAM; give fewer")
