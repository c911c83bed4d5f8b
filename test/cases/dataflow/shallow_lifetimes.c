// expect: fix rowmap-shallow-map
// why: the table is mapped by a region, by enter data in another function, and in a time loop that swaps two
#include "matrix.h"

static int **field;
static int height, width;

static void set_up(void) {
  height = unknown(4);
  width = unknown(9);
  field = new_matrix(height, width);
#pragma omp target enter data map(to: field[0:height])
}

static void advance(int **t, int n, int m) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      t[i][j]++;
}

static int global_table(void) {
  set_up();
  advance(field, height, width);
#pragma omp target update from(field[0:height])
  int wrong = count_wrong(field, height, width, 1);
  advance(field, height, width);
#pragma omp target exit data map(from: field[0:height])
  return wrong + finish(field, height, width, 2);
}

static int swapped(int n, int m) {
  int **now = new_matrix(n, m), **next = new_matrix(n, m);
#pragma omp target data map(tofrom: now[0:n], next[0:n])
  for (int step = 0; step < 3; step++) {
#pragma omp target
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        next[i][j] = now[i][j] + 1;
    int **old = now;
    now = next;
    next = old;
  }
  return finish(now, n, m, 3) + finish(next, n, m, 2);
}

static int cube(int n) {
  int ***c = malloc(2 * sizeof *c);
  for (int p = 0; p < 2; p++)
    c[p] = new_matrix(n, 3);
#pragma omp target map(c[0:2])
  for (int p = 0; p < 2; p++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < 3; j++)
        c[p][i][j] += p;
  return finish(c[0], n, 3, 0) + finish(c[1], n, 3, 1);
}

int main(void) { return global_table() || swapped(3, 5) || cube(unknown(4)); }
