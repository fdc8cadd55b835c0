/* Link script for the reference SoC. The stack and the heap are sections, so the loader can tell
 * whether they fit. Size them with -Wl,--defsym=__stack_size=N and __heap_size. __origin is the first address.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
ENTRY(_start)

PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}

PROVIDE(__origin = 0x40000000);
PROVIDE(__stack_size = 16K);
PROVIDE(__heap_size = 16K);

SECTIONS
{
    . = __origin;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :text
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :text
    .init_array : ALIGN(4) {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
    } :text
    /* `exit` runs these. With none the bounds are 0, which takes the fewest instructions to load. */
    .fini_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array)) } :text
    PROVIDE(__fini_array_start = SIZEOF(.fini_array) ? ABSOLUTE(ADDR(.fini_array)) : 0);
    PROVIDE(__fini_array_end = __fini_array_start + SIZEOF(.fini_array));

    .data : ALIGN(8) {
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
    } :data
    .tdata : ALIGN(8) { *(.tdata .tdata.*) } :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } :data :tls
    __tls_base = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
    PROVIDE(__tdata_size = SIZEOF(.tdata));
    PROVIDE(__tls_size = SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) - __tls_base : SIZEOF(.tdata));

    /* The linker gives .tbss no room of its own, so .bss starts with some. */
    .bss (NOLOAD) : ALIGN(8) {
        __bss_start = .;
        . += SIZEOF(.tbss) + ALIGNOF(.tbss);
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
        __bss_end = .;
    } :data
    .heap (NOLOAD) : ALIGN(16) { __heap_start = .; . += __heap_size; __heap_end = .; } :data
    .stack (NOLOAD) : ALIGN(16) { . += __stack_size; . = ALIGN(16); __stack_top = .; } :data

    /DISCARD/ : { *(.eh_frame .note .note.*) }
}

ASSERT(DEFINED(__exit_register) ? __exit_register < __origin || __exit_register >= __stack_top : 1,
       "the program lies over the peripherals; include the statsmod.h that `statsmod generate` writes for its board")
