#include "run.h"

void run_begin(double *energy, int count) {
  if (!energy || count <= 0)
    return;
#pragma omp target enter data map(to: energy[0:count])
}

void run_end(double *energy, int count) {
  if (!energy || count <= 0)
    return;
#pragma omp target exit data map(delete: energy[0:count])
}
