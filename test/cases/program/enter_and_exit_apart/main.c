// expect: fix rowmap-shallow-map
// why: the table alone enters in one file and leaves in another, so one fix edits both
#include "../../tables.h"
#include "transfer.h"

int main(void) {
  int n = 4, m = 6;
  double **a = new_table(n, m, 1);
  upload(a, n, m);
#pragma omp target
  ADD(a, n, m, 2);
  download(a, n, m);
  return differs(a, n, m, 3) != 0;
}
