// expect: fix
// why: of two swapped buffers the host reads only the one that is mapped 'to', and all of its rows at once
// rows: stops -- the rows of each grid are one block
#include "../tables.h"

static void relax(double **next, double **last, int n, int m, int steps) {
#pragma omp target data map(to: last[0:n][0:m]) map(tofrom: next[0:n][0:m])
  for (int t = 0; t < steps; t++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        next[i][j] = last[i][j] + 1;
    double **spare = last;
    last = next;
    next = spare;
  }
}

static double **new_grid(int n, int m) {
  double **a = (double **)malloc(n * sizeof *a), *cells = (double *)calloc(n * m, sizeof *cells);
  for (int i = 0; i < n; i++)
    a[i] = cells + i * m;
  return a;
}

int main(int argc, char **argv) {
  (void)argv;
  int n = argc + 2, m = argc + 4;
  double **u = new_grid(n, m), **work = new_grid(n, m), sum = 0;
  relax(work, u, n, m, 4);
  for (int i = 0; i < n * m; i++)
    sum += u[0][i];
  return sum != 4 * n * m;
}
