// expect: fix
// why: the boundary is set as it was at the start, but what goes into it has changed
#include "vectors.h"
#include <stdio.h>

struct clock {
  double time;
};

static void advance(double *time) { *time += 1; }

static double next_reading(void) {
  static int count;
  return count++;
}

static void set_from_a_reading(double *a) {
  const double reading = next_reading();
  a[0] = reading;
}

static int advanced_afterwards(int n) {
  double *a = counting(n, 0), sum = 0;
  double time = 0;
  a[0] = time;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = time;
#pragma omp target map(tofrom: sum)
    sum += a[0];
    time += 1;
  }
  return sum != 3;
}

static int advanced_by_a_call(int n) {
  double *a = counting(n, 0), sum = 0;
  double time = 0;
  a[0] = time;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = time;
#pragma omp target map(tofrom: sum)
    sum += a[0];
    advance(&time);
  }
  return sum != 3;
}

static int read_again(int n) {
  double *a = counting(n, 0), sum = 0;
  double edge = 0;
  a[0] = edge;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = edge;
#pragma omp target map(tofrom: sum)
    sum += a[0];
    sscanf("2", "%lf", &edge);
  }
  return sum != 4;
}

static int member_advances(int n) {
  double *a = counting(n, 0), sum = 0;
  struct clock now = {0};
  a[0] = now.time;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = now.time;
#pragma omp target map(tofrom: sum)
    sum += a[0];
    now.time += 1;
  }
  return sum != 3;
}

static int step_is_counted(int n) {
  double *a = counting(n, 0), sum = 0;
  int step = 0;
  a[0] = step;
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = step;
#pragma omp target map(tofrom: sum)
    sum += a[0];
    step++;
  }
  return sum != 3;
}

static int changed_before_the_loop(int n) {
  double *a = counting(n, 0), sum = 0, edge = atof("1");
  a[0] = edge;
#pragma omp target data map(to: a[0:n])
  {
    edge = atof("2");
    for (int t = 0; t < 3; t++) {
      a[0] = edge;
#pragma omp target map(tofrom: sum)
      sum += a[0];
    }
  }
  return sum != 6;
}

static int new_reading(int n) {
  double *a = counting(n, 0), sum = 0;
  set_from_a_reading(a);
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    set_from_a_reading(a);
#pragma omp target map(tofrom: sum)
    sum += a[0];
  }
  return sum != 6;
}

static double wall;
static double above_wall(double height) { return height + wall; }

static int function_reads_a_global(int n) {
  double *a = counting(n, 0), sum = 0;
  a[0] = above_wall(1);
#pragma omp target data map(to: a[0:n])
  for (int t = 0; t < 3; t++) {
    a[0] = above_wall(1);
#pragma omp target map(tofrom: sum)
    sum += a[0];
    wall += 1;
  }
  return sum != 6;
}

int main(void) {
  return advanced_afterwards(4) + advanced_by_a_call(4) + read_again(4) + member_advances(4) + step_is_counted(4) +
         changed_before_the_loop(4) + new_reading(4) + function_reads_a_global(4);
}
