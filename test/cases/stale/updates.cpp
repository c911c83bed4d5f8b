// expect: fix rowmap-stale-data
// why: an update goes before the loops that don't need it, and stays inside those that do
#include "vectors.h"
#include <vector>

static int filled_in_the_region(int n) {
  double *a = counting(n, 0);
#pragma omp target data map(tofrom: a[0:n])
  {
    for (int i = 0; i < n; i++)
      a[i] = i + 10;
    for (int t = 0; t < 3; t++) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++)
        a[i] += 1;
    }
  }
  return differs(a, n, 13);
}

static int checked_now_and_then(int n) {
  double *a = counting(n, 0);
  int wrong = 0;
#pragma omp target data map(to: a[0:n])
  for (int t = 1; t <= 6; t++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      a[i] += 1;
    if (t % 3 == 0) {
      wrong += differs(a, n, t);
    }
  }
  return wrong;
}

static int summed_by_range() {
  std::vector<double> v(8, 1.0);
  double *p = v.data(), sum = 0;
#pragma omp target data map(to: p[0:8])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 8; i++)
      p[i] += i;
    for (double x : v)
      sum += x;
  }
  return sum != 36;
}

int main() { return filled_in_the_region(9) + checked_now_and_then(9) + summed_by_range(); }
