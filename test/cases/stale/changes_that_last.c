// expect: fix
// why: each store looks like one that changes nothing, but gives a new value
#include "vectors.h"

static void fill_on_host(double *a, int n, double first) {
  for (int i = 0; i < n; i++)
    a[i] = first + i;
}

static void fill_on_device(double *a, int n, double first) {
#pragma omp target map(to: a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = first + i;
}

static int other_argument(int n) {
  double *a = counting(n, 0);
  fill_on_host(a, n, 1);
  fill_on_device(a, n, 2);
  return differs(a, n, 2);
}

static int raised_twice(int n) {
  double *a = counting(n, 0);
  for (int i = 0; i < n; i++)
    a[i] = a[i] + 1;
#pragma omp target map(to: a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = a[i] + 1;
  return differs(a, n, 2);
}

static int moving_boundary(int n) {
  double *a = counting(n, 0), time = 0, sum = 0;
  a[0] = time;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    time += 1;
    a[0] = time;
#pragma omp target map(tofrom: sum)
    sum += a[0];
  }
  return sum != 6;
}

static int trial_was_sent(int n) {
  double *a = counting(n, 0), sum = 0;
#pragma omp target data map(to: a[0:n])
  {
    a[1] += 10;
#pragma omp target update to(a[0:n])
#pragma omp target map(tofrom: sum)
    sum += a[1];
    a[1] -= 10;
#pragma omp target map(tofrom: sum)
    sum += a[1];
  }
  return sum != 12;
}

static int saved_value_has_changed(int n) {
  double *a = counting(n, 0), sum = 0;
#pragma omp target data map(to: a[0:n])
  {
    double old = a[1];
    a[1] = 0;
    if (old < 4)
      old = 4;
    a[1] = old;
#pragma omp target map(tofrom: sum)
    sum += a[1];
  }
  return sum != 4;
}

static int refilled(int n) {
  double *a = counting(n, 0), *weight = counting(n, 1), sum = 0;
  for (int i = 0; i < n; i++)
    a[i] = 2 * weight[i];
#pragma omp target data map(to: a[0:n])
  {
    weight[1] = 5;
    for (int i = 0; i < n; i++)
      a[i] = 2 * weight[i];
#pragma omp target map(tofrom: sum)
    sum += a[1];
  }
  return sum != 10;
}

static int other_spacing(int n) {
  double *a = counting(n, 0), h = 3;
  for (int i = 0; i < n; i++)
    a[i] = i * h;
  h = 1;
#pragma omp target map(to: a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = i * h;
  return differs(a, n, 0);
}

static int moves_that_stay(int n) {
  double *accepted = counting(n, 0), *hopped = counting(n, 0), *kicked = counting(n, 0);
  double sum = 0;
#pragma omp target data map(to: accepted[0:n], hopped[0:n], kicked[0:n])
  {
    for (int i = 0; i < n; i++) {
      accepted[i] += 1;
      if (accepted[i] < 3)
        continue;
      accepted[i] -= 1;
    }
    int site = 1;
    hopped[site] -= 1;
    site += 2;
    hopped[site] += 1;
    double force = 1, h = 2;
    kicked[1] -= force * h;
    force = kicked[2];
    kicked[1] += force * h;
#pragma omp target map(tofrom: sum)
    for (int i = 0; i < n; i++)
      sum += (accepted[i] + hopped[i] + kicked[i]) * i;
  }
  return sum != 170;
}

int main(void) {
  return other_argument(6) + raised_twice(6) + moving_boundary(6) + trial_was_sent(6) +
         saved_value_has_changed(6) + refilled(6) + other_spacing(6) + moves_that_stay(6);
}
