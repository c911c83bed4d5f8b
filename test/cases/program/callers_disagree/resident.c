#include "fill.h"
#include <omp.h>
#include <stdlib.h>

long fill_on_device_rows(int rows, int cols) {
  int gpu = omp_get_default_device();
  int **resident = malloc(rows * sizeof *resident);
  for (int i = 0; i < rows; i++)
    resident[i] = omp_target_alloc(cols * sizeof **resident, gpu);
  long sum = fill(resident, rows, cols);
  for (int i = 0; i < rows; i++)
    omp_target_free(resident[i], gpu);
  free(resident);
  return sum;
}
