// expect: fix rowmap-pointer-section
// why: a kernel with 'nowait' stays deferred where its rows are there already, and is waited for where it moves them
#include "../tables.h"

static void add(double **a, int n, int m, int *token) {
#pragma omp target map(tofrom: a[0:n][0:m]) nowait depend(inout: token[0])
  ADD(a, n, m, 1);
}

int main(void) {
  int n = 3, m = 4, token = 0;
  double **a = new_table(n, m, 0);
  add(a, n, m, &token);
#pragma omp taskwait
  int wrong = differs(a, n, m, 1);
#pragma omp target data map(tofrom: a[0:n][0:m])
  {
    add(a, n, m, &token);
    add(a, n, m, &token);
#pragma omp taskwait
  }
  wrong += differs(a, n, m, 3);
  // The kernel outlives the region.
#pragma omp target data map(tofrom: a[0:n][0:m])
  add(a, n, m, &token);
#pragma omp taskwait
  return wrong + differs(a, n, m, 4);
}
