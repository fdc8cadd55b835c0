/* Solves a random dense system in double precision, as the Linpack benchmark does, and checks the
 * answer. The routines have their traditional names and are kept out of line, so that each has a
 * row in the profile. Matrices are stored by column.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#include "console.h"

#ifndef ORDER
#define ORDER 40
#endif
#ifndef REPEATS
#define REPEATS 1
#endif

#define ROUTINE __attribute__((noipa))
#define EPSILON 0x1p-52
/* A sound solver leaves a scaled residual of about 1. */
#define WORST_RESIDUAL 16.0

/* Less than the link script's defaults, so that it fits a board with 32 KiB. */
__asm__(".globl __stack_size, __heap_size\n.set __stack_size, 4096\n.set __heap_size, 0");

typedef double Column[ORDER];

static Column matrix[ORDER];
static Column right_side, solution;
static int pivots[ORDER];

static double magnitude(double value)
{
    return __builtin_fabs(value);
}

/* The position of the entry of largest magnitude. */
ROUTINE int idamax(int n, const double *x)
{
    int best = 0;
    for (int i = 1; i < n; i++)
        if (magnitude(x[i]) > magnitude(x[best]))
            best = i;
    return best;
}

/* x = scale x */
ROUTINE void dscal(int n, double scale, double *x)
{
    for (int i = 0; i < n; i++)
        x[i] *= scale;
}

/* y = y + scale x */
ROUTINE void daxpy(int n, double scale, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] += scale * x[i];
}

ROUTINE double ddot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* y = y + a x */
ROUTINE void dmxpy(int n, Column *a, const double *x, double *y)
{
    for (int column = 0; column < n; column++)
        for (int row = 0; row < n; row++)
            y[row] += a[column][row] * x[column];
}

/* Fills a with the same numbers in [-2, 2) every time, and b so that the solution is all ones.
 * Returns the largest magnitude in a. */
ROUTINE double matgen(int n, Column *a, double *b)
{
    unsigned state = 2463534242u;
    double largest = 0;
    for (int row = 0; row < n; row++)
        b[row] = 0;
    for (int column = 0; column < n; column++) {
        for (int row = 0; row < n; row++) {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            double entry = ((int)(state >> 16) - 32768) * 0x1p-14;
            a[column][row] = entry;
            b[row] += entry;
            if (magnitude(entry) > largest)
                largest = magnitude(entry);
        }
    }
    return largest;
}

static void exchange(double *x, int i, int j)
{
    double kept = x[i];
    x[i] = x[j];
    x[j] = kept;
}

/* Factors a in place by Gaussian elimination with partial pivoting. Returns 0 if a is singular. */
ROUTINE int dgefa(int n, Column *a, int *pivot)
{
    for (int k = 0; k < n; k++) {
        int below = n - k - 1;
        pivot[k] = k + idamax(below + 1, &a[k][k]);
        exchange(a[k], k, pivot[k]);
        if (a[k][k] == 0)
            return 0;
        dscal(below, -1 / a[k][k], a[k] + k + 1);
        for (int column = k + 1; column < n; column++) {
            exchange(a[column], k, pivot[k]);
            daxpy(below, a[column][k], a[k] + k + 1, a[column] + k + 1);
        }
    }
    return 1;
}

/* Replaces b by the solution, given the factors from dgefa. */
ROUTINE void dgesl(int n, Column *a, const int *pivot, double *b)
{
    for (int k = 0; k < n; k++) {
        exchange(b, k, pivot[k]);
        daxpy(n - k - 1, b[k], a[k] + k + 1, b + k + 1);
    }
    for (int k = n - 1; k >= 0; k--) {
        b[k] /= a[k][k];
        daxpy(k, -b[k], a[k], b);
    }
}

int main(void)
{
    for (int round = 0; round < REPEATS; round++) {
        matgen(ORDER, matrix, solution);
        if (!dgefa(ORDER, matrix, pivots)) {
            console_text("Linpack: the matrix is singular: FAILED\n");
            return 1;
        }
        dgesl(ORDER, matrix, pivots, solution);
    }

    double size = matgen(ORDER, matrix, right_side);
    dscal(ORDER, -1, right_side);
    dmxpy(ORDER, matrix, solution, right_side);
    double residual = magnitude(right_side[idamax(ORDER, right_side)]);
    double scaled = residual / (ORDER * size * magnitude(solution[idamax(ORDER, solution)]) * EPSILON);
    double mean_square = ddot(ORDER, solution, solution) / ORDER;
    int passed = scaled < WORST_RESIDUAL && magnitude(mean_square - 1) < 1e-9;

    console_text("Linpack, order ");
    console_number(ORDER);
    if (!passed) {
        console_text(": the residual is too large: FAILED\n");
        return 1;
    }
    unsigned tenths = (unsigned)(int)(scaled * 10 + 0.5);
    console_text(": scaled residual ");
    console_number(tenths / 10);
    console_put('.');
    console_number(tenths % 10);
    console_text(", passed\n");
    return 0;
}
