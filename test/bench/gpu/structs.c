/*===- structs.c - An array of structs that each point to a few values ----===
 *
 * usage: PROGRAM COUNT packed|deep|deep-named|members|mapper
 *
 *===----------------------------------------------------------------------===*/

#include "rowmap.h"
#include "timing.h"

#include <string.h>

#ifdef _OPENACC
#define ENTER(name, flags, ...)                                                \
  ROWMAP_ACC_ENTER(name, copyin | (flags), __VA_ARGS__)
#define EXIT(name) ROWMAP_ACC_EXIT(name, copyout)
#else
#define ENTER(name, flags, ...) ROWMAP_ENTER(name, to | (flags), __VA_ARGS__)
#define EXIT(name) ROWMAP_EXIT(name, from)
#endif

typedef struct {
  int count;
  double *values;
} cell;

static int n;
static cell *cells;
static void (*method)(cell *c);

static void compute(cell *c) {
  const int count = n;
#pragma omp target teams distribute parallel for simd map(alloc : c[0 : count])
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < c[i].count; ++j)
      c[i].values[j] += i + j;
}

static void deep(cell *c) {
  ENTER(c_deep, ROWMAP_UNNAMED,
        ROWMAP_OBJECTS(c, 0, n, i, ROWMAP_FOLLOW(c[i].values, 0, c[i].count)));
  compute(c);
  EXIT(c_deep);
}

static void deep_named(cell *c) {
  ENTER(c_deep, 0,
        ROWMAP_OBJECTS(c, 0, n, i, ROWMAP_FOLLOW(c[i].values, 0, c[i].count)));
  compute(c);
  EXIT(c_deep);
}

/** By hand: the values in one block, and structs that point into its copy. */
static void packed(cell *c) {
  cell *image = malloc(n * sizeof *image);
  size_t size = 0, at = 0;
  for (int i = 0; i < n; ++i)
    size += c[i].count;
  double *block = malloc(size * sizeof *block), *copy = NULL;
  for (int i = 0; i < n; at += c[i++].count)
    memcpy(block + at, c[i].values, c[i].count * sizeof *block);
#pragma omp target data map(tofrom : block[0 : size])
  {
#pragma omp target data use_device_ptr(block)
    copy = block;
    for (int i = 0; i < n; copy += c[i++].count)
      image[i] = (cell){c[i].count, copy};
#pragma omp target data map(to : image[0 : n])
    compute(image);
  }
  at = 0;
  for (int i = 0; i < n; at += c[i++].count)
    memcpy(c[i].values, block + at, c[i].count * sizeof *block);
  free(block);
  free(image);
}

static void members(cell *c) {
#pragma omp target enter data map(to : c[0 : n])
  for (cell *at = c; at < c + n; ++at) {
#pragma omp target enter data map(to : at->values[0 : at->count])
  }
  compute(c);
  for (cell *at = c; at < c + n; ++at) {
#pragma omp target exit data map(from : at->values[0 : at->count])
  }
#pragma omp target exit data map(release : c[0 : n])
}

#ifdef __clang__
#pragma omp declare mapper(whole : cell c) map(c, c.values[0 : c.count])
#endif

static void mapper(cell *c) {
#ifdef __clang__
#pragma omp target data map(mapper(whole), tofrom : c[0 : n])
  compute(c);
#else
  require(!c, "no mappers");
#endif
}

static double time_method(void) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < cells[i].count; ++j)
      cells[i].values[j] = 1;
  const double start = now();
  method(cells);
  const double seconds = now() - start;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < cells[i].count; ++j)
      require(cells[i].values[j] == 1 + i + j, "wrong values");
  return seconds;
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)(cell *);
  } methods[] = {{"packed", packed},
                 {"deep", deep},
                 {"deep-named", deep_named},
                 {"members", members},
                 {"mapper", mapper}};
  for (size_t i = 0; argc == 3 && i < sizeof methods / sizeof *methods; ++i)
    if (strcmp(argv[2], methods[i].name) == 0)
      method = methods[i].run;
  require(method != NULL, "usage: PROGRAM COUNT METHOD");
  n = dimension(argv[1]);
  start_device();
  cells = malloc(n * sizeof *cells);
  for (int i = 0; i < n; ++i)
    cells[i] = (cell){1 + i % 31, malloc((1 + i % 31) * sizeof(double))};
  /* Clang 19 faults in a second run of the mapper. */
  if (method == mapper)
    print_time("first", time_method());
  else
    measure(time_method);
  return 0;
}
