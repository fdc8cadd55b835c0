/* A static Linux program on picolibc. The one thread's TLS block is the initial image itself.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
ENTRY(_start)

PHDRS
{
    text PT_LOAD FILEHDR PHDRS FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}

SECTIONS
{
    . = 0x10000 + SIZEOF_HEADERS;
    .text : { *(.text .text.*) } :text
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :text
    .init_array : ALIGN(4) {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
    } :text

    . = ALIGN(4K);
    .data : { *(.data .data.* .sdata .sdata.*) } :data
    .tdata : ALIGN(8) { *(.tdata .tdata.*) } :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } :data :tls
    __tls_base = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);

    /* The linker gives .tbss no room of its own, so .bss starts with some. A page of the heap costs nothing until it is used. */
    .bss (NOLOAD) : ALIGN(8) {
        . += SIZEOF(.tbss) + ALIGNOF(.tbss);
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        __heap_start = .;
        . += 4M;
        __heap_end = .;
    } :data

    /DISCARD/ : { *(.eh_frame .note .note.*) }
}
