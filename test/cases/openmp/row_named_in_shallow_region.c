// expect: fix rowmap-shallow-map
// why: the fix brings the rows into a region in which directives name single ones
#include "../tables.h"

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0);
#pragma omp target data map(a[0:n])
  {
#pragma omp target
    ADD(a, n, m, 1);
    for (int r = 0; r < n; r++) {
#pragma omp target enter data map(to: a[r][0:m])
#pragma omp target map(a[r][0:m])
      for (int j = 0; j < m; j++)
        a[r][j] += 1;
#pragma omp target exit data map(from: a[r][0:m])
    }
#pragma omp target
    ADD(a, n, m, 1);
  }
  return differs(a, n, m, 3) != 0;
}
