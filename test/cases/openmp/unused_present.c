// expect: fix rowmap-pointer-section
// why: a bound that only a 'present' map names must not become unused
// skip: gpu-gcc-12 -- GCC 12 has no 'present' modifier
#include "../tables.h"

int main(void) {
  int n = 4, m = 3;
  double **a = new_table(n, m, 0);
  int width = 3;
#pragma omp target data map(tofrom: a[0:n][0:m])
#pragma omp target map(present, tofrom: a[0:n][0:width])
  a[3][2] = 7;
  return a[3][2] != 7;
}
