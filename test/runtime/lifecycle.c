/*===- lifecycle.c - What a program may do between an entry and its exit ---===
 *
 * Uses the macros of OpenACC if it is built with that, and else OpenMP's. Each
 * scenario runs by name, since most must stop the program.
 *
 *===----------------------------------------------------------------------===*/

#include "test/runtime/models.h"

#ifdef SHARED_MEMORY
#pragma omp requires unified_shared_memory
#endif

enum { N = 7, M = 5 };
static const window all = {0, N, 0, M};

static void add(double **a, int first, int columns, double amount) {
  KERNEL(a [0:N])
  for (int i = 0; i < N; ++i)
    for (int j = first; j < first + columns; ++j)
      a[i][j] += amount;
}

static void swap(double **a, int i, int k) {
  double *row = a[i];
  a[i] = a[k];
  a[k] = row;
}

static void pivoting_is_followed(void) {
  double **a = scattered(N, M), *last = a[N - 1];
  ENTER(ROWMAP_TO, a, 0, N, 0, M);
  swap(a, 0, N - 1);
  SEND(a, 0, 1, 0, M);
  KERNEL(a [0:N])
  a[0][0] = -1;
  EXIT(ROWMAP_FROM, a);
  CHECK(a[0] == last && last[0] == -1 && a[N - 1][0] == initial(0, 0));
  CHECK(!PRESENT(a) && !PRESENT(last));
}

static void inner_tables_may_be_permuted(void) {
  double **u[2] = {scattered(N, M), scattered(N, M)}, ***cube = u;
  ENTER(ROWMAP_TO, cube, 0, 2, 0, N, 0, M);
  swap(u[1], 0, 3);
  SEND(cube, 0, 2);
  KERNEL(cube [0:2])
  cube[1][0][1] += 0.5;
  EXIT(ROWMAP_FROM, cube, 0, 2, 0, N);
  CHECK(u[1][0][1] == initial(3, 1) + 0.5 && grew(u[0], all, 0));
}

static void items_of_one_directive_share_a_copy(void) {
  double **a = scattered(N, M);
  BEGIN(left, ROWMAP_TO | ROWMAP_MORE, a, 0, N, 0, 2);
  BEGIN(right, ROWMAP_TO, a, 0, N, 3, 2);
  add(a, 0, 2, 1);
  add(a, 3, 2, 1);
  END(left, ROWMAP_FROM | ROWMAP_MORE);
  END(right, ROWMAP_FROM);
  CHECK(grew(a, whole(N, 2), 1) && grew(a, (window){0, N, 3, 2}, 1));
  CHECK(grew(a, (window){0, N, 2, 1}, 0) && !PRESENT(a));
}

static void an_exit_may_name_less(void) {
  double **a = scattered(N, M);
  for (int form = 0; form < 4; ++form) {
    ENTER(ROWMAP_TO, a, 0, N, 0, M);
    add(a, 0, M, 1);
    if (form == 0)
      EXIT(ROWMAP_FROM, a);
    else if (form == 1)
      EXIT(ROWMAP_FROM, a, 0, N);
    else if (form == 2)
      EXIT(ROWMAP_FROM, a, 0, N, 0, 0);
    else
      EXIT(ROWMAP_FROM, a, 2, 0, 0, M);
    CHECK(grew(a, all, form ? 2 : 1) && !PRESENT(a) && !PRESENT(a[N - 1]));
  }
}

static void null_and_absent_tables_are_left_alone(void) {
  double **none = NULL, **absent = (double **)malloc(N * sizeof *absent);
  memset((void *)absent, 1, N * sizeof *absent);
  ENTER(ROWMAP_TO, none, 0, N, 0, M);
  SEND(none, 0, N, 0, M);
  EXIT(ROWMAP_FROM, none, 0, N, 0, M);
  FETCH(absent, 0, N, 0, M);
  EXIT(ROWMAP_FROM, absent, 0, N, 0, M);
  EXIT(ROWMAP_FROM, absent);
  CHECK(!PRESENT(absent));
  free((void *)absent);
}

static void a_table_that_is_mapped_alone_keeps_its_meaning(void) {
  double **a = scattered(N, M), *first = a[0];
  MAP(a [0:N])
  BEGIN(rows, ROWMAP_TO, a, 0, N, 0, M);
  add(a, 0, M, 1);
  END(rows, ROWMAP_FROM);
  CHECK(grew(a, all, 1) && PRESENT(a) && !PRESENT(first));
  KERNEL(a [0:N])
  a[1] = NULL;
  EXIT(ROWMAP_FROM, a, 0, N);
  CHECK(a[0] == first && !a[1] && !PRESENT(a));
}

static void a_member_is_attached(void) {
  struct {
    int rows;
    double **v;
  } grid = {N, scattered(N, M)}, *g = &grid;
  double **table = grid.v;
  MAP(g [0:1])
  ENTER(ROWMAP_TO, g->v, 0, N, 0, M);
  KERNEL(g [0:1])
  g->v[2][3] = g->rows++;
  EXIT(ROWMAP_FROM, g->v);
  UNMAP(g [0:1])
  CHECK(grid.v == table && table[2][3] == N && grid.rows == N + 1);
  CHECK(!PRESENT(g) && !PRESENT(table));
}

static void jagged_rows_have_their_own_lengths(void) {
  double **a = scattered(N, N);
  ENTER(ROWMAP_TO, a, 0, N, 0, ROWMAP_JAGGED(i, 0, N, i));
  CHECK(!PRESENT(a[0]) && PRESENT(&a[3][2]) && !PRESENT(&a[3][3]));
  KERNEL(a [0:N])
  a[3][0] = a[3][2] = -1;
  FETCH(a, 3, 1, 0, ROWMAP_JAGGED(i, 3, 1, 1));
  CHECK(a[3][0] == -1 && a[3][2] == initial(3, 2));
  EXIT(ROWMAP_FROM, a, 2, 2);
  CHECK(a[3][2] == -1 && !PRESENT(a) && !PRESENT(a[N - 1]));
}

static void arrays_may_lie_between_tables(void) {
  double **rows = scattered(4, M);
  double *pairs[2][2] = {{rows[0], rows[1]}, {rows[2], rows[3]}};
  double *(*planes[1])[2] = {pairs}, *(**a)[2] = planes;
  ENTER(ROWMAP_ZERO, a, 0, 1, 0, 2, ROWMAP_WHOLE, 0, M);
  KERNEL(a [0:1])
  a[0][1][1][2] += 1;
  EXIT(ROWMAP_FROM, a, 0, 1, 1, 1, ROWMAP_WHOLE, 0, M);
  CHECK(rows[3][2] == 1 && rows[2][1] == 0 && grew(rows, whole(2, M), 0));
}

#ifdef _OPENACC
static void model_specific(void) {
  double **a = scattered(N, M);
  BEGIN(rows, ROWMAP_TO, a, 0, N, 0, M);
  ENTER(ROWMAP_TO, a, 0, N, 0, M);
  EXIT(ROWMAP_FROM | ROWMAP_FINALIZE, a, 0, N, 0, M);
  EXIT(ROWMAP_FROM, a, 0, N, 0, M);
  add(a, 0, M, 1); /* The construct's reference is still there. */
  END(rows, ROWMAP_FROM);
  CHECK(grew(a, all, 1) && !PRESENT(a));
}
#else
/** The rows go wherever a directive with that device number puts the table. */
static void model_specific(void) {
  const int devices[] = {-1, omp_get_initial_device()};
  for (int k = 0; k < 2; ++k) {
    double **a = scattered(N, M);
    ROWMAP_ENTER_ON(devices[k], rows, to, a, 0, N, 0, M);
#pragma omp target map(alloc : a[0 : N]) device(devices[k])
    a[1][1] = -1;
    ROWMAP_EXIT(rows, from);
    CHECK(a[1][1] == -1 && !PRESENT(a));
  }
}
#endif

static double **entered(void) {
  double **a = scattered(N, M);
  ENTER(ROWMAP_TO, a, 0, N, 0, M - 1);
  return a;
}

static void released_at_the_end(void) {
  double **a = entered();
  (void)a;
  DROP(a [0:N])
}

static void released_then_used(void) {
  released_at_the_end();
  entered();
  _Exit(0);
}

static void row_replaced(void) {
  double **a = entered();
  a[2] = scattered(1, M)[0];
  EXIT(ROWMAP_FROM, a);
}

static void kernel_swaps_rows(void) {
  double **a = entered();
  KERNEL(a [0:N])
  a[0] = a[1];
  FETCH(a, 0, N);
}

static void missing_columns(void) {
  double **a = entered();
  SEND(a, 0, N, 0, M);
}

static void missing_rows(void) {
  double **a = scattered(N + 1, M);
  ENTER(ROWMAP_TO, a, 0, N, 0, M);
  SEND(a, 0, N + 1, 0, M);
}

static void rows_never_entered(void) {
  double **a = scattered(N, M);
  MAP(a [0:N])
  FETCH(a, 0, N, 0, M);
}

static void not_present(void) {
  double **a = scattered(N, M);
  ENTER(ROWMAP_PRESENT, a, 0, N, 0, M);
}

static void right_programs(void) {
  pivoting_is_followed();
  inner_tables_may_be_permuted();
  items_of_one_directive_share_a_copy();
  an_exit_may_name_less();
  null_and_absent_tables_are_left_alone();
  a_table_that_is_mapped_alone_keeps_its_meaning();
  a_member_is_attached();
  jagged_rows_have_their_own_lengths();
  arrays_may_lie_between_tables();
  model_specific();
}

/** Needs no device. The table is in read-only memory. */
static void without_a_second_copy(void) {
  static double first[2] = {1, 2}, second[2] = {3, 4};
  static double *const table[2] = {first, second};
  double *const *a = table;
  BEGIN(rows, ROWMAP_TO | ROWMAP_PRESENT, a, 0, 2, 0, 2);
  KERNEL(a [0:2])
  a[1][1] += a[0][1];
  FETCH(a, 0, 2, 0, 2);
  END(rows, ROWMAP_FROM);
  EXIT(ROWMAP_FROM, a, 0, 2);
  CHECK(second[1] == 6);
}

MAIN(SCENARIO(right_programs), SCENARIO(without_a_second_copy),
     SCENARIO(released_then_used), SCENARIO(released_at_the_end),
     SCENARIO(row_replaced), SCENARIO(kernel_swaps_rows),
     SCENARIO(missing_columns), SCENARIO(missing_rows),
     SCENARIO(rows_never_entered), SCENARIO(not_present))
