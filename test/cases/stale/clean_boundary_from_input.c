// expect: clean
// why: the host resets a boundary at each step from values that only the run knows, and that the loop leaves alone
#include "vectors.h"
#include <math.h>
#include <stdio.h>

struct settings {
  double edge, time;
};
static double wall;

static void sweep(double *a, int n) {
#pragma omp target map(tofrom: a[0:n])
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + 1;
}

static int from_an_argument(int n, double edge) {
  double *a = counting(n, 0);
  a[0] = edge;
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = edge;
    sweep(a, n);
  }
  return differs(a, n, 7);
}

static int from_a_default_or_an_option(int n, const char *option) {
  double *a = counting(n, 0), edge = 1;
  int parts = 1;
  if (option) {
    sscanf(option, "%lf", &edge);
    parts = atoi(option);
  }
  a[0] = edge * edge / parts;
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = edge * edge / parts;
    sweep(a, n);
  }
  return differs(a, n, 7);
}

static void set_edge(double *a, const struct settings *given) {
  const double height = fabs(given->edge);
  a[0] = height + wall;
}

static int from_settings(int n, const char *option) {
  double *a = counting(n, 0);
  struct settings run = {atof(option), 0};
  wall = atof(option);
  set_edge(a, &run);
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
    set_edge(a, &run);
    sweep(a, n);
    run.time += 1;
  }
  return differs(a, n, 14);
}

int main(void) {
  return from_an_argument(6, atof("7")) + from_a_default_or_an_option(6, "7") + from_settings(6, "7");
}
