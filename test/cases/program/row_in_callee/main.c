// expect: fix rowmap-pointer-section
// why: a kernel in another file maps one row, both inside the table's region and outside it
#include "../../tables.h"

void bump_row(double **t, int r, int length);

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 0);
#pragma omp target data map(a[0:n][0:m])
  {
    for (int r = 0; r < n; r++)
      bump_row(a, r, m);
#pragma omp target
    ADD(a, n, m, 1);
  }
  for (int r = 0; r < n; r++)
    bump_row(a, r, m);
  return differs(a, n, m, 3) != 0;
}
