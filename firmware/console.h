/* Printing with no C library.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "statsmod.h"

static inline void console_put(char c)
{
    *(volatile unsigned *)STATSMOD_MEMORY_MAP_CONSOLE = (unsigned char)c;
}

static inline void console_text(const char *text)
{
    while (*text)
        console_put(*text++);
}

static inline void console_number(unsigned value)
{
    char digits[10];
    int count = 0;
    do {
        digits[count++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    while (count)
        console_put(digits[--count]);
}

#endif
