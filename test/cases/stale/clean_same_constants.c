// expect: clean
// why: a side that stores the constant which the other has already changes nothing
#include "vectors.h"

static int boundary_set_each_step(int n) {
  const double edge = -1;
  double *a = counting(n, -1);
  a[0] = edge;
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
#pragma omp target
    for (int i = 1; i < n; i++)
      a[i] = a[i - 1] + 1;
    a[0] = -1.0;
  }
  return differs(a, n, -1);
}

static int cleared_on_both_sides(int n) {
  double *a = counting(n, 1), sum = 0;
#pragma omp target data map(alloc: a[0:n])
  {
    for (int i = 0; i < n; i++)
      a[i] = 0;
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] = 0;
    for (int i = 0; i < n; i++)
      sum += a[i];
  }
  return sum != 0;
}

int main(void) { return boundary_set_each_step(6) + cleared_on_both_sides(6); }
