// expect: warn rowmap-shallow-map
// why: the allocated extents aren't what the kernel needs, so a section from them would be wrong
#include "matrix.h"
#include <omp.h>
#include <string.h>

static int **new_slab(int n, int m) {
  int **a = malloc(n * sizeof *a), *slab = calloc(n * m, sizeof *slab);
  for (int i = 0; i < n; i++)
    a[i] = slab + i * m;
  return a;
}

static int halo(int n, int m) {
  int **a = malloc(n * sizeof *a), *slab = calloc(n * (m + 2), sizeof *slab), sum = 0;
  for (int i = 0; i < n; i++)
    a[i] = slab + i * (m + 2) + 1;
#pragma omp target map(to: a[0:n]) map(sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      sum += a[i][j - 1] + a[i][j + 1];
  return sum;
}

static int flat_through_first_row(int n, int m) {
  int **a = new_slab(n, m), sum = 0;
#pragma omp target map(to: a[0:n]) map(sum)
  for (int k = 0; k < n * m; k++)
    sum += a[0][k];
  return sum;
}

static int cleared_through_first_row(int n, int m) {
  int **a = new_slab(n, m);
#pragma omp target map(tofrom: a[0:n])
  memset(a[0], 0, n * m * sizeof(int));
  return a[n - 1][0];
}

static int windows(int n, int width) {
  int *signal = calloc(n + width, sizeof *signal), **a = malloc(n * sizeof *a), sum = 0;
  for (int i = 0; i < n; i++)
    a[i] = signal + i;
#pragma omp target map(to: a[0:n]) map(sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < width; j++)
      sum += a[i][j];
  return sum;
}

static int first_slot_unset(int n, int m) {
  int **a = malloc((n + 1) * sizeof *a), sum = 0;
  for (int i = 1; i <= n; i++)
    a[i] = calloc(m, sizeof(int));
#pragma omp target map(to: a[0:n + 1]) map(sum)
  for (int i = 1; i <= n; i++)
    sum += a[i][0];
  return sum;
}

static int every_other_slot(int n, int m) {
  int **a = malloc(n * sizeof *a), **b = malloc(n * sizeof *b), sum = 0;
  for (int i = 0; i < n; i += 2)
    a[i] = calloc(m, sizeof(int));
  for (int i = 0; i < n; i++) {
    if (i % 2)
      continue;
    b[i] = calloc(m, sizeof(int));
  }
#pragma omp target map(to: a[0:n], b[0:n]) map(sum)
  for (int i = 0; i < n; i += 2)
    sum += a[i][0] + b[i][0];
  return sum;
}

static int first_row_only(int n, int m) {
  int **a = malloc(n * sizeof *a), sum = 0;
  for (int i = 0; i < n; i++)
    a[i] = omp_alloc(m * sizeof(int), omp_default_mem_alloc);
  fill(a, n, m);
#pragma omp target map(to: a[0:n], a[0][0:m]) map(sum)
  for (int i = 0; i < n; i++)
    sum += a[i][0];
  return sum;
}

int main(void) {
  const int n = unknown(4), m = unknown(3);
  return halo(n, m) + flat_through_first_row(n, m) + cleared_through_first_row(n, m) +
         windows(n, m) + first_slot_unset(n, m) + every_other_slot(n, m) + first_row_only(n, m);
}
