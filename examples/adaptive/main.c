/* Picks one of two ways to add up a matrix's columns, from the cache misses that each has on a sample.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "console.h"

#define CELLS 16384
#define WIDEST 128
#define SAMPLE_COLUMNS 8
#define MISSES 0

typedef void Method(unsigned rows, unsigned stride, unsigned columns);

unsigned matrix[CELLS], sums[WIDEST];

/* It has fewer instructions, as its sum stays in a register, but it needs a line of the cache for every row. */
__attribute__((noipa)) static void down_columns(unsigned rows, unsigned stride, unsigned columns)
{
    for (unsigned column = 0; column < columns; column++) {
        unsigned sum = 0;
        for (unsigned row = 0; row < rows; row++)
            sum += matrix[row * stride + column];
        sums[column] = sum;
    }
}

__attribute__((noipa)) static void along_rows(unsigned rows, unsigned stride, unsigned columns)
{
    for (unsigned column = 0; column < columns; column++)
        sums[column] = 0;
    for (unsigned row = 0; row < rows; row++)
        for (unsigned column = 0; column < columns; column++)
            sums[column] += matrix[row * stride + column];
}

/* The first call warms the cache, so that the order of the trials does not matter. */
static unsigned trial(Method *method, unsigned rows, unsigned stride)
{
    method(rows, stride, SAMPLE_COLUMNS);
    unsigned long long before = statsmod_count(MISSES);
    method(rows, stride, SAMPLE_COLUMNS);
    return (unsigned)(statsmod_count(MISSES) - before);
}

static void add_up(unsigned rows, unsigned columns)
{
    unsigned down = trial(down_columns, rows, columns), along = trial(along_rows, rows, columns);
    /* A miss for every four cells costs more than the instructions that going down saves. */
    int goes_down = down < along + rows * SAMPLE_COLUMNS / 4;
    console_number(rows);
    console_text(" rows: ");
    console_number(down);
    console_text(" misses down the columns, ");
    console_number(along);
    console_text(goes_down ? " along the rows; going down\n" : " along the rows; going along\n");
    (goes_down ? down_columns : along_rows)(rows, columns, columns);
}

int main(void)
{
    if (statsmod_bind(MISSES, (struct statsmod_binding){.event = STATSMOD_EVENT_DCACHE_MISSES})) {
        console_text("this design has no counters for the program; add [introspection]\n");
        return 1;
    }
    for (unsigned cell = 0; cell < CELLS; cell++)
        matrix[cell] = cell;
    add_up(16, 16);
    add_up(CELLS / WIDEST, WIDEST);
    return 0;
}
