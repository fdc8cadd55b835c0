/* picolibc's stdout and stderr. A line is one write, so the lines of two processes do not mix.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <stdio.h>

#include "system.h"

static char line[256];
static unsigned length;

static int flush(FILE *stream)
{
    (void)stream;
    long written = length ? SYSTEM(write, 1, line, length) : 0;
    length = 0;
    return written < 0 ? EOF : 0;
}

static int put(char c, FILE *stream)
{
    line[length++] = c;
    if ((c == '\n' || length == sizeof line) && flush(stream) == EOF)
        return EOF;
    return (unsigned char)c;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE);

FILE *const stdout = &console;
FILE *const stderr = &console;
