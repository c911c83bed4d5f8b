// expect: fix rowmap-pointer-section
// why: compilers reset or miss the slot of a row that a construct names, so it becomes a section of the table
#include "../tables.h"

static void add_above(double **a, int r, int m) {
#pragma omp target map(to: a[r - 1][0:m]) map(a[r][0:m])
  for (int j = 0; j < m; j++)
    a[r][j] += a[r - 1][j] - a[r - 1][0] - j;
}

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0);
#pragma omp target data map(a[0:n][0:m])
  {
    for (int r = 0; r < n; r++) {
#pragma omp target map(a[r][0:m])
      for (int j = 0; j < m; j++)
        a[r][j] += 1;
    }
    add_above(a, 2, m);
#pragma omp target
    ADD(a, n, m, 1);
  }
  return differs(a, n, m, 2) != 0;
}
