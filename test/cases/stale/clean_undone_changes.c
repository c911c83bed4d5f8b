// expect: clean
// why: the host tries a change out and takes it back, so the device's copy stays right
#include "vectors.h"

static double energy(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * x[i];
  return sum;
}

static double slope(double *x, int n, int i, double h) {
  x[i] += h;
  const double above = energy(x, n);
  x[i] -= 2 * h;
  const double below = energy(x, n);
  x[i] = x[i] + h;
  return (above - below) / (2 * h);
}

int main(void) {
  const int n = 6;
  double *x = counting(n, 1), *y = counting(n, 0), slopes = 0, lowest = 1000;
#pragma omp target data map(to: x[0:n]) map(from: y[0:n])
  for (int pass = 0; pass < 3; pass++) {
    for (int i = 0; i < n; i++)
      slopes += slope(x, n, i, 0.5);
    const double first = x[0], last = x[n - 1];
    x[n - 1] = 0;
    for (int k = 0; k < 4; k++) {
      x[0] = first * k;
      if (energy(x, n) >= lowest)
        continue;
      lowest = energy(x, n);
    }
    x[0] = first;
    x[n - 1] = last;
#pragma omp target
    for (int i = 0; i < n; i++)
      y[i] = x[i] + 1;
  }
  return differs(y, n, 2) + (slopes != 126) + (lowest != 54);
}
