// expect: clean
// why: results are fetched in time, by one of two paths, in halves, or aren't wanted; each pointer is on its side
#include "matrix.h"
#include <omp.h>

static void raise(int *x, int n) {
#pragma omp target
  for (int i = 0; i < n; i++)
    x[i]++;
}

static int fetched_in_time(int n) {
  int *x = new_vector(n), *y = new_vector(n);
#pragma omp target enter data map(to: x[0:n], y[0:n])
#pragma omp target enter data map(to: y[0:n])
  raise(x, n);
  raise(y, n);
#pragma omp target update from(x[0:n])
#pragma omp target exit data map(delete: x[0:n]) map(release: y[0:n])
#pragma omp target exit data map(from: x[0:n], y[0:n])
  return finish_vector(x, n, 1) + finish_vector(y, n, 1);
}

static int either_path(int n, int keep) {
  int *x = new_vector(n);
#pragma omp target enter data map(to: x[0:n])
  raise(x, n);
  if (!keep) {
#pragma omp target exit data map(delete: x[0:n])
  }
#pragma omp target exit data map(from: x[0:n]) if(keep)
  return finish_vector(x, n, keep);
}

static int in_halves(int n) {
  int *x = new_vector(2 * n), *upper = x + n, wrong = 0;
#pragma omp target enter data map(to: x[0:n])
#pragma omp target enter data map(to: upper[0:n])
  raise(x, n);
  raise(upper, n);
#pragma omp target exit data map(delete: upper[0:n])
#pragma omp target exit data map(from: x[0:n])
  wrong += upper[0] != n;
  return wrong + finish_vector(x, n, 1);
}

static int pointer_moves_on(int n) {
  int *x = new_vector(n), *scratch = new_vector(n), *p = x;
#pragma omp target enter data map(to: p[0:n], scratch[0:n])
  raise(p, n);
  p = scratch;
  raise(p, n);
#pragma omp target exit data map(delete: p[0:n])
#pragma omp target exit data map(from: x[0:n])
#pragma omp target map(scratch[0:n])
  scratch[0] = 0;
  free(scratch);
  return finish_vector(x, n, 1);
}

static int counted_in_a_loop(int n, int users) {
  int *x = new_vector(n);
  for (int user = 0; user < users; user++) {
#pragma omp target enter data map(to: x[0:n])
  }
  raise(x, n);
  for (int user = 1; user < users; user++) {
#pragma omp target exit data map(release: x[0:n])
  }
#pragma omp target exit data map(from: x[0:n])
  return finish_vector(x, n, 1);
}

static int balanced(int n) {
  int *x = new_vector(n);
#pragma omp target data map(to: x[0:n])
  {
#pragma omp target enter data map(to: x[0:n])
    raise(x, n);
#pragma omp target exit data map(from: x[0:n])
  }
  free(x);
  return 0;
}

static void release(int *p, int on_device) {
  if (on_device)
    omp_target_free(p, omp_get_default_device());
  else
    free(p);
}

static int sides(int n, int on_device) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int *x = new_vector(n), *staging = omp_target_alloc(n * sizeof(int), host);
  int *there = omp_target_alloc(n * sizeof(int), device), *end = there + n;
  int *either = on_device ? omp_target_alloc(4, device) : malloc(4);
  for (int i = 0; i < n; i++)
    staging[i] = i;
  omp_target_memcpy(there, staging, (end - there) * sizeof there[0], 0, 0, device, host);
#pragma omp target data map(x[0:n]) use_device_ptr(x)
#pragma omp target is_device_ptr(x, there)
  for (int i = 0; i < n; i++)
    x[i] = there[i] + 1;
  omp_target_free(staging, host);
  release(there, 1);
  release(new_vector(1), 0);
  release(either, on_device);
  return finish_vector(x, n, 1);
}

enum side { HOST, DEVICE };
struct buffer {
  enum side side;
  int *data;
};

static int first(int *data, enum side side) {
  int value = 0;
  switch (side) {
  case HOST:
    return data[0];
  case DEVICE:
#pragma omp target is_device_ptr(data) map(from: value)
    value = data[0] = 0;
  }
  return value;
}

static int tagged(void) {
  struct buffer pool[2];
  int device = omp_get_default_device(), on_stack[1] = {0}, wrong = first(on_stack, HOST);
  for (int i = 0; i < 2; i++)
    pool[i] = (struct buffer){DEVICE, omp_target_alloc(sizeof(int), device)};
  for (int i = 0; i < 2; i++) {
    wrong += first(pool[i].data, pool[i].side);
    if (pool[i].side == DEVICE)
      omp_target_free(pool[i].data, device);
    else
      free(pool[i].data);
  }
  return wrong;
}

int main(void) {
  return fetched_in_time(5) || either_path(4, unknown(1)) || in_halves(unknown(3)) ||
         pointer_moves_on(6) || counted_in_a_loop(3, unknown(3)) || sides(4, unknown(1)) ||
         tagged() || balanced(2);
}
