/* What the firmware boots. The files are found on the assembler's include path.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
    .section .kernel, "aw"
    .incbin "Image"

    .section .device_tree, "a"
    .incbin "soc.dtb"

    .section .initramfs, "a"
    .incbin "initramfs.cpio"
