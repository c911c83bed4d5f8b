// expect: fix rowmap-acc-pointer-section
// flags: -fopenacc
// why: a deferred kernel is the first use of OpenACC, and a routine names a row between an entry and its exit
#include "../tables.h"
#ifdef _OPENACC
#include <openacc.h>
#endif

int main(void) {
  int n = 3, m = 4;
  double **a = new_table(n, m, 0);
#pragma acc serial copy(a[0:n][0:m]) async(1)
  ADD(a, n, m, 1);
#pragma acc wait
  int wrong = differs(a, n, m, 1);
#pragma acc enter data copyin(a[0:n][0:m])
#pragma acc serial present(a[0:n])
  ADD(a, n, m, 1);
#ifdef _OPENACC
  acc_update_self(a[0], (size_t)m * sizeof **a);
#endif
#pragma acc exit data delete(a[0:n][0:m])
  return wrong + differs(a, 1, m, 2);
}
