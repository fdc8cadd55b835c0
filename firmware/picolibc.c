/* Sends picolibc's stdout and stderr to the console. Add this file to use printf.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include <stdio.h>

#include "console.h"

static int put(char c, FILE *stream)
{
    (void)stream;
    console_put(c);
    return (unsigned char)c;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);

FILE *const stdout = &console;
FILE *const stderr = &console;
