/*===- batches.c - Many small ranges, whose copies are counted ------------===
 *
 * usage: PROGRAM SCENARIO ROWS
 *
 * With WITH_DRIVER, link it with driver.c.
 *
 *===----------------------------------------------------------------------===*/

#include "test/runtime/models.h"

enum { M = 6 };
static int n;

static void jagged(void) {
  double **a = scattered(n, M);
  const int rows = n;
  ENTER(ROWMAP_TO, a, 0, n, 0, ROWMAP_JAGGED(i, 0, n, 1 + i % M));
  KERNEL(a [0:rows])
  for (int i = 0; i < rows; ++i)
    a[i][0] += 1;
  EXIT(ROWMAP_FROM, a);
  CHECK(grew(a, whole(n, 1), 1) && grew(a, (window){0, n, 1, M - 1}, 0));
}

static void structs(void) {
  struct cell {
    double **rows;
  } *c = (struct cell *)calloc(n, sizeof *c);
  const int count = n;
  for (int i = 0; i < n; ++i)
    c[i].rows = scattered(2, M);
  BEGIN(deep, ROWMAP_TO,
        ROWMAP_OBJECTS(c, 0, n, i,
                       ROWMAP_EACH (j, c[i].rows, 0, 2)
                           ROWMAP_FOLLOW(c[i].rows[j], 0, M)));
  KERNEL(c [0:count])
  for (int i = 0; i < count; ++i)
    c[i].rows[1][2] += i;
  END(deep, ROWMAP_FROM);
  for (int i = 0; i < n; ++i)
    CHECK(c[i].rows[1][2] == initial(1, 2) + i);
}

static void halos(void) {
  double **a = scattered(n, M);
  const int rows = n;
  ENTER(ROWMAP_TO, a, 0, n, 0, M);
  for (int i = 0; i < n; ++i)
    a[i][0] += 3, a[i][1] += 5;
  SEND(a, 0, n, 0, 1);
  KERNEL(a [0:rows])
  for (int i = 0; i < rows; ++i)
    a[i][2] += a[i][0] + 1 - a[i][1], a[i][3] += 3, a[i][4] += 1;
  FETCH(a, 0, n, 2, 2);
  EXIT(ROWMAP_RELEASE, a);
  CHECK(grew(a, (window){0, n, 2, 2}, 3) && grew(a, (window){0, n, 4, 2}, 0));
}

/** The face of a cube whose rows are cut from a block. */
static void faces(void) {
  double **rows = slab_backed(3 * n, M);
  double ***a = (double ***)calloc(n, sizeof *a);
  const int planes = n;
  for (int k = 0; k < n; ++k)
    a[k] = rows + 3L * k;
  ENTER(ROWMAP_TO, a, 0, n, 0, 3, 0, M);
  KERNEL(a [0:planes])
  for (int k = 0; k < planes; ++k)
    a[k][0][0] += 1, a[k][1][M - 1] += 1;
  FETCH(a, 0, n, 1, 1, 0, M);
  EXIT(ROWMAP_RELEASE, a);
  for (int k = 0; k < n; ++k)
    CHECK(a[k][0][0] == initial(3 * k, 0) &&
          a[k][1][M - 1] == initial(3 * k + 1, M - 1) + 1);
}

int main(int argc, char **argv) {
  const scenario list[] = {SCENARIO(jagged), SCENARIO(structs), SCENARIO(halos),
                           SCENARIO(faces)};
  size_t i = 0;
  CHECK(argc == 3);
  n = (int)strtol(argv[2], NULL, 10);
  while (strcmp(argv[1], list[i].name) != 0)
    CHECK(++i < sizeof list / sizeof *list);
  list[i].run();
#ifdef WITH_DRIVER
  extern long driver_copies;
  CHECK(driver_copies <= 20);
#endif
  return 0;
}
