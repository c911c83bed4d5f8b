// expect: fix rowmap-pointer-section
// why: a callee takes the table off the device before it frees the rows; main frees them at the end
// skip: gpu-gcc-16 -- GCC 16 leaks a block for 'enter data' of a member, even for a flat array
#include "../tables.h"

struct mesh {
  int n;
  double **f;
};

static void free_rows(double **a, int n) {
  for (int i = 0; i < n; i++) {
    free(a[i]);
    a[i] = NULL;
  }
}

static void refine(struct mesh *g) {
#pragma omp target exit data map(from: g->f[0:g->n][0:6])
  double **f = new_table(2 * g->n, 6, g->f[0][0]);
  free_rows(g->f, g->n);
  g->f = f;
  g->n *= 2;
#pragma omp target enter data map(to: g->f[0:g->n][0:6])
}

int main(void) {
  struct mesh g = {1, new_table(1, 6, 0)};
#pragma omp target enter data map(to: g.f[0:g.n][0:6])
  for (int step = 0; step < 3; step++) {
    double **f = g.f;
    int n = g.n;
#pragma omp target
    ADD(f, n, 6, 1);
    refine(&g);
  }
#pragma omp target exit data map(from: g.f[0:g.n][0:6])
  int wrong = differs(g.f, 8, 6, 3);
  free_rows(g.f, g.n);
  return wrong;
}
