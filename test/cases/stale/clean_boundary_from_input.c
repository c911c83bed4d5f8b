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

static double above_wall(double height) { return height + wall; }

static int in_a_sweep(int n) {
  double *a = counting(n, 0);
  int wrong = 0;
  for (int run = 0; run < 3; run++) {
    const double edge = 10.0 * run;
    a[0] = above_wall(edge);
#pragma omp target data map(tofrom: a[0:n])
    for (int t = 0; t < 3; t++) {
      a[0] = above_wall(edge);
      sweep(a, n);
    }
    wrong += differs(a, n, edge + wall);
  }
  return wrong;
}

static int as_it_was_cleared(int n) {
  double *a = counting(n, 5);
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma omp target data map(tofrom: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = 0;
    sweep(a, n);
  }
  return differs(a, n, 0);
}

int main(void) {
  return in_a_sweep(6) + as_it_was_cleared(6) +
         from_an_argument(6, atof("7")) + from_a_default_or_an_option(6, "7") + from_settings(6, "7");
}
