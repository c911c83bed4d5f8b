// expect: fix rowmap-pointer-section
// why: the first exit ends the second entry, so the first must keep its rows known to the runtime
#include "../tables.h"

int main(void) {
  int n = 3, m = 4;
  double **a = new_table(n, m, 0);
#pragma omp target enter data map(to: a[0:n][0:m])
#pragma omp target enter data map(to: a[0:n][0:m])
#pragma omp target map(alloc: a[0:n])
  ADD(a, n, m, 1);
#pragma omp target exit data map(release: a[0:n][0:m])
  double *row = a[1];
#pragma omp target
  row[2] += 5;
#pragma omp target exit data map(from: a[0:n][0:m])
  a[1][2] -= 5;
  return differs(a, n, m, 1);
}
