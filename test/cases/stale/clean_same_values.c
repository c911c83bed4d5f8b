// expect: clean
// why: a side that computes what the other has already changes nothing
#include "vectors.h"

static void space_on_host(double *x, int n, double step) {
  for (int i = 0; i < n; i++)
    x[i] = i * step;
}

static void space_on_device(double *grid, int count, double h) {
#pragma omp target
  for (int k = 0; k < count; k++) {
    const double at = h * k;
    grid[k] = at;
  }
}

static int spaced_on_both_sides(int n) {
  double *x = counting(n, 5), *square = counting(n, 5), step = 1;
  int wrong = 0;
#pragma omp target data map(alloc: x[0:n], square[0:n])
  {
    space_on_host(x, n, step);
    space_on_device(x, n, step);
#pragma omp target
    for (int i = 0; i < n; i++)
      square[i] = x[i] * x[i];
    for (int j = 0; j < n; j++)
      square[j] = x[j] * x[j];
#pragma omp target map(tofrom: wrong)
    wrong += square[3] != 9;
  }
  return wrong + differs(x, n, 0) + (square[2] != 4);
}

static void set_edge(double *a, double value) { a[0] = value; }

static int boundary_from_a_variable(int n) {
  double edge = 7, *a = counting(n, 0);
  set_edge(a, edge);
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
#pragma omp target
    for (int i = 1; i < n; i++)
      a[i] = a[i - 1] + 1;
    set_edge(a, edge);
  }
  return differs(a, n, 7);
}

int main(void) { return spaced_on_both_sides(6) + boundary_from_a_variable(6); }
