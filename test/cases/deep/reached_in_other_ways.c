// expect: clean
// why: a kernel sets the member itself; a pointer is used unmapped only where the device can access it
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

struct view {
  int *v;
};

static int set_by_kernel(int n) {
  int *data = calloc((size_t)n, sizeof *data);
  struct view view = {data};
#pragma omp target map(tofrom: view, data[0:n])
  {
    int *host = view.v;
    view.v = data;
    view.v[1] = 1;
    view.v = host;
  }
  return data[1] != 1;
}

static int where_accessible(int n) {
  int *data = calloc((size_t)n, sizeof *data);
#if defined(_OPENMP) && defined(__clang__) && __clang_major__ >= 22
  if (n > 99 && omp_target_is_accessible(data, (size_t)n * sizeof *data, omp_get_default_device())) {
#pragma omp target firstprivate(data)
    data[1] = 0;
  }
#endif
  return data[1];
}

int main(int argc, char **argv) {
  (void)argv;
  return set_by_kernel(2) + where_accessible(1 + argc);
}
