// expect: fix rowmap-pointer-section
// why: a table that is an array in an object, members that are swapped in a region, and an array of objects
// skip: gpu-clang -- Clang never frees its copy of the slot all[k], even for a flat array
#include "../tables.h"

struct Small {
  int n;
  double *rows[3];
};
struct Pair {
  double **now, **next;
};

int main() {
  int n = 3, m = 4, wrong = 0;
  double **heap = new_table(n, m, 0);
  Small s = {n, {heap[0], heap[1], heap[2]}};
#pragma omp target map(s.rows[0:3][0:m], s.n)
  ADD(s.rows, s.n, m, 1);
  wrong += s.rows[1] != heap[1] || differs(heap, n, m, 1);

  Pair p = {new_table(n, m, 0), new_table(n, m, 0)};
#pragma omp target data map(p.now[0:n][0:m], p.next[0:n][0:m])
  for (int step = 0; step < 3; step++) {
    double **in = p.now, **out = p.next;
#pragma omp target
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        out[i][j] = in[i][j] + 1;
    p.now = out;
    p.next = in;
  }
  wrong += differs(p.now, n, m, 3);

  double **all[2] = {new_table(n, m, 0), new_table(n, m, 5)};
  for (int k = 0; k < 2; k++) {
    double **one = all[k];
#pragma omp target data map(all[k][0:n][0:m])
#pragma omp target
    ADD(one, n, m, 1);
  }
  return wrong || differs(all[1], n, m, 6);
}
