// expect: fix
// why: inner tables or rows that lie in their table's own allocation are followed like any others
#include "../tables.h"

static double ***new_cube(int n) {
  double ***cube = (double ***)malloc(n * sizeof(double **) + n * n * sizeof(double *));
  double *cells = (double *)malloc(n * n * n * sizeof(double));
  for (int i = 0; i < n; i++)
    cube[i] = (double **)cube + n + i * n;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      cube[i][j] = cells + i * n * n + j * n;
  return cube;
}

static int boundary_overwritten(int n) {
  double ***u = new_cube(n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        u[i][j][k] = 20;
#pragma omp target teams distribute parallel for map(from: u[0:n][0:n][0:n])
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        u[i][j][k] = 1;
  return u[0][0][0] != 20 || u[1][1][1] != 1;
}

static int results_dropped(int n, int m) {
  double **a = new_slab(n, m, 0);
#pragma omp target teams distribute parallel for map(to: a[0:n][0:m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += 1;
  return differs(a, n, m, 1);
}

int main(void) { return boundary_overwritten(4) + results_dropped(3, 5); }
