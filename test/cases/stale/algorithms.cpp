// expect: fix rowmap-stale-data
// why: the standard algorithms read and write their ranges on the host
#include "vectors.h"
#include <algorithm>
#include <numeric>

static int sorted_between_kernels(int n) {
  double *a = counting(n, 0), *b = counting(n, 0);
#pragma omp target data map(to: a[0:n]) map(from: b[0:n])
  {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] = n - i;
    std::sort(a, a + n);
#pragma omp target
    for (int i = 0; i < n; i++)
      b[i] = a[i];
  }
  return differs(b, n, 1);
}

static int interior_summed(int n) {
  double *a = counting(n, 0);
#pragma omp target map(to: a[0:n])
  for (int i = 1; i < n - 1; i++)
    a[i] = 0;
  return std::accumulate(a, a + n, 0.0) != n - 1;
}

int main() { return sorted_between_kernels(7) + interior_summed(7); }
