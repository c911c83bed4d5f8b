// expect: fix rowmap-shallow-map
// why: data that the host leaves alone is mapped once around its loop; where the host uses it, each trip moves it
#include "../tables.h"

static int in_place(int n, int m) {
  double **a = new_table(n, m, 0), change = 0;
  for (int step = 0; step < 3; step++) {
#pragma omp target map(tofrom: a[0:n], change)
    {
      ADD(a, n, m, 1);
      change = a[0][0];
    }
    if (change > 100)
      break;
  }
  return differs(a, n, m, 3);
}

static void sweep(double **from, double **to, int n, int m) {
#pragma omp target teams distribute parallel for map(to: from[0:n]) map(tofrom: to[0:n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      to[i][j] = from[i][j] + 1;
}

static int swapped_in_caller(int n, int m) {
  double **now = new_table(n, m, 0), **next = new_table(n, m, 0);
  for (int step = 0; step < 3; step++) {
    sweep(now, next, n, m);
    double **old = now;
    now = next;
    next = old;
  }
  return differs(now, n, m, 3);
}

static int plain_pointers(int n) {
  int *u = calloc((size_t)n, sizeof *u), *v = calloc((size_t)n, sizeof *v);
  for (int step = 0; step < 3; step++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      v[i] = u[i] + 1;
    int *old = u;
    u = v;
    v = old;
  }
  return u[n - 1] != 3;
}

struct body {
  int n, steps;
  int *x, *force;
};

static void push(struct body *b) {
#pragma omp target map(tofrom: b[0:1])
  for (int i = 0; i < b->n; i++)
    b->x[i] += b->force[i];
}

static int host_steers(int n) {
  struct body b = {n, 3, calloc((size_t)n, sizeof(int)), calloc((size_t)n, sizeof(int))};
  for (int round = 1; round <= 2; round++) {
    b.force[0] = round;
    for (int step = 0; step < b.steps; step++)
      push(&b);
  }
  return b.x[0] != 9;
}

static int host_watches(int n, int m) {
  double **a = new_table(n, m, 0);
  int wrong = 0;
  for (int step = 1; step <= 3; step++) {
#pragma omp target map(tofrom: a[0:n])
    ADD(a, n, m, 1);
    wrong += differs(a, n, m, step);
  }
  return wrong;
}

static int leaves_early(int *count, int n) {
  for (int step = 0;; step++) {
#pragma omp target
    count[n - 1]++;
    if (step == 2)
      return 0;
  }
}

static int may_be_null(int n, int is_wanted) {
  int *extra = NULL;
  if (is_wanted)
    extra = calloc((size_t)n, sizeof *extra);
  for (int step = 0; step < 3; step++)
    if (extra) {
#pragma omp target
      extra[0]++;
    }
  return extra && extra[0] != 3;
}

static int read_in_clause(int n) {
  int *used = calloc((size_t)n, sizeof *used), seen[3] = {0};
  for (int step = 0; step < 3; step++) {
#pragma omp target
    used[0]++;
#pragma omp target map(tofrom: seen[0:used[0]])
    seen[step] = 1;
  }
  return !seen[2];
}

static int read_in_another_build(int n) {
  int *trace = calloc((size_t)n, sizeof *trace), wrong = 0;
  for (int step = 1; step <= 3; step++) {
#pragma omp target
    trace[0]++;
#ifndef _OPENMP
    wrong += trace[0] != step;
#endif
  }
  return wrong + (trace[0] != 3);
}

int main(int argc, char **argv) {
  (void)argv;
  int n = 4, *count = calloc((size_t)n, sizeof *count);
  const int wrong = in_place(3, 4) + swapped_in_caller(4, 2) + plain_pointers(5) + host_steers(3) +
                    host_watches(2, 3) + leaves_early(count, n) + may_be_null(2, argc > 1) +
                    read_in_clause(2) + read_in_another_build(2);
  return wrong + (count[n - 1] != 3);
}
