#include "model.h"

void model_step(void) {
#pragma omp target teams distribute parallel for
  for (int k = 0; k < levels; k++)
    for (int c = 0; c < columns; c++)
      pressure[k][c] += k + c;
}
