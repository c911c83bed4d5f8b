// expect: fix rowmap-shallow-map
// why: a member's rows move when their struct does, and one fix's clauses may stand under another's region
#include <stdlib.h>

struct grid {
  int n, m;
  int **at;
};

struct line {
  int n;
  int *v;
};

int main(int argc, char **argv) {
  (void)argv;
  struct grid g = {1 + argc, 2 + argc, NULL};
  g.at = malloc((size_t)g.n * sizeof *g.at);
  for (int i = 0; i < g.n; i++)
    g.at[i] = calloc((size_t)g.m, sizeof(int));
  struct line l = {g.m, calloc((size_t)g.m, sizeof(int))};
  int early;
#pragma omp target data map(tofrom: g)
  {
#pragma omp target
    g.at[1][2] = 7;
    early = g.at[1][2]; // NOLINT(rowmap-stale-data)
#pragma omp target
    l.v[2] = 1;
  }
#pragma omp target
  g.at[g.n - 1][0] = g.m;
#ifndef _OPENMP
  early = 0;
#endif
  return early != 0 || g.at[1][2] != 7 || g.at[g.n - 1][0] != g.m || l.v[2] != 1;
}
