// expect: fix rowmap-section-bounds
// why: an entry and its exit change together; a section is cut to its allocation, and then needs 'to' as well
#include "vectors.h"

static int too_short(int n) {
  double *a = counting(n * n, 0);
#pragma omp target enter data map(to: a[0:n])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += 1;
#pragma omp target exit data map(from: a[0:n])
  return differs(a, n * n, 1);
}

static int too_long(int n) {
  double *a = counting(n, 0);
#pragma omp target teams distribute parallel for map(from: a[0:n + 1])
  for (int i = 0; i < n; i++)
    a[i] += 2;
  return differs(a, n, 2);
}

int main(int argc, char **argv) {
  (void)argv;
  return too_short(40 + argc) + too_long(40 + argc);
}
