/*===- counting.c - Sections are counted and copied as a true array's -----===*/

#include "test/runtime/support.h"

#include <pthread.h>

enum { N = 100, M = 6 };
static const window all = {0, N, 0, M};

static void only_the_outermost_map_copies(void) {
  double **a = scattered(N, M);
  enter(a, all, ROWMAP_TO);
  a[2][2] = -1;
  enter(a, (window){1, 5, 1, 3}, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, (window){1, 5, 1, 3}, ROWMAP_FROM);
  CHECK(a[2][2] == -1);
  leave(a, all, ROWMAP_FROM);
  CHECK(grew(a, all, 1) && !present(a) && !present(a[0]));
}

static void always_copies_what_it_names(void) {
  double **a = scattered(N, M);
  enter(a, all, ROWMAP_TO);
  a[2][2] = a[2][5] = -1;
  enter(a, (window){1, 5, 1, 3}, ROWMAP_TO | ROWMAP_ALWAYS);
  CHECK(device_value(a, 2, 2) == -1 && device_value(a, 2, 5) == initial(2, 5));
  device_add(a, all, 1);
  leave(a, (window){3, 2, 0, M}, ROWMAP_FROM | ROWMAP_ALWAYS);
  CHECK(grew(a, (window){3, 2, 0, M}, 1) && grew(a, (window){5, 9, 0, M}, 0));
  leave(a, all, ROWMAP_RELEASE);
  CHECK(a[2][2] == -1);
}

static void the_last_exit_copies_its_part_and_frees_all(void) {
  double **a = slab_backed(N, M);
  enter(a, all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, (window){4, 2, 1, 2}, ROWMAP_FROM);
  CHECK(grew(a, (window){4, 2, 1, 2}, 1) && grew(a, (window){4, 2, 3, 3}, 0));
  CHECK(grew(a, whole(4, M), 0) && !present(a[0]));
}

static void delete_ignores_the_count(void) {
  double **a = scattered(N, M);
  enter(a, all, ROWMAP_TO);
  enter(a, all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_DELETE);
  leave(a, all, ROWMAP_FROM);
  CHECK(grew(a, all, 0) && !present(a[0]));
  enter(a, all, ROWMAP_TO);
  enter(a, all, ROWMAP_TO);
  device_add(a, all, 2);
  leave(a, all, ROWMAP_DELETE | ROWMAP_FROM);
  CHECK(grew(a, all, 2));
}

static void what_was_not_entered_is_not_read(void) {
  leave(NULL, all, ROWMAP_FROM | ROWMAP_ALWAYS);
  update(NULL, all, ROWMAP_FROM);
  double **a = (double **)memset((void *)new_table(N), 1, N * sizeof(void *));
  update(a, all, ROWMAP_TO);
  leave(a, all, ROWMAP_FROM);
  CHECK(!present(a));
}

static void a_release_reads_nothing(void) {
  double **a = scattered(N, M), *row = a[7];
  enter(a, all, ROWMAP_TO);
  memset((void *)a, 1, N * sizeof *a);
  leave(a, all, ROWMAP_RELEASE);
  CHECK(!present(row));
}

static void updates_move_exactly_their_window(void) {
  double **a = slab_backed(N, M);
  enter(a, (window){1, N - 2, 1, M - 2}, ROWMAP_TO);
  device_add(a, (window){1, N - 2, 1, M - 2}, 1);
  update(a, (window){5, 3, 2, 2}, ROWMAP_FROM);
  CHECK(grew(a, (window){5, 3, 2, 2}, 1) && grew(a, whole(N, 2), 0));
  a[9][1] = a[10][1] = -1;
  update(a, (window){9, 1, 1, M - 2}, ROWMAP_TO);
  CHECK(device_value(a, 9, 1) == -1 && device_value(a, 10, 1) > 0);
  leave(a, (window){1, N - 2, 1, M - 2}, ROWMAP_FROM);
  CHECK(grew(a, (window){10, N - 11, 1, M - 2}, 1) && grew(a, whole(1, M), 0));
  CHECK(grew(a, whole(N, 1), 0) && grew(a, (window){0, N, M - 1, 1}, 0));
}

static void entered_lengths_stand_for_the_entry(void) {
  double **a = scattered(N, M), **b = scattered(N, M);
  window part = {2, 9, 1, 3};
  enter(a, part, ROWMAP_TO);
  enter(b, all, ROWMAP_TO);
  device_add(a, part, 1);
  rowmap_section row = ROWMAP_2D(a, 3, 1, 0, ROWMAP_ENTERED, 0);
  rowmap_update(&row, ROWMAP_FROM);
  CHECK(grew(a, (window){3, 1, 1, 3}, 1) && grew(a, (window){4, 1, 0, M}, 0));
  rowmap_section bare = ROWMAP_2D(a, 0, ROWMAP_ENTERED, 0, ROWMAP_ENTERED, 0);
  rowmap_exit(&bare, ROWMAP_FROM);
#pragma omp target exit data map(release : a[2 : 9])
  CHECK(grew(a, part, 1) && !present(a[2] + 1) && present(b[0]));
  leave(b, all, ROWMAP_RELEASE);
}

static void a_section_spans_rows_entered_one_by_one(void) {
  enum { Many = 3000 };
  double **a = scattered(Many, M), **before = view(a, Many);
#pragma omp target enter data map(to : a[0 : Many])
  for (int i = Many - 1; i >= 0; --i)
    if (i % 100)
      enter(a, (window){i, 1, 0, 2 + i % 5}, ROWMAP_TO);
  enter(a, whole(Many, 2), ROWMAP_TO);
  device_add(a, whole(Many, 2), 1);
  leave(a, whole(Many, 2), ROWMAP_FROM);
  CHECK(grew(a, (window){100, 1, 0, 2}, 1) &&
        grew(a, (window){1, 99, 0, 2}, 0));
  for (int i = 0; i < Many; ++i)
    if (i % 100)
      leave(a, (window){i, 1, 0, M}, ROWMAP_FROM);
#pragma omp target exit data map(from : a[0 : Many])
  CHECK(memcmp((void *)a, (void *)before, Many * sizeof *a) == 0);
  CHECK(grew(a, whole(Many, 2), 1) && grew(a, (window){0, Many, 2, M - 2}, 0));
}

static void a_deleted_table_leaves_no_stale_rows(void) {
#ifndef WITH_MACROS /* which stop instead, as lifecycle.c shows */
  double **a = scattered(N, M), **b = view(a, N);
  for (int round = 1; round <= 2; ++round) {
    double **next = round == 1 ? a : b;
    enter(a, all, ROWMAP_TO);
#pragma omp target exit data map(delete : a[0 : N])
    a[1][1] = -round;
    enter(next, all, ROWMAP_TO);
    CHECK(device_value(next, 1, 1) == -round);
    leave(next, all, ROWMAP_RELEASE);
  }
#endif
}

static void empty_sections_and_null_rows(void) {
  double **a = scattered(N, M);
  int nulls = 0;
  a[0] = a[50] = a[N - 1] = NULL;
  for (int columns = 0; columns <= M; columns += M) {
    enter(a, whole(0, M), ROWMAP_TO);
    enter(a, whole(N, columns), ROWMAP_TO);
#pragma omp target map(alloc : a[0 : N]) map(tofrom : nulls)
    for (int i = 0; i < N; ++i)
      nulls += !a[i];
    device_add(a, whole(N, columns), 1);
    leave(a, whole(N, columns), ROWMAP_FROM);
  }
  CHECK(nulls == 6 && grew(a, all, 1));
}

static void the_initial_device_has_no_copy(void) {
  double **a = scattered(N, M);
  rowmap_section rows = ROWMAP_2D(a, 0, N, 0, M, omp_get_initial_device());
  rowmap_enter(&rows, ROWMAP_TO);
  a[1][1] = -1;
  rowmap_exit(&rows, ROWMAP_FROM);
  CHECK(a[1][1] == -1 && !present(a[0]));
}

static void devices_count_apart(void) {
  double **a = scattered(N, M);
  int last = omp_get_num_devices() - 1;
  enter(a, all, ROWMAP_TO);
  omp_set_default_device(last);
  a[1][1] = -1;
  enter(a, all, ROWMAP_TO);
  CHECK(device_value(a, 1, 1) == (last ? -1 : initial(1, 1)));
  leave(a, all, ROWMAP_RELEASE);
  omp_set_default_device(0);
  CHECK(device_value(a, 1, 1) == initial(1, 1));
  leave(a, all, ROWMAP_RELEASE);
}

static void *work_on(void *shared) {
  double **common = (double **)shared, **own = scattered(N, M);
  for (int round = 0; round < 20; ++round) {
    enter(common, all, ROWMAP_TO | ROWMAP_UNNAMED);
    enter(own, all, ROWMAP_TO);
    CHECK(device_value(common, round, 1) == initial(round, 1));
    device_add(own, all, 1);
    leave(own, all, ROWMAP_FROM);
    leave(common, all, ROWMAP_RELEASE);
  }
  CHECK(grew(own, all, 20));
  return NULL;
}

static void threads_enter_at_once(void) {
  double **common = scattered(N, M);
  pthread_t threads[4];
#pragma omp parallel num_threads(4)
  work_on((void *)common);
  for (int i = 0; i < 4; ++i)
    CHECK(!pthread_create(&threads[i], NULL, work_on, (void *)common));
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
  CHECK(!present(common));
}

/** The task ends only after the construct, so a wait would never return. */
static void a_deferred_kernel_waits_only_to_copy(void) {
  double **a = scattered(N, M);
  int may_end = 0, has_ended = 0;
  enter(a, all, ROWMAP_TO);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task shared(may_end)
    while (!__atomic_load_n(&may_end, __ATOMIC_ACQUIRE))
      ;
    ROWMAP_ENTER(there, to | ROWMAP_NOWAIT, a, 0, N, 0, M);
    ROWMAP_EXIT(there, from);
    __atomic_store_n(&may_end, 1, __ATOMIC_RELEASE);
    leave(a, all, ROWMAP_RELEASE);
    ROWMAP_ENTER(moved, to | ROWMAP_NOWAIT, a, 0, N, 0, M);
#pragma omp task shared(has_ended)
    {
      device_add(a, all, 1);
      has_ended = 1;
    }
    ROWMAP_EXIT(moved, from);
    CHECK(has_ended && grew(a, all, 1));
  }
}

MAIN(SCENARIO(only_the_outermost_map_copies),
     SCENARIO(always_copies_what_it_names),
     SCENARIO(the_last_exit_copies_its_part_and_frees_all),
     SCENARIO(delete_ignores_the_count),
     SCENARIO(what_was_not_entered_is_not_read),
     SCENARIO(a_release_reads_nothing),
     SCENARIO(updates_move_exactly_their_window),
     SCENARIO(entered_lengths_stand_for_the_entry),
     SCENARIO(a_section_spans_rows_entered_one_by_one),
     SCENARIO(a_deleted_table_leaves_no_stale_rows),
     SCENARIO(empty_sections_and_null_rows),
     SCENARIO(the_initial_device_has_no_copy), SCENARIO(devices_count_apart),
     SCENARIO(threads_enter_at_once),
     SCENARIO(a_deferred_kernel_waits_only_to_copy))
