// expect: fix rowmap-pointer-section
// why: the struct is on the device and is copied back, so its pointer must be attached, then detached
// skip: gpu-gcc-12 -- GCC 12 crashes on 'target data map(p->v[0:p->n])', even for a flat array
#include "../tables.h"

struct grid {
  int n, m;
  double **v;
};

static void upload(struct grid *g) {
#pragma omp target enter data map(to: g[0:1])
#pragma omp target enter data map(to: g->v[0:g->n][0:g->m])
  (void)g;
}

static void download(struct grid *self) {
#pragma omp target exit data map(from: self->v[0:self->n])
#pragma omp target exit data map(from: self[0:1])
  (void)self;
}

static void bump(struct grid *g) {
#pragma omp target
  ADD(g->v, g->n, g->m, 1);
}

int main(void) {
  struct grid *p = malloc(sizeof *p);
  double **table = new_table(2, 5, 0);
  *p = (struct grid){2, 5, table};
#pragma omp target data map(p[0:1])
#pragma omp target data map(p->v[0:p->n][0:p->m])
  bump(p);
  upload(p);
  bump(p);
#pragma omp target map(p->v[0:p->n][0:p->m])
  ADD(p->v, p->n, p->m, 1);
  download(p);
  return p->v != table || differs(table, 2, 5, 3);
}
