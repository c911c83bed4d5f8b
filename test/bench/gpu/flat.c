/*===- flat.c - The arrays flattened by hand -----------------------------===*/

#include "bench.h"

static void add_2d(int n, int m, double *a, double *b, double *c) {
#pragma omp target teams distribute parallel for simd collapse(2)              \
    map(to : a[0 : n * m], b[0 : n * m]) map(from : c[0 : n * m])
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i * m + j] = a[i * m + j] + b[i * m + j];
}

void stencil(int n, int m, double **a_rows, double **b_rows) {
  double *a = *a_rows, *b = *b_rows;
#pragma omp target data map(tofrom : a[0 : n * m]) map(to : b[0 : n * m])
  {
    for (int step = 0; step < STEPS; ++step) {
#pragma omp target teams distribute parallel for simd collapse(2)
      for (int i = 1; i < n - 1; ++i)
        for (int j = 1; j < m - 1; ++j)
          b[i * m + j] = (a[(i - 1) * m + j] + a[(i + 1) * m + j] +
                          a[i * m + j - 1] + a[i * m + j + 1]) *
                         (1.0 / 4);
      double *swap = a;
      a = b;
      b = swap;
    }
  }
}

static void add_3d(int p, int n, int m, double *a, double *b, double *c) {
#pragma omp target teams distribute parallel for simd collapse(3)              \
    map(to : a[0 : p * n * m], b[0 : p * n * m]) map(from : c[0 : p * n * m])
  for (int k = 0; k < p; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < m; ++j)
        c[(k * n + i) * m + j] =
            a[(k * n + i) * m + j] + b[(k * n + i) * m + j];
}

void add(shape s, grid a, grid b, grid c) {
  if (s.p == 1)
    add_2d(s.n, s.m, **a, **b, **c);
  else
    add_3d(s.p, s.n, s.m, **a, **b, **c);
}

void add_entered(int n, int m, double **a_rows, double **b_rows,
                 double **c_rows) {
  double *a = *a_rows, *b = *b_rows, *c = *c_rows;
#pragma omp target enter data map(to : a[0 : n * m], b[0 : n * m])             \
    map(alloc : c[0 : n * m])
#pragma omp target teams distribute parallel for simd collapse(2)              \
    map(alloc : a[0 : n * m], b[0 : n * m], c[0 : n * m])
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i * m + j] = a[i * m + j] + b[i * m + j];
#pragma omp target exit data map(release : a[0 : n * m], b[0 : n * m])         \
    map(from : c[0 : n * m])
}

/** A kernel packs the column. */
void halos(int n, int m, double **a_rows) {
  double *a = *a_rows, *edge = malloc(n * sizeof *edge);
#pragma omp target data map(tofrom : a[0 : n * m]) map(alloc : edge[0 : n])
  {
    exchanged();
    for (int step = 0; step < EXCHANGES; ++step) {
#pragma omp target teams distribute parallel for simd
      for (int i = 0; i < n; ++i)
        edge[i] = a[i * m + 1];
#pragma omp target update from(edge[0 : n])
      for (int i = 0; i < n; ++i)
        a[i * m + 1] = edge[i];
#pragma omp target update from(a[m : m])
      for (int i = 0; i < n; ++i)
        edge[i] = a[(long)i * m];
#pragma omp target update to(edge[0 : n])
#pragma omp target teams distribute parallel for simd
      for (int i = 0; i < n; ++i)
        a[(long)i * m] = edge[i];
#pragma omp target update to(a[0 : m])
    }
    exchanged();
  }
  free(edge);
}

/** The rows are found by their offsets in one block. */
double increment(int n, int m) {
  int *starts = malloc((n + 1) * sizeof *starts);
  starts[0] = 0;
  for (int i = 0; i < n; ++i)
    starts[i + 1] = starts[i] + jagged_length(i, m);
  const int size = starts[n];
  double *a = malloc(size * sizeof *a);
  for (int i = 0; i < size; ++i)
    a[i] = i;
  const double start = now();
#pragma omp target teams distribute map(to : starts[0 : n + 1])                \
    map(tofrom : a[0 : size])
  for (int i = 0; i < n; ++i)
#pragma omp parallel for simd
    for (int j = starts[i]; j < starts[i + 1]; ++j)
      a[j] += 1;
  const double seconds = now() - start;
  for (int i = 0; i < size; ++i)
    require(a[i] == i + 1, "wrong increment");
  free(a);
  free(starts);
  return seconds;
}
