// expect: clean
// why: tiles, strides, colours and a moving pointer fill what is fetched; an even number of swaps; padding
#include "vectors.h"
#include <string.h>

static int tiles(int n) {
  double *a = counting(n, 0);
#pragma omp target teams distribute parallel for map(from: a[0:n])
  for (int b = 0; b < n; b += 8)
    for (int i = b; i < (b + 8 < n ? b + 8 : n); i++)
      a[i] = i + 1;
  return differs(a, n, 1);
}

static int colours(int n) {
  double *a = counting(n, 0);
#pragma omp target data map(from: a[0:n])
  for (int c = 0; c < 2; c++) {
#pragma omp target teams distribute parallel for
    for (int i = c; i < n; i += 2)
      a[i] = i + 2;
  }
  return differs(a, n, 2);
}

static int moving_pointer(int n) {
  double *a = counting(n, 0);
#pragma omp target data map(from: a[0:n])
  {
#pragma omp target
    for (double *p = a; p < a + n;)
      *p++ = 1;
#pragma omp target teams distribute parallel for
    for (int i = 1; i < n; i++)
      a[i] += i;
  }
  return differs(a, n, 1);
}

static int prefix_sums(int n) {
  double *a = counting(n, 0);
#pragma omp target map(from: a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = i ? a[i - 1] + 1 : 3;
  return differs(a, n, 3);
}

static int first_round(int n) {
  double *a = counting(n, 0), *last = counting(n, 0);
#pragma omp target data map(tofrom: a[0:n]) map(alloc: last[0:n])
  for (int t = 0; t < 4; t++) {
    if (t > 0) {
#pragma omp target
      for (int i = 0; i < n; i++)
        a[i] = last[i] + 1;
    }
#pragma omp target
    for (int i = 0; i < n; i++)
      last[i] = a[i];
  }
  return differs(a, n, 3);
}

static int even_swaps(int n, int steps) {
  double *a = counting(n, 0), *b = counting(n, 0);
  if (steps % 2)
    return 1;
#pragma omp target data map(tofrom: a[0:n]) map(alloc: b[0:n])
  for (int t = 0; t < steps; t++) {
#pragma omp target
    for (int i = 0; i < n; i++)
      b[i] = a[i] + 1;
    double *spare = a;
    a = b;
    b = spare;
  }
  return differs(a, n, steps);
}

static int padding(int n) {
  double *a = counting(n + 2, 0), *b = counting(n + 2, 0);
#pragma omp target map(from: a[0:n + 2])
  for (int i = 0; i < n; i++)
    a[i] = i + 5;
  memcpy(b, a, (size_t)(n + 2) * sizeof *a);
  return differs(b, n, 5);
}

int main(int argc, char **argv) {
  (void)argv;
  int n = 20 + argc;
  return tiles(n) + colours(n) + moving_pointer(n) + prefix_sums(n) + first_round(n) +
         even_swaps(n, argc + 5) + padding(n);
}
