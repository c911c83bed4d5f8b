#include "run.h"

void checkpoint(double *values, int count) {
  if (!values || count <= 0)
    return;
#pragma omp target update from(values[0:count])
}
