// expect: fix rowmap-pointer-section
// skip: gpu-clang -- Clang never frees its copy of a slot such as u[1], even for a flat array
// skip: gpu-gcc-12 -- GCC 12 takes no two sections of one array on a construct
// why: a construct names two planes of a cube that a region has mapped whole
#include "../tables.h"

int main(void) {
  int n = 3, m = 2, k = 3;
  double ***u = (double ***)malloc(n * sizeof *u);
  for (int p = 0; p < n; p++)
    u[p] = new_table(m, k, p);
#pragma omp target data map(u[0:n][0:m][0:k])
#pragma omp target map(to: u[1][0:m][0:k]) map(from: u[2][0:m][0:k])
  ADD(u[2], m, k, u[1][0][0]);
  return differs(u[1], m, k, 1) + differs(u[2], m, k, 3);
}
