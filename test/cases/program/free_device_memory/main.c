// expect: fix rowmap-wrong-memory-space
// why: another file's allocator returns device memory, which this one gives to 'free'
#include "scratch.h"
#include <omp.h>
#include <stdlib.h>

int main(void) {
  int count = 20, gpu = omp_get_default_device();
  long *sums = scratch_new(count, gpu), last = 0;

#pragma omp target is_device_ptr(sums) map(from: last)
  {
    sums[0] = 0;
    for (int k = 1; k < count; k++)
      sums[k] = sums[k - 1] + k;
    last = sums[count - 1];
  }

  free(sums);
  return last != count * (count - 1) / 2;
}
