// expect: warn rowmap-shallow-map
// why: if the region brought all rows, the kernels' own maps would no longer copy their results back
#include "../tables.h"

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0), sum = 0;
#pragma omp target data map(to: a[0:n])
  {
    for (int r = 0; r < n; r++) {
#pragma omp target map(a[r][0:m])
      for (int j = 0; j < m; j++)
        a[r][j] += 1;
    }
#pragma omp target map(sum)
    for (int r = 0; r < n; r++)
      sum += a[r][0];
  }
  return differs(a, n, m, 1) != 0 || sum != 604;
}
