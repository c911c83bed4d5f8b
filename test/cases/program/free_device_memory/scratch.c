#include "scratch.h"
#include <omp.h>

long *scratch_new(int count, int device) {
  return omp_target_alloc(count * sizeof(long), device);
}
