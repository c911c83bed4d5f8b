// expect: fix
// why: a converging swap of tables, a grid of which only the centre is read, and faults behind other fixes
#include "vectors.h"

static double **new_grid(int n) {
  double **grid = malloc((size_t)n * sizeof *grid);
  for (int i = 0; i < n; i++)
    grid[i] = calloc((size_t)n, sizeof **grid);
  return grid;
}

static int converging(int n) {
  double **u = new_grid(n), **v = new_grid(n), change = 1;
#pragma omp target data map(tofrom: u[0:n][0:n]) map(to: v[0:n][0:n])
  while (change > 0.2) {
#pragma omp target teams distribute parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = u[i][j] + 1;
    double **spare = u;
    u = v;
    v = spare;
    change /= 2;
  }
  return u[n / 2][n / 2] != 3;
}

static int centre_only(void) {
  double u[16][16] = {{0}};
#pragma omp target teams distribute parallel for map(to: u)
  for (int i = 1; i < 15; i++)
    for (int j = 1; j < 15; j++)
      u[i][j] += i;
  return u[8][8] != 8;
}

static int shallow_after_a_section(int n) {
  double **u = new_grid(n);
#pragma omp target map(u[0:n][0:n])
  u[1][2] += 1;
#pragma omp target map(u[0:n])
  u[1][2] += 1;
  return u[1][2] != 2;
}

struct line {
  int n;
  double *v;
};

static int behind_a_deep_copy(int n) {
  struct line *lines = malloc(3 * sizeof *lines);
  for (int k = 0; k < 3; k++)
    lines[k] = (struct line){n, counting(n, 0)};
#pragma omp target map(from: lines[0:3])
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < lines[k].n; i++)
      lines[k].v[i] += k;
  return differs(lines[2].v, n, 2);
}

int main(int argc, char **argv) {
  (void)argv;
  int n = 5 + argc;
  return converging(n) + centre_only() + shallow_after_a_section(n) + behind_a_deep_copy(n);
}
