/*===- sections.c - The faulty program, which is rowmap's input ----------===*/

#include "bench.h"

static void add_2d(int n, int m, double **a, double **b, double **c) {
#pragma omp target teams distribute parallel for simd collapse(2)              \
    map(to : a[0 : n][0 : m], b[0 : n][0 : m]) map(from : c[0 : n][0 : m])
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i][j] = a[i][j] + b[i][j];
}

void stencil(int n, int m, double **a, double **b) {
#pragma omp target data map(tofrom : a[0 : n][0 : m]) map(to : b[0 : n][0 : m])
  {
    for (int step = 0; step < STEPS; ++step) {
#pragma omp target teams distribute parallel for simd collapse(2)
      for (int i = 1; i < n - 1; ++i)
        for (int j = 1; j < m - 1; ++j)
          b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) *
                    (1.0 / 4);
      double **swap = a;
      a = b;
      b = swap;
    }
  }
}

static void add_3d(int p, int n, int m, double ***a, double ***b, double ***c) {
#pragma omp target teams distribute parallel for simd collapse(3)              \
    map(to : a[0 : p][0 : n][0 : m], b[0 : p][0 : n][0 : m])                   \
    map(from : c[0 : p][0 : n][0 : m])
  for (int k = 0; k < p; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < m; ++j)
        c[k][i][j] = a[k][i][j] + b[k][i][j];
}

void add(shape s, grid a, grid b, grid c) {
  if (s.p == 1)
    add_2d(s.n, s.m, *a, *b, *c);
  else
    add_3d(s.p, s.n, s.m, a, b, c);
}

void add_entered(int n, int m, double **a, double **b, double **c) {
#pragma omp target enter data map(to : a[0 : n][0 : m], b[0 : n][0 : m])       \
    map(alloc : c[0 : n][0 : m])
#pragma omp target teams distribute parallel for simd collapse(2)              \
    map(alloc : a[0 : n], b[0 : n], c[0 : n])
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i][j] = a[i][j] + b[i][j];
#pragma omp target exit data map(release : a[0 : n][0 : m], b[0 : n][0 : m])   \
    map(from : c[0 : n][0 : m])
}

void halos(int n, int m, double **a) {
#pragma omp target data map(tofrom : a[0 : n][0 : m])
  {
    exchanged();
    for (int step = 0; step < EXCHANGES; ++step) {
#pragma omp target update from(a[0 : n][1 : 1])
#pragma omp target update from(a[1 : 1][0 : m])
#pragma omp target update to(a[0 : n][0 : 1])
#pragma omp target update to(a[0 : 1][0 : m])
    }
    exchanged();
  }
}

double increment(int n, int m) {
  int *lengths = malloc(n * sizeof *lengths);
  double **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; ++i)
    lengths[i] = jagged_length(i, m);
  for (int i = 0; i < n; ++i)
    a[i] = malloc(lengths[i] * sizeof(double));
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < lengths[i]; ++j)
      a[i][j] = i + j;
  const double start = now();
#pragma omp target teams distribute map(to : lengths[0 : n])                   \
    map(tofrom : a[0 : n])
  for (int i = 0; i < n; ++i)
#pragma omp parallel for simd
    for (int j = 0; j < lengths[i]; ++j)
      a[i][j] += 1;
  const double seconds = now() - start;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < lengths[i]; ++j)
      require(a[i][j] == i + j + 1, "wrong increment");
    free(a[i]);
  }
  free(a);
  free(lengths);
  return seconds;
}
