// expect: fix rowmap-pointer-section
// why: 'present' on a kernel, a region, an update and an exit
// skip: gpu-gcc-12 -- GCC 12 has no 'present' modifier
#include "../tables.h"

int main(void) {
  int n = 3, m = 5, wrong = 0;
  double **a = new_table(n, m, 0);
#pragma omp target enter data map(to: a[0:n][0:m])
#pragma omp target data map(present, alloc: a[0:n][0:m])
#pragma omp target map(present, tofrom: a[0:n][0:m])
  ADD(a, n, m, 1);
#pragma omp target update from(present: a[0:1][0:m])
  wrong += differs(a, 1, m, 1);
#pragma omp target exit data map(present, from: a[0:n][0:m])
  return wrong || differs(a, n, m, 1);
}
