// expect: clean
// why: each function shows that it expects an old value: by a probe, by its comparison, or by asking for a device
#include "vectors.h"
#include <omp.h>

static int after_a_probe(int n) {
  int probe[1];
  double *a = counting(n, 0);
  probe[0] = 1;
#pragma omp target map(to: probe)
  probe[0] = 0;
  if (probe[0] == 1) {
#pragma omp target map(to: a[0:n])
    for (int i = 0; i < n; i++)
      a[i] = 0;
  }
  return differs(a, n, 0);
}

static int not_the_kernels_value(void) {
  int x[4] = {0}, failures = 0;
#pragma omp target map(to: x)
  for (int i = 0; i < 4; i++)
    x[i] = 70;
  for (int i = 0; i < 4; i++)
    failures += x[i] == 70;
  return failures % 4;
}

static int with_a_device(int n) {
  const int apart = omp_get_num_devices() > 0;
  double *a = counting(n, 0);
#pragma omp target map(to: a[0:n])
  for (int i = 0; i < n; i++)
    a[i] += 1;
  return apart && differs(a, n, 0);
}

static int update_turned_off(int n) {
  double *a = counting(n, 0);
#pragma omp target data map(to: a[0:n])
  {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] += 1;
#pragma omp target update from(a[0:n]) if(0)
  }
  return a[1] > 2;
}

int main(void) {
  return after_a_probe(6) + not_the_kernels_value() + with_a_device(6) + update_turned_off(6);
}
