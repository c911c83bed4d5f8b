/*===- host.h - Tables on the host, and scenarios by name -----------*- C
 * -*-===*/

#ifndef ROWMAP_TEST_HOST_H
#define ROWMAP_TEST_HOST_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                       \
  ((condition)                                                                 \
       ? (void)0                                                               \
       : (printf("%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

/** The section [row:rows][column:columns]. */
typedef struct {
  int row, rows, column, columns;
} window;

static inline window whole(int rows, int columns) {
  const window all = {0, rows, 0, columns};
  return all;
}

static inline double initial(int i, int j) { return i * 1000.0 + j; }

static inline double **filled(double **a, int n, int m) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      a[i][j] = initial(i, j);
  return a;
}

static inline double **new_table(int n) {
  return (double **)calloc(n, sizeof(double *));
}

static inline double **scattered(int n, int m) {
  double **a = new_table(n);
  for (int i = 0; i < n; ++i)
    a[i] = (double *)malloc(m * sizeof(double));
  return filled(a, n, m);
}

static inline double **slab_backed(int n, int m) {
  double **a = new_table(n);
  a[0] = (double *)malloc(sizeof(double) * n * m);
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] + m;
  return filled(a, n, m);
}

/** A second table of `n` of the same rows. */
static inline double **view(double **rows, int n) {
  double **a = new_table(n);
  for (int i = 0; i < n; ++i)
    a[i] = rows[i];
  return a;
}

/** Whether each element of the window is `amount` above its initial value. */
static inline int grew(double **a, window w, double amount) {
  for (int i = w.row; i < w.row + w.rows; ++i)
    for (int j = w.column; a[i] && j < w.column + w.columns; ++j)
      if (a[i][j] != initial(i, j) + amount)
        return 0;
  return 1;
}

typedef struct {
  const char *name;
  void (*run)(void);
} scenario;
#define SCENARIO(name) {#name, name}

/** Runs the scenario that the argument names, or else all of them. */
#define MAIN(...)                                                              \
  int main(int argc, char **argv) {                                            \
    const scenario list[] = {__VA_ARGS__};                                     \
    int ran = 0;                                                               \
    for (size_t i = 0; i < sizeof list / sizeof *list; ++i)                    \
      if (argc < 2 || strcmp(argv[1], list[i].name) == 0) {                    \
        list[i].run();                                                         \
        printf("%s passed\n", list[i].name);                                   \
        ++ran;                                                                 \
      }                                                                        \
    return !ran;                                                               \
  }

#endif
