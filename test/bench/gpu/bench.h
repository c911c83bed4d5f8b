/*===- bench.h - The work that each method implements ---------------*- C -*-===
 *
 * main.c is linked with one of flat.c, textbook.c and rowmap's rewrites of
 * sections.c. All have the same kernels.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ROWMAP_BENCH_H
#define ROWMAP_BENCH_H

#include "timing.h"

enum { STEPS = 100, EXCHANGES = 10 };

typedef struct {
  int p, n, m; /* p is 1 for a matrix */
} shape;

/** An array as a table of planes. A matrix is its only plane. */
typedef double ***grid;

/** c = a + b, as one combined construct. */
void add(shape s, grid a, grid b, grid c);

/** The same for matrices, between `enter data` and `exit data`. */
void add_entered(int n, int m, double **a, double **b, double **c);

/** STEPS Jacobi steps between `a` and `b` in a data region; the result is in
 *  `a`. */
void stencil(int n, int m, double **a, double **b);

/** Enters `a`, and calls `exchanged` before and after EXCHANGES times fetching
 *  column 1 and row 1 and sending column 0 and row 0. Then it fetches all. */
void halos(int n, int m, double **a);
void exchanged(void);

/** Makes `n` rows of 1 to 2m-1 elements, adds 1 to each element on the device,
 *  and checks the result. Returns the construct's seconds. */
double increment(int n, int m);

static inline int jagged_length(int row, int m) {
  return 1 + (int)(row * 7919L % (2 * m - 1));
}

#endif
