/*===- objects.c - Deep copies of structs ---------------------------------===
 *
 * Each scenario runs by name, since many must stop the program.
 *
 *===----------------------------------------------------------------------===*/

#include "test/runtime/models.h"

enum { N = 40 };

typedef struct {
  int count, mark;
  double *values;
} cell;

typedef struct {
  int count;
  const char *title;
  cell *cells;
  double *u, *v;
  double *unfollowed;
} mesh;

static inline void cell_shape(const cell *c) {
  ROWMAP_FOLLOW(c->values, 0, c->count);
}

static inline void mesh_shape(const mesh *m) {
  ROWMAP_FOLLOW_STRING(m->title);
  ROWMAP_EACH (i, m->cells, 0, m->count)
    cell_shape(&m->cells[i]);
  ROWMAP_FOLLOW(m->u, 0, N);
  ROWMAP_FOLLOW(m->v, 0, N);
}
#define CELL(a) ROWMAP_OBJECT(a, cell_shape(&(a)))
#define CELLS(a) ROWMAP_OBJECTS(a, 0, N, i, cell_shape(&(a)[i]))
#define MESH(a) ROWMAP_OBJECT(a, mesh_shape(&(a)))

static double *zeros(int count) {
  return count ? (double *)calloc(count, sizeof(double)) : NULL;
}

/** Every fourth is empty, and the others' values are in no order. */
static cell *new_cells(void) {
  cell *c = (cell *)calloc(N, sizeof *c);
  for (int k = 0; k < N; ++k) {
    const int i = k * 7 % N;
    c[i].count = i % 4 * 3;
    c[i].values = zeros(c[i].count);
  }
  return c;
}

static mesh new_mesh(void) {
  return (mesh){N, "mesh", new_cells(), zeros(N), zeros(N), (double *)16};
}

static void add_to_cells(cell *c, double amount) {
  KERNEL(c [0:N])
  for (int i = 0; i < N; ++i) {
    c[i].mark += c[i].values ? 1 : 100;
    for (int j = 0; j < c[i].count; ++j)
      c[i].values[j] += amount;
  }
}

static void add_to_mesh(mesh *m, double amount) {
  KERNEL(m [0:1])
  for (int i = 0; i < m->count; ++i) {
    m->u[i] += amount + (m->title[3] != 'h');
    for (int j = 0; j < m->cells[i].count; ++j)
      m->cells[i].values[j] += amount;
  }
}

static int all_are(const cell *c, int first, int end, double value) {
  for (int i = first; i < end; ++i)
    for (int j = 0; j < c[i].count; ++j)
      if (c[i].values[j] != value)
        return 0;
  return 1;
}

static void only_what_is_named_moves(void) {
  cell *a = new_cells();
  const double *before = a[5].values;
  ENTER(ROWMAP_TO, CELLS(a));
  add_to_cells(a, 1);
  FETCH(ROWMAP_OBJECTS(a, 4, 2));
  CHECK(a[4].mark == 100 && a[5].mark == 1 && !a[6].mark && !a[4].values);
  CHECK(all_are(a, 4, 6, 1) && all_are(a, 0, 4, 0) && all_are(a, 6, N, 0));
  FETCH(ROWMAP_OBJECTS(a, 7, 1, i, ROWMAP_FOLLOW(a[i].values, 1, 1)));
  CHECK(a[7].values[0] == 0 && a[7].values[1] == 1 && a[7].values[2] == 0);
  a[5].values[0] = 5;
  SEND(a, 5, 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECTS(a, 0, 9));
  CHECK(a[5].values == before && before[0] == 5 && all_are(a, 6, 9, 1));
  CHECK(all_are(a, 9, N, 0) && !PRESENT(a) && !PRESENT(before));
}

static void nested_entries_only_count(void) {
  mesh a = new_mesh(), *m = &a;
  BEGIN(outer, ROWMAP_TO, MESH(a));
  for (int step = 0; step < 2; ++step) {
    BEGIN(inner, ROWMAP_TO, MESH(a));
    BEGIN(member, ROWMAP_TO, CELLS(a.cells));
    MAP(m [0:1])
    add_to_mesh(m, 1);
    UNMAP(m [0:1])
    END(member, ROWMAP_FROM);
    END(inner, ROWMAP_FROM);
    /* GCC detaches the member at the end of this. */
    KERNEL(a.u [0:N])
    a.u[0] += 1;
  }
  CHECK(a.u[1] == 0 && all_are(a.cells, 0, N, 0));
  FETCH(a.u, 0, 2);
  FETCH(a.cells, 1, 1);
  CHECK(a.u[1] == 2 && a.u[2] == 0 && all_are(a.cells, 1, 2, 2));
  END(outer, ROWMAP_FROM);
  CHECK(a.u[0] == 4 && all_are(a.cells, 0, N, 2) && !PRESENT(m));
  CHECK(a.unfollowed == (double *)16 && !PRESENT(a.u));
}

static void a_nested_entry_may_name_more(void) {
  mesh a = new_mesh();
  ENTER(ROWMAP_TO | ROWMAP_UNNAMED, ROWMAP_OBJECT(a, ROWMAP_FOLLOW(a.u, 0, N)));
  BEGIN(all, ROWMAP_TO, MESH(a));
  add_to_mesh(&a, 1);
  END(all, ROWMAP_FROM);
  CHECK(all_are(a.cells, 0, N, 1) && a.u[0] == 0 && !PRESENT(a.cells));
  ENTER(ROWMAP_TO, MESH(a));
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(a));
  add_to_mesh(&a, 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(a));
  CHECK(all_are(a.cells, 0, N, 2) && a.u[0] == 2 && !PRESENT(&a));
}

static void outputs_get_valid_pointers(void) {
  static const double constant[N] = {1};
  static const struct {
    const double *values;
  } fixed = {constant}, *f = &fixed;
  mesh a = new_mesh(), *m = &a;
  BEGIN(out, ROWMAP_UNNAMED, MESH(a));
  BEGIN(in, ROWMAP_TO, ROWMAP_OBJECT(*f, ROWMAP_FOLLOW(f->values, 0, N)));
  KERNEL(m [0:1])
  m->cells[1].values[2] = m->title[0];
  END(in, ROWMAP_FROM);
  END(out, ROWMAP_FROM);
  CHECK(a.cells[1].values[2] == 'm' && !a.cells[0].values);
  a.u[3] = 1;
  ENTER(ROWMAP_ZERO, ROWMAP_OBJECT(a, ROWMAP_FOLLOW(a.u, 0, N)));
  EXIT(ROWMAP_FROM | ROWMAP_DELETE, ROWMAP_OBJECT(a));
  CHECK(a.u[3] == 0 && !PRESENT(m));
}

static void targets_may_overlap_and_touch(void) {
  typedef struct {
    _Alignas(128) char byte;
  } wide;
  struct {
    double inside[4], *low, *middle, *high, *self, *end;
    char *odd;
    wide *aligned;
  } a = {{0}, zeros(12), NULL, NULL, NULL, NULL, NULL, NULL}, *p = &a;
  a.middle = a.low + 2, a.high = a.low + 8, a.end = a.low + 12;
  a.self = a.inside + 1;
  a.odd = (char *)zeros(1);
  a.aligned = (wide *)aligned_alloc(sizeof(wide), sizeof(wide));
  BEGIN(all, ROWMAP_TO, ROWMAP_OBJECT(a, {
          ROWMAP_FOLLOW(a.low, 0, 4), ROWMAP_FOLLOW(a.middle, 1, 5);
          ROWMAP_FOLLOW(a.high, 0, 4), ROWMAP_FOLLOW(a.end, 0, 0);
          ROWMAP_FOLLOW(a.self, 0, 2), ROWMAP_FOLLOW(a.odd, 0, 3);
          ROWMAP_FOLLOW(a.aligned, 0, 1);
        }));
  KERNEL(p [0:1]) {
    for (double *at = p->low; at < p->end; ++at)
      *at = 1;
    p->middle[1] += p->high - p->low;
    p->self[1] = 1 + (size_t)p->aligned % sizeof(wide);
  }
  END(all, ROWMAP_FROM);
  CHECK(a.low[3] == 9 && a.low[11] == 1 && a.inside[2] == 1);
  CHECK(a.self == a.inside + 1);
}

static void a_shared_target_leaves_with_the_last(void) {
  cell a = {N, 0, zeros(N)}, b = {2, 0, a.values + 3}, *p = &b;
  ENTER(ROWMAP_TO, CELL(a));
  ENTER(ROWMAP_TO, CELL(b));
  EXIT(ROWMAP_RELEASE, ROWMAP_OBJECT(a));
  KERNEL(p [0:1])
  p->values[1] = 7;
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(b));
  CHECK(a.values[4] == 7 && !PRESENT(b.values));

  mesh first = new_mesh(), second = first;
  ENTER(ROWMAP_TO | ROWMAP_UNNAMED, MESH(first));
  ENTER(ROWMAP_TO | ROWMAP_UNNAMED, MESH(second));
  add_to_mesh(&first, 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(first));
  CHECK(all_are(first.cells, 0, N, 0));
  add_to_mesh(&second, 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(second));
  CHECK(all_are(first.cells, 0, N, 2) && first.u[1] == 2);
}

static void what_is_mapped_is_used_where_it_is(void) {
  mesh a = new_mesh(), *m = &a;
  double *u = a.u, **table = scattered(2, N);
  a.v = table[1];
  MAP(m [0:1])
  MAP(u [0:N])
  ENTER(ROWMAP_TO, table, 0, 2, 0, N);
  KERNEL(m [0:1])
  m->count = N - 1;
  BEGIN(all, ROWMAP_TO, MESH(a));
  add_to_mesh(m, 1);
  KERNEL(m [0:1])
  m->v[0] = -1;
  END(all, ROWMAP_FROM);
  CHECK(u[0] == 0 && a.count == N && all_are(a.cells, 0, N - 1, 1));
  EXIT(ROWMAP_FROM, table);
  UNMAP(u [0:N])
  UNMAP(m [0:1])
  CHECK(a.u == u && u[0] == 1 && a.count == N - 1 && a.v[0] == -1);
}

/** A member that the program or a table has attached stays the host's here. */
static void other_attachments_are_kept(void) {
  struct {
    double *followed, **table;
    int steps;
  } a = {zeros(N), scattered(2, N), 0}, *p = &a;
  double **table = a.table;
  ENTER(ROWMAP_TO, ROWMAP_OBJECT(a, ROWMAP_FOLLOW(a.followed, 0, N)));
  ENTER(ROWMAP_TO, a.table, 1, 1, 0, N);
  a.steps = 5;
  SEND(ROWMAP_OBJECT(a));
  KERNEL(p [0:1])
  p->followed[0] = p->table[1][2] + p->steps++;
  FETCH(ROWMAP_OBJECT(a));
  CHECK(a.table == table && a.steps == 6 && a.followed[0] == initial(1, 2) + 5);
  EXIT(ROWMAP_RELEASE, a.table);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(a));
  CHECK(a.table == table);
}

static void tables_may_lie_in_objects(void) {
  struct {
    double **rows;
  } a = {scattered(N, 5)}, *p = &a;
  ENTER(ROWMAP_TO | ROWMAP_UNNAMED,
        ROWMAP_OBJECT(a, ROWMAP_EACH (i, a.rows, 0, N)
                             ROWMAP_FOLLOW(a.rows[i], 0, 5)));
  for (int step = 0; step < 2; ++step) {
    BEGIN(rows, ROWMAP_TO, a.rows, 0, N, 0, 5);
    END(rows, ROWMAP_FROM);
    KERNEL(p [0:1])
    for (int i = 0; i < N; ++i)
      p->rows[i][1] += 1, p->rows[i][2] += 1;
  }
  FETCH(a.rows, 0, N, 1, 1);
  CHECK(grew(a.rows, (window){0, N, 1, 1}, 2));
  CHECK(grew(a.rows, (window){0, N, 2, 1}, 0));
  EXIT(ROWMAP_RELEASE, ROWMAP_OBJECT(a));
}

static void swap(double **x, double **y) {
  double *kept = *x;
  *x = *y;
  *y = kept;
}

static void swaps_on_the_host_are_followed(void) {
  mesh a = new_mesh();
  ENTER(ROWMAP_TO, MESH(a));
  swap(&a.u, &a.v);
  SEND(ROWMAP_OBJECT(a));
  add_to_mesh(&a, 1);
  swap(&a.u, &a.v);
  BEGIN(again, ROWMAP_TO, MESH(a));
  add_to_mesh(&a, 2);
  END(again, ROWMAP_FROM);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(a));
  CHECK(a.u[0] == 2 && a.v[0] == 1);

  for (int order = 0; order < 2; ++order) {
    cell now = {N, 0, zeros(N)}, next = {N, 0, zeros(N)}, *p = &now;
    ENTER(ROWMAP_TO, CELL(now));
    ENTER(ROWMAP_TO, CELL(next));
    swap(&now.values, &next.values);
    SEND(ROWMAP_OBJECT(now));
    KERNEL(p [0:1])
    p->values[1] = 7;
    if (order)
      EXIT(ROWMAP_RELEASE, ROWMAP_OBJECT(next));
    EXIT(ROWMAP_FROM, ROWMAP_OBJECT(now));
    if (!order)
      EXIT(ROWMAP_RELEASE, ROWMAP_OBJECT(next));
    CHECK(now.values[1] == 7 && next.values[1] == 0 && !PRESENT(now.values));
  }
}

static void flags_keep_their_meaning(void) {
  cell *a = new_cells();
  ENTER(ROWMAP_TO, CELLS(a));
  a[1].values[0] = 5;
  ENTER(ROWMAP_TO | ROWMAP_ALWAYS | ROWMAP_PRESENT, CELLS(a));
  ENTER(ROWMAP_TO, CELLS(a));
  add_to_cells(a, 1);
  EXIT(ROWMAP_FROM | ROWMAP_ALWAYS, ROWMAP_OBJECTS(a, 0, N));
  CHECK(a[1].values[0] == 6 && PRESENT(a));
  add_to_cells(a, 1);
  /* The targets may be freed first. */
  for (int i = 0; i < N; ++i)
    free(a[i].values);
  EXIT(ROWMAP_DELETE, ROWMAP_OBJECTS(a, 0, N));
  CHECK(!PRESENT(a) && a[1].mark == 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECTS(a, 0, N));
  FETCH(ROWMAP_OBJECTS(a, 0, N));
  MAP(a [0:N])
  KERNEL(a [0:N])
  a[1].mark = 9;
  EXIT(ROWMAP_FROM, ROWMAP_OBJECTS(a, 0, N));
  CHECK(!PRESENT(a) && a[1].mark == 9);
}

static void elements_may_be_pointers_in_a_member(void) {
  cell *cells = new_cells();
  struct {
    cell **at;
  } list = {(cell **)calloc(4, sizeof(cell *))}, *p = &list;
  list.at[1] = list.at[3] = &cells[1];
  MAP(p [0:1])
  BEGIN(all, ROWMAP_TO,
        ROWMAP_OBJECTS(list.at, 1, 3, i,
                       ROWMAP_EACH (j, list.at[i], 0, 1)
                           cell_shape(&list.at[i][j])));
  KERNEL(p [0:1])
  for (int i = 1; i < 4; ++i)
    if (p->at[i])
      p->at[i]->values[0] += ++p->at[i]->mark;
  END(all, ROWMAP_FROM);
  UNMAP(p [0:1])
  CHECK(cells[1].mark == 2 && cells[1].values[0] == 3 && !list.at[2]);
}

/** GCC detaches a member at the end of each construct that names it. */
static void directives_may_name_an_inner_member(void) {
  mesh a = new_mesh();
  cell *c = &a.cells[1];
  ENTER(ROWMAP_TO, MESH(a));
  KERNEL(c->values [0:3])
  c->values[0] = 4;
  add_to_mesh(&a, 1);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(a));
  CHECK(c->values[0] == 5);
}

static void items_of_one_directive_share_a_target(void) {
  cell out = {N, 0, zeros(N)}, in = out, *p = &out;
  in.values[1] = 3;
  BEGIN(first, ROWMAP_ALLOC | ROWMAP_MORE, CELL(out));
  BEGIN(second, ROWMAP_TO, CELL(in));
  KERNEL(p [0:1])
  p->values[1] += 1;
  END(first, ROWMAP_FROM | ROWMAP_MORE);
  END(second, ROWMAP_RELEASE);
  CHECK(out.values[1] == 4);
}

static void a_section_of_no_elements_counts(void) {
  cell *a = new_cells();
  ENTER(ROWMAP_TO, CELLS(a));
  ENTER(ROWMAP_TO, ROWMAP_OBJECTS(a, 1, 0, i, cell_shape(&a[i])));
  add_to_cells(a, 1);
  FETCH(ROWMAP_OBJECTS(a, 1, 0));
  EXIT(ROWMAP_FROM, a, 0, 0);
  CHECK(PRESENT(a));
  EXIT(ROWMAP_FROM, ROWMAP_OBJECTS(a, 0, 0));
  CHECK(!PRESENT(a) && all_are(a, 0, N, 0));
}

#if defined(__clang__) && defined(_OPENMP)
#pragma omp declare target
cell global;
#pragma omp end declare target

static void model_specific(void) {
  double *values = zeros(N);
  global = (cell){N, 0, values};
#pragma omp target update to(global)
  for (int step = 0; step < 2; ++step) {
    BEGIN(deep, ROWMAP_TO, CELL(global));
#pragma omp target
    global.values[global.count - 1] += 1;
    END(deep, ROWMAP_FROM);
  }
#pragma omp target update from(global)
  CHECK(global.values == values && values[N - 1] == 2);
}
#else
/** A construct's reference outlasts OpenACC's `finalize`. */
static void model_specific(void) {
  cell *a = new_cells();
  BEGIN(all, ROWMAP_TO, CELLS(a));
#ifdef _OPENACC
  ENTER(ROWMAP_TO, CELLS(a));
  EXIT(ROWMAP_FINALIZE, ROWMAP_OBJECTS(a, 0, N));
  EXIT(ROWMAP_FROM, ROWMAP_OBJECTS(a, 0, N));
#endif
  add_to_cells(a, 1);
  END(all, ROWMAP_FROM);
  CHECK(all_are(a, 0, N, 1) && !PRESENT(a));
}
#endif

static void right_programs(void) {
  directives_may_name_an_inner_member();
  items_of_one_directive_share_a_target();
  a_section_of_no_elements_counts();
  model_specific();
  only_what_is_named_moves();
  nested_entries_only_count();
  a_nested_entry_may_name_more();
  outputs_get_valid_pointers();
  targets_may_overlap_and_touch();
  a_shared_target_leaves_with_the_last();
  what_is_mapped_is_used_where_it_is();
  other_attachments_are_kept();
  tables_may_lie_in_objects();
  swaps_on_the_host_are_followed();
  flags_keep_their_meaning();
  elements_may_be_pointers_in_a_member();
}

static void without_a_second_copy(void) {
  mesh a = new_mesh();
  BEGIN(all, ROWMAP_TO | ROWMAP_PRESENT, MESH(a));
  add_to_mesh(&a, 1);
  FETCH(ROWMAP_OBJECT(a));
  END(all, ROWMAP_FROM);
  CHECK(all_are(a.cells, 0, N, 1));
}

static cell *entered(void) {
  cell *a = new_cells();
  ENTER(ROWMAP_TO, CELLS(a));
  return a;
}

static cell *repointed(void) {
  cell *a = entered();
  a[1].values = zeros(N);
  return a;
}

static void repointed_then_sent(void) {
  cell *a = repointed();
  SEND(ROWMAP_OBJECTS(a, 1, 1));
}

static void repointed_then_released(void) {
  cell *a = repointed();
  EXIT(ROWMAP_RELEASE, ROWMAP_OBJECTS(a, 0, N));
}

static void repointed_then_entered(void) {
  cell *a = repointed();
  ENTER(ROWMAP_TO, CELLS(a));
}

static void kernel_changes_a_pointer(void) {
  cell *a = entered();
  KERNEL(a [0:N])
  a[1].values = a[2].values;
  EXIT(ROWMAP_RELEASE, ROWMAP_OBJECTS(a, 0, N));
}

static void released_by_a_directive(void) {
  cell *a = entered();
  (void)a;
  DROP(a [0:N])
}

static void more_than_was_entered(void) {
  cell *a = entered();
  FETCH(ROWMAP_OBJECTS(a, 1, 1, i, ROWMAP_FOLLOW(a[i].values, 0, 4)));
}

static void longer_than_a_shared_target(void) {
  cell shorter = {2, 0, zeros(N)}, a = {N, 0, shorter.values};
  ENTER(ROWMAP_TO, CELL(shorter));
  ENTER(ROWMAP_TO, CELL(a));
}

static void walk_skips_a_level(void) {
  mesh a = new_mesh();
  ENTER(ROWMAP_TO, ROWMAP_OBJECT(a, cell_shape(&a.cells[1])));
}

static void walk_follows_an_array(void) {
  struct {
    long inside[1];
  } a = {{1}};
  ENTER(ROWMAP_TO, ROWMAP_OBJECT(a, ROWMAP_FOLLOW(a.inside, 0, 1)));
}

static void table_of_entered_objects(void) {
  cell *cells = new_cells(), **a = &cells;
  ENTER(ROWMAP_TO, a, 0, 1, 0, N);
  ENTER(ROWMAP_TO, CELL(cells[1]));
  FETCH(a, 0, 1, 0, N);
}

static void negative_length(void) {
  cell a = {-1, 0, zeros(N)};
  ENTER(ROWMAP_TO, CELL(a));
}

static void sorted_on_the_host_only(void) {
  cell *a = entered(), kept = a[1];
  a[1] = a[2];
  a[2] = kept;
  FETCH(ROWMAP_OBJECTS(a, 0, N));
}

MAIN(SCENARIO(right_programs), SCENARIO(without_a_second_copy),
     SCENARIO(repointed_then_sent), SCENARIO(repointed_then_released),
     SCENARIO(repointed_then_entered), SCENARIO(kernel_changes_a_pointer),
     SCENARIO(released_by_a_directive), SCENARIO(more_than_was_entered),
     SCENARIO(longer_than_a_shared_target), SCENARIO(walk_skips_a_level),
     SCENARIO(negative_length), SCENARIO(walk_follows_an_array),
     SCENARIO(table_of_entered_objects), SCENARIO(sorted_on_the_host_only))
