/*===- sharing.c - Rows that other tables or directives map as well -------===*/

#include "test/runtime/support.h"

enum { N = 200, M = 64 };
static const window all = {0, N, 0, M};

static void aliased_rows_have_one_copy(void) {
  double **a = scattered(N, M);
  a[150] = a[3];
  enter(a, all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
  CHECK(grew(a, (window){3, 1, 0, M}, 2) && grew(a, (window){4, 99, 0, M}, 1));
}

static void two_tables_move_one_matrix_both_ways(void) {
  double **a = scattered(N, M), **b = view(a, N);
  enter(a, all, ROWMAP_TO | ROWMAP_UNNAMED);
  enter(b, all, ROWMAP_ALLOC | ROWMAP_UNNAMED);
  device_add(b, all, 1);
  CHECK(device_value(a, 7, 7) == initial(7, 7) + 1);
  leave(a, all, ROWMAP_RELEASE);
  leave(b, all, ROWMAP_FROM);
  CHECK(grew(a, all, 1));
}

static void shared_rows_leave_with_their_last_table(void) {
  double **a = slab_backed(N, M), **b = scattered(N, M);
  b[5] = a[5];
  b[6] = a[6];
  enter(a, all, ROWMAP_TO);
  enter(b, all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
  CHECK(grew(a, whole(5, M), 1) && grew(a, (window){5, 2, 0, M}, 0));
  CHECK(present(a[5]) && present(a[6]));
  a[4][0] = -1;
  enter(a, all, ROWMAP_TO);
  CHECK(device_value(a, 4, 0) == -1);
  leave(a, all, ROWMAP_RELEASE);
  leave(b, all, ROWMAP_FROM);
  CHECK(grew(a, (window){5, 2, 0, M}, 1) && !present(a[5]));
}

static void one_slab_in_two_shapes(void) {
  double **a = slab_backed(N, M), **wide = new_table(N / 2);
  for (size_t i = 0; i < N / 2; ++i)
    wide[i] = a[2 * i];
  for (int round = 1; round <= 2; ++round) {
    enter(round == 1 ? a : wide, whole(N / round, M * round), ROWMAP_TO);
    enter(a, all, ROWMAP_TO);
    enter(wide, whole(N / 2, 2 * M), ROWMAP_TO);
    device_add(wide, whole(N / 2, 2 * M), 1);
    leave(wide, whole(N / 2, 2 * M), ROWMAP_FROM);
    leave(round == 1 ? a : wide, whole(N / round, M * round), ROWMAP_FROM);
    leave(a, all, ROWMAP_FROM);
    CHECK(grew(a, all, round));
  }
}

static void interleaved_tables_share_just_one_row(void) {
  double **slab = slab_backed(2 * N, M), **a = new_table(N), **b = new_table(N);
  for (size_t i = 0; i < N; ++i) {
    a[i] = slab[2 * i];
    b[i] = slab[2 * i + 1];
  }
  b[120] = a[77];
  enter(a, all, ROWMAP_TO | ROWMAP_UNNAMED);
  enter(b, all, ROWMAP_TO | ROWMAP_UNNAMED);
  device_add(b, all, 1);
  CHECK(device_value(a, 77, 0) == a[77][0] + 1);
  CHECK(device_value(a, 78, 0) == a[78][0]);
  leave(b, all, ROWMAP_RELEASE);
  leave(a, all, ROWMAP_RELEASE);
}

static void directives_can_name_rows_and_slabs(void) {
  double **a = slab_backed(N, M), *slab = a[0], *row = a[9];
  enter(a, all, ROWMAP_TO | ROWMAP_UNNAMED);
  enter(a, whole(1, M), ROWMAP_TO);
#pragma omp target
  row[0] -= 5;
  CHECK(device_value(a, 9, 0) == initial(9, 0) - 5);
  device_add(a, (window){9, 1, 0, 1}, 5);
  device_add(a, all, 1);
  (void)slab;
#pragma omp target update from(slab[0 : N * M])
  CHECK(grew(a, all, 1));
  leave(a, whole(1, M), ROWMAP_RELEASE);
  leave(a, all, ROWMAP_RELEASE);
  CHECK(!present(row));
}

static void one_row_mapped_by_hand_is_found_anywhere(void) {
  double **a = scattered(N, M);
  for (int i = 0; i < N; ++i) {
    double *row = a[i];
#pragma omp target enter data map(to : row[0 : M])
    row[0] = -1;
    enter(a, all, ROWMAP_TO | ROWMAP_UNNAMED);
    CHECK(device_value(a, i, 0) == initial(i, 0));
    leave(a, all, ROWMAP_FROM);
    CHECK(row[0] == -1);
#pragma omp target exit data map(from : row[0 : M])
    CHECK(!present(row));
  }
  CHECK(grew(a, all, 0));
}

static void a_mapping_between_rows_is_left_alone(void) {
  double **a = slab_backed(N, M), *gap = a[100] + M - 1;
#pragma omp target enter data map(to : gap[0 : 1])
  enter(a, whole(N, M - 1), ROWMAP_TO);
  device_add(a, whole(N, M - 1), 1);
  leave(a, whole(N, M - 1), ROWMAP_FROM);
  CHECK(grew(a, whole(N, M - 1), 1) && present(gap));
#pragma omp target exit data map(release : gap[0 : 1])
  CHECK(!present(gap));
}

static void a_slab_mapped_by_hand_keeps_its_count(void) {
  double **a = slab_backed(N, M), *slab = a[0];
#pragma omp target enter data map(to : slab[0 : N * M])
  slab[0] = -1;
  enter(a, all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
  CHECK(slab[0] == -1 && grew(a, (window){1, N - 1, 0, M}, 0));
  enter(a, all, ROWMAP_TO);
#pragma omp target exit data map(release : slab[0 : N * M])
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
  CHECK(grew(a, all, 2) && !present(slab));
}

static void release_row(double *row) {
  (void)row;
#pragma omp target exit data map(release : row[0 : M])
}

static void a_slab_mapped_row_by_row_keeps_each_count(void) {
  double **a = slab_backed(N, M);
  for (int i = 0; i < N; ++i) {
    double *row = a[i];
    (void)row;
#pragma omp target enter data map(to : row[0 : M])
  }
  enter(a, all, ROWMAP_TO);
  for (int i = 50; i < 60; ++i)
    release_row(a[i]);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
  for (int i = 0; i < N; ++i) {
    int released = i >= 50 && i < 60;
    CHECK(grew(a, (window){i, 1, 0, M}, released));
    CHECK(present(a[i]) == !released);
    release_row(a[i]);
    CHECK(!present(a[i]));
  }
}

static void table_and_slab_in_one_allocation(void) {
  size_t size = N * (sizeof(double *) + M * sizeof(double));
  char *block = (char *)malloc(size);
  double **a = (double **)block;
  for (size_t i = 0; i < N; ++i)
    a[i] = (double *)(a + N) + i * M;
  enter(filled(a, N, M), all, ROWMAP_TO);
  device_add(a, all, 1);
  leave(a, all, ROWMAP_FROM);
#pragma omp target data map(tofrom : block[0 : size])
  {
    enter(a, all, ROWMAP_TO);
    device_add(a, all, 1);
    leave(a, all, ROWMAP_FROM);
  }
  CHECK(a[0] == (double *)(a + N) && grew(a, all, 2));
}

static void rows_attached_by_hand_stay_attached(void) {
  double **a = slab_backed(N, M), *slab = a[0];
#pragma omp target data map(to : slab[0 : N * M]) map(alloc : a[0 : N])
  {
#pragma omp target
    for (size_t i = 0; i < N; ++i)
      a[i] = slab + i * M;
    enter(a, all, ROWMAP_TO);
    leave(a, all, ROWMAP_FROM);
    device_add(a, all, 1);
    update(a, all, ROWMAP_FROM);
  }
  CHECK(grew(a, all, 1));
}

double *global_table[N];
#pragma omp declare target(global_table)

static void a_declare_target_table_gets_its_pointers_back(void) {
#ifndef WITHOUT_DECLARE_TARGET
  double **rows = scattered(N, M);
  memcpy((void *)global_table, (void *)rows, sizeof global_table);
  enter(global_table, all, ROWMAP_TO);
#pragma omp target
  global_table[3][4] = -1;
  leave(global_table, all, ROWMAP_FROM);
#pragma omp target update from(global_table)
  CHECK(global_table[3] == rows[3] && rows[3][4] == -1);
#endif
}

MAIN(SCENARIO(a_declare_target_table_gets_its_pointers_back),
     SCENARIO(aliased_rows_have_one_copy),
     SCENARIO(two_tables_move_one_matrix_both_ways),
     SCENARIO(shared_rows_leave_with_their_last_table),
     SCENARIO(one_slab_in_two_shapes),
     SCENARIO(interleaved_tables_share_just_one_row),
     SCENARIO(directives_can_name_rows_and_slabs),
     SCENARIO(one_row_mapped_by_hand_is_found_anywhere),
     SCENARIO(a_mapping_between_rows_is_left_alone),
     SCENARIO(a_slab_mapped_by_hand_keeps_its_count),
     SCENARIO(a_slab_mapped_row_by_row_keeps_each_count),
     SCENARIO(table_and_slab_in_one_allocation),
     SCENARIO(rows_attached_by_hand_stay_attached))
