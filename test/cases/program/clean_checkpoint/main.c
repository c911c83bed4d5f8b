// expect: clean
// why: a third file has fetched the results before the 'delete', so the late 'from' loses nothing
#include "run.h"
#include <stdlib.h>

int main(void) {
  int count = 16, wrong = 0;
  double *energy = calloc(count, sizeof *energy);
  run_begin(energy, count);
#pragma omp target teams distribute parallel for
  for (int k = 0; k < count; k++)
    energy[k] += k;
  checkpoint(energy, count);
  run_end(energy, count);
#pragma omp target exit data map(from: energy[0:count])

  for (int k = 0; k < count; k++)
    wrong += energy[k] != k;
  free(energy);
  return wrong != 0;
}
