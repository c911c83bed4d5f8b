// expect: clean
// flags: -fopenacc
// skip: gpu-gcc -- GCC has no sections in 'firstprivate'
// why: a section in 'firstprivate' gives the kernel a copy of the elements
#include <stdlib.h>

int main(void) {
  int n = 3, *weight = calloc((size_t)n, sizeof *weight), seen = 0;
  weight[2] = 5;
#pragma acc serial firstprivate(weight[0:n]) copy(seen)
  seen = weight[2];
  return seen != 5;
}
