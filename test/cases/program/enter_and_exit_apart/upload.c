#include "transfer.h"

void upload(double **table, int rows, int cols) {
  if (!table || rows <= 0 || cols <= 0)
    return;
#pragma omp target enter data map(to: table[0:rows])
}
