// expect: fix-or-warn rowmap-pointer-section
// why: the elements have a default mapper, which 'rows' applies and 'table' must refuse
// skip: cpu gpu-clang -- Clang never frees an array that has a mapper, table or not
// skip: gpu-gcc -- GCC 12 has no mappers, and 16 applies none to an array's elements
#include <stdlib.h>

typedef struct {
  int n;
  double *p;
} vector;
#pragma omp declare mapper(vector v) map(v, v.p[0:v.n])

int main(void) {
  int n = 2, m = 3;
  vector **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) {
    a[i] = malloc(m * sizeof **a);
    for (int j = 0; j < m; j++)
      a[i][j] = (vector){4, calloc(4, sizeof(double))};
  }
#pragma omp target map(a[0:n][0:m])
  a[1][2].p[3] = 7;
  return a[1][2].p[3] != 7;
}
