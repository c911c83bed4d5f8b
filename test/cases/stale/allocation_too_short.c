// expect: warn rowmap-section-bounds
// original: passes -- the element beyond the allocation lies in malloc's padding
// why: the kernel needs the whole section, so it is the allocation that is wrong
#include <stdlib.h>

int main(int argc, char **argv) {
  (void)argv;
  int n = argc + 7;
  double *a = (double *)malloc((size_t)n * sizeof *a);
#pragma omp target map(from: a[0:n + 1])
  for (int i = 0; i <= n; i++)
    if (i % 2 == 0)
      a[i] = i;
  return a[2] != 2;
}
