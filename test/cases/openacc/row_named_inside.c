// expect: fix rowmap-acc-pointer-section
// flags: -fopenacc
// why: GCC misses the slot of a row that a construct names, so it becomes a section of the table
#include "../tables.h"

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0);
#pragma acc data copy(a[0:n][0:m])
  {
    for (int r = 0; r < n; r++) {
#pragma acc parallel loop present(a[r][0:m])
      for (int j = 0; j < m; j++)
        a[r][j] += 1;
#pragma acc parallel loop copy(a[r][0:m])
      for (int j = 0; j < m; j++)
        a[r][j] += 1;
    }
#pragma acc parallel loop present(a[1][0:m], a[0][0:m])
    for (int j = 0; j < m; j++)
      a[1][j] = a[0][j] + 100;
#pragma acc serial present(a[0:n][0:m])
    ADD(a, n, m, 1);
  }
  return differs(a, n, m, 3) != 0;
}
