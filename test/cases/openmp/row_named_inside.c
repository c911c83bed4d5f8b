// expect: fix rowmap-pointer-section
// why: a directive inside the region names one row, which the runtime must know
// skip: gpu-clang gpu-gcc -- Clang 19 and 21 and GCC get a[r][0:m] wrong
#include "../tables.h"

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0);
#pragma omp target data map(a[0:n][0:m])
  for (int r = 0; r < n; r++) {
#pragma omp target map(a[r][0:m])
    for (int j = 0; j < m; j++)
      a[r][j] += 1;
  }
  return differs(a, n, m, 1) != 0;
}
