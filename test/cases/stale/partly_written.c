// expect: fix rowmap-stale-data
// why: a kernel that may fill only a part, or never run, needs a copy in as well; a hint stays with its loop
#include "vectors.h"

static int first_few(int few) {
  int n = 8;
  double *a = counting(n, 0);
#pragma omp target map(alloc: a[0:n])
  for (int i = 0; i < few; i++)
    a[i] = i + 1;
  int wrong = 0;
  for (int i = 0; i < n; i++)
    wrong += a[i] != i + (i < few);
  return wrong;
}

static int no_rounds(int n, int rounds) {
  double *a = counting(n, 0);
#pragma omp target data map(alloc: a[0:n])
  for (int t = 0; t < rounds; t++) {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] = i + t;
  }
  return differs(a, n, 0);
}

static int reread_by_the_kernel(int n) {
  double *a = counting(n, 0), on_host = 0, on_device = 0;
#pragma omp target data map(tofrom: a[0:n])
  {
#pragma omp target teams distribute parallel for reduction(+: on_device)
    for (int i = 0; i < n; i++) {
      a[i] += 1;
      on_device += a[i];
    }
#pragma GCC ivdep
    for (int i = 0; i < n; i++)
      on_host += a[i];
  }
  return on_host != on_device;
}

int main(int argc, char **argv) {
  (void)argv;
  return first_few(argc + 4) + no_rounds(6, argc - 1) + reread_by_the_kernel(6);
}
