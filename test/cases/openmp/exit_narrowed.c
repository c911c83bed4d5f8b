// expect: fix rowmap-pointer-section
// why: a region maps all rows and an entry inside it holds them by one row; the exit names all, and must walk all
#include "../tables.h"

int main(void) {
  int n = 4, m = 3, one = 1;
  double **a = new_table(n, m, 0);
#pragma omp target data map(to: a[0:n][0:m])
  {
#pragma omp target enter data map(to: a[one:one][0:m])
#pragma omp target
    a[3][2] = 7;
  }
#pragma omp target exit data map(from: a[0:n][0:m])
  return a[3][2] != 7;
}
