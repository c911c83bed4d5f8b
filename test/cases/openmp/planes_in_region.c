// expect: fix rowmap-pointer-section
// why: a construct names two planes of a cube that a region has mapped whole
#include "../tables.h"

int main(void) {
  int n = 3, m = 2, k = 3;
  double ***u = (double ***)malloc(n * sizeof *u);
  for (int p = 0; p < n; p++)
    u[p] = new_table(m, k, p);
#pragma omp target data map(u[0:n][0:m][0:k])
  {
#pragma omp target map(to: u[1][0:m][0:k]) map(from: u[2][0:m][0:k])
    ADD(u[2], m, k, u[1][0][0]);
#pragma omp target
    ADD(u[2], m, k, 1);
  }
  return differs(u[1], m, k, 1) + differs(u[2], m, k, 4);
}
