// expect: fix-or-warn rowmap-pointer-section
// rows: stops -- the rows are one block
// why: the rows are also used as one block, which 'table' keeps and 'rows' must refuse
#include "../tables.h"

int main(void) {
  int n = 4, m = 5, wrong = 0;
  double **a = new_slab(n, m, 0);
#pragma omp target data map(to: a[0:n][0:m])
  {
#pragma omp target
    ADD(a, n, m, 1);
#pragma omp target update from(a[0][0:n * m])
    wrong += differs(a, n, m, 1);
  }
  return wrong != 0;
}
