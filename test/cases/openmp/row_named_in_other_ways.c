// expect: fix rowmap-pointer-section
// why: each way to name a part of an entered table would make GCC lose the row's pointer
#include "../tables.h"

static void add_to_row(double **a, int r, int m) {
#pragma omp target map(a[r][0:m])
  for (int j = 0; j < m; j++)
    a[r][j] += 1;
}

int main(void) {
  int n = 5, m = 6;
  double **a = new_table(n, m, 0);
  void (*step)(double **, int, int) = add_to_row;
#pragma omp target enter data map(to: a[0:n][0:m])
#pragma omp target map((*a)[0:m])
  for (int j = 0; j < m; j++)
    a[0][j] += 1;
#pragma omp target enter data map(to: a[1][0:m])
#pragma omp target
  for (int j = 0; j < m; j++)
    a[1][j] += 1;
#pragma omp target exit data map(release: a[1][0:m])
  for (int j = 0; j < m; j++) {
#pragma omp target map(a[2][j])
    a[2][j] += 1;
  }
#pragma omp target map(to: a[0:n]) map(a[3][0:m])
  for (int j = 0; j < m; j++)
    a[3][j] += 1;
  step(a, 4, m);
#pragma omp target exit data map(from: a[0:n][0:m])

#pragma omp target map(to: a[0:n][0:m]) map(a[0][0:m])
  for (int j = 0; j < m; j++)
    a[0][j] = a[1][j];
  return differs(a + 1, n - 1, m, 101) + differs(a, 1, m, 101) != 0;
}
