/*===- textbook.c - The table and then each row, for matrices ------------===*/

#include "bench.h"

static void copy_in(int n, int m, double **a) {
#pragma omp target enter data map(alloc : a[0 : n])
  for (int i = 0; i < n; ++i) {
#pragma omp target enter data map(to : a[i][0 : m])
  }
}

static void allocate(int n, int m, double **a) {
#pragma omp target enter data map(alloc : a[0 : n])
  for (int i = 0; i < n; ++i) {
#pragma omp target enter data map(alloc : a[i][0 : m])
  }
}

static void copy_out(int n, int m, double **a) {
  for (int i = 0; i < n; ++i) {
#pragma omp target exit data map(from : a[i][0 : m])
  }
#pragma omp target exit data map(delete : a[0 : n])
}

static void release(int n, int m, double **a) {
  for (int i = 0; i < n; ++i) {
#pragma omp target exit data map(release : a[i][0 : m])
  }
#pragma omp target exit data map(delete : a[0 : n])
}

void add(shape s, grid a_planes, grid b_planes, grid c_planes) {
  const int n = s.n, m = s.m;
  double **a = *a_planes, **b = *b_planes, **c = *c_planes;
  copy_in(n, m, a);
  copy_in(n, m, b);
  allocate(n, m, c);
#pragma omp target teams distribute parallel for simd collapse(2)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i][j] = a[i][j] + b[i][j];
  release(n, m, a);
  release(n, m, b);
  copy_out(n, m, c);
}
