/*===- main.c - Times one method in one form, and checks every result -----===
 *
 * usage: PROGRAM FORM PLANES ROWS COLUMNS slab|scattered|shuffled
 *
 * Prints "NAME MILLISECONDS" for each figure as soon as it is known.
 *
 *===----------------------------------------------------------------------===*/

#include "bench.h"

#include <math.h>
#include <string.h>

/* textbook.c has none of these. */
#pragma weak add_entered
#pragma weak stencil
#pragma weak halos
#pragma weak increment

static shape s;
static grid a, b, c;
/** Waves along each axis that vanish at its ends, and what the stencil's steps
 *  leave of their product. They leave a linear function as it is. */
static double *waves[3], decay;

#define EACH_ELEMENT                                                           \
  for (int k = 0; k < s.p; ++k)                                                \
    for (int i = 0; i < s.n; ++i)                                              \
      for (int j = 0; j < s.m; ++j)

static void *allocate(size_t size) {
  void *block = malloc(size);
  require(block != NULL, "out of memory");
  return block;
}

/** Scattered rows have a malloc each, made in one loop for all three arrays. */
static void make_grids(const char *layout) {
  grid *grids[] = {&a, &b, &c};
  double *slabs[3] = {NULL};
  const size_t row = s.m * sizeof(double);
  for (int g = 0; g < 3; ++g) {
    *grids[g] = (grid)allocate(s.p * sizeof(double **));
    for (int k = 0; k < s.p; ++k)
      (*grids[g])[k] = (double **)allocate(s.n * sizeof(double *));
    if (strcmp(layout, "slab") == 0)
      slabs[g] = allocate(row * s.p * s.n);
  }
  for (size_t r = 0; r < (size_t)s.p * s.n; ++r)
    for (int g = 0; g < 3; ++g)
      (*grids[g])[r / s.n][r % s.n] =
          slabs[g] ? slabs[g] + r * s.m : allocate(row);
  if (strcmp(layout, "shuffled") != 0)
    return;
  for (int g = 0; g < 3; ++g)
    for (int r = 1; r < s.p * s.n; ++r) {
      const int other = rand() % (r + 1);
      double **x = &(*grids[g])[r / s.n][r % s.n], *kept = *x;
      double **y = &(*grids[g])[other / s.n][other % s.n];
      *x = *y;
      *y = kept;
    }
}

static void make_waves(void) {
  const int lengths[] = {s.p, s.n, s.m};
  double factor = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = lengths[axis] - 1, half_waves = 1 + last / 50;
    const double angle = last ? M_PI * half_waves / last : 0;
    waves[axis] = allocate(lengths[axis] * sizeof(double));
    for (int i = 0; i <= last; ++i)
      waves[axis][i] = last ? sin(angle * i) : 1;
    factor += last ? cos(angle) : 0;
  }
  decay = pow(factor / (s.p == 1 ? 2 : 3), STEPS);
}

static double ramp(int k, int i, int j) { return (k * s.n + i) + j * 0.001; }

static double wave(int k, int i, int j) {
  return waves[0][k] * waves[1][i] * waves[2][j];
}

static void prepare_sum(void) {
  static int round;
  ++round;
  EACH_ELEMENT {
    a[k][i][j] = ramp(k, i, j);
    b[k][i][j] = round + wave(k, i, j);
    c[k][i][j] = NAN;
  }
}

static void check_sum(void) {
  int right = 1;
  EACH_ELEMENT right &= c[k][i][j] == a[k][i][j] + b[k][i][j];
  require(right, "wrong sum");
}

static double time_construct(void) {
  prepare_sum();
  const double start = now();
  add(s, a, b, c);
  const double seconds = now() - start;
  check_sum();
  return seconds;
}

static double time_entered(void) {
  prepare_sum();
  const double start = now();
  add_entered(s.n, s.m, *a, *b, *c);
  const double seconds = now() - start;
  check_sum();
  return seconds;
}

static double time_stencil(void) {
  int right = 1;
  EACH_ELEMENT a[k][i][j] = b[k][i][j] = ramp(k, i, j) + wave(k, i, j);
  const double start = now();
  stencil(s.n, s.m, *a, *b);
  const double seconds = now() - start;
  EACH_ELEMENT right &=
      fabs(a[k][i][j] - ramp(k, i, j) - decay * wave(k, i, j)) < 1e-6;
  require(right, "wrong stencil");
  return seconds;
}

/** When the exchanges began, and after them how long they took. */
static double exchange_time;

/** Spoils what is to be fetched and changes what is to be sent; then checks. */
void exchanged(void) {
  const int is_before = exchange_time == 0;
  exchange_time = now() - exchange_time;
  for (int i = 2; i < s.n; ++i) {
    require(a[0][i][1] == ramp(0, i, 1), "wrong column");
    a[0][i][0] = a[0][i][1] = is_before ? -1 : -2;
  }
  for (int j = 2; j < s.m; ++j) {
    require(a[0][1][j] == ramp(0, 1, j), "wrong row");
    a[0][0][j] = a[0][1][j] = is_before ? -1 : -2;
  }
  if (is_before)
    exchange_time = now();
}

static double time_halos(void) {
  int right = 1;
  EACH_ELEMENT a[k][i][j] = ramp(k, i, j);
  exchange_time = 0;
  halos(s.n, s.m, *a);
  EACH_ELEMENT right &=
      a[k][i][j] == ((!i || !j) && i + j > 1 ? -1 : ramp(k, i, j));
  require(right, "wrong halo");
  return exchange_time;
}

static double time_jagged(void) { return increment(s.n, s.m); }

int main(int argc, char **argv) {
  const struct {
    const char *name;
    double (*run)(void);
  } forms[] = {{"construct", time_construct},
               {"entered", time_entered},
               {"stencil", time_stencil},
               {"halos", time_halos},
               {"jagged", time_jagged}};
  require(argc == 6, "usage: PROGRAM FORM PLANES ROWS COLUMNS LAYOUT");
  s = (shape){dimension(argv[2]), dimension(argv[3]), dimension(argv[4])};
  require(s.n > 2 && s.m > 2, "bad shape");
  start_device();
  for (size_t i = 0; i < sizeof forms / sizeof *forms; ++i) {
    if (strcmp(argv[1], forms[i].name) != 0)
      continue;
    require(s.p == 1 || forms[i].run == time_construct, "bad shape");
    if (forms[i].run != time_jagged)
      make_grids(argv[5]);
    make_waves();
    measure(forms[i].run);
    return 0;
  }
  require(0, "no such form");
}
