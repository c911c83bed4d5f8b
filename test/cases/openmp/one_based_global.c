// expect: fix rowmap-pointer-section
// why: a global that is declared twice and mapped from row 1, and a kernel that doesn't name it
// skip: gpu-clang -- Clang never frees its copy of a global pointer, even to a flat array
// skip: gpu-gcc -- GCC finds no array from a pointer that is before its mapped part
#include "../tables.h"

extern double **grid;
double **grid;

int main(void) {
  int first = 1, n = 2, m = 5;
  grid = new_table(4, m, 0);
#pragma omp target map(tofrom: grid[first:n][0:m])
  for (int i = 1; i <= n; i++)
    grid[i][1] += 7;

  double **local = grid;
#pragma omp target enter data map(to: local[first:n][0:m])
#pragma omp target
  for (int i = 1; i <= n; i++)
    local[i][1] += 7;
#pragma omp target exit data map(from: local[first:n][0:m])
  return grid[0][1] != 1 || grid[1][1] != 115 || grid[2][1] != 215;
}
