// expect: warn rowmap-acc-pointer-section
// flags: -fopenacc
// why: a section on 'declare', and one on a class that is no vector
#include "../tables.h"
#include <deque>

static void add(double **a, int n) {
#pragma acc declare copy(a[0:n][0:n])
#pragma acc parallel loop present(a)
  ADD(a, n, n, 1);
}

int main() {
  double **a = new_table(2, 2, 0);
  add(a, 2);
  std::deque<std::deque<double>> v(2, std::deque<double>(2));
#pragma acc enter data copyin(v[0:2][0:2])
  return differs(a, 2, 2, 1);
}
