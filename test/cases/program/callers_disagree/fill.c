#include "fill.h"

long fill(int **table, int rows, int cols) {
  long sum = 0;
#pragma omp target map(to: table[0:rows]) map(tofrom: sum)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      sum += table[i][j] = i + j;
  return sum;
}
