// expect: warn rowmap-stale-data
// why: a label or an #if would let runs pass an update by; the host's own values are at stake; wrong directions
#include "vectors.h"

static int after_a_label(int n) {
  double *a = counting(n, 0);
  int wrong;
#pragma omp target enter data map(to: a[0:n])
  for (int t = 0; t < 100; t++) {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] += 1;
    if (t == 2)
      goto done;
  }
done:
  wrong = differs(a, n, 3);
#pragma omp target exit data map(delete: a[0:n])
  return wrong;
}

static int under_a_macro(int n) {
  double *a = counting(n, 0);
  int wrong = 0;
#pragma omp target data map(to: a[0:n])
  {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] += 1;
#ifndef NDEBUG
    wrong += a[1] != 2;
#endif
    wrong += a[2] != 3;
  }
  return wrong;
}

static int boundary_set_too_late(int n) {
  double *a = counting(n, 7);
#pragma omp target data map(from: a[0:n])
  {
    a[0] = 0;
#pragma omp target
    for (int i = 1; i < n; i++)
      a[i] = i;
  }
  return differs(a, n, 0);
}

static int sent_over_results(int n) {
  double *a = counting(n, 0);
#pragma omp target data map(to: a[0:n])
  {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] += 1;
#pragma omp target update to(a[0:n])
  }
  return differs(a, n, 1);
}

int main(void) {
  return after_a_label(5) + under_a_macro(5) + boundary_set_too_late(5) + sent_over_results(5);
}
