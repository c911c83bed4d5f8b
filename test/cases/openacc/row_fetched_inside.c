// expect: fix rowmap-acc-pointer-section
// flags: -fopenacc
// why: GCC 16 can't run an update of a[k][0:m], so it goes through the header
// skip: gpu-gcc-16 -- 'rows' has no header, and leaves the update as it is
#include "../tables.h"

int main(void) {
  int n = 4, m = 6, wrong;
  double **a = new_table(n, m, 0);
#pragma acc data copy(a[0:n][0:m])
  {
#pragma acc serial present(a[0:n][0:m])
    ADD(a, n, m, 1);
#pragma acc update self(a[0][0:m])
    wrong = differs(a, 1, m, 1);
  }
  return wrong + differs(a, n, m, 1) != 0;
}
