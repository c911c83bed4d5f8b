// expect: fix rowmap-pointer-section
// why: a global table, and one that is on the device, for a function that the kernel calls
// skip: gpu-gcc-16 -- GCC 16 crashes on 'shared[0:n]' if the kernel doesn't name it, even without rowmap
// skip: gpu-clang -- Clang never frees its copy of a global pointer, even to a flat array
#include "../tables.h"

static double **plain;
#pragma omp declare target
double **shared;
static void bump(int i, int j) { shared[i][j] += 1; }
#pragma omp end declare target
static int rows = 4, cols = 6;

int main(void) {
  plain = new_table(rows, cols, 1);
  shared = new_table(rows, cols, 5);
  double **before = shared;
#pragma omp target teams distribute map(plain[0:rows][0:cols], shared[0:rows][0:cols])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      plain[i][j] += 2;
      bump(i, j);
    }
#pragma omp target enter data map(to: shared[0:rows][0:cols])
#pragma omp target teams distribute
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      bump(i, j);
#pragma omp target exit data map(from: shared[0:rows][0:cols])
  return shared != before || differs(plain, rows, cols, 3) || differs(shared, rows, cols, 7);
}
